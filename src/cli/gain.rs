use std::io::{self, Write};

use anyhow::{Context, Result};

use super::say;
use crate::catalog::Catalog;
use crate::savings::{self, Gain, Scope, Views};
use crate::store::ledger;
use crate::sys::settings::Settings;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tokcut gain --project --since 7d --daily")]
pub(super) struct Args {
    #[command(flatten)]
    views: Views,
    #[command(flatten)]
    scope: Scope,
    /// How to print the report
    #[arg(long, short, default_value = "text")]
    format: Format,
    /// Start again from zero, keeping the old ledger until the next reset
    #[arg(long, exclusive = true)]
    reset: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
}

pub(super) fn run(args: Args) -> Result<()> {
    if args.reset {
        match ledger::reset().context("cannot reset the ledger")? {
            Some(aside) => say(&format!("Reset. The old ledger is now {}", aside.display())),
            None => say("The ledger is already empty."),
        }
        return Ok(());
    }
    let settings = Settings::load_or_warn();
    if !settings.ledger.enabled {
        crate::sys::warn("ledger.enabled is false in config.toml, so new runs are not counted");
    }
    let gain = Gain::read(&Catalog::load(&settings), args.scope, args.views)?;
    match args.format {
        Format::Text => savings::print(&gain, savings::Format::Text)?,
        Format::Json => savings::print(&gain, savings::Format::Json)?,
        Format::Csv => io::stdout().write_all(gain.csv().as_bytes())?,
    }
    Ok(())
}
