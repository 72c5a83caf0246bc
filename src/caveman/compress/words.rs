//! Prose as words, literals and numbers. Pure.

use std::collections::BTreeSet;

/// Words are compared by this many first letters, so that "pushing" is "push".
const STEM_LETTERS: usize = 4;

const STOPS: [char; 6] = ['.', ',', ';', ':', '!', '?'];
const NUMBER_WORDS: [&str; 9] =
    ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

pub(super) type Stems = BTreeSet<String>;

/// Code, a URL or a path.
#[derive(PartialEq)]
pub(super) struct Literal {
    pub(super) kind: &'static str,
    pub(super) text: String,
}

impl Literal {
    pub(super) fn new(kind: &'static str, text: &str) -> Self {
        Self { kind, text: text.to_owned() }
    }
}

/// The URLs and paths that stand in prose without markup.
pub(super) fn literals(prose: &str) -> impl Iterator<Item = Literal> {
    let is_separator =
        |letter: char| letter.is_whitespace() || "，。、；：！？（）「」—“”".contains(letter);
    prose.split(is_separator).filter_map(literal)
}

fn literal(word: &str) -> Option<Literal> {
    let word = word.trim_start_matches(['(', '[', '"', '\'']);
    let word = word.trim_end_matches([')', ']', '"', '\'', '.', ',', ';', ':', '!', '?']);
    let word = word.strip_suffix("'s").unwrap_or(word);
    let has_extension = word.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(|first: char| first.is_ascii_alphabetic())
    });
    if word.contains("://") || word.starts_with("www.") {
        Some(Literal::new("URL", word))
    } else if ["/", "@", "and/or", "e.g", "i.e"].contains(&&*word.to_lowercase()) {
        None
    } else if word.contains(['/', '\\']) || word.starts_with('@') || has_extension {
        Some(Literal::new("path", word))
    } else {
        None
    }
}

/// A word with its markup, or the stops after one.
pub(super) struct Token {
    pub(super) text: String,
    pub(super) opens_sentence: bool,
    /// Between quotes or backticks, where every word is meant as it stands.
    pub(super) is_quoted: bool,
}

impl Token {
    pub(super) fn is_stop(&self) -> bool {
        self.text.starts_with(STOPS) && self.text.ends_with(STOPS)
    }

    /// Whether they differ at most in the case of the first letter.
    pub(super) fn is_recased(&self, other: &Self) -> bool {
        self.text.eq_ignore_ascii_case(&other.text)
            && self.text.bytes().skip(1).eq(other.text.bytes().skip(1))
    }
}

pub(super) fn tokens(source: &str) -> Vec<Token> {
    let (mut tokens, mut open_quotes, mut opens_sentence) = (Vec::new(), 0, true);
    for spaced in source.replace('’', "'").split_whitespace() {
        let (word, stops) = spaced.split_at(spaced.trim_end_matches(STOPS).len());
        let bare = word.trim_matches(['(', ')', '*', '_']);
        let is_quoted = open_quotes > 0;
        open_quotes += usize::from(bare.starts_with(['"', '\'', '`', '“', '‘', '«']));
        let closes = bare.ends_with(['"', '\'', '`', '”', '»']);
        open_quotes = open_quotes.saturating_sub(closes.into());
        for text in [word, stops].into_iter().filter(|text| !text.is_empty()) {
            tokens.push(Token { text: text.into(), opens_sentence, is_quoted });
            opens_sentence = text.ends_with(['.', '!', '?', ';', ':']);
        }
    }
    tokens
}

/// What a text is about, to find its rewrite by. In scripts without spaces, each character counts.
pub(super) fn stems(text: &str) -> Stems {
    let text = text.to_lowercase();
    let is_unspaced = |letter: char| letter >= '\u{e00}' && letter.is_alphabetic();
    let words = text.split(|letter: char| !letter.is_alphanumeric() || is_unspaced(letter));
    let stem = |word: &str| word.trim_end_matches(['s', 'e']).chars().take(STEM_LETTERS).collect();
    let characters = text.chars().filter(|&letter| is_unspaced(letter)).map(String::from);
    words.filter(|word| word.len() > 1).map(stem).chain(characters).collect()
}

/// In order, and as digits.
pub(super) fn numbers(text: &str) -> Vec<String> {
    let mut numbers = Vec::new();
    for word in text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '.') {
        let is_word = |name: &&str| name.eq_ignore_ascii_case(word.trim_end_matches('.'));
        numbers.extend(NUMBER_WORDS.iter().position(is_word).map(|at| (at + 2).to_string()));
        let digits = word.split(char::is_alphabetic).map(|digits| digits.trim_matches('.'));
        numbers.extend(digits.filter(|digits| !digits.is_empty()).map(String::from));
    }
    numbers
}
