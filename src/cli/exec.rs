use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process;

use crate::catalog::Catalog;
use crate::exec;
use crate::language::Io;
use crate::run::{Plan, Position};
use crate::sys;
use crate::sys::settings::{self, Settings};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tokcut exec -- git status
  tokcut exec --pipe -- ./run-tests.sh
  pytest 2>&1 | tokcut exec --as pytest -- tail -40")]
pub(super) struct Args {
    /// Run it under a PTY, whatever its filter asks for
    #[arg(long, group = "io")]
    pty: bool,
    /// Give it a pipe instead of a PTY
    #[arg(long, group = "io")]
    pipe: bool,
    /// Run it as it is, with no wrapping and no filter
    #[arg(long, group = "io")]
    raw: bool,
    /// Use the filter of this other command
    #[arg(long = "as", value_name = "CMD")]
    like: Option<String>,
    /// A hook put tokcut here: add no terminal for the user's code, and keep an unknown program's text
    #[arg(long)]
    wired: bool,
    /// A shell alias runs it: at a person's terminal, leave it alone unless it has a view
    #[arg(long, hide = true)]
    alias: bool,
    /// Only print a name for where the line's output leads, for a later `--reader`
    #[arg(long, hide = true)]
    name_reader: bool,
    /// Run it as it is if its output no longer leads there
    #[arg(long, hide = true)]
    reader: Option<String>,
    #[command(flatten)]
    line: LineArgs,
    /// Pass the bytes on unfiltered; `filters record` reads them this way
    #[arg(long, hide = true)]
    relay: bool,
    /// The command and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CMD", value_hint = clap::ValueHint::CommandWithArguments)]
    command: Vec<OsString>,
}

// What `rewrite` knows about the shell line around a command.
#[derive(clap::Args)]
pub(super) struct LineArgs {
    /// Share one budget with the other commands of a line: this is the Kth of N, with + in a loop
    #[arg(long, value_name = "K/N")]
    part: Option<Position>,
    /// The output may hold secrets, so save none of it
    #[arg(long)]
    secret: bool,
}

impl LineArgs {
    pub(super) fn apply<'a>(&self, mut plan: Plan<'a>) -> Plan<'a> {
        plan.part = self.part;
        plan.choice.secret |= self.secret;
        plan
    }
}

pub(super) fn run(args: Args) -> ! {
    if args.name_reader {
        process::exit(writeln!(io::stdout(), "{}", exec::name_reader()).is_err().into());
    }
    let is_redirected = args.reader.as_deref().is_some_and(|reader| !exec::reaches_only(reader));
    if args.raw || is_redirected || settings::switched_off() {
        sys::debug("the command runs as it is: `--raw`, TOKCUT=off or a redirect");
        exec::replace_process(&args.command);
    }
    // No fault in a setting or a filter may stop the command.
    let load = || {
        let settings = Settings::load_or_warn();
        (Catalog::load(&settings), settings)
    };
    let Ok((catalog, settings)) = catch_unwind(load) else { exec::replace_process(&args.command) };
    let Ok(plan) = catch_unwind(AssertUnwindSafe(|| args.plan(&catalog, &settings))) else {
        exec::replace_process(&args.command)
    };
    exec::exit_like(if args.relay {
        exec::run_unfiltered(&args.command, plan)
    } else {
        exec::run(&args.command, plan, &settings)
    })
}

impl Args {
    fn plan<'a>(&self, catalog: &'a Catalog, settings: &Settings) -> Plan<'a> {
        let words: Vec<String> =
            self.command.iter().map(|word| word.to_string_lossy().into()).collect();
        let mut plan = match &self.like {
            Some(text) => Plan::for_text(catalog, text).carried_out_by(&words),
            None => Plan::for_command(catalog, &words),
        };
        if self.wired {
            // On a terminal, an unknown program may draw or hold a session.
            plan.choice.is_left_alone |= io::stdout().is_terminal();
            plan = plan.unasked();
        }
        if self.pty {
            plan.io = Io::Pty;
        } else if self.pipe {
            plan.io = Io::Pipe;
        } else if (self.wired || self.alias) && !io::stdout().is_terminal() {
            plan.io = plan.choice.io_when_wired();
        }
        let plan = self.line.apply(plan).here();
        let is_spelled_out = self.pty || self.pipe || self.like.is_some();
        if plan.is_for_person(settings) && !is_spelled_out {
            plan.for_person(self.alias)
        } else {
            plan
        }
    }
}
