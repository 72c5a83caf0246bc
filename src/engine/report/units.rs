//! Data whose records span lines, and would mislead if cut within one: an item of a YAML list, a
//! YAML document, or a CSV row with a line break in a quoted cell.

use crate::engine::record::Record;

/// A quote that is still open after this many lines was no CSV.
const MAX_ROW_LINES: usize = 30;

#[derive(Clone, Copy)]
enum Unit {
    /// With the indentation of its dash.
    Item(usize),
    Document,
    Row,
}

pub(super) struct Units {
    /// A larger unit passes as separate lines.
    width: usize,
    open: Option<Unit>,
    members: Vec<Record>,
    bytes: usize,
}

/// Receives each record, and whether it is a unit.
pub(super) type Sink<'a> = &'a mut dyn FnMut(Record, bool);

impl Units {
    pub(super) fn new(width: usize) -> Self {
        Self { width, open: None, members: Vec::new(), bytes: 0 }
    }

    pub(super) fn push(&mut self, record: Record, sink: Sink) {
        let line = record.text.as_slice();
        let is_data = !record.recognised;
        let continues = match self.open {
            Some(_) if !is_data => false,
            Some(Unit::Item(dash)) => indentation(line) > dash,
            Some(Unit::Document) => {
                indentation(line) > 0 || line.starts_with(b"- ") || is_key(line)
            }
            Some(Unit::Row) => true,
            None => false,
        };
        if !continues {
            self.flush(sink);
            self.open = if is_data { unit_starting_at(line) } else { None };
            if self.open.is_none() {
                return sink(record, false);
            }
        }
        let ends_row = continues && matches!(self.open, Some(Unit::Row)) && has_open_quote(line);
        self.bytes += line.len() + 1;
        self.members.push(record);
        let is_endless = matches!(self.open, Some(Unit::Row)) && self.members.len() > MAX_ROW_LINES;
        if self.bytes > self.width || is_endless {
            self.members.drain(..).for_each(|member| sink(member, false));
            (self.open, self.bytes) = (None, 0);
        } else if ends_row {
            self.flush(sink);
        }
    }

    pub(super) fn flush(&mut self, sink: Sink) {
        if self.open.take().is_none() {
            return;
        }
        self.bytes = 0;
        let mut members = self.members.drain(..);
        let Some(mut unit) = members.next() else { return };
        for mut member in members {
            unit.text.push(b'\n');
            unit.text.append(&mut member.text);
            unit.absorb(&mut member);
        }
        sink(unit, true);
    }
}

fn unit_starting_at(line: &[u8]) -> Option<Unit> {
    let dash = indentation(line);
    if line[dash..].strip_prefix(b"- ").is_some_and(is_key) {
        return Some(Unit::Item(dash));
    } else if line == b"---" {
        return Some(Unit::Document);
    }
    let opens_cell = memchr::memrchr(b'"', line).is_some_and(|quote| line[..quote].ends_with(b","));
    (opens_cell && has_open_quote(line)).then_some(Unit::Row)
}

fn indentation(line: &[u8]) -> usize {
    line.iter().take_while(|&&byte| byte == b' ').count()
}

fn is_key(text: &[u8]) -> bool {
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-./".contains(byte);
    let name = text.iter().take_while(is_part).count();
    name > 0 && matches!(text[name..], [b':'] | [b':', b' ', ..])
}

fn has_open_quote(line: &[u8]) -> bool {
    memchr::memchr_iter(b'"', line).count() % 2 == 1
}
