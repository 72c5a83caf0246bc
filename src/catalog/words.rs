//! Matching a filter's `commands` against a command's words.

use crate::language::args::glob;

/// No filter names a program with a longer version than this.
const MAX_VERSION_BYTES: usize = 16;

pub(super) fn program_of(command: &str) -> &str {
    command.split(' ').next().unwrap_or_default()
}

/// The names that a program goes by: `.venv/bin/python3.12`, `gcc-14`, `tsc@5`, `git.exe` and
/// `node_modules/jest/bin/jest.js` are also `python`, `gcc`, `tsc`, `git` and `jest`.
pub(super) fn names(word: &str) -> impl Iterator<Item = &str> {
    let name = word.rsplit('/').next().unwrap_or(word);
    let name = match name.rsplit_once('.') {
        Some((stem, "exe" | "phar")) => stem,
        Some((stem, "js" | "cjs" | "mjs")) if word.contains("node_modules/") => stem,
        _ => name.split('@').next().unwrap_or(name),
    };
    let stem =
        name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.' || last == '-');
    (stem.len()..name.len()).take(MAX_VERSION_BYTES).chain([name.len()]).map(|end| &name[..end])
}

pub(super) fn is_program(pattern: &str, word: &str) -> bool {
    if pattern.contains('/') {
        glob(pattern, word)
    } else {
        names(word).any(|name| glob(pattern, name))
    }
}

/// A command's arguments, and which flags take the next word as their value.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub(super) rest: &'a [String],
    pub(super) value_flags: &'a [&'a str],
}

impl<'a> Arguments<'a> {
    /// What follows the words of `command` after its program, if they are there. Flags may
    /// stand between them.
    pub(super) fn after(mut self, command: &str) -> Option<Self> {
        for wanted in command.split(' ').skip(1).filter(|word| !word.is_empty()) {
            while self.rest.first().is_some_and(|word| is_flag(word) && word != wanted) {
                self.skip_one();
            }
            self.rest = self.rest.split_first().filter(|(word, _)| glob(wanted, word))?.1;
        }
        Some(self)
    }

    fn skip_one(&mut self) {
        let takes_value = self.value_flags.contains(&self.rest[0].as_str());
        self.rest = self.rest.get(if takes_value { 2 } else { 1 }..).unwrap_or_default();
    }

    pub(super) fn operands(mut self) -> impl Iterator<Item = &'a str> {
        std::iter::from_fn(move || {
            while self.rest.first().is_some_and(|word| is_flag(word)) {
                self.skip_one();
            }
            let (operand, rest) = self.rest.split_first()?;
            self.rest = rest;
            Some(operand.as_str())
        })
    }

    /// The command that follows a wrapper's flags and own `operands`. `NAME=value` words come
    /// before it too, unless it `is_line`.
    pub(super) fn wrapped(mut self, mut operands: usize, is_line: bool) -> &'a [String] {
        while let Some(word) = self.rest.first() {
            if !is_flag(word) && (is_line || !word.contains('=')) {
                let Some(fewer) = operands.checked_sub(1) else { break };
                operands = fewer;
            }
            self.skip_one();
        }
        self.rest
    }
}

/// `+nightly` and `tail +5` are options too.
fn is_flag(word: &str) -> bool {
    word.starts_with(['-', '+'])
}

/// The line in `bash -c LINE`.
pub(super) fn inline_script(argv: &[String]) -> Option<&str> {
    let [program, flags, line] = argv else { return None };
    let is_shell = ["sh", "bash", "dash", "zsh"].contains(&program.rsplit('/').next()?);
    let letters = flags.strip_prefix('-')?;
    (is_shell && letters.contains('c') && !letters.contains(['-', 'i'])).then_some(line)
}
