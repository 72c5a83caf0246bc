use std::io::{self, Write};

use anyhow::Result;
use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;

use crate::caveman::Level;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tokcut completions zsh > ~/.zfunc/_tokcut")]
pub(super) struct Args {
    /// The shell to write the script for
    shell: Shell,
    /// The name to complete; install.sh makes `caveman` a link to tokcut
    #[arg(default_value = "tokcut")]
    program: Program,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Program {
    Tokcut,
    Caveman,
}

pub(super) fn run(args: Args) -> Result<()> {
    Ok(io::stdout().write_all(script(args.shell, args.program).as_bytes())?)
}

pub(super) fn script(shell: Shell, program: Program) -> String {
    let (mut command, name) = match program {
        Program::Tokcut => (super::Cli::command(), "tokcut"),
        Program::Caveman => (super::caveman::Args::command(), "caveman"),
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, name, &mut script);
    let mut script = String::from_utf8_lossy(&script).into_owned();
    // clap's script for fish completes no positional values.
    if shell == Shell::Fish {
        let levels = Level::list().replace(',', "");
        script += &format!(
            "complete -c {name} -n '__fish_seen_subcommand_from on rules' -fa '{levels}'\n"
        );
    }
    script
}
