//! Which lines of a log are routine, and which of those stand out from their like.

use std::rc::Rc;

use foldhash::HashMap;

use super::piece::Piece;
use crate::text::severity::Severity;
use crate::text::shape;

/// A shape or a family that comes more often than this is routine. A table or a list of a dozen
/// rows is still something to read.
const ROUTINE: u32 = 12;
/// Bounds on memory and time: the counts, the shapes whose values are followed, and those values.
const MAX_COUNTS: usize = 14_000;
const MAX_FOLLOWED: usize = 64;
const MAX_COLUMNS: usize = 8;
/// A column with no more values than this is a version or a status, and each value is news.
const FEW_VALUES: usize = 3;
/// A number stands out at this many times the next largest, once the few largest are set aside.
const OUTLIER: f32 = 8.0;
const OUTLIERS: usize = 3;

#[derive(Default)]
pub(super) struct Routine {
    counts: HashMap<u64, Count>,
    followed: Vec<Vec<Column>>,
}

#[derive(Clone, Copy, Default)]
struct Count {
    /// For a family, each shape counts as one.
    lines: u32,
    /// The number of the first piece.
    first: u64,
    /// The position of its columns, if it is a shape that is followed.
    followed: Option<u8>,
}

/// How common a line is.
pub(super) struct Standing {
    /// How many lines have its shape.
    pub(super) alike: u32,
    /// How many shapes differ from its own in a name at most.
    pub(super) related: u32,
    pub(super) is_routine: bool,
    /// The size of the routine that it stands for, as the first of a routine shape, or of a routine
    /// family whose shapes differ.
    pub(super) sample_of: Option<u32>,
}

/// What stood at one masked place in the lines of a shape.
#[derive(Default)]
struct Column {
    /// Each value's hash, count and first line. One more than `FEW_VALUES` says that there are many.
    values: Vec<(u64, usize, Rc<Piece>)>,
    /// Largest first, with one more than can stand out.
    largest: Vec<(f32, Rc<Piece>)>,
}

impl Routine {
    /// `earlier` holds the pieces before it that have not been forgotten.
    pub(super) fn push(&mut self, piece: &Rc<Piece>, earlier: &[Rc<Piece>]) {
        if self.counts.len() >= MAX_COUNTS {
            let mut lines: Vec<_> = self.counts.values().map(|count| count.lines).collect();
            let median = *lines.select_nth_unstable(MAX_COUNTS / 2).1;
            let is_kept =
                |(_, count): &(u64, Count)| count.lines > median || count.followed.is_some();
            let kept: Vec<_> = self.counts.drain().filter(is_kept).collect();
            self.counts.extend(kept);
        }
        let new = Count { first: piece.number, ..Count::default() };
        let count = self.counts.entry(piece.shape).or_insert(new);
        count.lines = count.lines.saturating_add(1);
        if count.lines == 2 && self.followed.len() < MAX_FOLLOWED {
            count.followed = Some(self.followed.len() as u8);
            let first = earlier.binary_search_by_key(&count.first, |it| it.number).ok();
            let mut columns = Vec::new();
            first.inspect(|&at| follow(&mut columns, &earlier[at]));
            self.followed.push(columns);
        }
        count.followed.inspect(|&at| follow(&mut self.followed[usize::from(at)], piece));
        if count.lines == 1 {
            self.counts.entry(piece.family).or_insert(new).lines += 1;
        }
    }

    pub(super) fn standing(&self, piece: &Piece) -> Standing {
        let unique = Count { lines: 1, first: u64::MAX, followed: None };
        let [shape, family] =
            [piece.shape, piece.family].map(|key| self.counts.get(&key).unwrap_or(&unique));
        let routine = [shape, family].into_iter().find(|count| count.lines > ROUTINE);
        let is_routine = match piece.severity {
            Severity::Pass => true,
            // Errors that differ in a name are each of use.
            severity if severity >= Severity::Suspect => shape.lines > ROUTINE,
            _ => routine.is_some(),
        };
        let sample_of = routine.filter(|it| it.first == piece.number).map(|it| it.lines);
        Standing { alike: shape.lines, related: family.lines, is_routine, sample_of }
    }

    /// Whether it says what no earlier line has.
    pub(super) fn is_news(&self, piece: &Piece) -> bool {
        let Standing { is_routine, sample_of, .. } = self.standing(piece);
        !piece.is_blank && (!is_routine || sample_of.is_some())
    }

    /// The routine lines that a sample would hide, each with how many have its value.
    pub(super) fn exceptions(&self) -> impl Iterator<Item = (&Rc<Piece>, usize)> {
        self.followed
            .iter()
            .flatten()
            .flat_map(Column::exceptions)
            .filter(|(piece, _)| self.standing(piece).alike > ROUTINE)
    }
}

fn follow(columns: &mut Vec<Column>, piece: &Rc<Piece>) {
    for (at, value) in shape::values(piece.body()).take(MAX_COLUMNS).enumerate() {
        columns.resize_with(columns.len().max(at + 1), Column::default);
        columns[at].add(&piece.body()[value], piece);
    }
}

impl Column {
    fn add(&mut self, value: &[u8], piece: &Rc<Piece>) {
        if self.values.len() <= FEW_VALUES {
            let hash = shape::exact(value);
            match self.values.iter_mut().find(|(known, ..)| *known == hash) {
                Some((_, count, _)) => *count += 1,
                None => self.values.push((hash, 1, piece.clone())),
            }
        }
        // Digits among letters are an id.
        let is_number = !value.iter().skip_while(|it| it.is_ascii_digit()).any(u8::is_ascii_digit);
        let Some(number) = is_number.then(|| shape::quantity(value)).flatten() else { return };
        if self.largest.get(OUTLIERS).is_none_or(|(least, _)| number > *least) {
            let at = self.largest.partition_point(|(known, _)| *known >= number);
            self.largest.insert(at, (number, piece.clone()));
            self.largest.truncate(OUTLIERS + 1);
        }
    }

    fn exceptions(&self) -> Vec<(&Rc<Piece>, usize)> {
        if (2..=FEW_VALUES).contains(&self.values.len()) {
            return self.values.iter().map(|(_, count, piece)| (piece, *count)).collect();
        }
        let usual = self.largest.get(OUTLIERS).map_or(f32::MAX, |(number, _)| number.max(1.0));
        let outliers = self.largest.iter().filter(|(number, _)| *number / OUTLIER > usual);
        outliers.map(|(_, piece)| (piece, 1)).collect()
    }
}
