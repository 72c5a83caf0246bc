//! A recorded case: a command, what it printed, and what its filter must make of that.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::sys::atomic;
use crate::sys::text_file;
use crate::sys::toml_file::Fault;

/// The working directory, as recorded cases spell it.
pub(crate) const CASE_CWD: &str = "/project";

#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Case {
    pub(crate) command: String,
    /// The tool and version that printed `input`, or `not recorded: ...` if it was written.
    #[serde(default)]
    pub(crate) source: String,
    /// Whether `input` came from a PTY.
    #[serde(default)]
    pub(crate) pty: bool,
    /// The stages are those of the command's view. `output` is their text before it is painted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) view: bool,
    /// How many bytes the command prints to a pipe, where `input` came from a PTY.
    pub(crate) piped_bytes: Option<usize>,
    /// How the command ended, 128 + N after signal N, if that is known.
    pub(crate) status: Option<i32>,
    /// Text that the output must hold, however the filter changes.
    #[serde(default)]
    pub(crate) keep: Vec<String>,
    #[serde(default)]
    pub(crate) output: String,
    pub(crate) input: String,
}

impl Case {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let text = text_file::read(path)?;
        toml::from_str(&text).map_err(|error| Fault::from(error).located(path.display(), &text))
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        atomic::write(path, toml::to_string(self)?.as_bytes(), 0o644)
            .with_context(|| path.display().to_string())
    }

    /// The case files at or under `path`, in the order of their names.
    pub(crate) fn find(path: &Path) -> Result<Vec<PathBuf>> {
        if path.is_file() {
            return Ok(vec![path.into()]);
        }
        let mut found = Vec::new();
        for entry in fs::read_dir(path).with_context(|| path.display().to_string())? {
            let path = entry?.path();
            if path.is_dir() || path.extension().is_some_and(|extension| extension == "toml") {
                found.extend(Self::find(&path)?);
            }
        }
        found.sort();
        Ok(found)
    }

    /// Whether this is the recorded output. The ids in markers do not count.
    pub(crate) fn has_output(&self, output: &str) -> bool {
        let id = Regex::new(r"tokcut raw [0-9a-f]+\]").expect("the pattern is valid");
        id.split(&self.output).eq(id.split(output))
    }

    /// Checks an output against everything but the recorded one.
    pub(crate) fn verify(&self, output: &str) -> Result<()> {
        if let Some(lost) = self.keep.iter().find(|fact| !output.contains(*fact)) {
            bail!("the output lacks {lost:?}");
        }
        let piped = self.piped_bytes.unwrap_or(self.input.len());
        ensure!(
            output.len() <= piped,
            "the output has {} bytes, more than a pipe's {piped}",
            output.len()
        );
        Ok(())
    }
}
