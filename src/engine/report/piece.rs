//! A *piece* is what the report shows or leaves out as one: a line, or a failure. Each knows the
//! heading that it stands under, so that it is never shown under another.

use std::cell::Cell;
use std::mem;
use std::rc::Rc;

use bstr::ByteSlice;

use crate::engine::account::lines::Lines;
use crate::engine::record::{Priority, Record, Role};
use crate::language::Purpose;
use crate::text::clip::clip_middle;
use crate::text::severity::{self, Severity};
use crate::text::shape;

/// Lines nested deeper than this bring only their outer headings.
const MAX_HEADINGS: usize = 6;

#[derive(Default)]
pub(super) struct Piece {
    /// Its position among the pieces.
    pub(super) number: u64,
    /// How many pieces that are not blank came before it. Only those leave a gap when cut.
    pub(super) non_blank_before: u64,
    pub(super) text: Vec<u8>,
    /// How many bytes were clipped off it.
    pub(super) lost: usize,
    /// Where the text starts, after a timestamp or a service's name.
    margin: usize,
    /// Its indentation; negative for a heading that a filter has marked.
    pub(super) depth: i32,
    pub(super) heading: Option<Rc<Piece>>,
    /// The input lines that count as shown if the pieces from `first_of_lines` to this one are.
    pub(super) lines: Lines,
    pub(super) first_of_lines: u64,
    pub(super) role: Role,
    /// It is not indented under its heading, which therefore has to be repeated after a gap.
    pub(super) repeats_heading: bool,
    pub(super) is_blank: bool,
    pub(super) is_finding: bool,
    /// It heads findings, so it is shown with one of them or not at all.
    pub(super) heads_findings: Cell<bool>,
    pub(super) severity: Severity,
    /// 0 for a line that is not judged.
    pub(super) shape: u64,
    pub(super) family: u64,
}

impl Piece {
    pub(super) fn cost(&self) -> usize {
        self.text.len() + 1
    }

    pub(super) fn body(&self) -> &[u8] {
        &self.text[self.margin..]
    }

    pub(super) fn is_pinned(&self) -> bool {
        self.role.priority == Priority::Pinned
    }

    /// The heading to print again when a gap comes just before it.
    pub(super) fn repeated_heading(&self) -> Option<&Self> {
        self.heading.as_deref().filter(|_| self.repeats_heading)
    }

    pub(super) fn non_blank_after(&self) -> u64 {
        self.non_blank_before + u64::from(!self.is_blank)
    }

    /// The piece, then its headings from the nearest outwards.
    pub(super) fn with_headings(self: &Rc<Self>) -> impl Iterator<Item = &Rc<Self>> {
        std::iter::successors(Some(self), |piece| piece.heading.as_ref())
    }
}

pub(super) struct Splitter {
    /// Longer lines are clipped.
    width: usize,
    purpose: Purpose,
    count: u64,
    pub(super) non_blank_count: u64,
    /// The headings that the next piece may stand under, outermost first.
    headings: Vec<Rc<Piece>>,
}

impl Splitter {
    pub(super) fn new(budget: usize, purpose: Purpose) -> Self {
        // One line must leave room for others, less so where it was asked for.
        let width = budget / if purpose == Purpose::Read { 2 } else { 4 };
        Self { width, purpose, count: 0, non_blank_count: 0, headings: Vec::new() }
    }

    /// The place of a failing test or a diagnostic. Its text is decided when it is picked.
    pub(super) fn place_for(&mut self, lines: Lines) -> Rc<Piece> {
        let first_of_lines = self.count;
        let piece =
            self.enter(Piece { lines, first_of_lines, is_finding: true, ..Piece::default() });
        piece.with_headings().for_each(|heading| heading.heads_findings.set(true));
        piece
    }

    /// Takes the record's text and lines, and gives a piece for each line of that text.
    pub(super) fn split(&mut self, record: &mut Record, mut take: impl FnMut(Rc<Piece>)) {
        let (text, lines) = (mem::take(&mut record.text), record.lines.take());
        let first = self.count;
        if memchr::memchr(b'\n', &text).is_none() {
            return take(self.piece(text, lines, first, None, record));
        }
        // Where the lines can be matched up, less a heading, a piece stands for its own. Otherwise
        // the last piece stands for all, provided that the others are shown too.
        let count = text.find_iter("\n").count() as u64 + 1;
        let unmatched = count.checked_sub(lines.count()).filter(|&extra| extra <= 1);
        let (mut all, singles) =
            if unmatched.is_some() { (Lines::default(), lines) } else { (lines, Lines::default()) };
        let mut singles = singles.into_singles();
        let mut above = None;
        for (at, line) in (0..).zip(text.split_str("\n")) {
            let (lines, first) = match unmatched {
                Some(extra) if at >= extra => (singles.next().unwrap_or_default(), self.count),
                None if at + 1 == count => (all.take(), first),
                _ => (Lines::default(), self.count),
            };
            let piece = self.piece(line.into(), lines, first, above, record);
            above.get_or_insert(piece.depth);
            take(piece);
        }
    }

    /// `above` is the depth of the record's first line, which heads its others.
    fn piece(
        &mut self,
        mut text: Vec<u8>,
        lines: Lines,
        first_of_lines: u64,
        above: Option<i32>,
        record: &Record,
    ) -> Rc<Piece> {
        let role = record.role;
        let lost = clip_middle(&mut text, self.width);
        let margin = if role.in_diff { 0 } else { margin(&text) };
        let body = &text[margin..];
        let indentation = body.iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
        let is_blank = indentation == body.len() && !role.in_diff;
        let depth = match above {
            None if role.heading > 0 => i32::from(role.heading) - 256,
            _ if role.in_diff => 0,
            None => indentation as i32,
            Some(above) => above.max(0) + 1 + indentation as i32,
        };
        let is_judged = !is_blank
            && !role.in_diff
            && role.priority != Priority::Minor
            && (self.purpose == Purpose::Build || !record.recognised);
        let (severity, shape, family) = match is_judged {
            true => (severity::of(body), shape::of(body), shape::family(body)),
            false => (Severity::Plain, 0, 0),
        };
        let repeats_heading = above.is_some() && indentation == 0 && record.place().is_some();
        self.enter(Piece {
            text,
            lost,
            margin,
            depth,
            lines,
            first_of_lines,
            role,
            repeats_heading,
            is_blank,
            severity,
            shape,
            family,
            ..Piece::default()
        })
    }

    /// Gives the piece its number and its heading.
    fn enter(&mut self, piece: Piece) -> Rc<Piece> {
        // A verdict is on the whole run, not on the last file.
        let nests = (!piece.is_blank && !piece.is_pinned()) || piece.depth < 0;
        while self.headings.pop_if(|heading| nests && heading.depth >= piece.depth).is_some() {}
        let heading = self.headings.last().filter(|_| nests).cloned();
        let (number, non_blank_before) = (self.count, self.non_blank_count);
        let piece = Rc::new(Piece { number, non_blank_before, heading, ..piece });
        (self.count, self.non_blank_count) = (number + 1, piece.non_blank_after());
        let can_head =
            nests && !piece.is_blank && !piece.is_finding && piece.severity != Severity::Pass;
        if can_head && self.headings.len() < MAX_HEADINGS {
            self.headings.push(piece.clone());
        }
        piece
    }
}

/// The length of what a logger puts before each line: a timestamp, or `service | `.
fn margin(line: &[u8]) -> usize {
    let start = usize::from(line.starts_with(b"["));
    if line.get(start).is_some_and(u8::is_ascii_digit) {
        let is_time = |at: usize| match line[at] {
            b' ' => line.get(at + 3) == Some(&b':') && line[at + 1].is_ascii_digit(),
            byte => byte.is_ascii_digit() || b"-:.,/+TZ".contains(&byte),
        };
        let end = (start..line.len()).find(|&at| !is_time(at)).unwrap_or(line.len());
        let rest = line[end..].strip_prefix(&b"]"[..start]).unwrap_or(b"?");
        let has_clock = memchr::memchr_iter(b':', &line[..end]).count() >= 2 && end - start >= 8;
        if has_clock && rest.first().is_none_or(|&byte| byte == b' ') {
            return line.len() - rest.len().saturating_sub(1);
        }
    }
    let start = &line[..line.len().min(40)];
    let name = memchr::memchr(b'|', start).filter(|&bar| line.get(bar + 1) == Some(&b' '));
    let is_name = |name: &[u8]| {
        let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-.".contains(byte);
        name.first().is_some_and(u8::is_ascii_alphabetic)
            && name.ends_with(b" ")
            && name.trim_ascii_end().iter().all(is_part)
    };
    name.filter(|&bar| is_name(&line[..bar])).map_or(0, |bar| bar + 2)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_margin_is_a_timestamp_or_a_service() {
        for (line, body) in [
            ("2025-03-04T10:20:30.123Z   at x", "  at x"),
            ("[2025-03-04 10:20:30]   at x", "  at x"),
            ("10:20:30", ""),
            ("web-1  |   File x", "  File x"),
            ("12:3 error", "12:3 error"),
            ("[12] a | b", "[12] a | b"),
        ] {
            assert_eq!(&line[super::margin(line.as_bytes())..], body);
        }
    }
}
