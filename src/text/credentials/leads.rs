//! The literals that lead to a credential, and the search for them.
//!
//! A library's searcher takes 0.2 ms to build, which is a tenth of what tokcut adds to a command.

use std::iter;
use std::ops::Range;
use std::sync::LazyLock;

/// How tokens start that go on in letters and digits.
#[rustfmt::skip]
const PLAIN_TOKENS: &[&str] = &[
    "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "npm_", "hf_", "gsk_", "sk-", "sk_live_", "sk_test_",
    "rk_live_", "whsec_", "shpat_", "dop_v1_", "xai-", "AKIA", "ASIA",
];
/// How tokens start that may also hold `-`, `_` and `.`. `eyJ` starts a JSON web token.
#[rustfmt::skip]
const WIDE_TOKENS: &[&str] = &[
    "github_pat_", "glpat-", "glrt-", "sk-ant-", "sk-proj-", "sk-svcacct-", "sk-or-", "xoxb-",
    "xoxp-", "xoxa-", "xapp-", "AIza", "ya29.", "GOCSPX-", "pypi-Ag", "dckr_pat_", "hvs.", "SG.",
    "eyJ", "AGE-SECRET-KEY-", "hooks.slack.com/services/",
];
/// How the names of credentials end.
#[rustfmt::skip]
const NAME_ENDS: &[&str] = &[
    "key", "token", "secret", "pass", "password", "passwd", "passphrase", "pwd", "auth",
    "authorization", "credential", "cookie",
];

#[derive(Clone, Copy)]
pub(super) enum Lead {
    Token { is_wide: bool },
    Name,
    Url,
    Bearer,
    PrivateKey,
}

struct Search {
    /// The longest first.
    literals: Vec<(&'static str, Lead)>,
    /// For each of the first three places and each byte: a bit for each literal that has it there.
    starts: [[u64; 256]; 3],
}

static SEARCH: LazyLock<Search> = LazyLock::new(|| {
    let lists = [
        (PLAIN_TOKENS, Lead::Token { is_wide: false }),
        (WIDE_TOKENS, Lead::Token { is_wide: true }),
        (NAME_ENDS, Lead::Name),
        (&["://"], Lead::Url),
        (&["bearer "], Lead::Bearer),
        (&["PRIVATE KEY"], Lead::PrivateKey),
    ];
    let mut literals: Vec<_> =
        lists.iter().flat_map(|&(list, lead)| list.iter().map(move |&text| (text, lead))).collect();
    literals.sort_by_key(|(text, _)| usize::MAX - text.len());
    let mut starts = [[0; 256]; 3];
    for (bit, (text, _)) in literals.iter().enumerate() {
        for (place, byte) in starts.iter_mut().zip(text.bytes()) {
            place[usize::from(byte)] |= 1 << bit;
            place[usize::from(byte.to_ascii_uppercase())] |= 1 << bit;
        }
    }
    Search { literals, starts }
});

/// The longest literal at each place where one starts. Only names may be in any case.
pub(super) fn find(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Lead)> {
    let Search { literals, starts: [first, second, third] } = &*SEARCH;
    let mut next = 0;
    iter::from_fn(move || {
        loop {
            // The literals that start with the last byte, the last two and the last three.
            let (mut one, mut two, mut bits) = (0, 0, 0);
            let ends_a_start = |&byte: &u8| {
                let byte = usize::from(byte);
                (one, two, bits) = (first[byte], one & second[byte], two & third[byte]);
                bits != 0
            };
            let at = next + text[next..].iter().position(ends_a_start)? - 2;
            next = at + 1;
            while bits != 0 {
                let (literal, lead) = literals[bits.trailing_zeros() as usize];
                bits &= bits - 1;
                let found = text.get(at..at + literal.len()).unwrap_or_default();
                let is_word = matches!(lead, Lead::Name | Lead::Bearer);
                if found.eq_ignore_ascii_case(literal.as_bytes())
                    && (is_word || found == literal.as_bytes())
                {
                    return Some((at..at + literal.len(), lead));
                }
            }
        }
    })
}
