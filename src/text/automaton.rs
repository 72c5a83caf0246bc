//! One automaton that tells in a single pass which of several patterns match.
//!
//! `regex-automata` compiles the patterns, and this turns them into a table as text arrives. Its
//! own lazy DFA takes up to four times the memory, and cannot stop reading once the answer is sure.

use std::sync::Arc;

use foldhash::HashMap;
use regex_automata::PatternID;
use regex_automata::nfa::thompson::{self, NFA, State as Node, WhichCaptures};
use regex_automata::util::primitives::StateID as NodeId;
use regex_syntax::hir::Hir;
use smallvec::SmallVec;

/// At this size the table starts again. Only the states that the text reaches take memory.
const MAX_BYTES: usize = 1 << 20;
/// What a state takes beside its threads and its entries.
const STATE_BYTES: usize = 128;

/// A state's number, or one of the values below.
type Entry = u16;
/// From here up: the search is over, and this is the position of its answer.
const FIRST_ANSWER: Entry = 0xf000;
const NOT_BUILT: Entry = Entry::MAX;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Forward,
    /// From the end of the text, for patterns that all end with `$`.
    Backward,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wanted {
    All,
    /// Of the patterns that match, only the first in the list.
    First,
}

/// All that a search knows between two bytes.
#[derive(Default, Eq, Hash, PartialEq)]
struct State {
    /// How far each pattern that may yet match has got.
    threads: Box<[Thread]>,
    matched: Answer,
    /// A byte of the same kind as the last one, for `^` and `\b`.
    before: Option<u8>,
}

type Thread = (PatternID, NodeId);
/// The positions of patterns, in order.
type Answer = SmallVec<[usize; 1]>;

pub(crate) struct Automaton {
    nfa: NFA,
    direction: Direction,
    wanted: Wanted,
    /// Each byte's column. Bytes that no pattern tells apart share one, and the last is for the
    /// end of the text.
    classes: [u8; 256],
    /// What follows each state. A column grows only as far as it is used.
    columns: Vec<Vec<Entry>>,
    states: Vec<Arc<State>>,
    numbers: HashMap<Arc<State>, Entry>,
    answers: Vec<Answer>,
    /// Where a match that starts between two bytes gets to. Many states share that work.
    openings: HashMap<(Option<u8>, usize), (Vec<Thread>, Answer)>,
    bytes: usize,
}

impl Automaton {
    pub(crate) fn of(patterns: &[Hir], direction: Direction, wanted: Wanted) -> Option<Self> {
        let config = thompson::Config::new().utf8(false).which_captures(WhichCaptures::None);
        let nfa = thompson::Compiler::new()
            .configure(config.reverse(direction == Direction::Backward))
            .build_many_from_hir(patterns);
        Self::new(nfa.ok()?, direction, wanted)
    }

    /// `None` if a pattern has an assertion that one byte on either side does not decide.
    pub(crate) fn new(nfa: NFA, direction: Direction, wanted: Wanted) -> Option<Self> {
        let assertions = nfa.look_set_any();
        if assertions.contains_word_unicode() || assertions.contains_anchor_crlf() {
            return None;
        }
        let classes = nfa.byte_classes();
        let mut automaton = Self {
            classes: std::array::from_fn(|byte| classes.get(byte as u8)),
            columns: vec![Vec::new(); classes.alphabet_len()],
            states: Vec::new(),
            numbers: HashMap::default(),
            answers: Vec::new(),
            openings: HashMap::default(),
            bytes: 0,
            nfa,
            direction,
            wanted,
        };
        automaton.start_again();
        Some(automaton)
    }

    /// The positions of the patterns that match, in order.
    #[inline]
    pub(crate) fn search(&mut self, text: &[u8]) -> &[usize] {
        let answer = match self.direction {
            Direction::Forward if self.is_anchored() => self.walk::<true>(text.iter()),
            Direction::Forward => self.walk::<false>(text.iter()),
            Direction::Backward => self.walk::<true>(text.iter().rev()),
        };
        &self.answers[usize::from(answer - FIRST_ANSWER)]
    }

    fn is_anchored(&self) -> bool {
        self.nfa.is_always_start_anchored()
    }

    /// An anchored search spends most of its bytes in one state, as for `.+`. A loop of their own
    /// lets the processor look those up at once, where each would wait for the one before.
    fn walk<'a, const ANCHORED: bool>(&mut self, mut bytes: impl Iterator<Item = &'a u8>) -> Entry {
        let mut state = 0;
        loop {
            let columns = self.columns.as_slice();
            let entry = |column: usize, state: Entry| {
                columns[column].get(usize::from(state)).copied().unwrap_or(NOT_BUILT)
            };
            let (byte, mut next) = loop {
                let stays = |byte| ANCHORED && entry(self.column(Some(byte)), state) == state;
                let Some(&byte) = bytes.find(|&&byte| !stays(byte)) else {
                    break (None, entry(self.column(None), state));
                };
                let next = entry(self.column(Some(byte)), state);
                if next >= FIRST_ANSWER {
                    break (Some(byte), next);
                }
                state = next;
            };
            if next == NOT_BUILT {
                next = self.build(state, byte);
            }
            if next >= FIRST_ANSWER {
                return next;
            }
            state = next;
        }
    }

    fn column(&self, byte: Option<u8>) -> usize {
        byte.map_or(self.columns.len() - 1, |byte| self.classes[usize::from(byte)].into())
    }

    /// Fills in the entry for a byte, or for the end of the text.
    #[cold]
    fn build(&mut self, mut number: Entry, byte: Option<u8>) -> Entry {
        let state = self.states[usize::from(number)].clone();
        if self.bytes > MAX_BYTES || self.answers.len() == usize::from(NOT_BUILT - FIRST_ANSWER) {
            self.start_again();
            number = self.number_of(state.clone());
        }
        let next = self.step(&state, byte);
        let matters = |pattern| self.matters(pattern, &next.matched);
        let is_open =
            !next.threads.is_empty() || (!self.is_anchored() && self.nfa.patterns().any(matters));
        let entry = match byte {
            Some(_) if is_open => self.number_of(next.into()),
            _ => self.entry_of(next.matched),
        };
        let (at, column) = (usize::from(number), self.column(byte));
        let column = &mut self.columns[column];
        if at >= column.len() {
            let added = (at + 1 + at / 4).next_multiple_of(16) - column.len();
            column.reserve_exact(added);
            column.resize(column.len() + added, NOT_BUILT);
            self.bytes += added * size_of::<Entry>();
        }
        column[at] = entry;
        entry
    }

    fn start_again(&mut self) {
        self.columns.fill(Vec::new());
        self.states.clear();
        self.numbers.clear();
        self.answers.clear();
        self.bytes = 0;
        self.number_of(Arc::default());
    }

    fn number_of(&mut self, state: Arc<State>) -> Entry {
        *self.numbers.entry(state).or_insert_with_key(|state| {
            self.bytes += STATE_BYTES + size_of_val(&*state.threads);
            self.states.push(state.clone());
            (self.states.len() - 1) as Entry
        })
    }

    fn entry_of(&mut self, answer: Answer) -> Entry {
        let known = self.answers.iter().position(|known| *known == answer);
        let position = known.unwrap_or(self.answers.len());
        if known.is_none() {
            self.answers.push(answer);
        }
        FIRST_ANSWER + position as Entry
    }

    /// Whether the pattern's match would still change the answer.
    fn matters(&self, pattern: PatternID, matched: &[usize]) -> bool {
        match self.wanted {
            Wanted::All => !matched.contains(&pattern.as_usize()),
            Wanted::First => matched.iter().all(|&first| pattern.as_usize() < first),
        }
    }

    fn step(&mut self, state: &State, byte: Option<u8>) -> State {
        let (mut threads, mut matched) = self.advance(state.threads.to_vec(), state.before, byte);
        if state.before.is_none() || !self.is_anchored() {
            let opening = self.opening(state.before, byte);
            threads.extend(&opening.0);
            matched.extend_from_slice(&opening.1);
        }
        matched.extend_from_slice(&state.matched);
        matched.sort_unstable();
        matched.dedup();
        if self.wanted == Wanted::First {
            matched.truncate(1);
        }
        threads.retain(|&(pattern, _)| self.matters(pattern, &matched));
        threads.sort_unstable();
        threads.dedup();
        State { threads: threads.into(), matched, before: byte.map(|byte| self.kind_of(byte)) }
    }

    fn opening(&mut self, before: Option<u8>, byte: Option<u8>) -> &(Vec<Thread>, Answer) {
        let key = (before, self.column(byte));
        if !self.openings.contains_key(&key) {
            let start = |pattern| Some((pattern, self.nfa.start_pattern(pattern)?));
            let starts = self.nfa.patterns().filter_map(start).collect();
            self.openings.insert(key, self.advance(starts, before, byte));
        }
        &self.openings[&key]
    }

    /// Where the threads are after the byte, and which patterns have matched before it.
    fn advance(
        &self,
        mut pending: Vec<Thread>,
        before: Option<u8>,
        byte: Option<u8>,
    ) -> (Vec<Thread>, Answer) {
        let around: SmallVec<[u8; 2]> = before.into_iter().chain(byte).collect();
        let here = usize::from(before.is_some());
        let holds = |assertion| self.nfa.look_matcher().matches(assertion, &around, here);
        let mut is_visited = vec![false; self.nfa.states().len()];
        let (mut threads, mut matched) = (Vec::new(), Answer::new());
        while let Some((pattern, node)) = pending.pop() {
            if std::mem::replace(&mut is_visited[node.as_usize()], true) {
                continue;
            }
            let mut follow = |next: &NodeId| pending.push((pattern, *next));
            let mut advance = |next: Option<NodeId>| threads.extend(next.map(|to| (pattern, to)));
            match (self.nfa.state(node), byte) {
                (Node::Union { alternates }, _) => alternates.iter().for_each(follow),
                (Node::BinaryUnion { alt1, alt2 }, _) => [alt1, alt2].into_iter().for_each(follow),
                (Node::Capture { next, .. }, _) => follow(next),
                (Node::Look { look, next }, _) if holds(*look) => follow(next),
                (Node::Match { .. }, _) => matched.push(pattern.as_usize()),
                (Node::ByteRange { trans }, Some(byte)) => {
                    advance(trans.matches_byte(byte).then_some(trans.next));
                }
                (Node::Sparse(ranges), Some(byte)) => advance(ranges.matches_byte(byte)),
                (Node::Dense(bytes), Some(byte)) => advance(bytes.matches_byte(byte)),
                _ => {}
            }
        }
        (threads, matched)
    }

    fn kind_of(&self, byte: u8) -> u8 {
        let assertions = self.nfa.look_set_any();
        match byte {
            b'\n' if assertions.contains_anchor_lf() => b'\n',
            _ if assertions.contains_word() && regex_syntax::is_word_byte(byte) => b'a',
            _ => b' ',
        }
    }
}

#[cfg(test)]
mod tests {
    use regex_automata::util::syntax;

    use super::*;
    use crate::text::pattern;

    fn automaton(sources: &[String], direction: Direction, wanted: Wanted) -> Automaton {
        let patterns = syntax::parse_many_with(sources, &pattern::on_bytes()).unwrap();
        Automaton::of(&patterns, direction, wanted).unwrap()
    }

    #[test]
    fn its_answers_are_those_of_the_regex_crate() {
        let mut random = fastrand::Rng::with_seed(1);
        let parts = r"a b - \n . \w [^a] (a|-) (b*) ^ $ \b \B (?m:^) (?m:$) \< \> ? * + {2} | é";
        let parts: Vec<_> = parts.split(' ').collect();
        let mut join = |parts: &[&str], most| -> String {
            (0..random.usize(..most)).map(|_| parts[random.usize(..parts.len())]).collect()
        };
        for _ in 0..300 {
            let sources = (0..6).map(|_| join(&parts, 6));
            let sources: Vec<_> = sources.filter(|it| pattern::compile(it).is_ok()).collect();
            let regexes: Vec<_> = sources.iter().map(|it| pattern::compile(it).unwrap()).collect();
            let mut forward = automaton(&sources, Direction::Forward, Wanted::All);
            let mut backward = automaton(&sources, Direction::Backward, Wanted::All);
            let mut first = automaton(&sources, Direction::Forward, Wanted::First);
            for _ in 0..30 {
                let text = join(&["a", "b", "-", "\n", "é"], 7);
                let text = text.as_bytes();
                let all: Vec<_> =
                    (0..sources.len()).filter(|&at| regexes[at].is_match(text)).collect();
                assert_eq!(forward.search(text), all, "{sources:?} on {text:?}");
                assert_eq!(backward.search(text), all, "{sources:?} on {text:?}");
                assert_eq!(first.search(text).first(), all.first(), "{sources:?} on {text:?}");
            }
        }
    }

    #[test]
    fn a_pattern_with_endless_states_stays_right_within_its_memory() {
        let mut automaton = automaton(&["a[ab]{20}$".into()], Direction::Forward, Wanted::All);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let text: Vec<u8> = (0..1000).map(|_| random.u8(b'a'..=b'b')).collect();
            assert_eq!(automaton.search(&text).len(), usize::from(text[1000 - 21] == b'a'));
        }
        assert!(automaton.states.len() < MAX_BYTES / STATE_BYTES);
    }
}
