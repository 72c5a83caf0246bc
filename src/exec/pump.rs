//! The loop that reads, releases, writes and answers signals until the command exits.

use std::future::poll_fn;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::task::Poll;
use std::time::{Duration, Instant};

use libc::{SIGPIPE, SIGTSTP, SIGWINCH, c_int};
use rustix::io::Errno;
use tokio::process::Child;
use tokio::time::{sleep, sleep_until};

use super::link::Link;
use super::signals::{self, FAILURE, LAST_WRITE, Signals};
use super::stdin::READ_BYTES;
use super::terminal::Terminal;
use super::{output, relay, shell_status};
use crate::run::{Run, Stream};

const BURST_READS: usize = 8;
/// More than a link can buffer: past this, the writer is a child that the command left running.
const DRAIN_BYTES: usize = 2 << 20;
/// A command that ends sooner is spared the witness's fork, and has hardly set up a handler.
/// Only Linux ties the command to tokcut's life without a witness.
const WITNESS_DELAY: Duration =
    Duration::from_millis(if cfg!(target_os = "linux") { 4 } else { 0 });
/// How often a terminal's modes are looked at when nothing else happens.
const MODE_CHECK: Duration = Duration::from_millis(50);

/// One of the command's outputs, on its way to ours of the same name.
struct Route {
    stream: Stream,
    /// `None` once it has ended.
    link: Option<Link>,
    /// False once a write has failed.
    is_read: bool,
}

pub(super) struct Pump {
    run: Run,
    routes: Vec<Route>,
    child: Child,
    signals: Signals,
    terminal: Option<Terminal>,
    buffer: Vec<u8>,
    /// The route to ask first, so that a busy one does not starve the other.
    turn: usize,
    witness_due: Option<Instant>,
    /// The command has yet to print, and the run has a use for the wait.
    is_preparing: bool,
    signalled: bool,
    /// Some output was lost to an error other than its reader leaving.
    write_failed: bool,
    status: Option<ExitStatus>,
}

enum Wakeup {
    Signal(c_int),
    Exit(ExitStatus),
    Timer,
    Idle,
    /// A route's position, and the length read or `None` at its end.
    Output(usize, Option<usize>),
}

impl Pump {
    /// `links` are the command's stdout, then its stderr if that is read apart.
    pub(super) fn new(
        run: Run,
        links: Vec<Link>,
        child: Child,
        signals: Signals,
        terminal: Option<Terminal>,
    ) -> Self {
        let route = |(link, stream)| Route { stream, link: Some(link), is_read: true };
        Self {
            run,
            routes: links.into_iter().zip([Stream::Stdout, Stream::Stderr]).map(route).collect(),
            child,
            signals,
            terminal,
            buffer: vec![0; READ_BYTES],
            turn: 0,
            witness_due: Some(Instant::now() + WITNESS_DELAY),
            is_preparing: true,
            signalled: false,
            write_failed: false,
            status: None,
        }
    }

    pub(super) async fn run(mut self) -> ExitStatus {
        let status = loop {
            if let Some(status) = self.status {
                break status;
            }
            match self.next_event().await {
                Wakeup::Signal(SIGTSTP) => self.suspend().await,
                Wakeup::Signal(number) => self.on_signal(number),
                Wakeup::Exit(status) => self.status = Some(status),
                Wakeup::Timer => self.on_timer(),
                Wakeup::Idle => self.is_preparing = self.run.prepare(),
                Wakeup::Output(at, Some(length)) => self.on_burst(at, length).await,
                Wakeup::Output(at, None) => self.routes[at].link = None,
            }
            self.write().await;
        };
        self.signals.dismiss_witness();
        self.drain().await;
        // Only now can a PTY end, which tells that no background child needs the relay.
        if self.routes[0].link.as_mut().and_then(|link| link.held_open.take()).is_some() {
            self.drain().await;
        }
        self.run.finish(Some(shell_status(status)));
        self.write().await;
        self.restore_terminal();
        self.run.record();
        for route in self.routes.iter().filter(|route| route.is_read) {
            if let Some(link) = &route.link {
                relay::leave_behind(link, route.stream);
            }
        }
        // The bare command would have met the error itself, and failed.
        if self.write_failed && status.success() { ExitStatus::from_raw(FAILURE) } else { status }
    }

    async fn next_event(&mut self) -> Wakeup {
        let mode_check = self.terminal.as_ref().map(|_| Instant::now() + MODE_CHECK);
        let deadline =
            [self.run.deadline(), mode_check, self.witness_due].into_iter().flatten().min();
        self.turn += 1;
        let output = poll_fn(|context| {
            let count = self.routes.len();
            for at in (self.turn..self.turn + count).map(|turn| turn % count) {
                let Some(link) = &self.routes[at].link else { continue };
                if let Poll::Ready(length) = link.poll_receive(context, &mut self.buffer) {
                    return Poll::Ready(Wakeup::Output(at, length));
                }
            }
            Poll::Pending
        });
        let timer = sleep_until(deadline.unwrap_or_else(Instant::now).into());
        tokio::select! {
            biased;
            number = poll_fn(|context| self.signals.poll_next(context)) => Wakeup::Signal(number),
            status = exit_of(&mut self.child) => Wakeup::Exit(status),
            () = timer, if deadline.is_some() => Wakeup::Timer,
            event = output => event,
            () = tokio::task::yield_now(), if self.is_preparing => Wakeup::Idle,
        }
    }

    /// A PTY gives 4 KB at a time, and waiting for each through the runtime is slow.
    async fn on_burst(&mut self, at: usize, mut length: usize) {
        for _ in 0..BURST_READS {
            self.on_output(at, length);
            let next = self.routes[at].link.as_ref().map(|link| link.receive(&mut self.buffer));
            let Some(Poll::Ready(Some(more))) = next else { return };
            length = more;
        }
        self.on_output(at, length);
        // The runtime notices timers and signals only when it waits, which a flood never lets it do.
        tokio::task::yield_now().await;
    }

    fn on_output(&mut self, at: usize, length: usize) {
        self.is_preparing = false;
        self.follow_terminal(length);
        self.run.feed(self.routes[at].stream, &self.buffer[..length]);
    }

    /// An interactive program gets the terminal to itself.
    fn follow_terminal(&mut self, length: usize) {
        if self.terminal.as_mut().is_some_and(|terminal| terminal.follow(&self.buffer[..length])) {
            self.run.finish(None);
        }
    }

    fn restore_terminal(&mut self) {
        if let Some(terminal) = &mut self.terminal {
            terminal.restore();
        }
    }

    fn on_timer(&mut self) {
        if self.witness_due.take_if(|due| *due <= Instant::now()).is_some() {
            self.signals.call_witness(&self.child);
        }
        self.follow_terminal(0);
        self.run.release_if_due();
        // Output that is all dropped causes no write that could fail.
        for at in 0..self.routes.len() {
            let Route { stream, link, is_read } = &self.routes[at];
            if *is_read && link.is_some() && self.run.is_flowing() && output::is_abandoned(*stream)
            {
                self.abandon(at, Errno::PIPE);
            }
        }
    }

    fn on_signal(&mut self, number: c_int) {
        if number == SIGWINCH {
            // The command was told before the PTY had the new size, so it is told again.
            if let Some(terminal) = &self.terminal {
                terminal.resize();
            }
            return signals::send(number, &self.child);
        }
        self.signals.forward(number, &self.child);
        self.signalled = true;
        self.run.interrupt();
    }

    /// Ctrl-Z. A full-screen program first puts the screen back, and that must get through.
    async fn suspend(&mut self) {
        sleep(MODE_CHECK).await;
        self.drain().await;
        self.run.interrupt();
        self.write().await;
        self.restore_terminal();
        signals::take_default_action(SIGTSTP);
    }

    /// Reads what is already there, without waiting for an end that background children delay.
    async fn drain(&mut self) {
        for at in 0..self.routes.len() {
            let mut drained = 0;
            while let Some(link) = self.routes[at].link.as_ref().filter(|_| drained < DRAIN_BYTES) {
                match link.receive(&mut self.buffer) {
                    Poll::Ready(Some(length)) => {
                        self.on_output(at, length);
                        self.write().await;
                        drained += length;
                    }
                    Poll::Ready(None) => self.routes[at].link = None,
                    Poll::Pending => break,
                }
            }
        }
    }

    /// Writes all that is ready. Nothing is read meanwhile, so a slow reader slows the command.
    async fn write(&mut self) {
        let mut at = 0;
        while let Some(&Route { stream, is_read, .. }) = self.routes.get(at) {
            let text = self.run.take_ready(stream);
            if text.is_empty() || !is_read {
                at += 1;
                continue;
            }
            let written = if output::has_room_for(stream, text.len()) {
                output::write_all(stream, &text)
            } else {
                self.write_slowly(stream, text).await
            };
            if let Err(error) = written {
                self.abandon(at, error);
            }
            // A signal during the write may have released more.
            at = 0;
        }
    }

    /// Writes from another thread, so that signals are still answered.
    async fn write_slowly(&mut self, stream: Stream, text: Vec<u8>) -> Result<(), Errno> {
        let mut writing = tokio::task::spawn_blocking(move || output::write_all(stream, &text));
        loop {
            let has_ended = self.status.is_some();
            tokio::select! {
                written = &mut writing => return written.unwrap_or(Err(Errno::IO)),
                number = poll_fn(|context| self.signals.poll_next(context)) => match number {
                    SIGTSTP => signals::take_default_action(number),
                    _ => self.on_signal(number),
                },
                status = exit_of(&mut self.child), if !has_ended => {
                    self.signals.dismiss_witness();
                    self.status = Some(status);
                }
                () = sleep(LAST_WRITE), if self.signalled && has_ended => return Err(Errno::PIPE),
            }
        }
    }

    /// The command learns that its output has nowhere to go, as it would have without us.
    fn abandon(&mut self, at: usize, error: Errno) {
        let route = &mut self.routes[at];
        route.is_read = false;
        let link = route.link.take();
        if error == Errno::PIPE {
            // A write to a PTY raises no SIGPIPE.
            if link.as_ref().is_some_and(rustix::termios::isatty) {
                signals::send(SIGPIPE, &self.child);
            }
        } else if route.stream == Stream::Stdout {
            output::report_write_error(error);
            self.write_failed = true;
        }
    }
}

async fn exit_of(child: &mut Child) -> ExitStatus {
    child.wait().await.unwrap_or(ExitStatus::from_raw(FAILURE))
}
