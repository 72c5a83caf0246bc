//! What an install found, so that undoing it can give back the very bytes.
//!
//! `wiring/HOST-ID.json` in the state folder lists the folders that were made. The user's file may
//! hold keys, so it is not copied: the receipt has only the few bytes, such as a quote or a line
//! end, in which it differed from what taking the entries out again leaves.
//!
//! Version 1 has `HOST-ID.original` instead, a copy of the file as it was found.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag};

use super::edit::Edit;
use super::wiring::read;
use crate::sys::{atomic, digest, dirs};
use crate::text::credentials;

const VERSION: u32 = 2;

#[derive(Default, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct Receipt {
    #[serde(skip)]
    path: PathBuf,
    version: u32,
    new_folders: BTreeSet<PathBuf>,
    /// Whether the user's file was there.
    existed: bool,
    /// The digest of that file as it was written, less the entries.
    bare: String,
    /// What to put in place of parts of that text, in order.
    mends: Vec<(Range<usize>, Vec<u8>)>,
    /// In version 1, the digest of the file as it was written.
    #[serde(skip_serializing)]
    written: String,
}

impl Receipt {
    /// A damaged receipt counts as none: the entries can still be taken out one by one.
    pub(super) fn load(host: &str, root: &Path) -> Result<Self> {
        let name =
            format!("wiring/{host}-{}.json", &digest::of(root.as_os_str().as_encoded_bytes())[..8]);
        let path = dirs::state().context("HOME is not set to an absolute path")?.join(name);
        let stored = read(&path)?.and_then(Self::parse);
        Ok(Self { path, ..stored.filter(|it| it.version <= VERSION).unwrap_or_default() })
    }

    fn parse(json: Vec<u8>) -> Option<Self> {
        serde_json::from_slice(&json).ok()
    }

    pub(super) fn has_copy(&self) -> bool {
        self.copy_path().exists()
    }

    fn copy_path(&self) -> PathBuf {
        self.path.with_extension("original")
    }

    /// Works out from a receipt of version 1 what this version would have noted.
    pub(super) fn read_copy(&mut self, file: &Path, edit: &dyn Edit) -> Result<()> {
        if self.written.is_empty() || self.existed != self.has_copy() {
            return Ok(());
        }
        let original = read(&self.copy_path())?;
        let wired = read(file)?.filter(|text| digest::of(text) == self.written);
        if let Some(wired) = wired.or_else(|| edit.add(original.as_deref().unwrap_or(b"")).ok()) {
            self.note_original(original, &wired, edit);
        }
        Ok(())
    }

    /// The user's file as it was found, unless someone has changed more than the entries since.
    /// Another host's entries may have come and gone.
    pub(super) fn original(&self, current: Option<Vec<u8>>, edit: &dyn Edit) -> Option<Vec<u8>> {
        let bare = current.as_deref().and_then(|text| less_entries(text, edit));
        let Some(mut text) = bare.filter(|bare| digest::of(bare) == self.bare) else {
            return current;
        };
        for (range, bytes) in self.mends.iter().rev() {
            if text.get(range.clone()).is_none() {
                return current;
            }
            text.splice(range.clone(), bytes.iter().copied());
        }
        self.existed.then_some(text)
    }

    pub(super) fn note_edit(&mut self, old: Option<Vec<u8>>, new: &[u8], edit: &dyn Edit) {
        let original = self.original(old, edit);
        match original.as_deref().and_then(|text| less_entries(text, edit)) {
            None => self.note_original(original, new, edit),
            // The entries were there with no receipt.
            Some(bare) if self.bare.is_empty() => {
                self.note_original(Some(bare).filter(|bare| !bare.is_empty()), new, edit);
            }
            // What has changed since the first install may yet change back.
            Some(_) => {}
        }
    }

    fn note_original(&mut self, original: Option<Vec<u8>>, wired: &[u8], edit: &dyn Edit) {
        let Ok(bare) = edit.remove(wired) else { return };
        (self.existed, self.bare) = (original.is_some(), digest::of(&bare));
        let original = original.unwrap_or_default();
        let steps = similar::capture_diff_slices(Algorithm::Myers, &bare, &original).into_iter();
        let changes = steps.filter(|step| step.tag() != DiffTag::Equal);
        self.mends = changes.map(|it| (it.old_range(), original[it.new_range()].into())).collect();
        // A comment can go with a key that is taken out, and may hold anything.
        if self.mends.iter().any(|(_, bytes)| credentials::first_in(bytes).is_some()) {
            self.mends.clear();
        }
    }

    /// One that was made for another host counts too, since either may be the last to leave it.
    pub(super) fn note_new_folders<'a>(&mut self, files: impl IntoIterator<Item = &'a PathBuf>) {
        let receipts = fs::read_dir(self.path.with_file_name("")).into_iter().flatten().flatten();
        let receipts = receipts.filter_map(|file| Self::parse(fs::read(file.path()).ok()?));
        let made: BTreeSet<_> = receipts.flat_map(|receipt| receipt.new_folders).collect();
        let is_new = |folder: &&Path| !folder.exists() || made.contains(*folder);
        let new = files.into_iter().flat_map(|file| file.ancestors().skip(1).take_while(is_new));
        self.new_folders.extend(new.map(Path::to_owned));
    }

    /// The folders that were made for tokcut's files alone, bar its state folder.
    pub(super) fn own_folders(&self) -> impl Iterator<Item = &PathBuf> {
        let folders = self.new_folders.iter();
        folders.filter(|folder| folder.ends_with("tokcut") && !self.path.starts_with(folder))
    }

    pub(super) fn save(mut self) -> Result<()> {
        self.note_new_folders([&self.path.clone()]);
        self.version = VERSION;
        atomic::write(&self.path, &serde_json::to_vec(&self)?, 0o600)
            .with_context(|| format!("cannot write {}", self.path.display()))?;
        let _ = fs::remove_file(self.copy_path());
        Ok(())
    }

    /// Deletes the receipt, and the folders that were made, where they are empty again.
    pub(super) fn discard(self) {
        let _ = fs::remove_file(self.copy_path());
        let _ = fs::remove_file(&self.path);
        let receipts = self.path.ancestors().skip(1).take(2);
        for folder in receipts.chain(self.new_folders.iter().rev().map(PathBuf::as_path)) {
            let _ = fs::remove_dir(folder);
        }
    }
}

/// `None` if the text has no entries.
fn less_entries(text: &[u8], edit: &dyn Edit) -> Option<Vec<u8>> {
    edit.remove(text).ok().filter(|rest| rest != text)
}
