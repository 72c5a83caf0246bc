//! Reading the user's filters and a project's.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;

use super::trust;
use crate::language::{Library, Source};
use crate::sys::{dirs, text_file};

pub(crate) fn user_folder() -> Option<PathBuf> {
    Some(dirs::config()?.join("filters"))
}

/// The nearest `.tokcut/filters` at or above the working directory.
pub(crate) fn project_folder() -> Option<PathBuf> {
    let cwd = env::current_dir().ok()?;
    cwd.ancestors().map(|folder| folder.join(".tokcut/filters")).find(|folder| folder.is_dir())
}

/// The library, and an error for each file that had to be left out.
pub(super) fn load() -> (Library, Vec<anyhow::Error>) {
    // The texts that were compared with the trusted ones are the texts that are used.
    let project = project_folder().and_then(|folder| trust::read_if_trusted(&folder));
    let own = user_folder().map(|folder| read(&folder)).unwrap_or_default();
    let (mut sources, mut problems) = (Vec::new(), Vec::new());
    for file in project.into_iter().flatten().map(Ok).chain(own) {
        match file.and_then(|(path, text)| Source::custom(path, text)) {
            Ok(source) => sources.push(source),
            Err(problem) => problems.push(problem),
        }
    }
    (Library::new(sources), problems)
}

/// The path and text of each filter in a folder, in the order of their names.
pub(super) fn read(folder: &Path) -> Vec<Result<(PathBuf, String)>> {
    // Hidden files are editors' locks and copies.
    let is_filter = |name: &str| name.ends_with(".toml") && !name.starts_with('.');
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries
        .filter(|entry| is_filter(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths.into_iter().map(|path| text_file::read(&path).map(|text| (path, text))).collect()
}
