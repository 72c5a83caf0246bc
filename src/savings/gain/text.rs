//! `gain` for a person.

use std::fmt::{self, Display, Formatter};

use anstyle::Style;
use jiff::civil::Date;
use jiff::{ToSpan, ZonedDateTime};

use super::{Gain, HistoryEntry, NamedSum, Sum};
use crate::person::table::{
    Cell, GOOD, NOTE, TITLE, Table, WARNING, counted, number, percent, saving,
};
use crate::savings::scope::local_time;

const TOP_COMMANDS: usize = 15;
const GRAPH_DAYS: i32 = 30;
const BAR_WIDTH: u64 = 36;
/// A filter stands out when more than one of this many cuts is recalled.
const USUAL_CUTS_PER_RECALL: u64 = 4;

impl Display for Gain {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let (scope, views) = &self.asked;
        if !self.total.is_empty() {
            writeln!(out, "{TITLE}Estimated tokens saved{TITLE:#} ({})\n", scope.describe())?;
            write!(out, "{}", totals(&self.total))?;
            if views.commands() {
                let limit = if views.all { usize::MAX } else { TOP_COMMANDS };
                write!(out, "\n{}", sums("Command", &self.typed, limit))?;
            }
            if views.graph {
                match graph(&self.days) {
                    Some(graph) => write!(out, "\n{graph}")?,
                    None => writeln!(out, "\nNo runs in the last {GRAPH_DAYS} days to draw.")?,
                }
            }
            for (period, rows) in self.periods() {
                write!(out, "\n{}", sums(period, rows, usize::MAX))?;
            }
        } else if scope.is_everything() {
            writeln!(out, "No agent has run a command through tokcut yet.")?;
            match self.wired.join(", ").as_str() {
                "" => writeln!(out, "None is wired; `tokcut init` wires those that it finds.")?,
                wired => writeln!(
                    out,
                    "Wired: {wired}. Restart one and ask it to run `git status`. If this stays \
                     empty, `tokcut doctor` says why."
                )?,
            }
            writeln!(out, "`tokcut discover` shows what it would have saved so far.")?;
        } else {
            writeln!(out, "No agent's runs match ({}).", scope.describe())?;
            writeln!(out, "Leave out --since and --project to see them all.")?;
        }
        if !self.history.is_empty() {
            write!(out, "\n{}", history(self.history.iter()))?;
        }
        let notes = self.notes();
        if !notes.is_empty() {
            write!(out, "\n{NOTE}{}{NOTE:#}\n", notes.join("\n"))?;
        }
        Ok(())
    }
}

impl Gain {
    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.terminal.is_empty() {
            let Sum { runs, tokens_before, tokens_after, .. } = self.terminal;
            let [before, after] = [tokens_before, tokens_after].map(number);
            let runs = counted(runs, "run");
            notes.push(format!(
                "Not counted: {runs} at a terminal, {before} tokens cut to {after}."
            ));
        }
        if self.total.runs_capped > 0 {
            let runs = counted(self.total.runs_capped, "run");
            notes.push(format!("{runs} passed the agent's limit; only what it would show counts."));
        }
        if self.skipped_records > 0 {
            let records = counted(self.skipped_records, "record");
            notes.push(format!("Skipped {records}: damaged, or from a later tokcut."));
        }
        if !self.total.is_empty() {
            notes.push("Smaller output is not the same as a smaller bill.".to_owned());
        }
        notes
    }
}

fn totals(sum: &Sum) -> Table {
    let most = sum.tokens_before.max(sum.tokens_after).max(sum.tokens_recalled);
    let row = |name: &str, tokens, style, note: &str| {
        vec![name.into(), number(tokens).into(), bar("█", tokens, most, style), note.into()]
    };
    let saved = saving(sum.tokens_saved);
    let share = Cell(percent(sum.tokens_saved, sum.tokens_before), saved.1);
    let rows = [
        row("Before", sum.tokens_before, NOTE, &format!("in {}", counted(sum.runs, "run"))),
        row("After", sum.tokens_after, GOOD, ""),
        row("Recalled", sum.tokens_recalled, WARNING, "with tokcut raw"),
        vec!["Saved".into(), saved, share, "".into()],
    ];
    Table::new(&["", ">", "", ""]).rows(rows.into_iter(), usize::MAX)
}

/// Rounded up, so that only nothing looks like nothing.
fn bar(block: &str, size: u64, most: u64, style: Style) -> Cell {
    Cell(block.repeat((size * BAR_WIDTH).div_ceil(most.max(1)) as usize), style)
}

fn sums(heading: &str, rows: &[NamedSum], limit: usize) -> Table {
    let cells = |NamedSum { name, sum }: &NamedSum| {
        vec![
            name.into(),
            number(sum.runs).into(),
            number(sum.tokens_before).into(),
            number(sum.tokens_after).into(),
            saving(sum.tokens_saved),
            percent(sum.tokens_saved, sum.tokens_before).into(),
            recall_rate(sum),
        ]
    };
    // A command that loses tokens or is often recalled is never among the rows left out.
    let mut rows: Vec<_> = rows.iter().enumerate().collect();
    let is_shown = |&(rank, row): &(usize, &NamedSum)| rank < limit || row.sum.stands_out();
    rows.sort_by_key(|row| !is_shown(row));
    let shown = rows.iter().copied().filter(is_shown).count();
    Table::new(&[heading, ">Runs", ">Before", ">After", ">Saved", ">%", ">Recall rate"])
        .rows(rows.into_iter().map(|(_, row)| cells(row)), shown)
}

impl Sum {
    fn stands_out(&self) -> bool {
        self.tokens_saved < 0 || self.is_often_recalled()
    }

    fn is_often_recalled(&self) -> bool {
        self.runs_recalled * USUAL_CUTS_PER_RECALL > self.runs_cut
    }
}

fn recall_rate(sum: &Sum) -> Cell {
    if sum.runs_cut == 0 {
        return "-".into();
    }
    let rate = percent(sum.runs_recalled, sum.runs_cut);
    let text = format!("{rate} of {}", counted(sum.runs_cut, "cut"));
    if sum.is_often_recalled() { Cell(format!("! {text}"), WARNING) } else { text.into() }
}

fn graph(days: &[NamedSum]) -> Option<Table> {
    let saved_on = |day: Date| {
        let day = day.to_string();
        days.iter().rfind(|row| row.name == day).map(|row| row.sum.tokens_saved)
    };
    let today = ZonedDateTime::now().date();
    let recent = today.saturating_sub((GRAPH_DAYS - 1).days()).series(1.day());
    let days: Vec<_> = recent
        .take_while(|&day| day <= today)
        .skip_while(|&day| saved_on(day).is_none())
        .map(|day| (day.to_string(), saved_on(day).unwrap_or(0)))
        .collect();
    let most = days.iter().map(|(_, saved)| saved.unsigned_abs()).max()?;
    let rows = days.into_iter().map(|(day, saved)| {
        let (block, style) = if saved < 0 { ("░", WARNING) } else { ("█", GOOD) };
        vec![day.into(), number(saved).into(), bar(block, saved.unsigned_abs(), most, style)]
    });
    Some(Table::new(&["Day", ">Saved", ""]).rows(rows, usize::MAX))
}

fn history<'a>(events: impl Iterator<Item = &'a HistoryEntry>) -> Table {
    let cells = |event: &HistoryEntry| {
        let HistoryEntry { time, row: NamedSum { sum, .. }, typed, agent, terminal, status, ms } =
            event;
        let is_run = sum.runs > 0;
        vec![
            local_time(*time).into(),
            if is_run { typed.into() } else { format!("raw of {typed}").into() },
            if *terminal { "terminal".into() } else { agent.into() },
            number(sum.tokens_before).into(),
            number(sum.tokens_after + sum.tokens_recalled).into(),
            if *terminal { "-".into() } else { saving(sum.tokens_saved) },
            status.to_string().into(),
            format!("{:.1}s", *ms as f64 / 1000.0).into(),
        ]
    };
    Table::new(&["Time", "Command", "Reader", ">Before", ">After", ">Saved", ">Exit", ">Took"])
        .rows(events.map(cells), usize::MAX)
}
