//! `fold`: join neighbouring records into one.

use std::mem;
use std::rc::Rc;

use serde::Deserialize;

use super::{Hold, RunState, Sink, Stage};
use crate::engine::fields::Fields;
use crate::engine::finding::Finding;
use crate::engine::record::{Priority, Record};
use crate::language::list::List;
use crate::language::template::Template;
use crate::language::template::Values;
use crate::text::name::Name;
use crate::text::severity::{self, Severity};
use crate::text::shape;

/// What follows a block of this size passes by unfolded.
const MAX_BLOCK: usize = 256 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    start: List<Name>,
    /// Members that `text` replaces, as it does the first.
    #[serde(default)]
    take: List<Name>,
    /// Members that are appended as they are.
    #[serde(default)]
    more: List<Name>,
    #[serde(default)]
    end: List<Name>,
    /// Fields that come from the last member that has them, not the first.
    #[serde(default)]
    last: List<Name>,
    #[serde(default)]
    text: List<Template>,
    #[serde(default)]
    label: List<Template>,
    join: Option<String>,
    tag: Option<Name>,
}

pub(super) struct Fold {
    keys: Keys,
    members: Vec<Box<Record>>,
    size: usize,
    /// The last block was too large, and what belongs to it is still coming.
    has_overflowed: bool,
}

impl Keys {
    pub(super) fn stage(self) -> Fold {
        Fold { keys: self, members: Vec::new(), size: 0, has_overflowed: false }
    }

    /// The members' fields, and for each tag a field with the text of the members that have it.
    fn fields(&self, members: &[Box<Record>]) -> Fields {
        let mut fields = Fields::default();
        for &name in self.last.iter() {
            if let Some(value) = members.iter().rev().find_map(|member| member.field(name)) {
                fields.set(name, value);
            }
        }
        for member in members {
            fields.fill_from(&member.fields);
        }
        for &tag in self.start.iter().chain(&*self.take).chain(&*self.more) {
            let mut tagged = members.iter().filter(|member| member.tag == Some(tag)).peekable();
            if tagged.peek().is_some() && fields.get(tag).is_none() {
                fields.set(tag, self.joined(tagged.map(|member| &member.text)));
            }
        }
        fields
    }

    fn joined<'a>(&self, texts: impl Iterator<Item = &'a Vec<u8>>) -> Vec<u8> {
        bstr::join(self.join.as_deref().unwrap_or("\n"), texts)
    }
}

/// Where a block has several findings, the members that have none belong to each of them.
fn share_among_findings(members: &mut [Box<Record>]) {
    if members.iter().map(|member| member.findings.len()).sum::<usize>() < 2 {
        return;
    }
    let others = members.iter().filter(|member| member.findings.is_empty());
    let shared: Rc<[u8]> = bstr::join("\n", others.map(|member| &member.text)).into();
    for member in members {
        member.set_findings_apart();
        for finding in member.findings.iter_mut().filter(|it| it.shared.is_empty()) {
            finding.shared = shared.clone();
        }
    }
}

impl Stage for Fold {
    fn ignores(&self, record: &Record) -> bool {
        self.members.is_empty() && !self.has_overflowed && !record.is_tagged(&self.keys.start)
    }

    fn push(&mut self, mut record: Box<Record>, run: &RunState, out: &mut Sink) {
        let belongs = (!self.members.is_empty() || self.has_overflowed)
            && (record.is_tagged(&self.keys.take) || record.is_tagged(&self.keys.more));
        let starts = record.is_tagged(&self.keys.start);
        let is_full = self.size >= MAX_BLOCK || self.has_overflowed;
        self.has_overflowed = belongs && is_full && !starts;
        if !belongs || is_full {
            self.flush(run, out);
            // Apart from its start it would read as shreds, but it may end in the error.
            let is_plain = || severity::of(&record.text) < Severity::LastWord;
            if self.has_overflowed && !record.is_pinned() && is_plain() {
                record.role.priority = Priority::Minor;
            }
            if !starts {
                return out.emit(record);
            }
        }
        let ends = record.is_tagged(&self.keys.end);
        self.size += record.size();
        self.members.push(record);
        if ends {
            self.flush(run, out);
        }
    }

    fn flush(&mut self, run: &RunState, out: &mut Sink) {
        let Some(first) = self.members.first() else { return };
        let keys = &self.keys;
        let mut block = Record {
            fields: keys.fields(&self.members),
            tag: first.tag,
            role: first.role,
            ..Record::written(first.text.clone())
        };
        let mut members = mem::take(&mut self.members);
        self.size = 0;
        let head = Template::first(&keys.text, &block, run.cwd);
        let is_replaced = |at: usize| {
            head.is_some()
                && members[at].recognised
                && (at == 0 || members[at].is_tagged(&keys.take))
        };
        let appended = (0..members.len()).filter(|&at| !is_replaced(at));
        block.text = keys.joined(head.iter().chain(appended.map(|at| &members[at].text)));
        share_among_findings(&mut members);
        for member in &mut members {
            out.fold(&mut block, member);
            let hash = if member.recognised {
                member.unrecognised_text
            } else {
                shape::exact(&member.text)
            };
            block.unrecognised_text = block.unrecognised_text.wrapping_add(hash);
        }
        if let Some(label) = Template::first(&keys.label, &block, run.cwd) {
            block.findings = vec![Finding::new(label, true)];
        }
        block.retag(keys.tag);
        out.note_block(&block);
        out.emit(block);
    }

    fn holds(&self) -> Hold {
        Hold::Block.when(!self.members.is_empty())
    }
}
