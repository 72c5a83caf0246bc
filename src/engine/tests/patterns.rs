//! The literal check and the set find what each regex would by itself.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::*;
use crate::language::lint::{strings, tables_of};
use crate::text::pattern::Pattern;
use crate::text::pattern_set::PatternSet;

#[test]
fn patterns_match_as_their_regexes_do_alone_and_in_a_set() {
    let library = Library::default();
    let mut lines_by_filter = BTreeMap::<String, Vec<Vec<u8>>>::new();
    for recorded in Recorded::all() {
        let lines = recorded.lines().into_iter().map(|line| line[..line.len() - 1].into());
        lines_by_filter.entry(recorded.setup.filter).or_default().extend(lines);
    }
    for (filter, lines) in lines_by_filter {
        let steps = load::steps(library.named(&filter).unwrap(), &library, None).unwrap();
        let tables = steps.iter().flat_map(tables_of);
        let sources = tables.flat_map(|table| strings(table, &["re", "stamp", "name"]));
        let (regexes, patterns): (Vec<_>, Vec<Pattern>) = sources
            .map(|it| (pattern::compile(it.get_ref()).unwrap(), it.into_inner().to_owned().into()))
            .unzip();
        let set = RefCell::new(PatternSet::default());
        let first = |line: &[u8], from: usize| {
            set.borrow_mut().first(line, &patterns, |it| Some(it), |at| at >= from)
        };
        for _ in 0..1000 {
            first(b"", usize::MAX);
        }
        let damaged = (prop::sample::select(lines), any::<prop::sample::Index>(), "(|.| )");
        let outcome = runner(30, 1).run(&damaged, |(mut line, at, inserted)| {
            let at = at.index(line.len() + 1);
            line.splice(at..at, inserted.bytes());
            let expected =
                Vec::from_iter((0..regexes.len()).filter(|&at| regexes[at].is_match(&line)));
            let alone = (0..patterns.len()).filter(|&at| patterns[at].is_match(&line));
            let together = std::iter::successors(first(&line, 0), |at| first(&line, at + 1));
            prop_assert_eq!(&Vec::from_iter(alone), &expected);
            prop_assert_eq!(&Vec::from_iter(together), &expected);
            Ok(())
        });
        outcome.unwrap();
    }
}

#[test]
fn groups_are_found_in_a_text_too_long_to_backtrack_over() {
    let pattern = Pattern::from(r"(?<middle>b+.*?)c+$".to_owned());
    let text = ["a".repeat(400_000), "bb-cc".into()].concat();
    assert_eq!(pattern.groups(text.as_bytes())[0].1, b"bb-");
}
