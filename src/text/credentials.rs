//! Recognising credentials in text, so that they are neither stored nor sent.
//!
//! One search finds every literal that can lead to one, and a few lines of code judge each hit.
//! No regex is compiled, since every command's output comes through here.

mod masker;
mod named;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use bstr::ByteSlice;

pub(crate) use masker::Masker;

/// How tokens start that go on in letters and digits.
#[rustfmt::skip]
const PLAIN_TOKENS: &[&str] = &[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "npm_", "hf_", "gsk_", "sk-", "sk_live_", "sk_test_",
    "rk_live_", "whsec_", "shpat_", "dop_v1_", "xai-", "AKIA", "ASIA",
];
/// How tokens start that may also hold `-`, `_` and `.`. `eyJ` starts a JSON web token.
#[rustfmt::skip]
const WIDE_TOKENS: &[&str] = &[
    "github_pat_", "glpat-", "glrt-", "sk-ant-", "sk-proj-", "sk-svcacct-", "sk-or-", "xoxb-", "xoxp-",
    "xoxa-", "xapp-", "AIza", "ya29.", "GOCSPX-", "pypi-Ag", "dckr_pat_", "hvs.", "SG.", "eyJ",
    "AGE-SECRET-KEY-", "hooks.slack.com/services/",
];
const MIN_TOKEN_BYTES: usize = 16;
/// No name, value or URL is followed further than this, which keeps the work linear.
const MAX_REACH: usize = 4096;
/// A private key has ended after this much text with no part of it. Its headers are shorter.
const KEY_PATIENCE: usize = 300;

#[derive(Clone, Copy)]
enum Lead {
    Token { prefix: &'static str, is_wide: bool },
    Name,
    Url,
    Bearer,
    PrivateKey,
}

/// The search is for lower-case text. The longest literal wins.
static LEADS: LazyLock<(AhoCorasick, Vec<Lead>)> = LazyLock::new(|| {
    let tokens =
        [(PLAIN_TOKENS, false), (WIDE_TOKENS, true)].into_iter().flat_map(|(list, is_wide)| {
            list.iter().map(move |&prefix| (prefix, Lead::Token { prefix, is_wide }))
        });
    let others = [("://", Lead::Url), ("bearer ", Lead::Bearer), ("private key", Lead::PrivateKey)];
    let names = named::WORDS.iter().map(|&word| (word, Lead::Name));
    let (literals, leads): (Vec<_>, _) = (tokens.chain(others).chain(names))
        .map(|(literal, lead)| (literal.to_ascii_lowercase(), lead))
        .unzip();
    let mut builder = AhoCorasick::builder();
    // The other kinds take longer to build than most outputs take to search.
    builder.kind(Some(AhoCorasickKind::NoncontiguousNFA)).match_kind(MatchKind::LeftmostLongest);
    (builder.build(literals).expect("the literals are few and short"), leads)
});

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
        let (search, leads) = &*LEADS;
        let mut found = Vec::new();
        let mut judged = self.follow_key(text, 0, &mut found);
        for hit in search.find_iter(&text.to_ascii_lowercase()) {
            if hit.start() < judged {
                continue;
            }
            let (before, after) = (&text[..hit.start()], &text[hit.end()..]);
            let near = &after[..after.len().min(MAX_REACH)];
            let within = match leads[hit.pattern()] {
                Lead::Token { prefix, is_wide } => {
                    let is_start = text[hit.range()] == *prefix.as_bytes() && ends_word(before);
                    let length = is_start.then(|| token_length(prefix, is_wide, near)).flatten();
                    found.extend(length.map(|length| hit.start()..hit.end() + length));
                    None
                }
                Lead::Name => named::value(text, hit.range()),
                Lead::Url => url_password(near),
                Lead::Bearer => {
                    Some(0..run(near, b"-_.~+/=")).filter(|at| is_random(&near[..at.end]))
                }
                Lead::PrivateKey if near.starts_with(b"-----") || near.starts_with(b" BLOCK-") => {
                    if before[before.len().saturating_sub(24)..].contains_str("BEGIN") {
                        self.key_patience = KEY_PATIENCE;
                        judged = self.follow_key(text, hit.end(), &mut found);
                    }
                    None
                }
                // As in "Private key: ...".
                Lead::PrivateKey => named::value(text, hit.end() - "key".len()..hit.end()),
            };
            found.extend(within.map(|at| hit.end() + at.start..hit.end() + at.end));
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

fn token_length(prefix: &str, is_wide: bool, text: &[u8]) -> Option<usize> {
    let others: &[u8] = if prefix.ends_with('/') {
        b"/"
    } else if is_wide {
        b"-_."
    } else {
        b""
    };
    let body = text[..run(text, others)].trim_end_with(|last| last == '.');
    let fits = match prefix {
        "AKIA" | "ASIA" => body.len() == 16 && !body.iter().any(u8::is_ascii_lowercase),
        "eyJ" => body.contains_str(".eyJ"),
        // Names in code start so too.
        "npm_" | "hf_" | "sk-" | "xai-" | "SG." | "hvs." => body.len() >= 30 || is_random(body),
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
