//! How much of each conversation went through tokcut.

use std::cmp::Reverse;
use std::fmt::{self, Display};

use anyhow::Result;
use serde::Serialize;

use super::history::{self, History, Skipped};
use super::scope::{Scope, local_time};
use crate::agent::CODEX;
use crate::catalog::Catalog;
use crate::person::table::{NOTE, TITLE, Table, counted, number, percent, saving};

const RECENT: usize = 15;

#[derive(Serialize)]
pub(crate) struct Sessions {
    /// The latest first.
    sessions: Vec<Session>,
    skipped: Skipped,
    #[serde(skip)]
    scope: Scope,
    #[serde(skip)]
    limit: usize,
}

#[derive(Serialize)]
struct Session {
    agent: String,
    id: String,
    folder: String,
    #[serde(serialize_with = "super::serialize_time")]
    last_time: i64,
    /// Zero for a conversation that only the ledger knows.
    commands: u64,
    through_tokcut: u64,
    tokens_saved: i64,
}

impl Sessions {
    pub(crate) fn read(catalog: &Catalog, scope: Scope, all: bool) -> Result<Self> {
        let history = History::read(&scope, catalog, |_, _| ())?;
        let sessions = history.conversations.into_iter().map(|((agent, id), talk)| Session {
            agent,
            id,
            folder: talk.folder,
            last_time: talk.last_time,
            commands: talk.entries.len() as u64,
            through_tokcut: talk.entries.iter().filter(|entry| entry.through_tokcut).count() as u64,
            tokens_saved: talk.tokens_saved,
        });
        let mut sessions: Vec<Session> = sessions.collect();
        sessions.sort_by_key(|session| Reverse(session.last_time));
        let limit = if all { usize::MAX } else { RECENT };
        Ok(Self { sessions, skipped: history.skipped, scope, limit })
    }
}

impl Display for Sessions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.sessions.is_empty() {
            return write!(out, "{}\n{}", history::nothing_found(&self.scope), self.skipped);
        }
        let rows = self.sessions.iter().map(|session| {
            let Session { commands, through_tokcut, .. } = *session;
            vec![
                local_time(session.last_time).into(),
                session.agent.as_str().into(),
                short_id(&session.agent, &session.id).into(),
                session.folder.rsplit('/').next().unwrap_or_default().into(),
                if commands > 0 { number(commands).into() } else { "-".into() },
                percent(through_tokcut, commands).into(),
                saving(session.tokens_saved),
            ]
        });
        let headers = [
            "Last\ncommand",
            "Agent",
            "Session",
            "Folder",
            ">Shell\ncommands",
            ">Through\ntokcut",
            ">Tokens\nsaved",
        ];
        writeln!(out, "{TITLE}Conversations{TITLE:#} ({})\n", self.scope.describe())?;
        writeln!(out, "{}", Table::new(&headers).rows(rows, self.limit))?;
        let sum = |count: fn(&Session) -> u64| self.sessions.iter().map(count).sum::<u64>();
        let (commands, through) = (sum(|one| one.commands), sum(|one| one.through_tokcut));
        if commands > 0 {
            let share = percent(through, commands);
            writeln!(
                out,
                "{share} of {} went through tokcut.",
                counted(commands, "shell command")
            )?;
        }
        write!(out, "{NOTE}Saved tokens are estimated.{NOTE:#}\n{}", self.skipped)
    }
}

/// The part of an id that tells it apart. Those of Hermes and Codex start with the time.
fn short_id(agent: &str, id: &str) -> String {
    let separator = if agent == CODEX.name { '-' } else { '_' };
    id.rsplit(separator).next().unwrap_or(id).chars().take(8).collect()
}
