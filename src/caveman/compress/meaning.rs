//! Judging a shorter passage against its original. Pure.
//!
//! No list of harmful changes can be complete, so the lists here are of harmless ones.

use std::collections::HashSet;

use anyhow::{Result, bail, ensure};

use super::markdown::Passage;
use super::words::{Token, numbers, tokens};

/// May go wherever it stands.
const FILLER: &str = "a|an|the|please|kindly";
/// After these, "a" changes the sense or is a name.
const KEEPS_ARTICLE: &str = "few|little|and|or|is|to";
/// May go from the start of a sentence. Elsewhere it may be a condition: "when it is important to".
const OPENERS: &str = "you should|you need to|make sure to|make sure that you|make sure you|\
    be sure to|remember to|it is important to|it's important to|note that|keep in mind that|\
    basically,|please,";
/// May come before an opener.
const LEAD_INS: &str = "always|please|also|and|then";
/// The left may become the right.
const SWAPS: &str = "do not=don't|does not=doesn't|is not=isn't|are not=aren't|cannot=can't|\
    should not=shouldn't|it is=it's|you should not=don't|you should not=do not|\
    you must never=never|you must always=always|before you=before|after you=after|when you=when|\
    whenever you=whenever|in order to=to|prior to=before|in the event that=if|\
    due to the fact that=because|for example=e.g.|utilize=use|make use of=use|all of the=all|\
    is able to=can|are able to=can|two=2|three=3|four=4|five=5|six=6|seven=7|eight=8|nine=9|ten=10";
/// How many ways of reading a passage are tried, for each of its words.
const MAX_READINGS: usize = 8;

/// Fails if the rewrite may not even be proposed: it changes code, a path or a number.
pub(super) fn check(old: &Passage, new: &Passage) -> Result<()> {
    // What was said twice may be said once.
    if let Some(lost) = old.literals.iter().find(|literal| !new.literals.contains(literal)) {
        bail!("it lost the {} {}", lost.kind, lost.text);
    }
    for added in new.literals.iter().filter(|literal| !old.literals.contains(literal)) {
        let is_harmless = added.kind != "URL" && old.source.contains(&added.text);
        ensure!(is_harmless, "it added the {} {}", added.kind, added.text);
    }
    let (before, after) = (numbers(&old.prose), numbers(&new.prose));
    if let Some(lost) = before.iter().find(|number| !after.contains(number)) {
        bail!("it lost the number {lost}");
    }
    let mut in_order = before.iter();
    for number in &after {
        ensure!(before.contains(number), "it added the number {number}");
        ensure!(in_order.any(|other| other == number), "it moved the number {number}");
    }
    Ok(())
}

/// Whether `new` is `old` less filler and with equal swaps, every other word and sign in its order.
pub(super) fn is_equal(old: &str, new: &str) -> bool {
    let [old, new] = [old, new].map(|text| tokens(text.strip_suffix('.').unwrap_or(text)));
    let phrases = |list: &'static str| list.split('|').map(tokens).collect::<Vec<_>>();
    let [filler, keeps_article, openers, lead_ins] =
        [FILLER, KEEPS_ARTICLE, OPENERS, LEAD_INS].map(phrases);
    let swaps = SWAPS.split('|').filter_map(|swap| swap.split_once('='));
    let swaps: Vec<_> = swaps.map(|(from, to)| (tokens(from), tokens(to))).collect();
    let is_any = |list: &[Vec<Token>], text: &[Token]| list.iter().any(|it| starts_with(text, it));

    // Each is a place in both texts, up to which they say the same.
    let (mut pending, mut seen) = (vec![(0, 0)], HashSet::new());
    while let Some((i, j)) = pending.pop().filter(|_| seen.len() <= MAX_READINGS * old.len()) {
        let (rest, wanted) = (&old[i..], &new[j..]);
        if rest.is_empty() && wanted.is_empty() {
            return true;
        }
        let Some(word) = rest.first().filter(|_| seen.insert((i, j))) else { continue };
        let is_opening = wanted.first().is_some_and(|next| next.opens_sentence);
        if !word.is_quoted {
            // A capital inside a sentence is a name's, as in "plan A".
            let is_name = !word.opens_sentence && word.text.starts_with(char::is_uppercase);
            let has_noun = rest.get(1).is_some_and(|next| !next.is_stop())
                && !(word.text.eq_ignore_ascii_case("a") && is_any(&keeps_article, &rest[1..]));
            if is_any(&filler, rest) && has_noun && !is_name {
                pending.push((i + 1, j));
            }
            if is_opening
                || (j > 0 && new[j - 1].opens_sentence && is_any(&lead_ins, &new[j - 1..]))
            {
                let found = openers.iter().filter(|opener| starts_with(rest, opener));
                pending.extend(found.map(|opener| (i + opener.len(), j)));
            }
            let made = swaps
                .iter()
                .filter(|(from, to)| starts_with(rest, from) && starts_with(wanted, to));
            pending.extend(made.map(|(from, to)| (i + from.len(), j + to.len())));
        }
        let may_recase = is_opening && !word.is_quoted;
        let is_same =
            |next: &Token| next.text == word.text || (may_recase && next.is_recased(word));
        if wanted.first().is_some_and(is_same) {
            pending.push((i + 1, j + 1));
        }
    }
    false
}

fn starts_with(text: &[Token], phrase: &[Token]) -> bool {
    text.len() >= phrase.len()
        && text.iter().zip(phrase).all(|(word, listed)| word.is_recased(listed))
}
