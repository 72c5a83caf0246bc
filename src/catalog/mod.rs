//! From a command's words to its filter. `exec` and `rewrite` ask the same catalog.

pub(crate) mod case;
mod choose;
mod custom;
mod stand_in;
pub(crate) mod trust;
mod view;
mod words;

use std::collections::BTreeSet;
use std::rc::Rc;

pub(crate) use custom::{project_folder, user_folder};

use crate::engine::Setup;
use crate::language::{Io, Library, Purpose, args};
use crate::screen::Mode;
use crate::sys::programs;
use crate::sys::settings::{Budgets, Settings};

#[derive(Default)]
pub(crate) struct Catalog {
    library: Rc<Library>,
    exclude: Vec<String>,
    include: Vec<String>,
    budgets: Budgets,
    /// Why custom filters were left out.
    pub(crate) problems: Vec<anyhow::Error>,
}

/// What to do with one command.
#[derive(Clone, Debug, Default)]
pub(crate) struct Choice {
    pub(crate) filter: String,
    /// The filter's words for this command, such as `git log -p`. None are taken from the arguments.
    pub(crate) typed: String,
    pub(crate) io: Io,
    /// False when the generic filter was chosen for want of another.
    pub(crate) known: bool,
    /// It only passes on lines of its input, as `tail` does.
    pub(crate) relays: bool,
    /// It passes on some lines of its input, as `grep` does, and those of these filters keep theirs.
    relays_only: Vec<String>,
    /// The filter for lines that it picks from a command's own text.
    picks: Option<String>,
    /// It prints nothing but errors.
    pub(crate) silent: bool,
    /// It prints a single line.
    pub(crate) one_line: bool,
    /// It shows a prompt, unless it is given its input.
    pub(crate) is_session: bool,
    /// It never prints a bare file.
    lists: bool,
    /// The line that it runs, if it is a shell with `-c` or on another machine.
    pub(crate) script: Option<String>,
    /// Its paths are another machine's, so none is under the working directory.
    pub(crate) is_remote: bool,
    /// Regexes for the first line of its output.
    pub(crate) begins: Vec<String>,
    /// Its output may hold secrets, so none of it is saved.
    pub(crate) secret: bool,
    pub(crate) runs_scripts: bool,
    /// No code of the user's gets its output device.
    pub(crate) speaks_for_itself: bool,
    /// If no filter is for it, hooks must not wrap it either.
    pub(crate) is_left_alone: bool,
    /// The `exclude` setting names it.
    excluded: bool,
    free_text: bool,
    /// A window of a certain size was asked for.
    sized: bool,
    /// It was told to leave tests out, as by stopping at a failure.
    pub(crate) is_partial: bool,
    appendable: bool,
    /// The filter was chosen by the arguments alone, so the name may not be that of a program.
    for_any_program: bool,
    verbatim: bool,
    pub(crate) is_exact: bool,
    unbounded: bool,
    purpose: Purpose,
    /// The arguments of the command inside any wrappers.
    args: Rc<[String]>,
    /// How many commands' outputs it is for. Each brings its budget.
    runs: usize,
}

impl Choice {
    /// Whether a filter is for the command, and changes its output.
    pub(crate) fn is_worth_wrapping(&self) -> bool {
        self.known && self.io != Io::Raw
    }

    /// Why hooks leave a command alone that is not worth wrapping.
    pub(crate) fn why_not_wrapped(&self) -> String {
        if self.excluded {
            "the `exclude` setting names it".into()
        } else if self.known {
            format!("the filter {} passes this command's output as it is", self.filter)
        } else {
            "it is a builtin, prints next to nothing or secrets, or must be run directly".into()
        }
    }

    /// Its device in place of one that is no terminal, when the user did not ask for tokcut.
    /// Code that finds a terminal may prompt, page or fail.
    pub(crate) fn io_when_wired(&self) -> Io {
        if self.io == Io::Pty && !self.speaks_for_itself { Io::Pipe } else { self.io }
    }

    pub(crate) fn is_build(&self) -> bool {
        self.purpose == Purpose::Build
    }

    /// Whether its filter takes the output for a tool's or a program's own text, and for no file's.
    fn is_own_text(&self) -> bool {
        self.is_worth_wrapping() && self.is_build() && !self.verbatim && !self.is_exact
    }

    /// Whether the output is a tool's report on a test run or a build.
    pub(crate) fn is_report(&self) -> bool {
        self.is_worth_wrapping() && self.is_build() && !self.free_text
    }

    /// Whether the output is part of a file, a log or a listing that was asked for by size.
    pub(crate) fn is_window(&self) -> bool {
        self.sized && self.known && !self.is_report() && !self.is_exact
    }

    fn asks_for_colour(&self) -> bool {
        args::any_given(&["--color=always".into(), "--colour=always".into()], &self.args)
    }

    /// This choice, once its output has gone through `relay`.
    pub(crate) fn relayed_by(self, relay: &Self) -> Self {
        Self { sized: self.sized || relay.sized, ..self }
    }

    /// Whether its output is still that of `source`, which feeds it.
    pub(crate) fn relays_from(&self, source: &Self) -> bool {
        self.relays || (source.is_worth_wrapping() && self.relays_only.contains(&source.filter))
    }

    /// One choice for this command's output and that of `next` after it, if they are of one form.
    pub(crate) fn followed_by(&self, next: &Self) -> Option<Self> {
        // A filter's conditions read flags for the form, and operands only to keep more detail.
        fn flags(choice: &Choice) -> BTreeSet<&str> {
            let flags = choice.args.iter().map(String::as_str).filter(|arg| arg.starts_with('-'));
            flags.filter(|flag| !flag[1..].bytes().all(|byte| byte.is_ascii_digit())).collect()
        }
        let is_alike = self.appendable
            && self.filter == next.filter
            && self.is_worth_wrapping()
            && next.is_worth_wrapping()
            && flags(self) == flags(next);
        is_alike.then(|| Self {
            args: [&self.args[..], &next.args[..]].concat().into(),
            runs: self.runs + next.runs,
            secret: self.secret || next.secret,
            ..self.clone()
        })
    }
}

impl Catalog {
    /// The built-in filters, under the user's own and those of a trusted project.
    pub(crate) fn load(settings: &Settings) -> Self {
        let (library, problems) = custom::load();
        Self {
            library: library.into(),
            exclude: settings.exclude.clone(),
            include: settings.include.clone(),
            budgets: settings.budget,
            problems,
        }
    }

    pub(crate) fn library(&self) -> &Library {
        &self.library
    }

    pub(crate) fn budgets(&self) -> Budgets {
        self.budgets
    }

    /// How to compact the chosen command's output, as it comes from `io`.
    pub(crate) fn setup(&self, choice: &Choice, io: Io, cwd: Vec<u8>) -> Setup {
        let mode = match io {
            Io::Pty => Mode::WideTerminal,
            _ if choice.verbatim && choice.asks_for_colour() => Mode::Painted,
            _ if choice.verbatim => Mode::Verbatim,
            _ if choice.is_exact => Mode::Exact,
            _ if choice.is_build() => Mode::Log,
            _ => Mode::Terminal,
        };
        let budget = match choice.purpose {
            _ if choice.unbounded => usize::MAX,
            Purpose::Build => self.budgets.build.saturating_mul(choice.runs),
            Purpose::Read => self.budgets.read.saturating_mul(choice.runs),
        };
        Setup {
            library: self.library.clone(),
            filter: choice.filter.clone(),
            args: choice.args.clone(),
            mode,
            purpose: choice.purpose,
            is_free_text: choice.free_text,
            is_window: choice.is_window(),
            budget,
            report_budget: choice.is_exact.then_some(budget),
            max_lines: usize::MAX,
            may_cut: true,
            cwd: if choice.is_remote { Vec::new() } else { cwd },
            last_run: None,
        }
    }

    /// Whether `tokcut exec` can run the command that starts with `name` and got this choice.
    pub(crate) fn can_run(&self, choice: &Choice, name: &str) -> bool {
        !choice.for_any_program || name.contains('/') || programs::find(name).is_some()
    }

    /// The names of the programs that have a filter or run a command that may have one.
    pub(crate) fn programs(&self) -> Vec<String> {
        let commands = self
            .library
            .sources()
            .filter(|source| !source.is_raw())
            .flat_map(|source| source.commands())
            .chain(self.include.iter().map(String::as_str));
        let programs: BTreeSet<&str> =
            commands.map(words::program_of).filter(|name| !name.contains('*')).collect();
        programs.into_iter().map(String::from).collect()
    }
}

#[cfg(test)]
mod tests;
