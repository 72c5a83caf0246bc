//! Holds records until they are printed: whole if they fit, or else as one report.
//!
//! A report is made of blocks in the run's own order. Failing tests and diagnostics are told by
//! their [`causes`], text that was asked for is a [`listing`], and all else is a [`log`]. Each keeps
//! its candidates in bounded memory, and takes room only while it has something new to tell.

mod abridge;
mod causes;
mod failed;
mod failure;
mod index;
mod listing;
mod log;
mod picks;
mod piece;
mod routine;

use std::mem;
use std::rc::Rc;

use super::Setup;
use super::account::Account;
use super::record::Record;
use super::results::Results;
use crate::language::Purpose;
use crate::text::severity::{self, Severity};
use causes::Causes;
use failed::Failed;
use listing::Listing;
use log::Log;
use picks::Picks;
use piece::Splitter;

/// How the command ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outcome {
    Succeeded,
    Failed,
    Unknown,
}

/// Beside failing tests, what else the run printed gets room for a crash or a few warnings.
const ASIDES_BYTES: usize = 1000;
/// The built-in filters name at least so many tests of a group.
const MOST_NAMED: usize = 20;
/// Room within a limit on lines for the markers, the last lines and the index.
const EXTRA_ROWS: usize = 200;

/// Whether failures are better told by their causes. Up to five are shown whole, since each may be
/// a bug of its own, and so are more while they take no more room than their report would.
fn are_many(failures: usize, bytes: usize) -> bool {
    failures > 5 && bytes > 2500
}

pub(super) struct Report {
    budget: usize,
    purpose: Purpose,
    /// All that fits is shown, since it was asked for or could not be had again.
    fills_room: bool,
    /// How many more lines may be printed.
    spare_rows: usize,
    has_explanation: bool,
    failed: Failed,
    last_run: Option<Rc<Results>>,
    held: Held,
}

/// What is waiting to be printed.
#[derive(Default)]
struct Held {
    /// Every record, while they may yet all fit.
    records: Vec<Box<Record>>,
    /// Takes over from `records`.
    candidates: Option<Box<Candidates>>,
    bytes: usize,
    rows: usize,
    input_lines: u64,
    failures: usize,
    /// A filter has grouped more failures than it names, so only a report tells their files.
    hides_failures: bool,
    /// The last record heads unindented items, and the blank line that ends them is still to come.
    is_heading_open: bool,
}

impl Report {
    pub(super) fn new(setup: &Setup) -> Self {
        Self {
            budget: setup.budget,
            purpose: setup.purpose,
            fills_room: !setup.may_cut || setup.is_window,
            spare_rows: setup.max_lines.saturating_sub(EXTRA_ROWS),
            has_explanation: false,
            failed: Failed::default(),
            last_run: setup.last_run.clone(),
            held: Held::default(),
        }
    }

    pub(super) fn push(&mut self, record: Box<Record>) {
        let was_open = mem::replace(&mut self.held.is_heading_open, record.role.heads_items);
        if was_open && !record.role.heads_items && !record.is_blank() {
            self.hold(Record::written("").into());
        }
        self.hold(record);
    }

    fn hold(&mut self, mut record: Box<Record>) {
        let held = &mut self.held;
        held.bytes += record.text.len() + 1;
        held.rows += memchr::memchr_iter(b'\n', &record.text).count() + 1;
        held.input_lines += record.lines.count();
        for finding in record.findings.iter_mut().filter(|finding| finding.is_test) {
            let text = finding.alone.as_ref().map_or(&record.text, |alone| &alone.text);
            let has_text = text.contains(&b'\n') || !finding.shared.is_empty();
            self.failed.enter(finding, has_text);
            finding.is_new =
                self.last_run.as_ref().is_some_and(|it| !it.has_failure(&finding.name));
            held.failures += usize::from(finding.repeats.is_none());
        }
        held.hides_failures |= record.findings.iter().filter(|it| it.is_test).count() > MOST_NAMED;
        self.has_explanation |= record.is_pinned() || !record.findings.is_empty();
        match &mut held.candidates {
            Some(candidates) => return candidates.push(record),
            None => held.records.push(record),
        }
        if self.is_over_budget() {
            self.candidates();
        }
    }

    fn candidates(&mut self) -> &mut Candidates {
        let new = || Candidates::new(self.budget, self.purpose).into();
        let candidates = self.held.candidates.get_or_insert_with(new);
        self.held.records.drain(..).for_each(|record| candidates.push(record));
        candidates
    }

    /// The size of all that is held, if it were printed whole.
    pub(super) fn held_bytes(&self) -> usize {
        self.held.bytes + usize::from(self.held.is_heading_open)
    }

    pub(super) fn held_lines(&self) -> u64 {
        self.held.input_lines
    }

    pub(super) fn has_failures(&self) -> bool {
        self.held.failures > 0
    }

    /// Every failing test of the run so far, unless they are too many.
    pub(super) fn failed_names(&self) -> Option<&[Vec<u8>]> {
        self.failed.names()
    }

    /// The budget that the run began with.
    pub(super) fn budget(&self) -> usize {
        self.budget
    }

    /// Whether some of what is held is sure to be cut.
    pub(super) fn is_over_budget(&self) -> bool {
        self.held.bytes > self.budget
    }

    /// Whether the output has a verdict or an error, which would explain a failure.
    pub(super) fn has_explanation(&self) -> bool {
        let is_error = |line| severity::of(line) >= Severity::Suspect;
        let mut lines =
            self.held.records.iter().flat_map(|it| it.text.split(|&byte| byte == b'\n'));
        self.has_explanation
            || self.held.candidates.as_ref().is_some_and(|it| it.log.has_errors())
            || lines.any(is_error)
    }

    /// All that is held if it fits in `whole_room`, or else its report within `room`.
    pub(super) fn release(
        &mut self,
        whole_room: Option<usize>,
        room: usize,
        outcome: Outcome,
        account: &mut Account,
    ) -> Vec<u8> {
        let Held { bytes, rows, failures, hides_failures, .. } = self.held;
        let needs_report = are_many(failures, bytes) || hides_failures;
        let fits = whole_room.is_some_and(|room| self.held_bytes() <= room)
            && rows <= self.spare_rows
            && !self.is_over_budget();
        let mut text;
        if fits && (!needs_report || self.fills_room || self.budget == usize::MAX) {
            self.held.records.iter().for_each(|record| account.show(&record.lines));
            text = abridge::text(&self.held.records);
            text.extend(self.held.is_heading_open.then_some(b'\n'));
        } else {
            let picks = Picks::new(room, self.spare_rows, self.fills_room);
            text = self.candidates().report(picks, outcome, account);
        }
        self.has_explanation |= self.held.candidates.as_ref().is_some_and(|it| it.log.has_errors());
        self.spare_rows = self.spare_rows.saturating_sub(rows).max(EXTRA_ROWS / 4);
        self.held = Held::default();
        text
    }
}

/// All that could be worth showing of output that does not fit.
struct Candidates {
    purpose: Purpose,
    splitter: Splitter,
    tests: Causes,
    diagnostics: Causes,
    listing: Listing,
    log: Log,
}

impl Candidates {
    fn new(budget: usize, purpose: Purpose) -> Self {
        Self {
            purpose,
            splitter: Splitter::new(budget, purpose),
            tests: Causes::of_tests(),
            diagnostics: Causes::of_diagnostics(),
            listing: Listing::new(budget),
            log: Log::default(),
        }
    }

    fn push(&mut self, mut record: Box<Record>) {
        if !record.findings.is_empty() && self.purpose == Purpose::Build {
            return self.push_findings(*record);
        }
        let place = record.place().map(Vec::from);
        let is_listed = place.is_some() || self.purpose == Purpose::Read;
        self.splitter.split(&mut record, |piece| {
            if is_listed {
                self.listing.push(&piece, place.as_deref());
            }
            // Among text that was asked for, only a line that no rule knows can be a complaint.
            if !is_listed || piece.is_pinned() || (place.is_none() && piece.shape != 0) {
                self.log.push(piece);
            }
        });
    }

    fn push_findings(&mut self, mut record: Record) {
        record.set_findings_apart();
        // The lines of a group are not told apart, so they count as cut.
        let mut lines = if record.findings.len() == 1 { record.lines } else { Default::default() };
        for finding in record.findings {
            let piece = self.splitter.place_for(lines.take());
            if finding.is_test { &mut self.tests } else { &mut self.diagnostics }
                .push(finding, piece);
        }
    }

    fn report(&self, mut picks: Picks, outcome: Outcome, account: &mut Account) -> Vec<u8> {
        if self.listing.take_outline(&mut picks) {
            return picks.render(self.splitter.non_blank_count, account);
        }
        let room = picks.room;
        self.log.take_verdicts(&mut picks);
        // The indexes come last in the text, but what they say of the rest outranks its details.
        let unshown_files = |picks: &Picks, room| self.listing.unshown(picks).render(room);
        let index_bytes = self.tests.index(&picks, room / 2).len()
            + self.diagnostics.index(&picks, room / 3).len()
            + unshown_files(&picks, room / 20 * 9).len();
        picks.room = room.saturating_sub(index_bytes).max(picks.bytes);

        self.tests.take(&mut picks, true);
        self.diagnostics.take(&mut picks, self.tests.is_empty());
        if self.purpose == Purpose::Read {
            self.log.take_asides(&mut picks, room / 10);
        } else if self.tests.explain_a_failure() && !self.log.is_a_job() {
            self.log.take_asides(&mut picks, ASIDES_BYTES);
        } else {
            self.log.take(&mut picks, outcome);
        }
        self.listing.take(&mut picks);

        let mut text = picks.render(self.splitter.non_blank_count, account);
        text.extend(self.tests.index(&picks, room.saturating_sub(text.len())));
        text.extend(self.diagnostics.index(&picks, room.saturating_sub(text.len())));
        text.extend(unshown_files(&picks, room.saturating_sub(text.len())));
        text
    }
}

#[cfg(test)]
mod tests;
