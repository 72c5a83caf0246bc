//! Lines with no structure that a filter knows, ranked by three signs: nearness to a rare error,
//! nearness to the end of the failing step, and being the first of their kind.
//!
//! A score runs from 0 to 1, and falls with the distance from what earned it. So what is shown
//! comes in unbroken stretches, and the report ends where the scores fall under [`WORTH_SHOWING`].

use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use super::Outcome;
use super::picks::Picks;
use super::piece::Piece;
use super::routine::{Routine, Standing};
use crate::engine::record::Priority;
use crate::text::severity::Severity;
use crate::text::trace::{self, Frame};

const WORTH_SHOWING: f32 = 0.2;
/// The score of a line that is only the first of its kind: less than an error's neighbours have.
const NEWS: f32 = 0.3;
/// What is left of a score one line on: an error reaches about 25 lines each way, since its
/// explanation may stand on either side. The end of a failing step reaches about 40.
const NEAR_ERROR: f32 = 0.94;
const NEAR_END: f32 = 0.96;
/// The end of a run that went well needs only its last few lines.
const NEAR_GOOD_END: f32 = 0.8;
/// An error long before the end is often one that the run survived. Its score falls by this much
/// a line, to no less than half.
const EARLY_ERROR: f32 = 0.998;
/// A routine line is worth half of another, and counts as a third of a line in a distance.
const ROUTINE_WORTH: f32 = 0.5;
const ROUTINE_LENGTH: f32 = 0.3;
/// So many lines of one shape, or of a very large family, show what the rest look like.
const SAMPLES: usize = 3;
const LARGE_FAMILY: u32 = 200;
/// The lines that lead up to an error are seldom worth more than this each.
const WIDTH: usize = 400;
/// An error among so many last lines ended the run. The others are what `make` or npm say of it.
const CLOSING_LINES: usize = 5;
/// What stands under a failing test's title is shown whole or not at all, up to this size.
const MAX_EXPLANATION: usize = 1200;
/// About two lines.
const SMALL_GAP: usize = 160;
/// A bound on memory. Past it, most lines are forgotten.
const MAX_BYTES: usize = 1 << 20;

fn weight(severity: Severity) -> f32 {
    match severity {
        Severity::Error | Severity::Failure => 1.0,
        // These may be an error, or only point at one.
        Severity::Located | Severity::LastWord | Severity::Suspect => 0.6,
        // Enough to be shown itself, but not its neighbours.
        Severity::Warning => WORTH_SHOWING,
        Severity::Plain | Severity::Pass => 0.0,
    }
}

#[derive(Default)]
pub(super) struct Log {
    pieces: Vec<Rc<Piece>>,
    bytes: usize,
    routine: Routine,
    has_errors: bool,
}

fn size(piece: &Rc<Piece>) -> usize {
    size_of::<Piece>() + piece.text.capacity()
}

impl Log {
    pub(super) fn push(&mut self, piece: Rc<Piece>) {
        self.has_errors |= piece.severity >= Severity::Suspect;
        if piece.shape != 0 {
            self.routine.push(&piece, &self.pieces);
        }
        self.bytes += size(&piece);
        self.pieces.push(piece);
        if self.bytes > MAX_BYTES {
            self.forget_the_least();
        }
    }

    /// Keeps the latest lines, which an error may yet follow, and the best of the others.
    fn forget_the_least(&mut self) {
        let share = self.pieces.len() / 8;
        let mut is_kept = vec![false; self.pieces.len()];
        for (at, _) in self.ranked(NEAR_END, NEWS).into_iter().take(share) {
            is_kept[at] = true;
        }
        is_kept.iter_mut().rev().take(share).for_each(|is_kept| *is_kept = true);
        let mut is_kept = is_kept.into_iter();
        self.pieces.retain(|_| is_kept.next() == Some(true));
        self.bytes = self.pieces.iter().map(size).sum();
    }

    pub(super) fn has_errors(&self) -> bool {
        self.has_errors
    }

    /// Whether it is the log of a CI job, in which failing tests may be only a part of what failed.
    pub(super) fn is_a_job(&self) -> bool {
        self.pieces.iter().any(|piece| piece.role.ends_step)
    }

    /// The error that ended the run, and the verdicts that a filter has pinned, the last first.
    pub(super) fn take_verdicts(&self, picks: &mut Picks) {
        let mut end = self.pieces.iter().rev().take(CLOSING_LINES);
        if let Some(error) = end.find(|it| it.severity == Severity::Error && !it.is_pinned()) {
            picks.take_clipped(error, WIDTH, picks.room / 8);
        }
        // A run of many suites has many, and the routine ones are left to their samples.
        let verdicts = self.pieces.iter().rev().filter(|piece| piece.is_pinned()).enumerate();
        let verdicts = verdicts.filter(|&(at, it)| {
            at < SAMPLES || self.routine.standing(it).alike as usize <= SAMPLES
        });
        let verdicts = verdicts.map(|(_, piece)| piece);
        picks.take_while_fitting(verdicts, (picks.room / 4).max(picks.room.min(200)));
    }

    /// What else happened in a run whose failures or text are shown apart, within `bytes`.
    pub(super) fn take_asides(&self, picks: &mut Picks, bytes: usize) {
        let is_all = self.pieces.iter().map(|piece| piece.cost()).sum::<usize>() <= bytes / 2;
        let mut ranked = self.ranked(NEAR_GOOD_END, if is_all { NEWS } else { 0.0 });
        // A heading whose failures are told elsewhere would stand over nothing.
        ranked.retain(|&(at, _)| self.pieces[at].role.heading == 0);
        self.take_ranked(picks, ranked, picks.bytes + bytes);
    }

    pub(super) fn take(&self, picks: &mut Picks, outcome: Outcome) {
        let is_last_word = |piece: &Rc<Piece>| piece.severity >= Severity::LastWord;
        let has_failed = self.is_a_job()
            || outcome == Outcome::Failed
            || (outcome == Outcome::Unknown && self.pieces.iter().rev().take(30).any(is_last_word));
        // After a failure, a line that is only new is shown if there are few such.
        let news = self.pieces.iter().filter(|piece| !self.routine.standing(piece).is_routine);
        let shows_news =
            !has_failed || news.map(|piece| piece.cost()).sum::<usize>() < picks.room / 4;
        let near_end = if has_failed { NEAR_END } else { NEAR_GOOD_END };
        self.take_ranked(
            picks,
            self.ranked(near_end, if shows_news { NEWS } else { 0.0 }),
            picks.room,
        );
    }

    fn take_ranked(&self, picks: &mut Picks, ranked: Vec<(usize, f32)>, limit: usize) {
        let limit = limit.min(picks.room);
        // The counts come last, and a log is of little use without them.
        let for_lines = limit - limit / 32;
        let mut counted: Vec<_> = self.routine.exceptions().collect();
        let exceptions_limit = for_lines.min(picks.bytes + limit / 8);
        counted.retain(|(piece, _)| picks.take_clipped(piece, WIDTH, exceptions_limit));
        let is_library = library_frames(&self.pieces);
        let explanations = explanations(&self.pieces);
        let mut taken: HashMap<u64, usize> = HashMap::default();
        for (rank, (at, score)) in ranked.into_iter().enumerate() {
            let piece = &self.pieces[at];
            let Standing { related, is_routine, sample_of, .. } = self.routine.standing(piece);
            let is_large = related > LARGE_FAMILY && piece.severity < Severity::Suspect;
            let like = taken.entry(if is_large { piece.family } else { piece.shape }).or_default();
            // Closing braces and the like repeat in any text, and are part of what they close.
            let is_routine = is_routine && piece.body().iter().any(u8::is_ascii_alphanumeric);
            let is_enough = *like >= SAMPLES && is_routine && sample_of.is_none();
            if (score < WORTH_SHOWING || is_enough || is_library[at]) && !picks.fills_room {
                continue;
            }
            if let Some(lines) = explanations[at].clone().filter(|_| !picks.fills_room) {
                let lines = lines.filter(|&at| !is_library[at]).map(|at| &self.pieces[at]);
                if lines.clone().any(|piece| self.routine.is_news(piece)) {
                    picks.take(lines, for_lines);
                    let is_error = piece.severity >= Severity::Suspect;
                    counted.extend(sample_of.filter(|_| is_error).map(|it| (piece, it as usize)));
                }
                continue;
            }
            let width = if rank < SAMPLES || picks.fills_room { for_lines / 2 } else { WIDTH };
            if picks.take_clipped(piece, width, for_lines) {
                *like += 1;
                counted.extend(sample_of.map(|count| (piece, count as usize)));
            } else if piece.cost() < WIDTH / 4 {
                break;
            }
        }
        self.close_small_gaps(picks, for_lines);
        counted.sort_by_key(|&(piece, count)| (piece.number, count));
        counted.dedup_by_key(|(piece, _)| piece.number);
        for (piece, count) in counted {
            picks.note_alike(piece, count);
        }
    }

    /// A stretch that is broken for a line or two is harder to read, and hardly shorter.
    fn close_small_gaps(&self, picks: &mut Picks, limit: usize) {
        let stretches: Vec<_> =
            self.pieces.chunk_by(|one, next| picks.has(one) == picks.has(next)).collect();
        for neighbours in stretches.windows(3) {
            let [[.., before], gap, [after, ..]] = neighbours else { continue };
            let is_all = after.number - before.number == gap.len() as u64 + 1;
            let is_small = gap.iter().map(|piece| piece.cost()).sum::<usize>() <= SMALL_GAP;
            // Titles whose explanations were all told before read well as a list.
            let is_list = [before, after].iter().all(|it| it.severity == Severity::Failure);
            if is_all && is_small && !is_list && picks.has(before) {
                picks.take(gap.iter().filter(|piece| !piece.heads_findings.get()), limit);
            }
        }
    }

    /// The position and score of each line that may be shown, the best first. `news` is the least
    /// score of a line that is not routine, or that is the first of a routine.
    fn ranked(&self, near_end: f32, news: f32) -> Vec<(usize, f32)> {
        let pieces = &self.pieces;
        let standings: Vec<_> = pieces.iter().map(|piece| self.routine.standing(piece)).collect();
        let lengths = self.lengths(&standings);
        let error = |at: usize| weight(pieces[at].severity) / (standings[at].alike as f32).sqrt();
        let errors: Vec<_> = (0..pieces.len()).map(error).collect();
        let last_end = pieces.iter().rposition(|piece| piece.role.ends_step);
        let last_end = last_end.unwrap_or(pieces.len().saturating_sub(1));
        let end = |at: usize| f32::from(pieces[at].role.ends_step || at == last_end);
        let ends: Vec<_> = (0..pieces.len()).map(end).collect();

        let after_error = spread(&errors, &lengths, NEAR_ERROR, false);
        let before_error = spread(&errors, &lengths, NEAR_ERROR, true);
        let lateness = spread(&ends, &lengths, EARLY_ERROR, true);
        let before_end = spread(&ends, &lengths, near_end, true);
        let score = |at: usize| {
            // What follows the last failing step is clean-up.
            let timeliness = if at > last_end { WORTH_SHOWING } else { 0.5 + lateness[at] / 2.0 };
            let score = (after_error[at].max(before_error[at]) * timeliness).max(before_end[at]);
            match standings[at] {
                _ if pieces[at].is_pinned() => 1.0,
                Standing { is_routine: true, sample_of: None, .. } => score * ROUTINE_WORTH,
                _ => score.max(news),
            }
        };
        let can_be_shown = |&at: &usize| {
            let piece = &pieces[at];
            !piece.is_blank && !piece.heads_findings.get() && piece.role.priority != Priority::Minor
        };
        let mut ranked: Vec<_> =
            (0..pieces.len()).filter(can_be_shown).map(|at| (at, score(at))).collect();
        ranked.sort_by(|(_, one), (_, other)| other.total_cmp(one));
        ranked
    }

    /// How far each line is from the one before it. Forgotten lines count as routine ones.
    fn lengths(&self, standings: &[Standing]) -> Vec<f32> {
        let mut next = 0;
        let length = |(piece, standing): (&Rc<Piece>, &Standing)| {
            let forgotten = piece.number - std::mem::replace(&mut next, piece.number + 1);
            let own = if standing.is_routine { ROUTINE_LENGTH } else { 1.0 };
            (if piece.is_blank { 0.0 } else { own }) + forgotten as f32 * ROUTINE_LENGTH
        };
        self.pieces.iter().zip(standings).map(length).collect()
    }
}

/// Each line's own score or, if that is higher, what is left of an earlier line's or a later line's.
fn spread(scores: &[f32], lengths: &[f32], decay: f32, backwards: bool) -> Vec<f32> {
    let mut spread = scores.to_vec();
    for step in 1..scores.len() {
        let later = if backwards { scores.len() - step } else { step };
        let (from, to) = if backwards { (later, later - 1) } else { (later - 1, later) };
        // A power would be truer, but would make every start load the maths library.
        let left = 1.0 / (1.0 + (1.0 / decay - 1.0) * lengths[later]);
        spread[to] = spread[to].max(spread[from] * left);
    }
    spread
}

/// For each line under a failing test's title, the positions of all those lines.
fn explanations(pieces: &[Rc<Piece>]) -> Vec<Option<Range<usize>>> {
    let mut explanations = vec![None; pieces.len()];
    for (at, title) in pieces.iter().enumerate().filter(|(_, it)| it.severity == Severity::Failure)
    {
        let is_under = |piece: &&Rc<Piece>| {
            (piece.is_blank || piece.depth > title.depth) && piece.severity != Severity::Failure
        };
        let under = pieces[at + 1..].iter().take_while(is_under);
        if under.clone().map(|piece| piece.cost()).sum::<usize>() <= MAX_EXPLANATION {
            let lines = at + 1..at + 1 + under.count();
            explanations[lines.clone()].fill(Some(lines));
        }
    }
    explanations
}

/// Which of the pieces are frames of libraries in a trace that has a frame of the project too, or
/// source lines under such frames.
fn library_frames(pieces: &[Rc<Piece>]) -> Vec<bool> {
    let mut is_library = vec![false; pieces.len()];
    let (mut start, mut has_own, mut frame) = (0, false, None::<(Frame, i32)>);
    for (at, piece) in pieces.iter().enumerate() {
        let under = frame.filter(|&(_, depth)| piece.depth > depth);
        frame = trace::frame(piece.body()).map(|kind| (kind, piece.depth)).or(under);
        is_library[at] = frame.is_some_and(|(kind, _)| kind == Frame::Library);
        has_own |= frame.is_some_and(|(kind, _)| kind == Frame::Own);
        if frame.is_none() || at + 1 == pieces.len() {
            is_library[start..=at].iter_mut().for_each(|it| *it &= has_own);
            (start, has_own) = (at + 1, false);
        }
    }
    is_library
}
