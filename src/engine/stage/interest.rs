//! Which records a stage would do more with than pass them on. Most stages have nothing to do
//! with most records, and a pipeline skips those.

use crate::engine::record::Record;
use crate::text::name::Name;

/// A set of tags, a bit each. Tags may share a bit, so a stage can get a record that it passes on.
#[derive(Clone, Copy)]
pub(crate) struct Interest(u64);

impl Interest {
    pub(crate) const ALL: Self = Self(u64::MAX);
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const PINNED: Self = Self(2);
    const UNTAGGED: u64 = 1;

    pub(crate) fn tags(tags: &[Name]) -> Self {
        Self(tags.iter().fold(0, |bits, &tag| bits | Self::bit(Some(tag))))
    }

    /// The records that [`Record::is_for`] a stage with this `on`.
    pub(crate) fn on(tags: &[Name]) -> Self {
        if tags.is_empty() { Self(Self::UNTAGGED) } else { Self::tags(tags) }
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// A stage that holds records has to see whatever comes next.
    pub(crate) fn or_all_if(self, is_holding: bool) -> Self {
        if is_holding { Self::ALL } else { self }
    }

    /// The least that takes in the record.
    pub(crate) fn of(record: &Record) -> Self {
        Self(Self::bit(record.tag) | if record.is_pinned() { Self::PINNED.0 } else { 0 })
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    fn bit(tag: Option<Name>) -> u64 {
        tag.map_or(Self::UNTAGGED, |tag| tag.bit().max(Self::PINNED.0 << 1))
    }
}
