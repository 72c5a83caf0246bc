//! A filter's stages, loaded and chained.

use std::rc::Rc;

use anyhow::{Context as _, Result};

use super::record::Record;
use super::stage::{self, Hold, Output, Stage};
use crate::language::library::Origin;
use crate::language::load::{Context, Step, steps};
use crate::language::{Library, Source, lint};
use crate::text::pattern::Pattern;

/// Finds whatever is wrong with a filter, before it is used.
pub(crate) fn check(source: &Source, library: &Library) -> Result<()> {
    for step in steps(source, library, None)? {
        build(step, &Context::default())?;
    }
    lint::check(source, library)
}

pub(super) fn build(step: Step, context: &Context) -> Result<Box<dyn Stage>> {
    stage::build(step.kind, step.keys, context).map_err(|error| step.source.explain(error.into()))
}

#[derive(Default)]
pub(super) struct Pipeline {
    stages: Vec<(Box<dyn Stage>, Origin)>,
    /// The positions of the stages that may know a line as progress.
    progress_stages: Vec<usize>,
    /// The records between two stages.
    passing: Vec<Record>,
}

impl Pipeline {
    pub(super) fn load(name: &str, context: &Context) -> Result<Self> {
        let source =
            context.library.named(name).with_context(|| format!("no filter is named `{name}`"))?;
        let with_origin = |step: Step| {
            let origin = context.library.origin(step.source, step.keys.span().start);
            Ok((build(step, context)?, origin))
        };
        let steps = steps(source, &context.library, Some(context))?;
        Ok(Self::of(steps.into_iter().map(with_origin).collect::<Result<_>>()?))
    }

    pub(super) fn of(stages: Vec<(Box<dyn Stage>, Origin)>) -> Self {
        let progress_stages = (0..stages.len()).filter(|&at| stages[at].0.knows_progress());
        Self { progress_stages: progress_stages.collect(), stages, passing: Vec::new() }
    }

    /// Gives the stage at this position the records from `first` on.
    fn feed(&mut self, at: usize, first: usize, out: &mut Output) {
        let (stage, origin) = &mut self.stages[at];
        self.passing.extend(out.records.drain(first..));
        for record in self.passing.drain(..) {
            out.origin = *origin;
            stage.push(record, out);
        }
    }

    /// Calls `release` on each stage, once it has had what those before it have released.
    fn release(&mut self, out: &mut Output, release: impl Fn(&mut dyn Stage, &mut Output)) {
        let first = out.records.len();
        for at in 0..self.stages.len() {
            self.feed(at, first, out);
            let (stage, origin) = &mut self.stages[at];
            out.origin = *origin;
            release(stage.as_mut(), out);
        }
    }
}

impl Stage for Pipeline {
    fn push(&mut self, record: Record, out: &mut Output) {
        let first = out.records.len();
        out.emit(record);
        for at in 0..self.stages.len() {
            self.feed(at, first, out);
        }
    }

    fn flush(&mut self, out: &mut Output) {
        self.release(out, |stage, out| stage.flush(out));
    }

    fn finish(&mut self, out: &mut Output) {
        // A stage knows where the tool stopped only once those before it have released all.
        self.release(out, |stage, out| {
            out.is_unfinished |= !out.has_ended_well && stage.is_running();
            stage.finish(out);
        });
    }

    fn patterns(&self) -> Vec<Rc<Pattern>> {
        self.stages.iter().flat_map(|(stage, _)| stage.patterns()).collect()
    }

    fn holds(&self) -> Hold {
        self.stages.iter().map(|(stage, _)| stage.holds()).max().unwrap_or(Hold::Nothing)
    }

    fn is_running(&self) -> bool {
        self.stages.iter().any(|(stage, _)| stage.is_running())
    }

    fn is_verbatim(&self) -> bool {
        self.stages.iter().any(|(stage, _)| stage.is_verbatim())
    }

    fn is_undecided(&self) -> bool {
        self.stages.iter().any(|(stage, _)| stage.is_undecided())
    }

    fn is_progress(&self, line: &[u8]) -> bool {
        self.progress_stages.iter().any(|&at| self.stages[at].0.is_progress(line))
    }
}
