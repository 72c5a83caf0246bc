//! `json`: JSON and JSON Lines without their white space, as tables, or as samples.

mod document;
mod log_lines;
mod odd;
mod prune;
mod render;
mod rows;
mod scan;

use std::mem;

use serde::Deserialize;

use crate::engine::record::Record;
use crate::engine::stage::{Hold, RunState, Sink, Stage};
use crate::language::load::Context;
use document::{Document, MAX_DOCUMENT_BYTES};
use prune::Pruner;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(in crate::engine) struct Keys {
    /// Never sample: what does not fit is left to the budget, a document a line.
    lossless: bool,
    /// Only turn objects of a line each into rows.
    log_lines: bool,
    /// Write `<`, `>` and `&` as themselves, where a Go program has escaped them.
    unescape: bool,
    prune: Option<prune::Keys>,
}

impl Keys {
    pub(in crate::engine) fn stage(self, context: &Context) -> Box<dyn Stage> {
        if self.log_lines {
            return Box::new(log_lines::LogLines::default());
        }
        // Without the arguments there is no telling which fields were asked for.
        let pruner = self.prune.zip(context.args.as_deref()).map(|(keys, args)| keys.pruner(args));
        let Self { lossless, unescape, .. } = self;
        Box::new(Json { lossless, unescape, pruner, ..Json::default() })
    }
}

#[derive(Default)]
struct Json {
    lossless: bool,
    unescape: bool,
    pruner: Option<Pruner>,
    open: Option<Document>,
    batch: Batch,
    printed_bytes: usize,
}

/// Whole documents that follow each other.
#[derive(Default)]
struct Batch {
    /// Each document ends in a comma.
    text: String,
    /// It stands for their lines.
    record: Box<Record>,
    /// How much pruning has cut from them, beside the noise that it dropped.
    cut_bytes: usize,
    /// A message that follows the last document on its line.
    message: Vec<u8>,
}

impl Json {
    fn release_batch(&mut self, run: &RunState, out: &mut Sink) {
        let Batch { mut text, mut record, mut cut_bytes, message } = mem::take(&mut self.batch);
        if text.pop().is_none() {
            return;
        }
        // The budget may part rows from their header, so in a log they are made only before it.
        let used = if self.lossless { self.printed_bytes } else { 0 };
        let rendered = render::documents(&text, run.budget.saturating_sub(used), self.lossless);
        self.printed_bytes += rendered.text.len();
        if !rendered.whole {
            cut_bytes += text.len().saturating_sub(rendered.text.len()).max(1);
        }
        out.clip(&mut record, cut_bytes);
        let mut text = rendered.text.into_bytes();
        if !message.is_empty() {
            text.push(b'\n');
            text.extend_from_slice(message.trim_ascii_start());
        }
        out.emit(Record { text, recognised: true, ..*record });
    }

    fn close(&mut self, mut document: Document, run: &RunState, out: &mut Sink) {
        let Some(text) = document.valid_text() else {
            self.release_batch(run, out);
            return document.release_unfinished(out);
        };
        if self.batch.text.len() + text.len() > MAX_DOCUMENT_BYTES / 2 {
            self.release_batch(run, out);
        }
        for value in scan::items(text) {
            let start = self.batch.text.len();
            match &self.pruner {
                Some(pruner) => self.batch.cut_bytes += pruner.write(value, &mut self.batch.text),
                None => self.batch.text.push_str(value),
            }
            if self.unescape {
                let written = self.batch.text.split_off(start);
                scan::write_unescaped(&written, &mut self.batch.text);
            }
            self.batch.text.push(',');
        }
        self.batch.message = mem::take(&mut document.message);
        document.fold_into(&mut self.batch.record, out);
        if !self.batch.message.is_empty() {
            self.release_batch(run, out);
        }
    }
}

impl Stage for Json {
    fn push(&mut self, record: Box<Record>, run: &RunState, out: &mut Sink) {
        if self.open.is_none() {
            self.open = Document::starting_at(&record.text, self.lossless);
        }
        let refused = match self.open.as_mut().filter(|_| record.tag.is_none()) {
            Some(document) => document.add(record),
            None => Some(record),
        };
        if let Some(record) = refused {
            self.flush(run, out);
            out.emit(record);
        } else if let Some(document) = self.open.take_if(|document| document.is_complete()) {
            self.close(document, run, out);
        }
    }

    fn flush(&mut self, run: &RunState, out: &mut Sink) {
        self.release_batch(run, out);
        if let Some(document) = self.open.take() {
            document.release_unfinished(out);
        }
    }

    fn holds(&self) -> Hold {
        Hold::Block.when(self.open.is_some())
    }
}

#[cfg(test)]
mod tests;
