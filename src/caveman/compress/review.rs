//! Sorting a model's reply into what is safe, what the user must judge, and what is not used. Pure.
//!
//! The result is the original with some passages replaced, so whatever the reply left out stays,
//! and whatever it added is not used.

use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};

use super::markdown::{Block, Passage, Section, sections};
use super::meaning;
use super::words::{Stems, stems};

/// Bounds the table in which a section's passages are paired.
const MAX_PAIRS: usize = 4_000_000;

#[derive(Debug, Deserialize, Serialize)]
pub(crate) struct Rewrite {
    original: String,
    /// In the order of the file.
    changes: Vec<Change>,
    /// The parts of the reply that were not used, and why.
    #[serde(skip)]
    pub(crate) rejected: Vec<String>,
}

#[derive(Debug, Deserialize, Serialize)]
struct Change {
    range: Range<usize>,
    text: String,
    /// It does more than leave out filler, so it needs the user's word.
    is_proposal: bool,
    is_applied: bool,
}

/// A change that waits for the user's word.
pub(crate) struct Proposal<'a> {
    /// From 1. It stays the same when others are accepted.
    pub(crate) number: usize,
    pub(crate) old: &'a str,
    pub(crate) new: &'a str,
}

/// Fails if the reply changed a block, or if nothing of it can be used.
pub(super) fn review(original: &str, reply: &str) -> Result<Rewrite> {
    let (old, new) = (sections(original), sections(reply));
    ensure!(new.iter().any(|section| !section.passages.is_empty()), "it has no prose");
    check_blocks(&old, &new)?;
    let mut rewrite = Rewrite { original: original.into(), changes: vec![], rejected: vec![] };
    for (old, new) in old.iter().zip(&new) {
        rewrite.take_section(&old.passages, &new.passages)?;
    }
    if rewrite.changes.is_empty() {
        bail!("{}", rewrite.rejected.first().map_or("it is not shorter", String::as_str));
    }
    rewrite.text()?;
    Ok(rewrite)
}

fn check_blocks(old: &[Section], new: &[Section]) -> Result<()> {
    let name = |Block { kind, source }| format!("{kind} {}", first_line(source));
    for (old, new) in old.iter().zip(new) {
        match (old.block, new.block) {
            (Some(block), other) if other != old.block => bail!("it changed the {}", name(block)),
            (None, Some(block)) => bail!("it added the {}", name(block)),
            _ => {}
        }
    }
    Ok(())
}

impl Rewrite {
    fn take_section(&mut self, old: &[Passage], new: &[Passage]) -> Result<()> {
        let partners = pair(old, new)?;
        for (passage, partner) in old.iter().zip(&partners) {
            let partner =
                partner.map(|index| &new[index]).ok_or_else(|| anyhow!("it left this out"));
            match partner.and_then(|new| meaning::check(passage, new).map(|()| new.source)) {
                Ok(text) if text.len() < passage.source.replace('\r', "").len() => {
                    let is_applied = meaning::is_equal(passage.source, text);
                    let (range, text) = (passage.range.clone(), text.into());
                    self.changes.push(Change { range, text, is_proposal: !is_applied, is_applied });
                }
                Ok(_) => {}
                Err(fault) => {
                    let line = 1 + self.original[..passage.range.start].matches('\n').count();
                    self.rejected.push(format!("at line {line}, {fault}"));
                }
            }
        }
        for index in (0..new.len()).filter(|&index| !partners.contains(&Some(index))) {
            self.rejected.push(format!("it added \"{}\"", first_line(new[index].source)));
        }
        Ok(())
    }

    pub(crate) fn proposals(&self) -> impl Iterator<Item = Proposal<'_>> {
        let numbered = (1..).zip(self.changes.iter().filter(|change| change.is_proposal));
        numbered.filter(|(_, change)| !change.is_applied).map(|(number, change)| Proposal {
            number,
            old: &self.original[change.range.clone()],
            new: &change.text,
        })
    }

    pub(crate) fn accept(&mut self, number: usize) -> Result<()> {
        let mut numbered = (1..).zip(self.changes.iter_mut().filter(|change| change.is_proposal));
        let Some((_, change)) = numbered.find(|(own, _)| *own == number) else {
            bail!("there is no proposal {number}");
        };
        change.is_applied = true;
        Ok(())
    }

    /// The original with the safe changes and the accepted ones.
    pub(crate) fn text(&self) -> Result<String> {
        let first_line = self.original.split_inclusive('\n').next().unwrap_or("");
        let newline = if first_line.ends_with("\r\n") { "\r\n" } else { "\n" };
        let (mut text, mut copied) = (String::new(), 0);
        for change in self.changes.iter().filter(|change| change.is_applied) {
            text += &self.original[copied..change.range.start];
            text += &change.text.replace('\n', newline);
            copied = change.range.end;
        }
        text += &self.original[copied..];
        // In its new place, a passage could read as another kind of Markdown.
        let (old, new) = (sections(&self.original), sections(&text));
        check_blocks(&old, &new)?;
        let depths = |sections: &[Section]| -> Vec<usize> {
            sections.iter().flat_map(|it| &it.passages).map(|passage| passage.depth).collect()
        };
        ensure!(depths(&old) == depths(&new), "it changed the structure of a list");
        Ok(text)
    }
}

/// For each old passage, the index of its rewrite. Pairs keep their order and their depth, and
/// are chosen for the greatest total likeness.
fn pair(old: &[Passage], new: &[Passage]) -> Result<Vec<Option<usize>>> {
    ensure!(old.len() * new.len() <= MAX_PAIRS, "one heading has too many passages to compare");
    let [old_stems, new_stems]: [Vec<Stems>; 2] =
        [old, new].map(|passages| passages.iter().map(|it| stems(it.source)).collect());
    // `best[i][j]` is the total for `old[i..]` and `new[j..]`.
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    let score = |i: usize, j: usize| {
        if old[i].depth == new[j].depth { likeness(&old_stems[i], &new_stems[j]) } else { 0 }
    };
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            best[i][j] = (score(i, j) + best[i + 1][j + 1]).max(best[i + 1][j]).max(best[i][j + 1]);
        }
    }
    let (mut partners, mut i, mut j) = (vec![None; old.len()], 0, 0);
    while i < old.len() && j < new.len() {
        if score(i, j) > 0 && best[i][j] == score(i, j) + best[i + 1][j + 1] {
            partners[i] = Some(j);
            (i, j) = (i + 1, j + 1);
        } else if best[i][j] == best[i + 1][j] {
            i += 1;
        } else {
            j += 1;
        }
    }
    Ok(partners)
}

/// The percentage of their words that two passages share, or 0 if `new` is mostly other words.
fn likeness(old: &Stems, new: &Stems) -> usize {
    let shared = old.intersection(new).count();
    match (old.len(), new.len()) {
        (0, 0) => 100,
        _ if shared * 2 < new.len() => 0,
        (old, new) => (shared * 200).div_ceil(old + new),
    }
}

fn first_line(source: &str) -> String {
    source.lines().next().unwrap_or("").chars().take(60).collect()
}
