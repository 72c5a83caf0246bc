//! The pieces chosen so far, what they cost, and their text.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashSet;

use super::piece::Piece;
use crate::engine::account::Account;
use crate::text::clip::clip_middle;

const GAP: &[u8] = b"...\n";

pub(super) struct Picks<'a> {
    chosen: BTreeMap<u64, Pick>,
    /// The numbers of the pieces that an earlier preview has shown.
    printed: &'a HashSet<u64>,
    /// Longer pieces are clipped.
    width: usize,
    pub(super) max_pieces: usize,
    /// No less than the length of the rendered text.
    pub(super) bytes: usize,
}

struct Pick {
    piece: Rc<Piece>,
    /// What is shown in place of its text, if that was too long.
    clipped: Option<Vec<u8>>,
    note: String,
}

/// What a choice has shown.
#[derive(Default)]
pub(super) struct Shown {
    pub(super) text: Vec<u8>,
    /// Of the pieces that are shown for the first time.
    pub(super) numbers: Vec<u64>,
    pub(super) bytes: usize,
    pub(super) lines: u64,
}

impl<'a> Picks<'a> {
    pub(super) fn new(printed: &'a HashSet<u64>, width: usize) -> Self {
        Self { chosen: BTreeMap::new(), printed, width, max_pieces: usize::MAX, bytes: GAP.len() }
    }

    pub(super) fn has(&self, piece: &Piece) -> bool {
        self.chosen.contains_key(&piece.number) || self.printed.contains(&piece.number)
    }

    /// Takes the pieces with their headings or, if the total would pass `limit`, none.
    pub(super) fn take<'p>(
        &mut self,
        pieces: impl IntoIterator<Item = &'p Rc<Piece>>,
        limit: usize,
    ) -> bool {
        let before = self.bytes;
        let mut added = Vec::new();
        for wanted in pieces {
            let chain = wanted.with_headings().take(if self.has(wanted) { 0 } else { usize::MAX });
            for piece in chain {
                if !self.chosen.contains_key(&piece.number) {
                    self.insert(piece, self.width);
                    added.push(piece.number);
                }
            }
            if self.bytes > limit.max(before) || self.chosen.len() > self.max_pieces {
                added.iter().for_each(|number| _ = self.chosen.remove(number));
                self.bytes = before;
                return false;
            }
        }
        true
    }

    /// Takes the piece, or else as much of its two ends as fits.
    pub(super) fn take_clipped(&mut self, piece: &Rc<Piece>, limit: usize) {
        let room = limit.saturating_sub(self.bytes + 2 * GAP.len() + 24);
        if !self.take([piece], limit) && room >= 20 && piece.heading.is_none() {
            self.insert(piece, room);
        }
    }

    fn insert(&mut self, piece: &Rc<Piece>, width: usize) {
        let shorter = (piece.text.len() > width).then(|| piece.text.clone());
        let clipped =
            shorter.and_then(|mut text| (clip_middle(&mut text, width) > 0).then_some(text));
        let before = self.chosen.range(..piece.number).next_back();
        let after = self.chosen.range(piece.number..).next();
        let reached = before.map_or(0, |(_, pick)| pick.piece.solid_after());
        let gap = |from: u64, next: Option<&Piece>| match next {
            Some(next) if next.solid_before > from => {
                GAP.len() + next.repeated_heading().map_or(0, Piece::cost)
            }
            _ => 0,
        };
        let next = after.map(|(_, pick)| &*pick.piece);
        self.bytes += clipped.as_ref().map_or(piece.cost(), |text| text.len() + 1)
            + gap(reached, Some(piece))
            + gap(piece.solid_after(), next);
        self.bytes -= gap(reached, next);
        self.chosen
            .insert(piece.number, Pick { piece: piece.clone(), clipped, note: String::new() });
    }

    /// Adds ` [N alike]` to a chosen piece, if there is room.
    pub(super) fn note_alike(&mut self, piece: &Piece, count: usize, limit: usize) {
        let note = format!(" [{count} alike]");
        let pick = self.chosen.get_mut(&piece.number).filter(|pick| pick.note.is_empty());
        if let Some(pick) = pick.filter(|_| count > 1 && self.bytes + note.len() <= limit) {
            self.bytes += note.len();
            pick.note = note;
        }
    }

    /// How many of the chosen pieces have this shape.
    pub(super) fn count_of(&self, shape: u64) -> usize {
        self.chosen.values().filter(|pick| pick.piece.shape == shape).count()
    }

    /// The chosen pieces in order, with `...` for each gap. `solid_count` tells whether any follows.
    pub(super) fn render(&self, solid_count: u64, account: &mut Account) -> Shown {
        let mut shown = Shown::default();
        let mut reached = 0;
        for (&number, Pick { piece, clipped, note }) in &self.chosen {
            match piece.repeated_heading() {
                _ if piece.solid_before <= reached => {}
                Some(heading) if heading.solid_after() == reached => {}
                Some(heading) => shown.text.extend([GAP, &heading.text, b"\n"].concat()),
                None => shown.text.extend(GAP),
            }
            shown.text.extend(clipped.as_ref().unwrap_or(&piece.text));
            shown.text.extend(note.bytes().chain([b'\n']));
            reached = piece.solid_after();
            if self.printed.contains(&number) {
                continue;
            }
            shown.numbers.push(number);
            shown.bytes += piece.cost();
            let is_there =
                |number| self.chosen.contains_key(&number) || self.printed.contains(&number);
            let lost =
                piece.lost + clipped.as_ref().map_or(0, |text| piece.text.len() + 3 - text.len());
            if lost > 0 {
                account.clip(&piece.lines, lost);
            } else if (piece.first_of_lines..number).all(is_there) {
                account.show(&piece.lines);
                shown.lines += piece.lines.count();
            }
        }
        shown.text.extend(if solid_count > reached && !self.chosen.is_empty() { GAP } else { &[] });
        shown
    }
}
