//! A list of patterns that is tried on line after line: one by one at first, then together.
//!
//! Most patterns can be ruled out by the first few bytes of a line, or by its last few. They go
//! into two automata, which start at either end and stop once nothing can match. The others would
//! keep an automaton reading to the other end, so each is tried alone, by its literal text first.

use regex_automata::util::syntax;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::automaton::{Automaton, Direction, Wanted};
use super::pattern::{self, Pattern};

/// After this many lines, the automata pay for their building.
pub(crate) const BULK_LINES: usize = 400;

#[derive(Default)]
pub(crate) struct PatternSet {
    lines: usize,
    /// Each automaton, with the positions of its patterns in the list.
    automata: Vec<(Automaton, Vec<usize>)>,
    /// The positions of the patterns that no automaton has, once there are automata.
    alone: Option<Vec<usize>>,
    candidates: Vec<Candidate>,
}

/// A pattern that the automata have not ruled out.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub(crate) position: usize,
    is_certain: bool,
}

impl Candidate {
    /// `pattern` is the one at its position.
    pub(crate) fn matches(self, pattern: &Pattern, text: &[u8]) -> bool {
        self.is_certain || pattern.is_match(text)
    }
}

impl PatternSet {
    /// In the order of `patterns`, which must be the same list at every call. A hole in the list
    /// is always a candidate.
    pub(crate) fn candidates<'a>(
        &mut self,
        text: &[u8],
        patterns: impl ExactSizeIterator<Item = Option<&'a Pattern>>,
    ) -> &[Candidate] {
        let count = patterns.len();
        self.lines += 1;
        if self.lines == BULK_LINES {
            self.build(patterns);
        }
        let Self { automata, alone, candidates, .. } = self;
        let untried = |position| Candidate { position, is_certain: false };
        candidates.clear();
        let Some(alone) = alone else {
            candidates.extend((0..count).map(untried));
            return candidates;
        };
        candidates.extend(alone.iter().copied().map(untried));
        for (automaton, positions) in automata {
            for &found in automaton.search(text) {
                let position = positions[found];
                let at = candidates.partition_point(|earlier| earlier.position < position);
                candidates.insert(at, Candidate { position, is_certain: true });
            }
        }
        candidates
    }

    /// The positions of the patterns that match, in order.
    pub(crate) fn matching(
        &mut self,
        text: &[u8],
        patterns: &[Pattern],
    ) -> impl Iterator<Item = usize> {
        let candidates = self.candidates(text, patterns.iter().map(Some)).iter();
        let matching = candidates.filter(|found| found.matches(&patterns[found.position], text));
        matching.map(|found| found.position)
    }

    fn build<'a>(&mut self, patterns: impl Iterator<Item = Option<&'a Pattern>>) {
        let parse =
            |pattern: &Pattern| syntax::parse_with(&pattern.source, &pattern::on_bytes()).ok();
        let mut parsed: Vec<Option<Hir>> = patterns.map(|pattern| parse(pattern?)).collect();
        let mut alone: Vec<usize> = (0..parsed.len()).collect();
        for direction in [Direction::Forward, Direction::Backward] {
            let (positions, chosen): (Vec<_>, Vec<_>) = (0..parsed.len())
                .filter_map(|at| Some((at, parsed[at].take_if(|hir| is_quick(hir, direction))?)))
                .unzip();
            if !chosen.is_empty()
                && let Some(automaton) = Automaton::of(&chosen, direction, Wanted::All)
            {
                alone.retain(|position| !positions.contains(position));
                self.automata.push((automaton, positions));
            }
        }
        self.alone = Some(alone);
    }
}

/// Whether a search in this direction gives up early on most lines.
fn is_quick(pattern: &Hir, direction: Direction) -> bool {
    let is_anchored = match direction {
        Direction::Forward => pattern.properties().look_set_prefix().contains(Look::Start),
        Direction::Backward => pattern.properties().look_set_suffix().contains(Look::End),
    };
    is_anchored && opens_with_any_text(pattern, direction) != Some(true)
}

/// Whether a search can meet something like `.*` before it meets literal text. `None` if it can
/// pass the whole pattern and meet neither, as with `\S+` or indentation.
fn opens_with_any_text(pattern: &Hir, direction: Direction) -> Option<bool> {
    let of = |part| opens_with_any_text(part, direction);
    match pattern.kind() {
        HirKind::Literal(literal) if !literal.0.trim_ascii().is_empty() => Some(false),
        HirKind::Capture(group) => of(&group.sub),
        HirKind::Repetition(repeated) if repeated.max.is_none() && takes_prose(&repeated.sub) => {
            Some(true)
        }
        HirKind::Repetition(repeated) => of(&repeated.sub).filter(|&any| any || repeated.min > 0),
        HirKind::Alternation(choices) => {
            let openings: Vec<_> = choices.iter().map(of).collect();
            let has_any_text = openings.contains(&Some(true));
            (has_any_text || !openings.contains(&None)).then_some(has_any_text)
        }
        HirKind::Concat(parts) if direction == Direction::Forward => parts.iter().find_map(of),
        HirKind::Concat(parts) => parts.iter().rev().find_map(of),
        _ => None,
    }
}

fn takes_prose(pattern: &Hir) -> bool {
    let HirKind::Class(Class::Bytes(class)) = pattern.kind() else { return false };
    let has = |byte| class.iter().any(|range| (range.start()..=range.end()).contains(&byte));
    b" a/".iter().copied().all(has)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_searched_from_the_end_that_rules_out_most_lines() {
        for (source, forward, backward) in [
            (r"^test .+ \.\.\. ok$", true, true),
            (r"^ +\S+: error.*$", true, false),
            (r"^(test )?(?<name>\S.*?) FAILED$", false, true),
            (r"^(a|.*b)c", false, false),
            (r"\d+ passed", false, false),
        ] {
            let pattern = syntax::parse_with(source, &pattern::on_bytes()).unwrap();
            let directions = [Direction::Forward, Direction::Backward];
            assert_eq!(directions.map(|way| is_quick(&pattern, way)), [forward, backward]);
        }
    }
}
