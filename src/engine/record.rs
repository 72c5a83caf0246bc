//! What stages pass to each other.

use std::ops::Range;
use std::rc::Rc;

use super::account::lines::Lines;
use super::fields::Fields;
use super::finding::{Alone, Finding};
use crate::language::template::Values;
use crate::text::name::Name;

const PLACES: [Name; 2] = [Name::FILE, Name::DIR];

/// One line of output, or several that a stage has joined. It is large, so it travels in a box.
#[derive(Default)]
pub(crate) struct Record {
    pub(crate) text: Vec<u8>,
    pub(crate) fields: Fields,
    pub(crate) tag: Option<Name>,
    /// The input lines that the text stands for in full.
    pub(crate) lines: Lines,
    /// From its first input line to its last, with those between that were left out.
    pub(crate) span: Range<u64>,
    /// The failing tests and diagnostics that it reports.
    pub(crate) findings: Vec<Finding>,
    pub(crate) role: Role,
    /// Whether a pattern has matched it. Stages take care not to lose what none has.
    pub(crate) recognised: bool,
    /// A hash of the unrecognised lines that were folded in, or 0.
    pub(crate) unrecognised_text: u64,
}

/// What the report needs to know about a record.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Role {
    pub(crate) priority: Priority,
    /// From 1 up: it heads the records that follow, until a heading of the same or a lower level.
    pub(crate) heading: u8,
    /// Its first line heads its others, which are not indented. A blank line has to end it.
    pub(crate) heads_items: bool,
    /// The failing step of a CI job ends here.
    pub(crate) ends_step: bool,
    /// It is part of a diff, where every file gets a share of the budget.
    pub(crate) in_diff: bool,
    /// Its lines may be folded with others, in a text that is shown whole.
    pub(crate) may_abridge: bool,
    /// The size of what it lists. Of a listing that is too long, the largest items are kept.
    pub(crate) size: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Priority {
    Minor,
    #[default]
    Normal,
    Pinned,
}

impl Role {
    pub(super) fn absorb(&mut self, other: Self) {
        self.ends_step |= other.ends_step;
        self.size = self.size.max(other.size);
        if other.priority == Priority::Pinned {
            self.priority = Priority::Pinned;
        }
    }
}

impl Values for Record {
    fn field(&self, name: Name) -> Option<&[u8]> {
        if name == Name::TEXT { Some(&self.text) } else { self.fields.get(name) }
    }
}

impl Record {
    pub(crate) fn line(number: u64, text: Vec<u8>) -> Self {
        Self { text, lines: Lines::one(number), span: number..number + 1, ..Self::default() }
    }

    /// A record that a stage wrote. It stands for no input line until it absorbs some.
    pub(crate) fn written(text: impl Into<Vec<u8>>) -> Self {
        Self { text: text.into(), recognised: true, ..Self::default() }
    }

    /// A written record that the budget keeps.
    pub(crate) fn pinned(text: impl Into<Vec<u8>>) -> Self {
        let role = Role { priority: Priority::Pinned, ..Role::default() };
        Self { role, ..Self::written(text) }
    }

    pub(crate) fn is_pinned(&self) -> bool {
        self.role.priority == Priority::Pinned
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text.trim_ascii_start().is_empty()
    }

    /// Takes over what `other` stands for: its lines, findings and claims on the room.
    pub(crate) fn absorb(&mut self, other: &mut Self) {
        self.lines.append(other.lines.take());
        self.findings.append(&mut other.findings);
        if self.span.is_empty() {
            self.span = other.span.clone();
        } else if !other.span.is_empty() {
            self.span = self.span.start.min(other.span.start)..self.span.end.max(other.span.end);
        }
        self.role.absorb(other.role);
    }

    /// Lets its findings keep the text that they have now, before it is joined with that of others.
    pub(crate) fn set_findings_apart(&mut self) {
        let mut alone = None;
        for finding in self.findings.iter_mut().filter(|finding| finding.alone.is_none()) {
            let copy = || Rc::new(Alone { text: self.text.clone(), fields: self.fields.clone() });
            finding.alone = Some(alone.get_or_insert_with(copy).clone());
        }
    }

    /// Applies a `tag` key: absent, it changes nothing; empty, it removes the tag.
    pub(crate) fn retag(&mut self, tag: Option<Name>) {
        if let Some(tag) = tag {
            self.tag = (tag != Name::EMPTY).then_some(tag);
        }
    }

    pub(crate) fn is_tagged(&self, tags: &[Name]) -> bool {
        tags.contains(&self.tag.unwrap_or(Name::EMPTY))
    }

    /// A stage's `on` names the tags that it works on. With none, it takes untagged records.
    pub(crate) fn is_for(&self, on: &[Name]) -> bool {
        if on.is_empty() { self.tag.is_none() } else { self.is_tagged(on) }
    }

    /// The file or folder under which the budget lists it when it cannot be shown.
    pub(crate) fn place(&self) -> Option<&[u8]> {
        PLACES.into_iter().find_map(|name| self.fields.get(name))
    }

    pub(crate) fn forget_place(&mut self) {
        for name in PLACES {
            self.fields.remove(name);
        }
    }

    /// Roughly the memory that holding it takes.
    pub(crate) fn size(&self) -> usize {
        let findings: usize = self.findings.iter().map(Finding::size).sum();
        size_of::<Self>() + self.text.len() + self.lines.size() + self.fields.size() + findings
    }
}
