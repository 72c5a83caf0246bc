//! The pieces chosen so far, what they cost, and their text.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::piece::Piece;
use crate::engine::account::Account;
use crate::text::clip::clip_middle;
use crate::text::severity::Severity;
use crate::text::shape;

const GAP: &[u8] = b"...\n";

#[derive(Clone)]
pub(super) struct Picks {
    chosen: BTreeMap<u64, Pick>,
    /// No less than the length of the rendered text.
    pub(super) bytes: usize,
    pub(super) room: usize,
    max_pieces: usize,
    /// Whether to go on past what is worth showing, until the room is full.
    pub(super) fills_room: bool,
}

#[derive(Clone)]
struct Pick {
    piece: Rc<Piece>,
    text: Vec<u8>,
    shown: Shown,
}

/// How much of a piece its text gives.
#[derive(Clone, Copy)]
pub(super) enum Shown {
    Whole,
    /// All but so many bytes.
    Clipped(usize),
    /// Only some of its lines.
    InPart,
}

impl Picks {
    pub(super) fn new(room: usize, max_pieces: usize, fills_room: bool) -> Self {
        Self { chosen: BTreeMap::new(), bytes: GAP.len(), room, max_pieces, fills_room }
    }

    pub(super) fn has(&self, piece: &Piece) -> bool {
        self.chosen.contains_key(&piece.number)
    }

    /// The limit on the total that allows so many bytes more.
    pub(super) fn after(&self, bytes: usize) -> usize {
        if self.fills_room { self.room } else { self.bytes.saturating_add(bytes).min(self.room) }
    }

    /// Takes the pieces with their headings or, if the total would pass `limit`, none.
    pub(super) fn take<'p>(
        &mut self,
        pieces: impl IntoIterator<Item = &'p Rc<Piece>>,
        limit: usize,
    ) -> bool {
        let (before, mut added) = (self.bytes, Vec::new());
        for wanted in pieces {
            for piece in wanted.with_headings() {
                if !self.has(piece) {
                    self.insert(piece);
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

    /// Takes one piece after another, up to the first that does not fit.
    pub(super) fn take_while_fitting<'p>(
        &mut self,
        pieces: impl IntoIterator<Item = &'p Rc<Piece>>,
        limit: usize,
    ) {
        pieces.into_iter().take_while(|&piece| self.take([piece], limit)).for_each(drop);
    }

    /// Takes the piece with this text, or gives it this text if it has been taken.
    pub(super) fn take_as(
        &mut self,
        piece: &Rc<Piece>,
        text: Vec<u8>,
        shown: Shown,
        limit: usize,
    ) -> bool {
        let old = self.chosen.get(&piece.number).map_or(&piece.text, |pick| &pick.text).len();
        // A limit that is raised for a long line must not let its headings pass the real one.
        let Some(limit) = (limit + old).checked_sub(text.len()) else { return false };
        if !self.take([piece], limit) || self.bytes > limit {
            return false;
        }
        self.bytes = self.bytes + text.len() - old;
        self.chosen.insert(piece.number, Pick { piece: piece.clone(), text, shown });
        true
    }

    /// Takes a line within `width`, by its two ends if it is longer.
    pub(super) fn take_clipped(&mut self, piece: &Rc<Piece>, width: usize, limit: usize) -> bool {
        let mut text = piece.text.clone();
        let lost = piece.lost + clip_middle(&mut text, width);
        self.has(piece) || self.take_as(piece, text, Shown::Clipped(lost), limit)
    }

    /// Adds ` [N alike]` to a chosen line, if there is room and some of them are not shown.
    pub(super) fn note_alike(&mut self, piece: &Rc<Piece>, count: usize) {
        let alike = self.chosen.values().filter(|pick| pick.piece.family == piece.family);
        if let Some(Pick { text, shown, .. }) = self.chosen.get(&piece.number)
            && shape::has_words(text)
            && (count > 1 && alike.count() != count)
        {
            let text = [text, format!(" [{count} alike]").as_bytes()].concat();
            self.take_as(piece, text, *shown, self.room);
        }
    }

    fn insert(&mut self, piece: &Rc<Piece>) {
        let before = self.chosen.range(..piece.number).next_back();
        let reached = before.map_or(0, |(_, pick)| pick.piece.non_blank_after());
        let next = self.chosen.range(piece.number..).next().map(|(_, pick)| &*pick.piece);
        let gap_before_next = |reached| next.map_or(0, |next| gap(reached, next).len());
        self.bytes +=
            piece.cost() + gap(reached, piece).len() + gap_before_next(piece.non_blank_after());
        self.bytes -= gap_before_next(reached);
        let pick = Pick {
            piece: piece.clone(),
            text: piece.text.clone(),
            shown: Shown::Clipped(piece.lost),
        };
        self.chosen.insert(piece.number, pick);
    }

    /// The chosen pieces in order. `non_blank_count` tells whether any follows them.
    pub(super) fn render(&self, non_blank_count: u64, account: &mut Account) -> Vec<u8> {
        let (mut rendered, mut reached) = (Vec::new(), 0);
        for (&number, Pick { piece, text, shown }) in &self.chosen {
            rendered.extend([&gap(reached, piece), text, &b"\n"[..]].concat());
            reached = piece.non_blank_after();
            let has_all = || (piece.first_of_lines..number).all(|it| self.chosen.contains_key(&it));
            match *shown {
                Shown::Whole | Shown::Clipped(0) if has_all() => account.show(&piece.lines),
                Shown::Clipped(lost @ 1..) => account.clip(&piece.lines, lost),
                _ => {}
            }
        }
        let ends_in_a_line =
            self.chosen.last_key_value().is_some_and(|(_, it)| !it.piece.is_finding);
        rendered.extend(if non_blank_count > reached && ends_in_a_line { GAP } else { &[] });
        rendered
    }
}

/// What stands before a piece when the text so far has `reached` so many pieces. A title or a
/// verdict cannot be read as part of what is above it, and so needs no sign of a gap.
fn gap(reached: u64, piece: &Piece) -> Vec<u8> {
    let stands_alone = piece.is_finding
        || piece.heads_findings.get()
        || piece.is_pinned()
        || matches!(piece.severity, Severity::Pass | Severity::Failure);
    match piece.repeated_heading() {
        _ if piece.non_blank_before <= reached || stands_alone => Vec::new(),
        Some(heading) if heading.non_blank_after() == reached => Vec::new(),
        Some(heading) => [GAP, &heading.text, b"\n"].concat(),
        None => GAP.into(),
    }
}
