//! The stages that filters are made of. `docs/filters.md` describes their keys.

mod count;
mod dedent;
mod dedup;
mod detect;
pub(super) mod factor;
mod fold;
mod group;
mod matcher;
mod output;
mod prefix;
mod progress;
mod retold;
mod truncate;

use std::rc::Rc;

use serde::Deserialize;
use serde::de::IntoDeserializer;
use toml::Spanned;
use toml::de::DeValue;

use super::record::Record;
use crate::engine::format::{diff, json, paths, table};
use crate::language::load::{Context, Kind};
use crate::text::pattern::Pattern;
pub(super) use output::Output;

/// The most that a stage holds back. At this size it releases what it has, and drops nothing.
pub(super) const MAX_HELD: usize = 1 << 20;

/// A stage passes on, in order, every record that it has no reason to change.
pub(crate) trait Stage {
    fn push(&mut self, record: Record, out: &mut Output);

    /// The command has paused: release every record that is held.
    fn flush(&mut self, _out: &mut Output) {}

    /// The tool's output has ended: release everything, and be as new for its next run.
    fn finish(&mut self, out: &mut Output) {
        self.flush(out);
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

    /// Whether it has yet to learn which tool is printing.
    fn is_undecided(&self) -> bool {
        false
    }

    /// Whether it has guessed a tool whose text may be copied into an edit.
    fn is_verbatim(&self) -> bool {
        false
    }

    /// Whether `is_progress` can ever hold.
    fn knows_progress(&self) -> bool {
        false
    }

    /// Whether the line is one that the command prints only on a terminal. No stage gets it.
    fn is_progress(&self, _line: &[u8]) -> bool {
        false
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
        Kind::Dedent => Box::new(dedent::Keys::deserialize(keys)?.stage()),
        Kind::Retold => Box::new(retold::Keys::deserialize(keys)?.stage()),
        Kind::Prefix => Box::new(prefix::Keys::deserialize(keys)?.stage()),
        Kind::Truncate => Box::new(truncate::Keys::deserialize(keys)?.stage(context)),
        Kind::Factor => Box::new(factor::Keys::deserialize(keys)?.stage()),
        Kind::Table => Box::new(table::Keys::deserialize(keys)?.stage()),
        Kind::Paths => Box::new(paths::Keys::deserialize(keys)?.stage()),
        Kind::Diff => Box::new(diff::Keys::deserialize(keys)?.stage()),
        Kind::Json => Box::new(json::Keys::deserialize(keys)?.stage(context)),
        Kind::Progress => Box::new(progress::Progress::deserialize(keys)?),
        Kind::Detect => Box::new(detect::Keys::deserialize(keys)?.stage(context)),
    })
}

fn comma() -> String {
    ", ".into()
}
