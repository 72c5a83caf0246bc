//! Text that is read in order, file by file: matches, listings and diffs.

use std::collections::VecDeque;
use std::rc::Rc;

use super::index::Index;
use super::picks::{Picks, Shown};
use super::piece::Piece;
use crate::engine::record::Priority;

/// A smaller share of a diff would show too little of a file to be of use.
const MIN_SHARE: usize = 500;
/// The memory for a diff, in budgets. Other text is shown in order, and needs far less.
const DIFF_BUDGETS: usize = 64;
const OTHER_BUDGETS: usize = 6;
/// So many of the largest items are kept: a screenful, which is what people ask `head` for.
const LARGEST: usize = 20;
/// A listing may be sorted, and then its end says as much as its start.
const LAST_LINES: usize = 40;
/// With fewer files, each share of a diff is large enough to be read.
const MANY_FILES: usize = 5;
const UNSHOWN: &str = "not shown, with line counts";

pub(super) struct Listing {
    budget: usize,
    sections: Vec<Section>,
    /// The memory that the sections take.
    size: usize,
    /// The size of all the text, stored or not.
    bytes: usize,
    /// What there was no room to store.
    unstored: Index,
    is_diff: bool,
    largest: Vec<Rc<Piece>>,
    last: VecDeque<Rc<Piece>>,
}

/// Neighbouring pieces of one file, or of none.
struct Section {
    place: Option<Vec<u8>>,
    pieces: Vec<Rc<Piece>>,
    bytes: usize,
}

impl Listing {
    pub(super) fn new(budget: usize) -> Self {
        Self {
            budget,
            sections: Vec::new(),
            size: 0,
            bytes: 0,
            unstored: Index::new(UNSHOWN, budget / 2),
            is_diff: false,
            largest: Vec::new(),
            last: VecDeque::new(),
        }
    }

    pub(super) fn push(&mut self, piece: &Rc<Piece>, place: Option<&[u8]>) {
        self.is_diff |= piece.role.in_diff;
        self.bytes += piece.cost();
        if piece.role.size > 0.0 {
            let at = self.largest.partition_point(|it| it.role.size >= piece.role.size);
            self.largest.insert(at, piece.clone());
            self.largest.truncate(LARGEST);
        }
        // Matches are found by their file, in the index.
        if place.is_none_or(|place| place.ends_with(b"/")) {
            self.last.drain(..self.last.len().saturating_sub(LAST_LINES - 1));
            self.last.push_back(piece.clone());
        }
        let continues = self.sections.last().filter(|last| last.place.as_deref() == place);
        let stored = continues.map_or(0, |section| section.bytes);
        let budgets = if self.is_diff { DIFF_BUDGETS } else { OTHER_BUDGETS };
        let capacity = self.budget.saturating_mul(budgets);
        // Late files of a huge diff still get their least share.
        let is_tight = self.size > capacity / 2 || piece.role.priority == Priority::Minor;
        let file_limit = if self.is_diff && is_tight { self.budget / 8 } else { self.budget };
        if self.size > capacity || stored > file_limit {
            return place.into_iter().for_each(|place| self.unstored.add(place, weight(piece)));
        }
        if continues.is_none() {
            self.sections.push(Section {
                place: place.map(Vec::from),
                pieces: Vec::new(),
                bytes: 0,
            });
        }
        self.size += piece.cost() + 16;
        if let Some(section) = self.sections.last_mut() {
            section.bytes += piece.cost();
            section.pieces.push(piece.clone());
        }
    }

    fn pieces(&self) -> impl Iterator<Item = &Rc<Piece>> {
        self.sections.iter().flat_map(|section| &section.pieces)
    }

    /// The files that have lines which are not picked, with how many.
    pub(super) fn unshown(&self, picks: &Picks) -> Index {
        self.index(UNSHOWN, picks)
    }

    fn index(&self, heading: &'static str, picks: &Picks) -> Index {
        let mut index = Index::new(heading, self.budget / 2);
        for section in &self.sections {
            let unshown = section.pieces.iter().filter(|piece| !picks.has(piece));
            let lines = unshown.map(|piece| weight(piece)).sum();
            section.place.iter().for_each(|place| index.add(place, lines));
        }
        index.extend(&self.unstored);
        index
    }

    /// Takes the report of one commit that would be only fragments: its message, all its files with
    /// their sizes, and then a few files whole. False for any other text.
    pub(super) fn take_outline(&self, picks: &mut Picks) -> bool {
        let [message, files @ ..] = self.sections.as_slice() else { return false };
        let is_commit = message.pieces[0].role.heading == 1
            && files.iter().all(|file| file.place.is_some() && file.pieces[0].role.in_diff);
        let room = picks.room;
        if !is_commit || files.len() < MANY_FILES || self.bytes < room / 2 * 3 {
            return false;
        }
        picks.take_while_fitting(&message.pieces, room / 3);
        let Some(last) = message.pieces.iter().rfind(|piece| picks.has(piece)) else {
            return false;
        };
        let index = self.index("files, with their lines of diff", picks).render(room / 2);
        let text = [&last.text, &b"\n"[..], index.trim_ascii_end()].concat();
        picks.take_as(last, text, Shown::Clipped(last.lost), room);
        let limit = room.min(picks.bytes + room / 8);
        // A file that has passed its share of the memory is not whole.
        let is_whole = |file: &&Section| file.bytes <= self.budget / 8;
        for file in files.iter().filter(|file| !file.is_minor()).filter(is_whole) {
            picks.take(&file.pieces, limit);
        }
        true
    }

    pub(super) fn take(&self, picks: &mut Picks) {
        let limit = picks.room;
        if self.is_diff {
            return self.take_shares(picks, limit);
        }
        // The start is what the reader would have got from `head`, so it keeps half of the room.
        picks.take_while_fitting(&self.largest, limit / 4);
        picks.take_while_fitting(self.last.iter().rev(), limit / 2);
        let pieces: Vec<_> = self.pieces().filter(|piece| !picks.has(piece)).collect();
        let end = boundary(&pieces, limit.saturating_sub(picks.bytes + 16));
        picks.take_while_fitting(pieces[..end].iter().copied(), limit);
    }

    /// Every file gets the same share, and what small files leave goes to the others.
    fn take_shares(&self, picks: &mut Picks, limit: usize) {
        let (minor, major): (Vec<_>, Vec<_>) = self.sections.iter().partition(|it| it.is_minor());
        for section in &minor {
            picks.take(&section.pieces[..1], limit.min(self.budget / 6));
        }
        for sections in [major, minor] {
            let share = equal_share(&sections, limit.saturating_sub(picks.bytes)).max(MIN_SHARE);
            for section in &sections {
                section.take(picks, limit.min(picks.bytes.saturating_add(share)));
            }
            for section in &sections {
                section.take(picks, limit);
            }
        }
    }
}

impl Section {
    fn is_minor(&self) -> bool {
        self.pieces[0].role.priority == Priority::Minor
    }

    /// Takes whole hunks in order. Only a file's first may be shown in part.
    fn take(&self, picks: &mut Picks, limit: usize) {
        let mut hunks = self.pieces.chunk_by(|_, next| next.depth >= 0);
        let Some(unfitting) = hunks.find(|hunk| !picks.take(*hunk, limit)) else { return };
        let earlier = self.pieces.iter().take_while(|piece| piece.number < unfitting[0].number);
        let is_first = earlier.take(3).all(|piece| piece.depth < 0);
        let start = unfitting.len().min(4);
        if is_first && picks.take(&unfitting[..start], limit) {
            picks.take_while_fitting(&unfitting[start..], limit);
        }
    }
}

/// How many lines a piece counts for in the index.
fn weight(piece: &Piece) -> usize {
    let is_whole_record = piece.first_of_lines == piece.number;
    if is_whole_record { piece.lines.count() as usize } else { 0 }
        .max(usize::from(piece.heading.is_some()))
}

/// The largest share such that the sections, each cut to it, fit in `room`.
fn equal_share(sections: &[&Section], mut room: usize) -> usize {
    let mut sizes: Vec<_> = sections.iter().map(|section| section.bytes + 8).collect();
    sizes.sort_unstable();
    for (at, size) in sizes.iter().enumerate() {
        let share = room / (sizes.len() - at);
        if *size > share {
            return share;
        }
        room -= size;
    }
    usize::MAX
}

/// How many of the pieces to show in `room`: a few less than would fit, if the text then ends
/// between two records and not inside one.
fn boundary(pieces: &[&Rc<Piece>], room: usize) -> usize {
    let mut total = 0;
    let mut best = (i32::MAX, 0);
    for (at, piece) in pieces.iter().enumerate() {
        total += piece.cost();
        if total > room - room / 8 && piece.depth <= best.0 {
            best = (piece.depth, at);
        }
        if total > room {
            return best.1;
        }
    }
    pieces.len()
}
