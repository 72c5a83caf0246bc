//! An unfinished line that was shown early, because the command went quiet in the middle of it.

use super::Pause;
use crate::text::clip::clip;

const MAX_WIDTH: usize = 2000;

#[derive(Default)]
pub(super) struct OpenLine {
    shown: Vec<u8>,
}

/// Whether a command that stopped at this unfinished line seems to be waiting for an answer.
pub(crate) fn is_prompt(line: &[u8]) -> bool {
    let question = line.trim_ascii_end();
    let is_percentage = question.ends_with(b"%]") || question.ends_with(b"%)");
    !is_percentage
        && (matches!(question.last(), Some(b'?' | b':' | b'>'))
            || [b"] ", b") ", b"$ "].iter().any(|ending| line.ends_with(*ending)))
}

impl OpenLine {
    /// Whether `line` is the shown one, perhaps grown.
    fn is_continued_by(&self, line: &[u8]) -> bool {
        !self.shown.is_empty() && line.starts_with(&self.shown)
    }

    fn is_shown(&self) -> bool {
        !self.shown.is_empty()
    }

    /// What to print of the unfinished `line` at this pause. A tool's unfinished lines are nearly
    /// always progress, but an unknown program's `may_be_news`.
    pub(super) fn offer(&mut self, mut line: Vec<u8>, pause: Pause, may_be_news: bool) -> Vec<u8> {
        if clip(&mut line, MAX_WIDTH) > 0 {
            line.truncate(line.len() - "...".len());
        }
        let is_prompt = pause.is_quiet() && is_prompt(&line);
        let is_news = may_be_news && pause.is_quiet() && !self.is_shown();
        let mut text = Vec::new();
        if !line.is_empty() && (is_prompt || is_news || pause >= Pause::Stalled) {
            self.show(line, &mut text);
        }
        text
    }

    fn show(&mut self, line: Vec<u8>, out: &mut Vec<u8>) {
        if !self.is_continued_by(&line) {
            self.close(out);
        }
        out.extend(&line[self.shown.len()..]);
        self.shown = line;
    }

    /// Leaves the cursor at the start of an empty row.
    pub(super) fn close(&mut self, out: &mut Vec<u8>) {
        if self.is_shown() {
            out.push(b'\n');
        }
        *self = Self::default();
    }

    /// If `line` continues the shown one, removes what was shown from it. Says whether the rest
    /// should be printed at once, which it should not if it is long enough to need the budget.
    pub(super) fn complete(&mut self, line: &mut Vec<u8>) -> bool {
        let is_continued = self.is_continued_by(line);
        if is_continued {
            line.drain(..std::mem::take(self).shown.len());
        }
        is_continued && line.len() <= MAX_WIDTH
    }
}
