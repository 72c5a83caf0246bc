//! `table`: columns under a header, without their padding and with shared values stated once.

use std::mem;

use bstr::ByteSlice;
use serde::Deserialize;
use unicode_width::UnicodeWidthChar;

use crate::engine::record::Record;
use crate::engine::stage::factor::{HEADING, MIN_ROWS, commonest};
use crate::engine::stage::{Hold, MAX_HELD, RunState, Sink, Stage};
use crate::language::list::List;
use crate::text::clip::{WORTH_A_MARKER, clip};
use crate::text::name::Name;

/// An exception costs its column's name, so a value must be this common to be stated once.
const SHARED_PERCENT: usize = 75;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::engine) struct Keys {
    header: List<Name>,
    on: List<Name>,
    #[serde(default)]
    split: Split,
    /// The last column is clipped to this many bytes.
    width: Option<usize>,
}

impl Keys {
    pub(in crate::engine) fn stage(self) -> Table {
        Table { keys: self, columns: Vec::new(), title: None, held: Vec::new(), size: 0 }
    }
}

pub(in crate::engine) struct Table {
    keys: Keys,
    columns: Vec<Column>,
    /// The header, until it has been shown.
    title: Option<Box<Record>>,
    held: Vec<Box<Record>>,
    size: usize,
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Split {
    /// Cells are single words, but for the last, which takes the rest of the line.
    #[default]
    Words,
    /// Cells start where their headings do, and headings are two or more spaces apart.
    Aligned,
}

struct Column {
    name: Vec<u8>,
    /// Tools pad either by characters or by the width that they take on a screen.
    start: usize,
    shared: Option<Vec<u8>>,
}

impl Table {
    fn read_header(&mut self, header: Box<Record>) {
        let text = &header.text;
        let gap = if self.keys.split == Split::Words { &b" "[..] } else { b"  " };
        let starts_heading = |&at: &usize| {
            text[at] != b' ' && (text[..at].ends_with(gap) || text[..at].trim_ascii().is_empty())
        };
        let starts: Vec<usize> = (0..text.len().min(4096)).filter(starts_heading).collect();
        let ends = starts.iter().skip(1).copied().chain([text.len()]);
        let column = |(&start, end): (&usize, usize)| Column {
            name: text[start..end].trim_ascii().into(),
            start: text[..start].chars().count(),
            shared: None,
        };
        self.columns = starts.iter().zip(ends).map(column).collect();
        self.title = Some(header);
    }

    /// `None` for a line that does not fit the columns.
    fn cells<'a>(&self, record: &'a Record) -> Option<Vec<&'a [u8]>> {
        if !record.is_for(&self.keys.on) {
            return None;
        }
        self.split(&record.text, |character| character.width().unwrap_or(1))
            .or_else(|| self.split(&record.text, |_| 1))
    }

    fn split<'a>(&self, mut rest: &'a [u8], width_of: fn(char) -> usize) -> Option<Vec<&'a [u8]>> {
        let mut cells = Vec::new();
        for (at, next) in self.columns.iter().enumerate().skip(1) {
            let end = match self.keys.split {
                Split::Words => {
                    rest = rest.trim_ascii_start();
                    rest.find_byte(b' ')?
                }
                Split::Aligned => {
                    let width = next.start - if at > 1 { self.columns[at - 1].start } else { 0 };
                    let mut columns = 0;
                    let next_cell = rest.char_indices().find(|&(.., character)| {
                        columns += width_of(character);
                        columns > width
                    });
                    match next_cell {
                        Some((end, ..)) if rest[..end].ends_with(b"  ") => end,
                        Some(_) => return None,
                        None if at > 1 => rest.len(),
                        None => return None,
                    }
                }
            };
            cells.push(&rest[..end]);
            rest = &rest[end..];
        }
        cells.push(rest);
        Some(cells.into_iter().map(|cell| self.unpadded(cell)).collect())
    }

    /// Only a number is aligned to the right, so spaces before other text are part of it.
    fn unpadded<'a>(&self, cell: &'a [u8]) -> &'a [u8] {
        let value = cell.trim_ascii();
        let is_padding =
            self.keys.split == Split::Words || value.first().is_none_or(u8::is_ascii_digit);
        if is_padding { value } else { cell.trim_ascii_end() }
    }

    /// Whether a line among the rows does not fit the columns, as the second line of a cell does not.
    fn is_broken(&self) -> bool {
        let mut rows = self.held.iter().rev().skip_while(|record| !record.is_for(&self.keys.on));
        self.keys.split == Split::Aligned && rows.any(|record| self.cells(record).is_none())
    }

    fn find_shared(&mut self) {
        let rows: Vec<_> = self.held.iter().filter_map(|record| self.cells(record)).collect();
        if rows.len() < MIN_ROWS {
            return;
        }
        let shared = |at: usize| commonest(rows.iter().map(|cells| cells[at]), SHARED_PERCENT);
        let mut shared: Vec<_> =
            (0..self.columns.len()).map(|at| shared(at).map(Vec::from)).collect();
        // Free text stays in its rows, and so must something.
        if self.has_free_text() || shared.iter().all(Option::is_some) {
            shared.pop();
        }
        for (column, value) in self.columns.iter_mut().zip(shared) {
            column.shared = value;
        }
    }

    /// Whether the last column may hold anything, such as a command line.
    fn has_free_text(&self) -> bool {
        self.keys.split == Split::Words || self.keys.width.is_some()
    }

    /// The varying cells, then the exceptions, then any free text.
    fn row(&self, cells: &[&[u8]]) -> Vec<u8> {
        let (mut varying, mut noted) = (Vec::new(), Vec::new());
        for (column, &cell) in self.columns.iter().zip(cells) {
            match &column.shared {
                None => varying.push(or_dash(cell).to_vec()),
                Some(shared) if shared != cell => noted.push(column.noted(cell)),
                Some(_) => {}
            }
        }
        let free_text = varying.pop_if(|_| self.has_free_text());
        bstr::join(self.separator(), varying.into_iter().chain(noted).chain(free_text))
    }

    fn separator(&self) -> &str {
        if self.keys.split == Split::Words { " " } else { "\t" }
    }

    fn show_title(&mut self, mut title: Box<Record>, out: &mut Sink) {
        self.find_shared();
        let shared =
            self.columns.iter().filter_map(|column| Some(column.noted(column.shared.as_ref()?)));
        let shared = bstr::join(self.separator(), shared);
        if !shared.is_empty() {
            out.emit(Record::pinned([HEADING.as_bytes(), b" ", &shared].concat()));
        }
        let varying = self.columns.iter().filter(|column| column.shared.is_none());
        title.text = bstr::join(self.separator(), varying.map(|column| &column.name));
        title.role.heading = 3;
        out.emit(title);
    }
}

impl Column {
    fn noted(&self, cell: &[u8]) -> Vec<u8> {
        [&self.name, &b"="[..], or_dash(cell)].concat()
    }
}

fn or_dash(cell: &[u8]) -> &[u8] {
    if cell.is_empty() { b"-" } else { cell }
}

impl Stage for Table {
    fn push(&mut self, record: Box<Record>, run: &RunState, out: &mut Sink) {
        if record.is_tagged(&self.keys.header) {
            self.flush(run, out);
            return self.read_header(record);
        }
        if self.columns.is_empty() {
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
        if self.title.is_some() && self.is_broken() {
            self.columns.clear();
            return out.records.extend(self.title.take().into_iter().chain(self.held.drain(..)));
        }
        if let Some(title) = self.title.take() {
            self.show_title(title, out);
        }
        for mut record in mem::take(&mut self.held) {
            if let Some(cells) = self.cells(&record) {
                let last = cells.last().map_or(0, |cell| cell.len());
                record.text = self.row(&cells);
                let excess = last.saturating_sub(self.keys.width.unwrap_or(last));
                let width = record.text.len().saturating_sub(excess);
                let lost = if excess < WORTH_A_MARKER { 0 } else { clip(&mut record.text, width) };
                out.clip(&mut record, lost);
            }
            out.emit(record);
        }
    }

    fn finish(&mut self, run: &RunState, out: &mut Sink) {
        self.flush(run, out);
        self.columns.clear();
    }

    fn holds(&self) -> Hold {
        Hold::Group.when(self.title.is_some())
    }
}
