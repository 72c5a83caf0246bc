//! Savings made (`gain`), savings missed (`discover`) and adoption (`session`).

mod discover;
mod gain;
mod history;
mod replay;
mod scope;
mod session;
mod table;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};

pub(crate) use discover::Discovery;
pub(crate) use gain::{Gain, Views};
pub(crate) use scope::{Scope, local_time};
pub(crate) use session::Sessions;

// The options of the reports that read the agents' history.
#[derive(clap::Args)]
pub(crate) struct Survey {
    #[command(flatten)]
    scope: Scope,
    /// All of the history, not just 30 days, with no row left out
    #[arg(long, short)]
    pub(crate) all: bool,
    /// How to print the report
    #[arg(long, short, default_value = "text")]
    pub(crate) format: Format,
}

impl Survey {
    pub(crate) fn scope(&self) -> anyhow::Result<Scope> {
        if self.all { Ok(self.scope.clone()) } else { self.scope.clone().or_recent() }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
}

/// Colours text only for a terminal that wants it, and gives JSON its version.
pub(crate) fn print<R: Display + Serialize>(report: &R, format: Format) -> io::Result<()> {
    #[derive(Serialize)]
    struct Versioned<'a, R> {
        version: u32,
        tokens_are: &'static str,
        #[serde(flatten)]
        report: &'a R,
    }
    match format {
        Format::Text => anstream::stdout().write_all(report.to_string().as_bytes()),
        Format::Json => {
            let mut out = BufWriter::new(io::stdout().lock());
            let versioned = Versioned { version: 1, tokens_are: "estimated", report };
            serde_json::to_writer_pretty(&mut out, &versioned)?;
            writeln!(out)?;
            out.flush()
        }
    }
}

/// Unix milliseconds as RFC 3339.
fn serialize_time<S: Serializer>(milliseconds: &i64, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&scope::timestamp(*milliseconds))
}
