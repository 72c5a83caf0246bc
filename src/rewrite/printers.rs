//! What prints a line's output, for text that is compacted after the whole line has run.

use super::commands::{Command, Flow, Pipeline};
use super::{limits, trace, word};
use crate::catalog::{Catalog, Choice};

/// The shell's own commands that print nothing when they succeed.
const SILENT_BUILTINS: [&str; 10] =
    ["cd", "export", "unset", "source", ".", "set", "true", ":", "umask", "exit"];
/// When these write into a file, they have nothing to say on stderr but errors.
const WRITERS: [&str; 3] = ["cat", "echo", "printf"];

pub(crate) enum Printer {
    /// A pipeline, with the words and filter of the command whose output it gives.
    Command(Vec<String>, Box<Choice>),
    /// One line of an `echo`.
    Echo(Echo),
    /// It may print anything.
    Unknown,
}

#[derive(Debug)]
pub(crate) struct Echo {
    /// The line's text, split wherever a variable stands.
    pub(crate) pieces: Vec<String>,
    /// Whether it runs depends on how an earlier command ended.
    pub(crate) is_conditional: bool,
}

impl Echo {
    pub(crate) fn prints(&self, line: &str) -> bool {
        let [first, middle @ .., last] = self.pieces.as_slice() else {
            return self.pieces == [line];
        };
        let inside = line.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
        let after = |rest, piece| Some(str::split_once(rest, piece)?.1);
        inside.and_then(|inside| middle.iter().try_fold(inside, after)).is_some()
    }
}

/// The line's printers in the order in which they stand, and how far they keep to that order.
/// Commands that print only errors or blank lines are left out. `None` if it cannot be parsed.
pub(crate) fn printers(line: &str, catalog: &Catalog) -> Option<(Vec<Printer>, Flow)> {
    let parsed = limits::for_reader(line)?;
    let mut printers = Vec::new();
    for Pipeline { stages, is_conditional, .. } in &parsed.pipelines {
        if let [Some(command)] = stages.as_slice() {
            if is_silent(command) {
                continue;
            }
            if let Some(lines) = echoed_lines(command) {
                let is_conditional = *is_conditional;
                printers.extend(
                    lines.into_iter().map(|pieces| Printer::Echo(Echo { pieces, is_conditional })),
                );
                continue;
            }
        }
        match trace(stages, &parsed, catalog) {
            Some(wrap) if wrap.choice.silent && stages.len() == 1 => {}
            Some(wrap) => {
                let words = wrap.relayed.first().unwrap_or(&wrap.command).words.clone();
                printers.push(Printer::Command(words, wrap.choice.into()));
            }
            None => printers.push(Printer::Unknown),
        }
    }
    Some((printers, parsed.flow))
}

/// The choice for output that these printed, where it is not known which printed what.
pub(crate) fn mixed<'a>(
    printers: impl IntoIterator<Item = &'a Printer>,
    catalog: &Catalog,
) -> Option<Choice> {
    let mut choices = Vec::new();
    for printer in printers {
        match printer {
            Printer::Command(_, choice) => choices.push(&**choice),
            Printer::Echo(_) => {}
            Printer::Unknown => return None,
        }
    }
    catalog.mixed(&choices)
}

fn is_silent(command: &Command) -> bool {
    let Some((name, arguments)) = command.words.split_first() else { return true };
    let name = name.as_str();
    if !command.outputs.reaches_the_reader(1) {
        return !command.outputs.may_lead_back()
            && (WRITERS.contains(&name) || !command.outputs.reaches_the_reader(2));
    }
    // Without arguments, these two list variables.
    let lists = ["set", "export"].contains(&name) && arguments.iter().all(|word| word == "-p");
    SILENT_BUILTINS.contains(&name) && !lists
}

/// The lines that a plain `echo` prints, less the blank ones. `None` for any other command, and
/// where the text cannot be told from the line.
fn echoed_lines(command: &Command) -> Option<Vec<Vec<String>>> {
    let (_, mut arguments) = command.typed.split_first().filter(|_| command.words[0] == "echo")?;
    if arguments.first().is_some_and(|flag| flag == "-e") {
        arguments = &arguments[1..];
    }
    if arguments.first().is_some_and(|flag| ["-n", "-E", "-ne", "-en"].contains(&flag.as_str())) {
        return None;
    }
    let words =
        arguments.iter().map(|typed| word::with_holes(typed)).collect::<Option<Vec<_>>>()?;
    let text = words.join(" ").replace("\\n", "\n");
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines
        .map(|line| {
            let has_own_text = line.chars().any(|char| char != word::HOLE && !char.is_whitespace());
            (has_own_text && !line.contains('\\'))
                .then(|| line.split(word::HOLE).map(String::from).collect())
        })
        .collect()
}
