//! A stand-in `git` whose coloured output shows whether a route leads to tokcut.

use std::env;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::sys::atomic;

/// The line to send down a route.
pub(crate) const LINE: &str = "git status";
/// What the stand-in prints.
pub(crate) const RAW: &str = "\x1b[1mtrial\x1b[0m";
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct Trial {
    folder: TempDir,
}

impl Trial {
    pub(crate) fn new() -> Result<Self> {
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let git = format!("#!/bin/sh\necho '{RAW}'\n");
        atomic::write(&folder.path().join("git"), git.as_bytes(), 0o700)?;
        Ok(Self { folder })
    }

    /// Runs the stand-in under `tokcut exec` itself.
    pub(crate) fn exec(&self, binary: &str) -> Result<()> {
        self.compacts(self.command(binary).args(["exec", "--"]).args(LINE.split(' ')))
    }

    /// A command that finds the stand-in, and leaves no trace in the user's state.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut path = self.folder.path().as_os_str().to_owned();
        path.extend([":".into(), env::var_os("PATH").unwrap_or_default()]);
        let mut command = Command::new(program);
        command.env("PATH", path);
        command.envs(
            ["XDG_STATE_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"]
                .map(|name| (name, self.folder.path())),
        );
        for variable in ["TOKCUT", "CLAUDECODE", "BASH_ENV"] {
            command.env_remove(variable);
        }
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command
    }

    /// The standard output of a command that must succeed.
    pub(crate) fn output(&self, command: &mut Command) -> Result<String> {
        let program = command.get_program().display().to_string();
        let done = command.output().with_context(|| format!("cannot run {program}"))?;
        let complaint = String::from_utf8_lossy(&done.stderr);
        ensure!(done.status.success(), "{program} failed ({}): {}", done.status, complaint.trim());
        Ok(String::from_utf8_lossy(&done.stdout).into_owned())
    }

    /// What tokcut prints for these arguments and this input.
    pub(crate) fn answer(&self, binary: &str, args: &[&str], input: &str) -> Result<String> {
        let script = r#"printf %s "$0" | "$@""#;
        self.output(self.command("sh").args(["-c", script, input, binary]).args(args))
    }

    /// The reply of an agent's hook; null if there is none.
    pub(crate) fn hook(&self, binary: &str, agent: &str, event: &Value) -> Result<Value> {
        let reply = self.answer(binary, &["hook", agent], &event.to_string())?;
        Ok(serde_json::from_str(&reply).unwrap_or_default())
    }

    pub(crate) fn compacts(&self, command: &mut Command) -> Result<()> {
        ensure_compact(&self.output(command)?)
    }

    /// A place for a file that goes when the trial ends.
    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// What one of the user's programs prints, on either stream. `None` if it fails or hangs.
    pub(crate) fn ask(&self, command: &mut Command) -> Option<String> {
        let path = self.path("answer");
        let output = File::create(&path).ok()?;
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        crate::exec::detach(command);
        let mut child = command.stderr(output.try_clone().ok()?).stdout(output).spawn().ok()?;
        let deadline = Instant::now() + ANSWER_TIMEOUT;
        while child.try_wait().ok()?.is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        let _ = child.kill();
        let answer = fs::read(path).ok().filter(|_| child.wait().is_ok_and(|it| it.success()));
        answer.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }
}

/// Fails unless `output` is the stand-in's, compacted.
pub(crate) fn ensure_compact(output: &str) -> Result<()> {
    ensure!(
        output.trim() == "trial",
        "`{LINE}` was not compacted; see whether `exclude` in the settings names it"
    );
    Ok(())
}
