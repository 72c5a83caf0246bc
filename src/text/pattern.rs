//! A filter's regular expressions, compiled only when a line could match them.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Range;

use regex::bytes::{Regex, RegexBuilder};
use regex_automata::dfa::onepass;
use regex_automata::nfa::thompson::backtrack::{self, BoundedBacktracker};
use regex_automata::nfa::thompson::pikevm::PikeVM;
use regex_automata::nfa::thompson::{self, NFA};
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input, PatternID};
use serde::Deserialize;
use smallvec::{SmallVec, smallvec};

use super::automaton::{Automaton, Direction, Wanted};
use super::literals::Literals;
use super::name::Name;

/// After searching this many bytes, an engine that is slow to build pays for itself.
const WARM_BYTES: usize = 10_000;
const MAX_ONE_PASS_BYTES: usize = 16 << 10;

#[derive(Deserialize)]
#[serde(from = "String")]
pub(crate) struct Pattern {
    pub(crate) source: String,
    /// Compiling costs more than a short command's whole run, and this spares most of it.
    literals: Literals,
    has_names: bool,
    compiled: OnceCell<Option<Box<Compiled>>>,
}

struct Compiled {
    /// It is quick to build, and both of the others are built from its NFA.
    backtracker: BoundedBacktracker,
    /// Quick to tell whether there is a match.
    automaton: WhenWarm<Automaton>,
    /// Quick to find groups. Only an expression that never has to go back can have one.
    one_pass: WhenWarm<(onepass::DFA, onepass::Cache)>,
    /// The named groups, with their numbers.
    names: Vec<(usize, Name)>,
}

struct WhenWarm<T> {
    searched_bytes: Cell<usize>,
    engine: OnceCell<Option<Box<RefCell<T>>>>,
}

impl<T> WhenWarm<T> {
    fn new() -> Self {
        Self { searched_bytes: Cell::new(0), engine: OnceCell::new() }
    }

    fn get(&self, text: &[u8], build: impl FnOnce() -> Option<T>) -> Option<&RefCell<T>> {
        self.searched_bytes.update(|bytes| bytes.saturating_add(text.len() + 1));
        if self.searched_bytes.get() <= WARM_BYTES {
            return None;
        }
        self.engine.get_or_init(|| build().map(|engine| Box::new(engine.into()))).as_deref()
    }
}

/// Where each group of a match starts and ends.
pub(crate) struct Groups(SmallVec<[Option<NonMaxUsize>; 12]>);

impl Groups {
    /// `None` if the group took no part.
    pub(crate) fn span(&self, number: usize) -> Option<Range<usize>> {
        Some((*self.0.get(2 * number)?)?.get()..(*self.0.get(2 * number + 1)?)?.get())
    }
}

impl From<String> for Pattern {
    fn from(source: String) -> Self {
        Self {
            literals: Literals::of(&source),
            has_names: source.contains("(?<") || source.contains("(?P<"),
            source,
            compiled: OnceCell::new(),
        }
    }
}

impl Pattern {
    /// Whether it requires so little literal text that some line will need it compiled.
    pub(crate) fn is_likely_needed(&self) -> bool {
        self.literals.are_weak()
    }

    /// Whether it may yet have to be compiled.
    pub(crate) fn is_waiting(&self) -> bool {
        self.compiled.get().is_none() && !self.literals.are_all()
    }

    pub(crate) fn prepare(&self) {
        self.compiled();
    }

    pub(crate) fn is_match(&self, text: &[u8]) -> bool {
        let search = || self.compiled().is_some_and(|compiled| compiled.is_match(text));
        self.literals.verdict(text).unwrap_or_else(search)
    }

    /// The length of its match at the very start of the text.
    pub(crate) fn prefix_length(&self, text: &[u8]) -> Option<usize> {
        if self.compiled.get().is_none() && self.literals.verdict(text) == Some(false) {
            return None;
        }
        let groups = self.compiled()?.groups(&Input::new(text).anchored(Anchored::Yes), 1)?;
        Some(groups.span(0)?.end)
    }

    /// Its named groups, with their numbers.
    pub(crate) fn names(&self) -> &[(usize, Name)] {
        self.has_names.then(|| self.compiled()).flatten().map_or(&[], |compiled| &compiled.names)
    }

    /// The groups up to the last named one.
    pub(crate) fn groups(&self, text: &[u8]) -> Option<Groups> {
        let (last, _) = self.names().last()?;
        self.compiled()?.groups(&Input::new(text), last + 1)
    }

    fn compiled(&self) -> Option<&Compiled> {
        self.compiled.get_or_init(|| Compiled::new(&self.source).map(Box::new)).as_deref()
    }
}

impl Compiled {
    fn new(source: &str) -> Option<Self> {
        let config = thompson::Config::new().utf8(false);
        let nfa = NFA::compiler().configure(config).syntax(on_bytes()).build(source).ok()?;
        let groups = nfa.group_info().pattern_names(PatternID::ZERO).enumerate();
        Some(Self {
            names: groups.filter_map(|(number, name)| Some((number, Name::of(name?)))).collect(),
            backtracker: BoundedBacktracker::new_from_nfa(nfa).ok()?,
            automaton: WhenWarm::new(),
            one_pass: WhenWarm::new(),
        })
    }

    fn nfa(&self) -> NFA {
        self.backtracker.get_nfa().clone()
    }

    fn is_match(&self, text: &[u8]) -> bool {
        let build = || Automaton::new(self.nfa(), Direction::Forward, Wanted::All);
        match self.automaton.get(text, build) {
            Some(automaton) => !automaton.borrow_mut().search(text).is_empty(),
            None => self.backtrack(&Input::new(text), &mut []),
        }
    }

    /// The first `count` groups of the first match.
    fn groups(&self, input: &Input, count: usize) -> Option<Groups> {
        let mut slots = smallvec![None; 2 * count];
        let one_pass = self.one_pass.get(input.haystack(), || {
            let config = onepass::Config::new().size_limit(Some(MAX_ONE_PASS_BYTES));
            let dfa = onepass::Builder::new().configure(config).build_from_nfa(self.nfa()).ok()?;
            let cache = dfa.create_cache();
            Some((dfa, cache))
        });
        // It refuses a search that may start anywhere.
        let outcome = one_pass.and_then(|engine| {
            let (dfa, cache) = &mut *engine.borrow_mut();
            Some(dfa.try_search_slots(cache, input, &mut slots).ok()?.is_some())
        });
        outcome.unwrap_or_else(|| self.backtrack(input, &mut slots)).then_some(Groups(slots))
    }

    fn backtrack(&self, input: &Input, slots: &mut [Option<NonMaxUsize>]) -> bool {
        thread_local! {
            /// One for all, since hundreds of patterns would each keep one otherwise.
            static CACHE: RefCell<Option<backtrack::Cache>> = const { RefCell::new(None) };
        }
        let outcome = CACHE.with_borrow_mut(|cache| {
            let cache = cache.get_or_insert_with(|| self.backtracker.create_cache());
            self.backtracker.reset_cache(cache);
            self.backtracker.try_search_slots(cache, input, slots)
        });
        // It refuses a very long text.
        let found = outcome.unwrap_or_else(|_| {
            let slow = PikeVM::new_from_nfa(self.nfa()).ok()?;
            slow.search_slots(&mut slow.create_cache(), input, slots)
        });
        found.is_some()
    }
}

/// Patterns match bytes, so that invalid UTF-8 is no obstacle; `\w` and `\d` are ASCII.
pub(crate) fn on_bytes() -> syntax::Config {
    syntax::Config::new().unicode(false).utf8(false)
}

pub(crate) fn compile(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source).unicode(false).build()
}

#[cfg(test)]
impl Pattern {
    /// The same, as it is after much use.
    pub(crate) fn warmed(self) -> Self {
        let compiled = self.compiled().expect("a valid pattern");
        compiled.automaton.searched_bytes.set(WARM_BYTES);
        compiled.one_pass.searched_bytes.set(WARM_BYTES);
        self
    }
}
