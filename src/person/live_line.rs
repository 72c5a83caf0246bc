//! The bottom row, which shows where a slow command is and is wiped before any other text.

use std::env;
use std::time::{Duration, Instant};

use bstr::ByteSlice;

use super::Display;
use crate::language::view::View;
use crate::screen::{Styled, length_within};
use crate::sys::os;

/// A command that ends sooner would only flicker.
const FIRST_DRAW: Duration = Duration::from_millis(200);
const BETWEEN_DRAWS: Duration = Duration::from_millis(40);
/// Return to the first column and clear the row.
const WIPE: &[u8] = b"\r\x1b[K";

pub(crate) struct LiveLine {
    /// `None` on a terminal that cannot clear a row.
    next_draw: Option<Instant>,
    /// The latest finished line, until compact text is printed.
    last_finished: Styled,
    /// The latest match of the view's `meter`.
    meter: Styled,
    shown: Vec<u8>,
}

impl LiveLine {
    pub(crate) fn new() -> Self {
        let can_wipe = env::var_os("TERM").is_some_and(|name| name != "dumb");
        Self {
            next_draw: can_wipe.then(|| Instant::now() + FIRST_DRAW),
            last_finished: Styled::default(),
            meter: Styled::default(),
            shown: Vec::new(),
        }
    }

    pub(crate) fn note_finished(&mut self, line: Styled, view: &View) {
        if let Some(found) = view.meter.as_ref().and_then(|meter| meter.0.find(&line.text)) {
            self.meter = line.slice(found.range());
        }
        if !line.text.trim_ascii().is_empty() {
            self.last_finished = line;
        }
    }

    pub(crate) fn is_due(&self) -> bool {
        // In the background, the row is the shell's.
        self.next_draw.is_some_and(|due| due <= Instant::now()) && !os::is_in_background()
    }

    /// Writes only when the text has changed, so that what a person is typing stays.
    pub(crate) fn draw(&mut self, open_line: &Styled, display: Display, out: &mut Vec<u8>) {
        self.next_draw = Some(Instant::now() + BETWEEN_DRAWS);
        let mut line = Styled::default();
        if open_line.text.trim_ascii().is_empty() {
            line.push(&self.last_finished);
        } else {
            if !self.meter.text.is_empty() {
                line.push(&self.meter);
                line.push(&Styled::plain(b" "));
            }
            line.push(open_line);
        }
        // Only one row can be wiped, and some terminals wrap as soon as it is full.
        line.text = line.text.replace("\t", " ");
        let length = length_within(&line.text, display.columns - 1);
        let mut row = Vec::new();
        line.slice(0..length).write(display.in_colour, &mut row);
        if row != self.shown {
            self.clear(out);
            out.extend(&row);
            self.shown = row;
        }
    }

    /// Makes way for text that stays.
    pub(crate) fn wipe(&mut self, out: &mut Vec<u8>) {
        self.clear(out);
        self.last_finished = Styled::default();
    }

    fn clear(&mut self, out: &mut Vec<u8>) {
        if !self.shown.is_empty() {
            self.shown.clear();
            out.extend(WIPE);
        }
    }
}
