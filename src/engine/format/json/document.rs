//! Collecting the lines of some JSON, without their white space.

use std::mem;

use bstr::ByteSlice;
use serde::de::IgnoredAny;

use super::scan::{self, Scanner};
use crate::engine::record::Record;
use crate::engine::stage::Sink;
use crate::screen::LONGEST_LINE;

/// A document that is larger without its white space is left to the budget, in pieces.
pub(super) const MAX_DOCUMENT_BYTES: usize = LONGEST_LINE;
/// Fewer lines than this that make no whole document may not be JSON at all, and stay as they are.
const DOUBTFUL_LINES: usize = 8;

/// One value, or several where one starts on the line on which another ends.
#[derive(Default)]
pub(super) struct Document {
    scanner: Scanner,
    /// The values, separated by commas.
    compact: Vec<u8>,
    /// Text that follows the last value on its line, as when an error goes to stderr.
    pub(super) message: Vec<u8>,
    lines: usize,
    first_lines: Vec<Box<Record>>,
    /// It stands for the lines after those.
    later_lines: Box<Record>,
    /// Its start was cut off, as by `tail`, so there is no telling where it ends.
    is_headless: bool,
    /// Only whole lines of whole documents count, as in a log.
    is_strict: bool,
}

impl Document {
    pub(super) fn starting_at(line: &[u8], is_strict: bool) -> Option<Self> {
        let is_headless = !is_strict
            && line.starts_with(b" ")
            && line.trim_ascii_start().starts_with(b"\"")
            && line.contains_str("\": ");
        let starts = is_headless || matches!(line.first(), Some(b'{' | b'['));
        starts.then(|| Self { is_headless, is_strict, ..Self::default() })
    }

    /// The line without its white space, if it is whole and valid.
    pub(super) fn of_line(line: &[u8]) -> Option<String> {
        let mut document = Self { is_strict: true, ..Self::default() };
        let is_whole = document.scan(line) && document.is_complete();
        document.valid_text().filter(|_| is_whole).map(String::from)
    }

    /// Gives the record back if it cannot be the document's next line.
    pub(super) fn add(&mut self, mut record: Box<Record>) -> Option<Box<Record>> {
        let before = self.compact.len();
        if before + record.text.len() >= MAX_DOCUMENT_BYTES || !self.scan(&record.text) {
            self.compact.truncate(before);
            return Some(record);
        }
        self.lines += 1;
        if self.lines < DOUBTFUL_LINES {
            self.first_lines.push(record);
        } else {
            self.later_lines.absorb(&mut record);
        }
        None
    }

    fn scan(&mut self, mut line: &[u8]) -> bool {
        loop {
            let Some(rest) = self.scanner.compact_value(line, &mut self.compact) else {
                return false;
            };
            // Without a string in it, `[1][2]` or `[3] done` is more likely text than JSON.
            let is_json = || self.compact.contains(&b'"');
            match rest.trim_ascii_start().first() {
                None => return true,
                Some(_) if self.is_headless => {}
                Some(b'{' | b'[') if is_json() => self.compact.push(b','),
                Some(first) if first.is_ascii_alphabetic() && !self.is_strict && is_json() => {
                    self.message = rest.into();
                    return true;
                }
                Some(_) => return false,
            }
            line = rest;
        }
    }

    pub(super) fn is_complete(&self) -> bool {
        !self.is_headless && self.scanner.is_at_top()
    }

    /// Its values, separated by commas, if each is valid JSON.
    pub(super) fn valid_text(&self) -> Option<&str> {
        let text = str::from_utf8(&self.compact).ok()?;
        let is_valid = |value| serde_json::from_str::<IgnoredAny>(value).is_ok();
        scan::items(text).all(is_valid).then_some(text)
    }

    pub(super) fn release_unfinished(mut self, out: &mut Sink) {
        if self.lines < DOUBTFUL_LINES {
            out.records.extend(self.first_lines);
        } else {
            self.compact.append(&mut self.message);
            let mut record = Record::written(mem::take(&mut self.compact));
            self.fold_into(&mut record, out);
            out.emit(record);
        }
    }

    pub(super) fn fold_into(mut self, record: &mut Record, out: &mut Sink) {
        for line in self.first_lines.iter_mut().chain([&mut self.later_lines]) {
            out.fold(record, line);
        }
    }
}
