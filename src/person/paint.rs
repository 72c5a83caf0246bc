//! Colours one compact line, and splits it into cells, as its view says.

use std::ops::Range;

use bstr::ByteSlice;
use regex::bytes::Captures;

use super::originals::Originals;
use crate::engine::account::marker;
use crate::language::template;
use crate::language::view::{Paint, View};
use crate::screen::Styled;

pub(super) const DIM: &[u8] = b"\x1b[2m";
/// Between the items of a list, since an item may hold a space.
pub(super) const GAP: &str = "  ";

pub(super) struct Painted<'a> {
    pub(super) rule: Option<&'a Paint>,
    /// One for each of the rule's columns, or else the whole line.
    pub(super) cells: Vec<Styled>,
}

pub(super) fn line<'a>(text: &[u8], view: &'a View, originals: &mut Originals) -> Painted<'a> {
    if text.to_str().ok().and_then(marker::recall_in).is_some() {
        return Painted { rule: None, cells: vec![Styled::plain(text).coloured(DIM)] };
    }
    for rule in view.rules() {
        let quoted = with_files_quoted(text, rule);
        let text = quoted.as_deref().unwrap_or(text);
        let Some(groups) = rule.re.0.captures(text) else { continue };
        let Some(cells) = cell_ranges(text, rule, &groups) else { continue };
        let line = coloured(text, rule, &groups, originals);
        let cells = cells.into_iter().map(|range| line.slice(range)).collect();
        return Painted { rule: Some(rule), cells };
    }
    let line = originals.take_line(text).unwrap_or_else(|| Styled::plain(text));
    Painted { rule: None, cells: vec![line] }
}

/// From the text alone, a name with a space cannot be told from two names.
fn with_files_quoted(text: &[u8], rule: &Paint) -> Option<Vec<u8>> {
    let name = rule.files.as_ref()?;
    let list = rule.re.0.captures(text)?.name(name)?;
    let quoted = |item: &[u8]| {
        let is_one = item.contains(&b' ') && item.to_path().ok()?.symlink_metadata().is_ok();
        is_one.then(|| template::quote(item).into_owned())
    };
    let each = list.as_bytes().split_str(GAP).map(|item| quoted(item).unwrap_or(item.into()));
    let items = quoted(list.as_bytes()).unwrap_or_else(|| bstr::join(GAP, each));
    Some([&text[..list.start()], &items, &text[list.end()..]].concat())
}

/// `None` if the columns would lose or reorder any of the text.
fn cell_ranges(text: &[u8], rule: &Paint, groups: &Captures) -> Option<Vec<Range<usize>>> {
    let mut ranges = Vec::new();
    if rule.columns.is_empty() {
        ranges.push(0..text.len());
        return Some(ranges);
    }
    let mut end = 0;
    for name in rule.columns.iter() {
        let range = groups.name(name).map_or(end..end, |group| group.range());
        if !text.get(end..range.start)?.trim_ascii().is_empty() {
            return None;
        }
        end = range.end;
        ranges.push(range);
    }
    text[end..].trim_ascii().is_empty().then_some(ranges)
}

fn coloured(text: &[u8], rule: &Paint, groups: &Captures, originals: &mut Originals) -> Styled {
    let (mut line, mut end) = (Styled::default(), 0);
    // Names come in the order of the pattern. A group inside a coloured one is passed over.
    for name in rule.re.0.capture_names().flatten() {
        let (style, is_own) = (rule.style.get(name), rule.own.iter().any(|own| own == name));
        let Some(group) = groups.name(name).filter(|group| group.start() >= end) else { continue };
        if style.is_none() && !is_own {
            continue;
        }
        let own = if is_own { own_colours(group.as_bytes(), originals) } else { None };
        let sequence = style.map_or(&b""[..], |style| style.0.as_bytes());
        line.push(&Styled::plain(&text[end..group.start()]));
        line.push(&own.unwrap_or_else(|| Styled::plain(group.as_bytes()).coloured(sequence)));
        end = group.end();
    }
    line.push(&Styled::plain(&text[end..]));
    line
}

/// The text in the tool's colours, if it gave any. Each item of a list came from its own line.
fn own_colours(text: &[u8], originals: &mut Originals) -> Option<Styled> {
    let styled = originals.take_ending(text).unwrap_or_else(|| {
        let mut list = Styled::default();
        for (position, item) in text.split_str(GAP).enumerate() {
            if position > 0 {
                list.push(&Styled::plain(GAP.as_bytes()));
            }
            let own = originals.take_ending(item).or_else(|| {
                // The quotes are the view's.
                let first = originals.take_ending(&item.replace("\"", ""))?.slice(0..1);
                Some(Styled::plain(item).coloured(&first.colours_at_end()))
            });
            list.push(&own.unwrap_or_else(|| Styled::plain(item)));
        }
        list
    });
    Some(styled).filter(Styled::has_colour)
}
