//! Signs of life: the line at which a command has stalled, and a running server's new errors.

use std::mem;

use bstr::ByteSlice;
use foldhash::HashSet;

use super::Pause;
use crate::text::clip::clip;
use crate::text::severity::{self, Severity};
use crate::text::{shape, trace};

/// The latest input is kept up to this size. Errors in a faster flood wait for the report.
const MAX_UNREAD: usize = 256 << 10;
/// Enough for a message and its innermost frames.
const ERROR_LINES: usize = 4;
const MAX_WIDTH: usize = 160;
/// Past this many kinds of error, a sign of one more would tell little.
const MAX_KINDS: usize = 1000;

/// The part of a budget that is set aside for signs, so that they take nothing from the report.
pub(super) fn share(budget: usize) -> usize {
    (budget / 8).min(1000)
}

#[derive(Default)]
pub(super) struct Life {
    /// The lines that no sign has been looked for in.
    unread: Vec<u8>,
    /// The first line, which says what has started, unless the reader has seen it.
    first: Option<Vec<u8>>,
    /// The latest line that is not blank, until a sign has shown it.
    last: Vec<u8>,
    /// The unfinished line that the latest sign showed.
    unfinished: Vec<u8>,
    errors: HashSet<u64>,
    stalls: usize,
    pub(super) printed: usize,
}

impl Life {
    pub(super) fn push(&mut self, line: &[u8]) {
        if line.trim_ascii().is_empty() {
            return;
        }
        if self.unread.len() > MAX_UNREAD {
            self.unread.clear();
        }
        self.last.clear();
        self.last.extend(&line[..line.len().min(2 * MAX_WIDTH)]);
        self.first.get_or_insert_with(|| self.last.clone());
        self.unread.extend(&self.last);
        self.unread.push(b'\n');
    }

    /// The reader has seen the text so far.
    pub(super) fn note_shown(&mut self) {
        self.unread.clear();
        self.last.clear();
        self.first = Some(Vec::new());
    }

    /// For a log that began too fast to be shown as it came: its first line and its latest.
    pub(super) fn outline(&self) -> Vec<u8> {
        self.first
            .iter()
            .chain([&self.last])
            .filter(|it| !it.is_empty())
            .flat_map(|it| bracketed(it))
            .collect()
    }

    /// The sign that is due at this pause, if any.
    pub(super) fn sign(&mut self, pause: Pause, is_log: bool, open_line: &[u8]) -> Vec<u8> {
        let unread = mem::take(&mut self.unread);
        let mut lines = if is_log { self.new_errors(&unread) } else { Vec::new() };
        // A slow test suite stalls often, and the stall that matters lasts until it is idle.
        self.stalls += usize::from(pause == Pause::Stalled);
        let is_due =
            pause == Pause::Idle || (pause == Pause::Stalled && self.stalls.is_power_of_two());
        let last = if is_due { mem::take(&mut self.last) } else { Vec::new() };
        if !last.is_empty() && lines.last() != Some(&&*last) {
            lines.push(&last);
        }
        if is_due && !open_line.trim_ascii().is_empty() && open_line != self.unfinished {
            self.unfinished = open_line.into();
            lines.push(open_line);
        }
        lines.into_iter().flat_map(bracketed).collect()
    }

    /// Each error of a new kind, with the first lines that are indented under it.
    fn new_errors<'a>(&mut self, text: &'a [u8]) -> Vec<&'a [u8]> {
        let (mut shown, mut spare_lines) = (Vec::new(), 0);
        for line in text.lines().filter(|line| !line.is_empty()) {
            let is_error = severity::of(line) >= Severity::Error && !trace::opens_traceback(line);
            if is_error && self.errors.len() < MAX_KINDS && self.errors.insert(shape::family(line))
            {
                spare_lines = ERROR_LINES;
            } else if !line[0].is_ascii_whitespace() {
                spare_lines = 0;
            }
            if spare_lines > 0 && shown.len() < 2 * ERROR_LINES {
                shown.push(line);
                spare_lines -= 1;
            }
        }
        shown
    }
}

fn bracketed(line: &[u8]) -> Vec<u8> {
    let mut text = line.trim_ascii().to_vec();
    clip(&mut text, MAX_WIDTH);
    [b"[running: ", &*text, b"]\n"].concat()
}
