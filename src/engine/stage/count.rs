//! `count`: name a few records, such as passing tests, and only count them when they are many.

use std::mem;

use serde::Deserialize;

use super::{Hold, MAX_HELD, RunState, Sink, Stage, comma};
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
    /// `is_counted` says that the tool's own count comes next.
    fn summarise(&mut self, is_counted: bool, run: &RunState, out: &mut Sink) {
        if self.count == 0 {
            return;
        }
        let (mut summary, items) = (mem::take(&mut self.summary), mem::take(&mut self.items));
        summary.fields.set(Name::COUNT, mem::take(&mut self.count).to_string());
        if self.total <= self.keys.few {
            summary.fields.set(Name::ITEMS, bstr::join(&self.keys.join, items));
        }
        let told = self.keys.text.iter().find_map(|it| Some((it, it.render(&summary, run.cwd)?)));
        let tells = |text: &Template| text.fields().any(|name| name == "count" || name == "items");
        if told.as_ref().is_some_and(|(template, _)| tells(template)) {
            out.fold_away(summary.lines.take());
        } else if is_counted && summary.recognised {
            out.count_away(summary.lines.take(), run);
        } else {
            out.cut(summary.lines.take());
        }
        if let Some((_, text)) = told {
            let mut record =
                Record { tag: summary.tag, span: summary.span, ..Record::written(text) };
            record.retag(self.keys.tag);
            out.emit(record);
        }
    }
}

impl Stage for Count {
    fn ignores(&self, record: &Record) -> bool {
        !record.is_tagged(&self.keys.on) && !record.is_pinned()
    }

    fn push(&mut self, mut record: Box<Record>, run: &RunState, out: &mut Sink) {
        if !record.is_tagged(&self.keys.on) {
            self.summarise(true, run, out);
            return out.emit(record);
        }
        self.count += 1;
        self.total += 1;
        if self.total <= self.keys.few {
            let item = Template::first(&self.keys.item, &*record, run.cwd);
            self.items.push(item.unwrap_or_else(|| record.text.clone()));
        }
        if self.count == 1 {
            self.summary = *record;
        } else {
            self.summary.recognised &= record.recognised;
            self.summary.absorb(&mut record);
        }
        // Lines that alternate with others take memory for each gap.
        if self.summary.lines.size() > MAX_HELD {
            self.summarise(false, run, out);
        }
    }

    fn flush(&mut self, run: &RunState, out: &mut Sink) {
        self.summarise(false, run, out);
    }

    fn holds(&self) -> Hold {
        Hold::Group.when(self.count > 0)
    }

    fn finish(&mut self, run: &RunState, out: &mut Sink) {
        self.summarise(false, run, out);
        self.total = 0;
    }
}
