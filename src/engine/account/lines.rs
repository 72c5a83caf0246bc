//! Sets of input lines.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashSet;
use smallvec::{SmallVec, smallvec};

use crate::text::shape;

/// The input lines that a record stands for, numbered from 0.
///
/// It cannot be cloned, so no line is ever counted twice. Lines that are thrown away without
/// reaching the [`Account`](super::account::Account) count as cut.
#[derive(Debug, Default)]
pub(crate) struct Lines {
    ranges: SmallVec<[Range<u64>; 1]>,
    /// Those that are the user's own text: each one's number, and its [`words`].
    values: SmallVec<[(u64, u64); 1]>,
}

/// A hash of all that a line says. Its indentation may be the tool's.
fn words(line: &[u8]) -> u64 {
    shape::exact(line.trim_ascii_start())
}

impl Lines {
    pub(crate) fn one(number: u64) -> Self {
        Self { ranges: smallvec![number..number + 1; 1], values: SmallVec::new() }
    }

    pub(crate) fn count(&self) -> u64 {
        self.ranges.iter().map(|range| range.end - range.start).sum()
    }

    pub(crate) fn ranges(&self) -> &[Range<u64>] {
        &self.ranges
    }

    pub(crate) fn numbers(&self) -> impl Iterator<Item = u64> {
        self.ranges.iter().flat_map(Range::clone)
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.values.extend(other.values);
        for range in other.ranges {
            match self.ranges.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => self.ranges.push(range),
            }
        }
    }

    /// Moves the lines out, leaving none.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::take(self)
    }

    /// One set for each line, in order.
    pub(crate) fn into_singles(self) -> impl Iterator<Item = Self> {
        self.ranges.into_iter().flatten().map(Self::one)
    }

    /// The memory that it takes.
    pub(crate) fn size(&self) -> usize {
        size_of_val(self.ranges()) + size_of_val(&self.values[..])
    }

    /// From now on, a single line counts as shown only where this text is.
    pub(crate) fn set_value(&mut self, text: &[u8]) {
        if self.count() == 1 {
            self.values = smallvec![(self.ranges[0].start, words(text))];
        }
    }

    pub(crate) fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    pub(crate) fn is_value(&self) -> bool {
        self.has_values() && self.count() == 1
    }

    /// Moves out the values that are not whole lines of the text, or all if none is printed.
    pub(crate) fn take_values_missing_from(&mut self, text: Option<&[u8]>) -> Self {
        let mut missing = Self::default();
        if let Some(text) = text.filter(|_| self.has_values()) {
            let mut shown: SmallVec<[_; 8]> = text.split_str("\n").map(words).collect();
            shown.sort_unstable();
            self.values.retain(|(_, value)| shown.binary_search(value).is_err());
        }
        if self.has_values() {
            let numbers: HashSet<_> = self.values.iter().map(|&(number, _)| number).collect();
            for line in self.take().into_singles() {
                let is_missing = numbers.contains(&line.ranges[0].start);
                if is_missing { missing.append(line) } else { self.append(line) }
            }
        }
        missing
    }
}

/// Sorts the ranges and joins those that touch.
pub(crate) fn normalise(ranges: &mut Vec<Range<u64>>) {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
}
