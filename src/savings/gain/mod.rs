//! What the ledger adds up to.

mod csv;
mod text;

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;
use derive_more::AddAssign;
use foldhash::HashMap;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::scope::{Scope, timestamp};
use crate::catalog::Catalog;
use crate::host::{self, Installation};
use crate::store::ledger::{self, LedgerRecord};

const RECENT_RUNS: usize = 20;

// What to show besides the totals. With none of these, it is the table by command.
#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Views {
    /// A bar for each day, from the first with a run in the last 30
    #[arg(long, short)]
    graph: bool,
    /// A row for each local day
    #[arg(long, short)]
    daily: bool,
    /// A row for each ISO week
    #[arg(long, short)]
    weekly: bool,
    /// A row for each month
    #[arg(long, short)]
    monthly: bool,
    /// The last 20 runs and recalls
    #[arg(long, short = 'H')]
    history: bool,
    /// Commands, days, weeks and months, with no row left out
    #[arg(long, short)]
    all: bool,
}

impl Views {
    fn commands(self) -> bool {
        self.all || !(self.graph || self.daily || self.weekly || self.monthly || self.history)
    }
}

#[derive(AddAssign, Clone, Copy, Default, Serialize)]
struct Sum {
    runs: u64,
    tokens_before: u64,
    tokens_after: u64,
    tokens_recalled: u64,
    tokens_saved: i64,
    /// Runs that offered `tokcut raw`, and those of them for which it was run.
    runs_cut: u64,
    runs_recalled: u64,
    runs_capped: u64,
}

impl Sum {
    fn of(record: &LedgerRecord) -> Self {
        let (before, after) = record.tokens;
        let sum = Self { tokens_saved: record.saved(), ..Self::default() };
        if record.recall {
            return Self { tokens_recalled: after.into(), ..sum };
        }
        Self {
            runs: 1,
            tokens_before: before.into(),
            tokens_after: after.into(),
            runs_cut: (!record.id.is_empty()).into(),
            runs_capped: record.capped.into(),
            ..sum
        }
    }

    fn is_empty(&self) -> bool {
        self.runs == 0 && self.tokens_recalled == 0
    }
}

#[derive(Serialize)]
struct NamedSum {
    name: String,
    #[serde(flatten)]
    sum: Sum,
}

/// One record, for `--history`.
#[derive(Serialize)]
struct HistoryEntry {
    #[serde(serialize_with = "super::serialize_time")]
    time: i64,
    #[serde(flatten)]
    row: NamedSum,
    #[serde(skip)]
    typed: String,
    agent: String,
    terminal: bool,
    status: i32,
    ms: u64,
}

#[derive(Serialize)]
pub(crate) struct Gain {
    total: Sum,
    /// In no other sum.
    terminal: Sum,
    /// By filter, and by what was typed.
    commands: Vec<NamedSum>,
    #[serde(skip)]
    typed: Vec<NamedSum>,
    days: Vec<NamedSum>,
    weeks: Vec<NamedSum>,
    months: Vec<NamedSum>,
    #[serde(skip_serializing_if = "VecDeque::is_empty")]
    history: VecDeque<HistoryEntry>,
    skipped_records: u64,
    #[serde(skip)]
    asked: (Scope, Views),
    /// The titles of the agents that are wired.
    #[serde(skip)]
    wired: Vec<&'static str>,
}

impl Gain {
    pub(crate) fn read(catalog: &Catalog, scope: Scope, views: Views) -> Result<Self> {
        let (mut sums, zone) = (Accumulator::default(), TimeZone::system());
        let skipped_records = ledger::read(|record| sums.enter(record, &scope, views, &zone))?;
        let Accumulator { total, terminal, commands: by_both, days, mut history, .. } = sums;
        let as_typed = |filter: &str, typed: &str| match typed {
            "" => catalog.typed_name(filter),
            _ => typed.into(),
        };
        let commands = ranked(regrouped(&by_both, |(filter, _)| filter.clone()));
        let typed = ranked(regrouped(&by_both, |(filter, typed)| as_typed(filter, typed)));
        history.iter_mut().for_each(|entry| entry.typed = as_typed(&entry.row.name, &entry.typed));
        let [days, weeks, months] = ["%F", "%G-W%V", "%Y-%m"]
            .map(|format| regrouped(&days, |day| day.strftime(format).to_string()));
        let wired =
            if total.is_empty() { host::wired_agents(&Installation::new()?) } else { vec![] };
        let (wired, asked) = (wired.iter().map(|agent| agent.title()).collect(), (scope, views));
        Ok(Self {
            total,
            terminal,
            commands,
            typed,
            days,
            weeks,
            months,
            history,
            skipped_records,
            asked,
            wired,
        })
    }

    /// The tables of periods that were asked for, with what one row is.
    fn periods(&self) -> impl Iterator<Item = (&'static str, &[NamedSum])> {
        let views = self.asked.1;
        let tables = [
            (views.daily, "Day", &self.days),
            (views.weekly, "Week", &self.weeks),
            (views.monthly, "Month", &self.months),
        ];
        let asked = tables.into_iter().filter(move |table| table.0 || views.all);
        asked.map(|(_, name, rows)| (name, rows.as_slice()))
    }
}

fn regrouped<K>(sums: &BTreeMap<K, Sum>, name: impl Fn(&K) -> String) -> Vec<NamedSum> {
    let mut named = BTreeMap::<String, Sum>::new();
    for (key, &sum) in sums {
        *named.entry(name(key)).or_default() += sum;
    }
    named.into_iter().map(|(name, sum)| NamedSum { name, sum }).collect()
}

fn ranked(mut rows: Vec<NamedSum>) -> Vec<NamedSum> {
    rows.retain(|row| !row.sum.is_empty());
    rows.sort_by_key(|row| Reverse(row.sum.tokens_saved));
    rows
}

/// The run that a recall is charged to.
#[derive(Clone)]
struct Origin {
    /// The filter, and what was typed.
    command: (String, String),
    terminal: bool,
    in_project: bool,
    /// In the report, and not yet recalled.
    awaits_recall: bool,
}

/// The sums while the ledger is being read.
#[derive(Default)]
struct Accumulator {
    total: Sum,
    terminal: Sum,
    commands: BTreeMap<(String, String), Sum>,
    days: BTreeMap<Date, Sum>,
    history: VecDeque<HistoryEntry>,
    /// By the id of the saved output.
    origins: HashMap<u32, Origin>,
}

impl Accumulator {
    fn enter(&mut self, record: &LedgerRecord, scope: &Scope, views: Views, zone: &TimeZone) {
        let mut sum = Sum::of(record);
        let origin = self.origin(record, scope);
        if !origin.in_project || !scope.has_time(record.time) {
            return;
        }
        sum.runs_recalled = (record.recall && origin.awaits_recall).into();
        // A recall is set apart only if no model saw either it or its run.
        let terminal = record.terminal && origin.terminal;
        if terminal {
            self.terminal += sum;
        } else {
            self.total += sum;
            *self.commands.entry(origin.command.clone()).or_default() += sum;
            let day = timestamp(record.time).to_zoned_datetime(zone.clone()).date();
            *self.days.entry(day).or_default() += sum;
        }
        if views.history {
            if !views.all && self.history.len() == RECENT_RUNS {
                self.history.pop_front();
            }
            let (row, typed) = (NamedSum { name: origin.command.0, sum }, origin.command.1);
            let LedgerRecord { time, status, ms, .. } = *record;
            let agent = record.agent.to_string();
            self.history.push_back(HistoryEntry { time, row, typed, agent, terminal, status, ms });
        }
    }

    fn origin(&mut self, record: &LedgerRecord, scope: &Scope) -> Origin {
        let mut ids = record.id.split(' ').filter_map(|id| id.parse().ok());
        if record.recall
            && let Some(known) = ids.next().and_then(|id| self.origins.get_mut(&id))
        {
            return std::mem::replace(known, Origin { awaits_recall: false, ..known.clone() });
        }
        let origin = Origin {
            command: (record.filter.to_string(), record.command.to_string()),
            terminal: record.terminal,
            in_project: scope.has_folder(&record.project),
            awaits_recall: !record.recall && !record.terminal && scope.has_time(record.time),
        };
        self.origins.extend(ids.map(|id| (id, origin.clone())));
        origin
    }
}
