//! `abridge`: let the report fold these records' lines with others, if it shows them all.

use serde::Deserialize;

use super::{RunState, Sink, Stage};
use crate::engine::record::Record;
use crate::language::list::List;
use crate::text::name::Name;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Abridge {
    /// Without it, records of any tag.
    on: List<Name>,
}

impl Stage for Abridge {
    fn push(&mut self, mut record: Box<Record>, _: &RunState, out: &mut Sink) {
        let is_whole = record.role.in_diff
            || record.is_pinned()
            || record.lines.has_values()
            || record.findings.iter().any(|finding| finding.is_test);
        record.role.may_abridge |= !is_whole && (self.on.is_empty() || record.is_tagged(&self.on));
        out.emit(record);
    }
}
