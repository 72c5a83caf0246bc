//! A list of patterns that is tried on line after line: one by one at first, then together.
//!
//! One regex after another is up to 25 times slower than a set, but a set takes milliseconds to
//! build, which is longer than most commands run.

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::syntax;
use regex_automata::{Input, MatchKind};
use regex_syntax::hir::{Hir, HirKind, Repetition};

use super::pattern::{self, Pattern};

/// After this many lines, the set has paid for its building.
const BULK_LINES: usize = 400;
/// The memory for one set's states. A full cache is emptied: at half this, real logs take a fifth longer.
const CACHE_BYTES: usize = 2 << 20;
const MAX_REMEMBERED: usize = 512;
const NEVER: &str = r"^[a&&b]";

#[derive(Default)]
pub(crate) struct PatternSet {
    lines: usize,
    together: Option<Box<Together>>,
    holes: Vec<usize>,
}

impl PatternSet {
    /// The position of the first pattern that matches, of those that are `wanted`. `patterns` must
    /// be the same list at every call, and a hole in it matches any line.
    pub(crate) fn first<'a>(
        &mut self,
        text: &[u8],
        patterns: impl Iterator<Item = Option<&'a Pattern>> + Clone,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        self.lines += 1;
        if self.lines == BULK_LINES {
            // A hole would make the DFA stop to report a match at each byte.
            let sources = patterns.clone().map(|it| it.map_or(NEVER, |pattern| &pattern.source));
            self.together = Together::new(sources).map(Box::new);
            self.holes = patterns
                .clone()
                .enumerate()
                .filter(|(_, it)| it.is_none())
                .map(|(at, _)| at)
                .collect();
        }
        if let Some(together) = &mut self.together {
            let hole = self.holes.iter().copied().find(|&at| wanted(at));
            return together.matching(text).find(|&at| wanted(at)).into_iter().chain(hole).min();
        }
        let matches = |pattern: Option<&Pattern>| pattern.is_none_or(|it| it.is_match(text));
        patterns.enumerate().position(|(at, pattern)| wanted(at) && matches(pattern))
    }
}

/// Several regexes that are searched in one pass.
pub(super) struct Together {
    dfa: DFA,
    cache: Cache,
    /// The line that was searched last, which rules that pass it on ask about again, and its result.
    text: Option<Vec<u8>>,
    found: regex_automata::PatternSet,
}

impl Together {
    /// `None` if one of them needs what the library's DFA lacks, such as Unicode's `\b`.
    pub(super) fn new<'a>(sources: impl Iterator<Item = &'a str>) -> Option<Self> {
        let parse = |source| syntax::parse_with(source, &pattern::on_bytes()).ok().map(shortest);
        let parsed: Vec<Hir> = sources.map(parse).collect::<Option<_>>()?;
        let config = thompson::Config::new().utf8(false).which_captures(WhichCaptures::None);
        let nfa = thompson::Compiler::new().configure(config).build_many_from_hir(&parsed).ok()?;
        let config = DFA::config().match_kind(MatchKind::All).cache_capacity(CACHE_BYTES);
        let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
        let found = regex_automata::PatternSet::new(dfa.pattern_len());
        Some(Self { cache: dfa.create_cache(), dfa, text: None, found })
    }

    /// The positions of the regexes that match, in order.
    pub(super) fn matching(&mut self, text: &[u8]) -> impl Iterator<Item = usize> {
        if self.text.as_deref() != Some(text) || text.len() >= MAX_REMEMBERED {
            text[..text.len().min(MAX_REMEMBERED)].clone_into(self.text.get_or_insert_default());
            self.found.clear();
            self.dfa
                .try_which_overlapping_matches(&mut self.cache, &Input::new(text), &mut self.found)
                .expect("no byte and no limit makes this DFA give up");
        }
        self.found.iter().take(self.found.len()).map(|id| id.as_usize())
    }
}

/// The pattern less a closing `.*` and the like, which never decides whether a line matches. The
/// DFA would stop to report a match at each byte of it, and take seven times as long.
fn shortest(pattern: Hir) -> Hir {
    match pattern.kind() {
        HirKind::Capture(group) => shortest((*group.sub).clone()),
        HirKind::Repetition(it) => Hir::repetition(Repetition { max: Some(it.min), ..it.clone() }),
        HirKind::Alternation(choices) => {
            Hir::alternation(choices.iter().cloned().map(shortest).collect())
        }
        HirKind::Concat(parts) => {
            let mut parts = parts.clone();
            let last = parts.pop().map(shortest);
            Hir::concat(parts.into_iter().chain(last).collect())
        }
        _ => pattern,
    }
}
