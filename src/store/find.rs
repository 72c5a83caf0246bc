//! Which saved output `tokcut raw` means.

use std::cmp::Reverse;
use std::fs;

use anyhow::{Context, Result, ensure};

use super::folder::{self, StoredFile};
use super::{ConversationKey, Saved};
use crate::agent::Reader;

pub(crate) enum Wanted<'a> {
    /// The conversation's last output, cut or not.
    LastOutput,
    /// The conversation's newest that was cut, or else its last. Outside any, anyone's will do.
    LastCut,
    Id(&'a str),
}

/// One output, or stdout and then stderr.
pub(crate) fn find(wanted: Wanted, reader: &Reader) -> Result<Vec<Saved>> {
    let conversation = &ConversationKey::of(reader);
    let folders: Vec<_> = match wanted {
        Wanted::Id(_) => folder::all_ever_used().collect(),
        _ => folder::all().collect(),
    };
    let mut entries: Vec<StoredFile> = folders.iter().flat_map(|it| folder::entries(it)).collect();
    entries.sort_by_key(|entry| Reverse(entry.written));
    let mut named = entries.iter().filter(|entry| folder::id(&entry.path).is_some());
    let entry = match wanted {
        Wanted::LastOutput => {
            let last = last_output(&entries, conversation)?;
            ensure!(
                !last.is_empty(),
                "this conversation has no last output; it is kept for a day, unless recall is off \
                 or it may hold secrets"
            );
            return Ok(last);
        }
        Wanted::LastCut => {
            let mut opened = named.clone().filter_map(|entry| Saved::open(&entry.path).ok());
            let is_own = |saved: &Saved| saved.origin.conversation == conversation.0;
            let own = match opened.find(is_own) {
                Some(saved) => vec![saved],
                None => last_output(&entries, conversation)?,
            };
            if !own.is_empty() {
                return Ok(own);
            }
            let is_outside = reader.agent.is_empty() && reader.session.is_empty();
            ensure!(is_outside, "this conversation has no saved output");
            named.next().context("no output is saved")?
        }
        Wanted::Id(id) => named
            .find(|entry| folder::id(&entry.path) == Some(id))
            .with_context(|| format!("no saved output has the id `{id}`; it may have expired"))?,
    };
    Ok(vec![Saved::open(&entry.path)?])
}

fn last_output(entries: &[StoredFile], conversation: &ConversationKey) -> Result<Vec<Saved>> {
    let newest = entries.iter().find_map(|entry| {
        Some(conversation.paths(entry.path.parent()?)).filter(|paths| paths.contains(&entry.path))
    });
    // A link's target has the id that the ledger knows.
    let existing = newest.iter().flatten().filter_map(|path| fs::canonicalize(path).ok());
    existing.map(|path| Saved::open(&path)).collect()
}
