//! `detect`: recognise a tool by a line that only it prints, and apply its filter until its
//! output ends. That filter is a *guess*, and may not drop anything unannounced.

use std::mem;

use serde::Deserialize;

use super::{Hold, Output, Stage};
use crate::engine::pipeline::Pipeline;
use crate::engine::record::Record;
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
    pub(super) fn stage(self, context: &Context) -> Detect {
        Detect {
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

pub(super) struct Detect {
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
    is_verbatim: bool,
}

impl Detect {
    /// The filter that the line is a sign of, unless it is a sign of the current one.
    fn new_tool(&mut self, line: &[u8]) -> Option<String> {
        if self.signs.is_empty() {
            let signs = self.context.library.signs();
            (self.signs, self.filters) =
                signs.map(|(sign, name)| (Pattern::from(sign.to_owned()), name.to_owned())).unzip();
        }
        let signs = self.signs.iter().map(Some);
        let name = &self.filters[self.sign_set.first(line, signs.clone(), |_| true)?];
        let current = self.current.map(|at| &self.tools[at].name);
        let is_own = |at: usize| Some(&self.filters[at]) == current;
        self.sign_set.first(line, signs, is_own).is_none().then(|| name.clone())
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
            self.tools.push(Tool { name, pipeline, until, is_verbatim });
        }
    }

    /// Ends the guess in the middle of the output. `at_last_line` says that the tool has ended too.
    fn end(&mut self, at_last_line: bool, out: &mut Output) {
        let outer = (out.is_unfinished, mem::replace(&mut out.has_ended_well, at_last_line));
        self.finish(out);
        (out.is_unfinished, out.has_ended_well) = outer;
    }

    fn with_tool(&mut self, out: &mut Output, work: impl FnOnce(&mut Pipeline, &mut Output)) {
        if let Some(at) = self.current {
            let outer = mem::replace(&mut out.is_guess, true);
            let first = out.records.len();
            work(&mut self.tools[at].pipeline, out);
            // A tool's verdict is pinned.
            if out.records[first..].iter().any(Record::is_pinned) {
                out.account.show(&out.uncounted.take());
            }
            out.is_guess = outer;
        }
    }

    fn pipeline(&self) -> Option<&Pipeline> {
        self.current.map(|at| &self.tools[at].pipeline)
    }
}

impl Stage for Detect {
    fn push(&mut self, record: Record, out: &mut Output) {
        // A guess makes no further guess.
        if self.context.args.is_none() {
            return out.emit(record);
        }
        if record.role.heading > 0 || record.role.ends_step {
            self.end(false, out);
        }
        // What a failing test printed may look like another tool, so a block is never left.
        if record.tag.is_none()
            && let Some(name) = self.new_tool(&record.text)
            && self.holds() < Hold::Block
        {
            self.end(false, out);
            self.start(name);
        }
        let Some(at) = self.current else { return out.emit(record) };
        let until = &self.tools[at].until;
        let is_last = until.iter().any(|pattern| pattern.is_match(&record.text));
        let counts = until.is_empty() && record.tag.is_none() && !record.is_blank();
        let recognitions = out.recognitions;
        self.with_tool(out, |tool, out| tool.push(record, out));
        if counts {
            let is_known = out.recognitions > recognitions;
            self.unknown_lines = if is_known { 0 } else { self.unknown_lines + 1 };
        }
        if is_last
            || (self.unknown_lines >= MAX_UNKNOWN_LINES
                && !self.pipeline().is_some_and(Pipeline::is_running))
        {
            self.end(is_last, out);
        }
    }

    fn flush(&mut self, out: &mut Output) {
        self.with_tool(out, |tool, out| tool.flush(out));
        // The text so far may be printed now, and then these count as cut.
        out.uncounted.take();
    }

    fn finish(&mut self, out: &mut Output) {
        self.with_tool(out, |tool, out| tool.finish(out));
        out.uncounted.take();
        self.current = None;
    }

    fn holds(&self) -> Hold {
        self.pipeline().map_or(Hold::Nothing, Pipeline::holds)
    }

    fn is_verbatim(&self) -> bool {
        self.current.is_some_and(|at| self.tools[at].is_verbatim)
    }

    fn is_undecided(&self) -> bool {
        self.current.is_none()
    }

    fn knows_progress(&self) -> bool {
        true
    }

    fn is_progress(&self, line: &[u8]) -> bool {
        self.pipeline().is_some_and(|tool| tool.is_progress(line))
    }
}
