//! Taking the noise out of an API's answers. The filter names the API's keys.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::scan::{self, entries, entry};
use crate::language::args;
use crate::language::list::List;
use crate::text::pattern::Pattern;

/// Deeper values are copied as they are.
const MAX_DEPTH: usize = 24;
/// How many lines of a hunk are shown above those that a comment points at.
const CONTEXT_LINES: usize = 3;
/// Cutting less than this would not pay for the marker.
const MIN_CUT_BYTES: usize = 200;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    /// An object with one of these keys is the API's own, and so are the objects inside it.
    within: List<String>,
    /// Regexes for entries that are noise, as `"key":value` without white space.
    #[serde(default)]
    drop: List<Pattern>,
    /// Keys whose values stay whole.
    #[serde(default)]
    keep: List<String>,
    /// Flags whose value asks for fields by name. Those stay whole too.
    #[serde(default)]
    query_flags: List<String>,
    hunk: Option<HunkKeys>,
    summary: Option<SummaryKeys>,
}

/// A diff hunk that ends at the last of the lines that its object points at.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HunkKeys {
    key: String,
    first_line: String,
    last_line: String,
}

/// For some commands, an answer that has the key `id` is cut down to the keys in `keep`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SummaryKeys {
    #[serde(default, rename = "if")]
    wanted: List<String>,
    #[serde(default)]
    unless: List<String>,
    id: String,
    keep: List<String>,
}

impl Keys {
    pub(super) fn pruner(mut self, args: &[String]) -> Pruner {
        self.summary.take_if(|summary| !args::allow(&summary.wanted, &summary.unless, args));
        let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
        let queries = args.iter().enumerate().filter_map(|(at, arg)| {
            match self.query_flags.iter().find_map(|flag| arg.strip_prefix(flag))? {
                "" => args.get(at + 1).map(String::as_str),
                attached => Some(attached),
            }
        });
        let words = queries.flat_map(|query| query.split(|character| !is_in_word(character)));
        let whole = words.chain(self.keep.iter().map(String::as_str)).map(String::from).collect();
        Pruner { keys: self, whole }
    }
}

pub(super) struct Pruner {
    keys: Keys,
    /// The keys in `keep`, and every word of a query.
    whole: BTreeSet<String>,
}

impl Pruner {
    /// Appends a compact, valid document. Returns how many bytes were cut, beside the noise.
    pub(super) fn write(&self, document: &str, out: &mut String) -> usize {
        let mut pruned = String::new();
        let cut_bytes = self.value(document, false, 0, &mut pruned);
        if let Some(summary) = self.summary(document, &pruned) {
            out.push_str(&summary);
            return cut_bytes + pruned.len() - summary.len();
        }
        out.push_str(&pruned);
        cut_bytes
    }

    fn is_own(&self, value: &str) -> bool {
        entries(value).any(|(key, _)| self.keys.within.iter().any(|sign| sign == name(key)))
    }

    fn summary(&self, document: &str, pruned: &str) -> Option<String> {
        let SummaryKeys { id, keep, .. } = self.keys.summary.as_ref()?;
        field(document, id).filter(|_| self.is_own(document))?;
        let is_kept = |text: &&str| keep.iter().any(|key| key == name(entry(text).0));
        let kept: Vec<&str> = scan::items(scan::inside(pruned)?).filter(is_kept).collect();
        let summary = format!("{{{}}}", kept.join(","));
        (summary.len() + MIN_CUT_BYTES <= pruned.len()).then_some(summary)
    }

    fn value(&self, value: &str, is_inside_own: bool, depth: usize, out: &mut String) -> usize {
        let Some(inside) = scan::inside(value).filter(|_| depth < MAX_DEPTH) else {
            out.push_str(value);
            return 0;
        };
        let is_object = value.starts_with('{');
        let is_own = is_inside_own || self.is_own(value);
        let mut cut_bytes = 0;
        out.push_str(&value[..1]);
        let start = out.len();
        for item in scan::items(inside) {
            let (key, inner) = if is_object { entry(item) } else { ("", item) };
            let is_own_entry = is_own && is_object;
            let is_whole = is_own_entry && self.whole.contains(name(key));
            let is_noise = || self.keys.drop.iter().any(|noise| noise.is_match(item.as_bytes()));
            if is_own_entry && !is_whole && is_noise() {
                continue;
            }
            if out.len() > start {
                out.push(',');
            }
            out.push_str(&item[..item.len() - inner.len()]);
            if is_whole {
                out.push_str(inner);
            } else if let Some(end) = self.end_of_hunk(key, inner, value).filter(|_| is_own) {
                cut_bytes += inner.len() - end.len();
                out.push_str(&end);
            } else {
                cut_bytes += self.value(inner, is_own, depth + 1, out);
            }
        }
        out.push_str(&value[value.len() - 1..]);
        cut_bytes
    }

    /// The hunk's header and the lines that `object` points at, if `key` is that of a long hunk.
    fn end_of_hunk(&self, key: &str, value: &str, object: &str) -> Option<String> {
        let keys = self.keys.hunk.as_ref().filter(|hunk| hunk.key == name(key))?;
        let number = |key| field(object, key)?.parse::<usize>().ok();
        let pointed_at = match (number(&keys.first_line), number(&keys.last_line)) {
            (Some(first), Some(last)) => first.abs_diff(last).saturating_add(1),
            _ => 1,
        };
        let hunk: String = serde_json::from_str(value).ok()?;
        let (header, body) = hunk.split_once('\n').filter(|_| hunk.starts_with("@@ "))?;
        let lines: Vec<&str> = body.split('\n').collect();
        // The numbers count the lines of one side of the diff: that of the last line.
        let other_side = if lines.last()?.starts_with('-') { '+' } else { '-' };
        let mut own_side = (0..lines.len()).rev().filter(|&at| !lines[at].starts_with(other_side));
        let first = own_side.nth(pointed_at - 1)?.checked_sub(CONTEXT_LINES)?;
        let end =
            serde_json::to_string(&format!("{header}\n...\n{}", lines[first..].join("\n"))).ok()?;
        (end.len() + MIN_CUT_BYTES <= value.len()).then_some(end)
    }
}

/// A key without its quotes.
fn name(key: &str) -> &str {
    key.trim_matches('"')
}

fn field<'a>(object: &'a str, wanted: &str) -> Option<&'a str> {
    entries(object).find(|(key, _)| name(key) == wanted).map(|(_, value)| value)
}
