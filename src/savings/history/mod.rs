//! The shell commands that agents ran, read from their own records and joined with the ledger.

mod claude;
mod codex;
mod hermes;
mod json_lines;
mod progress;

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::Result;
use foldhash::HashMap;
use serde::Serialize;

use super::scope::Scope;
use crate::agent::{AGENTS, Agent, Archive, ArchiveFormat};
use crate::catalog::Catalog;
use crate::person::table::{NOTE, counted};
use crate::rewrite;
use crate::store::ledger::{self, LedgerRecord};

/// A run is looked for among this many calls on either side of its end, which keeps the join linear.
const NEARBY_CALLS: usize = 100;

/// A shell command that an agent asked for.
pub(super) struct Request {
    session: String,
    pub(super) folder: String,
    /// In Unix milliseconds.
    time: i64,
    pub(super) line: String,
}

/// One that ran to its end.
pub(super) struct Call<'a> {
    pub(super) request: Request,
    end: i64,
    /// As much of the output as was recorded.
    pub(super) output: &'a str,
    /// What the model was shown of it.
    pub(super) shown: &'a str,
    pub(super) failed: bool,
}

#[derive(Default, Serialize)]
pub(super) struct Skipped {
    /// Refused, interrupted or left in the background.
    calls_without_output: u64,
    damaged_records: u64,
    unreadable_files: Vec<String>,
}

/// What a report keeps of a call, so that outputs need not be held.
pub(super) struct Entry<T> {
    time: RangeInclusive<i64>,
    /// The filters that tokcut would use on the line.
    filters: Vec<String>,
    pub(super) through_tokcut: bool,
    pub(super) finding: T,
}

pub(super) struct Conversation<T> {
    pub(super) folder: String,
    pub(super) last_time: i64,
    pub(super) entries: Vec<Entry<T>>,
    pub(super) tokens_saved: i64,
}

pub(super) struct History<T> {
    /// By agent and id.
    pub(super) conversations: BTreeMap<(String, String), Conversation<T>>,
    pub(super) skipped: Skipped,
}

/// What the readers of each agent's records report to.
struct Reading<'a> {
    agent: &'static Agent,
    scope: &'a Scope,
    /// By call id, until the result comes.
    pending: HashMap<String, Request>,
    visit: &'a mut dyn FnMut(&Call),
    skipped: &'a mut Skipped,
}

impl<T> History<T> {
    /// `examine` gives what to keep of a call.
    pub(super) fn read(
        scope: &Scope,
        catalog: &Catalog,
        mut examine: impl FnMut(&Agent, &Call) -> T,
    ) -> Result<Self> {
        let mut history = Self { conversations: BTreeMap::new(), skipped: Skipped::default() };
        let mut skipped = Skipped::default();
        for (agent, format, path) in archives().filter(|(.., path)| path.exists()) {
            let visit = &mut |call: &Call| history.add(agent, call, catalog, examine(agent, call));
            let pending = HashMap::default();
            Reading { agent, scope, pending, visit, skipped: &mut skipped }.read(format, &path);
        }
        history.skipped = skipped;
        for conversation in history.conversations.values_mut() {
            conversation.entries.sort_by_key(|entry| *entry.time.end());
        }
        history.skipped.damaged_records += ledger::read(|record| history.join(record, scope))?;
        Ok(history)
    }

    fn add(&mut self, agent: &Agent, call: &Call, catalog: &Catalog, finding: T) {
        let Request { session, folder, time, line } = &call.request;
        let filters = rewrite::choices(line, catalog).into_iter().map(|it| it.filter).collect();
        // These tell even when the ledger is off or has been reset.
        let through_tokcut = line.contains("tokcut exec ") || has_marker(call.shown);
        let entry = Entry { time: *time..=call.end, filters, through_tokcut, finding };
        self.open(agent.name, session, folder, call.end).entries.push(entry);
    }

    fn open(&mut self, agent: &str, id: &str, folder: &str, time: i64) -> &mut Conversation<T> {
        let conversation =
            self.conversations.entry((agent.into(), id.into())).or_insert_with(|| Conversation {
                folder: folder.into(),
                last_time: 0,
                entries: vec![],
                tokens_saved: 0,
            });
        conversation.last_time = conversation.last_time.max(time);
        conversation
    }

    /// A run belongs to the call during which it ended. One that outlived its call belongs to
    /// the nearest that has the same filter.
    fn join(&mut self, record: &LedgerRecord, scope: &Scope) {
        let LedgerRecord { time, agent, session, project, filter, .. } = record;
        if session.is_empty() || !scope.covers(*time, project) {
            return;
        }
        let conversation = self.open(agent, session, project, *time);
        conversation.tokens_saved += record.saved();
        let ended = conversation.entries.partition_point(|entry| entry.time.end() < time);
        let from_nearby = conversation.entries[ended.saturating_sub(NEARBY_CALLS)..].iter_mut();
        let candidates = from_nearby.take(2 * NEARBY_CALLS).filter_map(|entry| {
            let during = entry.time.contains(time);
            let same_filter = entry.filters.iter().any(|name| name == filter);
            let rank =
                (!during, !same_filter, entry.through_tokcut, entry.time.end().abs_diff(*time));
            (during || same_filter).then_some((rank, entry))
        });
        if let Some((_, entry)) = candidates.min_by_key(|&(rank, _)| rank) {
            entry.through_tokcut = true;
        }
    }
}

/// Every place where an agent's history may be.
fn archives() -> impl Iterator<Item = (&'static Agent, ArchiveFormat, PathBuf)> {
    let recorded = AGENTS.iter().filter_map(|agent| Some((&**agent, agent.history?)));
    recorded.flat_map(|(agent, Archive { path, format })| {
        let folders = agent.profile_folders().unwrap_or_default();
        folders.into_iter().map(move |folder| (agent, format, folder.join(path)))
    })
}

fn has_marker(output: &str) -> bool {
    let recall = output.lines().next_back().and_then(crate::engine::account::marker::recall_in);
    recall.is_some_and(|command| command.contains("tokcut raw "))
}

impl Reading<'_> {
    fn read(&mut self, format: ArchiveFormat, path: &Path) {
        match format {
            ArchiveFormat::ClaudeTranscripts => json_lines::read::<claude::Transcripts>(path, self),
            ArchiveFormat::CodexRollouts => json_lines::read::<codex::Rollouts>(path, self),
            ArchiveFormat::HermesDatabase => {
                hermes::read(path, self).unwrap_or_else(|error| self.unreadable(path, error));
            }
        }
        self.drop_pending();
    }

    fn drop_pending(&mut self) {
        self.skipped.calls_without_output += self.pending.drain().count() as u64;
    }

    fn unreadable(&mut self, path: &Path, cause: impl Display) {
        self.skipped.unreadable_files.push(format!("{}: {cause}", path.display()));
    }
}

/// What to say when no call was found.
pub(super) fn nothing_found(scope: &Scope) -> String {
    let places: Vec<_> = archives().map(|(.., path)| path.display().to_string()).collect();
    format!(
        "No shell commands of Claude Code, Codex or Hermes found ({}).\nLooked in {}.\n\
         Use one of them first, or look further back with --all.",
        scope.describe(),
        places.join(", ")
    )
}

impl Display for Skipped {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counts = [
            (self.calls_without_output, "call", "refused, interrupted or in the background"),
            (self.damaged_records, "record", "damaged"),
        ];
        for (count, noun, cause) in counts.into_iter().filter(|&(count, ..)| count > 0) {
            writeln!(out, "{NOTE}Skipped {}: {cause}.{NOTE:#}", counted(count, noun))?;
        }
        self.unreadable_files.iter().try_for_each(|file| writeln!(out, "Skipped {file}"))
    }
}
