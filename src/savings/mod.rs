//! Savings made (`gain`), savings missed (`discover`) and adoption (`session`).

mod discover;
mod gain;
mod history;
mod replay;
mod scope;
mod session;

use std::fmt::Display;
use std::io::{self, BufWriter, Write};

use serde::{Serialize, Serializer};

pub(crate) use discover::Discovery;
pub(crate) use gain::{Gain, Views};
pub(crate) use scope::{Scope, local_time};
pub(crate) use session::Sessions;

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
        Format::Text => crate::person::table::print(&report.to_string()),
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
