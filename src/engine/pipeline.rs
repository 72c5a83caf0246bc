//! A filter's stages, loaded and chained.

use std::rc::Rc;

use anyhow::{Context as _, Result};
use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::guess::Guess;
use super::record::Record;
use super::stage::{self, Hold, RunState, Sink, Stage};
use crate::language::library::Origin;
use crate::language::list::List;
use crate::language::load::{Context, Kind, Step, steps};
use crate::language::{Library, Source, lint};
use crate::text::pattern::Pattern;

/// Finds whatever is wrong with a filter, before it is used.
pub(crate) fn check(source: &Source, library: &Library) -> Result<()> {
    Pipeline::build(steps(source, library, None)?, &Context::default())?;
    lint::check(source, library)
}

/// The keys of a `progress` stage: lines that only a terminal gets. No other stage is given them.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Progress {
    re: List<Rc<Pattern>>,
}

#[derive(Default)]
pub(super) struct Pipeline {
    pub(super) stages: Vec<(Box<dyn Stage>, Origin)>,
    progress: Vec<Rc<Pattern>>,
    /// The position of the stage that guesses the tool.
    guess: Option<usize>,
}

impl Pipeline {
    pub(super) fn load(name: &str, context: &Context) -> Result<Self> {
        let source =
            context.library.named(name).with_context(|| format!("no filter is named `{name}`"))?;
        Self::build(steps(source, &context.library, Some(context))?, context)
    }

    fn build(steps: Vec<Step>, context: &Context) -> Result<Self> {
        let mut pipeline = Self::default();
        for Step { source, kind, keys } in steps {
            let explain = |error: toml::de::Error| source.explain(error.into());
            if kind == Kind::Progress {
                let progress = Progress::deserialize(keys.into_deserializer()).map_err(explain)?;
                pipeline.progress.extend_from_slice(&progress.re);
            } else {
                let origin = context.library.origin(source, keys.span().start);
                pipeline.stages.push((stage::build(kind, keys, context).map_err(explain)?, origin));
            }
        }
        pipeline.guess = pipeline.stages.iter().position(|(stage, _)| stage.as_guess().is_some());
        Ok(pipeline)
    }

    pub(super) fn push(&mut self, record: Box<Record>, run: &RunState, out: &mut Sink) {
        out.emit(record);
        self.pass_on(out.records.len() - 1, 0, run, out);
    }

    /// Gives the records from `first` on to the stages from `next` on.
    fn pass_on(&mut self, first: usize, mut next: usize, run: &RunState, out: &mut Sink) {
        while let [only] = &out.records[first..] {
            let wants = |&at: &usize| !self.stages[at].0.ignores(only);
            let Some(at) = (next..self.stages.len()).find(wants) else { return };
            self.stage(at, out).push(out.records.pop().expect("there is one"), run, out);
            next = at + 1;
        }
        for record in out.records.split_off(first) {
            out.emit(record);
            self.pass_on(out.records.len() - 1, next, run, out);
        }
    }

    /// The stage at this position, in whose name the account is now kept.
    fn stage(&mut self, at: usize, out: &mut Sink) -> &mut dyn Stage {
        out.origin = self.stages[at].1;
        self.stages[at].0.as_mut()
    }

    /// Each stage releases what it holds, once it has had what those before it have released.
    pub(super) fn flush(&mut self, run: &RunState, out: &mut Sink) {
        for at in 0..self.stages.len() {
            let first = out.records.len();
            self.stage(at, out).flush(run, out);
            self.pass_on(first, at + 1, run, out);
        }
    }

    /// As `flush`, at the end of the output. Says whether the tool was left unfinished.
    pub(super) fn finish(&mut self, run: &RunState, out: &mut Sink) -> bool {
        let mut run = *run;
        for at in 0..self.stages.len() {
            let (first, stage) = (out.records.len(), self.stage(at, out));
            // A stage knows where the tool stopped only once those before it have released all.
            run.is_unfinished |= !run.has_ended_well && stage.is_running();
            stage.finish(&run, out);
            self.pass_on(first, at + 1, &run, out);
        }
        run.is_unfinished
    }

    pub(super) fn patterns(&self) -> Vec<Rc<Pattern>> {
        self.stages.iter().flat_map(|(stage, _)| stage.patterns()).collect()
    }

    pub(super) fn holds(&self) -> Hold {
        self.stages.iter().map(|(stage, _)| stage.holds()).max().unwrap_or(Hold::Nothing)
    }

    pub(super) fn is_running(&self) -> bool {
        self.stages.iter().any(|(stage, _)| stage.is_running())
    }

    pub(super) fn guess(&self) -> Option<&Guess> {
        self.stages[self.guess?].0.as_guess()
    }

    /// Whether the line is one that the command prints only on a terminal.
    pub(super) fn is_progress(&self, line: &[u8]) -> bool {
        self.progress.iter().any(|pattern| pattern.is_match(line))
            || self.guess().and_then(Guess::pipeline).is_some_and(|tool| tool.is_progress(line))
    }
}
