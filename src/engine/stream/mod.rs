//! One stream's way from bytes to printed text: screen, stages, report and marker.

mod close;
mod last_lines;
mod life;
mod open_line;
mod pause;

use std::mem;
use std::rc::Rc;

use anyhow::Result;

use super::account::explain::{Fate, Trace};
use super::account::lines::Lines;
use super::account::marker::Cut;
use super::account::tally::Tally;
use super::guess::Guess;
use super::pipeline::Pipeline;
use super::record::Record;
use super::report::{Outcome, Report};
use super::results::Results;
use super::stage::{RunState, Sink};
use crate::language::definition::Purpose;
use crate::language::library::Library;
use crate::language::library::Origin;
use crate::language::load::Context;
use crate::screen::{self, Line, Mode, SNIFF_BYTES, Screen};
use crate::text::pattern::Pattern;
use last_lines::LastLines;
use life::Life;
use open_line::OpenLine;
pub(crate) use open_line::is_prompt;
pub(crate) use pause::Pause;

/// With no budget, text is printed when this much is held, even without a pause.
const MAX_HELD: usize = 1 << 20;

/// Everything that decides how a stream is compacted.
#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) library: Rc<Library>,
    pub(crate) filter: String,
    pub(crate) args: Rc<[String]>,
    pub(crate) mode: Mode,
    pub(crate) purpose: Purpose,
    /// The output is a log or a program's own text, and may never end.
    pub(crate) is_free_text: bool,
    /// So many lines were asked for, so as many as fit are shown, routine or not.
    pub(crate) is_window: bool,
    /// The most bytes to print, or `usize::MAX`.
    pub(crate) budget: usize,
    /// Present if the budget is all that the reader can be shown: the size of the report past it.
    pub(crate) report_budget: Option<usize>,
    /// The most lines to print, or `usize::MAX`.
    pub(crate) max_lines: usize,
    /// False where cut text could not be saved. The stages then only fold, and the budget is the reader's limit.
    pub(crate) may_cut: bool,
    pub(crate) cwd: Vec<u8>,
    /// What this command's tests came to the last time.
    pub(crate) last_run: Option<Rc<Results>>,
}

/// Where cut text can be had.
pub(crate) trait Recall {
    /// Saves the output so far, and says how to get it back, or why that cannot be done.
    fn save(&mut self) -> String;

    /// The usual length of what `save` returns.
    fn length(&mut self) -> usize;
}

/// A recall command that is fixed in advance, for output that is replayed and not saved.
impl Recall for &str {
    fn save(&mut self) -> String {
        (*self).into()
    }

    fn length(&mut self) -> usize {
        self.len()
    }
}

pub(crate) struct Compactor {
    setup: Setup,
    /// The first bytes of the stream, while it may yet prove binary.
    start: Option<Vec<u8>>,
    /// How many of those the screen has had.
    start_fed: usize,
    /// Once it has proved binary: what came after the last text, to be printed as it is.
    binary: Option<Vec<u8>>,
    screen: Screen,
    pipeline: Pipeline,
    /// The likeliest to be needed is last.
    unprepared: Vec<Rc<Pattern>>,
    staged: Sink,
    report: Report,
    life: Life,
    /// The size of the lines that are held, as they came.
    part_bytes: usize,
    has_given_id: bool,
    open_line: OpenLine,
    last_lines: LastLines,
    /// The held lines as they came, while they could still be printed in place of the compact form.
    plain: Option<Vec<u8>>,
    /// Lines from before those have been brought back.
    tells_of_earlier_lines: bool,
    ends_with_newline: bool,
    /// What the latest marker said.
    announced: Cut,
    was_signalled: bool,
    ready: Vec<u8>,
    tally: Tally,
}

impl Compactor {
    pub(crate) fn new(setup: Setup) -> Result<Self> {
        let context = Context {
            library: setup.library.clone(),
            args: Some(setup.args.clone()),
            keeps_all: !setup.may_cut,
        };
        Ok(Self::with(Pipeline::load(&setup.filter, &context)?, setup))
    }

    pub(super) fn with(pipeline: Pipeline, setup: Setup) -> Self {
        let mut unprepared = pipeline.patterns();
        unprepared.reverse();
        unprepared.sort_by_key(|pattern| pattern.is_likely_needed());
        Self {
            unprepared,
            start: Some(Vec::new()),
            start_fed: 0,
            binary: None,
            screen: Screen::new(setup.mode),
            pipeline,
            staged: Sink::default(),
            report: Report::new(&setup),
            life: Life::default(),
            part_bytes: 0,
            has_given_id: false,
            open_line: OpenLine::default(),
            last_lines: LastLines::default(),
            plain: Some(Vec::new()),
            tells_of_earlier_lines: false,
            ends_with_newline: true,
            announced: Cut::default(),
            was_signalled: false,
            ready: Vec::new(),
            tally: Tally::default(),
            setup,
        }
    }

    /// Compacts a whole output at once, and tells what became of each of its lines.
    pub(crate) fn trace(
        mut self,
        bytes: &[u8],
        status: Option<i32>,
        recall: &mut dyn Recall,
    ) -> Trace {
        self.staged.account.trace = Some(Box::default());
        self.feed(bytes);
        self.finish(status, recall);
        *self.staged.account.trace.unwrap_or_default()
    }

    /// Compiles one pattern ahead of its use. False once there is none left.
    pub(crate) fn prepare(&mut self) -> bool {
        self.unprepared.pop().inspect(|pattern| pattern.prepare()).is_some()
    }

    /// Lowers the bound on all that is printed, also in the middle of a run.
    pub(crate) fn shrink_budget(&mut self, bytes: usize) {
        self.setup.budget = self.setup.budget.min(bytes);
    }

    /// What is printed depends on the bytes and the pauses, not on how the bytes are split.
    pub(crate) fn feed(&mut self, mut bytes: &[u8]) {
        if let Some(start) = &mut self.start {
            let wanted = bytes.len().min(SNIFF_BYTES - start.len());
            start.extend_from_slice(&bytes[..wanted]);
            if start.len() < SNIFF_BYTES {
                return;
            }
            self.sniff();
            self.start = None;
            bytes = &bytes[wanted..];
        }
        self.consume(bytes);
    }

    fn sniff(&mut self) {
        let Some(start) = self.start.take() else { return };
        self.binary = screen::is_binary(&start).then(Vec::new);
        self.consume(&start[self.start_fed..]);
        self.start_fed = start.len();
        self.start = Some(start).filter(|_| self.binary.is_none());
    }

    fn consume(&mut self, bytes: &[u8]) {
        if let Some(binary) = &mut self.binary {
            return binary.extend_from_slice(bytes);
        }
        self.screen.feed(bytes);
        self.take_lines();
    }

    fn take_lines(&mut self) {
        while let Some(line) = self.screen.next_line() {
            self.take_line(line);
            if self.setup.budget == usize::MAX && self.report.held_bytes() > MAX_HELD {
                let (room, account) = (usize::MAX, &mut self.staged.account);
                let text = self.report.release(Some(room), room, Outcome::Unknown, account);
                self.plain = None;
                self.print_lines(text);
            }
        }
    }

    fn take_line(&mut self, Line { mut text, ended, returns, .. }: Line) {
        // In a diff that a script prints, a carriage return is part of the source.
        if returns > 0 && self.pipeline.guess().is_some_and(Guess::is_verbatim) {
            text.push(b'\r');
        }
        let account = &mut self.staged.account;
        let number = account.enter(&text);
        if self.pipeline.is_progress(&text) {
            return account.remove(Lines::one(number), Fate::Dropped, Origin::TERMINAL);
        }
        let newline = if ended { &b"\n"[..] } else { b"" };
        self.ends_with_newline = ended;
        self.tally.baseline.add(&text);
        self.tally.baseline.add(newline);
        if self.plain.as_ref().is_some_and(Vec::is_empty) && self.open_line.complete(&mut text) {
            account.show(&Lines::one(number));
            self.last_lines.note_shown(number);
            return self.print(&[&text, newline].concat());
        }
        let max_plain = self.setup.budget.saturating_mul(4).clamp(16 << 10, MAX_HELD);
        self.plain.take_if(|plain| plain.len() + text.len() > max_plain);
        if let Some(plain) = &mut self.plain {
            plain.extend_from_slice(&text);
            plain.extend_from_slice(newline);
        }
        self.last_lines.push(number, &text);
        self.life.push(&text);
        self.part_bytes += text.len() + 1;
        self.run_stages(|pipeline, run, out| {
            pipeline.push(Record::line(number, text).into(), &run, out)
        });
    }

    fn run_stages(&mut self, work: impl FnOnce(&mut Pipeline, RunState, &mut Sink)) {
        let run =
            RunState { cwd: &self.setup.cwd, budget: self.setup.budget, ..RunState::default() };
        work(&mut self.pipeline, run, &mut self.staged);
        for mut record in self.staged.records.drain(..) {
            // Whatever the stages did, a value that is no longer whole has been cut.
            let changed = record.lines.take_values_missing_from(Some(&record.text));
            self.staged.account.note(&changed, Fate::Cut, self.staged.origin);
            if !record.span.is_empty() && self.last_lines.are_hidden() && !record.is_blank() {
                self.last_lines.note_shown(record.span.end);
            }
            self.report.push(record);
        }
    }

    fn end_open_line(&mut self) {
        let mut ending = Vec::new();
        self.open_line.close(&mut ending);
        self.print(&ending);
    }

    fn print_lines(&mut self, text: Vec<u8>) {
        if !text.is_empty() {
            self.end_open_line();
            self.print(&text);
        }
    }

    fn print(&mut self, text: &[u8]) {
        self.tally.printed.add(text);
        self.ready.extend_from_slice(text);
    }

    /// The text to write now.
    pub(crate) fn take_ready(&mut self) -> Vec<u8> {
        mem::take(&mut self.ready)
    }

    pub(crate) fn is_binary(&self) -> bool {
        self.binary.is_some()
    }

    /// Whether every line that was fed has been printed or announced.
    pub(crate) fn is_caught_up(&self) -> bool {
        self.plain.as_ref().is_some_and(Vec::is_empty)
    }

    pub(crate) fn has_unannounced_cuts(&self) -> bool {
        self.staged.account.closed_cut() != self.announced
    }

    pub(crate) fn into_tally(self) -> Tally {
        self.tally
    }
}
