//! A shell line in, the same line with `tokcut exec --wired --` inserted out. Pure.
//!
//! Text is only ever inserted, so deleting the insertions gives the line back. A command is
//! wrapped only if what it prints goes to whoever reads the whole line's output.

mod commands;
mod limits;
mod outputs;
mod printers;
mod secrets;
mod sourced;
mod variables;
mod word;

use std::rc::Rc;

pub(crate) use commands::Flow;
use commands::{Command, Pipeline, ShellLine, Stage};
pub(crate) use printers::{Echo, Printer, mixed, printers};

use crate::catalog::{Catalog, Choice};
use crate::language::Io;
use crate::sys::shell;

/// Longer lines are left alone, unparsed.
pub(crate) const MAX_LINE_BYTES: usize = 64 << 10;

struct Wrap<'a> {
    command: &'a Command,
    /// The stage whose output it passes on, then any that picks lines from that. Empty if the
    /// command's own words give its filter.
    relayed: Vec<&'a Command>,
    choice: Choice,
}

/// Text that goes in front of one command of a line.
#[derive(Debug, PartialEq)]
pub(crate) struct Insertion {
    /// Where the command starts, in bytes.
    pub(crate) offset: usize,
    pub(crate) text: String,
    /// What that text needs at the start of the line. It is the same for all of a line's insertions.
    setup: Rc<str>,
    /// The command's first word as it was typed, which is what the shell looks up as an alias.
    pub(crate) typed_name: String,
    /// The name of the filter that the command gets.
    pub(crate) filter: String,
}

/// What to insert, in the order of the line. `program` is shell text that runs tokcut.
/// Empty if there is nothing to wrap, or any doubt.
pub(crate) fn insertions(line: &str, catalog: &Catalog, program: &str) -> Vec<Insertion> {
    let line = &limits::for_reader(line).unwrap_or_default();
    let mut wraps: Vec<(Wrap, bool)> = line
        .pipelines
        .iter()
        .filter_map(|pipeline| {
            Some((wrap_with(program, &pipeline.stages, line, catalog).ok()?, pipeline.is_in_loop))
        })
        .collect();
    wraps.sort_by_key(|(wrap, _)| wrap.command.offset);
    let setup: Rc<str> =
        if line.runs_unseen_code { sourced::setup(program).into() } else { "".into() };
    // What is cut only at the reader's limit takes no share of the line's budget.
    let count = wraps.iter().filter(|(wrap, _)| !wrap.choice.is_exact).count();
    let (mut insertions, mut number) = (Vec::new(), 0);
    for (Wrap { command, relayed, choice }, is_in_loop) in &wraps {
        let mut text = format!("{program} exec --wired ");
        if line.runs_unseen_code {
            text = sourced::guarded(&text, &command.words[0]);
        }
        if !relayed.is_empty() {
            let stages: Vec<_> = relayed.iter().map(|stage| shell::join(&stage.words)).collect();
            // A newline would start the body of a pending here-document in some shells.
            let like = stages.join(" | ").replace('\n', " ");
            text += &format!("--as {} ", shell::quote(&like));
        }
        if !choice.is_exact && (count > 1 || *is_in_loop) {
            number += 1;
            text += &format!("--part {number}/{count}{} ", if *is_in_loop { "+" } else { "" });
        }
        text += if choice.secret { "--secret -- " } else { "-- " };
        let (typed_name, filter) = (command.typed[0].clone(), choice.filter.clone());
        insertions.push(Insertion {
            offset: command.offset,
            text,
            setup: setup.clone(),
            typed_name,
            filter,
        });
    }
    insertions
}

/// For each pipeline, a sentence on why [`insertions`] wraps it or not.
pub(crate) fn reasons(line: &str, catalog: &Catalog, program: &str) -> Vec<String> {
    let Some(parsed) = limits::for_reader(line) else {
        return vec!["the line is left alone: it is not bash, or too long or too nested".into()];
    };
    let reason = |Pipeline { stages, .. }: &Pipeline| {
        let typed = |stage: &Stage| stage.as_ref().map_or("...".into(), |it| it.typed.join(" "));
        let text = stages.iter().map(typed).collect::<Vec<_>>().join(" | ");
        match wrap_with(program, stages, &parsed, catalog) {
            Ok(wrap) => format!("`{text}` is wrapped, with the filter {}", wrap.choice.filter),
            Err(reason) => format!("`{text}` is left alone: {reason}"),
        }
    };
    parsed.pipelines.iter().map(reason).collect()
}

/// The line with the [`insertions`] that were found for it.
pub(crate) fn apply(line: &str, insertions: &[Insertion]) -> String {
    let setup = insertions.first().map_or("", |insertion| &insertion.setup);
    let (mut rewritten, mut copied) = (setup.to_owned(), 0);
    for Insertion { offset, text, .. } in insertions {
        rewritten.extend([&line[copied..*offset], text]);
        copied = *offset;
    }
    rewritten + &line[copied..]
}

/// The rewritten line, or `None` if there is nothing to insert.
#[cfg(test)]
pub(crate) fn rewrite(line: &str, catalog: &Catalog, program: &str) -> Option<String> {
    let insertions = insertions(line, catalog, program);
    (!insertions.is_empty()).then(|| apply(line, &insertions))
}

/// The filter of each command that would be wrapped.
pub(crate) fn choices(line: &str, catalog: &Catalog) -> Vec<Choice> {
    let line = &limits::for_reader(line).unwrap_or_default();
    line.pipelines
        .iter()
        .filter_map(|pipeline| Some(wrap(&pipeline.stages, line, catalog).ok()?.choice))
        .collect()
}

/// The words and filter of the command that prints all of a line's output, if one does.
pub(crate) fn sole_source(line: &str, catalog: &Catalog) -> Option<(Vec<String>, Choice)> {
    match <[Printer; 1]>::try_from(printers(line, catalog)?.0).ok()? {
        [Printer::Command(words, choice)] => Some((words, *choice)),
        _ => None,
    }
}

/// Gives `bash -c LINE` and `ssh HOST LINE` the filter of the one command that prints the line's
/// output, if it has one.
pub(crate) fn through_shell(mut choice: Choice, catalog: &Catalog) -> Choice {
    let Some(line) = &choice.script else { return choice };
    let secret = choice.secret || secrets::is_anywhere_in(line, catalog);
    let printers = printers(line, catalog).map(|(printers, _)| printers).unwrap_or_default();
    let whole = mixed(&printers, catalog);
    choice.is_left_alone |= whole.as_ref().is_none_or(Choice::is_for_reading);
    let is_remote = choice.is_remote;
    let mut choice = match (printers.as_slice(), whole) {
        ([Printer::Command(_, inner)], _) if inner.known => inner.clone().within(choice.io),
        (_, Some(whole)) if !whole.is_exact => whole.within(choice.io),
        _ if is_remote && choice.is_left_alone => choice.within(Io::Raw),
        _ => choice,
    };
    choice.is_remote |= is_remote;
    choice.secret |= secret;
    // The rest of the line is the user's code.
    choice.speaks_for_itself = false;
    choice
}

/// As [`wrap`], where `program` must still run tokcut, with the user's own settings.
fn wrap_with<'a>(
    program: &str,
    stages: &'a [Stage],
    line: &ShellLine,
    catalog: &Catalog,
) -> Result<Wrap<'a>, String> {
    let wrap = wrap(stages, line, catalog)?;
    if wrap.command.replaced.home {
        return Err("the line replaces HOME or an XDG folder".into());
    }
    if wrap.command.replaced.path && program == "tokcut" {
        return Err("the line replaces PATH".into());
    }
    Ok(wrap)
}

/// The error says why the pipeline is left alone.
fn wrap<'a>(stages: &'a [Stage], line: &ShellLine, catalog: &Catalog) -> Result<Wrap<'a>, String> {
    let Some(mut wrap) = trace(stages, line, catalog) else {
        return Err(match stages.last() {
            Some(Some(last)) if !last.outputs.reach_only_the_reader() => "its output is redirected",
            Some(Some(_)) => "it names no program outright, or a function or an alias",
            _ => "it is a background job, or ends in a compound command",
        }
        .into());
    };
    wrap.choice = catalog.unasked(wrap.choice);
    if !wrap.choice.is_worth_wrapping() {
        return Err(wrap.choice.why_not_wrapped());
    }
    if wrap.relayed.is_empty() && !catalog.can_run(&wrap.choice, &wrap.command.words[0]) {
        return Err("it is not a program on PATH".into());
    }
    Ok(wrap)
}

/// Only a pipeline's last stage is wrapped, so every other stage reads the real bytes.
fn trace<'a>(stages: &'a [Stage], line: &ShellLine, catalog: &Catalog) -> Option<Wrap<'a>> {
    let command = stages.last()?.as_ref().filter(|command| command.is_wrappable)?;
    let mut source: Option<(Vec<&Command>, Choice)> = None;
    let mut secret = false;
    for stage in stages {
        source = stage.as_ref().map(|stage| {
            let choice = through_shell(catalog.choose(&stage.words), catalog);
            secret |= choice.secret;
            let Some((mut chain, earlier)) = source.take().filter(|_| !stage.reads_elsewhere)
            else {
                return (vec![stage], choice);
            };
            if choice.relays_from(&earlier) {
                (chain, earlier.relayed_by(&choice))
            } else if let Some(picked) = catalog.picked(&earlier, &choice) {
                chain.push(stage);
                (chain, picked)
            } else {
                (vec![stage], choice)
            }
        });
    }
    let (mut relayed, mut choice) = source?;
    choice.is_left_alone |= choice.is_session && stages.len() == 1 && !command.reads_elsewhere;
    // A compound command or a substitution may feed the pipeline, and an unknown program may be
    // a shell that is given a here-document.
    let has_hidden_source =
        line.has_hidden_input || stages.iter().any(Option::is_none) || !choice.known;
    choice.secret = secret
        || (choice.io != Io::Raw
            && has_hidden_source
            && *line.has_secret.get_or_init(|| secrets::is_among(&line.all_commands, catalog)));
    if relayed[0].offset == command.offset {
        relayed.clear();
    }
    Some(Wrap { command, relayed, choice })
}

#[cfg(test)]
mod tests;
