//! Recognising credentials in text, so that they are neither stored nor sent.
//!
//! One search finds every literal that can lead to one, and a few lines of code judge each hit.
//! No regex is compiled, since every command's output comes through here.

mod leads;
mod masker;
mod named;
#[cfg(test)]
mod tests;

use std::ops::Range;

use bstr::ByteSlice;

use leads::Lead;
pub(crate) use masker::Masker;

const MIN_TOKEN_BYTES: usize = 16;
/// A hit is judged by this much of what follows it, which keeps the work linear.
const MAX_REACH: usize = 256;
/// A private key has ended after this much text with no part of it. Its headers are shorter.
const KEY_PATIENCE: usize = 300;

/// Where the first credential of a text starts.
pub(crate) fn first_in(text: &[u8]) -> Option<usize> {
    Finder::default().find(text).first().map(|range| range.start)
}

/// Searches the consecutive parts of one text.
#[derive(Clone, Default)]
struct Finder {
    /// How far into the next part a private key may go on.
    key_patience: usize,
}

impl Finder {
    /// The credentials, in order. None overlaps another or holds a control byte.
    fn find(&mut self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        let mut judged = self.follow_key(text, 0, &mut found);
        for (hit, lead) in leads::find(text) {
            if hit.start < judged {
                continue;
            }
            let (before, after) = (&text[..hit.start], &text[hit.end..]);
            let near = &after[..after.len().min(MAX_REACH)];
            let within = match lead {
                Lead::Token { is_wide } => {
                    let length = token_length(&text[hit.clone()], is_wide, near)
                        .filter(|_| ends_word(before));
                    found.extend(length.map(|length| hit.start..hit.end + length));
                    None
                }
                Lead::Name => named::value(text, hit.clone()),
                Lead::Url => url_password(near),
                Lead::Bearer => {
                    Some(0..run(near, b"-_.~+/=")).filter(|at| is_random(&near[..at.end]))
                }
                Lead::PrivateKey => {
                    let is_header = before[before.len().saturating_sub(24)..].contains_str("BEGIN");
                    if is_header && (near.starts_with(b"-----") || near.starts_with(b" BLOCK-")) {
                        self.key_patience = KEY_PATIENCE;
                        judged = self.follow_key(text, hit.end, &mut found);
                    }
                    None
                }
            };
            found.extend(within.map(|at| hit.end + at.start..hit.end + at.end));
            if let Some(last) = found.last_mut().filter(|last| last.end == hit.end + MAX_REACH) {
                last.end += run(&text[last.end..], b"-_.~+/=%");
            }
            judged = judged.max(found.last().map_or(0, |last| last.end));
        }
        found
    }

    /// Adds the base64 of an open key, whatever stands before each line of it: a file name, a
    /// time, a diff's sign or `\n` in a string. Returns where the last part of it ends.
    fn follow_key(&mut self, text: &[u8], mut at: usize, found: &mut Vec<Range<usize>>) -> usize {
        while self.key_patience > 0 && at < text.len() {
            let is_before_line = text[at] == b'+' || text[..at].ends_with(b"\\");
            let part = &text[at..at + if is_before_line { 0 } else { run(&text[at..], b"+/=") }];
            let count = |class: fn(&u8) -> bool| part.iter().filter(|byte| class(byte)).count();
            let lower_case = count(u8::is_ascii_lowercase);
            // Words and names in code are nearly all in one case.
            if part.len() >= 12 && lower_case > 0 && lower_case * 4 <= part.len() * 3 {
                found.push(at..at + part.len());
                self.key_patience = KEY_PATIENCE;
            } else if text[at..].starts_with(b"-END ") {
                self.key_patience = 0;
            } else {
                self.key_patience = self.key_patience.saturating_sub(part.len().max(1));
            }
            at += part.len().max(1);
        }
        found.last().map_or(0, |last| last.end)
    }
}

/// How many letters, digits and `others` the text starts with.
fn run(text: &[u8], others: &[u8]) -> usize {
    text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || others.contains(byte)).count()
}

/// Whether a new word can start after this text. It can after `\n` in a string and `%3D` in a URL.
fn ends_word(text: &[u8]) -> bool {
    matches!(text, [.., b'\\', _] | [.., b'%', _, _])
        || !text.last().is_some_and(u8::is_ascii_alphanumeric)
}

fn token_length(prefix: &[u8], is_wide: bool, text: &[u8]) -> Option<usize> {
    let others: &[u8] = if prefix.ends_with(b"/") {
        b"/"
    } else if is_wide {
        b"-_."
    } else {
        b""
    };
    let body = text[..run(text, others)].trim_end_with(|last| last == '.');
    let fits = match prefix {
        b"AKIA" | b"ASIA" => body.len() == 16 && !body.iter().any(u8::is_ascii_lowercase),
        b"eyJ" => body.contains_str(".eyJ"),
        // Names in code start so too.
        b"npm_" | b"hf_" | b"sk-" | b"xai-" | b"SG." | b"hvs." => {
            body.len() >= 30 || is_random(body)
        }
        _ => true,
    };
    (fits && body.len() >= MIN_TOKEN_BYTES && !named::is_placeholder(body)).then_some(body.len())
}

/// Whether digits follow letters more often than they do in a name.
fn is_random(text: &[u8]) -> bool {
    let turns =
        text.windows(2).filter(|pair| pair[0].is_ascii_alphabetic() && pair[1].is_ascii_digit());
    text.len() >= 12 && turns.count() >= 2
}

/// In the text after `://`.
fn url_password(text: &[u8]) -> Option<Range<usize>> {
    text.find_byte(b'@')?;
    let start = run(text, b"-_.%+@${}") + 1;
    let rest = text.get(start..).filter(|_| text[start - 1] == b':')?;
    let rest = &rest[..run(rest, b"-_.~%+=!$&*()#?^:/@")];
    // A password may hold `/` and `@` unescaped. But `host:80/a@b` has a port.
    let first = rest.find_byte(b'@')?;
    let host = rest[first..].split_str("/").next()?;
    let password = &rest[..first + host.rfind_byte(b'@')?];
    let has_port = password.trim_start_with(|first| first.is_ascii_digit()).starts_with(b"/");
    let is_other = has_port || host.starts_with(b"@sha256:") || named::is_placeholder(password);
    (!is_other).then_some(start..start + password.len())
}
