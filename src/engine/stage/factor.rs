//! `factor`: state once the field values that most records share.

use std::mem;

use foldhash::HashMap;
use serde::Deserialize;

use super::{Hold, MAX_HELD, RunState, Sink, Stage};
use crate::engine::record::Record;
use crate::language::list::List;
use crate::language::template::Values;
use crate::language::template::squeeze;
use crate::text::name::Name;

/// With fewer rows, the heading costs more than it saves.
pub(in crate::engine) const MIN_ROWS: usize = 4;
pub(in crate::engine) const HEADING: &str = "unless noted:";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::engine) struct Keys {
    #[serde(default)]
    on: List<Name>,
    /// Each is appended to a record's text unless the heading states it.
    fields: List<Name>,
}

impl Keys {
    pub(in crate::engine) fn stage(self) -> Factor {
        Factor { keys: self, held: Vec::new(), size: 0, stated: Vec::new() }
    }
}

pub(in crate::engine) struct Factor {
    keys: Keys,
    held: Vec<Box<Record>>,
    size: usize,
    /// The heading in force, which the next batch need not repeat.
    stated: Vec<Option<Vec<u8>>>,
}

impl Stage for Factor {
    fn push(&mut self, mut record: Box<Record>, run: &RunState, out: &mut Sink) {
        // One value may be padded in several ways.
        for &name in self.keys.fields.iter() {
            if let Some(value) = record.fields.get(name).map(squeeze) {
                record.fields.set(name, value);
            }
        }
        // Other records wait too, so that the heading stands above all that it speaks for.
        self.size += record.size();
        self.held.push(record);
        if self.size > MAX_HELD {
            self.flush(run, out);
        }
    }

    fn flush(&mut self, _: &RunState, out: &mut Sink) {
        let held = mem::take(&mut self.held);
        self.size = 0;
        let rows = || held.iter().filter(|record| record.is_for(&self.keys.on));
        if self.stated.is_empty() && rows().count() >= MIN_ROWS {
            let usual = |name: &Name| commonest(rows().filter_map(|row| row.field(*name)), 30);
            self.stated = self.keys.fields.iter().map(|name| usual(name).map(Vec::from)).collect();
            let values = self.stated.iter().flatten().map(Vec::as_slice);
            if values.clone().next().is_some() {
                let heading = bstr::join(" ", [HEADING.as_bytes()].into_iter().chain(values));
                out.emit(Record::pinned(squeeze(&heading)));
            }
        }
        for mut record in held {
            if record.is_for(&self.keys.on) {
                for (at, &name) in self.keys.fields.iter().enumerate() {
                    let stated = self.stated.get(at).and_then(Option::as_deref);
                    if let Some(value) =
                        record.fields.get(name).filter(|&value| Some(value) != stated)
                    {
                        record.text.push(b' ');
                        record.text.extend_from_slice(value);
                    }
                }
            }
            out.emit(record);
        }
    }

    fn finish(&mut self, run: &RunState, out: &mut Sink) {
        self.flush(run, out);
        self.stated.clear();
    }

    fn holds(&self) -> Hold {
        Hold::Group.when(!self.held.is_empty())
    }
}

/// The most frequent value, if it occurs twice or more and makes up `percent` of them.
pub(in crate::engine) fn commonest<'a>(
    values: impl Iterator<Item = &'a [u8]>,
    percent: usize,
) -> Option<&'a [u8]> {
    let mut counts: HashMap<&[u8], usize> = HashMap::default();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    let total: usize = counts.values().sum();
    let (value, count) = counts.into_iter().max_by_key(|&(value, count)| (count, value))?;
    (count >= 2 && count * 100 >= total * percent).then_some(value)
}
