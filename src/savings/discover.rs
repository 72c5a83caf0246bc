//! What tokcut would have saved on the commands in the agents' history.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::{self, Display};

use anyhow::Result;
use serde::Serialize;

use super::history::{self, History, Skipped};
use super::replay::{Coverage, replay};
use super::scope::Scope;
use crate::catalog::Catalog;
use crate::person::table::{NOTE, TITLE, Table, counted, number, percent, saving};

const TOP: usize = 10;
/// A command is suggested for `include` if the generic filter would save this much of its output.
const MIN_SUGGESTED_TOKENS: i64 = 500;
const MIN_SUGGESTED_PERCENT: i64 = 10;

#[derive(Default, Serialize)]
struct Sum {
    runs: u64,
    tokens_before: u64,
    tokens_saved: i64,
}

impl Sum {
    fn add(&mut self, tokens_before: u64, tokens_after: u64) {
        self.runs += 1;
        self.tokens_before += tokens_before;
        self.tokens_saved += tokens_before as i64 - tokens_after as i64;
    }
}

#[derive(Serialize)]
struct CommandSum {
    name: String,
    #[serde(skip)]
    typed: String,
    #[serde(flatten)]
    sum: Sum,
}

#[derive(Serialize)]
pub(crate) struct Discovery {
    conversations: u64,
    already_through_tokcut: u64,
    /// All other commands, with a filter or not.
    total: Sum,
    filtered: Vec<CommandSum>,
    unfiltered: Vec<CommandSum>,
    /// Commands with no filter on which the generic one would have saved, most first.
    suggested_include: Vec<CommandSum>,
    /// Piped, redirected or mixed with another command's output.
    not_replayed: Sum,
    skipped: Skipped,
    #[serde(skip)]
    scope: Scope,
    #[serde(skip)]
    limit: usize,
}

impl Discovery {
    pub(crate) fn read(catalog: &Catalog, scope: Scope, all: bool) -> Result<Self> {
        let known = catalog.programs();
        let history =
            History::read(&scope, catalog, |agent, call| replay(catalog, &known, agent, call))?;
        let conversations = history.conversations.values().filter(|talk| !talk.entries.is_empty());
        let (done, open): (Vec<_>, Vec<_>) = conversations
            .clone()
            .flat_map(|talk| &talk.entries)
            .partition(|entry| entry.through_tokcut);
        let (mut total, mut not_replayed) = (Sum::default(), Sum::default());
        let (mut filtered, mut unfiltered) = (BTreeMap::new(), BTreeMap::new());
        let mut if_included: BTreeMap<&String, Sum> = BTreeMap::new();
        for finding in open.iter().map(|entry| &entry.finding) {
            total.add(finding.tokens_before, finding.tokens_after);
            match &finding.outcome {
                Coverage::Filtered(name) => filtered.entry(name).or_default(),
                Coverage::NoFilter(name, tokens_after) => {
                    if_included.entry(name).or_default().add(finding.tokens_after, *tokens_after);
                    unfiltered.entry(name).or_default()
                }
                Coverage::NotReplayed => &mut not_replayed,
            }
            .add(finding.tokens_before, finding.tokens_after);
        }
        if_included.retain(|name, sum| {
            !catalog.choose(&[name.to_string()]).is_left_alone
                && sum.tokens_saved >= MIN_SUGGESTED_TOKENS
                && sum.tokens_saved * 100 >= sum.tokens_before as i64 * MIN_SUGGESTED_PERCENT
        });
        Ok(Self {
            conversations: conversations.count() as u64,
            already_through_tokcut: done.len() as u64,
            total,
            filtered: ranked(filtered, |filter| catalog.typed_name(filter)),
            unfiltered: ranked(unfiltered, str::to_owned),
            suggested_include: ranked(if_included, str::to_owned),
            not_replayed,
            skipped: history.skipped,
            scope,
            limit: if all { usize::MAX } else { TOP },
        })
    }
}

fn ranked(sums: BTreeMap<&String, Sum>, typed: impl Fn(&str) -> String) -> Vec<CommandSum> {
    let mut rows: Vec<CommandSum> = sums
        .into_iter()
        .map(|(name, sum)| CommandSum { name: name.clone(), typed: typed(name), sum })
        .collect();
    rows.sort_by_key(|row| Reverse((row.sum.tokens_saved, row.sum.tokens_before)));
    rows
}

impl Display for Discovery {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.conversations == 0 {
            return write!(out, "{}\n{}", history::nothing_found(&self.scope), self.skipped);
        }
        writeln!(
            out,
            "{TITLE}What tokcut would have saved{TITLE:#} ({})\n",
            self.scope.describe()
        )?;
        writeln!(
            out,
            "{} in {}; {} went through tokcut.",
            counted(self.total.runs + self.already_through_tokcut, "shell command"),
            counted(self.conversations, "conversation"),
            number(self.already_through_tokcut),
        )?;
        let Sum { runs, tokens_before, tokens_saved } = self.total;
        if runs > 0 {
            let [before, saved] = [number(tokens_before), number(tokens_saved)];
            let share = percent(tokens_saved, tokens_before);
            writeln!(
                out,
                "The rest gave {before} tokens; tokcut would have saved {saved} ({share})."
            )?;
        }
        let cells = |CommandSum { typed, sum, .. }: &CommandSum| {
            vec![typed.into(), number(sum.runs).into(), number(sum.tokens_before).into()]
        };
        if !self.filtered.is_empty() {
            let rows = self.filtered.iter().map(|row| {
                let Sum { tokens_before, tokens_saved, .. } = row.sum;
                let more = [saving(tokens_saved), percent(tokens_saved, tokens_before).into()];
                cells(row).into_iter().chain(more).collect()
            });
            let table = Table::new(&["Command", ">Runs", ">Tokens", ">Would save", ">%"]);
            write!(out, "\n{}", table.rows(rows, self.limit))?;
        }
        if !self.unfiltered.is_empty() {
            let table = Table::new(&["No filter", ">Runs", ">Tokens"]);
            write!(out, "\n{}", table.rows(self.unfiltered.iter().map(cells), self.limit))?;
        }
        if !self.suggested_include.is_empty() {
            let rows = &self.suggested_include[..self.limit.min(self.suggested_include.len())];
            let saved = number(rows.iter().map(|row| row.sum.tokens_saved).sum::<i64>());
            let names = toml::Value::from(rows.iter().map(|row| &*row.name).collect::<Vec<_>>());
            writeln!(out, "\nThis line in config.toml would have saved {saved} more:")?;
            writeln!(out, "include = {names}")?;
        }
        writeln!(out)?;
        if self.not_replayed.runs > 0 {
            let (runs, tokens) = (self.not_replayed.runs, number(self.not_replayed.tokens_before));
            let runs = counted(runs, "command");
            writeln!(
                out,
                "{NOTE}No saving counted for {runs} ({tokens} tokens): piped, mixed or excluded.{NOTE:#}"
            )?;
        }
        write!(out, "{}", self.skipped)?;
        writeln!(
            out,
            "{NOTE}Tokens are estimated. Smaller output is not the same as a smaller bill.{NOTE:#}"
        )
    }
}
