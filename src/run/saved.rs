//! Compacting saved output again, to learn what became of its lines.

use std::collections::BTreeSet;
use std::io::Read;

use anyhow::{Context, Result};

use super::channel;
use crate::catalog::Catalog;
use crate::engine::Setup;
use crate::engine::account::explain::Trace;
use crate::language::args;
use crate::language::{Definition, GENERIC, Io};
use crate::store::Saved;

/// What a replay needs of the arguments, so that none of them is stored: the quoted words of the
/// filter's text that they fit. Its conditions are among those, and each fits itself.
pub(super) fn conditions_met(setup: &Setup) -> Vec<String> {
    let (mut used, mut met) = (vec![setup.filter.as_str()], BTreeSet::new());
    let mut read = 0;
    while let Some(&name) = used.get(read).filter(|_| !setup.args.is_empty()) {
        read += 1;
        let lines = setup.library.namesakes(name).flat_map(|source| source.text.lines());
        for line in lines {
            for word in line.split(['"', '\'']).skip(1) {
                if line.trim_start().starts_with("use") && !used.contains(&word) {
                    used.push(word);
                } else if word != "--" && args::any_given(&[word.into()], &setup.args) {
                    met.insert(word);
                }
            }
        }
    }
    met.into_iter().map(String::from).collect()
}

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
