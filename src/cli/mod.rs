//! The command line. Each subcommand's file holds its arguments and its `run`.

mod caveman;
mod completions;
mod doctor;
mod exec;
mod filter;
mod filters;
mod gain;
mod history;
mod hook;
mod init;
mod raw;
mod rewrite;
#[cfg(test)]
mod snapshots;
mod uninstall;

use std::env;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{Parser, Subcommand};

use crate::savings::{Discovery, Sessions};
use crate::store;
use crate::sys::settings::Settings;
use crate::sys::{programs, shell, warn};

/// Compacts command output for coding agents: cuts tokens, never facts.
#[derive(Parser)]
#[command(name = "tokcut", version)]
#[command(after_help = "Examples:
  tokcut exec -- git status
  tokcut init claude")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// Only the chosen subcommand's arguments are built, which shortens every start. A `///`
// comment on a struct of arguments would replace the description given here.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run a command and print its output in compact form
    Exec(exec::Args),
    /// Compact standard input as if a command had printed it
    Filter(filter::Args),
    /// Show the whole output of a command whose lines were cut
    Raw(raw::Args),
    /// Print a shell line with its known commands wrapped; exit 1 if there are none
    Rewrite(rewrite::Args),
    /// List, inspect, test and trust filters
    Filters(filters::Args),
    /// Wire tokcut into coding agents and shells
    #[command(alias = "install")]
    Init(init::Args),
    /// Take all the wiring out, and delete saved output and what install.sh installed
    ///
    /// Settings, filters and the ledger are kept. If a package manager installed tokcut, this
    /// names the command that removes it.
    Uninstall(uninstall::Args),
    /// Show what is wired, try it, and name the fix for what fails
    ///
    /// Exits 1 if anything fails. An agent or a shell that is not wired is no failure.
    Doctor(doctor::Args),
    /// Answer an agent's or a shell's call; `tokcut init` sets these up
    ///
    /// Always exits 0, and prints nothing for input that it does not know or that is over 4 MiB.
    Hook(hook::Args),
    /// Make agents answer tersely
    Caveman(caveman::Args),
    /// Show the tokens that compaction has saved
    Gain(gain::Args),
    /// Replay the history of Claude Code, Codex and Hermes, to show what tokcut would have saved
    #[command(after_help = "Example:\n  tokcut discover --since 7d")]
    Discover(history::Args),
    /// List recent conversations, and how much of each went through tokcut
    #[command(after_help = "Example:\n  tokcut session --since 7d")]
    Session(history::Args),
    /// Print the completion script for a shell
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> Result<ExitCode> {
        match self {
            Self::Exec(args) => exec::run(args),
            Self::Filter(args) => filter::run(args),
            Self::Raw(args) => raw::run(args),
            Self::Rewrite(args) => return rewrite::run(args),
            Self::Filters(args) => return filters::run(args),
            Self::Init(args) => return init::run(args),
            Self::Uninstall(args) => uninstall::run(args),
            Self::Doctor(args) => return doctor::run(args),
            Self::Hook(args) => hook::run(args),
            Self::Caveman(args) => caveman::run(args),
            Self::Gain(args) => gain::run(args),
            Self::Discover(args) => history::run(args, Discovery::read),
            Self::Session(args) => history::run(args, Sessions::read),
            Self::Completions(args) => completions::run(args),
        }
        .map(|()| ExitCode::SUCCESS)
    }
}

/// Runs the command line of this process.
pub fn main() -> ExitCode {
    let command = command();
    store::expire(Settings::load_quietly().recall);
    command.run().unwrap_or_else(|error| {
        if reader_left(&error) {
            return ExitCode::SUCCESS;
        }
        warn(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}

/// A link named `caveman` stands for `tokcut caveman`.
fn command() -> Command {
    let program = PathBuf::from(env::args_os().next().unwrap_or_default());
    if program.ends_with("caveman") {
        return Command::Caveman(caveman::Args::parse());
    }
    // zsh runs tokcut under an alias's name, so that the job shows as it was typed.
    if env::var_os("TOKCUT_ALIAS").is_some_and(|name| name == program) {
        let how = if io::stdout().is_terminal() { "--alias" } else { "--raw" };
        let start = ["tokcut", "exec", how, "--"].map(Into::into);
        return Cli::parse_from(start.into_iter().chain(env::args_os())).command;
    }
    let error = match Cli::try_parse() {
        Ok(cli) => return cli.command,
        Err(error) => error,
    };
    if matches!(error.kind(), ErrorKind::InvalidSubcommand | ErrorKind::UnknownArgument)
        && let Some(line) = line_meant_for_exec()
    {
        warn(format_args!("to run a command, put `exec --` before it:\n  tokcut exec -- {line}"));
        std::process::exit(error.exit_code());
    }
    error.exit()
}

/// The arguments, if they start with a program and not a subcommand, as in `tokcut git status`.
/// They are not simply run, because a later subcommand could then change what such a line does.
fn line_meant_for_exec() -> Option<String> {
    let words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let words: Vec<String> = words.skip_while(|word| word == "--").collect();
    let first = words.first().filter(|first| !Command::has_subcommand(first))?;
    (first.contains('/') || programs::find(first).is_some()).then(|| shell::join(&words))
}

/// A reader that has left must not stop the work half way.
fn say(line: &str) {
    let _ = crate::person::table::print(&format!("{line}\n"));
}

fn reader_left(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
