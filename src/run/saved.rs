//! Compacting saved output again, to learn what became of its lines.

use std::io::Read;

use anyhow::{Context, Result};

use super::channel;
use crate::catalog::Catalog;
use crate::engine::Setup;
use crate::engine::account::explain::Trace;
use crate::language::{Definition, GENERIC, Io};
use crate::store::Saved;

/// The output is taken as if it had come without a pause, and by its filter as that is today.
pub(crate) fn trace_saved(catalog: &Catalog, saved: &Saved) -> Result<Trace> {
    let origin = &saved.origin;
    let library = catalog.library();
    let source = library.named(&origin.filter).or_else(|| library.named(GENERIC));
    let source = source.context("the generic filter is missing")?;
    let generic = catalog.setup(&catalog.choose(&[]), Io::Pipe, origin.cwd.clone().into());
    let setup = Setup {
        filter: source.name.to_string(),
        args: origin.args.clone().into(),
        mode: origin.mode,
        purpose: Definition::of(source)?.budget,
        budget: origin.budget.unwrap_or(generic.budget),
        ..generic
    };
    let mut output = Vec::new();
    saved.bytes()?.read_to_end(&mut output)?;
    channel::trace(setup, &output, saved.ending.status)
}
