//! This process's own stdout and stderr, where the command's text goes in the end.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::{FileType, fstat};
use rustix::io::Errno;

use crate::run::Stream;
use crate::sys;

/// Tells a tokcut further down which file is this one's input.
pub(super) const OUTPUT_VARIABLE: &str = "TOKCUT_OUTPUT";

pub(super) fn descriptor(stream: Stream) -> BorrowedFd<'static> {
    match stream {
        Stream::Stdout => rustix::stdio::stdout(),
        Stream::Stderr => rustix::stdio::stderr(),
    }
}

fn readiness(stream: Stream, timeout: Option<&Timespec>) -> PollFlags {
    let mut polled = [PollFd::from_borrowed_fd(descriptor(stream), PollFlags::OUT)];
    let _ = poll(&mut polled, timeout);
    polled[0].revents()
}

/// Whether this much can be written without waiting for the reader.
pub(super) fn has_room_for(stream: Stream, bytes: usize) -> bool {
    let has_room = || readiness(stream, Some(&Timespec::default())).contains(PollFlags::OUT);
    (bytes <= libc::PIPE_BUF && has_room())
        || kind(descriptor(stream)) == Some(FileType::RegularFile)
}

pub(super) fn is_abandoned(stream: Stream) -> bool {
    readiness(stream, Some(&Timespec::default())).intersects(PollFlags::ERR | PollFlags::HUP)
}

/// Async-signal-safe, and waits even if the caller made the descriptor non-blocking.
pub(super) fn write_all(stream: Stream, mut bytes: &[u8]) -> Result<(), Errno> {
    while !bytes.is_empty() {
        match rustix::io::write(descriptor(stream), bytes) {
            Ok(written) => bytes = &bytes[written..],
            Err(Errno::AGAIN | Errno::INTR) => _ = readiness(stream, None),
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

pub(super) fn report_write_error(error: Errno) {
    sys::warn(format_args!("cannot write the output: {error}"));
}

pub(super) enum StderrRoute {
    /// The caller reads both as one, so they share a link and keep their order.
    WithStdout,
    /// The caller reads each from a pipe of its own.
    Apart,
    /// It goes to a file, or to some other place than stdout's reader.
    Untouched,
}

pub(super) fn stderr_route() -> StderrRoute {
    let is_read = |descriptor| matches!(kind(descriptor), Some(FileType::Fifo | FileType::Socket));
    if identity(io::stdout()) == identity(io::stderr()) {
        StderrRoute::WithStdout
    } else if is_read(rustix::stdio::stdout()) && is_read(rustix::stdio::stderr()) {
        StderrRoute::Apart
    } else {
        StderrRoute::Untouched
    }
}

/// Whether our output is an outer tokcut's input, which will compact it.
pub(super) fn is_nested() -> bool {
    std::env::var(OUTPUT_VARIABLE).is_ok_and(|outer| Some(outer) == identity(io::stdout()))
}

/// Names the files that a shell line writes to. Its stdout comes as our stdin, since ours is read.
pub(crate) fn name_reader() -> String {
    [identity(io::stdin()), identity(io::stderr())].map(Option::unwrap_or_default).join(",")
}

/// Whether all that we write goes to the files that [`name_reader`] named. Errors may be discarded.
pub(crate) fn reaches_only(reader: &str) -> bool {
    let is_read = |file: &Option<String>| reader.split(',').any(|it| Some(it) == file.as_deref());
    let (errors, null) =
        (identity(io::stderr()), || File::open("/dev/null").ok().and_then(identity));
    is_read(&identity(io::stdout())) && (is_read(&errors) || errors == null())
}

pub(super) fn identity(file: impl AsFd) -> Option<String> {
    fstat(file).ok().map(|status| format!("{}:{}", status.st_dev, status.st_ino))
}

fn kind(file: BorrowedFd) -> Option<FileType> {
    fstat(file).ok().map(|status| FileType::from_raw_mode(status.st_mode))
}
