//! No shortcut changes a result.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::*;
use crate::engine::stage::Interest;
use crate::language::lint::{strings, tables_of};
use crate::language::load::Context;
use crate::text::pattern::Pattern;
use crate::text::pattern_set::PatternSet;

/// Tries `test` on each filter's patterns, with lines of its cases that are damaged a little.
fn with_patterns<T: Fn(&[u8]) -> TestCaseResult>(test: impl Fn(&[&str]) -> T) {
    let library = Library::default();
    let mut lines_by_filter = BTreeMap::<String, Vec<Vec<u8>>>::new();
    for recorded in Recorded::all() {
        let lines =
            recorded.lines().into_iter().map(|line| line.trim_end_with(|end| end == '\n').into());
        lines_by_filter.entry(recorded.setup.filter.clone()).or_default().extend(lines);
    }
    for (filter, lines) in lines_by_filter {
        let steps = load::steps(library.named(&filter).unwrap(), &library, None).unwrap();
        let tables = steps.iter().flat_map(tables_of);
        let sources = tables.flat_map(|table| strings(table, &["re", "stamp", "name"]));
        let test = test(&sources.map(|source| source.into_inner()).collect::<Vec<_>>());
        let damaged = (prop::sample::select(lines), any::<prop::sample::Index>(), "(|.| )");
        let outcome = runner(30, 1).run(&damaged, |(mut line, at, inserted)| {
            let at = at.index(line.len() + 1);
            line.splice(at..at, inserted.bytes());
            test(&line)
        });
        outcome.unwrap();
    }
}

#[test]
fn a_set_finds_the_patterns_that_match_one_by_one() {
    with_patterns(|sources| {
        let regexes: Vec<_> = sources.iter().map(|it| pattern::compile(it).unwrap()).collect();
        let patterns: Vec<Pattern> = sources.iter().map(|&it| it.to_owned().into()).collect();
        let set = RefCell::new(PatternSet::default());
        for _ in 0..pattern_set::BULK_LINES {
            set.borrow_mut().candidates(b"", patterns.iter().map(Some));
        }
        move |line: &[u8]| {
            let found: Vec<_> = set.borrow_mut().matching(line, &patterns).collect();
            let expected = (0..regexes.len()).filter(|&at| regexes[at].is_match(line));
            prop_assert_eq!(found, expected.collect::<Vec<_>>());
            Ok(())
        }
    });
}

#[test]
fn a_pattern_finds_the_same_before_and_after_much_use() {
    with_patterns(|sources| {
        let both = |source: &&str| {
            let pattern = || Pattern::from((*source).to_owned());
            (pattern::compile(source).unwrap(), [pattern(), pattern().warmed()])
        };
        let patterns: Vec<_> = sources.iter().map(both).collect();
        move |line: &[u8]| {
            for (regex, forms) in &patterns {
                let expected = regex.captures(line);
                let prefix = regex.find(line).filter(|it| it.start() == 0).map(|it| it.end());
                for pattern in forms {
                    prop_assert_eq!(pattern.is_match(line), expected.is_some(), "{}", regex);
                    prop_assert_eq!(pattern.prefix_length(line), prefix, "{}", regex);
                    for &(number, _) in pattern.names() {
                        let found = pattern.groups(line).and_then(|groups| groups.span(number));
                        let group = expected.as_ref().and_then(|groups| groups.get(number));
                        prop_assert_eq!(found, group.map(|it| it.range()), "{}", regex);
                    }
                }
            }
            Ok(())
        }
    });
}

#[test]
fn groups_are_found_in_a_text_too_long_to_backtrack_over() {
    let pattern = Pattern::from(r"(?<middle>b+.*?)c+$".to_owned());
    let text = ["a".repeat(400_000), "bb-cc".into()].concat();
    assert_eq!(pattern.groups(text.as_bytes()).unwrap().span(1), Some(400_000..400_003));
}

#[test]
fn a_stage_only_passes_on_what_it_has_no_interest_in() {
    let seen = |it: &Record| (it.text.clone(), it.tag, it.span.clone(), it.role.priority);
    let mut skippable = 0;
    for recorded in Recorded::all() {
        let Setup { library, filter, args, .. } = recorded.setup.clone();
        let context = Context { library: library.clone(), args: Some(args), keeps_all: false };
        let steps = load::steps(library.named(&filter).unwrap(), &library, Some(&context));
        let line = |(number, line): (u64, Vec<u8>)| Record::line(number, line.trim_end().into());
        let records = (0..).zip(recorded.lines()).map(line).collect();
        let mut out = Output { records, ..Output::default() };
        for step in steps.unwrap() {
            let mut stage = pipeline::build(step, &context).unwrap();
            for record in std::mem::take(&mut out.records) {
                let is_skipped = !stage.interest().meets(Interest::of(&record));
                let (expected, first) = (seen(&record), out.records.len());
                stage.push(record, &mut out);
                if is_skipped {
                    let passed: Vec<_> = out.records[first..].iter().map(seen).collect();
                    assert_eq!(passed, [expected], "{}", recorded.name);
                    skippable += 1;
                }
            }
            stage.finish(&mut out);
        }
    }
    assert!(skippable > 1000);
}
