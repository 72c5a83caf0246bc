//! Where tokcut keeps its files.

use std::env;
use std::path::{Path, PathBuf};

pub(crate) fn home() -> Option<PathBuf> {
    absolute("HOME")
}

/// For a message: with `~` for the home folder.
pub(crate) fn shortened(path: &Path) -> String {
    let inside = home().and_then(|home| path.strip_prefix(home).ok());
    inside.map_or_else(|| path.display().to_string(), |inside| format!("~/{}", inside.display()))
}

/// `$XDG_CONFIG_HOME`, which other programs share.
pub(crate) fn config_home() -> Option<PathBuf> {
    absolute("XDG_CONFIG_HOME").or_else(|| Some(home()?.join(".config")))
}

/// Settings and the user's filters.
pub(crate) fn config() -> Option<PathBuf> {
    Some(config_home()?.join("tokcut"))
}

/// Saved output, the ledger and the record of trusted filters.
pub(crate) fn state() -> Option<PathBuf> {
    let base = absolute("XDG_STATE_HOME").or_else(|| Some(home()?.join(".local/state")))?;
    Some(base.join("tokcut"))
}

/// The XDG specification says to ignore empty and relative values.
fn absolute(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// The folder that `variable` names, or else `default` under the home folder.
pub(crate) fn named_or_in_home(variable: &str, default: &str) -> anyhow::Result<PathBuf> {
    match (env::var_os(variable).filter(|value| !value.is_empty()), home()) {
        (Some(value), _) => Ok(std::path::absolute(value)?),
        (None, Some(home)) => Ok(home.join(default)),
        (None, None) => anyhow::bail!("HOME is not set to an absolute path"),
    }
}
