//! Putting one recorded output through the filters that a hook would have chosen.

use super::history::Call;
use crate::agent::{Agent, Reader};
use crate::catalog::Catalog;
use crate::engine::Extent;
use crate::language::Io;
use crate::rewrite;
use crate::run::{Part, Plan, Split};
use crate::store::tokens;

pub(super) enum Coverage {
    /// With the name of the filter that got the most of it.
    Filtered(String),
    /// With the command's name, and the tokens that would be left if `include` named it.
    NoFilter(String, u64),
    /// No part of it is sure to be from a command that is wrapped.
    NotReplayed,
}

pub(super) struct Finding {
    pub(super) outcome: Coverage,
    pub(super) tokens_before: u64,
    pub(super) tokens_after: u64,
}

/// `known` are the programs that have filters.
pub(super) fn replay<'a>(
    catalog: &'a Catalog,
    known: &[String],
    agent: &Agent,
    call: &Call,
) -> Finding {
    let tokens_before = tokens::estimate(call.shown.as_bytes());
    let status = Some(call.failed.into());
    let whole = |plan| vec![Part { bytes: 0..call.output.len(), plan: Some(plan), status }];
    if let Some((words, choice)) = rewrite::sole_source(&call.request.line, catalog)
        && !choice.known
    {
        let tokens_by = |plan: Plan<'a>| {
            let parts = (plan.io != Io::Raw).then(|| whole(plan));
            parts.and_then(|parts| compact(agent, call, parts)).unwrap_or(tokens_before)
        };
        let tokens_after = tokens_by(Plan::new(catalog, choice.clone()).unasked());
        let outcome =
            Coverage::NoFilter(name(&words, known), tokens_by(Plan::new(catalog, choice)));
        return Finding { outcome, tokens_before, tokens_after };
    }
    let split = Split::of_line(catalog, &call.request.line);
    let parts = split.map(|split| split.parts(call.output.as_bytes(), status)).unwrap_or_default();
    let filtered = parts.iter().filter_map(|part| Some((part.bytes.len(), part.plan.as_ref()?)));
    let filter = filtered.max_by_key(|(size, _)| *size).map(|(_, plan)| plan.choice.filter.clone());
    let (outcome, tokens_after) =
        match filter.and_then(|name| Some((name, compact(agent, call, parts)?))) {
            Some((name, tokens_after)) => (Coverage::Filtered(name), tokens_after),
            None => (Coverage::NotReplayed, tokens_before),
        };
    Finding { outcome, tokens_before, tokens_after }
}

/// The program, and its subcommand if others of its subcommands have filters.
fn name(words: &[String], known: &[String]) -> String {
    let program = words.first().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    let is_word = |word: &&String| {
        !word.starts_with('-') && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
    };
    match words.get(1).filter(is_word) {
        Some(word) if known.iter().any(|it| it == program) => format!("{program} {word}"),
        _ => program.to_owned(),
    }
}

/// The tokens that the agent would have received. `None` if a filter does not load.
fn compact(agent: &Agent, call: &Call, parts: Vec<Part>) -> Option<u64> {
    let reader = Reader::named(agent.name);
    let (mut printed, mut is_shorter) = (Extent::default(), false);
    for Part { bytes, plan, status } in parts {
        let output = &call.output.as_bytes()[bytes];
        let Some(mut plan) = plan else {
            printed.add(output);
            continue;
        };
        plan.io = Io::Pipe;
        plan.cwd = call.request.folder.as_str().into();
        plan.reader = reader.clone();
        let (text, tally) = plan.replay(output, status).ok()?;
        printed.add(&text);
        is_shorter |= tally.printed.bytes < tally.baseline.bytes;
    }
    // Output that passed the agent's limit, and is no shorter, would pass it again.
    if call.output != call.shown && !is_shorter {
        return Some(tokens::estimate(call.shown.as_bytes()));
    }
    Some(tokens::estimate(reader.receives(&printed, call.failed).text))
}
