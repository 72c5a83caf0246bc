//! Colours where the screen resolves no escapes: spelt out in a log, or painted on verbatim text.

use bstr::ByteSlice;

use super::ESC;

/// How git and GNU grep end a colour. Nearly all other programs, and so files, write `ESC[0m`.
const SHORT_RESET: &[u8] = b"\x1b[m";
const LONG_RESET: &[u8] = b"\x1b[0m";
/// grep follows each of its colours with this.
const CLEAR: &[u8] = b"\x1b[K";

const MAX_COLOUR_BYTES: usize = 64;

/// What follows the parameters and the `m` that `text` starts with.
fn after_parameters(text: &[u8]) -> Option<&[u8]> {
    let length = text.iter().take_while(|byte| byte.is_ascii_digit() || **byte == b';').count();
    text[length..].strip_prefix(b"m")
}

/// What follows the colour that `text` starts with, if that is of a usual length.
fn after_plain_colour(text: &[u8]) -> Option<&[u8]> {
    let rest = after_parameters(text.strip_prefix(b"\x1b[")?)?;
    (text.len() - rest.len() <= MAX_COLOUR_BYTES).then_some(rest)
}

/// The same, past the erasure that grep adds.
fn after_colour(text: &[u8]) -> Option<&[u8]> {
    let rest = after_plain_colour(text)?;
    Some(rest.strip_prefix(CLEAR).unwrap_or(rest))
}

/// Removes `^[[31m` and the like, which is how some CI services store a colour.
pub(super) fn remove_spelt(line: &mut Vec<u8>) {
    if memchr::memchr(b'^', line).is_none() {
        return;
    }
    let mut parts = line.split_str("^[[");
    let mut plain = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        match after_parameters(part).or_else(|| part.strip_prefix(b"K")) {
            Some(rest) => plain.extend(rest),
            None => plain.extend([b"^[[", part].concat()),
        }
    }
    *line = plain;
}

/// Removes the colours that a diff or a search added, and leaves the escapes of the files.
#[derive(Default)]
pub(super) struct Unpainter {
    /// The command was told to paint.
    expected: bool,
    /// How the tool ends a colour, once it has been seen to paint.
    reset: Option<&'static [u8]>,
    past_first_line: bool,
    in_hunk: bool,
}

impl Unpainter {
    pub(super) fn new(expected: bool) -> Self {
        Self { expected, ..Self::default() }
    }

    pub(super) fn apply(&mut self, line: &mut Vec<u8>) {
        if self.reset.is_none() && (self.expected || line.first() == Some(&ESC)) {
            self.reset = self.recognise(line);
        }
        self.past_first_line = true;
        let Some(reset) = self.reset else { return };
        let first = after_colour(line).unwrap_or(line);
        self.in_hunk = first.starts_with(b"@@")
            || (self.in_hunk && matches!(first, [] | [b'+' | b'-' | b' ' | b'\\' | b'\r', ..]));
        *line = if self.in_hunk && !first.starts_with(b"@@") {
            unpaint_source(line, reset)
        } else {
            unpaint_fields(line, reset)
        };
    }

    /// A setting such as `color.ui` can turn colours on too, so the tool's own fields tell.
    fn recognise(&self, line: &[u8]) -> Option<&'static [u8]> {
        let reset = [SHORT_RESET, LONG_RESET].into_iter().find(|reset| line.contains_str(reset))?;
        let is_header = after_colour(line).is_some_and(|rest| rest.starts_with(b"diff --"));
        // A line number, a commit or a file name. ripgrep resets before it paints.
        let opening = if reset == SHORT_RESET { Some(line) } else { line.strip_prefix(reset) };
        let is_field = opening.is_some_and(|opening| {
            ["\x1b[32m", "\x1b[33m", "\x1b[35m"]
                .iter()
                .any(|colour| opening.starts_with_str(colour))
        });
        (self.expected || is_header || (is_field && !self.past_first_line)).then_some(reset)
    }
}

/// In a hunk, the tool's colours come at the start of the line and after each of its resets, and
/// those come before another colour or at the end.
fn unpaint_source(line: &[u8], reset: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(line.len());
    let mut rest = after_colour(line).unwrap_or(line);
    while let Some((before, after)) = rest.split_once_str(reset) {
        plain.extend(before);
        // git paints an added line's sign apart from its text, and leaves the indent plain.
        let is_sign = matches!(plain[..], [b'+' | b'-']);
        let indent = if is_sign { after.len() - after.trim_ascii_start().len() } else { 0 };
        plain.extend(&after[..indent]);
        rest = &after[indent..];
        if let Some(painted) = after_colour(rest).filter(|_| !rest.starts_with(reset)) {
            rest = painted;
        } else if !is_sign && !matches!(rest, b"" | b"\r") {
            plain.extend(reset);
        }
    }
    plain.extend(rest);
    plain
}

/// Elsewhere each reset goes, with the colours that came last before it.
fn unpaint_fields(line: &[u8], reset: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(line.len());
    let mut rest = line;
    while let Some((field, after)) = rest.split_once_str(reset) {
        let mut colours = field
            .rfind_iter("\x1b[")
            .filter_map(|start| Some(start..field.len() - after_colour(&field[start..])?.len()));
        let mut painted =
            colours.next().filter(|last| !field[last.start..].starts_with(LONG_RESET));
        // ripgrep writes weight and colour apart.
        if reset == LONG_RESET
            && let Some(painted) = &mut painted
        {
            painted.start = colours
                .find(|colour| colour.end == painted.start)
                .map_or(painted.start, |colour| colour.start);
        }
        let painted = painted.unwrap_or_default();
        plain.extend(&field[..painted.start]);
        plain.extend(&field[painted.end..]);
        rest = after.strip_prefix(CLEAR).unwrap_or(after);
    }
    plain.extend(rest);
    plain
}
