//! `detect`: recognise a tool by a line that only it prints, and apply its filter until its
//! output ends. That filter is a *guess*, and may not drop anything unannounced.

use std::collections::VecDeque;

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
/// A tool's compiled patterns take up to a megabyte, so only so many stay loaded for a next turn.
const MAX_EARLIER_TOOLS: usize = 3;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Keys {}

impl Keys {
    pub(super) fn stage(self, context: &Context) -> Guess {
        Guess { context: context.clone(), ..Guess::default() }
    }
}

#[derive(Default)]
pub(crate) struct Guess {
    context: Context,
    /// Each `detect` pattern with the name of its filter, from the first record on.
    signs: Vec<(Pattern, String)>,
    sign_set: PatternSet,
    /// The tool that is printing, and those before it, the latest first.
    current: Option<Box<Tool>>,
    earlier: VecDeque<Box<Tool>>,
    unknown_lines: usize,
}

struct Tool {
    name: String,
    pipeline: Pipeline,
    until: Vec<Pattern>,
    until_set: PatternSet,
    is_verbatim: bool,
}

impl Tool {
    fn load(name: String, context: &Context) -> Self {
        let context = Context { args: None, ..context.clone() };
        let definition = context.library.named(&name).and_then(|it| Definition::of(it).ok());
        let Definition { until, verbatim: is_verbatim, .. } = definition.unwrap_or_default();
        let until = until.iter().cloned().map(Pattern::from).collect();
        let pipeline = Pipeline::load(&name, &context).unwrap_or_default();
        Self { name, pipeline, until, until_set: PatternSet::default(), is_verbatim }
    }
}

impl Guess {
    /// The filter that the line is a sign of, unless it is a sign of the current one.
    fn new_tool(&mut self, line: &[u8]) -> Option<String> {
        let Self { context, signs, sign_set, current, .. } = self;
        if signs.is_empty() {
            signs.extend(
                context.library.signs().map(|(sign, name)| (sign.to_owned().into(), name.into())),
            );
        }
        let (_, name) = &signs[sign_set.first(line, signs, |it| Some(&it.0), |_| true)?];
        let is_own = |at: usize| current.as_ref().is_some_and(|tool| tool.name == signs[at].1);
        sign_set.first(line, signs, |it| Some(&it.0), is_own).is_none().then(|| name.clone())
    }

    fn start(&mut self, name: String) {
        let known = self.earlier.iter().position(|tool| tool.name == name);
        let known = known.and_then(|at| self.earlier.remove(at));
        self.earlier.truncate(MAX_EARLIER_TOOLS);
        self.current = Some(known.unwrap_or_else(|| Tool::load(name, &self.context).into()));
        self.unknown_lines = 0;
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
        if let Some(tool) = &mut self.current {
            let first = out.records.len();
            work(&mut tool.pipeline, &RunState { is_guess: true, ..*run }, out);
            // A tool's verdict is pinned.
            if out.records[first..].iter().any(|it| it.is_pinned()) {
                out.account.show(&out.uncounted.take());
            }
        }
    }

    /// Whether the tool's text may be copied into an edit.
    pub(super) fn is_verbatim(&self) -> bool {
        self.current.as_ref().is_some_and(|tool| tool.is_verbatim)
    }

    /// The stages of the tool that is printing, if one is known to be.
    pub(super) fn pipeline(&self) -> Option<&Pipeline> {
        self.current.as_ref().map(|tool| &tool.pipeline)
    }
}

impl Stage for Guess {
    fn push(&mut self, record: Box<Record>, run: &RunState, out: &mut Sink) {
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
        let Some(Tool { until, until_set, .. }) = self.current.as_deref_mut() else {
            return out.emit(record);
        };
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
        self.current.take().into_iter().for_each(|tool| self.earlier.push_front(tool));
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
