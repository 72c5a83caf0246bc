//! The line-by-line form of the account, kept only for `filters explain` and `raw --only`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bstr::ByteSlice;
use derive_more::Display;

use super::lines::Lines;
use crate::language::library::Origin;
use crate::text::severity::{self, Severity};

#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
#[display(rename_all = "lowercase")]
pub(crate) enum Fate {
    /// Shown on a line of its own, perhaps reworded.
    Kept,
    /// Joined with other lines, or counted.
    Folded,
    /// Removed as noise, with no marker.
    Dropped,
    /// Left out in whole or in part, with a marker.
    Cut,
}

/// Why a line has its fate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    NoRule,
    Rule(Origin),
    Budget,
    /// The plain text was no longer than the compact form and its marker.
    Plain,
    /// It shows where an unfinished or failed run stopped.
    LastLines,
}

#[derive(Debug)]
pub(crate) struct TracedLine {
    pub(crate) text: Vec<u8>,
    pub(crate) fate: Fate,
    pub(crate) reason: Reason,
    /// What it becomes if the budget has room for it.
    if_shown: (Fate, Reason),
}

#[derive(Debug, Default)]
pub(crate) struct Trace {
    pub(crate) lines: Vec<TracedLine>,
    /// The input lines that belong to each failing test and each file.
    pub(crate) named: Vec<(Vec<u8>, Vec<Range<u64>>)>,
    /// Where each block of joined lines ends, by its first line.
    pub(crate) block_ends: BTreeMap<u64, u64>,
    /// Every rule that fitted a record.
    pub(crate) reached: BTreeSet<Origin>,
    /// The lines that the filter takes for the user's own text.
    pub(crate) values: BTreeSet<u64>,
}

impl Trace {
    /// The positions of the lines that belong to a failing test, a file or a folder.
    pub(crate) fn lines_of(&self, name: &[u8]) -> BTreeSet<usize> {
        // An index may give a name without its folder, or a folder for all that is in it.
        type Fits = fn(&[u8], &[u8]) -> bool;
        let fits: [Fits; 3] = [
            |known, name| known == name,
            |known, name| {
                known
                    .strip_suffix(name)
                    .is_some_and(|before| !before.last().is_some_and(is_name_part))
            },
            |known, name| known.contains_str(name),
        ];
        for fits in fits {
            let spans = self.named.iter().filter(|(known, _)| fits(known, name));
            let lines: BTreeSet<_> = spans
                .flat_map(|(_, spans)| spans.clone())
                .flatten()
                .map(|at| at as usize)
                .collect();
            if !lines.is_empty() {
                return lines;
            }
        }
        self.blocks_naming(name)
    }

    /// Where no filter has named anything: each line that holds the name, with the lines that
    /// are indented under it or, for a failure's title, that follow it up to the next.
    fn blocks_naming(&self, name: &[u8]) -> BTreeSet<usize> {
        const MAX_BLOCK_LINES: usize = 200;
        let indentation = |text: &[u8]| text.len() - text.trim_ascii_start().len();
        let mut found = BTreeSet::new();
        for (at, first) in
            self.lines.iter().enumerate().filter(|(_, line)| line.text.contains_str(name))
        {
            let is_title = severity::of(&first.text) == Severity::Failure;
            let belongs = |line: &&TracedLine| match severity::of(&line.text) {
                _ if line.text.trim_ascii().is_empty() => is_title,
                _ if indentation(&line.text) > indentation(&first.text) => true,
                Severity::Failure | Severity::Pass | Severity::LastWord => false,
                _ => is_title,
            };
            let length =
                self.lines[at + 1..].iter().take(MAX_BLOCK_LINES).take_while(belongs).count();
            found.extend(at..=at + length);
        }
        found
    }

    pub(crate) fn enter(&mut self, text: &[u8]) {
        let if_shown = (Fate::Kept, Reason::NoRule);
        self.lines.push(TracedLine {
            text: text.into(),
            fate: Fate::Cut,
            reason: Reason::Budget,
            if_shown,
        });
    }

    pub(crate) fn note(&mut self, lines: &Lines, fate: Fate, origin: Origin) {
        for number in lines.numbers() {
            let line = &mut self.lines[number as usize];
            let noted = (fate, Reason::Rule(origin));
            match fate {
                // The first rule that knew the line says the most about it.
                Fate::Kept if line.if_shown.1 != Reason::NoRule => {}
                Fate::Kept => line.if_shown = noted,
                Fate::Folded if line.if_shown.0 == Fate::Folded => {}
                Fate::Folded => line.if_shown = noted,
                Fate::Dropped | Fate::Cut => (line.fate, line.reason) = noted,
            }
        }
    }

    pub(crate) fn show(&mut self, lines: &Lines) {
        for number in lines.numbers() {
            let line = &mut self.lines[number as usize];
            (line.fate, line.reason) = line.if_shown;
        }
    }

    pub(crate) fn show_plain(&mut self, numbers: Range<u64>) {
        for line in &mut self.lines[numbers.start as usize..numbers.end as usize] {
            let is_untouched = line.if_shown.1 == Reason::NoRule && line.fate == Fate::Kept;
            line.reason = if is_untouched { Reason::NoRule } else { Reason::Plain };
            line.fate = Fate::Kept;
        }
    }

    pub(crate) fn restore(&mut self, number: u64) {
        let line = &mut self.lines[number as usize];
        (line.fate, line.reason) = (Fate::Kept, Reason::LastLines);
    }
}

fn is_name_part(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}
