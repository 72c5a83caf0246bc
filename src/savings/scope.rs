//! The time and the project that a report covers.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime, civil};

use crate::store::ledger;

#[derive(Clone, clap::Args)]
pub(crate) struct Scope {
    /// Start here: a local date (2026-01-31), or a time ago (12h, 7d, 2w, 3mo; a bare number is days)
    #[arg(long, value_name = "WHEN", value_parser = parse_since)]
    since: Option<Timestamp>,
    /// Only this project, or the one that holds DIR
    #[arg(long, short, value_name = "DIR", num_args = 0..=1, default_missing_value = ".", value_parser = parse_project)]
    project: Option<PathBuf>,
}

impl Scope {
    /// Starts 30 days ago unless a start was given.
    pub(crate) fn or_recent(self) -> Result<Self> {
        Ok(Self { since: Some(self.since.map_or_else(|| parse_since("30d"), Ok)?), ..self })
    }

    pub(crate) fn is_everything(&self) -> bool {
        self.since.is_none() && self.project.is_none()
    }

    pub(crate) fn has_time(&self, milliseconds: i64) -> bool {
        self.since.is_none_or(|since| milliseconds >= since.as_millisecond())
    }

    pub(crate) fn has_folder(&self, folder: &str) -> bool {
        self.project.as_ref().is_none_or(|project| Path::new(folder).starts_with(project))
    }

    pub(crate) fn covers(&self, milliseconds: i64, folder: &str) -> bool {
        self.has_time(milliseconds) && self.has_folder(folder)
    }

    /// `all projects, since 2026-01-31 00:00`
    pub(crate) fn describe(&self) -> String {
        let project = self.project.as_ref().map(|project| project.display().to_string());
        let since = self.since.map(|since| format!("since {}", local_time(since.as_millisecond())));
        let [project, since] = [(project, "all projects"), (since, "all time")]
            .map(|(given, otherwise)| given.unwrap_or_else(|| otherwise.to_owned()));
        format!("{project}, {since}")
    }
}

pub(crate) fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}

pub(crate) fn local_time(milliseconds: i64) -> String {
    timestamp(milliseconds).to_zoned_datetime(TimeZone::system()).strftime("%F %R").to_string()
}

fn parse_since(text: &str) -> Result<Timestamp> {
    let days = text.parse::<u16>().map(|days| format!("{days}d"));
    let since = match days.as_deref().unwrap_or(text).parse::<Span>() {
        Ok(span) => ZonedDateTime::now().checked_sub(span.abs()).map(Timestamp::from),
        Err(_) => text.parse::<Timestamp>().or_else(|_| {
            text.parse::<civil::DateTime>()?
                .to_zoned_datetime(TimeZone::system())
                .map(Timestamp::from)
        }),
    };
    since.context("expected a date such as 2026-01-31, or a time ago such as 12h, 7d, 2w or 3mo")
}

/// A project that has been deleted can still be named.
fn parse_project(text: &str) -> std::io::Result<PathBuf> {
    let existing = Path::new(text).canonicalize().map(|folder| ledger::project(&folder));
    existing.or_else(|_| std::path::absolute(text))
}
