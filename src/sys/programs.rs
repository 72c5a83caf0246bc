//! What PATH leads to.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The program that a shell would run for this name.
pub(crate) fn find(name: impl AsRef<Path>) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .map(|dir| dir.join(&name))
        .find(|path| is_executable(path))
}

pub(crate) fn is_executable(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::EXEC_OK).is_ok() && path.is_file()
}

/// Whether plain `tokcut` runs the program at `path`.
pub(crate) fn is_plain_tokcut(path: &Path) -> bool {
    first_on_path("tokcut", path).is_some_and(|(_, is_ours)| is_ours)
}

/// What a shell runs for `name` once tokcut is at `path`, with that name beside it, and whether
/// that is tokcut.
pub(crate) fn first_on_path(name: &str, path: &Path) -> Option<(PathBuf, bool)> {
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    env::split_paths(&env::var_os("PATH")?).find_map(|folder| {
        let (found, is_home) = (folder.join(name), folder.join("tokcut") == path);
        let is_ours = if found.exists() { identity(&found) == identity(path) } else { is_home };
        (is_ours || is_executable(&found)).then_some((found, is_ours))
    })
}
