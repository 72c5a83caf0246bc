//! Sets of input lines.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

/// The input lines that a record stands for, numbered from 0.
///
/// It cannot be cloned, so no line is ever counted twice. Lines that are thrown away without
/// reaching the [`Account`](super::account::Account) count as cut.
#[derive(Debug, Default)]
pub(crate) struct Lines(SmallVec<[Range<u64>; 1]>);

impl Lines {
    pub(crate) fn one(number: u64) -> Self {
        Self(smallvec![number..number + 1; 1])
    }

    pub(crate) fn count(&self) -> u64 {
        self.0.iter().map(|range| range.end - range.start).sum()
    }

    pub(crate) fn ranges(&self) -> &[Range<u64>] {
        &self.0
    }

    pub(crate) fn numbers(&self) -> impl Iterator<Item = u64> {
        self.0.iter().flat_map(Range::clone)
    }

    pub(crate) fn append(&mut self, other: Self) {
        for range in other.0 {
            match self.0.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => self.0.push(range),
            }
        }
    }

    /// Moves the lines out, leaving none.
    pub(crate) fn take(&mut self) -> Self {
        std::mem::take(self)
    }

    /// One set for each line, in order.
    pub(crate) fn into_singles(self) -> impl Iterator<Item = Self> {
        self.0.into_iter().flatten().map(Self::one)
    }

    /// The memory that the ranges take.
    pub(crate) fn size(&self) -> usize {
        size_of_val(self.ranges())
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
