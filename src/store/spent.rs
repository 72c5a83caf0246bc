//! What the earlier commands of a shell line have printed, so that they share one budget.
//!
//! Each is a process of its own. What they have in common is their stdout and their process group,
//! so those name a small file.

use std::fs::{self, Metadata};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::folder;
use crate::sys::{digest, os};

/// A shell that stays open keeps its pipe from one line to the next. The commands of one line
/// follow each other at once, while a model takes longer than this to write another.
const MAX_WAIT_WITHIN_LINE: Duration = Duration::from_secs(2);

/// In bytes.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Spent {
    /// The place in its line of the last command that was counted.
    pub(crate) position: usize,
    pub(crate) by_builds: usize,
    pub(crate) by_all: usize,
}

/// Where this process's stdout leads.
pub(crate) struct Outlet(Metadata);

impl Outlet {
    pub(crate) fn of_this_process() -> Option<Self> {
        os::stdout_metadata().ok().map(Self)
    }

    /// What a plain file held when this process started, from wrapped commands and all others.
    pub(crate) fn file_bytes(&self) -> Option<usize> {
        self.0.is_file().then(|| self.0.len().try_into().unwrap_or(usize::MAX))
    }

    fn path(&self, folder: &Path) -> PathBuf {
        let identity = os::writers_identity(&self.0);
        folder.join(format!("{}line-{}", folder::SHORT_LIVED, &digest::of(identity)[..16]))
    }

    pub(crate) fn spent(&self) -> Option<Spent> {
        folder::all().filter(|folder| folder::is_private(folder)).find_map(|folder| {
            let path = self.path(&folder);
            let written = fs::metadata(&path).ok()?.modified().ok()?;
            let waited = SystemTime::now().duration_since(written).unwrap_or_default();
            let spent: Spent = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
            let is_current = match self.file_bytes() {
                Some(bytes) => bytes >= spent.by_all,
                None => waited <= MAX_WAIT_WITHIN_LINE,
            };
            is_current.then_some(spent)
        })
    }

    /// `None` says that the line is over. Never fails: the next command then has its own budget.
    pub(crate) fn record(&self, spent: Option<Spent>) {
        let _ = folder::in_first_usable(|folder| {
            let path = self.path(folder);
            let _ = fs::remove_file(&path);
            if let Some(spent) = spent {
                folder::create(&path, |file| file.write_all(&serde_json::to_vec(&spent)?))?;
            }
            Ok(())
        });
    }
}
