//! Starting the command as a shell would.
//!
//! portable-pty's own spawn is made for terminal emulators: it closes inherited descriptors,
//! starts a session, resets signals and feeds stdin through the PTY. So only its `openpty` is used.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{self, Command};

use tokio::process::Child;

use super::{inherited, output, signals};
use crate::sys::{self, programs};

/// On a terminal these would start a pager that nobody can answer.
const PAGERS: [&str; 7] =
    ["PAGER", "GIT_PAGER", "MANPAGER", "SYSTEMD_PAGER", "PSQL_PAGER", "GH_PAGER", "AWS_PAGER"];
/// For a script that calls `less` by name: quit if the text fits the very tall PTY, stay on the
/// main screen, do not ask about a dumb terminal, and pass colours on.
const LESS: &str = "-FXdR";

pub(super) fn command(argv: &[OsString]) -> Command {
    let mut command = script_in_bash(&argv[0]).unwrap_or_else(|| Command::new(&argv[0]));
    command.args(&argv[1..]);
    let restore = || {
        inherited::restore();
        Ok(())
    };
    // SAFETY: `restore` is async-signal-safe. Having a hook also makes std use `execvp`, which
    // gives a script with no `#!` line to `sh` where there is no bash.
    unsafe { command.pre_exec(restore) };
    command
}

/// bash runs a script that has no `#!` line itself, where `execvp` would give it to `sh`.
fn script_in_bash(program: &OsStr) -> Option<Command> {
    let path = if program.as_encoded_bytes().contains(&b'/') {
        Some(PathBuf::from(program)).filter(|path| programs::is_executable(path))?
    } else {
        programs::find(program)?
    };
    let mut start = [0; 80];
    let length = File::open(&path).ok()?.read(&mut start).ok()?;
    if start.starts_with(b"#!") || start[..length].contains(&0) {
        return None;
    }
    let mut command = Command::new(programs::find("bash")?);
    command.arg("--").arg(path);
    Some(command)
}

/// Gives a command a session of its own. An interactive shell would otherwise take the terminal.
pub(crate) fn detach(command: &mut Command) {
    // SAFETY: `setsid` is async-signal-safe.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

pub(crate) fn replace_process(argv: &[OsString]) -> ! {
    fail(argv, &command(argv).exec())
}

/// `tall` says that `stdout` is a very tall PTY, and `may_page` that a person can answer a pager.
pub(super) fn start(
    argv: &[OsString],
    stdout: OwnedFd,
    stderr: Option<OwnedFd>,
    tall: bool,
    may_page: bool,
) -> Child {
    let mut command = command(argv);
    if !may_page {
        command.envs(PAGERS.map(|pager| (pager, "cat")));
    }
    if tall {
        command.env("LESS", LESS);
    }
    command.envs(output::identity(&stdout).map(|identity| (output::OUTPUT_VARIABLE, identity)));
    command.stdout(stdout);
    if let Some(stderr) = stderr {
        command.stderr(stderr);
    }
    #[cfg(target_os = "linux")]
    die_with_parent(&mut command);
    // Until `exec` the child has our handlers, which would swallow a signal that is meant for it.
    let mask = signals::block();
    let unblock = move || {
        signals::restore_defaults();
        signals::set_mask(&mask);
        Ok(())
    };
    // SAFETY: both calls are async-signal-safe.
    unsafe { command.pre_exec(unblock) };
    let child = tokio::process::Command::from(command).spawn();
    signals::set_mask(&mask);
    let child = child.unwrap_or_else(|error| fail(argv, &error));
    // Or a writer upstream would not notice the command closing its input.
    if let Ok(null) = File::open("/dev/null") {
        let _ = rustix::stdio::dup2_stdin(null);
    }
    child
}

/// SIGKILL to tokcut alone cannot be forwarded, and must not leave the command running. The
/// witness sees to that on every system; this spares a short command the need for one.
#[cfg(target_os = "linux")]
fn die_with_parent(command: &mut Command) {
    use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};
    let parent = getpid();
    let tie = move || {
        let _ = set_parent_process_death_signal(Some(Signal::KILL));
        if getppid() != Some(parent) {
            // An error would be reported to the parent, and std aborts aloud when it is gone.
            super::forked::exit();
        }
        Ok(())
    };
    // SAFETY: the hook makes only system calls, and allocates nothing.
    unsafe { command.pre_exec(tie) };
}

fn fail(argv: &[OsString], error: &io::Error) -> ! {
    let program = argv[0].display();
    if error.kind() == io::ErrorKind::NotFound {
        let exists = argv[0].as_encoded_bytes().contains(&b'/')
            && std::fs::exists(&argv[0]).unwrap_or(false);
        sys::warn(format_args!(
            "{program}: {} not found",
            if exists { "its interpreter was" } else { "command" }
        ));
        process::exit(127);
    }
    sys::warn(format_args!("{program}: cannot run it: {error}"));
    process::exit(126)
}
