//! Whether text that a carriage return writes over was only a frame of a progress display.
//!
//! A terminal would hide it either way. But a log with stray carriage returns, or a message that
//! a careless status line lands on, holds facts. When in doubt, both texts are kept.

use bstr::ByteSlice;

use super::width::columns;

const ALARMS: [&str; 7] = ["error", "fail", "fatal", "warn", "panic", "exception", "denied"];

/// `announced` says that the row began with a carriage return, as only a display's does.
pub(super) fn is_replaced_by(old: &[u8], new: &[u8], announced: bool) -> bool {
    let is_wipe = new.trim_ascii().is_empty();
    let is_padded = new.ends_with(b" ") && columns(new) >= columns(old.trim_ascii_end());
    let (old, new) = (old.trim_ascii(), new.trim_ascii());
    if is_wipe || new.starts_with(old) {
        return true;
    }
    let lowercase = old.to_ascii_lowercase();
    if ALARMS.iter().any(|alarm| lowercase.contains_str(alarm)) {
        // As in "12/40, 1 failed", or in the name of a file that is being worked on.
        let shouts = ALARMS.iter().any(|alarm| {
            lowercase.starts_with(alarm.as_bytes()) || old.contains_str(alarm.to_uppercase())
        });
        return !shouts && (has_same_words(old, new) || (has_gauge(old) && has_gauge(new)));
    }
    announced || is_padded || has_gauge(old) || is_activity(old, new) || has_same_words(old, new)
}

/// Whether a message takes a frame's place, so that what it leaves uncovered is no part of it.
/// Without colours cargo erases nothing first. `[ OK ]` or a new count changes only the start.
pub(super) fn is_ended_by(old: &[u8], new: &[u8]) -> bool {
    let is_padded = old.ends_with(b"  ");
    has_gauge(old) && has_word(new) && (is_padded || !(has_gauge(new) || new.ends_with(b"]")))
}

/// Whether it may be a row of a table in a file whose lines end in a bare carriage return. Such rows
/// differ only in numbers, as frames do.
pub(super) fn is_data(row: &[u8]) -> bool {
    let has_cells =
        row.contains(&b'\t') || row.windows(2).any(|it| b",;".contains(&it[0]) && it[1] != b' ');
    has_cells || !(row.iter().any(u8::is_ascii_alphabetic) || has_gauge(row))
}

/// Whether a row opens as errors and warnings do, with `error:` or `ValueError:` or the like.
pub(super) fn is_message(row: &[u8]) -> bool {
    let Some((label, text)) = row[..row.len().min(200)].split_once_str(": ") else { return false };
    let label = label.trim_ascii_start().to_ascii_lowercase();
    !label.contains(&b' ')
        && text.iter().any(u8::is_ascii_alphabetic)
        && ALARMS.iter().any(|alarm| label.contains_str(alarm))
}

/// One character of a spinner, with no word of what is going on.
pub(super) fn is_bare_spinner(row: &[u8]) -> bool {
    row.len() == '⠀'.len_utf8() && row.chars().all(|character| matches!(character, '⠀'..='⣿'))
}

/// They differ only in numbers and spacing.
pub(super) fn has_same_words(old: &[u8], new: &[u8]) -> bool {
    let is_word = |byte: &&u8| !byte.is_ascii_digit() && !b" .".contains(byte);
    old.iter().filter(is_word).eq(new.iter().filter(is_word))
}

/// A percentage, a count such as `3/40`, a rate, a bar, a spinner, or a row of meters.
fn has_gauge(text: &[u8]) -> bool {
    let is_count = |word: &[u8]| {
        let word = word.trim_with(|character| "[](),:".contains(character));
        let is_number = |part: &[u8]| !part.is_empty() && part.iter().all(u8::is_ascii_digit);
        word.split_once_str("/").is_some_and(|(done, all)| is_number(done) && is_number(all))
    };
    let is_drawn = |character| matches!(character, '─'..='◿' | '⠀'..='⣿');
    text.windows(2).any(|pair| pair[0].is_ascii_digit() && pair[1] == b'%')
        || text
            .fields_with(char::is_whitespace)
            .any(|word| is_count(word) || word.trim_end_with(|c| c == ']').ends_with(b"/s"))
        || ["[=", "=>", "[#", "##"].iter().any(|bar| text.contains_str(bar) && text.contains(&b']'))
        || text.chars().any(is_drawn)
        || matches!(text, [b'|' | b'/' | b'-' | b'\\'] | [b'|' | b'/' | b'-' | b'\\', b' ', ..])
        || matches!(text, [.., b' ', b'|' | b'/' | b'-' | b'\\'])
        || (text.is_ascii() && !has_word(text) && text.contains(&b':'))
}

fn has_word(text: &[u8]) -> bool {
    text.windows(3).any(|three| three.iter().all(u8::is_ascii_alphabetic))
}

/// "Loading...", or "Copying a" before "Copying b".
fn is_activity(old: &[u8], new: &[u8]) -> bool {
    let verb = old.fields_with(char::is_whitespace).next().filter(|word| word.ends_with(b"ing"));
    old.ends_with(b"...")
        || old.ends_with("…".as_bytes())
        || verb.is_some_and(|verb| new.starts_with(verb))
}
