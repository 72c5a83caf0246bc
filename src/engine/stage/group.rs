//! `group`: write what several records share once.

use std::mem;

use foldhash::HashMap;
use serde::Deserialize;

use super::matcher::number;
use super::{Hold, MAX_HELD, RunState, Sink, Stage, comma};
use crate::engine::finding::Finding;
use crate::engine::record::Record;
use crate::language::list::List;
use crate::language::template::Template;
use crate::language::template::Values;
use crate::text::name::Name;
use crate::text::shape;

/// A group whose items share one line closes at this length, so that the budget can choose.
const MAX_LINE: usize = 2000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    #[serde(default)]
    on: List<Name>,
    #[serde(default)]
    by: List<Template>,
    text: List<Template>,
    #[serde(default)]
    item: List<Template>,
    #[serde(default = "comma")]
    join: String,
    #[serde(default)]
    scope: Scope,
    /// The records of a smaller group pass unchanged.
    #[serde(default = "two")]
    min: usize,
    /// Items past this many are counted and cut.
    most: Option<usize>,
    /// Fields that are added up.
    #[serde(default)]
    sum: List<Name>,
    /// The result's first line heads items that are not indented.
    #[serde(default)]
    heading: bool,
    tag: Option<Name>,
}

fn two() -> usize {
    2
}

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Scope {
    #[default]
    Run,
    All,
}

pub(super) struct Group {
    keys: Keys,
    /// Everything since the first open group. A group stands where its first member did.
    held: Vec<Held>,
    open: HashMap<Key, usize>,
    size: usize,
}

/// The rendered `by`, and a hash of the unrecognised lines that an item would not show.
type Key = (Vec<u8>, u64);

enum Held {
    Other(Box<Record>),
    Group(Box<Members>),
}

#[derive(Default)]
struct Members {
    /// The first, and as many more as may yet have to pass unchanged.
    records: Vec<(Box<Record>, Loss)>,
    /// What the others stand for.
    others: Record,
    items: Vec<Vec<u8>>,
    items_length: usize,
    count: usize,
    spans_files: bool,
}

/// Whether a member says something that the group will not.
#[derive(Clone, Copy, PartialEq)]
enum Loss {
    Nothing,
    Something,
}

impl Keys {
    pub(super) fn stage(self) -> Group {
        Group { keys: self, held: Vec::new(), open: HashMap::default(), size: 0 }
    }

    fn shows_whole_items(&self) -> bool {
        self.item.iter().any(|item| item.fields().any(|name| name == "text"))
    }

    fn key_and_item(&self, record: &Record, cwd: &[u8]) -> Option<(Key, Vec<u8>)> {
        let render = |templates: &[Template]| match templates {
            [] => Some(Vec::new()),
            _ => Template::first(templates, record, cwd),
        };
        let unrecognised = match (self.shows_whole_items(), record.recognised) {
            (true, _) => 0,
            (false, true) => record.unrecognised_text,
            (false, false) => shape::exact(&record.text),
        };
        Some(((render(&self.by)?, unrecognised), render(&self.item)?))
    }

    fn release(&self, members: Members, run: &RunState, out: &mut Sink) {
        let Members { records, mut others, mut items, count, spans_files, .. } = members;
        if count < self.min || (!self.sum.is_empty() && run.is_unfinished) {
            return out.records.extend(records.into_iter().map(|(record, _)| record));
        }
        let sums: Vec<_> = self.sum.iter().map(|&name| (name, total(&records, name))).collect();
        let mut records = records.into_iter();
        let Some((mut group, _)) = records.next() else { return };
        group.set_findings_apart();
        for (name, sum) in sums {
            match sum {
                Some(sum) => group.fields.set(name, sum.to_string()),
                None => group.fields.remove(name),
            }
        }
        if count > items.len() && !self.item.is_empty() {
            items.push(format!("+{} more", count - items.len()).into());
        }
        group.fields.set(Name::COUNT, count.to_string());
        group.fields.set(Name::ITEMS, bstr::join(&self.join, &items));
        group.fields.set(Name::OTHERS, bstr::join(&self.join, items.iter().skip(1)));
        for (mut member, loss) in records {
            absorb(&mut others, &mut member, loss, out);
        }
        match Template::first(&self.text, &*group, run.cwd) {
            Some(text) => out.reword(&mut group, text),
            // With no template that fits, only the first member is left.
            None => out.cut(others.lines.take()),
        }
        out.fold(&mut group, &mut others);
        if spans_files {
            group.forget_place();
        }
        group.role.heads_items |= self.heading;
        group.retag(self.tag);
        out.emit(group);
    }
}

fn absorb(into: &mut Record, member: &mut Record, loss: Loss, out: &mut Sink) {
    if loss == Loss::Something {
        out.cut(member.lines.take());
    }
    member.set_findings_apart();
    into.absorb(member);
}

/// `None` if no member has a number in the field.
fn total(records: &[(Box<Record>, Loss)], name: Name) -> Option<u64> {
    let numbers = records.iter().filter_map(|(record, _)| number(record.field(name)?));
    numbers.reduce(u64::saturating_add)
}

impl Group {
    fn add(&mut self, key: Key, item: Vec<u8>, mut record: Box<Record>, out: &mut Sink) {
        let keys = &self.keys;
        let at = self.open.get(&key).copied().unwrap_or(self.held.len());
        if at == self.held.len() {
            self.size += key.0.len() + size_of::<Members>();
            self.open.insert(key.clone(), at);
            self.held.push(Held::Group(Box::default()));
        }
        let Held::Group(members) = &mut self.held[at] else { return };
        let first = members.records.first().map(|(first, _)| first);
        members.count += 1;
        members.spans_files |= first.is_some_and(|first| first.place() != record.place());
        let is_listed = !keys.item.is_empty() && keys.most.is_none_or(|most| members.count <= most);
        let breaks = |text: &[u8]| memchr::memchr_iter(b'\n', text).count();
        let is_told = first.is_none_or(|first| first.text == record.text)
            || (!keys.sum.is_empty() && record.recognised)
            || (is_listed && breaks(&record.text) <= breaks(&key.0) + breaks(&item));
        let loss = if is_told { Loss::Nothing } else { Loss::Something };
        if is_listed {
            self.size += item.len() + size_of::<Vec<u8>>();
            members.items_length += item.len();
            members.items.push(item);
        }
        if members.count < keys.min.max(2) || !keys.sum.is_empty() {
            self.size += record.size();
            members.records.push((record, loss));
        } else {
            record.set_findings_apart();
            self.size +=
                record.lines.size() + record.findings.iter().map(Finding::size).sum::<usize>();
            // In order, so that the budget can tell which line each item stands for.
            for (mut earlier, loss) in members.records.drain(1..) {
                absorb(&mut members.others, &mut earlier, loss, out);
            }
            absorb(&mut members.others, &mut record, loss, out);
        }
        if members.items_length > MAX_LINE && keys.most.is_none() && !keys.join.contains('\n') {
            self.open.remove(&key);
        }
    }
}

impl Stage for Group {
    fn ignores(&self, record: &Record) -> bool {
        self.held.is_empty() && !record.is_for(&self.keys.on)
    }

    fn push(&mut self, record: Box<Record>, run: &RunState, out: &mut Sink) {
        let is_member = record.is_for(&self.keys.on);
        let member = if is_member { self.keys.key_and_item(&record, run.cwd) } else { None };
        if !self.held.is_empty() {
            let continues = member.as_ref().is_some_and(|(key, _)| self.open.contains_key(key));
            // Nothing is gathered from under two headings.
            let is_heading = record.role.heading > 0 && !is_member;
            if self.size > MAX_HELD || is_heading || (self.keys.scope == Scope::Run && !continues) {
                self.flush(run, out);
            }
        }
        match member {
            Some((key, item)) => self.add(key, item, record, out),
            None if self.held.is_empty() => out.emit(record),
            None => {
                self.size += record.size();
                self.held.push(Held::Other(record));
            }
        }
    }

    fn flush(&mut self, run: &RunState, out: &mut Sink) {
        if self.held.is_empty() {
            return;
        }
        for held in mem::take(&mut self.held) {
            match held {
                Held::Other(record) => out.emit(record),
                Held::Group(members) => self.keys.release(*members, run, out),
            }
        }
        self.open.clear();
        self.size = 0;
    }

    fn holds(&self) -> Hold {
        Hold::Group.when(self.keys.scope == Scope::All && !self.held.is_empty())
    }
}
