//! `dedup`: show the first of a run of repeats, and count them.

use serde::Deserialize;

use super::{MAX_HELD, RunState, Sink, Stage};
use crate::engine::record::Record;
use crate::language::list::List;
use crate::text::name::Name;
use crate::text::shape;

/// Fewer repeated bytes than this, such as a few closing braces, are not worth a count.
const MIN_SAVED: usize = 24;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Keys {
    on: List<Name>,
    /// Records that differ only in numbers and ids are repeats too, and are cut.
    alike: bool,
}

impl Keys {
    pub(super) fn stage(self) -> Dedup {
        Dedup { keys: self, first: None, pending: Vec::new(), count: 0, identical: true }
    }
}

pub(super) struct Dedup {
    keys: Keys,
    first: Option<Box<Record>>,
    /// The repeats, while they are too few to be worth a count.
    pending: Vec<Box<Record>>,
    count: usize,
    identical: bool,
}

impl Stage for Dedup {
    fn push(&mut self, record: Box<Record>, run: &RunState, out: &mut Sink) {
        let first = self.first.as_mut();
        if let Some(first) = first.filter(|it| it.tag == record.tag && it.lines.size() < MAX_HELD) {
            let identical = first.text == record.text;
            let is_alike = || shape::of(&first.text) == shape::of(&record.text);
            if identical || (self.keys.alike && shape::has_words(&first.text) && is_alike()) {
                self.count += 1;
                self.identical &= identical;
                if identical {
                    self.pending.push(record);
                } else {
                    out.cut(record.lines);
                }
                if !self.identical || (first.text.len() + 1) * (self.count - 1) >= MIN_SAVED {
                    for mut repeat in self.pending.drain(..) {
                        // The same failure once more is still one failure.
                        repeat.findings.clear();
                        out.fold(first, &mut repeat);
                    }
                }
                return;
            }
        }
        self.flush(run, out);
        if record.is_for(&self.keys.on) {
            (self.first, self.count, self.identical) = (Some(record), 1, true);
        } else {
            out.emit(record);
        }
    }

    fn flush(&mut self, _: &RunState, out: &mut Sink) {
        let Some(mut first) = self.first.take() else { return };
        if !self.identical {
            first.text.extend(format!(" [{} alike]", self.count).bytes());
        } else if self.count > 1 && self.pending.is_empty() {
            first.text.extend(format!(" [x{}]", self.count).bytes());
        }
        out.emit(first);
        out.records.append(&mut self.pending);
    }
}
