//! What the digest needs of a record, in a form that can go to another thread.

use crate::engine::account::lines::Lines;
use crate::engine::record::{Record, Role};

pub(super) struct Entry {
    pub(super) text: Vec<u8>,
    pub(super) lines: Lines,
    pub(super) labels: Vec<Vec<u8>>,
    /// The file or folder under which it is listed when it cannot be shown.
    pub(super) place: Option<Box<[u8]>>,
    pub(super) role: Role,
    pub(super) recognised: bool,
}

impl From<Record> for Entry {
    fn from(record: Record) -> Self {
        let place = record.place().map(Box::from);
        let Record { text, lines, labels, role, recognised, .. } = record;
        Self { text, lines, labels, place, role, recognised }
    }
}

impl Entry {
    /// Adds `next` as a further line.
    pub(super) fn append(&mut self, mut next: Self) {
        self.text.push(b'\n');
        self.text.append(&mut next.text);
        self.lines.append(next.lines);
        self.labels.append(&mut next.labels);
        self.role.absorb(next.role);
    }
}
