//! `retold`: remove what a tool says early, if it lives to say it again in its closing report.

use std::mem;

use serde::Deserialize;

use super::{Hold, MAX_HELD, RunState, Sink, Stage};
use crate::engine::record::{Priority, Record};
use crate::language::list::List;
use crate::text::name::Name;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    on: List<Name>,
    /// The tags of the record that shows the report to have come.
    when: List<Name>,
}

impl Keys {
    pub(super) fn stage(self) -> Retold {
        Retold { keys: self, held: Vec::new(), size: 0 }
    }
}

pub(super) struct Retold {
    keys: Keys,
    /// Everything since the first early record, so that the order holds.
    held: Vec<Box<Record>>,
    size: usize,
}

impl Stage for Retold {
    fn push(&mut self, record: Box<Record>, run: &RunState, out: &mut Sink) {
        if record.is_tagged(&self.keys.when) {
            for held in mem::take(&mut self.held) {
                match (held.is_tagged(&self.keys.on), held.recognised) {
                    (true, true) => out.fold_away(held.lines),
                    (true, false) => out.cut(held.lines),
                    (false, _) => out.emit(held),
                }
            }
            self.size = 0;
            return if record.is_blank() { out.drop_noise(record, run) } else { out.emit(record) };
        }
        if self.held.is_empty() && !record.is_tagged(&self.keys.on) {
            return out.emit(record);
        }
        self.size += record.size();
        self.held.push(record);
        if self.size > MAX_HELD {
            self.flush(run, out);
        }
    }

    fn flush(&mut self, _: &RunState, out: &mut Sink) {
        self.size = 0;
        for mut record in mem::take(&mut self.held) {
            if record.is_tagged(&self.keys.on) {
                // The report will probably come, and its failures must not count twice.
                record.role.priority = Priority::Minor;
                record.findings.clear();
            }
            out.emit(record);
        }
    }

    /// The report never came, so the early records are all that the reader has.
    fn finish(&mut self, _: &RunState, out: &mut Sink) {
        self.size = 0;
        out.records.append(&mut self.held);
    }

    fn holds(&self) -> Hold {
        Hold::Group.when(!self.held.is_empty())
    }
}
