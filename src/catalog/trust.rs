//! A project's filters are inert until the user trusts their exact content, since even a rule
//! that only drops lines can hide a failure.
//!
//! Each trusted folder has a file in `trusted/`, named after a hash of its path, that holds
//! `1 ` (the format's version) and a hash of its filters' names and texts.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::custom;
use crate::engine;
use crate::language::{Library, Source};
use crate::sys::{atomic, digest, dirs};

type Files = Vec<(PathBuf, String)>;

pub(super) fn read_if_trusted(folder: &Path) -> Option<Files> {
    let trusted = fs::read_to_string(record_path(folder).ok()?).ok()?;
    let files = custom::read(folder).into_iter().collect::<Result<Files>>().ok()?;
    (trusted == record(&files)).then_some(files)
}

pub(crate) fn is_trusted(folder: &Path) -> bool {
    read_if_trusted(folder).is_some()
}

/// Trusts the folder's filters as they are now, if all of them load, and returns them.
pub(crate) fn grant(folder: &Path) -> Result<Vec<Source>> {
    let files = custom::read(folder).into_iter().collect::<Result<Files>>()?;
    let record = record(&files);
    let custom =
        files.into_iter().map(|(path, text)| Source::custom(path, text)).collect::<Result<_>>()?;
    let library = Library::new(custom);
    library.custom.iter().try_for_each(|source| engine::check(source, &library))?;
    let path = record_path(folder)?;
    atomic::write(&path, record.as_bytes(), 0o600)
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(library.custom)
}

pub(crate) fn revoke(folder: &Path) -> Result<()> {
    match fs::remove_file(record_path(folder)?) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
        _ => Ok(()),
    }
}

fn record_path(folder: &Path) -> Result<PathBuf> {
    let state = dirs::state().context("neither HOME nor XDG_STATE_HOME is set")?;
    Ok(state.join("trusted").join(digest::of(folder.as_os_str().as_encoded_bytes())))
}

fn record(files: &Files) -> String {
    let digests = files
        .iter()
        .map(|(path, text)| digest::of(path.as_os_str().as_encoded_bytes()) + &digest::of(text));
    format!("1 {}\n", digest::of(digests.collect::<String>()))
}
