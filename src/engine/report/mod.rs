//! Holds records until they are printed, and chooses among them when they are too many.
//!
//! Records that may yet all fit are only held. Past that they are split into [`piece`]s, of which
//! a [`digest`] keeps, in bounded memory, all that could be worth showing.

mod causes;
mod choice;
mod digest;
mod index;
mod listing;
mod outliers;
mod picks;
mod piece;
mod samples;
mod units;

use std::mem;

use foldhash::HashSet;

use super::account::Account;
use super::account::lines::Lines;
use super::record::{Priority, Record};
use crate::language::definition::Purpose;
use crate::text::name::Name;
use crate::text::severity::{self, Severity};
use digest::Digest;

/// How the command ended, which decides how much of the budget its last lines get.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Succeeded,
    Failed,
    Unknown,
}

/// Room within a limit on lines for the markers, the last lines and the index.
const EXTRA_ROWS: usize = 200;

pub(super) struct Budget {
    bytes: usize,
    /// How many more lines may be printed, and how many are waiting to be.
    spare_rows: usize,
    held_rows: usize,
    purpose: Purpose,
    held: Vec<Record>,
    /// Takes over from `held`.
    digest: Option<Digest>,
    /// Of all that is waiting to be printed, in either.
    held_bytes: usize,
    held_lines: u64,
    provisional: usize,
    /// The last record heads unindented items, and the blank line that ends them is still to come.
    is_heading_open: bool,
    /// The kinds of line that the reader has seen while the command ran.
    seen: HashSet<u64>,
    has_explanation: bool,
}

impl Budget {
    pub(super) fn new(bytes: usize, max_lines: usize, purpose: Purpose) -> Self {
        Self {
            bytes,
            spare_rows: max_lines.saturating_sub(EXTRA_ROWS),
            held_rows: 0,
            purpose,
            held: Vec::new(),
            digest: None,
            held_bytes: 0,
            held_lines: 0,
            provisional: 0,
            is_heading_open: false,
            seen: HashSet::default(),
            has_explanation: false,
        }
    }

    pub(super) fn push(&mut self, record: Record) {
        let was_open = mem::replace(&mut self.is_heading_open, record.role.heads_items);
        if was_open && !record.role.heads_items && !record.is_blank() {
            self.hold(Record::written(""));
        }
        self.hold(record);
    }

    fn hold(&mut self, record: Record) {
        self.held_bytes += record.text.len() + 1;
        if self.spare_rows < usize::MAX / 2 {
            self.held_rows += memchr::memchr_iter(b'\n', &record.text).count() + 1;
        }
        self.held_lines += record.lines.count();
        self.provisional += usize::from(record.role.priority == Priority::Provisional);
        self.has_explanation |= record.is_pinned() || !record.labels.is_empty();
        match &mut self.digest {
            Some(digest) => digest.push(record),
            None => self.held.push(record),
        }
        if self.digest.is_none() && self.held_bytes > self.bytes {
            self.digest();
        }
    }

    fn digest(&mut self) -> &mut Digest {
        let digest = self.digest.get_or_insert_with(|| Digest::new(self.bytes, self.purpose));
        self.held.drain(..).for_each(|record| digest.push(record));
        digest
    }

    /// The size of what [`release_all`](Self::release_all) would give.
    pub(super) fn held_bytes(&self) -> usize {
        self.held_bytes + usize::from(self.is_heading_open)
    }

    pub(super) fn has_room_for_lines(&self) -> bool {
        self.held_rows <= self.spare_rows
    }

    pub(super) fn held_lines(&self) -> u64 {
        self.held_lines
    }

    pub(super) fn has_provisional(&self) -> bool {
        self.provisional > 0
    }

    /// Whether the output has a verdict or an error, which would explain a failure.
    pub(super) fn has_explanation(&self) -> bool {
        let is_error = |line| severity::of(line) >= Severity::Suspect;
        self.has_explanation
            || self.digest.as_ref().is_some_and(|digest| digest.has_errors())
            || self.held.iter().any(|record| record.text.split(|&byte| byte == b'\n').any(is_error))
    }

    /// Forgets the provisional records with these tags, and returns their lines.
    pub(super) fn retract(&mut self, tags: &[Name]) -> Vec<Lines> {
        if mem::take(&mut self.provisional) == 0 {
            return Vec::new();
        }
        let is_retold = |record: &mut Record| {
            record.role.priority == Priority::Provisional && record.is_tagged(tags)
        };
        let records = self.held.extract_if(.., is_retold);
        let mut retold: Vec<_> =
            records.map(|record| (record.text.len() + 1, record.lines)).collect();
        retold.extend(self.digest.iter_mut().flat_map(Digest::take_provisional));
        self.held_bytes -= retold.iter().map(|(bytes, _)| bytes).sum::<usize>();
        self.held_lines -= retold.iter().map(|(_, lines)| lines.count()).sum::<u64>();
        retold.into_iter().map(|(_, lines)| lines).collect()
    }

    /// Whether it holds an error, or ends in a line, of a kind that the reader has not seen.
    pub(super) fn has_news(&mut self, is_quiet: bool) -> bool {
        let mut seen = mem::take(&mut self.seen);
        let has_news = self.digest().has_news(is_quiet, &mut seen);
        self.seen = seen;
        has_news
    }

    /// Up to `room` bytes of that news, or of the last lines if the command `waits`. All else
    /// stays held.
    pub(super) fn preview(
        &mut self,
        room: usize,
        is_quiet: bool,
        waits: bool,
        account: &mut Account,
    ) -> Vec<u8> {
        let mut seen = mem::take(&mut self.seen);
        let shown = self.digest().preview(room, is_quiet, waits, &mut seen, account);
        self.seen = seen;
        self.held_bytes = self.held_bytes.saturating_sub(shown.bytes);
        self.held_lines = self.held_lines.saturating_sub(shown.lines);
        shown.text
    }

    pub(super) fn release_all(&mut self, account: &mut Account) -> Vec<u8> {
        if self.digest.as_ref().is_some_and(|digest| !digest.is_complete()) {
            return self.release_best(self.held_bytes(), Outcome::Unknown, account);
        }
        let mut text = self.digest.take().map_or(Vec::new(), |mut it| it.all(account));
        for record in self.held.drain(..) {
            account.show(&record.lines);
            text.extend_from_slice(&record.text);
            text.push(b'\n');
        }
        if self.is_heading_open {
            text.push(b'\n');
        }
        self.reset();
        text
    }

    /// At most `room` bytes of what matters most. The rest is forgotten.
    pub(super) fn release_best(
        &mut self,
        room: usize,
        outcome: Outcome,
        account: &mut Account,
    ) -> Vec<u8> {
        if self.digest.is_none() {
            self.bytes = self.bytes.min(room.max(2000).saturating_mul(2));
        }
        let rows = self.spare_rows;
        let text = self.digest().best(room, rows, outcome, account);
        self.reset();
        text
    }

    fn reset(&mut self) {
        self.has_explanation |= self.digest.take().is_some_and(|it| it.has_errors());
        (self.held_bytes, self.held_lines, self.provisional) = (0, 0, 0);
        self.spare_rows =
            self.spare_rows.saturating_sub(mem::take(&mut self.held_rows)).max(EXTRA_ROWS / 4);
        self.is_heading_open = false;
    }
}

#[cfg(test)]
mod tests;
