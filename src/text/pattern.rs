//! A filter's regular expressions, compiled only when a line could match them.

use std::cell::OnceCell;

use regex::bytes::{Regex, RegexBuilder};
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, PatternID, meta};
use serde::Deserialize;

use super::literals::Literals;
use super::name::Name;

/// A filter has hundreds of patterns, and the library would let each take a megabyte.
const MAX_ONE_PASS_BYTES: usize = 16 << 10;

#[derive(Deserialize)]
#[serde(from = "String")]
pub(crate) struct Pattern {
    pub(super) source: String,
    /// Compiling costs more than a short command's whole run, and this spares most of it.
    literals: Literals,
    compiled: OnceCell<Option<Compiled>>,
}

struct Compiled {
    regex: meta::Regex,
    /// The named groups, with their numbers.
    names: Vec<(usize, Name)>,
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self { literals: Literals::of(&source), source, compiled: OnceCell::new() }
    }
}

impl Pattern {
    /// Whether it requires so little literal text that some line will need it compiled.
    pub(crate) fn is_likely_needed(&self) -> bool {
        self.literals.are_weak()
    }

    /// Whether it would keep a set's search going to the end of every line, as `^.+ FAILED$`
    /// does, though a search for its literal text rules most lines out.
    pub(super) fn is_quicker_alone(&self) -> bool {
        let any_text = [".*", ".+"].into_iter().filter_map(|any| self.source.find(any)).min();
        let any_text = if self.source.starts_with('^') { any_text } else { Some(0) };
        let comes_early = any_text.is_some_and(|at| Literals::of(&self.source[..at]).are_weak());
        comes_early && !self.literals.are_weak()
    }

    /// Compiles it ahead of its use.
    pub(crate) fn prepare(&self) {
        if !self.literals.are_all() {
            self.compiled();
        }
    }

    pub(crate) fn is_match(&self, text: &[u8]) -> bool {
        // The library's `is_match` passes over its quicker engines for all but short lines.
        let search = || self.compiled().is_some_and(|it| it.regex.find(text).is_some());
        self.literals.verdict(text).unwrap_or_else(search)
    }

    /// The length of its match at the very start of the text.
    pub(crate) fn prefix_length(&self, text: &[u8]) -> Option<usize> {
        if self.literals.verdict(text) == Some(false) {
            return None;
        }
        Some(self.compiled()?.regex.find(Input::new(text).anchored(Anchored::Yes))?.end())
    }

    /// The text of each named group, in a line that matches. One that took no part is empty.
    pub(crate) fn groups<'a>(&self, text: &'a [u8]) -> Vec<(Name, &'a [u8])> {
        let has_names = self.source.contains("(?<") || self.source.contains("(?P<");
        let Some(Compiled { regex, names }) = has_names.then(|| self.compiled()).flatten() else {
            return Vec::new();
        };
        let mut found = regex.create_captures();
        regex.captures(text, &mut found);
        let value = |number| found.get_group(number).map_or(&[][..], |span| &text[span]);
        names.iter().map(|&(number, name)| (name, value(number))).collect()
    }

    fn compiled(&self) -> Option<&Compiled> {
        self.compiled.get_or_init(|| Compiled::new(&self.source)).as_ref()
    }
}

impl Compiled {
    fn new(source: &str) -> Option<Self> {
        // The engines that are slow to build pay only over many lines, where a `PatternSet` serves.
        let config = meta::Config::new()
            .utf8_empty(false)
            .auto_prefilter(false)
            .hybrid(false)
            .onepass_size_limit(Some(MAX_ONE_PASS_BYTES));
        let regex = meta::Builder::new().configure(config).syntax(on_bytes()).build(source).ok()?;
        let groups = regex.group_info().pattern_names(PatternID::ZERO).enumerate();
        let names = groups.filter_map(|(number, name)| Some((number, Name::of(name?)))).collect();
        Some(Self { regex, names })
    }
}

/// Patterns match bytes, so that invalid UTF-8 is no obstacle; `\w` and `\d` are ASCII.
pub(super) fn on_bytes() -> syntax::Config {
    syntax::Config::new().unicode(false).utf8(false)
}

pub(crate) fn compile(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).unicode(false).build()
}
