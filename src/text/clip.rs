//! Shortening one long line.

use std::ops::Range;

/// A cut of fewer bytes saves little more than its marker costs.
pub(crate) const WORTH_A_MARKER: usize = 80;
const ELLIPSIS: &[u8] = b"...";
/// A text that is only this much too long stays whole, and a cut moves this far to find a space.
const SLACK: usize = 20;

/// Keeps about the first `width` bytes, and returns how many it removed.
pub(crate) fn clip(text: &mut Vec<u8>, width: usize) -> usize {
    if text.len() <= width.saturating_add(SLACK) {
        return 0;
    }
    let end = boundary_before(text, width);
    let removed = text.len() - end;
    text.truncate(end);
    text.extend_from_slice(ELLIPSIS);
    text.shrink_to_fit();
    removed
}

/// As [`clip`], but a quarter of what it keeps is the end, where a long line often has its result.
pub(crate) fn clip_middle(text: &mut Vec<u8>, width: usize) -> usize {
    let end_width = (width / 4).saturating_sub(SLACK);
    if end_width == 0 || text.len() <= width.saturating_add(SLACK) {
        return clip(text, width);
    }
    let gap =
        boundary_before(text, width - width / 4)..boundary_before(text, text.len() - end_width);
    let removed = gap.len();
    text.splice(gap, ELLIPSIS.iter().copied());
    text.shrink_to_fit();
    removed
}

/// As [`clip`], but keeps `wanted` with the text around it, after the start of the line.
pub(crate) fn clip_around(text: &mut Vec<u8>, width: usize, wanted: Range<usize>) -> usize {
    let (head, lead) = (width / 5, width / 3);
    if wanted.end + SLACK <= width || wanted.start <= head + lead + 2 * SLACK {
        return clip(text, width);
    }
    let gap = boundary_before(text, head)..boundary_before(text, wanted.start - lead);
    let removed = gap.len();
    text.splice(gap, ELLIPSIS.iter().copied());
    removed + clip(text, width)
}

/// A place at or just before `at` that splits no word if it can, and no character.
fn boundary_before(text: &[u8], at: usize) -> usize {
    let mut near = (at.saturating_sub(SLACK)..=at).rev();
    let space = near.clone().find(|&at| text[at] == b' ').map(|at| at + 1);
    space.or_else(|| near.find(|&at| text[at] & 0xc0 != 0x80)).unwrap_or(at)
}
