//! What makes two lines alike. A line's *shape* is its text with the numbers and ids masked.

use std::hash::{BuildHasher, Hasher};
use std::ops::Range;

use bstr::ByteSlice;
use foldhash::fast::FixedState;

/// Lines that agree this far are taken to be alike.
const MAX_COMPARED: usize = 512;

/// A hash of the line with every word that holds a digit masked. A lone `0` and an HTTP error
/// status stay, since they tell success from failure.
pub(crate) fn of(line: &[u8]) -> u64 {
    let line = &line[..line.len().min(MAX_COMPARED)];
    let (mut hasher, mut end) = (FixedState::default().build_hasher(), 0);
    for value in values(line).chain([line.len()..line.len(); 1]) {
        // Padding varies with the numbers that it aligns.
        hasher.write(line[end..value.start].trim_ascii());
        end = value.end;
    }
    hasher.finish()
}

/// A line without any, such as `^^^^`, means something only under its neighbour.
pub(crate) fn has_words(line: &[u8]) -> bool {
    line.chars().any(char::is_alphanumeric)
}

/// The words that a shape masks: those with a digit, as all but one in a thousand ids have.
pub(crate) fn values(line: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        loop {
            let digit = end + line[end..].iter().position(u8::is_ascii_digit)?;
            let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric();
            let start = digit - line[..digit].iter().rev().take_while(is_in_word).count();
            end = digit + line[digit..].iter().take_while(is_in_word).count();
            if !is_verdict(line, start, end) {
                return Some(start..end);
            }
        }
    })
}

fn is_verdict(line: &[u8], start: usize, end: usize) -> bool {
    let (before, after) = (&line[..start], line.get(end));
    let stands_alone = || {
        matches!(before.last(), Some(b' ' | b'=' | b':'))
            && matches!(after, None | Some(b' ' | b',' | b'}'))
    };
    match line[start..end] {
        [b'0'] => stands_alone(),
        [b'4' | b'5', b'0'..=b'2', b'0'..=b'9'] if stands_alone() => {
            let mut words = before.trim_ascii_end().rsplit(|byte| matches!(byte, b' ' | b','));
            let label = words.next().unwrap_or_default();
            let has = |part: &str| memchr::memmem::find(label, part.as_bytes()).is_some();
            has("/") || has("status") || has("code") || has("HTTP")
        }
        _ => false,
    }
}

/// A coarser likeness, for lines that differ in a name: the first word and the number of words.
pub(crate) fn family(line: &[u8]) -> u64 {
    let line = &line[..line.len().min(MAX_COMPARED)];
    let mut words = line.split(|&byte| byte == b' ').filter(|word| !word.is_empty());
    let mut hasher = FixedState::default().build_hasher();
    let is_name = |word: &&[u8]| !word.iter().any(|byte| byte.is_ascii_digit() || *byte == b'/');
    hasher.write(words.find(is_name).unwrap_or_default());
    let pairs = line.iter().zip(line.iter().skip(1));
    let ends: u16 = pairs.map(|(&last, &next)| u16::from(last != b' ' && next == b' ')).sum();
    hasher.write_u16(ends + u16::from(!line.ends_with(b" ")));
    hasher.finish()
}

/// The number that a text starts with, times any unit of size after it, as in `2.9G`.
pub(crate) fn quantity(text: &[u8]) -> Option<f32> {
    let (mut value, mut scale, mut rest) = (0.0, None, text);
    while let [byte, later @ ..] = rest {
        match byte {
            b'0'..=b'9' => value = value * 10.0 + f32::from(byte - b'0'),
            b'.' | b',' if scale.is_none() => scale = Some(0.1),
            _ => break,
        }
        (scale, rest) = (scale.map(|scale| scale * 10.0), later);
    }
    let power = rest.first().and_then(|unit| b"KMGT".iter().position(|known| known == unit));
    let unit = 1024_f32.powi(power.map_or(0, |power| power as i32 + 1));
    (rest.len() < text.len()).then_some(value / scale.unwrap_or(1.0) * unit)
}

/// A hash of the text as it is.
pub(crate) fn exact(text: &[u8]) -> u64 {
    FixedState::default().hash_one(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_ids_do_not_change_a_shape_but_verdicts_do() {
        let same = |a: &str, b: &str| of(a.as_bytes()) == of(b.as_bytes());
        assert!(same("09:00 GET /items/7 200  3ms id=9f3a", "10:41 GET /items/503 201 41ms id=1"));
        assert!(same("copy item 12 dead6eef", "copy item 404 9e3779b1"));
        assert!(!same("GET /health 200 3ms", "GET /health 503 3ms"));
        assert!(!same("host ok=4 failed=0", "host ok=4 failed=2"));
        assert!(!same("pool resized", "pool exhausted"));
    }
}
