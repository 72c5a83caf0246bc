//! All that could be worth showing of output that may not fit, in bounded memory.

use std::collections::VecDeque;
use std::mem;
use std::rc::Rc;

use foldhash::HashSet;

use super::Outcome;
use super::causes::{Causes, Detail};
use super::choice;
use super::listing::Listing;
use super::picks::{Picks, Shown};
use super::piece::{Piece, Splitter};
use super::samples::{Rank, Samples};
use super::units::Units;
use crate::engine::account::Account;
use crate::engine::account::lines::Lines;
use crate::engine::record::Priority;
use crate::engine::record::Record;
use crate::language::definition::Purpose;
use crate::text::severity::Severity;
use crate::text::shape;

const FIRST_LINES: usize = 5;
/// How much of the end is kept, in budgets: more than fits, since repeats in it are passed over.
const TAIL_BUDGETS: usize = 4;
/// Ends of a failing step that are this close, in pieces, are one.
const STEP_END_REACH: u64 = 30;
const MAX_STEP_ENDS: usize = 3;
const MAX_SEEN: usize = 1 << 14;

pub(super) struct Digest {
    units: Units,
    splitter: Splitter,
    /// The pieces of the record being taken.
    pieces: Vec<Rc<Piece>>,
    bytes: usize,
    printed: HashSet<u64>,
    pub(super) kept: Kept,
}

/// The candidates for the choice.
pub(super) struct Kept {
    pub(super) budget: usize,
    pub(super) purpose: Purpose,
    pub(super) first: Vec<Rc<Piece>>,
    pub(super) tail: Recent,
    /// The lines up to the end of each failing step.
    pub(super) step_ends: Vec<Vec<Rc<Piece>>>,
    pending_step_end: Option<u64>,
    pub(super) pinned: Recent,
    pub(super) provisional: Recent,
    pub(super) causes: Causes,
    pub(super) samples: Samples,
    pub(super) listing: Listing,
    /// Failing tests by name, each with the piece that reports it, and how many there are in all.
    pub(super) failures: Vec<(Vec<u8>, Rc<Piece>)>,
    pub(super) failure_count: usize,
}

/// The latest pieces, within a size.
#[derive(Default)]
pub(super) struct Recent {
    pub(super) pieces: VecDeque<Rc<Piece>>,
    bytes: usize,
    has_lost_some: bool,
}

impl Recent {
    fn push(&mut self, piece: &Rc<Piece>, capacity: usize) {
        self.bytes += piece.cost();
        self.pieces.push_back(piece.clone());
        while self.bytes > capacity && self.pieces.len() > 1 {
            self.bytes -= self.pieces.pop_front().map_or(0, |oldest| oldest.cost());
            self.has_lost_some = true;
        }
    }
}

impl Digest {
    pub(super) fn new(budget: usize, purpose: Purpose) -> Self {
        let kept = Kept {
            budget,
            purpose,
            first: Vec::new(),
            tail: Recent::default(),
            step_ends: Vec::new(),
            pending_step_end: None,
            pinned: Recent::default(),
            provisional: Recent::default(),
            causes: Causes::new(budget),
            samples: Samples::new(budget),
            listing: Listing::new(budget),
            failures: Vec::new(),
            failure_count: 0,
        };
        Self {
            units: Units::new(budget / 4),
            splitter: Splitter::new(budget, purpose == Purpose::Build),
            pieces: Vec::new(),
            bytes: 0,
            printed: HashSet::default(),
            kept,
        }
    }

    pub(super) fn push(&mut self, record: Record) {
        self.bytes = self.bytes.saturating_add(record.text.len() + 1);
        if self.bytes > self.kept.budget {
            self.splitter.width = self.kept.width(self.kept.budget);
        }
        self.through_units(|units, sink| units.push(record, sink));
    }

    fn through_units(&mut self, work: impl FnOnce(&mut Units, super::units::Sink)) {
        let Self { units, splitter, pieces, kept, .. } = self;
        work(units, &mut |mut record, whole| {
            splitter.split(&mut record, whole, pieces);
            kept.take(&mut record, pieces);
            pieces.clear();
        });
    }

    fn settle(&mut self) {
        self.through_units(Units::flush);
    }

    pub(super) fn has_errors(&self) -> bool {
        self.kept.causes.has_errors()
    }

    /// Whether it still has every piece, whole.
    pub(super) fn is_complete(&self) -> bool {
        let Kept { tail, provisional, .. } = &self.kept;
        !tail.has_lost_some && !provisional.has_lost_some && !self.splitter.has_clipped
    }

    /// The size and the lines of each provisional piece that has not been shown.
    pub(super) fn take_provisional(&mut self) -> Vec<(usize, Lines)> {
        let pieces = mem::take(&mut self.kept.provisional).pieces.into_iter();
        let unshown = pieces.filter(|piece| !self.printed.contains(&piece.number));
        unshown.filter_map(Rc::into_inner).map(|piece| (piece.cost(), piece.lines)).collect()
    }

    /// Everything that has not been shown, in order.
    pub(super) fn all(&mut self, account: &mut Account) -> Vec<u8> {
        self.settle();
        let mut pieces: Vec<_> =
            self.kept.tail.pieces.iter().chain(&self.kept.provisional.pieces).collect();
        pieces.sort_by_key(|piece| piece.number);
        let mut text = Vec::new();
        for piece in pieces.into_iter().filter(|piece| !self.printed.contains(&piece.number)) {
            account.show(&piece.lines);
            text.extend(piece.text.iter().chain(b"\n"));
        }
        text
    }

    pub(super) fn best(
        &mut self,
        room: usize,
        rows: usize,
        outcome: Outcome,
        account: &mut Account,
    ) -> Vec<u8> {
        self.settle();
        self.kept.note_step_end();
        let mut picks = Picks::new(&self.printed, self.kept.width(room).max(100));
        picks.max_pieces = rows;
        let index = choice::choose(&mut self.kept, &mut picks, room, outcome);
        [picks.render(self.splitter.solid_count, account).text, index].concat()
    }

    /// Whether there is anything for [`preview`](Self::preview), which then counts as seen.
    pub(super) fn has_news(&mut self, is_quiet: bool, seen: &mut HashSet<u64>) -> bool {
        self.settle();
        let mut picks = Picks::new(&self.printed, usize::MAX);
        let empty = picks.bytes;
        self.kept.take_news(&mut picks, usize::MAX, is_quiet, seen);
        picks.bytes > empty
    }

    pub(super) fn preview(
        &mut self,
        room: usize,
        is_quiet: bool,
        waits: bool,
        seen: &mut HashSet<u64>,
        account: &mut Account,
    ) -> Shown {
        self.settle();
        let mut picks = Picks::new(&self.printed, usize::MAX);
        if waits {
            let Kept { tail, provisional, budget, .. } = &self.kept;
            let ends = [tail, provisional].map(|recent| recent.pieces.iter().rev().take(3));
            let mut last: Vec<_> = ends.into_iter().flatten().collect();
            last.sort_by_key(|piece| std::cmp::Reverse(piece.number));
            last.iter()
                .take(3)
                .all(|&piece| picks.take([piece], room.min(budget / 24).max(room.min(200))));
        }
        self.kept.take_news(&mut picks, room, is_quiet, seen);
        let mut shown = picks.render(0, account);
        self.printed.extend(mem::take(&mut shown.numbers));
        shown
    }
}

impl Kept {
    /// The most that one line may take of the room.
    fn width(&self, room: usize) -> usize {
        room / if self.purpose == Purpose::Read { 2 } else { 4 }
    }

    fn take(&mut self, record: &mut Record, pieces: &[Rc<Piece>]) {
        if record.role.priority == Priority::Provisional {
            let capacity = self.budget.saturating_mul(16);
            return pieces.iter().for_each(|piece| self.provisional.push(piece, capacity));
        }
        let is_failure = !record.labels.is_empty();
        if is_failure {
            self.causes.push_failure(pieces, record.labels.len());
            self.failure_count += record.labels.len();
            let room = (self.budget / 8).saturating_sub(self.failures.len());
            self.failures
                .extend(record.labels.drain(..).take(room).map(|name| (name, pieces[0].clone())));
        }
        let place = record.place().filter(|_| !is_failure);
        let is_listed = place.is_some() || self.purpose == Purpose::Read;
        for piece in pieces {
            if self.first.len() < FIRST_LINES {
                self.first.push(piece.clone());
            }
            if is_listed {
                self.listing.push(piece, place);
            }
            if piece.role.priority == Priority::Pinned {
                self.pinned.push(piece, self.budget);
            }
            let in_block = is_failure || self.causes.push(piece, &self.tail.pieces);
            if place.is_none()
                && piece.shape != 0
                && (!in_block || piece.severity < Severity::Suspect)
            {
                self.samples.push(piece);
            }
            self.tail.push(piece, self.budget.saturating_mul(TAIL_BUDGETS));
            if piece.role.ends_step {
                self.pending_step_end = Some(piece.number);
            } else if self.pending_step_end.is_some_and(|end| piece.number > end + STEP_END_REACH) {
                self.note_step_end();
            }
        }
    }

    /// Copies the lines up to the latest end of a failing step, before later ones push them out.
    fn note_step_end(&mut self) {
        let Some(end) = self.pending_step_end.take() else { return };
        if self.step_ends.len() == MAX_STEP_ENDS {
            self.step_ends.remove(1);
        }
        let lines = self.tail.pieces.iter().take_while(|piece| piece.number <= end);
        self.step_ends.push(lines.cloned().collect());
    }

    /// Takes each cause that is not in `seen` and the lines of a new kind that start the output,
    /// interrupt its routine, or end it before a pause.
    fn take_news(
        &mut self,
        picks: &mut Picks,
        room: usize,
        is_quiet: bool,
        seen: &mut HashSet<u64>,
    ) {
        if seen.len() > MAX_SEEN {
            seen.clear();
        }
        // Lesser news leaves some room for an error.
        let lesser_room = room.saturating_sub(self.budget / 4);
        let [errors, located, suspects, _] = self.causes.blocks();
        let suspects = [located, suspects].concat();
        for (blocks, limit) in [(errors, room), (suspects, room.saturating_sub(self.budget / 8))] {
            for block in blocks {
                if seen.contains(&block.kind) || block.earlier_kinds >= 3 {
                    continue;
                }
                let details = block.details();
                let up_to =
                    |detail| details.iter().filter(move |line| line.1 <= detail).map(|line| line.0);
                if picks.take(up_to(Detail::Explanation), limit.min(picks.bytes + self.budget / 8))
                    || picks.take(up_to(Detail::Core), limit)
                {
                    seen.insert(block.kind);
                }
            }
        }
        let last = self.tail.pieces.iter().rev().filter(|piece| !piece.is_blank);
        let ranked = self.samples.ranked();
        let interruptions = ranked.iter().take_while(|sample| sample.rank == Rank::Interruption);
        let others = interruptions.map(|sample| &sample.piece);
        if self.first.first().is_some_and(|piece| seen.insert(shape::family(piece.body()))) {
            let limit = lesser_room.min(picks.bytes + self.budget / 16);
            self.first.iter().all(|piece| picks.take([piece], limit));
        }
        for piece in last.take(if is_quiet { 3 } else { 0 }).chain(others) {
            let kind = shape::family(piece.body());
            if piece.severity != Severity::Pass
                && !seen.contains(&kind)
                && picks.take([piece], lesser_room)
            {
                seen.insert(kind);
            }
        }
    }
}
