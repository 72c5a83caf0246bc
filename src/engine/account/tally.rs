//! How much text went in and came out.

use std::ops::Range;

use super::marker::Cut;
use crate::engine::Results;

/// More than any agent shows of one command.
const KEPT_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tally {
    /// What a reader would have got without tokcut: the settled lines, less width padding and
    /// terminal-only progress.
    pub(crate) baseline: Extent,
    pub(crate) printed: Extent,
    pub(crate) cut: Cut,
    /// The input lines that the markers stand for, numbered from 0.
    pub(crate) left_out: Vec<Range<u64>>,
    /// Those of a test run that reached its end.
    pub(crate) results: Option<Results>,
    /// The id that a marker gave for `tokcut raw`.
    pub(crate) saved_as: Option<String>,
}

/// The start of a text, and the size of all of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Extent {
    pub(crate) start: Vec<u8>,
    pub(crate) bytes: usize,
    pub(crate) ends_mid_line: bool,
}

impl Extent {
    pub(crate) fn add(&mut self, text: &[u8]) {
        if let Some(&last) = text.last() {
            self.ends_mid_line = last != b'\n';
        }
        self.bytes = self.bytes.saturating_add(text.len());
        self.start.extend_from_slice(&text[..text.len().min(KEPT_BYTES - self.start.len())]);
    }
}
