//! Aligns neighbouring rows, and wraps long lines between words.

use std::ptr;

use bstr::ByteSlice;

use super::paint::{DIM, GAP, Painted};
use crate::language::view::Paint;
use crate::screen::{Styled, columns, length_within};

/// How much further a wrapped line's later rows are indented than its first.
const HANG: usize = 4;
/// A last column that is narrower than this wraps to the left of its place.
const MIN_WRAPPED_COLUMNS: usize = 20;

/// The rows that show these lines on a terminal of this width.
pub(super) fn rows(lines: Vec<Painted>, width: usize) -> Vec<Styled> {
    let has_same_rule =
        |one: &Painted, next: &Painted| one.rule.map(ptr::from_ref) == next.rule.map(ptr::from_ref);
    let mut rows = Vec::new();
    let mut follows_caption = false;
    for block in lines.chunk_by(has_same_rule) {
        let texts = block.iter().flat_map(|line| &line.cells);
        match block[0].rule {
            Some(rule) if !rule.columns.is_empty() => {
                table(block, rule, follows_caption, width, &mut rows);
            }
            Some(rule) if !rule.whole => {
                for line in texts {
                    let indent = line.text.len() - line.text.trim_ascii_start().len();
                    wrap(line, indent, indent + HANG, width, false, &mut rows);
                }
            }
            _ => rows.extend(texts.cloned()),
        }
        follows_caption = block[0].rule.is_some_and(|rule| rule.caption);
    }
    rows
}

fn table(block: &[Painted], rule: &Paint, has_caption: bool, width: usize, rows: &mut Vec<Styled>) {
    // Each column that is shown: its position, its width, and whether it is aligned to the right.
    let mut shown = Vec::new();
    for (at, name) in rule.columns.iter().enumerate() {
        let cells = || block.iter().map(|line| &line.cells[at].text);
        let first = &block[0].cells[at].text;
        let widest = cells().map(|cell| columns(cell)).max().unwrap_or(0);
        if widest == 0 {
            continue;
        }
        if has_caption
            && rule.once.contains(name)
            && cells().all(|cell| cell == first)
            && let Some(caption) = rows.last_mut()
        {
            let statement = [b", ", name.as_bytes(), b" ", first].concat();
            caption.push(&Styled::plain(&statement).coloured(DIM));
        } else {
            shown.push((at, widest, rule.right.contains(name)));
        }
    }
    for line in block {
        let (mut row, mut last_start, mut owed) = (Styled::default(), 0, 0);
        for &(at, widest, is_right) in &shown {
            let cell = &line.cells[at];
            let padding = widest - columns(&cell.text);
            // Padding is written only before text, so that no row ends in spaces.
            if cell.text.is_empty() {
                owed += widest + GAP.len();
                continue;
            }
            row.push(&spaces(owed + if is_right { padding } else { 0 }));
            last_start = row.text.len();
            row.push(cell);
            owed = GAP.len() + if is_right { 0 } else { padding };
        }
        let place = columns(&row.text[..last_start]);
        let hang = if place + MIN_WRAPPED_COLUMNS <= width { place } else { HANG };
        wrap(&row, last_start, hang, if rule.whole { usize::MAX } else { width }, true, rows);
    }
}

/// Breaks the line at spaces after the offset `start`, and indents the later rows by `hang`. A list
/// is broken between its items where it can be. A word is never broken, so it can still be copied:
/// one that is too long for its place moves left.
fn wrap(
    line: &Styled,
    start: usize,
    hang: usize,
    width: usize,
    is_list: bool,
    rows: &mut Vec<Styled>,
) {
    let (mut from, mut indent, mut fixed) = (0, 0, start);
    loop {
        let rest = &line.text[from..];
        let limit = length_within(rest, width.saturating_sub(indent)).max(fixed);
        let length = if limit >= rest.len() {
            rest.len()
        } else {
            fixed + break_in(&rest[fixed..], limit - fixed, is_list)
        };
        let mut row = spaces(indent);
        row.push(&line.slice(from..from + length));
        rows.push(row);
        from = line.text.len() - rest[length..].trim_ascii_start().len();
        if from == line.text.len() {
            return;
        }
        let word = line.text[from..].split_str(" ").next().unwrap_or_default();
        (indent, fixed) = (hang.min(width.saturating_sub(columns(word))), 0);
    }
}

/// The length of the first row, which is at most `limit` unless the first word is longer.
fn break_in(text: &[u8], limit: usize, is_list: bool) -> usize {
    let last = |gap: &str| {
        let at = text[..text.len().min(limit + gap.len())].rfind(gap)?;
        Some(text[..at].trim_ascii_end().len()).filter(|&length| length > 0)
    };
    let between_items = if is_list { last(GAP) } else { None };
    let after_first_word = || text[limit..].find_byte(b' ').map_or(text.len(), |at| limit + at);
    between_items.or_else(|| last(" ")).unwrap_or_else(after_first_word)
}

fn spaces(count: usize) -> Styled {
    Styled::plain(&vec![b' '; count])
}
