//! A row of the screen, and the line that it becomes.

#[derive(Debug, Default)]
pub(crate) struct Line {
    pub(crate) text: Vec<u8>,
    /// False for a piece of an overlong line, and for a last line that has no newline.
    pub(crate) ended: bool,
    /// How many carriage returns followed its text. They are not in `text`.
    pub(crate) returns: usize,
    /// Those alone ended it, and the text that came next did not replace it.
    pub(super) is_overrun: bool,
}

#[derive(Clone, Default)]
pub(super) struct ScreenRow {
    pub(super) text: Vec<u8>,
    pub(super) overwritten: bool,
    /// A carriage return came before its first text.
    pub(super) announced: bool,
    pub(super) returns: usize,
    pub(super) is_overrun: bool,
    /// It became a line at a pause, and has not changed since.
    pub(super) is_given: bool,
}

impl ScreenRow {
    /// Spaces that only wiped an earlier frame are not part of the line.
    pub(super) fn visible(&self) -> &[u8] {
        if self.overwritten { self.text.trim_ascii_end() } else { &self.text }
    }

    pub(super) fn settle(mut self, ended: bool) -> Line {
        self.text.truncate(self.visible().len());
        Line { text: self.text, ended, returns: self.returns, is_overrun: self.is_overrun }
    }
}
