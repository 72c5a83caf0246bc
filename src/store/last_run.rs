//! What the tests of a command came to the last time, in this folder and conversation.
//!
//! The file is named by a hash of those, and holds counts and the hashes of names.

use std::fs;
use std::io::Write;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{ConversationKey, folder};
use crate::sys::digest;

const VERSION: u32 = 1;

#[derive(Deserialize, Serialize)]
struct Stored<T> {
    version: u32,
    results: T,
}

pub(crate) struct LastRun {
    name: String,
}

impl LastRun {
    pub(crate) fn of(conversation: &ConversationKey, cwd: &[u8], command: &[String]) -> Self {
        let key = [conversation.0.as_bytes(), cwd, command.join("\0").as_bytes()].join(&0);
        Self { name: format!("{}tests-{}", folder::SHORT_LIVED, &digest::of(key)[..16]) }
    }

    /// Takes the results away, so that a run that is killed leaves none behind.
    pub(crate) fn take<T: DeserializeOwned>(&self) -> Option<T> {
        folder::all().filter(|folder| folder::is_private(folder)).find_map(|folder| {
            let bytes = fs::read(folder.join(&self.name)).ok()?;
            fs::remove_file(folder.join(&self.name)).ok()?;
            let stored: Stored<T> = serde_json::from_slice(&bytes).ok()?;
            (stored.version == VERSION).then_some(stored.results)
        })
    }

    /// Never fails: the next run is then not compared.
    pub(crate) fn store(&self, results: &impl Serialize) {
        let _ = folder::in_first_usable(|folder| {
            let bytes = serde_json::to_vec(&Stored { version: VERSION, results })?;
            folder::create(&folder.join(&self.name), |file| file.write_all(&bytes))
        });
    }
}
