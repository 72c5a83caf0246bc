//! `detect`: recognise a tool by a line that only it prints, and apply its filter until its
//! output ends. That filter is a *guess*, and may not drop anything unannounced.

use serde::Deserialize;

use super::pipeline::Pipeline;
use super::record::Record;
use super::stage::{Hold, RunState, Sink, Stage};
use crate::language::definition::Definition;
use crate::language::load::Context;
use crate::text::pattern::Pattern;
use crate::text::pattern_set::PatternSet;

/// A filter with no `until` ends after this many lines in a row that it does not know, unless it
/// is in one of its `running` states.
const MAX_UNKNOWN_LINES: usize = 3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {}

impl Keys {
    pub(super) fn stage(self, context: &Context) -> Guess {
        Guess {
            context: context.clone(),
            signs: Vec::new(),
            filters: Vec::new(),
            sign_set: PatternSet::default(),
            tools: Vec::new(),
            current: None,
            unknown_lines: 0,
        }
    }
}

pub(crate) struct Guess {
    context: Context,
    /// Each `detect` pattern, and the name of its filter, from the first record on.
    signs: Vec<Pattern>,
    filters: Vec<String>,
    sign_set: PatternSet,
    /// The tools seen so far, and the position of the one that is printing.
    tools: Vec<Tool>,
    current: Option<usize>,
    unknown_lines: usize,
}

struct Tool {
    name: String,
    pipeline: Pipeline,
    until: Vec<Pattern>,
    until_set: PatternSet,
    is_verbatim: bool,
}

impl Guess {
    /// The filter that the line is a sign of, unless it is a sign of the current one.
    fn new_tool(&mut self, line: &[u8]) -> Option<String> {
        if self.signs.is_empty() {
            let signs = self.context.library.signs();
            (self.signs, self.filters) =
                signs.map(|(sign, name)| (Pattern::from(sign.to_owned()), name.to_owned())).unzip();
        }
        let name =
            &self.filters[self.sign_set.first(line, &self.signs, |it| Some(it), |_| true)?];
        let current = self.current.map(|at| &self.tools[at].name);
        let is_own = |at: usize| Some(&self.filters[at]) == current;
        self.sign_set
            .first(line, &self.signs, |it| Some(it), is_own)
            .is_none()
            .then(|| name.clone())
    }

    fn start(&mut self, name: String) {
        let known = self.tools.iter().position(|tool| tool.name == name);
        self.current = Some(known.unwrap_or(self.tools.len()));
        self.unknown_lines = 0;
        if known.is_none() {
            let context = Context { args: None, ..self.context.clone() };
            let definition =
                context.library.named(&name).and_then(|source| Definition::of(source).ok());
            let until = definition.iter().flat_map(|definition| definition.until.iter());
            let until = until.map(|source| source.clone().into()).collect();
            let pipeline = Pipeline::load(&name, &context).unwrap_or_default();
            let is_verbatim = definition.is_some_and(|definition| definition.verbatim);
            let until_set = PatternSet::default();
            self.tools.push(Tool { name, pipeline, until, until_set, is_verbatim });
        }
    }

    /// Ends the guess in the middle of the output. `at_last_line` says that the tool has ended too.
    fn end(&mut self, at_last_line: bool, run: &RunState, out: &mut Sink) {
        self.finish(&RunState { has_ended_well: at_last_line, ..*run }, out);
    }

    fn with_tool(
        &mut self,
        run: &RunState,
        out: &mut Sink,
        work: impl FnOnce(&mut Pipeline, &RunState, &mut Sink),
    ) {
        if let Some(at) = self.current {
            let first = out.records.len();
            work(&mut self.tools[at].pipeline, &RunState { is_guess: true, ..*run }, out);
            // A tool's verdict is pinned.
            if out.records[first..].iter().any(Record::is_pinned) {
                out.account.show(&out.uncounted.take());
            }
        }
    }

    /// Whether the tool's text may be copied into an edit.
    pub(super) fn is_verbatim(&self) -> bool {
        self.current.is_some_and(|at| self.tools[at].is_verbatim)
    }

    /// The stages of the tool that is printing, if one is known to be.
    pub(super) fn pipeline(&self) -> Option<&Pipeline> {
        self.current.map(|at| &self.tools[at].pipeline)
    }
}

impl Stage for Guess {
    fn push(&mut self, record: Record, run: &RunState, out: &mut Sink) {
        // A guess makes no further guess.
        if self.context.args.is_none() {
            return out.emit(record);
        }
        if record.role.heading > 0 || record.role.ends_step {
            self.end(false, run, out);
        }
        // What a failing test printed may look like another tool, so a block is never left.
        if record.tag.is_none()
            && let Some(name) = self.new_tool(&record.text)
            && self.holds() < Hold::Block
        {
            self.end(false, run, out);
            self.start(name);
        }
        let Some(at) = self.current else { return out.emit(record) };
        let Tool { until, until_set, .. } = &mut self.tools[at];
        let is_last = until_set.first(&record.text, until, |it| Some(it), |_| true).is_some();
        let counts = until.is_empty() && record.tag.is_none() && !record.is_blank();
        let recognitions = out.recognitions;
        self.with_tool(run, out, |tool, run, out| tool.push(record, run, out));
        if counts {
            let is_known = out.recognitions > recognitions;
            self.unknown_lines = if is_known { 0 } else { self.unknown_lines + 1 };
        }
        if is_last || (self.unknown_lines >= MAX_UNKNOWN_LINES && !self.is_running()) {
            self.end(is_last, run, out);
        }
    }

    fn flush(&mut self, run: &RunState, out: &mut Sink) {
        self.with_tool(run, out, Pipeline::flush);
        // The text so far may be printed now, and then these count as cut.
        out.uncounted.take();
    }

    fn finish(&mut self, run: &RunState, out: &mut Sink) {
        self.with_tool(run, out, |tool, run, out| _ = tool.finish(run, out));
        out.uncounted.take();
        self.current = None;
    }

    fn holds(&self) -> Hold {
        self.pipeline().map_or(Hold::Nothing, Pipeline::holds)
    }

    fn is_running(&self) -> bool {
        self.pipeline().is_some_and(Pipeline::is_running)
    }

    fn as_guess(&self) -> Option<&Guess> {
        Some(self)
    }
}
