//! Running the model's command, with a deadline.

use std::env;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::sys::settings::Compress;
use crate::sys::text_file;

/// No tools, hooks, plugins, memory files or transcript; the user's login still works.
#[rustfmt::skip]
const ISOLATED: &[&str] = &[
    "--print", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands",
    "--no-session-persistence",
];
const MAX_REPLY_BYTES: u64 = 4 << 20;

pub(crate) struct Model {
    pub(crate) program: String,
    /// `None` for Claude Code, whose arguments are ours.
    arguments: Option<Vec<String>>,
    timeout: Duration,
}

impl Model {
    pub(crate) fn new(settings: &Compress) -> Self {
        let claude = || env::var("CAVEMAN_CLAUDE_BIN").ok().filter(|path| !path.is_empty());
        let (program, arguments) = match settings.command.split_first() {
            Some((program, arguments)) => (program.clone(), Some(arguments.to_vec())),
            None => (claude().unwrap_or_else(|| "claude".into()), None),
        };
        Self { program, arguments, timeout: Duration::from_secs(settings.seconds.into()) }
    }

    pub(super) fn ask(&self, instructions: &str, text: &str) -> Result<String> {
        // Nameless files, not pipes: nothing can block, and a kill leaves nothing behind.
        let (mut input, mut reply, mut errors) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = self.command(instructions)?;
        if self.arguments.is_some() {
            write!(input, "{instructions}\n\nThe file follows.\n\n")?;
        }
        input.write_all(text.as_bytes())?;
        input.rewind()?;
        command.stdin(input).stdout(reply.try_clone()?).stderr(errors.try_clone()?);
        let program = &self.program;
        let mut child = command.spawn().with_context(|| {
            format!("cannot run `{program}` (install it, or set compress.command in config.toml)")
        })?;
        let status = self.wait(&mut child, &reply).inspect_err(|_| {
            let _ = child.kill().and_then(|()| child.wait());
        })?;
        let reply = read_back(&mut reply)?;
        if !status.success() {
            // Claude Code prints a failed login on stdout.
            let errors = read_back(&mut errors)?;
            let said = [&errors, &reply].map(|bytes| String::from_utf8_lossy(bytes));
            let cause = said.iter().find_map(|text| text.trim().lines().last()).unwrap_or("");
            bail!("`{program}` failed ({status}) {cause:.300}");
        }
        text_file::decode(&reply).with_context(|| format!("the reply of `{program}`"))
    }

    fn command(&self, instructions: &str) -> io::Result<Command> {
        let mut command = Command::new(&self.program);
        if let Some(arguments) = &self.arguments {
            command.args(arguments);
        } else {
            if self.program.contains('/') {
                command = Command::new(std::path::absolute(&self.program)?);
            }
            command.args(ISOLATED).args(["--system-prompt", instructions]).current_dir("/");
            // Otherwise an `@path` in the text makes it read that file and send it too.
            command.env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
        }
        command.env("CAVEMAN_MODE", "off").env_remove("CLAUDECODE");
        Ok(command)
    }

    fn wait(&self, child: &mut Child, reply: &File) -> Result<ExitStatus> {
        let (started, program) = (Instant::now(), &self.program);
        loop {
            let status = child.try_wait()?;
            ensure!(reply.metadata()?.len() <= MAX_REPLY_BYTES, "`{program}` printed over 4 MiB");
            if let Some(status) = status {
                return Ok(status);
            }
            ensure!(
                started.elapsed() < self.timeout,
                "`{program}` timed out after {} s (compress.seconds in config.toml)",
                self.timeout.as_secs()
            );
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}

fn read_back(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_REPLY_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
