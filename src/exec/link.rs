//! The PTY or pipe that the command writes to.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::task::{Context, Poll, ready};

use portable_pty::{PtySize, native_pty_system};
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::termios::{self, OptionalActions, OutputModes};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;

use crate::screen::WIDE;

const ROWS: u16 = 50;
/// So tall that `less` prints a file whole and quits, where it would wait for a key.
const TALL_ROWS: u16 = 32_000;

/// Our end.
pub(super) struct Link {
    reader: AsyncFd<OwnedFd>,
    /// A copy of a PTY's other end, since macOS discards unread output when the last one closes.
    pub(super) held_open: Option<OwnedFd>,
}

impl Link {
    /// Also returns the command's end.
    pub(super) fn pty(watched: bool, tall: bool) -> io::Result<(Self, OwnedFd)> {
        let real = watched
            .then(|| termios::tcgetwinsize(io::stdout()).ok())
            .flatten()
            .filter(|size| size.ws_col > 0);
        let own = (if tall { TALL_ROWS } else { ROWS }, WIDE);
        let (rows, cols) = real.map_or(own, |size| (size.ws_row, size.ws_col));
        let pair = native_pty_system()
            .openpty(PtySize { rows, cols, ..PtySize::default() })
            .map_err(io::Error::other)?;
        let (name, master) = pair
            .master
            .tty_name()
            .zip(pair.master.as_raw_fd())
            .ok_or(io::ErrorKind::Unsupported)?;
        // Write-only, so that a program that asks the terminal a question fails and does not hang.
        let writer = rustix::fs::open(
            name,
            OFlags::WRONLY | OFlags::NOCTTY | OFlags::CLOEXEC,
            Mode::empty(),
        )?;
        let mut modes =
            termios::tcgetattr(if watched { rustix::stdio::stdout() } else { writer.as_fd() })?;
        modes.output_modes.remove(OutputModes::OPOST);
        termios::tcsetattr(&writer, OptionalActions::Now, &modes)?;
        // SAFETY: `pair` owns the descriptor and outlives this borrow.
        let master = unsafe { BorrowedFd::borrow_raw(master) }.try_clone_to_owned()?;
        Ok((Self::new(master, Some(writer.try_clone()?))?, writer))
    }

    pub(super) fn pipe() -> io::Result<(Self, OwnedFd)> {
        let (reader, writer) = io::pipe()?;
        Ok((Self::new(reader.into(), None)?, writer.into()))
    }

    fn new(reader: OwnedFd, held_open: Option<OwnedFd>) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&reader, true)?;
        // SAFETY: an `OwnedFd` stays open and the same for as long as it is held.
        let reader = unsafe { AsyncFd::register_with_interest(reader, Interest::READABLE) }?;
        Ok(Self { reader, held_open })
    }

    /// The length of what was read, or `None` at the end. It neither waits nor wakes a task.
    pub(super) fn receive(&self, buffer: &mut [u8]) -> Poll<Option<usize>> {
        match rustix::io::retry_on_intr(|| rustix::io::read(self, &mut *buffer)) {
            Err(Errno::AGAIN) => Poll::Pending,
            // A PTY ends with EIO.
            read => Poll::Ready(read.ok().filter(|&length| length > 0)),
        }
    }

    pub(super) fn poll_receive(
        &self,
        context: &mut Context,
        buffer: &mut [u8],
    ) -> Poll<Option<usize>> {
        loop {
            let Ok(mut readiness) = ready!(self.reader.poll_read_ready(context)) else {
                return Poll::Ready(None);
            };
            match self.receive(buffer) {
                Poll::Pending => readiness.clear_ready(),
                read => return read,
            }
        }
    }
}

impl AsFd for Link {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.reader.as_fd()
    }
}
