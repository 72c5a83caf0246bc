//! The latest input lines, which show where a run stopped even if a filter removed them.

use std::collections::VecDeque;

use crate::text::clip::clip;

/// How many lines come back, at most.
pub(super) const MAX_LINES: usize = 4;
const MAX_WIDTH: usize = 200;

#[derive(Default)]
pub(super) struct LastLines {
    /// Each line that is not blank, with its number.
    lines: VecDeque<(u64, Vec<u8>)>,
    /// The reader has something for the lines before this one.
    shown_until: u64,
}

impl LastLines {
    pub(super) fn push(&mut self, number: u64, text: &[u8]) {
        if text.trim_ascii_start().is_empty() {
            return;
        }
        let reused = if self.lines.len() == MAX_LINES { self.lines.pop_front() } else { None };
        let mut copy = reused.map(|(_, text)| text).unwrap_or_default();
        copy.clear();
        copy.extend_from_slice(&text[..text.len().min(2 * MAX_WIDTH)]);
        self.lines.push_back((number, copy));
    }

    pub(super) fn note_shown(&mut self, until: u64) {
        self.shown_until = self.shown_until.max(until);
    }

    pub(super) fn are_hidden(&self) -> bool {
        self.lines.back().is_some_and(|(number, _)| *number >= self.shown_until)
    }

    pub(super) fn hides_one_before(&self, end: u64) -> bool {
        self.lines.iter().any(|(number, _)| (self.shown_until..end).contains(number))
    }

    /// Up to `count` of the lines that came after all that is shown, within about `room` bytes.
    pub(super) fn take_hidden(&mut self, count: usize, mut room: usize) -> Vec<(u64, Vec<u8>)> {
        let mut hidden = Vec::new();
        for (number, mut text) in self.lines.drain(..).rev().take(count) {
            clip(&mut text, if hidden.is_empty() { MAX_WIDTH.min(room) } else { MAX_WIDTH });
            if number < self.shown_until || (text.len() >= room && !hidden.is_empty()) {
                break;
            }
            room = room.saturating_sub(text.len() + 1);
            hidden.insert(0, (number, text));
        }
        hidden
    }
}
