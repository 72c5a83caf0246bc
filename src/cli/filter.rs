use std::io::{self, Read, Write};

use anyhow::{Context, Result};

use super::exec::LineArgs;
use crate::catalog::Catalog;
use crate::exec;
use crate::language::Io;
use crate::run::{Plan, Split};
use crate::sys;
use crate::sys::settings::{self, Settings};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tokcut filter --as pytest --status 1 < ci.log
  kubectl logs api | tokcut filter")]
pub(super) struct Args {
    /// The command whose filter to use [default: the generic filter]
    #[arg(long = "as", value_name = "CMD")]
    like: Option<String>,
    /// Take CMD as a shell line, and give a filter only text that its command is sure to have printed
    #[arg(long, requires = "like")]
    if_known: bool,
    /// The status that the command ended with; `filter` itself still exits 0
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    status: Option<i32>,
    #[command(flatten)]
    line: LineArgs,
}

pub(super) fn run(args: Args) -> Result<()> {
    let settings = Settings::load_or_warn();
    let catalog = Catalog::load(&settings);
    let line = args.like.unwrap_or_default();
    let plan = if args.if_known {
        Plan::for_line(&catalog, &line).map(Plan::unasked).filter(Plan::is_worth_wrapping)
    } else {
        Some(Plan::for_text(&catalog, &line))
    };
    let split = || Split::of_line(&catalog, &line).filter(|_| !settings::switched_off());
    if args.if_known
        && plan.is_none()
        && let Some(split) = split()
    {
        let mut output = Vec::new();
        let read = io::stdin().take(Split::MAX_BYTES as u64 + 1).read_to_end(&mut output);
        if read.context("cannot read standard input")? <= Split::MAX_BYTES {
            split.compact(&output, args.status, &settings, Plan::here, &mut io::stdout())?;
            return Ok(());
        }
        io::stdout().write_all(&output)?;
    }
    let Some(mut plan) = plan.filter(|plan| plan.io != Io::Raw && !settings::switched_off()) else {
        sys::debug("the text passes as it is: TOKCUT is off, or no filter is sure to be for it");
        io::copy(&mut io::stdin(), &mut io::stdout())?;
        return Ok(io::stdout().flush()?);
    };
    plan.io = Io::Pipe;
    if !args.if_known {
        plan.command.clear();
    }
    let ended = exec::filter_stdin(&args.line.apply(plan).here(), &settings, args.status);
    exec::exit_like(ended.context("cannot read standard input")?)
}
