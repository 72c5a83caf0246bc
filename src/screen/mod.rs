//! Terminal bytes in, settled lines out. Pure.
//!
//! Text never goes through the escape parser, so invalid UTF-8 comes out as it went in.

mod colour;
mod erased;
mod escape;
mod frame;
mod padding;
mod row;
mod sniff;
mod styled;
mod width;
mod window;

use std::ops::Range;
use std::{iter, mem};

use serde::{Deserialize, Serialize};

use colour::Unpainter;
use escape::{Advance, Control, Escape};
pub(crate) use row::Line;
pub(crate) use sniff::{SNIFF_BYTES, is_binary};
pub(crate) use styled::Styled;
pub(crate) use width::{columns, length_within};
pub(crate) use window::LONGEST_LINE;
use window::Window;

/// The width of the PTY when no person is watching. Nothing that was measured cuts lines at it.
pub(crate) const WIDE: u16 = 1000;

const ESC: u8 = 0x1b;

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// Only split into lines: for text that may be copied into an edit. Colours go only if they
    /// are seen to be the tool's own.
    #[default]
    Verbatim,
    /// As `Verbatim`, from a command that was told to use colours.
    Painted,
    /// Resolve escapes and redraws, and keep every other byte.
    Exact,
    /// As `Exact`, but every line ends in a plain newline, and bells and the like go.
    Terminal,
    /// As `Terminal`, and remove colours that are spelt `^[[31m`.
    Log,
    /// As `Log`, and squeeze what pads a line to [`WIDE`] columns.
    #[serde(rename = "wide")]
    WideTerminal,
}

pub(crate) struct Screen {
    mode: Mode,
    window: Window,
    escape: Escape,
    unpainter: Unpainter,
}

impl Screen {
    pub(crate) fn new(mode: Mode) -> Self {
        let unpainter = Unpainter::new(mode == Mode::Painted);
        Self { mode, window: Window::new(mode), escape: Escape::default(), unpainter }
    }

    /// The lines that come out do not depend on how the bytes are split between calls.
    pub(crate) fn feed(&mut self, mut bytes: &[u8]) {
        while let Some((&byte, rest)) = bytes.split_first() {
            if self.escape.is_open() {
                match self.escape.advance(byte) {
                    Advance::More => {}
                    Advance::Done(action) => self.window.apply(action),
                    Advance::Stray(text) => self.feed(&text),
                }
                bytes = rest;
                continue;
            }
            let length = match self.mode {
                Mode::Verbatim | Mode::Painted => {
                    memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())
                }
                _ => text_length(bytes),
            };
            self.window.write(&bytes[..length]);
            let Some(&control) = bytes.get(length) else { return };
            self.control(control);
            bytes = &bytes[length + 1..];
        }
    }

    fn control(&mut self, byte: u8) {
        match byte {
            b'\n' => self.window.line_feed(),
            b'\r' => self.window.carriage_return(),
            0x08 => self.window.apply(Control::Back(1)),
            ESC => self.escape.open(),
            0x00 | 0x07 | 0x0e | 0x0f if self.mode != Mode::Exact => {}
            _ => self.window.write(&[byte]),
        }
    }

    /// Takes the lines that have settled.
    pub(crate) fn lines(&mut self) -> impl Iterator<Item = Line> {
        iter::from_fn(|| self.next_line())
    }

    /// Takes the first of those.
    pub(crate) fn next_line(&mut self) -> Option<Line> {
        let mut line = self.window.next_settled()?;
        match self.mode {
            Mode::Verbatim | Mode::Painted => self.unpainter.apply(&mut line.text),
            Mode::Exact => {
                line.text.extend(iter::repeat_n(b'\r', mem::take(&mut line.returns)));
                line.ended &= !line.is_overrun;
            }
            Mode::Terminal => {}
            Mode::Log => colour::remove_spelt(&mut line.text),
            Mode::WideTerminal => {
                colour::remove_spelt(&mut line.text);
                padding::squeeze(&mut line.text);
            }
        }
        Some(line)
    }

    /// Settles the finished lines, except those that the program keeps redrawing.
    pub(crate) fn settle_still(&mut self) {
        self.window.give_still();
    }

    /// Settles every finished line. After either, a row that is rewritten comes as a new line.
    pub(crate) fn settle_all(&mut self) {
        self.window.give_finished();
    }

    /// Settles everything, a last line without a newline too.
    pub(crate) fn finish(&mut self) {
        let stray = self.escape.abandon();
        self.feed(&stray);
        self.window.finish();
    }

    /// Where these lines may lie when the same bytes are read without pauses, as recall reads them.
    pub(crate) fn unpaused(&self, lines: Range<u64>) -> Range<u64> {
        lines.start.saturating_sub(self.window.drift as u64)..lines.end
    }

    /// The unfinished last line, once all before it has settled.
    pub(crate) fn open_line(&self) -> Vec<u8> {
        let mut text = self.window.open_line().to_vec();
        if self.mode == Mode::WideTerminal {
            padding::squeeze(&mut text);
        }
        text
    }
}

/// How many bytes come before the first that acts on the screen.
fn text_length(bytes: &[u8]) -> usize {
    let is_text = |&byte: &u8| byte >= b' ' || byte == b'\t';
    // With no early exit inside it, a block is tested in one step.
    let is_all_text = |block: &&[u8; 16]| block.iter().fold(true, |all, byte| all & is_text(byte));
    let start = 16 * bytes.as_chunks().0.iter().take_while(is_all_text).count();
    start + bytes[start..].iter().take_while(|byte| is_text(byte)).count()
}

#[cfg(test)]
mod tests;
