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
const NEVER: &str = r"^[a&&b]";

#[derive(Default)]
pub(crate) struct PatternSet {
    lines: usize,
    together: Option<Box<Together>>,
    /// The positions of the patterns that are left out of `together`.
    apart: Vec<usize>,
}

impl PatternSet {
    /// The position of the first item whose `pattern` matches, of those that are `wanted`. The
    /// items must be the same at every call, and one with no pattern matches any line.
    pub(crate) fn first<T>(
        &mut self,
        text: &[u8],
        items: &[T],
        pattern: impl Fn(&T) -> Option<&Pattern>,
        wanted: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        self.lines += 1;
        if self.lines == BULK_LINES {
            let joining = |at: usize| pattern(&items[at]).filter(|it| !it.is_quicker_alone());
            let sources = (0..items.len()).map(|at| joining(at).map_or(NEVER, |it| &it.source));
            self.together = Together::new(sources).map(Box::new);
            self.apart = (0..items.len()).filter(|&at| joining(at).is_none()).collect();
        }
        let fits =
            |&at: &usize| wanted(at) && pattern(&items[at]).is_none_or(|it| it.is_match(text));
        let Some(together) = &mut self.together else { return (0..items.len()).find(fits) };
        let found = together.first(text, &wanted);
        let is_earlier = |&at: &usize| found.is_none_or(|found| at < found);
        self.apart.iter().copied().take_while(is_earlier).find(fits).or(found)
    }
}

/// Several regexes that are searched in one pass.
pub(super) struct Together {
    dfa: DFA,
    cache: Cache,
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
        Some(Self { cache: dfa.create_cache(), dfa })
    }

    /// The position of the first regex that matches, of those that are `wanted`.
    pub(super) fn first(&mut self, text: &[u8], wanted: impl Fn(usize) -> bool) -> Option<usize> {
        const NO_LIMIT: &str = "no byte and no limit makes this DFA give up";
        let Self { dfa, cache } = self;
        let mut state = dfa.start_state_forward(cache, &Input::new(text)).expect(NO_LIMIT);
        let mut first = None;
        let mut note_matches = |cache: &Cache, state| {
            let found =
                (0..dfa.match_len(cache, state)).map(|at| dfa.match_pattern(cache, state, at));
            first = found.map(|id| id.as_usize()).filter(|&at| wanted(at)).chain(first).min();
        };
        // The library's own search for every match takes three times the steps.
        for &byte in text {
            state = dfa.next_state(cache, state, byte).expect(NO_LIMIT);
            if state.is_tagged() {
                if state.is_dead() {
                    return first;
                }
                note_matches(cache, state);
            }
        }
        state = dfa.next_eoi_state(cache, state).expect(NO_LIMIT);
        if state.is_match() {
            note_matches(cache, state);
        }
        first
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
