//! Lines of the user's own that resemble a tool's noise, or its sign, are shown or marked.

use std::collections::BTreeSet;

use proptest::strategy::ValueTree;

use super::*;
use crate::engine::account::explain::{Fate, Reason};
use crate::language::lint::{ORDINARY_LINES, strings, tables_of};

/// Some lines that the pattern matches.
fn samples(pattern: &str, count: usize) -> Vec<String> {
    // The generator knows no anchors, and would pick `\w` and `.` from all of Unicode.
    let anchors = regex::Regex::new(r"(\[(?:\\.|[^\]])*\]|\\[^b])|[$^]|\\b").unwrap();
    let source = format!("(?-u){}", anchors.replace_all(pattern, "$1"));
    let strategy = prop::string::bytes_regex(&source).expect(pattern);
    let (mut runner, regex) = (runner(1, 1), pattern::compile(pattern).unwrap());
    let printable =
        |byte: u8| if byte == b'\t' || byte >= b' ' && byte != 0x7f { byte } else { b'x' };
    let generated = (0..4 * count).map(|_| strategy.new_tree(&mut runner).unwrap().current());
    let lines = generated.map(|bytes| {
        let text = bytes.into_iter().map(printable).collect::<Vec<_>>();
        text.to_str_lossy().replace(char::REPLACEMENT_CHARACTER, "x")
    });
    lines.filter(|line| regex.is_match(line.as_bytes())).take(count).collect()
}

/// The patterns of the rules that remove a line unannounced, in the filter and those that it uses.
fn silent_patterns(source: &Source, library: &Library) -> Vec<String> {
    let steps = load::steps(source, library, None).unwrap();
    let is_silent =
        |table: &&toml::de::DeTable| table.contains_key("drop") || table.contains_key("counted");
    let rules = steps.iter().flat_map(tables_of).filter(is_silent);
    rules.flat_map(|rule| strings(rule, &["re"])).map(|source| source.into_inner().into()).collect()
}

#[test]
fn after_any_sign_a_script_loses_no_words_unannounced() {
    let library = Library::default();
    let mut losses = BTreeSet::new();
    for (sign, filter) in library.signs() {
        let patterns = silent_patterns(library.named(filter).unwrap(), &library);
        let lines =
            samples(sign, 1).into_iter().chain(patterns.iter().flat_map(|noise| samples(noise, 2)));
        let input: String = lines.map(|line| line + "\n").collect();
        for line in trace(&setup("./deploy.sh"), &input, Some(0)).lines {
            let Reason::Rule(origin) = line.reason else { continue };
            let place = library.locate(origin);
            // A script's filter has a few rules of its own, which are no guess.
            let is_own = ["ci-log.", "crashes."].iter().any(|own| place.starts_with(own));
            if line.fate == Fate::Dropped
                && words(&line.text).next().is_some()
                && !is_own
                && origin != Origin::TERMINAL
            {
                losses.insert(format!("{place} after {sign}"));
            }
        }
    }
    assert!(losses.is_empty(), "{losses:#?}");
}

fn is_plain_word(word: &str) -> bool {
    word.len() > 2 && word.trim_end_matches(':').bytes().all(|byte| byte.is_ascii_alphabetic())
}

/// The user's code is known to be printing wherever a case has a line that no rule knows.
#[test]
fn where_user_code_prints_a_line_that_starts_like_noise_is_shown_or_marked() {
    let library = Library::default();
    let endings: Vec<_> = ORDINARY_LINES.lines().filter(|line| line.contains(' ')).collect();
    let mut losses = BTreeSet::new();
    let mut lookalikes = std::collections::BTreeMap::<String, Vec<String>>::new();
    for recorded in Recorded::all().filter(|recorded| recorded.setup.purpose == Purpose::Build) {
        let Recorded { case, setup, name } = &recorded;
        let lookalikes = lookalikes.entry(setup.filter.clone()).or_insert_with(|| {
            let patterns = silent_patterns(library.named(&setup.filter).unwrap(), &library);
            let noise = patterns.iter().flat_map(|noise| samples(noise, 3));
            let starts = noise.filter_map(|line| {
                let first = line.split_whitespace().next().filter(|word| is_plain_word(word))?;
                Some(line[..line.find(first)? + first.len()].to_owned())
            });
            let starts = BTreeSet::from_iter(starts).into_iter().zip(endings.iter().cycle());
            starts.map(|(start, ending)| format!("{start} {}\n", ending.trim())).collect()
        });
        let mut lines = recorded.lines();
        let traced = trace(setup, lines.concat(), case.status).lines;
        let is_users =
            |at: &usize| traced[*at].reason == Reason::NoRule && traced[*at].text.len() > 8;
        let Some(at) = (0..traced.len().saturating_sub(1)).find(is_users) else { continue };
        lines.splice(at..at, lookalikes.iter().map(|line| line.clone().into_bytes()));
        let traced = trace(setup, lines.concat(), case.status).lines;
        for line in traced.iter().skip(at).take(lookalikes.len()) {
            if let (Fate::Dropped, Reason::Rule(origin)) = (line.fate, line.reason) {
                losses.insert(format!(
                    "{} drops {:?} in {name}",
                    library.locate(origin),
                    line.text.as_bstr()
                ));
            }
        }
    }
    assert!(losses.is_empty(), "{}", Vec::from_iter(losses).join("\n"));
}

#[test]
fn every_drop_rule_fits_a_whole_line() {
    let library = Library::default();
    let patterns = library.sources().flat_map(|source| silent_patterns(source, &library));
    let is_whole = |pattern: &str| {
        let ends = |text: &str| text.trim_end().trim_end_matches(')').ends_with('$');
        pattern.trim_start_matches("(?x)").trim_start().trim_start_matches("(?:").starts_with('^')
            && ends(pattern)
    };
    let partial: BTreeSet<_> = patterns.filter(|pattern| !is_whole(pattern)).collect();
    assert!(partial.is_empty(), "{partial:#?}");
}

/// `^Compiling .*$` fits a whole line only in form.
#[test]
fn a_drop_rule_that_ends_in_any_text_has_a_state_or_a_key() {
    let library = Library::default();
    let ends_open = pattern::compile(r"[^\\]\.[*+]\$$").unwrap();
    let mut open = BTreeSet::new();
    for source in library.sources() {
        let steps = load::steps(source, &library, None).unwrap();
        // A stage with `on` gets only lines that an earlier rule has placed.
        let first = steps.iter().filter(|step| step.keys.get_ref().get("on").is_none());
        for rule in first.flat_map(tables_of) {
            let has = |keys: &[&str]| keys.iter().any(|&key| rule.contains_key(key));
            if has(&["drop", "counted"]) && !has(&["in", "marked", "same", "equal"]) {
                let patterns =
                    strings(rule, &["re"]).into_iter().map(|it| it.into_inner().to_owned());
                open.extend(patterns.filter(|it| ends_open.is_match(it.as_bytes())));
            }
        }
    }
    assert!(open.is_empty(), "{open:#?}");
}

#[test]
fn no_ordinary_line_is_a_sign() {
    let library = Library::default();
    for (sign, filter) in library.signs() {
        let regex = pattern::compile(sign).unwrap();
        let taken = ORDINARY_LINES.lines().find(|line| regex.is_match(line.as_bytes()));
        assert_eq!(taken, None, "{filter}");
    }
}

#[test]
fn an_unknown_line_survives_every_filter_anywhere() {
    let unknown = prop::sample::select(
        &[
            "error: the flux reservoir ran dry at valve 17",
            "Flux reservoir 17 is half full, says the valve.",
        ][..],
    );
    let values = |_: &Recorded| (any::<prop::sample::Index>(), unknown.clone());
    for_every_case(3, values, |recorded, (at, line)| {
        let mut lines = recorded.lines();
        lines.insert(at.index(lines.len() + 1), format!("{line}\n").into());
        let output = replay(&recorded.setup, lines.concat(), recorded.case.status);
        let is_shown = words(line.as_bytes()).all(|word| output.contains_str(word));
        // An error is cut only by the budget.
        let may_be_cut = !line.starts_with("error") || output.len() > recorded.setup.budget / 2;
        prop_assert!(is_shown || (may_be_cut && has_marker(&output)), "{output}");
        Ok(())
    });
}
