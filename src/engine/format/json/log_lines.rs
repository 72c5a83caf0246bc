//! `json` with `log_lines`: objects of a line each become rows. Any other text keeps its characters.

use std::mem;

use super::document::Document;
use super::render;
use crate::engine::record::Record;
use crate::engine::stage::{MAX_HELD, RunState, Sink, Stage};

#[derive(Default)]
pub(super) struct LogLines {
    held: Vec<Box<Record>>,
    /// The held objects, each with a comma after it.
    objects: String,
    size: usize,
}

impl Stage for LogLines {
    fn ignores(&self, record: &Record) -> bool {
        self.held.is_empty() && !record.text.starts_with(b"{\"")
    }

    fn push(&mut self, record: Box<Record>, run: &RunState, out: &mut Sink) {
        let is_object = record.tag.is_none() && record.text.starts_with(b"{\"");
        let Some(object) = is_object.then(|| Document::of_line(&record.text)).flatten() else {
            self.flush(run, out);
            return out.emit(record);
        };
        self.objects.extend([&object, ","]);
        self.size += record.size();
        self.held.push(record);
        if self.size > MAX_HELD {
            self.flush(run, out);
        }
    }

    fn flush(&mut self, run: &RunState, out: &mut Sink) {
        let Self { mut held, objects, .. } = mem::take(self);
        // The report of a log that is too long chooses among whole lines.
        let Some(rows) = render::rows(objects.trim_end_matches(','), run.budget / 2) else {
            return out.records.append(&mut held);
        };
        let mut table = Record::written(rows);
        held.iter_mut().for_each(|line| out.fold(&mut table, line));
        out.emit(table);
    }
}
