//! What makes two lines alike. A line's *shape* is its text with the numbers and ids masked.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;
use wide::u8x16;

/// Lines that agree this far are taken to be alike.
const MAX_COMPARED: usize = 512;

/// A hash of the line with every word that holds a digit masked. A lone `0` and an HTTP error
/// status stay, since they tell success from failure.
pub(crate) fn of(line: &[u8]) -> u64 {
    match line.len() {
        ..=128 => masked_hash::<{ 128 + 2 * WINDOW }>(line),
        length => masked_hash::<{ MAX_COMPARED + 2 * WINDOW }>(&line[..length.min(MAX_COMPARED)]),
    }
}

fn masked_hash<const ROOM: usize>(line: &[u8]) -> u64 {
    // Both are padded, so that every read and copy can have a fixed size and no branch.
    let mut padded = [0; ROOM];
    padded[..line.len()].copy_from_slice(line);
    let mut masked = [0; ROOM];
    let (mut length, mut at) = (0, 0);
    while at < line.len() {
        let window = &padded[at..at + 2 * WINDOW];
        let classes = Classes::of(window);
        // A word that the window would split waits for the next, unless it fills this one.
        let waiting = classes.word.leading_ones() as usize % WINDOW;
        let end = (WINDOW - waiting).min(line.len() - at);
        let mut copied = 0;
        let mut suspects =
            classes.suspects(at > 0 && line[at - 1] == b' ') & u64::MAX >> (WINDOW - end);
        while suspects != 0 {
            let suspect = suspects.trailing_zeros() as usize;
            let (start, stop) = classes.word_around(suspect);
            let word = u64::MAX >> (WINDOW - (stop - start)) << start;
            suspects &= !word;
            let is_id = classes.digit & word != 0 || classes.hex & word == word;
            let is_masked = is_id && !is_verdict(line, at + start, at + stop);
            if is_masked || window[suspect] == b' ' {
                masked[length..length + WINDOW].copy_from_slice(&window[copied..copied + WINDOW]);
                length += start - copied;
                masked[length] = b'1';
                length += usize::from(is_masked);
                copied = stop;
            }
        }
        masked[length..length + WINDOW].copy_from_slice(&window[copied..copied + WINDOW]);
        length += end - copied;
        at += end;
    }
    FixedState::default().hash_one(&masked[..length])
}

const WINDOW: usize = 64;

/// A bit for each byte of a window. Every line of a huge log is masked, and going byte by byte
/// took most of the time.
#[derive(Default)]
struct Classes {
    word: u64,
    digit: u64,
    /// `a` to `f`.
    hex: u64,
    space: u64,
}

impl Classes {
    fn of(window: &[u8]) -> Self {
        let mut classes = Self::default();
        for (at, bytes) in window[..WINDOW].as_chunks().0.iter().enumerate() {
            let bytes = u8x16::from_array(*bytes);
            let within = |first: u8, last: u8| {
                let offsets = bytes - u8x16::splat(first);
                let inside = offsets.min(u8x16::splat(last - first)).simd_eq(offsets);
                u64::from(inside.to_bitmask()) << (16 * at)
            };
            classes.digit |= within(b'0', b'9');
            classes.hex |= within(b'a', b'f');
            classes.space |= within(b' ', b' ');
            classes.word |= classes.digit | within(b'a', b'z') | within(b'A', b'Z');
        }
        classes
    }

    /// Digits, runs of six hexadecimal letters, and spaces after a space: padding varies with
    /// the numbers that it aligns.
    fn suspects(&self, after_space: bool) -> u64 {
        let three = self.hex & self.hex >> 1 & self.hex >> 2;
        self.digit
            | (three & three >> 3)
            | (self.space & (self.space << 1 | u64::from(after_space)))
    }

    /// The start and end of the word at a position. Any other byte stands alone.
    fn word_around(&self, at: usize) -> (usize, usize) {
        let before = (self.word << (WINDOW - 1 - at)).leading_ones() as usize;
        let after = (self.word >> at).trailing_ones() as usize;
        (at + 1 - before.max(1), at + after.max(1))
    }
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
    let words = || line.split(|&byte| byte == b' ').filter(|word| !word.is_empty());
    let mut hasher = FixedState::default().build_hasher();
    let is_name = |word: &&[u8]| !word.iter().any(|byte| byte.is_ascii_digit() || *byte == b'/');
    hasher.write(words().find(is_name).unwrap_or_default());
    hasher.write_usize(words().count());
    hasher.finish()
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
        assert!(same("copy item 12 deadbeef", "copy item 404 9e3779b1"));
        assert!(!same("GET /health 200 3ms", "GET /health 503 3ms"));
        assert!(!same("host ok=4 failed=0", "host ok=4 failed=2"));
        assert!(!same("pool resized", "pool exhausted"));
    }

    #[test]
    fn a_shape_does_not_depend_on_where_its_words_fall() {
        let line = |number: &str| {
            format!("{number} feedback  on item{number} is deadbeef, ok=0 ").repeat(5)
        };
        for width in 2..20 {
            assert_eq!(
                of(line(&"7".repeat(width)).as_bytes()),
                of(line("1").as_bytes()),
                "{width}"
            );
        }
        assert_ne!(of(b"feedback"), of(b"feedbacks"));
    }
}
