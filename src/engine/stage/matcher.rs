//! `match`: classify, rewrite or remove a record by the first rule that fits it.

use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashSet;
use serde::Deserialize;
use toml::Spanned;

use super::{MAX_HELD, RunState, Sink, Stage};
use crate::engine::account::explain::Fate;
use crate::engine::fields::Fields;
use crate::engine::finding::Finding;
use crate::engine::record::{Priority, Record};
use crate::engine::results::Total;
use crate::language::list::List;
use crate::language::load::Context;
use crate::language::template::{Template, Values};
use crate::text::name::Name;
use crate::text::pattern::Pattern;
use crate::text::pattern_set::PatternSet;
use crate::text::shape;

const START: Name = Name("start");
/// The tag of a record that is kept against its rule, so that no later stage takes it.
const UNCUT: Name = Name("uncut");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {
    #[serde(default)]
    on: List<Name>,
    rules: Vec<Spanned<Rule>>,
    #[serde(default)]
    running: List<Name>,
    #[serde(default)]
    footer: List<Template>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Rule {
    re: Option<Rc<Pattern>>,
    #[serde(rename = "in")]
    states: List<Name>,
    #[serde(rename = "if")]
    wanted: List<String>,
    unless: List<String>,
    marked: Option<Template>,
    same: Option<Template>,
    equal: Option<[Template; 2]>,
    goto: Option<Name>,
    /// Later rules get the record too.
    pass: bool,
    text: List<Template>,
    drop: bool,
    counted: bool,
    cut: bool,
    tag: Option<Name>,
    label: List<Template>,
    finding: List<Template>,
    size: Option<Template>,
    pin: bool,
    minor: bool,
    heading: Option<u8>,
    ends_step: bool,
    remember: List<Name>,
    mark: Option<Template>,
    add: BTreeMap<Name, Template>,
    totals: BTreeMap<Total, List<Template>>,
}

impl Rule {
    /// `cut` beside `text` only says that the new text leaves something out.
    fn removes(&self) -> bool {
        self.drop || self.counted || (self.cut && self.text.is_empty())
    }

    /// Whether it can tell what a record is: by a pattern, or as a repeat of an earlier one.
    fn knows_text(&self) -> bool {
        let mut keys = self.marked.iter().chain(&self.same);
        self.re.is_some() || keys.any(|key| key.fields().any(|name| name == "text"))
    }

    fn add_totals(&self, record: &Record, run: &RunState, out: &mut Sink) {
        for (&total, amounts) in &self.totals {
            let amounts = amounts.iter().filter_map(|it| number(&it.render(record, run.cwd)?));
            let sum = &mut out.totals[total as usize];
            *sum = amounts.fold(*sum, u64::saturating_add);
            out.has_guessed_totals |= run.is_guess;
        }
    }

    fn rewrite(&self, record: &mut Record, cwd: &[u8], out: &mut Sink) {
        for (templates, is_test) in [(&self.finding, false), (&self.label, true)] {
            if let Some(name) = Template::first(templates, record, cwd) {
                record.findings =
                    Vec::from_iter((!name.is_empty()).then(|| Finding::new(name, is_test)));
            }
        }
        if let Some(size) = self.size.as_ref().and_then(|size| size.render(record, cwd)) {
            record.role.size = shape::quantity(&size).unwrap_or(0.0);
        }
        match Template::first(&self.text, record, cwd) {
            Some(text) if self.knows_text() => record.text = text,
            Some(text) => out.reword(record, text),
            None => {}
        }
        record.retag(self.tag);
        let role = &mut record.role;
        role.heading = self.heading.unwrap_or(role.heading);
        role.ends_step |= self.ends_step;
        if self.pin {
            role.priority = Priority::Pinned;
        } else if self.minor {
            role.priority = Priority::Minor;
        }
    }
}

pub(super) struct Match {
    keys: Keys,
    state: Name,
    patterns: PatternSet,
    memory: Memory,
    keeps_all: bool,
}

#[derive(Default)]
struct Memory {
    /// Remembered fields and counters.
    fields: Fields,
    marks: HashSet<Vec<u8>>,
    marked_bytes: usize,
    /// What each rule's `same` gave last, by the rule's position.
    previous: BTreeMap<usize, Vec<u8>>,
}

impl Keys {
    pub(super) fn stage(mut self, context: &Context) -> Match {
        self.rules.retain(|rule| {
            let rule = rule.get_ref();
            context.allows(&rule.wanted, &rule.unless, rule.cut || rule.drop)
        });
        let (patterns, memory) = Default::default();
        Match { keys: self, state: START, patterns, memory, keeps_all: context.keeps_all }
    }
}

impl Match {
    /// The first rule from `first` on that fits. It leaves its captures in the record.
    fn find(&mut self, mut first: usize, record: &mut Record, cwd: &[u8]) -> Option<usize> {
        let rules = &self.keys.rules;
        loop {
            let patterns = rules.iter().map(|rule| rule.get_ref().re.as_deref());
            let applies = |at: usize| {
                let states = &rules[at].get_ref().states;
                at >= first && (states.is_empty() || states.contains(&self.state))
            };
            let at = self.patterns.first(&record.text, patterns, applies)?;
            let rule = rules[at].get_ref();
            for (name, value) in rule.re.iter().flat_map(|pattern| pattern.groups(&record.text)) {
                record.fields.set(name, value);
            }
            if self.memory.conditions_hold(at, rule, record, cwd) {
                return Some(at);
            }
            first = at + 1;
        }
    }
}

impl Stage for Match {
    fn ignores(&self, record: &Record) -> bool {
        !record.is_for(&self.keys.on)
    }

    fn push(&mut self, mut record: Record, run: &RunState, out: &mut Sink) {
        let mut first = 0;
        while let Some(at) = self.find(first, &mut record, run.cwd) {
            let state_has_rules = self.state != START;
            self.state = self.keys.rules[at].get_ref().goto.unwrap_or(self.state);
            out.origin.offset = self.keys.rules[at].span().start;
            if let Some(trace) = &mut out.account.trace {
                trace.reached.insert(out.origin);
            }
            let rule = self.keys.rules[at].get_ref();
            let knows = rule.re.is_some() || (state_has_rules && !rule.states.is_empty());
            out.recognitions += u64::from(knows && !rule.pass);
            self.memory.learn(rule, &mut record, run.cwd);
            rule.add_totals(&record, run, out);
            let is_blind = rule.removes() && !rule.knows_text() && !record.recognised;
            let would_cut =
                rule.cut || is_blind || (rule.drop && run.is_guess && !record.is_blank());
            if would_cut && self.keeps_all {
                return out.emit(Record { tag: Some(UNCUT), ..record });
            } else if rule.cut || is_blind {
                out.removed_bytes += if rule.removes() { record.text.len() + 1 } else { 0 };
                out.cut(record.lines.take());
            }
            if rule.counted {
                return out.count_noise(record, run);
            } else if rule.removes() {
                return out.drop_noise(record, run);
            }
            let had_text = !record.is_blank();
            rule.rewrite(&mut record, run.cwd, out);
            if run.is_guess && had_text && record.is_blank() {
                out.cut(record.lines.take());
            }
            if knows || rule.tag.is_some() {
                out.account.note(&record.lines, Fate::Kept, out.origin);
            }
            // A record that has been joined may span the lines of others.
            if record.span.end - record.span.start == 1 || !rule.label.is_empty() {
                out.note_names(&record);
            }
            if !rule.pass {
                record.recognised |= rule.re.is_some();
                break;
            }
            first = at + 1;
        }
        out.emit(record);
    }

    fn finish(&mut self, run: &RunState, out: &mut Sink) {
        let totals = Record { fields: mem::take(&mut self.memory).fields, ..Record::default() };
        self.state = START;
        if !run.is_unfinished
            && let Some(text) = Template::first(&self.keys.footer, &totals, run.cwd)
        {
            out.emit(Record::pinned(text));
        }
    }

    fn patterns(&self) -> Vec<Rc<Pattern>> {
        self.keys.rules.iter().filter_map(|rule| rule.get_ref().re.clone()).collect()
    }

    fn is_running(&self) -> bool {
        self.keys.running.contains(&self.state)
    }
}

impl Memory {
    /// Tests the conditions that follow a rule's pattern: `marked`, `equal` and `same`.
    fn conditions_hold(&mut self, at: usize, rule: &Rule, record: &mut Record, cwd: &[u8]) -> bool {
        if rule.marked.is_none() && rule.equal.is_none() && rule.same.is_none() {
            return true;
        }
        record.fields.fill_from(&self.fields);
        let render = |template: &Template| template.render(record, cwd);
        let is_marked = |key| render(key).is_some_and(|key| self.marks.contains(&key));
        rule.marked.as_ref().is_none_or(is_marked)
            && rule
                .equal
                .as_ref()
                .is_none_or(|[a, b]| render(a).is_some_and(|a| Some(a) == render(b)))
            && rule.same.as_ref().is_none_or(|key| {
                render(key).is_some_and(|key| self.previous.insert(at, key.clone()) == Some(key))
            })
    }

    /// Stores what the rule says to, and gives the record what was stored before.
    fn learn(&mut self, rule: &Rule, record: &mut Record, cwd: &[u8]) {
        for &name in rule.remember.iter() {
            if let Some(value) = record.field(name) {
                self.fields.set(name, value);
            }
        }
        for (&counter, amount) in &rule.add {
            let Some(amount) = amount.render(record, cwd).as_deref().and_then(number) else {
                continue;
            };
            let total = self.fields.get(counter).and_then(number).unwrap_or(0);
            self.fields.set(counter, total.saturating_add(amount).to_string());
        }
        if !rule.removes() || rule.mark.is_some() {
            record.fields.fill_from(&self.fields);
        }
        let mark = rule.mark.as_ref().and_then(|mark| mark.render(record, cwd));
        if let Some(mark) = mark.filter(|_| self.marked_bytes < MAX_HELD) {
            let size = mark.len() + size_of::<Vec<u8>>();
            self.marked_bytes += if self.marks.insert(mark) { size } else { 0 };
        }
    }
}

pub(super) fn number(text: &[u8]) -> Option<u64> {
    text.to_str().ok()?.parse().ok()
}
