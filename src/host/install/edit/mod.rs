//! Adding tokcut's entries to a user's file and taking them out, with all else kept. Pure.

mod codex_config;
mod json;
mod marked_lines;
mod yaml;

use anyhow::Result;

use crate::sys::text_file::{decode, encode_like};
pub(crate) use codex_config::CodexConfig;
pub(crate) use json::{JsonEntries, JsonHooks, read_json};
pub(crate) use marked_lines::MarkedLines;
pub(crate) use yaml::{EnabledPlugin, yaml_list};

/// A text that cannot be parsed is an error. A missing file is the empty text.
pub(crate) trait Edit {
    /// Gives the same bytes back if the entries are there and up to date.
    fn add(&self, text: &[u8]) -> Result<Vec<u8>>;

    /// Gives the same bytes back if none of the entries is there.
    fn remove(&self, text: &[u8]) -> Result<Vec<u8>>;

    /// What is added, in a few words for the user.
    fn entries(&self) -> String;
}

/// Applies `change` to a file's text, keeping its encoding and any byte-order mark.
fn change_text(bytes: &[u8], change: impl FnOnce(&str) -> Result<String>) -> Result<Vec<u8>> {
    Ok(encode_like(bytes, &change(&decode(bytes)?)?))
}
