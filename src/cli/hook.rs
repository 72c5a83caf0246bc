use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};

use anyhow::Result;

use crate::host::hook;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  eval \"$(tokcut hook bash)\"")]
pub(super) struct Args {
    /// Who is calling: a target of `tokcut init`
    // Anything is accepted, because a usage error exits 2, and that status blocks a command.
    #[arg(value_name = "HOST", trailing_var_arg = true, allow_hyphen_values = true)]
    words: Vec<OsString>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let word = |index: usize| args.words.get(index).and_then(|it| it.to_str()).unwrap_or_default();
    let stdin = io::stdin().lock();
    let limit = if stdin.is_terminal() { 0 } else { u64::MAX };
    if let Some(answer) = hook::answer(word(0), word(1), &mut stdin.take(limit)) {
        let _ = writeln!(io::stdout(), "{answer}");
    }
    Ok(())
}
