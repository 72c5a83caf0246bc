//! Where the old text of a compressed file is kept, and the proposals that wait for an answer.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::sys::{digest, dirs, os};

/// The private folder for all that is kept of one file.
pub(super) fn folder(file: &Path) -> Result<PathBuf> {
    let state = dirs::state().context("HOME is not set, so there is no folder for a backup")?;
    Ok(state.join("compress").join(&digest::of(file.as_os_str().as_encoded_bytes())[..12]))
}

pub(super) fn prepared_folder(file: &Path) -> Result<PathBuf> {
    let folder = folder(file)?;
    os::create_private_folders(&folder)?;
    // The home folder may be a repository.
    fs::write(folder.join(".gitignore"), "*\n")?;
    Ok(folder)
}

/// Returns the path of the copy. No earlier one is overwritten.
pub(super) fn save(file: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let is_free = |path: &PathBuf| path.symlink_metadata().is_err();
    let mut path = file.with_extension("original.md");
    if is_watched(file) || !is_free(&path) {
        let (folder, name) =
            (prepared_folder(file)?, file.file_name().unwrap_or_default().display());
        let mut numbered = (1..u32::MAX).map(|number| folder.join(format!("{name}.{number}")));
        path = numbered.find(is_free).context("too many backups")?;
    }
    let mut draft = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    draft.write_all(bytes)?;
    draft.as_file().set_permissions(fs::metadata(file)?.permissions())?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(&path)?;
    Ok(path)
}

/// Whether git could see a new file beside this one, or an agent load it. Agents load whole
/// folders that are hidden or named `rules`.
fn is_watched(file: &Path) -> bool {
    file.ancestors().skip(1).any(|folder| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with('.') || name == "rules" || folder.join(".git").exists()
    })
}
