//! Masking a stream of terminal output. Line ends and escapes stay, so lines keep their numbers.

use std::mem;

use memchr::{memchr_iter, memrchr2};

use super::Finder;

pub(super) const MASK: &str = "[credential not saved]";
/// An unfinished line waits for its end until it is this long.
const MAX_HELD: usize = 128 << 10;
/// In such a line, a credential of up to this length is masked whole.
const MARGIN: usize = 8 << 10;
const ESC: u8 = 0x1b;

#[derive(Default)]
pub(crate) struct Masker {
    held: Vec<u8>,
    finder: Finder,
}

impl Masker {
    /// The masked text that later bytes can no longer change.
    pub(crate) fn feed(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.held.extend_from_slice(bytes);
        if let Some(last) = memrchr2(b'\n', b'\r', bytes) {
            let open = self.held.split_off(self.held.len() - bytes.len() + last + 1);
            return mask(mem::replace(&mut self.held, open), &mut self.finder, 0);
        }
        if self.held.len() < MAX_HELD {
            return Vec::new();
        }
        // What starts near the end may be incomplete. It is judged later, with what led up to it.
        let mut masked = mask(mem::take(&mut self.held), &mut self.finder, MARGIN);
        self.held = masked.split_off(masked.len().saturating_sub(2 * MARGIN));
        masked
    }

    /// The unfinished line, less a last word that may be the start of a credential.
    pub(crate) fn draft(&self) -> Vec<u8> {
        let word = self.held.iter().rev().take(200).take_while(|byte| byte.is_ascii_graphic());
        let text = &self.held[..self.held.len() - word.count()];
        mask(text.into(), &mut self.finder.clone(), 0)
    }

    /// All that is still held.
    pub(crate) fn finish(&mut self) -> Vec<u8> {
        mask(mem::take(&mut self.held), &mut self.finder, 0)
    }
}

/// Masks each credential that starts before the last `margin` bytes.
fn mask(text: Vec<u8>, finder: &mut Finder, margin: usize) -> Vec<u8> {
    if text.is_empty() {
        return text;
    }
    // Tools colour names, values and matches, so the search is in the text between the escapes.
    let (mut plain, mut escapes, mut copied) = (Vec::new(), Vec::new(), 0);
    for start in memchr_iter(ESC, &text) {
        let [b'[', rest @ ..] = &text[start + 1..] else { continue };
        let parameters = rest.iter().take_while(|byte| (b'0'..=b'?').contains(byte)).count();
        if let Some(b'm' | b'K') = rest.get(parameters) {
            plain.extend_from_slice(&text[copied..start]);
            copied = start + parameters + 3;
            escapes.push((plain.len(), &text[start..copied]));
        }
    }
    plain.extend_from_slice(&text[copied..]);
    let mut found = finder.find(&plain);
    found.retain(|range| range.start + margin < plain.len());
    if found.is_empty() {
        return text;
    }

    let (mut masked, mut escapes, mut copied) = (Vec::new(), escapes.into_iter().peekable(), 0);
    for range in found.into_iter().map(Some).chain([None]) {
        let end = range.as_ref().map_or(plain.len(), |range| range.start);
        while let Some((at, escape)) = escapes.next_if(|&(at, _)| at <= end) {
            masked.extend_from_slice(&plain[copied..at.max(copied)]);
            masked.extend_from_slice(escape);
            copied = at.max(copied);
        }
        masked.extend_from_slice(&plain[copied..end]);
        if let Some(range) = range {
            masked.extend_from_slice(MASK.as_bytes());
            copied = range.end;
        }
    }
    masked
}
