//! A row of the screen, and the line that it becomes.

#[derive(Debug)]
pub(crate) struct Line {
    pub(crate) text: Vec<u8>,
    /// False for a piece of an overlong line, and for a last line that has no newline.
    pub(crate) ended: bool,
    /// A carriage return stood before its newline, and is not in `text`.
    pub(crate) had_return: bool,
}

#[derive(Clone, Default)]
pub(super) struct ScreenRow {
    pub(super) text: Vec<u8>,
    pub(super) overwritten: bool,
    /// A carriage return came before its first text.
    pub(super) announced: bool,
    pub(super) had_return: bool,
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
        Line { text: self.text, ended, had_return: self.had_return }
    }
}
