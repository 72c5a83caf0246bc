//! What a host needs on disk, and the changes that put it there or take it away.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::edit::{Edit, MarkedLines};
use super::receipt::Receipt;
use crate::sys::{atomic, os, programs, text_file};

thread_local! {
    /// The files as a dry run would have left them so far. Hosts share files, so what one changes
    /// depends on those before it.
    static PRETENDED: RefCell<BTreeMap<PathBuf, Option<Vec<u8>>>> = RefCell::default();
}

pub(crate) struct Wiring {
    name: &'static str,
    /// Never empty. Files are added to the last.
    sites: Vec<Site>,
    /// Why it must not be installed as things stand. It can still be taken out.
    pub(crate) obstacle: Option<anyhow::Error>,
    /// What the user should know once it is installed.
    pub(crate) notes: Vec<String>,
}

/// The files that one receipt covers.
#[derive(Default)]
struct Site {
    /// Where they are. With the host's name, it identifies the receipt.
    root: PathBuf,
    /// The files that are wholly tokcut's, with their texts.
    own: Vec<(PathBuf, String)>,
    /// The one file of the user's that is edited.
    shared: Option<(PathBuf, Box<dyn Edit>)>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Absent,
    /// Partly there, or written by another version or copy of tokcut.
    Stale,
    Wired,
}

/// One file that is to change.
pub(crate) struct FileChange {
    pub(crate) path: PathBuf,
    /// For a file of the user's, what tokcut keeps in it.
    pub(crate) entries: Option<String>,
    /// Its place in `Wiring::sites`.
    site: usize,
    old: Option<Vec<u8>>,
    new: Option<Vec<u8>>,
}

impl Wiring {
    /// `root` is the host's own folder.
    pub(crate) fn new(name: &'static str, root: &Path) -> Self {
        let sites = vec![Site { root: root.to_owned(), ..Site::default() }];
        Self { name, sites, obstacle: None, notes: Vec::new() }
    }

    /// Goes on in another place, where one more file of the user's can be edited.
    pub(crate) fn begin_site(&mut self, root: &Path) {
        if self.last_site().root != root {
            self.sites.push(Site { root: root.to_owned(), ..Site::default() });
        }
    }

    /// A file that is wholly tokcut's. One that starts with `#!` is made executable.
    pub(crate) fn own(&mut self, path: PathBuf, text: impl Into<String>) {
        self.last_site().own.push((path, text.into()));
    }

    pub(crate) fn edit(&mut self, path: PathBuf, edit: impl Edit + 'static) {
        self.last_site().shared = Some((path, Box::new(edit)));
    }

    /// A block in a shell's file, as a site of its own. One that is there already is looked after
    /// even if it is no longer `wanted`. Returns whether it is part of the wiring.
    pub(crate) fn add_block(&mut self, file: PathBuf, block: MarkedLines, wanted: bool) -> bool {
        let is_there = || read(&file).ok().flatten().is_some_and(|text| block.is_in(&text));
        if !wanted && !is_there() {
            return false;
        }
        self.begin_site(&file);
        self.edit(file, block);
        true
    }

    fn last_site(&mut self) -> &mut Site {
        self.sites.last_mut().expect("a wiring has a site")
    }

    pub(crate) fn status(&self) -> Result<Status> {
        Ok(if self.uninstall_changes()?.is_empty() {
            Status::Absent
        } else if self.install_changes()?.is_empty() {
            Status::Wired
        } else {
            Status::Stale
        })
    }

    /// A user's file comes last in its site, so that it never names a file that is not there yet.
    pub(crate) fn install_changes(&self) -> Result<Vec<FileChange>> {
        let mut changes = Vec::new();
        for (site, Site { own, shared, .. }) in self.sites.iter().enumerate() {
            for (path, text) in own {
                let (old, new) = (read(path)?, Some(text.clone().into_bytes()));
                changes.push(FileChange { path: path.clone(), entries: None, site, old, new });
            }
            if let Some((path, edit)) = shared {
                let old = read(path)?;
                let new = edit.add(old.as_deref().unwrap_or_default()).map_err(refused(path))?;
                let entries = Some(edit.entries());
                changes.push(FileChange { path: path.clone(), entries, site, old, new: Some(new) });
            }
        }
        Ok(changes.into_iter().filter(FileChange::is_needed).collect())
    }

    pub(crate) fn uninstall_changes(&self) -> Result<Vec<FileChange>> {
        let mut changes = Vec::new();
        for (site, files) in self.sites.iter().enumerate().rev() {
            if let Some((path, edit)) = &files.shared {
                let old = read(path)?;
                let original = self.receipt(files)?.original(old.clone(), &**edit);
                let new = without_entries(path, &**edit, original)?;
                let entries = Some(edit.entries());
                changes.push(FileChange { path: path.clone(), entries, site, old, new });
            }
            // A running host may still use an abandoned file, so an install leaves it.
            let abandoned = self.abandoned_in(files)?.into_iter().flat_map(fs::read_dir).flatten();
            let abandoned = abandoned.flatten().map(|file| file.path()).filter(|it| it.is_file());
            for path in files.paths().cloned().chain(abandoned) {
                let old = read(&path)?;
                changes.push(FileChange { path, entries: None, site, old, new: None });
            }
        }
        Ok(changes.into_iter().filter(FileChange::is_needed).collect())
    }

    pub(crate) fn install(&self, changes: &[FileChange]) -> Result<()> {
        for (position, site) in self.sites.iter().enumerate() {
            let changes: Vec<_> = changes.iter().filter(|change| change.site == position).collect();
            let mut receipt = self.receipt(site)?;
            receipt.note_new_folders(changes.iter().map(|change| &change.path));
            for change in &changes {
                if let (Some((path, edit)), Some(new)) = (&site.shared, &change.new)
                    && *path == change.path
                {
                    receipt.note_edit(change.old.clone(), new, &**edit);
                }
            }
            if !changes.is_empty() || receipt.has_copy() {
                receipt.save()?;
            }
            changes.into_iter().try_for_each(FileChange::take)?;
        }
        Ok(())
    }

    pub(crate) fn uninstall(&self, changes: &[FileChange]) -> Result<()> {
        changes.iter().try_for_each(FileChange::take)?;
        for site in self.sites.iter().rev() {
            site.remove_own_folders();
            self.receipt(site)?.discard();
        }
        Ok(())
    }

    /// The folders of tokcut's that the receipt lists, and in which no file is wanted any more.
    pub(crate) fn abandoned_folders(&self) -> Result<Vec<PathBuf>> {
        self.abandoned_in(&self.sites[0])
    }

    fn abandoned_in(&self, site: &Site) -> Result<Vec<PathBuf>> {
        let is_unused = |folder: &&PathBuf| {
            folder.starts_with(&site.root) && !site.paths().any(|path| path.starts_with(folder))
        };
        Ok(self.receipt(site)?.own_folders().filter(is_unused).cloned().collect())
    }

    fn receipt(&self, site: &Site) -> Result<Receipt> {
        let mut receipt = Receipt::load(self.name, &site.root)?;
        if let Some((path, edit)) = &site.shared {
            receipt.read_copy(path, &**edit)?;
        }
        Ok(receipt)
    }
}

impl Site {
    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.own.iter().map(|(path, _)| path)
    }

    /// Even with the receipt lost, no empty plugin folder may stay behind.
    fn remove_own_folders(&self) {
        for path in self.paths().filter(|path| path.ends_with("__init__.py")) {
            let _ = fs::remove_dir_all(path.with_file_name("__pycache__"));
        }
        let is_ours = |folder: &&Path| {
            let inside = folder.strip_prefix(&self.root);
            inside.is_ok_and(|inside| inside.iter().any(|name| name == "tokcut"))
        };
        for folder in self.paths().flat_map(|path| path.ancestors().skip(1).take_while(is_ours)) {
            let _ = fs::remove_dir(folder);
        }
    }
}

/// A user's file with tokcut's entries taken out. A plain file that held nothing else goes.
fn without_entries(path: &Path, edit: &dyn Edit, text: Option<Vec<u8>>) -> Result<Option<Vec<u8>>> {
    match text {
        // A file that never names tokcut need not even parse.
        Some(text) if names_tokcut(&text) => {
            let rest = edit.remove(&text).map_err(refused(path))?;
            Ok(Some(rest).filter(|rest| !rest.is_empty() || path.is_symlink()))
        }
        text => Ok(text),
    }
}

impl FileChange {
    /// Whether it is to the user's file in the host's own folder, which named tokcut already.
    pub(crate) fn updates_settings(&self) -> bool {
        self.site == 0 && self.entries.is_some() && self.old.as_deref().is_some_and(names_tokcut)
    }

    pub(crate) fn verb(&self) -> &'static str {
        match (&self.old, &self.new) {
            (None, _) => "create",
            (_, None) => "delete",
            _ => "edit",
        }
    }

    fn is_script(&self) -> bool {
        self.entries.is_none() && self.new.as_ref().is_some_and(|text| text.starts_with(b"#!"))
    }

    /// A copy of the folder may have lost a script's mode.
    fn is_needed(&self) -> bool {
        self.old != self.new || (self.is_script() && !programs::is_executable(&self.path))
    }

    /// Makes the change only in what [`read`] gives.
    pub(crate) fn pretend(&self) {
        PRETENDED.with_borrow_mut(|files| files.insert(self.path.clone(), self.new.clone()));
    }

    fn take(&self) -> Result<()> {
        let taken = match &self.new {
            Some(text) if self.entries.is_some() => atomic::write(&self.path, text, 0o600),
            Some(text) if self.is_script() => atomic::write(&self.path, text, 0o755)
                .and_then(|()| fs::set_permissions(&self.path, os::permissions(0o755))),
            Some(text) => atomic::write(&self.path, text, 0o644),
            // A user's link whose target was made here stays, dangling as it was.
            None if self.entries.is_some() => self.path.canonicalize().and_then(fs::remove_file),
            None => fs::remove_file(&self.path),
        };
        taken.with_context(|| format!("cannot {} {}", self.verb(), self.path.display()))
    }
}

fn names_tokcut(file: &[u8]) -> bool {
    text_file::decode(file).map_or_else(|_| file.into(), String::into_bytes).contains_str("tokcut")
}

fn refused(path: &Path) -> impl FnOnce(anyhow::Error) -> anyhow::Error {
    move |cause| cause.context(format!("{} was left as it is", path.display()))
}

/// `None` for a file that does not exist.
pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    if let Some(text) = PRETENDED.with_borrow(|files| files.get(path).cloned()) {
        return Ok(text);
    }
    let read = || match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        about => {
            ensure!(about?.is_file(), "not a regular file");
            Ok(Some(fs::read(path)?))
        }
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}
