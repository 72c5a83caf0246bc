//! `progress`: lines that only a terminal gets. They go, and do not count as savings.

use serde::Deserialize;

use super::{Output, Stage};
use crate::engine::record::Record;
use crate::language::list::List;
use crate::text::pattern::Pattern;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Progress {
    re: List<Pattern>,
}

impl Stage for Progress {
    fn push(&mut self, record: Record, out: &mut Output) {
        out.emit(record);
    }

    fn knows_progress(&self) -> bool {
        true
    }

    fn is_progress(&self, line: &[u8]) -> bool {
        self.re.iter().any(|pattern| pattern.is_match(line))
    }
}
