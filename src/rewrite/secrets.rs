//! Finding a command that prints secrets where the stages of a pipeline do not show it.

use rable::{Node, NodeKind};

use super::commands::text;
use super::{limits, word};
use crate::catalog::Catalog;
use crate::sys::shell;

pub(super) fn is_anywhere_in(line: &str, catalog: &Catalog) -> bool {
    let parsed = limits::for_reader(line);
    is_among(&parsed.map_or_else(|| guess_commands(line), |line| line.all_commands), catalog)
}

pub(super) fn is_among(commands: &[Vec<String>], catalog: &Catalog) -> bool {
    commands.iter().map(|words| catalog.choose(words)).any(|choice| {
        choice.secret || choice.script.is_some_and(|line| is_anywhere_in(&line, catalog))
    })
}

/// The words of every command at any depth. Quoted text and here-documents are data, unless they
/// go to a shell.
pub(super) fn commands_in(nodes: &[Node]) -> Vec<Vec<String>> {
    use NodeKind::*;
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(nodes));
    while let Some(node) = pending.pop() {
        match &node.kind {
            Command { assignments, words, redirects } => {
                let values: Vec<_> = words.iter().map(|it| word::value(text(it))).collect();
                let is_shell = values.first().is_some_and(|name| name.ends_with("sh"));
                for redirect in redirects.iter().filter(|_| is_shell) {
                    if let HereDoc { content, .. } = &redirect.kind {
                        found.extend(guess_commands(content));
                    }
                }
                found.push(values);
                pending.extend([assignments, words, redirects].into_iter().flatten());
            }
            // The parser leaves the substitutions in these as text.
            HereDoc { content: text, quoted: false, .. }
            | ParamExpansion { arg: Some(text), .. } => {
                let bracketed = text.split("$(").skip(1).filter_map(|rest| rest.split(')').next());
                let ticked = text.split('`').skip(1).step_by(2);
                found.extend(bracketed.chain(ticked).flat_map(guess_commands));
            }
            Word { parts: inner, .. }
            | Pipeline { commands: inner, .. }
            | Array { elements: inner } => {
                pending.extend(inner);
            }
            List { items } => pending.extend(items.iter().map(|item| &item.command)),
            Redirect { target: inner, .. }
            | CommandSubstitution { command: inner, .. }
            | ProcessSubstitution { command: inner, .. }
            | Coproc { command: inner, .. }
            | Function { body: inner, .. }
            | Negation { pipeline: inner }
            | Time { pipeline: inner, .. } => pending.push(inner),
            Subshell { body, redirects }
            | BraceGroup { body, redirects }
            | ForArith { body, redirects, .. } => {
                pending.extend(redirects.iter().chain([&**body]));
            }
            For { words, body, redirects, .. } | Select { words, body, redirects, .. } => {
                pending.extend(words.iter().flatten().chain(redirects).chain([&**body]));
            }
            While { condition, body, redirects } | Until { condition, body, redirects } => {
                pending.extend(redirects.iter().chain([&**condition, body]));
            }
            If { condition, then_body, else_body, redirects } => {
                pending.extend(
                    redirects.iter().chain([&**condition, then_body]).chain(else_body.as_deref()),
                );
            }
            Case { patterns, redirects, .. } => {
                pending
                    .extend(patterns.iter().filter_map(|arm| arm.body.as_ref()).chain(redirects));
            }
            _ => {}
        }
    }
    found
}

/// For shell text that is not parsed: takes whatever follows an operator, a bracket or a keyword
/// for a command. A mistake only costs the saved copy.
fn guess_commands(text: &str) -> Vec<Vec<String>> {
    const KEYWORDS: [&str; 8] = ["if", "then", "elif", "else", "while", "until", "do", "!"];
    let is_prefix = |word: &String| word.contains('=') || KEYWORDS.contains(&word.as_str());
    let fragments = text.split(['|', '&', ';', '(', ')', '{', '}', '`', '\n']);
    fragments.map(|it| shell::split(it).into_iter().skip_while(is_prefix).collect()).collect()
}
