//! What an install found, so that undoing it can give back the very bytes.
//!
//! `wiring/HOST-ID.json` in the state folder lists the folders that were made and the digest of
//! the user's file as it was written. `HOST-ID.original` is that file as it was found.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::edit::Edit;
use super::wiring::read;
use crate::sys::{atomic, digest, dirs};

const VERSION: u32 = 1;

pub(super) struct Receipt {
    path: PathBuf,
    record: ReceiptFile,
    /// `None` if the user's file did not exist.
    original: Option<Vec<u8>>,
}

#[derive(Default, Deserialize, Serialize)]
struct ReceiptFile {
    version: u32,
    new_folders: BTreeSet<PathBuf>,
    existed: bool,
    written: String,
}

impl Receipt {
    /// A damaged receipt counts as none: the entries can still be taken out one by one.
    pub(super) fn load(host: &str, root: &Path) -> Result<Self> {
        let name =
            format!("wiring/{host}-{}.json", &digest::of(root.as_os_str().as_encoded_bytes())[..8]);
        let path = dirs::state().context("HOME is not set to an absolute path")?.join(name);
        let original = read(&path.with_extension("original"))?;
        let record = read(&path)?
            .and_then(|json| serde_json::from_slice::<ReceiptFile>(&json).ok())
            .filter(|record| record.version == VERSION && record.existed == original.is_some())
            .unwrap_or_default();
        Ok(Self { path, record, original })
    }

    /// The user's file as it was found, unless someone has changed it since.
    pub(super) fn original(&self, current: Option<Vec<u8>>, edit: &dyn Edit) -> Option<Vec<u8>> {
        match &current {
            Some(text) if self.is_as_written(text) || self.differs_only_in_entries(text, edit) => {
                self.original.clone()
            }
            _ => current,
        }
    }

    fn is_as_written(&self, text: &[u8]) -> bool {
        digest::of(text) == self.record.written
    }

    /// This holds again once another host's entries have come and gone.
    fn differs_only_in_entries(&self, text: &[u8], edit: &dyn Edit) -> bool {
        let wired = edit.add(self.original.as_deref().unwrap_or_default());
        let bare = wired.and_then(|wired| edit.remove(&wired)).ok();
        self.covers_entries_in(text, edit) && bare == edit.remove(text).ok()
    }

    fn covers_entries_in(&self, text: &[u8], edit: &dyn Edit) -> bool {
        !self.record.written.is_empty() && edit.remove(text).is_ok_and(|rest| rest != text)
    }

    pub(super) fn note_edit(&mut self, old: Option<Vec<u8>>, new: &[u8], edit: &dyn Edit) {
        match &old {
            Some(text) if self.is_as_written(text) => self.record.written = digest::of(new),
            // The file holds more than the original and the entries, so no digest may vouch for it.
            Some(text) if self.covers_entries_in(text, edit) => self.record.written = "none".into(),
            _ => (self.original, self.record.written) = (old, digest::of(new)),
        }
    }

    pub(super) fn note_new_folders(&mut self, file: &Path) {
        let missing = file.ancestors().skip(1).take_while(|folder| !folder.exists());
        self.record.new_folders.extend(missing.map(Path::to_owned));
    }

    /// The folders that were made for tokcut's files alone, bar its state folder.
    pub(super) fn own_folders(&self) -> impl Iterator<Item = &PathBuf> {
        let folders = self.record.new_folders.iter();
        folders.filter(|folder| folder.ends_with("tokcut") && !self.path.starts_with(folder))
    }

    pub(super) fn save(mut self) -> Result<()> {
        let (path, copy) = (self.path.clone(), self.path.with_extension("original"));
        self.note_new_folders(&path);
        (self.record.version, self.record.existed) = (VERSION, self.original.is_some());
        let record = serde_json::to_vec(&self.record)?;
        match &self.original {
            Some(text) => atomic::write(&copy, text, 0o600),
            None if copy.exists() => fs::remove_file(&copy),
            None => Ok(()),
        }
        .and_then(|()| atomic::write(&path, &record, 0o600))
        .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Deletes the receipt, and the folders that were made, where they are empty again.
    pub(super) fn discard(self) {
        let _ = fs::remove_file(self.path.with_extension("original"));
        let _ = fs::remove_file(&self.path);
        let receipts = self.path.ancestors().skip(1).take(2);
        for folder in receipts.chain(self.record.new_folders.iter().rev().map(PathBuf::as_path)) {
            let _ = fs::remove_dir(folder);
        }
    }
}
