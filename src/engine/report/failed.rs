//! The failing tests of a run, each counted once however often its tool mentions it.

use std::collections::VecDeque;

use foldhash::HashMap;

use crate::engine::finding::Finding;
use crate::text::shape;

/// A bound on memory. A run with more failures is not compared with another.
const MAX_NAME_BYTES: usize = 2 << 20;

#[derive(Default)]
pub(super) struct Failed {
    names: Vec<Vec<u8>>,
    bytes: usize,
    /// The failures that were told with their text, by the hash of their names.
    told: HashMap<u64, Told>,
}

#[derive(Default)]
struct Told {
    count: usize,
    /// The positions of those that no closing list has named yet.
    unlisted: VecDeque<usize>,
}

impl Failed {
    /// `None` if there were too many to keep.
    pub(super) fn names(&self) -> Option<&[Vec<u8>]> {
        (self.bytes <= MAX_NAME_BYTES).then_some(&self.names)
    }

    /// A title with no text under it may be an earlier failure in a closing list, which can put its
    /// file before its name. If so, the finding is marked.
    pub(super) fn enter(&mut self, finding: &mut Finding, has_text: bool) {
        let parts = finding.name.split(|byte| b".:/ ".contains(byte)).filter(|it| !it.is_empty());
        let parts: Vec<_> = parts.collect();
        let mut endings =
            (0..parts.len().min(20)).map(|from| shape::exact(&bstr::join(" ", &parts[from..])));
        let is_waiting =
            |ending: &u64| self.told.get(ending).is_some_and(|it| !it.unlisted.is_empty());
        let earlier = endings.clone().find(is_waiting).filter(|_| !has_text);
        if let Some(told) = earlier.and_then(|ending| self.told.get_mut(&ending))
            && let Some(at) = told.unlisted.pop_front()
        {
            let short_name = std::mem::replace(&mut self.names[at], finding.name.clone());
            // Where two failures had this title, nothing says which one this is.
            finding.repeats = Some(if told.count == 1 { short_name } else { Vec::new() });
            return;
        }
        self.bytes += finding.name.len() + 128;
        if self.bytes > MAX_NAME_BYTES {
            return;
        }
        if let Some(whole) = endings.next().filter(|_| has_text) {
            let told = self.told.entry(whole).or_default();
            told.count += 1;
            told.unlisted.push_back(self.names.len());
        }
        self.names.push(finding.name.clone());
    }
}
