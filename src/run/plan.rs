//! What is decided about a command before it runs.

use std::env;
use std::rc::Rc;

use anyhow::Result;

use super::allowance::{Allowance, Position, ShellLine, reader_limit};
use super::{channel, tail};
use crate::agent::Reader;
use crate::catalog::{Catalog, Choice};
use crate::engine::account::explain::Trace;
use crate::engine::{Setup, Tally};
use crate::language::view::View;
use crate::language::{Io, typos};
use crate::rewrite;
use crate::screen::Mode;
use crate::sys::{self, shell};

pub(crate) struct Plan<'a> {
    pub(super) catalog: &'a Catalog,
    pub(crate) choice: Choice,
    /// The name of the program, without its folder. Empty if it is not known.
    pub(super) program: String,
    /// Its words, by which its last run is found. Empty for text that no command has just printed.
    pub(crate) command: Vec<String>,
    /// The device that the command writes to. It starts as the one that its filter asks for.
    pub(crate) io: Io,
    pub(crate) reader: Reader,
    pub(crate) cwd: Vec<u8>,
    /// Its place among the commands that share its line's budget.
    pub(crate) part: Option<Position>,
    /// How much of the line's output is known to come before this command's.
    pub(super) printed_before: usize,
    /// The command is `tail`, and what it reads is a test run or a build.
    pub(crate) sees_whole_run: bool,
    /// How the text is shown to a person, if the command has a view.
    pub(crate) view: Option<Rc<View>>,
    /// Why filters that would have been chosen were passed over.
    pub(crate) problems: Vec<anyhow::Error>,
}

impl<'a> Plan<'a> {
    /// For a filter that is already chosen, in no folder and for no particular reader.
    pub(crate) fn new(catalog: &'a Catalog, choice: Choice) -> Self {
        let (program, command, reader, cwd, part, problems) = Default::default();
        Self {
            catalog,
            io: choice.io,
            choice,
            program,
            command,
            reader,
            cwd,
            part,
            printed_before: 0,
            sees_whole_run: false,
            view: None,
            problems,
        }
    }

    /// For a program and its arguments. `bash -c LINE` is planned as its line is.
    pub(crate) fn for_command(catalog: &'a Catalog, words: &[String]) -> Self {
        let mut problems = Vec::new();
        let choice = catalog.choose_reporting(words, &mut |problem| problems.push(problem));
        Self {
            problems,
            program: program_of(words),
            command: words.into(),
            ..Self::new(catalog, rewrite::through_shell(choice, catalog))
        }
    }

    /// For a shell line in which one command prints all of the output. `None` for any other.
    pub(crate) fn for_line(catalog: &'a Catalog, line: &str) -> Option<Self> {
        let (words, choice) = rewrite::sole_source(line, catalog)?;
        Some(Self::for_part(catalog, &words, choice))
    }

    /// For a command that was found in a line, with its choice.
    pub(super) fn for_part(catalog: &'a Catalog, words: &[String], choice: Choice) -> Self {
        let mut problems = Vec::new();
        if !catalog.library().custom.is_empty() {
            catalog.choose_reporting(words, &mut |problem| problems.push(problem));
        }
        Self {
            problems,
            program: program_of(words),
            command: words.into(),
            ..Self::new(catalog, choice)
        }
    }

    /// For a command that is given as one argument, as with `--as`.
    pub(crate) fn for_text(catalog: &'a Catalog, text: &str) -> Self {
        let is_compound = text.contains(['|', '&', ';', '\n']);
        let as_line = if is_compound { Self::for_line(catalog, text) } else { None };
        as_line.unwrap_or_else(|| Self::for_command(catalog, &shell::split(text)))
    }

    /// The same plan for this process's folder and reader. Warns of filters that cannot be used.
    pub(crate) fn here(self) -> Self {
        for problem in self.catalog.problems.iter().chain(&self.problems) {
            sys::warn(format_args!("{problem:#}; this filter is not used"));
        }
        let library = self.catalog.library();
        for source in library.custom.iter().filter(|source| source.name == self.choice.filter) {
            typos::warnings(source, library).into_iter().for_each(sys::warn);
        }
        let cwd = env::current_dir().unwrap_or_default().into_os_string().into_encoded_bytes();
        Self { reader: Reader::of_this_process(), cwd, ..self }
    }

    /// The same plan, when `words` run in the place of the planned command.
    pub(crate) fn carried_out_by(mut self, words: &[String]) -> Self {
        self.choice = self.catalog.borrowed(self.choice, words);
        self.io = self.choice.io;
        self.sees_whole_run = self.choice.is_report() && tail::is_plain_tail(words);
        self.command.extend_from_slice(if self.sees_whole_run { &[] } else { words });
        self
    }

    /// The same plan, where the user did not ask for tokcut.
    pub(crate) fn unasked(mut self) -> Self {
        self.choice = self.catalog.unasked(self.choice);
        self.io = self.choice.io;
        self
    }

    /// Whether hooks put tokcut in front of the command.
    pub(crate) fn is_worth_wrapping(&self) -> bool {
        self.choice.is_worth_wrapping()
    }

    /// How many bytes may be printed, after what the rest of the line has printed.
    pub(super) fn allowance(&self, line: ShellLine) -> Allowance {
        let mut budget = self.catalog.setup(&self.choice, self.io, Vec::new()).budget;
        if budget == usize::MAX {
            return Allowance::new(budget, &self.reader, line);
        }
        if self.choice.is_exact {
            return Allowance::of_reader(&self.reader, line);
        }
        if self.choice.is_window() {
            budget = budget.max(reader_limit(&self.reader, false));
        }
        let is_build = self.choice.is_build() && !self.choice.is_window();
        Allowance::new(budget, &self.reader, line).shared(line, self.catalog.budgets(), is_build)
    }

    /// Why a plan whose device is [`Io::Raw`] has no filter.
    pub(crate) fn why_raw(&self) -> String {
        if self.choice.io != Io::Raw {
            return format!("a person reads it, and the filter {} has no view", self.choice.filter);
        }
        self.choice.why_not_wrapped()
    }

    /// With `TOKCUT_LOG=debug`, says what the run gets.
    pub(super) fn explain(&self, budget: usize, device: &str) {
        if !sys::is_debugging() {
            return;
        }
        let budget = if budget == usize::MAX { "none".into() } else { format!("{budget} bytes") };
        let reader = match self.reader.agent.as_str() {
            "" if self.reader.terminal => "a person",
            "" => "unknown",
            agent => agent,
        };
        let [passed, failed] = [false, true].map(|failed| self.reader.limit(failed).whole);
        sys::debug(format_args!(
            "filter {}, on {device}; budget {budget}; reader {reader}, limit {passed}, or {failed} \
             after a failure{}",
            self.choice.filter,
            if self.choice.secret { "; not saved, since it may hold secrets" } else { "" },
        ));
    }

    /// How to compact one stream that comes through `io`. `watched` says that a terminal shows it.
    pub(super) fn setup(&self, io: Io, watched: bool) -> Setup {
        let setup = self.catalog.setup(&self.choice, io, self.cwd.clone());
        // A real terminal has its own width, so no padding is ours to squeeze.
        let mode = match setup.mode {
            Mode::WideTerminal if watched => Mode::Terminal,
            mode => mode,
        };
        let budget = self.allowance(ShellLine::default()).after(None);
        let max_lines = if budget == usize::MAX { budget } else { self.reader.limit(false).lines };
        Setup { mode, budget, max_lines, ..setup }
    }

    /// Compacts recorded output as if it had come without a pause. Nothing is saved or recorded.
    pub(crate) fn replay(&self, output: &[u8], status: Option<i32>) -> Result<(Vec<u8>, Tally)> {
        channel::replay(self.setup_for_replay(status), output, status)
    }

    /// As [`replay`](Self::replay), but tells what became of each line.
    pub(crate) fn trace(&self, output: &[u8], status: Option<i32>) -> Result<Trace> {
        channel::trace(self.setup_for_replay(status), output, status)
    }

    fn setup_for_replay(&self, status: Option<i32>) -> Setup {
        let budget = self.allowance(ShellLine::default()).after(status);
        Setup { budget, ..self.setup(self.io, false) }
    }
}

fn program_of(words: &[String]) -> String {
    // `NAME=value` may hold anything.
    let program = words.first().filter(|word| !word.contains('='));
    program.and_then(|path| path.rsplit('/').next()).unwrap_or_default().into()
}
