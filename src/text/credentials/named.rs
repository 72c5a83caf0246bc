//! Values that are known by their name, as in `API_KEY=...` or `Authorization: Basic ...`.
//!
//! Source code has the same names, so a value counts only if it reads as a literal.

use std::ops::Range;

use bstr::ByteSlice;

use super::{MAX_REACH, is_random, run};

/// A name may go on with one of these, or with a number.
const SUFFIXES: &[&str] = &["", "s", "base", "data", "value", "prod", "dev", "test", "live"];
/// Endings, less their separators, that leave no doubt. Under another name, such as `token` or
/// `CACHE_KEY`, only a value with both letters and digits counts.
#[rustfmt::skip]
const SURE_NAMES: &[&str] = &[
    "password", "passwd", "passphrase", "secret", "apikey", "accesskey", "secretkey", "privatekey",
    "accountkey", "apitoken", "authtoken", "accesstoken", "refreshtoken", "authorization",
];
const SCHEMES: &[&str] = &["bearer ", "basic ", "token ", "apikey ", "bot ", "negotiate "];
/// What code and manuals put where a value would be.
#[rustfmt::skip]
const STAND_INS: &[&str] = &[
    "true", "false", "none", "null", "undefined", "string", "number", "boolean", "bytes", "required",
    "optional", "inherit", "password", "pass", "token", "value", "bearer", "basic", "redacted",
];
const QUOTES: &[u8] = b"\"'`";
const MAX_NAME_BYTES: usize = 64;

/// The value of the name that ends in the `word` of the text, counted from the end of that word.
pub(super) fn value(text: &[u8], word: Range<usize>) -> Option<Range<usize>> {
    let after = &text[word.end..text.len().min(word.end + MAX_REACH)];
    let (suffix, rest) = after.split_at(run(&after[..after.len().min(8)], b"_-"));
    let suffix = suffix.trim_with(|letter| !letter.is_ascii_alphabetic());
    if !is_among(SUFFIXES, suffix) {
        return None;
    }
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let before =
        text[..word.start].iter().rev().take(MAX_NAME_BYTES).take_while(is_in_name).count();
    let name = &text[word.start - before..word.end];
    let mut value = after_separator(name, rest)?;
    let separator = &rest[..rest.len() - value.len()];
    let is_sure =
        certainty(name, &text[word.clone()], &text[word.end.saturating_sub(16)..word.end])?
            && suffix != b"s";

    let opening = value.strip_prefix(b"\\").unwrap_or(value);
    let quote = opening.first().copied().filter(|first| QUOTES.contains(first));
    let is_escaped = opening.len() < value.len();
    if quote.is_some() {
        value = &opening[1..];
    }
    let has = |scheme: &&&str| value.get(..scheme.len()).is_some_and(|it| is_among(&[scheme], it));
    let scheme = SCHEMES.iter().find(has).map_or(0, |scheme| scheme.len());
    value = &value[scheme..];
    let length = match quote {
        Some(quote) => quoted_length(name, value, quote, is_escaped)?,
        None => bare_length(name, separator, value, scheme > 0)?,
    };
    let literal = &value[..length];
    let is_mixed = length >= 8
        && literal.iter().any(u8::is_ascii_digit)
        && literal.iter().any(u8::is_ascii_alphabetic);
    let is_path = literal.starts_with(b"/") && length < 40;
    let is_other = is_placeholder(literal)
        || literal.contains_str("://")
        || text[..word.end + after.len() - rest.len()].ends_with(literal)
            && literal.len() >= name.len();
    let counts = (is_sure || (is_mixed && !is_path)) && length >= 4 && !is_other;
    let start = after.len() - value.len();
    counts.then_some(start..start + length)
}

/// Whether the name is sure to be a credential's. `None` if it is none, as `monkey` and `bypass` are.
/// `phrase` ends where the name does, and may be longer, as in "API key".
fn certainty(name: &[u8], word: &[u8], phrase: &[u8]) -> Option<bool> {
    let mut letters = phrase.to_ascii_lowercase();
    letters.retain(u8::is_ascii_alphabetic);
    let is_variable = !name.iter().any(u8::is_ascii_lowercase);
    let stem = &name[..name.len() - word.len()];
    let is_part = stem.ends_with(b"_") || stem.ends_with(b"-");
    if SURE_NAMES.iter().any(|sure| letters.ends_with(sure.as_bytes())) {
        return Some(true);
    }
    match &*word.to_ascii_lowercase() {
        b"key" => (is_part && word[0] == b'K' || letters.ends_with(b"clientkey")).then_some(false),
        b"pass" | b"pwd" => (is_part || word == b"Pwd").then_some(is_variable && is_part),
        b"token" => Some(is_variable && is_part),
        _ => Some(false),
    }
}

/// The text from the value on, if what follows a name gives it one.
fn after_separator<'a>(name: &[u8], text: &'a [u8]) -> Option<&'a [u8]> {
    let skip = |text: &'a [u8], bytes: &[u8]| {
        &text[text.iter().take(40).take_while(|byte| bytes.contains(byte)).count()..]
    };
    let value = match skip(skip(text, b"\\\"'`]*"), b" \t") {
        [b'=', b'=', ..] | [b':', b':', ..] => return None,
        [b':', b'=', value @ ..] | [b'=', b'>', value @ ..] | [b'=', value @ ..] => value,
        [b':', value @ ..] => {
            // A type may come between, as in `API_KEY: str = "..."`.
            let value = skip(value, b"* \t");
            skip(value, b"&")[run(skip(value, b"&"), b"")..].strip_prefix(b" = ").unwrap_or(value)
        }
        [b'>', value @ ..] if text.starts_with(b">") => value,
        value if name.starts_with(b"--") && text.starts_with(b" ") => value,
        _ => return None,
    };
    Some(skip(value, b" \t"))
}

fn quoted_length(name: &[u8], text: &[u8], quote: u8, is_escaped: bool) -> Option<usize> {
    let closes = |at: usize| text[at] == quote && (is_escaped || !text[..at].ends_with(b"\\"));
    let end = (0..text.len()).find(|&at| text[at].is_ascii_control() || closes(at));
    // A value that is still open where the text ends is longer than the reach.
    let Some(end) = end else { return is_random(text).then(|| run(text, b"-_.~+/=%")) };
    let value = &text[..end.saturating_sub(is_escaped.into())];
    // In `"password=" + a + "&"` the first quote closes a string.
    let is_between_strings = b" ,;.+)".contains(value.first()?);
    // A passphrase may have spaces. So has "Password is too short".
    let mentions = |text: &[u8]| text.to_ascii_lowercase().contains_str("pass");
    let is_message =
        value.contains(&b' ') && (!mentions(name) || mentions(value) || !is_lower(value));
    let is_name = value.eq_ignore_ascii_case(name) || value.starts_with(b"_") || is_constant(value);
    (closes(end) && !is_between_strings && !is_message && !is_name).then_some(value.len())
}

fn bare_length(name: &[u8], separator: &[u8], text: &[u8], has_scheme: bool) -> Option<usize> {
    let is_tight = separator == b"=";
    // The value of an environment variable may hold any sign.
    let is_variable = is_tight && !name.iter().any(u8::is_ascii_lowercase);
    let ends = |at: usize| {
        let is_last = text.get(at + 1).is_none_or(u8::is_ascii_whitespace);
        text[at].is_ascii_control()
            || b" \"'`\\".contains(&text[at])
            || (b",;&)}<".contains(&text[at]) && (is_last || !is_variable))
    };
    let (value, rest) = text.split_at((0..text.len()).find(|&at| ends(at)).unwrap_or(text.len()));
    let is_in_code = matches!(
        rest,
        [b',' | b')' | b'}', ..] | [b' ', b'=', ..] | [b'<', b'\'' | b'A'..=b'z', ..]
    ) || (rest.starts_with(b";") && !is_tight);
    let has_signs =
        ["(", "[", "{", "::", "->", "?.", "=>"].iter().any(|sign| value.contains_str(sign))
            || b"-!#@|>~:=".contains(value.first()?);
    let is_expression =
        has_signs && (!is_variable || is_in_code || b"([])".contains(value.last()?));
    let bare = value.trim_end_with(|last| "!?:".contains(last));
    let is_identifier = run(bare, b"_.$") == bare.len();
    let is_numbered = value.iter().any(u8::is_ascii_digit);
    let is_word = if is_in_code {
        // As `hunter2` is in the printed fields of an object.
        is_numbered && value.len() > 6 && value[0].is_ascii_lowercase() && !value.contains(&b'_')
    } else {
        // One plain word ends a line of YAML or of a properties file.
        let is_setting = (is_tight || separator == b": ")
            && rest.first().is_none_or(u8::is_ascii_control)
            && value.len() >= 6
            && value.iter().all(u8::is_ascii_lowercase);
        is_variable || is_numbered || is_setting || (has_scheme && value.len() >= 12)
    };
    let is_literal = !is_identifier
        || value.split_str("_").any(is_random)
        || (is_word && !value.contains(&b'.') && !is_constant(value));
    (!is_expression && is_literal).then_some(value.len())
}

/// Whether it is a template, a variable or an example.
pub(super) fn is_placeholder(value: &[u8]) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable = matches!(value, [b'$', b'_' | b'(' | b'A'..=b'Z' | b'a'..=b'z', ..]);
    value.first().is_none_or(|first| b"<{[%*".contains(first))
        || is_variable
        || (value.contains(&b'{') && value.contains(&b'}'))
        || ["${", "xxxx", "...", "your_", "your-"].iter().any(|sign| lower.contains_str(sign))
        || is_among(STAND_INS, value)
}

/// As `OTHER_NAME` is.
fn is_constant(value: &[u8]) -> bool {
    value.contains(&b'_')
        && run(value, b"_") == value.len()
        && !value.iter().any(u8::is_ascii_lowercase)
}

fn is_lower(text: &[u8]) -> bool {
    !text.iter().any(u8::is_ascii_uppercase)
}

fn is_among(list: &[&str], word: &[u8]) -> bool {
    list.iter().any(|listed| listed.as_bytes().eq_ignore_ascii_case(word))
}
