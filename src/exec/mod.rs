//! Running a command and carrying its output through a [`Run`].
//!
//! The command stays in the caller's process group and session, with the caller's stdin. Only its
//! stdout, and its stderr where that is read too, lead here.

#![allow(unsafe_code)]

mod forked;
mod inherited;
mod interrupts;
mod link;
mod output;
mod pump;
mod relay;
mod signals;
mod spawn;
mod stdin;
mod tail;
mod terminal;
mod witness;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use link::Link;
use output::StderrRoute;
pub(crate) use output::{name_reader, reaches_only};
use pump::Pump;
use signals::Signals;
pub(crate) use signals::exit_like;
pub(crate) use spawn::{detach, replace_process};
pub(crate) use stdin::filter_stdin;
use terminal::Terminal;

use crate::language::Io;
use crate::run::{Plan, Run, Stream};
use crate::sys;
use crate::sys::settings::Settings;

/// Runs the command as planned. Where it cannot be wrapped, it replaces this process instead.
pub(crate) fn run(argv: &[OsString], plan: Plan, settings: &Settings) -> ExitStatus {
    wrap_or_replace(argv, plan, |plan| {
        if plan.sees_whole_run && !io::stdout().is_terminal() && !io::stdin().is_terminal() {
            return tail::run(argv, plan, settings);
        }
        block_on(wrap(argv, plan, |plan, last, watched| Run::start(plan, settings, last, watched)))
    })
}

/// Runs the command on the planned device, and passes on every byte that it prints.
pub(crate) fn run_unfiltered(argv: &[OsString], plan: Plan) -> ExitStatus {
    wrap_or_replace(argv, plan, |plan| {
        block_on(wrap(argv, plan, |_, last, _| Run::unfiltered(last)))
    })
}

/// The status as a shell reports it: 128 + N after signal N.
pub(crate) fn shell_status(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

/// `wrap` may fail only before the command has started.
fn wrap_or_replace(
    argv: &[OsString],
    mut plan: Plan,
    wrap: impl FnOnce(&mut Plan) -> io::Result<ExitStatus>,
) -> ExitStatus {
    let reason = if plan.io == Io::Raw {
        plan.why_raw()
    } else if let Some(reason) = inherited::obstacle() {
        reason.into()
    } else if output::is_nested() {
        "an outer tokcut compacts its output".into()
    } else {
        match wrap(&mut plan) {
            Ok(status) => return status,
            Err(error) => format!("it cannot be wrapped: {error}"),
        }
    };
    sys::debug(format_args!("{} runs as it is: {reason}", argv[0].display()));
    replace_process(argv)
}

async fn wrap(
    argv: &[OsString],
    plan: &mut Plan<'_>,
    start_run: impl FnOnce(&Plan, Stream, bool) -> Run,
) -> io::Result<ExitStatus> {
    let watched = io::stdout().is_terminal();
    let tall = plan.choice.runs_scripts && !watched;
    let (link, writer) = match (plan.io == Io::Pty).then(|| Link::pty(watched, tall)) {
        Some(Ok(ends)) => ends,
        // A person would rather have the real terminal than a pipe.
        Some(Err(error)) if plan.reader.terminal => return Err(error),
        _ => {
            plan.io = Io::Pipe;
            Link::pipe()?
        }
    };
    let tall = tall && plan.io == Io::Pty;
    let terminal = if watched { Terminal::mirror(&link) } else { None };
    let mut links = vec![link];
    let (last, error_writer) = match output::stderr_route() {
        // less reads its keys from the terminal that stderr is, so a view leaves that one real.
        _ if plan.view.is_some() => (Stream::Stdout, None),
        StderrRoute::WithStdout => (Stream::Stdout, Some(writer.try_clone()?)),
        StderrRoute::Untouched => (Stream::Stdout, None),
        StderrRoute::Apart => {
            let (link, writer) = Link::pipe()?;
            links.push(link);
            (Stream::Stderr, Some(writer))
        }
    };
    let signals = Signals::listen(watched)?;
    let child = spawn::start(argv, writer, error_writer, tall, plan.view.is_some());

    // Filters load while the command starts up.
    let run = start_run(plan, last, watched);
    Ok(Pump::new(run, links, child, signals, terminal).run().await)
}

fn block_on<T>(work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    // One thread: the command's death signal is tied to the thread that spawned it.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(work);
    // A write that was given up on may still be blocked.
    runtime.shutdown_background();
    outcome
}
