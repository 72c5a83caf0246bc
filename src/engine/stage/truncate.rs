//! `truncate`: keep the ends of a long run of records, or a part of a long line.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::{RunState, Sink, Stage};
use crate::engine::record::Record;
use crate::language::list::List;
use crate::language::load::Context;
use crate::text::clip::{WORTH_A_MARKER, clip, clip_around};
use crate::text::name::Name;
use crate::text::severity::{self, Severity};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Keys {
    on: List<Name>,
    head: Option<usize>,
    tail: Option<u16>,
    width: Option<usize>,
    /// A clipped line keeps the part that one of the command's arguments matches.
    around_match: bool,
}

impl Keys {
    pub(super) fn stage(self, context: &Context) -> Truncate {
        let args = context.args.clone().filter(|_| self.around_match).unwrap_or_default();
        Truncate { keys: self, args, ..Truncate::default() }
    }
}

#[derive(Default)]
pub(super) struct Truncate {
    keys: Keys,
    args: Rc<[String]>,
    patterns: OnceCell<Vec<Regex>>,
    seen: usize,
    waiting: VecDeque<Box<Record>>,
    gap: Gap,
    /// The start of a gap, while it is too short to be worth cutting.
    spared: Vec<Box<Record>>,
}

/// What was cut since the last record shown.
#[derive(Default)]
struct Gap {
    lines: u64,
    tag: Option<Name>,
    /// Its note is indented as they were, so that it stays within their block.
    indentation: usize,
}

impl Truncate {
    fn widen_gap(&mut self, record: Box<Record>, out: &mut Sink) {
        self.spared.push(record);
        let bytes: usize = self.spared.iter().map(|record| record.text.len() + 1).sum();
        if self.gap.lines > 0 || bytes >= WORTH_A_MARKER {
            for record in self.spared.drain(..) {
                let lines = self.gap.lines + record.lines.count();
                let indentation = record.text.iter().take_while(|it| b" \t".contains(it)).count();
                self.gap = Gap { lines, tag: record.tag, indentation };
                out.cut(record.lines);
            }
        }
    }

    fn close_gap(&mut self, out: &mut Sink) {
        out.records.append(&mut self.spared);
        let Gap { lines, tag, indentation } = std::mem::take(&mut self.gap);
        if lines > 0 {
            out.emit(Record {
                tag,
                ..Record::written(format!("{:indentation$}... {lines} more", ""))
            });
        }
    }

    /// Where the first argument that the line holds stands in it. Which argument is the pattern
    /// is not known, but a search's pattern comes before its paths.
    fn match_in(&self, line: &[u8]) -> Option<Range<usize>> {
        let patterns = self.patterns.get_or_init(|| patterns_among(&self.args));
        patterns
            .iter()
            .find_map(|pattern| Some(pattern.find(line)?.range()).filter(|at| at.len() > 1))
    }
}

/// Each argument as an extended regex, as a basic one, and as plain text.
fn patterns_among(args: &[String]) -> Vec<Regex> {
    let values = args.iter().filter_map(|arg| match arg.strip_prefix("--regexp=") {
        None if arg.starts_with('-') => arg.strip_prefix("-e"),
        value => value.or(Some(arg)),
    });
    let readings =
        values.filter(|value| value.parse::<u32>().is_err() || value.len() > 2).flat_map(|value| {
            let basic = ["|", "(", ")", "+", "?", "{", "}"]
                .iter()
                .fold(value.to_owned(), |text, sign| text.replace(&format!("\\{sign}"), sign));
            [value.to_owned(), basic, regex::escape(value)]
        });
    let compile = |source: String| RegexBuilder::new(&source).case_insensitive(true).build().ok();
    readings.take(60).filter_map(compile).collect()
}

impl Stage for Truncate {
    fn push(&mut self, mut record: Box<Record>, run: &RunState, out: &mut Sink) {
        if !record.is_for(&self.keys.on) {
            self.finish(run, out);
            return out.emit(record);
        }
        let is_long = |&width: &usize| record.text.len().saturating_sub(width) >= WORTH_A_MARKER;
        if let Some(width) = self.keys.width.filter(is_long) {
            let lost = match self.match_in(&record.text) {
                Some(wanted) => clip_around(&mut record.text, width, wanted),
                None => clip(&mut record.text, width),
            };
            out.clip(&mut record, lost);
        }
        self.seen += 1;
        let unlimited = self.keys.head.is_none() && self.keys.tail.is_none();
        if unlimited || self.seen <= self.keys.head.unwrap_or(0) {
            return out.emit(record);
        }
        self.waiting.push_back(record);
        if self.waiting.len() > usize::from(self.keys.tail.unwrap_or(0))
            && let Some(oldest) = self.waiting.pop_front()
        {
            let is_error = || severity::of(&oldest.text) >= Severity::Suspect;
            if oldest.is_pinned() || (!oldest.recognised && is_error()) {
                self.close_gap(out);
                out.emit(oldest);
            } else {
                self.widen_gap(oldest, out);
            }
        }
    }

    fn flush(&mut self, _: &RunState, out: &mut Sink) {
        self.close_gap(out);
        out.records.extend(self.waiting.drain(..));
    }

    fn finish(&mut self, run: &RunState, out: &mut Sink) {
        if self.seen > 0 {
            self.flush(run, out);
            self.seen = 0;
        }
    }
}
