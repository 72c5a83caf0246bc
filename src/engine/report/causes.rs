//! Failing tests or diagnostics by their causes: one example of each, and a true count.
//!
//! Two failures have one cause if their messages have one shape and they arose at one place in the
//! project's source. A failed assertion has no such place, so there the quoted values count too.

use std::rc::Rc;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::are_many;
use super::failure::Failure;
use super::index::Index;
use super::picks::{Picks, Shown};
use super::piece::Piece;
use crate::engine::finding::Finding;
use crate::text::name::Name;
use crate::text::severity::{self, Severity};
use crate::text::{shape, trace};

/// Bounds on memory. Further failures are still counted.
const MAX_CAUSES: usize = 1000;
const MAX_INDEX_BYTES: usize = 16 << 10;
/// "A few more names" under an example.
const NAMES_BYTES: usize = 120;
/// A cause that is at least this unlike all earlier ones is probably another bug.
const NOVEL: f32 = 0.55;
/// What such causes get: a line each for about 15 of them, and an example for 5. A change seldom
/// brings more bugs than that at once.
const NOVEL_LINES_BYTES: usize = 2200;
const EXAMPLES_BYTES: usize = 1800;
/// Similar causes are mostly one bug seen by other tests, and the 6 least similar get a line.
const SIMILAR_LINES_BYTES: usize = 900;
/// How a message is worded says more of its cause than the values that it quotes.
const WORDING_WEIGHT: f32 = 0.75;
/// The start of a line says what kind of message it is, and the rest is data.
const COMPARED_WORDS: usize = 16;
/// Among causes that are about equally new, the commonest comes first. This is added to its
/// novelty for each doubling of its count.
const COUNT_WEIGHT: f32 = 0.014;

pub(super) struct Causes {
    are_tests: bool,
    causes: Vec<Cause>,
    by_key: HashMap<u64, usize>,
    total: usize,
    files: Index,
    /// Each with its place and all of its text, while they are few or short.
    whole: Option<Vec<(Rc<Piece>, Vec<u8>)>>,
}

struct Cause {
    piece: Rc<Piece>,
    example: Vec<u8>,
    is_whole: bool,
    brief: Vec<u8>,
    name: Vec<u8>,
    count: usize,
    other_names: Vec<u8>,
    signature: Signature,
    is_warning: bool,
    /// One of its tests did not fail in the last run.
    is_new: bool,
}

/// What causes are compared by. The words are hashed and sorted.
struct Signature {
    origin: Option<Vec<u8>>,
    /// The words of the message outside quotes, and all of them.
    wording: Vec<u64>,
    words: Vec<u64>,
}

impl Causes {
    pub(super) fn of_tests() -> Self {
        Self::new(true, "failed, by file")
    }

    pub(super) fn of_diagnostics() -> Self {
        Self::new(false, "diagnostics, by file")
    }

    fn new(are_tests: bool, heading: &'static str) -> Self {
        let (causes, by_key) = Default::default();
        Self {
            are_tests,
            causes,
            by_key,
            total: 0,
            files: Index::new(heading, MAX_INDEX_BYTES),
            whole: Some(Vec::new()),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.total == 0
    }

    /// Whether some failure came with its explanation, which otherwise stands among other lines.
    pub(super) fn explain_a_failure(&self) -> bool {
        self.causes.iter().any(|cause| cause.example.contains(&b'\n'))
            || self.total > 10 * self.causes.len()
    }

    pub(super) fn push(&mut self, finding: Finding, piece: Rc<Piece>) {
        let Finding { name, alone: Some(alone), shared, repeats, is_new, .. } = finding else {
            return;
        };
        if let Some(earlier) = repeats {
            let causes = self.causes.iter_mut().filter(|cause| cause.name == earlier);
            return causes.for_each(|cause| cause.rename(&name));
        }
        let text =
            bstr::join("\n", [&*alone.text, &shared].into_iter().filter(|it| !it.is_empty()));
        let title = text.lines().next().unwrap_or_default();
        let gist = if self.are_tests { alone.fields.get(Name("gist")) } else { Some(title) };
        let failure = Failure::new(&text, gist);
        self.total += 1;
        self.whole.iter_mut().for_each(|whole| whole.push((piece.clone(), text.clone())));
        let bytes = |whole: &[(_, Vec<u8>)]| whole.iter().map(|(_, text)| text.len()).sum();
        self.whole.take_if(|whole| are_many(whole.len(), bytes(whole)));
        let file = trace::file_in_name(&name)
            .or(alone.fields.get(Name::FILE))
            .or_else(|| failure.test_place().map(|(file, _)| file));
        file.into_iter().for_each(|file| self.files.add(file, 1));

        let lines = failure.message();
        let message = match self.are_tests && !lines.is_empty() {
            true => bstr::join("\n", lines),
            false => title.replace(&name, ""),
        };
        let origin = failure.origin().filter(|_| self.are_tests && !is_assertion(&message));
        let wording = without_quoted(&message);
        let told = if origin.is_some() || !self.are_tests {
            wording.lines().next().unwrap_or_default()
        } else {
            &message
        };
        let key = shape::of(told) ^ shape::exact(origin.as_deref().unwrap_or_default());
        if let Some(&at) = self.by_key.get(&key) {
            self.causes[at].add(&name);
            self.causes[at].is_new |= is_new;
        } else if self.causes.len() < MAX_CAUSES {
            self.by_key.insert(key, self.causes.len());
            let (example, is_whole) = failure.example();
            self.causes.push(Cause {
                is_warning: !self.are_tests && severity::of(&text) == Severity::Warning,
                signature: Signature { origin, wording: words(&wording), words: words(&message) },
                brief: failure.brief(),
                piece,
                example,
                is_whole,
                is_new,
                name,
                count: 1,
                other_names: Vec::new(),
            });
        }
    }

    /// Every cause that is unlike the others gets a line, and then an example. What is left of the
    /// share goes to a line each for the others.
    pub(super) fn take(&self, picks: &mut Picks, is_main: bool) {
        // As in a run that fits, unless they would leave no room for anything else.
        if let Some(whole) = self.whole.as_ref().filter(|_| is_main) {
            let (mut trial, limit) = (picks.clone(), picks.room - picks.room / 8);
            if whole
                .iter()
                .all(|(piece, text)| trial.take_as(piece, text.clone(), Shown::Whole, limit))
            {
                return *picks = trial;
            }
        }
        let ranked = self.by_novelty();
        let novel = ranked.iter().take_while(|(_, novelty)| *novelty >= NOVEL).count();
        let (novel, similar) = ranked.split_at(novel);
        // Beside failing tests, diagnostics are warnings that did not stop the build.
        let scale = if is_main { 1 } else { 4 };
        let limit = picks.after(NOVEL_LINES_BYTES / scale);
        let briefed: Vec<_> =
            novel.iter().filter(|(cause, _)| cause.take_brief(picks, limit)).collect();
        let limit = picks.after(if is_main { EXAMPLES_BYTES } else { 0 });
        for (at, (cause, _)) in briefed.into_iter().enumerate() {
            // The first is shown even if it is long, and so is each of a few.
            cause.take_example(
                picks,
                if is_main && (at == 0 || self.whole.is_some()) { picks.room } else { limit },
            );
        }
        let limit = picks.after(SIMILAR_LINES_BYTES / scale);
        for (cause, _) in similar {
            cause.take_brief(picks, limit);
        }
    }

    /// Each cause, with how unlike it is to the most similar of those before it. That falls.
    fn by_novelty(&self) -> Vec<(&Cause, f32)> {
        let mut left: Vec<_> = self.causes.iter().map(|cause| (cause, 1.0_f32)).collect();
        let mut ranked = Vec::new();
        let span = self.causes.last().map_or(1, |cause| cause.piece.number + 1) as f32;
        let worth = |(cause, novelty): &(&Cause, f32)| {
            // A warning, or a name with no message, can wait for the others.
            let weight =
                if cause.is_warning || cause.signature.words.is_empty() { 0.5 } else { 1.0 };
            let news = if cause.is_new { NOVEL } else { 0.0 };
            novelty * weight + news + cause.count.ilog2() as f32 * COUNT_WEIGHT
        };
        while let Some(best) =
            (0..left.len()).rev().max_by(|&a, &b| worth(&left[a]).total_cmp(&worth(&left[b])))
        {
            let (cause, novelty) = left.remove(best);
            ranked.push((cause, if ranked.is_empty() { 1.0 } else { worth(&(cause, novelty)) }));
            for (other, novelty) in &mut left {
                // Among equals, those far apart in the run are the likeliest to differ.
                let apart = cause.piece.number.abs_diff(other.piece.number) as f32 / span;
                *novelty = novelty.min(cause.signature.distance(&other.signature) + apart / 100.0);
            }
        }
        ranked
    }

    /// The count of those that no shown cause stands for, and every file with its count.
    pub(super) fn index(&self, picks: &Picks, room: usize) -> Vec<u8> {
        if self.whole.as_ref().is_some_and(|all| all.iter().all(|(piece, _)| picks.has(piece))) {
            return Vec::new();
        }
        let shown: usize =
            self.causes.iter().filter(|it| picks.has(&it.piece)).map(|it| it.count).sum();
        let what = if self.are_tests { "failed" } else { "diagnostics" };
        let mut text = match self.total - shown {
            0 => Vec::new(),
            more => format!("[{more} more {what} with other messages]\n").into_bytes(),
        };
        text.truncate(if text.len() <= room { room } else { 0 });
        if self.causes.len() < self.total || shown < self.total {
            text.extend(self.files.clone().render(room - text.len()));
        }
        text
    }
}

impl Cause {
    fn add(&mut self, name: &[u8]) {
        self.count += 1;
        // Neighbours in one file or class have that written once.
        let scope = ["::", " > ", " › "]
            .iter()
            .filter_map(|sign| Some(self.name.rfind(sign)? + sign.len()))
            .max();
        let own = scope.and_then(|end| name.strip_prefix(&self.name[..end])).unwrap_or(name);
        if self.other_names.len() + own.len() <= NAMES_BYTES {
            self.other_names.extend(if self.other_names.is_empty() { &b": "[..] } else { b"; " });
            self.other_names.extend(own);
        }
    }

    fn rename(&mut self, id: &[u8]) {
        for text in [&mut self.example, &mut self.brief] {
            *text = text.replacen(&self.name, id, 1);
        }
    }

    fn take_brief(&self, picks: &mut Picks, limit: usize) -> bool {
        let count =
            if self.count > 1 { format!(" [{} like this]", self.count) } else { String::new() };
        let shown =
            if self.is_whole && self.brief == self.example { Shown::Whole } else { Shown::InPart };
        picks.take_as(&self.piece, [&self.brief, count.as_bytes()].concat(), shown, limit)
    }

    fn take_example(&self, picks: &mut Picks, limit: usize) {
        let mut text = self.example.clone();
        if self.count > 1 {
            let among = if self.other_names.is_empty() { "" } else { ", such as" };
            text.extend(
                [
                    format!("\n [{} like this{among}", self.count).as_bytes(),
                    self.other_names.get(1..).unwrap_or_default(),
                    b"]",
                ]
                .concat(),
            );
        }
        picks.take_as(
            &self.piece,
            text,
            if self.is_whole { Shown::Whole } else { Shown::InPart },
            limit,
        );
    }
}

impl Signature {
    /// How much `other` adds to this one: from 0 for the same words to 1 for a new place.
    fn distance(&self, other: &Self) -> f32 {
        let by_words = WORDING_WEIGHT * unlikeness(&self.wording, &other.wording)
            + (1.0 - WORDING_WEIGHT) * unlikeness(&self.words, &other.words);
        match (&self.origin, &other.origin) {
            (own, Some(_)) if *own != other.origin => 1.0,
            (Some(_), None) => by_words.max(NOVEL),
            _ => by_words,
        }
    }
}

/// The share of two sorted sets' words that only one of them has.
fn unlikeness(one: &[u64], other: &[u64]) -> f32 {
    let common = one.iter().filter(|word| other.binary_search(word).is_ok()).count();
    1.0 - (common as f32 + 0.01) / ((one.len() + other.len() - common) as f32 + 0.01)
}

/// The hashes of the words at a message's start, where it says what kind it is.
fn words(message: &[u8]) -> Vec<u64> {
    let of_line = |line| {
        <[u8]>::split(line, |byte| !byte.is_ascii_alphabetic())
            .filter(|word| !word.is_empty())
            .take(COMPARED_WORDS)
    };
    let mut words: Vec<_> = message.lines().flat_map(of_line).map(shape::exact).collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// The message less what stands in quotes, which is usually a name or a value. A message that is
/// all in quotes keeps its words.
fn without_quoted(message: &[u8]) -> Vec<u8> {
    let mut plain = Vec::new();
    for line in message.lines() {
        let (mut open, mut before) = (None, b' ');
        for &byte in line {
            match open {
                Some(quote) if byte == quote => open = None,
                Some(_) => {}
                // An apostrophe opens nothing.
                None if b"'\"`".contains(&byte) && !before.is_ascii_alphanumeric() => {
                    open = Some(byte)
                }
                None => plain.push(byte),
            }
            before = byte;
        }
        plain.push(b'\n');
    }
    plain
}

/// A check that failed says where the test is, and not where the fault is.
fn is_assertion(message: &[u8]) -> bool {
    message.starts_with(b"assertion ") && message.contains_str("left")
}
