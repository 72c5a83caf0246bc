//! The views of a terminal: compact text with colour, columns and a live line.

mod layout;
mod live_line;
mod originals;
mod paint;
pub(crate) mod table;
#[cfg(test)]
mod tests;

use std::io;

use bstr::ByteSlice;

use crate::language::view::View;
use crate::sys::os;
pub(crate) use live_line::LiveLine;
pub(crate) use originals::Originals;

/// What the terminal can show.
#[derive(Clone, Copy)]
pub(crate) struct Display {
    columns: usize,
    in_colour: bool,
}

impl Display {
    /// Asked each time, since the window may be resized.
    pub(crate) fn of_stdout() -> Self {
        let columns = os::columns();
        Self {
            columns: if columns == 0 { usize::MAX } else { columns },
            in_colour: anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never,
        }
    }
}

/// Compact lines, as the terminal gets them.
pub(crate) fn render(
    text: &[u8],
    view: &View,
    originals: &mut Originals,
    display: Display,
) -> Vec<u8> {
    let lines = text.strip_suffix(b"\n").unwrap_or(text).split_str("\n");
    let painted = lines.map(|line| paint::line(line, view, originals)).collect();
    originals.forget_if_full();
    let mut out = Vec::new();
    for row in layout::rows(painted, display.columns) {
        row.write(display.in_colour, &mut out);
        out.push(b'\n');
    }
    out
}
