//! `filters explain`.

use std::io::{self, Read, Write};

use anyhow::{Context, Result, ensure};

use crate::agent::Reader;
use crate::catalog::Catalog;
use crate::engine::account::explain::{Reason, Trace};
use crate::language::library::Origin;
use crate::language::{Io, Library};
use crate::run::{self, Plan};
use crate::store::{self, Wanted};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The id of saved output, or `last` [default: standard input]
    #[arg(conflicts_with_all = ["like", "status"])]
    id: Option<String>,
    /// The command whose filter to use on standard input [default: the generic filter]
    #[arg(long = "as", value_name = "CMD")]
    like: Option<String>,
    /// The exit status of the command that printed the input
    #[arg(long, value_name = "N")]
    status: Option<u8>,
}

pub(super) fn run(catalog: &Catalog, args: Args, out: &mut impl Write) -> Result<()> {
    let Some(id) = args.id else {
        let like = args.like.unwrap_or_default();
        let mut plan = Plan::for_text(catalog, &like).here();
        ensure!(plan.io != Io::Raw, "`{like}` is run as it is, with no filter");
        plan.io = Io::Pipe;
        let mut input = Vec::new();
        io::stdin().read_to_end(&mut input).context("cannot read standard input")?;
        return print(catalog, &plan.trace(&input, args.status.map(i32::from))?, out);
    };
    let wanted = if id == "last" { Wanted::LastCut } else { Wanted::Id(&id) };
    for saved in store::find(wanted, &Reader::of_this_process())? {
        print(catalog, &run::trace_saved(catalog, &saved)?, out)?;
    }
    Ok(())
}

fn print(catalog: &Catalog, Trace { lines, .. }: &Trace, out: &mut impl Write) -> Result<()> {
    let reasons: Vec<_> =
        lines.iter().map(|line| describe(line.reason, catalog.library())).collect();
    let number_width = lines.len().to_string().len();
    let reason_width = reasons.iter().map(String::len).max().unwrap_or(0);
    let mut out = io::BufWriter::new(out);
    for ((number, line), reason) in (1..).zip(lines).zip(reasons) {
        let fate = line.fate.to_string();
        write!(out, "{number:>number_width$} {fate:<7} {reason:<reason_width$} | ")?;
        out.write_all(&line.text)?;
        writeln!(out)?;
    }
    Ok(out.flush()?)
}

fn describe(reason: Reason, library: &Library) -> String {
    match reason {
        Reason::Rule(Origin::TERMINAL) => "progress".into(),
        Reason::Rule(origin) => library.locate(origin),
        Reason::NoRule => "no rule".into(),
        Reason::Budget => "budget".into(),
        Reason::Plain => "no gain".into(),
        Reason::LastLines => "last lines".into(),
    }
}
