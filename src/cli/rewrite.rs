use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;

use crate::catalog::Catalog;
use crate::rewrite;
use crate::run;
use crate::sys;
use crate::sys::settings::{self, Settings};

#[derive(clap::Args)]
#[command(after_help = "Example:
  $ tokcut rewrite 'cd app && pytest -x'
  cd app && tokcut exec --wired -- pytest -x")]
pub(super) struct Args {
    /// Shell text to insert in place of `tokcut`, such as its absolute path
    #[arg(long, value_name = "TEXT", default_value = "tokcut")]
    program: String,
    /// A bash line, as one argument
    #[arg(allow_hyphen_values = true)]
    line: OsString,
}

pub(super) fn run(args: Args) -> Result<ExitCode> {
    let Some(line) = args.line.to_str().filter(|_| !settings::switched_off()) else {
        sys::debug("the line is left alone: TOKCUT is off, or the line is not UTF-8");
        return Ok(ExitCode::FAILURE);
    };
    // `exec` reports a bad settings file, where the reader sees it.
    let catalog = Catalog::load(&Settings::load_quietly());
    let insertions = run::insertions(line, &catalog, &args.program);
    if insertions.is_empty() {
        return Ok(ExitCode::FAILURE);
    }
    writeln!(io::stdout(), "{}", rewrite::apply(line, &insertions))?;
    Ok(ExitCode::SUCCESS)
}
