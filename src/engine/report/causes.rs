//! Errors with their explanations. A *block* is a failure's lines; blocks with the same message
//! are one *kind*, and kinds with the same exception and place are one *cause*.

use std::collections::VecDeque;
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::piece::{Membership, Piece};
use crate::text::severity::{self, Frame, Severity};
use crate::text::shape;

/// A longer block keeps this many lines of its start, and as many of its end.
const END_LINES: usize = 40;
const MAX_KINDS_OF_A_CAUSE: usize = 40;
const MAX_CAUSES: usize = 4096;

/// How soon a line of a block gets room.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Detail {
    /// The title, the message and the innermost frame of the project's own code.
    Core,
    Explanation,
    Context,
    LibraryFrame,
}

pub(super) struct Block {
    pub(super) pieces: Vec<Rc<Piece>>,
    /// The lines just before it.
    before: Vec<Rc<Piece>>,
    /// The line that says what went wrong.
    pub(super) message: Rc<Piece>,
    pub(super) severity: Severity,
    pub(super) kind: u64,
    pub(super) cause: u64,
    /// How many blocks of its kind there were.
    pub(super) count: usize,
    /// How many kinds of its cause came before it.
    pub(super) earlier_kinds: usize,
}

#[derive(Default)]
pub(super) struct Cause {
    /// Such as `ValueError at managers.py:502`.
    pub(super) title: Option<Vec<u8>>,
    pub(super) failures: usize,
    kinds: usize,
}

struct Open {
    pieces: Vec<Rc<Piece>>,
    later: VecDeque<Rc<Piece>>,
    before: Vec<Rc<Piece>>,
    /// How many failing tests it stands for, if a filter has said so and thereby where it ends.
    failures: usize,
    has_message: bool,
    in_traceback: bool,
    blanks: usize,
    /// How many more lines that are not indented under it may join.
    spare_lines: usize,
}

/// The first and the latest blocks, within a size.
#[derive(Default)]
struct Shelf {
    first: Vec<Block>,
    latest: VecDeque<Block>,
    bytes: usize,
}

pub(super) struct Causes {
    budget: usize,
    open: Option<Open>,
    /// Errors, located lines, suspects and repeats, so that a flood of one cannot crowd out another.
    shelves: [Shelf; 4],
    counts: HashMap<u64, usize>,
    pub(super) causes: HashMap<u64, Cause>,
}

impl Causes {
    pub(super) fn new(budget: usize) -> Self {
        let (counts, causes) = Default::default();
        Self { budget, open: None, shelves: Default::default(), counts, causes }
    }

    pub(super) fn has_errors(&self) -> bool {
        self.open.is_some() || !self.causes.is_empty()
    }

    /// Takes the pieces of a record that a filter has labelled as `failures` failing tests.
    pub(super) fn push_failure(&mut self, pieces: &[Rc<Piece>], failures: usize) {
        self.close();
        let mut open = Open::new(&pieces[0], Vec::new());
        open.failures = failures;
        pieces[1..].iter().for_each(|piece| open.add(piece));
        self.open = Some(open);
    }

    /// `recent` holds the pieces before this one. Says whether it is part of a block.
    pub(super) fn push(&mut self, piece: &Rc<Piece>, recent: &VecDeque<Rc<Piece>>) -> bool {
        if let Some(open) = &mut self.open {
            if open.accepts(piece) {
                open.add(piece);
                return true;
            }
            self.close();
        }
        let lines_before = match piece.severity {
            Severity::LastWord => 16,
            Severity::Error | Severity::Failure => 3,
            Severity::Located => 2,
            Severity::Suspect => 1,
            _ => return false,
        };
        let before = recent.range(recent.len().saturating_sub(lines_before)..);
        self.open = Some(Open::new(piece, before.cloned().collect()));
        true
    }

    pub(super) fn close(&mut self) {
        let Some(Open { mut pieces, later, before, failures, .. }) = self.open.take() else {
            return;
        };
        pieces.extend(later);
        while pieces.pop_if(|piece| piece.is_blank).is_some() {}
        let Some(message) = message_of(&pieces).cloned() else { return };
        let severity = pieces[0].severity;
        let exception = (severity >= Severity::Error).then(|| severity::exception(message.body()));
        let exception = exception.flatten();
        let place = exception.and_then(|_| severity::location(innermost(&pieces, true)?.body()));
        let title = exception.map(|class| match &place {
            Some(place) => [class, b" at ", place].concat(),
            None => class.into(),
        });
        let cause = title.as_deref().map_or_else(|| shape::family(message.body()), shape::exact);
        // A runner says the same last word after every failure, so its kind is what came before.
        let earlier = before.last().filter(|_| severity == Severity::LastWord);
        let kind = message.shape ^ cause.rotate_left(7) ^ earlier.map_or(0, |piece| piece.shape);

        if self.counts.len() >= 4 * MAX_CAUSES || self.causes.len() >= MAX_CAUSES {
            self.forget_unshelved();
        }
        let count = self.counts.entry(kind).or_default();
        let is_new = *count == 0;
        *count += 1;
        let entry = self.causes.entry(cause).or_insert_with(|| Cause { title, ..Cause::default() });
        let earlier_kinds = entry.kinds;
        entry.failures += failures.max(1);
        entry.kinds += usize::from(is_new);
        let is_first = is_new && (entry.title.is_none() || earlier_kinds < 3);
        let membership = if is_first { Membership::FirstOfKind } else { Membership::Repeat };
        pieces.iter().for_each(|piece| _ = piece.block.set(membership));
        let (shelf, budgets) = match severity {
            _ if !is_new || earlier_kinds >= MAX_KINDS_OF_A_CAUSE => (3, 3),
            Severity::Suspect => (2, 4),
            Severity::Located => (1, 6),
            _ => (0, 24),
        };
        if shelf < 3 || severity >= Severity::Error {
            let block =
                Block { pieces, before, message, severity, kind, cause, count: 1, earlier_kinds };
            self.shelves[shelf].add(block, self.budget.saturating_mul(budgets));
        }
    }

    fn forget_unshelved(&mut self) {
        let blocks = || self.shelves.iter().flat_map(Shelf::blocks).take(MAX_CAUSES / 2);
        let kinds: foldhash::HashSet<_> =
            blocks().flat_map(|block| [block.kind, block.cause]).collect();
        self.counts.retain(|kind, _| kinds.contains(kind));
        self.causes.retain(|cause, _| kinds.contains(cause));
    }

    /// The first block of each kind, on the first three shelves, and some repeats.
    pub(super) fn blocks(&mut self) -> [Vec<&Block>; 4] {
        self.close();
        for Shelf { first, latest, .. } in &mut self.shelves {
            for block in first.iter_mut().chain(latest) {
                block.count = self.counts.get(&block.kind).copied().unwrap_or(1);
            }
        }
        self.shelves.each_ref().map(|shelf| shelf.blocks().collect())
    }
}

impl Shelf {
    fn add(&mut self, block: Block, capacity: usize) {
        self.bytes += block.size();
        if self.latest.is_empty() && self.bytes < capacity / 3 {
            return self.first.push(block);
        }
        self.latest.push_back(block);
        while self.bytes > capacity && self.latest.len() > 1 {
            self.bytes -= self.latest.pop_front().map_or(0, |oldest| oldest.size());
        }
    }

    fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.first.iter().chain(&self.latest)
    }
}

impl Open {
    fn new(first: &Rc<Piece>, before: Vec<Rc<Piece>>) -> Self {
        let in_traceback = is_traceback(first);
        Self {
            pieces: vec![first.clone()],
            later: VecDeque::new(),
            before,
            failures: 0,
            has_message: first.severity != Severity::Failure && !in_traceback,
            in_traceback,
            blanks: 0,
            spare_lines: match first.severity {
                Severity::Failure => 10,
                Severity::Error => 5,
                Severity::Located => 2,
                _ => 1,
            },
        }
    }

    fn accepts(&mut self, piece: &Piece) -> bool {
        let first = &self.pieces[0];
        if self.failures > 0 {
            return false;
        } else if piece.is_blank && piece.depth >= 0 {
            self.blanks += 1;
            return self.blanks <= 2;
        }
        let follows_blank = std::mem::take(&mut self.blanks) > 0;
        let is_deeper = piece.depth > first.depth;
        let accepts = match piece.severity {
            _ if piece.depth < 0 => false,
            _ if self.in_traceback => true,
            Severity::Pass | Severity::Failure | Severity::LastWord => false,
            Severity::Error if first.severity < Severity::Error => false,
            Severity::Error if !self.has_message || is_deeper || is_sequel(piece) => true,
            Severity::Error => false,
            Severity::Located if first.severity <= Severity::Located => false,
            _ if is_deeper => return true,
            Severity::Warning => false,
            _ if follows_blank && self.has_message && !piece.text.ends_with(b":") => false,
            _ => self.spare_lines > 0,
        };
        if accepts && !is_deeper {
            self.spare_lines = self.spare_lines.saturating_sub(1);
        }
        // Python names its exception after the frames, on the first line that is not indented.
        if self.in_traceback && !is_deeper {
            self.spare_lines = 0;
        }
        self.in_traceback = is_traceback(piece) || (self.in_traceback && is_deeper);
        self.has_message |= piece.severity == Severity::Error && !self.in_traceback;
        accepts
    }

    fn add(&mut self, piece: &Rc<Piece>) {
        if self.pieces.len() < END_LINES {
            return self.pieces.push(piece.clone());
        }
        if self.later.len() == END_LINES {
            self.later.pop_front();
        }
        self.later.push_back(piece.clone());
    }
}

fn is_traceback(piece: &Piece) -> bool {
    piece.severity == Severity::Error && piece.text.ends_with(b"(most recent call last):")
}

/// Whether an error line goes on with the error before it.
fn is_sequel(piece: &Piece) -> bool {
    piece.body().starts_with(b"Caused by") || piece.body().starts_with(b"E  ")
}

fn is_innermost_last(pieces: &[Rc<Piece>]) -> bool {
    if pieces.iter().any(|piece| piece.text.ends_with(b"(most recent call first):")) {
        return false;
    }
    pieces
        .iter()
        .any(|piece| piece.text.contains_str(".py\", line ") || piece.text.contains_str(".py:"))
}

fn is_error(piece: &Piece) -> bool {
    piece.severity == Severity::Error
        && !is_traceback(piece)
        && severity::frame(piece.body()).is_none()
}

/// The first error in a block, or its title if it has none.
fn message_of(pieces: &[Rc<Piece>]) -> Option<&Rc<Piece>> {
    match pieces {
        [first, ..] if first.severity <= Severity::Error && !is_traceback(first) => Some(first),
        _ => {
            let errors = || pieces.iter().skip(1).filter(|piece| piece.severity == Severity::Error);
            let exception = errors().find(|piece| severity::exception(piece.body()).is_some());
            exception
                .or_else(|| errors().find(|piece| is_error(piece)))
                .or_else(|| {
                    pieces.iter().find(|piece| {
                        piece.severity == Severity::Located
                            && severity::frame(piece.body()).is_none()
                    })
                })
                .or(pieces.first())
        }
    }
}

/// The frame nearest to the error: Python prints it last, and other languages first.
fn innermost(pieces: &[Rc<Piece>], any: bool) -> Option<&Rc<Piece>> {
    let is_wanted = |piece: &&Rc<Piece>| {
        severity::frame(piece.body()).is_some_and(|frame| any || frame == Frame::Own)
    };
    if is_innermost_last(pieces) {
        pieces.iter().rev().find(is_wanted)
    } else {
        pieces.iter().find(is_wanted)
    }
}

impl Block {
    fn size(&self) -> usize {
        self.pieces.iter().chain(&self.before).map(|piece| piece.cost() + 32).sum()
    }

    pub(super) fn number(&self) -> u64 {
        self.pieces[0].number
    }

    /// Each of its lines, and those before it, with how soon it gets room.
    pub(super) fn details(&self) -> Vec<(&Rc<Piece>, Detail)> {
        let own = innermost(&self.pieces, false).map(|piece| piece.number);
        let deepest = innermost(&self.pieces, true).map(|piece| piece.number);
        // With no frame of the project's own, the innermost few are all that there is to go by.
        let reach = if own.is_none() { 5 } else { 0 };
        let last_error = self.pieces.iter().rev().find(|piece| is_error(piece));
        let (mut errors, mut others) = (0, 0);
        let mut frame_above: Option<(i32, Detail)> = None;
        let mut details = Vec::new();
        for (at, piece) in self.pieces.iter().enumerate() {
            let frame = severity::frame(piece.body());
            let source_of =
                frame_above.filter(|(depth, _)| frame.is_none() && piece.depth > *depth);
            let is = |other: &Rc<Piece>| other.number == piece.number;
            errors += usize::from(frame.is_none() && piece.severity >= Severity::Located);
            others += usize::from(frame.is_none() && source_of.is_none() && !piece.is_blank);
            let detail = match frame {
                _ if at == 0 || is(&self.message) || last_error.is_some_and(is) => Detail::Core,
                Some(_) if own == Some(piece.number) => Detail::Core,
                Some(_)
                    if deepest.is_some_and(|deepest| deepest.abs_diff(piece.number) <= reach) =>
                {
                    Detail::Explanation
                }
                Some(Frame::Own) if own.is_some_and(|own| own.abs_diff(piece.number) <= 5) => {
                    Detail::Explanation
                }
                Some(Frame::Own) => Detail::Context,
                Some(Frame::Library) => Detail::LibraryFrame,
                None => match source_of {
                    Some((_, detail)) => detail.max(Detail::Explanation),
                    None if piece.is_blank => Detail::Context,
                    None if piece.severity >= Severity::Located && errors <= 3 => Detail::Core,
                    None if last_error.is_none() && others <= 4 => Detail::Core,
                    None if others <= 16 || piece.severity >= Severity::Suspect => {
                        Detail::Explanation
                    }
                    None => Detail::Context,
                },
            };
            frame_above = if frame.is_some() { Some((piece.depth, detail)) } else { source_of };
            details.push((piece, detail));
        }
        let before =
            if self.severity == Severity::LastWord { Detail::Explanation } else { Detail::Context };
        let leads_up = |piece: &&Rc<Piece>| {
            // The end of another failure would read as the start of this one.
            let is_foreign =
                piece.membership() != Membership::Outside && self.severity != Severity::LastWord;
            piece.severity != Severity::Pass && !is_foreign
        };
        details.extend(
            self.before
                .iter()
                .rev()
                .take_while(leads_up)
                .filter(|piece| !piece.is_blank)
                .map(|piece| (piece, before)),
        );
        details
    }
}
