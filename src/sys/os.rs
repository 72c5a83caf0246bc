//! What is asked of Unix outside `exec/`: modes, owners, links, limits and the terminal.

use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
pub(crate) use std::os::unix::fs::{FileExt as PositionedIo, symlink};
pub(crate) use std::os::unix::process::CommandExt as ProcessGroup;
use std::path::Path;

use rustix::fs::{AtFlags, CWD, linkat};
use rustix::{process, termios};

pub(crate) fn user_id() -> u32 {
    process::geteuid().as_raw()
}

/// Whether it is this user's, and closed to all others.
pub(crate) fn is_private(file: &Metadata) -> bool {
    file.uid() == user_id() && file.mode() & 0o077 == 0
}

pub(crate) fn create_private_folders(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Options that read, that make a new file private, and that do not wait at a FIFO.
pub(crate) fn private_file() -> OpenOptions {
    File::options().read(true).mode(0o600).custom_flags(libc::O_NONBLOCK).clone()
}

pub(crate) fn open_unless_link(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

pub(crate) fn permissions(mode: u32) -> Permissions {
    Permissions::from_mode(mode)
}

/// When the file was put in place, in Unix milliseconds. Packages bring their own modification times.
pub(crate) fn installed_at(path: &Path) -> Option<i64> {
    fs::metadata(path).ok().map(|file| file.ctime() * 1000 + file.ctime_nsec() / 1_000_000)
}

/// Gives an open file a name, which only Linux can do.
pub(crate) fn link(file: &File, path: &Path) -> io::Result<()> {
    let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
    Ok(linkat(CWD, handle, CWD, path, AtFlags::SYMLINK_FOLLOW)?)
}

/// `ulimit -f`, in bytes. A write past it kills the process.
pub(crate) fn max_file_size() -> u64 {
    process::getrlimit(process::Resource::Fsize).current.unwrap_or(u64::MAX)
}

pub(crate) fn stdout_metadata() -> io::Result<Metadata> {
    File::from(io::stdout().as_fd().try_clone_to_owned()?).metadata()
}

/// The same for each process of this one's group that writes to `file`.
pub(crate) fn writers_identity(file: &Metadata) -> String {
    // A new file or terminal may get the number of an old one.
    format!("{:?}", (file.dev(), file.ino(), file.created().ok(), process::getpgrp()))
}

/// Of the terminal on stdout; 0 if that is not known.
pub(crate) fn columns() -> usize {
    termios::tcgetwinsize(io::stdout()).map_or(0, |size| size.ws_col.into())
}

pub(crate) fn is_in_background() -> bool {
    termios::tcgetpgrp(io::stdout()).is_ok_and(|group| group != process::getpgrp())
}
