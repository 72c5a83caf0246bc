//! `match`: classify, rewrite or remove a record by the first rule that fits it.

use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashSet;
use serde::Deserialize;
use toml::Spanned;

use super::{Hold, MAX_HELD, RunState, Sink, Stage};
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
    /// The states in which the user's own text is printed.
    #[serde(default)]
    values: List<Name>,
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

    /// Removes the record, or rewrites and emits it. If it is for later rules too, it comes back.
    fn act(
        &self,
        mut record: Box<Record>,
        knows: bool,
        keeps_all: bool,
        run: &RunState,
        out: &mut Sink,
    ) -> Option<Box<Record>> {
        let is_blind = self.removes() && !self.knows_text() && !record.recognised;
        let is_doubted = run.is_guess && self.drop && !record.is_blank();
        let would_cut =
            self.cut || is_blind || is_doubted || (self.removes() && record.lines.is_value());
        if would_cut && keeps_all {
            out.emit(Record { tag: Some(UNCUT), ..*record });
            return None;
        } else if self.cut || is_blind {
            out.removed_bytes += if self.removes() { record.text.len() + 1 } else { 0 };
            out.cut(record.lines.take());
        }
        if self.counted {
            out.count_noise(record, run);
            return None;
        } else if self.removes() {
            out.drop_noise(record, run);
            return None;
        }
        let had_text = !record.is_blank();
        self.rewrite(&mut record, run.cwd, out);
        if run.is_guess && had_text && record.is_blank() {
            out.cut(record.lines.take());
        }
        if knows || self.tag.is_some() {
            out.account.note(&record.lines, Fate::Kept, out.origin);
        }
        // A record that has been joined may span the lines of others.
        if record.span.end - record.span.start == 1 || !self.label.is_empty() {
            out.note_names(&record);
        }
        if self.pass {
            return Some(record);
        }
        record.recognised |= self.re.is_some();
        out.emit(record);
        None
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
    /// An empty line in a value. If the value ends after it, it was the tool's.
    gap: Option<Box<Record>>,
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
        let (patterns, memory, gap) = Default::default();
        Match { keys: self, state: START, patterns, memory, gap, keeps_all: context.keeps_all }
    }
}

impl Match {
    fn is_in_value(&self) -> bool {
        self.keys.values.contains(&self.state)
    }

    /// The first rule from `first` on that fits. It leaves its captures in the record.
    fn find(&mut self, mut first: usize, record: &mut Record, cwd: &[u8]) -> Option<usize> {
        let rules = &self.keys.rules;
        let is_value = self.is_in_value() || record.lines.is_value();
        loop {
            let applies = |at: usize| {
                let rule = rules[at].get_ref();
                at >= first
                    && (rule.states.is_empty() || rule.states.contains(&self.state))
                    && !(is_value && (rule.drop || rule.counted) && rule.goto.is_none())
            };
            let at = self.patterns.first(
                &record.text,
                rules,
                |it| it.get_ref().re.as_deref(),
                applies,
            )?;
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

    /// Lets the rules act on the record, and says whether it is a line of a value.
    fn apply(&mut self, mut record: Box<Record>, run: &RunState, out: &mut Sink) -> bool {
        let (mut first, mut is_value) = (0, false);
        while let Some(at) = self.find(first, &mut record, run.cwd) {
            let rule = self.keys.rules[at].get_ref();
            // A line that changes the state is the tool's. To remove it takes an empty line before it too.
            let is_tools = rule.goto.is_some() && (!rule.removes() || self.gap.is_some());
            let only_looks = rule.pass && rule.text.is_empty();
            if self.is_in_value() && !is_tools && !only_looks && !mem::replace(&mut is_value, true)
            {
                out.protect(&mut record);
            }
            let state_has_rules = self.state != START;
            self.state = rule.goto.unwrap_or(self.state);
            out.origin.offset = self.keys.rules[at].span().start;
            if let Some(trace) = &mut out.account.trace {
                trace.reached.insert(out.origin);
            }
            let knows = rule.re.is_some() || (state_has_rules && !rule.states.is_empty());
            out.recognitions += u64::from(knows && !rule.pass);
            self.memory.learn(rule, &mut record, run.cwd);
            rule.add_totals(&record, run, out);
            match rule.act(record, knows, self.keeps_all, run, out) {
                Some(passed) => (record, first) = (passed, at + 1),
                None => return is_value,
            }
        }
        if self.is_in_value() && !mem::replace(&mut is_value, true) {
            out.protect(&mut record);
        }
        out.emit(record);
        is_value
    }
}

impl Stage for Match {
    fn ignores(&self, record: &Record) -> bool {
        !record.is_for(&self.keys.on) && self.gap.is_none()
    }

    fn push(&mut self, record: Box<Record>, run: &RunState, out: &mut Sink) {
        if !record.is_for(&self.keys.on) {
            self.flush(run, out);
            return out.emit(record);
        }
        let (at, is_empty) = (out.records.len(), record.text.is_empty());
        let is_value = self.apply(record, run, out);
        let is_gap = is_value && is_empty && out.records.len() > at;
        match self.gap.take() {
            Some(gap) if is_value => out.records.insert(at, gap),
            Some(gap) => out.account.remove(gap.lines, Fate::Dropped, out.origin),
            None => {}
        }
        self.gap = out.records.pop_if(|_| is_gap);
    }

    fn flush(&mut self, _: &RunState, out: &mut Sink) {
        out.records.extend(self.gap.take());
    }

    fn holds(&self) -> Hold {
        Hold::Block.when(self.gap.is_some())
    }

    fn finish(&mut self, run: &RunState, out: &mut Sink) {
        self.flush(run, out);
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
