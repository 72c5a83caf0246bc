//! The mode outside any conversation: `init --no-caveman`, two variables, then `caveman/config.json`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use jsonc_parser::cst::CstRootNode;

use super::{Level, Mode};
use crate::sys::{atomic, dirs, text_file};

const VARIABLES: [&str; 2] = ["CAVEMAN_MODE", "CAVEMAN_DEFAULT_MODE"];
const KEY: &str = "defaultMode";

#[derive(Default)]
pub(crate) struct DefaultMode {
    /// `None` when nothing is set, which leaves it to each agent.
    pub(crate) mode: Option<Mode>,
    /// What set the mode, if it was not the file.
    pub(crate) source: Option<&'static str>,
    /// Why sources that come earlier in the order were passed over.
    pub(crate) faults: Vec<anyhow::Error>,
}

impl DefaultMode {
    pub(crate) fn path() -> Option<PathBuf> {
        Some(dirs::config_home()?.join("caveman/config.json"))
    }

    pub(crate) fn load() -> Self {
        let mut faults = Vec::new();
        if Self::is_held_off() {
            let source = Some("`tokcut init --no-caveman`");
            return Self { mode: Some(Mode::Off), source, faults };
        }
        for variable in VARIABLES {
            let value = env::var_os(variable).unwrap_or_default();
            match value.to_string_lossy().trim() {
                "" => {}
                name => match name.parse::<Mode>().context(variable) {
                    Ok(mode) => return Self { mode: Some(mode), source: Some(variable), faults },
                    Err(fault) => faults.push(fault),
                },
            }
        }
        let saved = Self::path().map_or(Ok(None), |path| saved_mode(&path));
        let mode = saved.map_err(|fault| faults.push(fault)).unwrap_or_default();
        Self { mode, source: None, faults }
    }

    pub(crate) fn is_held_off() -> bool {
        hold_path().is_ok_and(|path| path.exists())
    }

    /// Keeps the mode off until the next [`Self::save`]. Other caveman plugins read the variables
    /// and the file too, so this has a file of its own.
    pub(crate) fn hold_off() -> Result<()> {
        let path = hold_path()?;
        atomic::write(&path, b"", 0o600).with_context(|| format!("cannot write {}", path.display()))
    }

    pub(crate) fn release_hold() -> Result<()> {
        if Self::is_held_off() {
            let path = hold_path()?;
            fs::remove_file(&path).with_context(|| format!("cannot delete {}", path.display()))?;
        }
        Ok(())
    }

    /// The level for switching on without naming one.
    pub(crate) fn default_level(&self) -> Level {
        self.mode.and_then(Mode::level).unwrap_or(Level::Full)
    }

    /// Changes the one key, since other caveman plugins share the file.
    pub(crate) fn save(mode: Mode) -> Result<()> {
        let path = Self::path().context("HOME is not set, so there is no config folder")?;
        let document = parse(&path)?;
        let object = document.object_value_or_set();
        match object.get(KEY) {
            Some(property) => property.set_value(mode.name().into()),
            None => {
                object.append(KEY, mode.name().into());
            }
        }
        atomic::write(&path, document.to_string().as_bytes(), 0o600)
            .with_context(|| format!("cannot write {}", path.display()))?;
        Self::release_hold()
    }
}

fn hold_path() -> Result<PathBuf> {
    Ok(dirs::state().context("HOME is not set to an absolute path")?.join("wiring/no-caveman"))
}

fn saved_mode(path: &Path) -> Result<Option<Mode>> {
    let document = parse(path)?;
    let Some(value) = document.object_value().and_then(|object| object.get(KEY)?.value()) else {
        return Ok(None);
    };
    let name = value.as_string_lit().and_then(|string| string.decoded_value().ok());
    let mode = name.unwrap_or_else(|| value.to_string()).parse::<Mode>();
    mode.map(Some).with_context(|| format!("{KEY} in {}", path.display()))
}

/// A document that is empty or holds an object.
fn parse(path: &Path) -> Result<CstRootNode> {
    let text = if path.exists() { text_file::read(path)? } else { String::new() };
    let document = CstRootNode::parse(&text, &Default::default())
        .with_context(|| format!("{} is not valid JSON", path.display()))?;
    let usable = document.value().is_none() || document.object_value().is_some();
    anyhow::ensure!(usable, "{} does not hold a JSON object", path.display());
    Ok(document)
}
