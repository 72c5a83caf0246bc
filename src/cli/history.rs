//! `discover` and `session`, which read the agents' history and take the same options.

use std::fmt::Display;

use anyhow::Result;
use serde::Serialize;

use crate::catalog::Catalog;
use crate::savings::{self, Format, Scope};
use crate::sys::settings::Settings;

#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    scope: Scope,
    /// All of the history, not just 30 days, with no row left out
    #[arg(long, short)]
    all: bool,
    /// How to print the report
    #[arg(long, short, default_value = "text")]
    format: Format,
}

pub(super) fn run<R: Display + Serialize>(
    args: Args,
    read: fn(&Catalog, Scope, bool) -> Result<R>,
) -> Result<()> {
    let catalog = Catalog::load(&Settings::load_or_warn());
    let scope = if args.all { args.scope } else { args.scope.or_recent()? };
    Ok(savings::print(&read(&catalog, scope, args.all)?, args.format)?)
}
