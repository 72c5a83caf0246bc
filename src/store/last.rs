//! Each conversation's last output, cut or not.
//!
//! It is a file, or a link to the file that a marker named. Stderr that was read apart has another.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Spool, folder};
use crate::agent::Reader;
use crate::sys::digest;

/// Whose output it is. Where an agent gives no id, all its conversations count as one, and so
/// does all that a person runs.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ConversationKey(pub(crate) String);

impl ConversationKey {
    pub(crate) fn of(reader: &Reader) -> Self {
        Self(digest::of(format!("{}\n{}", reader.agent, reader.session))[..16].into())
    }

    /// The files for stdout and for stderr.
    pub(super) fn paths(&self, folder: &Path) -> [PathBuf; 2] {
        [1, 2].map(|stream| folder.join(format!("{}last-{}-{stream}", folder::SHORT_LIVED, self.0)))
    }

    /// Makes these closed spools, stdout's first, the last output. What was there goes even if
    /// they have saved nothing, or it would pass for this command's.
    pub(crate) fn replace_last(&self, spools: &[Spool]) {
        let replace = |folder: &Path| {
            let paths = self.paths(folder);
            // A file that is truncated or renamed over makes some file systems wait for the disk.
            for path in &paths {
                let _ = fs::remove_file(path);
            }
            for (position, (spool, path)) in spools.iter().zip(&paths).enumerate() {
                if position == 0 || !spool.is_empty() {
                    spool.copy_to(path)?;
                }
            }
            Ok(())
        };
        if spools.iter().any(|spool| spool.is_saving()) {
            let _ = folder::in_first_usable(replace);
        } else {
            for folder in folder::all().filter(|folder| folder::is_private(folder)) {
                let _ = replace(&folder);
            }
        }
    }
}
