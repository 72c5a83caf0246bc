//! What became of every input line. Markers, recall and `filters explain` all read this.
//!
//! A line is *settled* once it has been shown, dropped as noise or folded into a count. Whatever
//! is not settled when its text is printed has been cut, so a stage cannot lose a line unannounced.

pub(crate) mod explain;
pub(super) mod lines;
pub(crate) mod marker;
pub(super) mod tally;

use std::ops::Range;

use crate::language::library::Origin;
use explain::{Fate, Trace};
use lines::Lines;
use marker::Cut;

/// Past this many ranges some are forgotten, and `raw --cut` prints a few lines too many.
const MAX_RANGES: usize = 16 << 10;

#[derive(Default)]
pub(crate) struct Account {
    /// The lines since the last [`close`](Self::close).
    open: Range<u64>,
    settled: Vec<Range<u64>>,
    settled_count: u64,
    /// Of the open lines that are not settled, those that are shown in part.
    clipped: Cut,
    /// What the closed parts of the output have left out.
    cut: Cut,
    left_out: Vec<Range<u64>>,
    pub(crate) trace: Option<Box<Trace>>,
}

impl Account {
    /// Enters the next input line, and returns its number.
    pub(crate) fn enter(&mut self, text: &[u8]) -> u64 {
        if let Some(trace) = &mut self.trace {
            trace.enter(text);
        }
        self.open.end += 1;
        self.open.end - 1
    }

    /// The lines are noise, or a printed count stands for them.
    pub(crate) fn remove(&mut self, lines: Lines, fate: Fate, origin: Origin) {
        self.note(&lines, fate, origin);
        self.settle(&lines);
    }

    /// The lines reach the reader, as they came or folded.
    pub(crate) fn show(&mut self, lines: &Lines) {
        if let Some(trace) = &mut self.trace {
            trace.show(lines);
        }
        self.settle(lines);
    }

    /// The lines are shown without `bytes` of their text.
    pub(crate) fn clip(&mut self, lines: &Lines, bytes: usize) {
        self.clipped.lines += lines.count();
        self.clipped.bytes += bytes as u64;
    }

    /// Tells `filters explain` what a rule did. It changes no count.
    pub(crate) fn note(&mut self, lines: &Lines, fate: Fate, origin: Origin) {
        if let Some(trace) = &mut self.trace {
            trace.note(lines, fate, origin);
        }
    }

    fn settle(&mut self, lines: &Lines) {
        self.settled_count += lines.count();
        for range in lines.ranges() {
            match self.settled.last_mut() {
                Some(last) if last.end == range.start => last.end = range.end,
                _ => self.settled.push(range.clone()),
            }
        }
        if self.settled.len() > 2 * MAX_RANGES {
            lines::normalise(&mut self.settled);
            self.settled.truncate(MAX_RANGES);
        }
    }

    /// What closing now would add to the cut.
    pub(crate) fn open_cut(&self) -> Cut {
        self.open_cut_less(0)
    }

    fn open_cut_less(&self, shown: u64) -> Cut {
        let unsettled =
            (self.open.end - self.open.start).saturating_sub(self.settled_count + shown);
        Cut { lines: unsettled.saturating_sub(self.clipped.lines), bytes: self.clipped.bytes }
    }

    /// Everything that the reader has not been shown so far.
    pub(crate) fn total_cut(&self) -> Cut {
        self.cut + self.open_cut()
    }

    /// As `total_cut`, supposing that so many more lines are shown.
    pub(crate) fn total_cut_less(&self, shown: u64) -> Cut {
        self.cut + self.open_cut_less(shown)
    }

    /// What is cut for good.
    pub(crate) fn closed_cut(&self) -> Cut {
        self.cut
    }

    /// The text for all lines before this one has been printed.
    pub(crate) fn first_open_line(&self) -> u64 {
        self.open.start
    }

    pub(crate) fn line_count(&self) -> u64 {
        self.open.end
    }

    /// The text for the open lines has been printed. Those that it does not stand for are cut.
    pub(crate) fn close(&mut self) {
        self.cut = self.total_cut();
        lines::normalise(&mut self.settled);
        let mut next = self.open.start;
        for range in self.settled.iter().cloned().chain([self.open.end..self.open.end; 1]) {
            let is_full = self.left_out.len() >= MAX_RANGES;
            match self.left_out.last_mut() {
                _ if range.start <= next => {}
                Some(last) if is_full || last.end == next => last.end = range.start,
                _ => self.left_out.push(next..range.start),
            }
            next = next.max(range.end);
        }
        self.reopen();
    }

    /// The open lines have been printed as they came, whatever the stages made of them.
    pub(crate) fn close_plain(&mut self) {
        if let Some(trace) = &mut self.trace {
            trace.show_plain(self.open.clone());
        }
        self.reopen();
    }

    fn reopen(&mut self) {
        self.open.start = self.open.end;
        self.settled.clear();
        self.settled_count = 0;
        self.clipped = Cut::default();
    }

    pub(crate) fn left_out(&self) -> Vec<Range<u64>> {
        self.left_out.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_nobody_accounts_for_is_cut() {
        let mut account = Account::default();
        let mut lines: Vec<_> = (0..6).map(|_| Lines::one(account.enter(b""))).collect();
        account.show(&lines[4]);
        account.remove(lines[1].take(), Fate::Dropped, Origin::default());
        account.clip(&lines[5], 900);
        account.close();
        assert_eq!(account.total_cut(), Cut { lines: 3, bytes: 900 });
        assert_eq!(account.left_out(), [0..1, 2..4, 5..6]);
    }
}
