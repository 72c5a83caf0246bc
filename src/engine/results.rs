//! What a whole test run came to, and how that compares with the last one.

use std::sync::LazyLock;

use foldhash::HashMap;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use crate::sys::digest;

/// The line names new failures up to this length.
const NAMES_BYTES: usize = 200;

/// The counts of a tool's verdicts, which a rule's `totals` add to.
#[derive(Clone, Copy, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Total {
    Run,
    Failed,
    /// For a tool that leaves out later suites after one has failed.
    Suites,
    /// Signs that some tests could not run, such as a build error.
    Missed,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Results {
    run: u64,
    suites: u64,
    /// The hash of each failing test's name.
    failed: Vec<String>,
}

/// A test keeps its name when an edit moves it to another line.
fn hash(name: &[u8]) -> String {
    static POSITION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("(?-u):[0-9]+:[0-9]+ ").expect("a constant pattern"));
    digest::of(POSITION.replace(name, b" "))[..16].into()
}

impl Results {
    /// `None` unless the verdicts show that the tests ran, and agree with `names` on how many failed.
    pub(super) fn of([run, failed, suites, missed]: [u64; 4], names: &[Vec<u8>]) -> Option<Self> {
        let is_whole = run > 0 && missed == 0 && (failed == 0 || names.len() as u64 == failed);
        let mut failed: Vec<_> = names.iter().map(|name| hash(name)).collect();
        failed.sort_unstable();
        is_whole.then_some(Self { run, suites, failed })
    }

    pub(super) fn has_failure(&self, name: &[u8]) -> bool {
        self.failed.binary_search(&hash(name)).is_ok()
    }

    /// The line on what has changed since `last`, unless either run may have left tests out. Where
    /// a command's flags are not known, more tests than before may only mean that it stopped later.
    pub(super) fn since(
        &self,
        last: &Self,
        names: &[Vec<u8>],
        knows_flags: bool,
    ) -> Option<Vec<u8>> {
        let has_its_tests = self.run == last.run || (self.run > last.run && knows_flags);
        if !has_its_tests || self.suites != last.suites {
            return None;
        }
        // Tests in two packages can have one name.
        let mut unmatched: HashMap<&str, usize> = HashMap::default();
        last.failed.iter().for_each(|hash| *unmatched.entry(hash).or_default() += 1);
        let is_new = |name: &&Vec<u8>| {
            let left = unmatched.get_mut(&*hash(name)).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_none()
        };
        let new: Vec<_> = names.iter().filter(is_new).collect();
        let still = names.len() - new.len();
        let counted = |count: usize, words: &str| {
            let ending = if count == 1 && words != "new" { "s" } else { "" };
            (count > 0).then(|| format!("{count} {words}{ending}"))
        };
        let parts = [
            counted(last.failed.len() - still, "no longer fail"),
            counted(still, "still fail"),
            counted(new.len(), "new"),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        let mut line = format!("[since the last run: {}", parts.join(", ")).into_bytes();
        let limit = line.len() + NAMES_BYTES;
        for (at, name) in new.into_iter().enumerate() {
            line.extend(if at == 0 { b": " } else { b"; " });
            if line.len() + name.len() > limit {
                line.extend(b"...");
                break;
            }
            line.extend(name);
        }
        (!parts.is_empty()).then(|| [&line, &b"]\n"[..]].concat())
    }
}
