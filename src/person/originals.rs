//! The lines as the command coloured them, so that text which survives compaction keeps its colours.

use std::collections::VecDeque;

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::screen::Styled;

/// Past this, lines lose their colours rather than fill the memory.
const MAX_BYTES: usize = 16 << 20;
/// What a line takes beside its bytes.
const LINE_OVERHEAD: usize = 200;
/// Dropped lines are never taken, and many may end in the same word.
const MAX_SEARCHED: usize = 1000;
/// No colour needs more sequences than fit in this.
const MAX_CARRIED_BYTES: usize = 64;

#[derive(Default)]
pub(crate) struct Originals {
    by_last_word: HashMap<Vec<u8>, VecDeque<Styled>>,
    bytes: usize,
    /// The colours that the last line left on.
    carried: Vec<u8>,
}

impl Originals {
    pub(crate) fn add(&mut self, written: &[u8]) -> Styled {
        let line = Styled::parse(&[&self.carried, written].concat());
        self.carried = line.colours_at_end();
        if self.carried.len() > MAX_CARRIED_BYTES {
            self.carried.clear();
        }
        if self.bytes < MAX_BYTES {
            self.bytes += written.len() + LINE_OVERHEAD;
            let lines = self.by_last_word.entry(last_word(&line.text).into()).or_default();
            lines.push_back(line.clone());
        }
        line
    }

    /// The earliest line that is just this text.
    pub(crate) fn take_line(&mut self, text: &[u8]) -> Option<Styled> {
        self.take(text, <[u8]>::is_empty)
    }

    /// These words, from the earliest line that ends with them. A line is used once, so a name
    /// that is listed twice gets each of its colours in turn.
    pub(crate) fn take_ending(&mut self, text: &[u8]) -> Option<Styled> {
        self.take(text, |before| before.last().is_none_or(u8::is_ascii_whitespace))
    }

    fn take(&mut self, text: &[u8], may_precede: impl Fn(&[u8]) -> bool) -> Option<Styled> {
        let lines = self.by_last_word.get_mut(last_word(text))?;
        let fits = |line: &Styled| line.text.strip_suffix(text).is_some_and(&may_precede);
        let line = lines.remove(lines.iter().take(MAX_SEARCHED).position(fits)?)?;
        Some(line.slice(line.text.len() - text.len()..line.text.len()))
    }

    /// To be called when the engine has just released what it held.
    pub(crate) fn forget_if_full(&mut self) {
        if self.bytes > MAX_BYTES / 2 {
            (self.by_last_word, self.bytes) = Default::default();
        }
    }
}

fn last_word(text: &[u8]) -> &[u8] {
    let text = text.trim_ascii_end();
    &text[text.rfind_byteset(b" \t").map_or(0, |at| at + 1)..]
}
