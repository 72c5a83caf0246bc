//! `prefix`: take off what a runner puts before every line, so that the tool behind it shows.

use std::mem;

use serde::Deserialize;

use super::{Hold, MAX_HELD, RunState, Sink, Stage};
use crate::engine::record::Record;
use crate::language::list::List;
use crate::text::name::Name;
use crate::text::pattern::Pattern;

/// The tag of the headings that it writes, and of the blank line that ends the last.
const TAG: Name = Name("prefix");
/// More names than this at once are not tasks, and are left in their order.
const MAX_NAMES: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Keys {
    on: List<Name>,
    /// Prefixes that are noise, such as a CI service's timestamps.
    stamp: List<Pattern>,
    /// Prefixes that say whose line it is.
    name: List<Pattern>,
    /// Collect each name's lines, where several tasks print at once.
    regroup: bool,
}

impl Keys {
    pub(super) fn stage(self) -> Prefix {
        Prefix { keys: self, heading: None, held: Vec::new(), size: 0 }
    }
}

fn prefix_length(patterns: &[Pattern], line: &[u8]) -> Option<usize> {
    patterns.iter().filter_map(|it| it.prefix_length(line)).find(|&length| length > 0)
}

pub(super) struct Prefix {
    keys: Keys,
    /// The name that stands over the last line.
    heading: Option<Vec<u8>>,
    held: Vec<(Vec<u8>, Vec<Box<Record>>)>,
    size: usize,
}

impl Prefix {
    /// Emits what has to stand between the last line and one of this name.
    fn head(&mut self, name: Option<&[u8]>, out: &mut Sink) {
        if self.heading.as_deref() == name {
            return;
        }
        self.heading = name.map(Vec::from);
        let text = name.map(|name| [b"> ", name].concat()).unwrap_or_default();
        let mut heading = Record { tag: Some(TAG), ..Record::written(text) };
        heading.role.heading = 1;
        out.emit(heading);
    }

    fn hold(&mut self, name: &[u8], record: Box<Record>, run: &RunState, out: &mut Sink) {
        self.size += record.size();
        match self.held.iter_mut().find(|(known, _)| known == name) {
            Some((_, records)) => records.push(record),
            None => self.held.push((name.into(), vec![record])),
        }
        if self.size > MAX_HELD || self.held.len() > MAX_NAMES {
            self.flush(run, out);
        }
    }
}

impl Stage for Prefix {
    fn push(&mut self, mut record: Box<Record>, run: &RunState, out: &mut Sink) {
        let applies = record.is_for(&self.keys.on);
        if applies && let Some(length) = prefix_length(&self.keys.stamp, &record.text) {
            record.text.drain(..length);
        }
        let Some(length) = applies.then(|| prefix_length(&self.keys.name, &record.text)).flatten()
        else {
            self.flush(run, out);
            self.head(None, out);
            return out.emit(record);
        };
        let prefix: Vec<u8> = record.text.drain(..length).collect();
        let end = prefix.iter().rposition(|byte| !b" \t:|".contains(byte));
        let name = prefix[..end.map_or(length, |last| last + 1)].trim_ascii_start();
        if self.keys.regroup {
            self.hold(name, record, run, out);
        } else {
            self.head(Some(name), out);
            out.emit(record);
        }
    }

    fn flush(&mut self, _: &RunState, out: &mut Sink) {
        self.size = 0;
        for (name, mut records) in mem::take(&mut self.held) {
            self.head(Some(&name), out);
            out.records.append(&mut records);
        }
    }

    fn finish(&mut self, run: &RunState, out: &mut Sink) {
        self.flush(run, out);
        self.head(None, out);
    }

    fn holds(&self) -> Hold {
        Hold::Group.when(self.held.len() > 1)
    }
}
