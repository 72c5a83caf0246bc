//! `count`: name a few records, such as passing tests, and only count them when they are many.

use std::mem;

use serde::Deserialize;

use super::{RunState, Sink, Stage, comma};
use crate::engine::record::Record;
use crate::language::list::List;
use crate::language::template::Template;
use crate::text::name::Name;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    on: List<Name>,
    #[serde(default)]
    item: List<Template>,
    #[serde(default = "comma")]
    join: String,
    /// More records than this are not named.
    #[serde(default = "ten")]
    few: usize,
    #[serde(default)]
    text: List<Template>,
    tag: Option<Name>,
}

fn ten() -> usize {
    10
}

impl Keys {
    pub(super) fn stage(self) -> Count {
        Count { keys: self, summary: Record::default(), items: Vec::new(), count: 0, total: 0 }
    }
}

pub(super) struct Count {
    keys: Keys,
    summary: Record,
    items: Vec<Vec<u8>>,
    /// Since the last summary, and since the tool started.
    count: usize,
    total: usize,
}

impl Count {
    fn summarise(&mut self, run: &RunState, out: &mut Sink) {
        if self.count == 0 {
            return;
        }
        let (mut summary, items) = (mem::take(&mut self.summary), mem::take(&mut self.items));
        summary.fields.set(Name::COUNT, mem::take(&mut self.count).to_string());
        if self.total <= self.keys.few {
            summary.fields.set(Name::ITEMS, bstr::join(&self.keys.join, items));
        }
        if let Some(text) = Template::first(&self.keys.text, &summary, run.cwd) {
            let mut record =
                Record { tag: summary.tag, span: summary.span, ..Record::written(text) };
            record.retag(self.keys.tag);
            out.emit(record);
        }
    }
}

impl Stage for Count {
    fn push(&mut self, mut record: Record, run: &RunState, out: &mut Sink) {
        if !record.is_tagged(&self.keys.on) {
            if record.is_pinned() {
                self.summarise(run, out);
            }
            return out.emit(record);
        }
        self.count += 1;
        self.total += 1;
        if self.total <= self.keys.few {
            let item = Template::first(&self.keys.item, &record, run.cwd);
            self.items.push(item.unwrap_or_else(|| record.text.clone()));
        }
        match self.keys.text.last() {
            Some(last) if last.fields().all(|name| name != "items") => {
                out.fold_away(record.lines.take())
            }
            _ => out.count_away(record.lines.take(), run),
        }
        if self.count == 1 {
            self.summary = record;
        } else {
            self.summary.absorb(&mut record);
        }
    }

    /// A short pause leaves the count open, or a slow run would print one for every test.
    fn flush(&mut self, run: &RunState, out: &mut Sink) {
        if run.is_stalled {
            self.summarise(run, out);
        }
    }

    fn finish(&mut self, run: &RunState, out: &mut Sink) {
        self.summarise(run, out);
        self.total = 0;
    }
}
