//! The stages that filters are made of. `docs/filter-reference.md` describes their keys.

mod abridge;
mod count;
mod dedent;
mod dedup;
pub(super) mod factor;
mod fold;
mod group;
mod matcher;
mod prefix;
mod retold;
mod sink;
mod truncate;

use std::rc::Rc;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::Spanned;
use toml::de::DeValue;

use super::guess::{self, Guess};
use super::record::Record;
use crate::engine::format::{diff, json, paths, table};
use crate::language::load::{Context, Kind};
use crate::text::pattern::Pattern;
pub(super) use sink::Sink;

/// The most that a stage holds back. At this size it releases what it has, and drops nothing.
pub(super) const MAX_HELD: usize = 1 << 20;

/// What a stage may know of the run.
#[derive(Clone, Copy, Default)]
pub(crate) struct RunState<'a> {
    pub(crate) cwd: &'a [u8],
    pub(crate) budget: usize,
    /// The filter at work was chosen from the output, so it may be the wrong one.
    pub(crate) is_guess: bool,
    /// The tool has not come to its end, so a total would be a false verdict.
    pub(crate) is_unfinished: bool,
    /// The tool is known to have come to its end, whatever state its filter is in.
    pub(crate) has_ended_well: bool,
}

/// A stage passes on, in order, every record that it has no reason to change.
pub(crate) trait Stage {
    fn push(&mut self, record: Box<Record>, run: &RunState, out: &mut Sink);

    /// Whether the record would only be passed on. `push` does not get it, and not moving it spares
    /// a long log a sixth of its time.
    fn ignores(&self, _record: &Record) -> bool {
        false
    }

    /// The command has paused: release every record that is held.
    fn flush(&mut self, _run: &RunState, _out: &mut Sink) {}

    /// The tool's output has ended: release everything, and be as new for its next run.
    fn finish(&mut self, run: &RunState, out: &mut Sink) {
        self.flush(run, out);
    }

    /// The patterns that are worth compiling while the command starts up.
    fn patterns(&self) -> Vec<Rc<Pattern>> {
        Vec::new()
    }

    /// What a flush now would split.
    fn holds(&self) -> Hold {
        Hold::Nothing
    }

    /// Whether the output so far shows the tool to be in the middle of its work.
    fn is_running(&self) -> bool {
        false
    }

    /// Itself, if it is the stage that guesses the tool.
    fn as_guess(&self) -> Option<&Guess> {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Hold {
    Nothing,
    /// Records that later ones may yet join.
    Group,
    /// The first lines of something that is still arriving.
    Block,
}

impl Hold {
    pub(super) fn when(self, holding: bool) -> Self {
        if holding { self } else { Self::Nothing }
    }
}

pub(super) fn build(
    kind: Kind,
    keys: Spanned<DeValue>,
    context: &Context,
) -> Result<Box<dyn Stage>, toml::de::Error> {
    let keys = keys.into_deserializer();
    Ok(match kind {
        Kind::Match => Box::new(matcher::Keys::deserialize(keys)?.stage(context)),
        Kind::Fold => Box::new(fold::Keys::deserialize(keys)?.stage()),
        Kind::Group => Box::new(group::Keys::deserialize(keys)?.stage()),
        Kind::Count => Box::new(count::Keys::deserialize(keys)?.stage()),
        Kind::Dedup => Box::new(dedup::Keys::deserialize(keys)?.stage()),
        Kind::Abridge => Box::new(abridge::Abridge::deserialize(keys)?),
        Kind::Dedent => Box::new(dedent::Keys::deserialize(keys)?.stage()),
        Kind::Retold => Box::new(retold::Keys::deserialize(keys)?.stage()),
        Kind::Prefix => Box::new(prefix::Keys::deserialize(keys)?.stage()),
        Kind::Truncate => Box::new(truncate::Keys::deserialize(keys)?.stage(context)),
        Kind::Factor => Box::new(factor::Keys::deserialize(keys)?.stage()),
        Kind::Table => Box::new(table::Keys::deserialize(keys)?.stage()),
        Kind::Paths => Box::new(paths::Keys::deserialize(keys)?.stage()),
        Kind::Diff => Box::new(diff::Keys::deserialize(keys)?.stage()),
        Kind::Json => json::Keys::deserialize(keys)?.stage(context),
        Kind::Progress => unreachable!("a pipeline takes these patterns for itself"),
        Kind::Detect => Box::new(guess::Keys::deserialize(keys)?.stage(context)),
    })
}

fn comma() -> String {
    ", ".into()
}
