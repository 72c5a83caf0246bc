//! What the user left out or took out, so that an upgrade does not put it back.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::wiring;
use crate::host::Description;
use crate::sys::{atomic, dirs};

#[derive(Clone, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub(crate) struct Preferences {
    pub(crate) no_agents: bool,
    pub(crate) no_aliases: bool,
    /// The names of targets.
    pub(crate) left_out: BTreeSet<String>,
    /// An `init` with no target has run, so another may follow with an upgrade.
    pub(crate) installed: bool,
}

impl Preferences {
    pub(crate) fn load() -> Result<Self> {
        let path = path()?;
        let Some(json) = wiring::read(&path)? else { return Ok(Self::default()) };
        let preferences = serde_json::from_slice(&json);
        preferences.with_context(|| format!("{} is damaged; delete it", path.display()))
    }

    pub(crate) fn leaves_out(&self, host: &dyn Description) -> bool {
        self.left_out.contains(host.name()) || (self.no_agents && host.is_agent())
    }

    /// With nothing to remember, no file is left.
    pub(crate) fn save(&self) -> Result<()> {
        let path = path()?;
        if *self != Self::default() {
            let saved = atomic::write(&path, &serde_json::to_vec(self)?, 0o600);
            return saved.with_context(|| format!("cannot write {}", path.display()));
        }
        if path.exists() {
            fs::remove_file(&path).with_context(|| format!("cannot delete {}", path.display()))?;
            // These are `wiring` and the state folder, which go only if they are empty.
            for folder in path.ancestors().skip(1).take(2) {
                let _ = fs::remove_dir(folder);
            }
        }
        Ok(())
    }
}

fn path() -> Result<PathBuf> {
    Ok(dirs::state().context("HOME is not set to an absolute path")?.join("wiring/choices.json"))
}
