//! What the ledger adds up to.

mod csv;
mod text;

use std::collections::{BTreeMap, VecDeque};
use std::ops::{AddAssign, Range};

use anyhow::Result;
use foldhash::HashMap;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::Serialize;

use super::scope::{Scope, timestamp};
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

#[derive(Clone, Copy, Default, Serialize)]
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

impl AddAssign for Sum {
    fn add_assign(&mut self, other: Self) {
        self.runs += other.runs;
        self.tokens_before += other.tokens_before;
        self.tokens_after += other.tokens_after;
        self.tokens_recalled += other.tokens_recalled;
        self.tokens_saved += other.tokens_saved;
        self.runs_cut += other.runs_cut;
        self.runs_recalled += other.runs_recalled;
        self.runs_capped += other.runs_capped;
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
    commands: Vec<NamedSum>,
    days: Vec<NamedSum>,
    weeks: Vec<NamedSum>,
    months: Vec<NamedSum>,
    #[serde(skip_serializing_if = "VecDeque::is_empty")]
    history: VecDeque<HistoryEntry>,
    skipped_records: u64,
    #[serde(skip)]
    asked: (Scope, Views),
}

impl Gain {
    pub(crate) fn read(scope: Scope, views: Views) -> Result<Self> {
        let mut accumulator = Accumulator::default();
        let zone = TimeZone::system();
        let skipped_records =
            ledger::read(|record| accumulator.enter(record, &scope, views, &zone))?;
        let Accumulator { total, terminal, commands, days, history, .. } = accumulator;
        let mut commands: Vec<NamedSum> =
            commands.into_iter().filter(|row| !row.sum.is_empty()).collect();
        commands.sort_by(|a, b| (b.sum.tokens_saved, &a.name).cmp(&(a.sum.tokens_saved, &b.name)));
        let [days, weeks, months] = ["%F", "%G-W%V", "%Y-%m"].map(|format| periods(&days, format));
        let asked = (scope, views);
        Ok(Self { total, terminal, commands, days, weeks, months, history, skipped_records, asked })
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

fn periods(days: &BTreeMap<Date, Sum>, format: &str) -> Vec<NamedSum> {
    let mut sums = BTreeMap::<String, Sum>::new();
    for (day, &sum) in days {
        *sums.entry(day.strftime(format).to_string()).or_default() += sum;
    }
    sums.into_iter().map(|(name, sum)| NamedSum { name, sum }).collect()
}

/// The run that a recall is charged to.
#[derive(Clone, Copy)]
struct Origin {
    command: usize,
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
    commands: Vec<NamedSum>,
    command_index: HashMap<String, usize>,
    days: BTreeMap<Date, Sum>,
    history: VecDeque<HistoryEntry>,
    /// By the id of the saved output.
    origins: HashMap<u32, Origin>,
    /// The last record's day and its milliseconds, since the next is mostly in it too.
    day: (Date, Range<i64>),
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
            self.commands[origin.command].sum += sum;
            let day = self.day(record.time, zone);
            *self.days.entry(day).or_default() += sum;
        }
        if views.history {
            if !views.all && self.history.len() == RECENT_RUNS {
                self.history.pop_front();
            }
            let row = NamedSum { name: self.commands[origin.command].name.clone(), sum };
            let LedgerRecord { time, status, ms, .. } = *record;
            let agent = record.agent.to_string();
            self.history.push_back(HistoryEntry { time, row, agent, terminal, status, ms });
        }
    }

    fn origin(&mut self, record: &LedgerRecord, scope: &Scope) -> Origin {
        let mut ids = record.id.split(' ').filter_map(|id| id.parse().ok());
        if record.recall
            && let Some(known) = ids.next().and_then(|id| self.origins.get_mut(&id))
        {
            return std::mem::replace(known, Origin { awaits_recall: false, ..*known });
        }
        let origin = Origin {
            command: self.command(&record.filter),
            terminal: record.terminal,
            in_project: scope.has_folder(&record.project),
            awaits_recall: !record.recall && !record.terminal && scope.has_time(record.time),
        };
        self.origins.extend(ids.map(|id| (id, origin)));
        origin
    }

    fn command(&mut self, name: &str) -> usize {
        self.command_index.get(name).copied().unwrap_or_else(|| {
            self.command_index.insert(name.to_owned(), self.commands.len());
            self.commands.push(NamedSum { name: name.to_owned(), sum: Sum::default() });
            self.commands.len() - 1
        })
    }

    fn day(&mut self, time: i64, zone: &TimeZone) -> Date {
        if !self.day.1.contains(&time) {
            let now = timestamp(time).to_zoned_datetime(zone.clone());
            let end = now.end_of_day().map_or(time, |end| end.timestamp().as_millisecond());
            self.day = (now.date(), time..end);
        }
        self.day.0
    }
}
