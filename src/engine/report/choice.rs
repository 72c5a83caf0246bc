//! The order in which the candidates get the room that there is.

use std::cmp::Reverse;
use std::rc::Rc;

use foldhash::HashMap;

use super::Outcome;
use super::causes::{Block, Detail};
use super::digest::Kept;
use super::index;
use super::picks::Picks;
use super::piece::{Membership, Piece};
use super::samples::Rank;
use crate::engine::record::Priority;
use crate::language::definition::Purpose;
use crate::text::severity::{self, Frame, Severity};

/// The last lines are shown whatever they are.
const LAST_LINES: usize = 10;
/// In a tail, a shape that comes more often than this is routine, and is passed over.
const MAX_LIKE_LINES: usize = 12;
/// In pieces.
const NEAR_THE_END: u64 = 600;
const MAX_SUMMARISED_CAUSES: usize = 8;

/// Picks at most `room` bytes, less the index of what is left out, which it returns.
pub(super) fn choose(kept: &mut Kept, picks: &mut Picks, room: usize, outcome: Outcome) -> Vec<u8> {
    kept.causes.close();
    let reserve = index(kept, picks, room / 20 * 9).len();
    let reserve = if kept.listing.is_empty() { reserve.min(room / 6) } else { reserve };
    let mut choice = Choice { picks, room: room - reserve };
    choice.frame(kept);
    if kept.purpose == Purpose::Read {
        choice.text(kept);
    } else {
        choice.report(kept, outcome);
    }
    index(kept, picks, room.saturating_sub(picks.bytes))
}

/// The commonest causes, and the failing tests and files that are not shown.
fn index(kept: &Kept, picks: &Picks, room: usize) -> Vec<u8> {
    let titled = kept
        .causes
        .causes
        .values()
        .filter_map(|cause| Some((cause.failures, cause.title.as_ref()?)));
    let mut common: Vec<_> = titled.filter(|(failures, _)| *failures > 2).collect();
    common.sort_by_key(|&(failures, title)| (Reverse(failures), title));
    let mut text = Vec::new();
    for (failures, title) in common.into_iter().take(MAX_SUMMARISED_CAUSES) {
        let line = [format!("{failures}x ").as_bytes(), title, b"\n"].concat();
        if text.len() + line.len() <= room.min(kept.budget / 16) {
            text.extend(line);
        }
    }
    let unshown = kept.failures.iter().filter(|(_, piece)| !picks.has(piece));
    let names: Vec<_> = unshown.map(|(name, _)| name.as_slice()).collect();
    let total = kept.failure_count - (kept.failures.len() - names.len());
    text.extend(index::failures(
        &names,
        total,
        (room - text.len()) / if kept.listing.is_empty() { 1 } else { 2 },
    ));
    text.extend(kept.listing.unshown(picks).render(room - text.len()));
    text
}

/// Closing braces and the like repeat in any text, and are part of what they close.
fn is_punctuation(piece: &Piece) -> bool {
    piece.text.len() <= 16 && !piece.text.iter().any(u8::is_ascii_digit)
}

/// How far back a tail goes.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// To the start of a job's step, and past errors that are shown elsewhere.
    Step,
    Beyond,
}

struct Choice<'a, 'b> {
    picks: &'a mut Picks<'b>,
    room: usize,
}

impl Choice<'_, '_> {
    /// A limit on the total, in hundredths of the room.
    fn up_to(&self, percent: usize) -> usize {
        self.room / 100 * percent + self.room % 100 * percent / 100
    }

    /// The limit that allows so many hundredths of the room more.
    fn more(&self, percent: usize) -> usize {
        (self.picks.bytes + self.up_to(percent)).min(self.room)
    }

    /// What is shown of any output: its last lines, and the verdicts that a filter has pinned.
    fn frame(&mut self, kept: &Kept) {
        let last = kept.tail.pieces.iter().rev().take_while(|piece| !piece.has_place);
        let mut last = last.filter(|piece| !piece.is_blank);
        if let Some(piece) = last.next() {
            self.picks.take_clipped(piece, self.up_to(30).max(self.room.min(200)));
        }
        let limit = self.more(5);
        last.take(2).all(|piece| self.picks.take([piece], limit));
        let limit = self.more(20);
        for piece in kept.pinned.pieces.iter().rev() {
            self.picks.take([piece], limit);
        }
    }

    /// Text that was asked for: stray errors, then as much as fits.
    fn text(&mut self, kept: &mut Kept) {
        let [errors, _, suspects, _] = kept.causes.blocks();
        let limit = self.more(10);
        for block in errors.iter().chain(&suspects) {
            self.picks.take([&block.message], limit);
        }
        let limit = self.more(5);
        let interruptions = kept
            .samples
            .ranked()
            .into_iter()
            .take_while(|sample| sample.rank == Rank::Interruption);
        for piece in kept.samples.outliers().chain(interruptions.map(|sample| &sample.piece)) {
            self.picks.take([piece], limit);
        }
        kept.listing.take(self.picks, self.room);
    }

    /// A report on work done.
    fn report(&mut self, kept: &mut Kept, outcome: Outcome) {
        let Kept { causes, tail, step_ends, listing, samples, .. } = kept;
        let tail: &[_] = tail.pieces.make_contiguous();
        let [mut errors, mut located, mut suspects, repeats] = causes.blocks();
        let has_failed = match outcome {
            Outcome::Unknown => {
                let near_the_end = tail.iter().rev().take(30);
                !step_ends.is_empty()
                    || near_the_end.into_iter().any(|piece| piece.severity >= Severity::LastWord)
            }
            Outcome::Succeeded => !step_ends.is_empty(),
            Outcome::Failed => true,
        };
        let mut ends: Vec<&[_]> = step_ends.iter().rev().map(Vec::as_slice).collect();
        if ends.is_empty() {
            ends.push(tail);
        }
        // What comes after the last failing step is clean-up.
        let end = ends[0].last().map_or(u64::MAX, |piece| piece.number);
        for blocks in [&mut errors, &mut located, &mut suspects] {
            let first = blocks.first().map(|block| block.number());
            blocks.sort_by_key(|block| {
                let distance =
                    if Some(block.number()) == first { 0 } else { end.abs_diff(block.number()) };
                (
                    block.number() > end,
                    block.severity == Severity::LastWord,
                    block.earlier_kinds > 0,
                    distance,
                )
            });
        }
        if kept.failure_count > 0 {
            errors.sort_by_key(|block| (block.earlier_kinds, block.number()));
        }

        let limit = self.more(if has_failed { 2 } else { 10 });
        kept.first
            .iter()
            .filter(|piece| !piece.has_place)
            .all(|piece| self.picks.take([piece], limit));
        // Where a filter knows the failures, the end is only the last of them.
        let is_structured = kept.failure_count > 0 || !listing.is_empty();
        let tail_share = if has_failed && !is_structured { 50 } else { 8 };
        self.ends(&ends, tail_share, Reach::Step);
        let unshown = |block: &&&Block| !block.pieces.iter().all(|piece| self.picks.has(piece));
        let likeliest: Vec<_> = errors.iter().filter(unshown).take(3).copied().collect();
        let detail = if is_structured { Detail::Explanation } else { Detail::Context };
        self.blocks(&likeliest, detail, self.more(if is_structured { 15 } else { 24 }));
        // An error long before the end of a failed run is mostly one that the run survived.
        let is_near = |block: &&Block| {
            !has_failed
                || block.severity == Severity::Failure
                || end.abs_diff(block.number()) < NEAR_THE_END
        };
        let (near, far): (Vec<_>, Vec<_>) = errors.iter().copied().partition(is_near);
        self.blocks(&near, Detail::Core, self.up_to(if listing.is_empty() { 92 } else { 60 }));
        self.blocks(&far, Detail::Core, self.more(15));
        let limit = self.more(8);
        for piece in samples.outliers() {
            self.picks.take([piece], limit);
        }
        self.blocks(
            &near,
            Detail::Explanation,
            self.up_to(if listing.is_empty() { 92 } else { 70 }),
        );
        self.blocks(
            &located,
            Detail::Explanation,
            self.more(if errors.len() < 4 { 30 } else { 10 }),
        );
        self.blocks(&suspects, Detail::Core, self.more(if has_failed { 8 } else { 40 }));
        listing.take_kinds(self.picks, self.more(25));

        let ranked = samples.ranked();
        let limit = self
            .more(if has_failed || is_structured { 7 } else { 100 })
            .saturating_sub(self.up_to(3));
        for sample in &ranked {
            self.picks.take([&sample.piece], limit);
        }
        for (piece, count) in
            errors.iter().chain(&suspects).map(|block| (&block.message, block.count))
        {
            if count > 3 && kept.failure_count == 0 {
                self.picks.note_alike(piece, count, self.room);
            }
        }
        if !listing.is_empty() {
            listing.take(
                self.picks,
                self.room.saturating_sub(self.up_to(if has_failed { 10 } else { 0 })),
            );
        }
        self.blocks(
            &errors,
            Detail::Context,
            self.more(if is_structured { 100 } else { 15 * usize::from(has_failed) }),
        );
        let limit = self.more(15);
        kept.provisional.pieces.iter().rev().all(|piece| self.picks.take([piece], limit));
        if has_failed {
            self.blocks(&repeats, Detail::Core, self.more(if is_structured { 100 } else { 10 }));
            let counted = ranked.iter().filter(|sample| sample.count > MAX_LIKE_LINES).count();
            self.room -= self.up_to(3).min(counted * 14);
            self.ends(&ends, 100, Reach::Beyond);
            self.blocks(&far, Detail::Explanation, self.room);
        }
        let limit = self.room;
        for sample in ranked.iter().filter(|sample| sample.count > 1) {
            if self.picks.has(&sample.piece)
                && self.picks.count_of(sample.piece.shape) < sample.count
            {
                self.picks.note_alike(&sample.piece, sample.count, limit);
            }
        }
    }

    /// Takes the lines of each block up to a detail. A core is taken whole or not at all.
    fn blocks(&mut self, blocks: &[&Block], detail: Detail, limit: usize) {
        for block in blocks {
            if self.picks.bytes + 10 > limit {
                return;
            }
            let details = block.details();
            let core = details.iter().filter(|line| line.1 == Detail::Core).map(|line| line.0);
            if self.picks.take(core, limit) || self.picks.take([&block.message], limit) {
                let others = details.iter().filter(|line| line.1 <= detail);
                others.into_iter().all(|line| self.picks.take([line.0], limit));
            }
        }
    }

    /// Shares `percent` of the room among the ends of the failing steps.
    fn ends(&mut self, ends: &[&[Rc<Piece>]], percent: usize, reach: Reach) {
        let limit = self.more(percent);
        for (at, lines) in ends.iter().enumerate() {
            let share = limit.saturating_sub(self.picks.bytes) / (ends.len() - at);
            self.tail(lines, self.picks.bytes + share, reach);
        }
    }

    /// Takes lines backwards from the end, unbroken but for routine ones.
    fn tail(&mut self, lines: &[Rc<Piece>], limit: usize, reach: Reach) {
        let mut counts: HashMap<u64, usize> = HashMap::default();
        for piece in lines {
            *counts.entry(piece.shape).or_default() += 1;
        }
        let skips_repeats = reach == Reach::Step;
        let mut repeated_bytes = 0;
        let mut skipped = false;
        for (from_end, piece) in lines.iter().rev().enumerate() {
            let is_routine = match piece.membership() {
                _ if piece.is_blank => skipped,
                _ if piece.severity == Severity::Pass || piece.role.priority == Priority::Minor => {
                    true
                }
                _ if piece.has_place => skips_repeats,
                Membership::Outside => {
                    !is_punctuation(piece) && counts[&piece.shape] > MAX_LIKE_LINES
                }
                _ if severity::frame(piece.body()) == Some(Frame::Library) => true,
                Membership::FirstOfKind => false,
                Membership::Repeat => {
                    repeated_bytes += piece.cost();
                    skips_repeats && repeated_bytes > self.up_to(15)
                }
            };
            skipped = is_routine && from_end >= LAST_LINES;
            if !skipped && !self.picks.take([piece], limit) && piece.cost() < self.up_to(5) {
                return;
            }
            if reach == Reach::Step && piece.role.heading == 1 && from_end > 40 {
                return;
            }
        }
    }
}
