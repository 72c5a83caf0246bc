//! A small change to the user's text changes the compact text, or lies in what a marker gives back.

use std::fmt::Debug;
use std::ops::Range;

use bstr::ByteVec;
use prop::sample::Select;

use super::*;
use crate::engine::account::explain::Fate;

#[derive(Clone, Debug)]
enum Change {
    EmptyLine,
    DoubledSpace,
    Swap,
    Character,
    /// A line that the tool prints elsewhere in this case.
    Lookalike(BString),
}

/// What two lines start with, such as indentation, pytest's `E` or a task's name.
fn margin<'a>(line: &'a [u8], next: &[u8]) -> &'a [u8] {
    let shared = line.iter().zip(next).take_while(|(a, b)| a == b).count();
    &line[..line[..shared].rfind_byteset(b" \t").map_or(0, |at| at + 1)]
}

/// Changes the value that has these two lines, and says which lines now differ.
fn change(lines: &mut Vec<Vec<u8>>, at: usize, how: Change) -> Option<Range<usize>> {
    let margin = margin(&lines[at], &lines[at + 1]).to_vec();
    let space = lines[at].rfind_byte(b' ').filter(|&it| it > margin.len());
    let end = lines[at].len() - 1;
    match how {
        Change::EmptyLine => lines.insert(at + 1, [&margin[..], b"\n"].concat()),
        // The user's text is inside an event of `go test -json`, and so cannot be an event itself.
        Change::Lookalike(_) if lines[at].starts_with(br#"{"Time":"#) => return None,
        Change::Lookalike(line) => lines.insert(at + 1, [&margin[..], &line, b"\n"].concat()),
        Change::Swap if lines[at] != lines[at + 1] => lines.swap(at, at + 1),
        Change::DoubledSpace => lines[at].insert(space?, b' '),
        Change::Character => lines[at].insert(end, b'7'),
        _ => return None,
    }
    Some(at..at + 2)
}

fn without_markers(output: &[u8]) -> BString {
    output.lines_with_terminator().filter(|line| !has_marker(line)).flatten().copied().collect()
}

/// Whether a reader can tell the changed lines from the recorded ones, or is told of a cut there.
fn shows(recorded: &Recorded, lines: &[Vec<u8>], changed: Range<usize>) -> bool {
    let Recorded { setup, case, .. } = recorded;
    let text = |lines: &[Vec<u8>]| without_markers(&replay(setup, lines.concat(), case.status));
    let is_cut = || {
        let traced = trace(setup, lines.concat(), case.status).lines;
        traced[changed].iter().any(|line| line.fate == Fate::Cut)
    };
    text(lines) != text(&recorded.lines()) || is_cut()
}

/// One of the items, if there are any.
fn any_of<T: Clone + Debug + 'static>(items: impl Iterator<Item = T>) -> Select<Option<T>> {
    let items = Vec::from_iter(items.map(Some));
    prop::sample::select(if items.is_empty() { vec![None] } else { items })
}

#[test]
fn a_changed_value_shows() {
    let changes = |recorded: &Recorded| {
        let Trace { lines, values, .. } = trace(&recorded.setup, recorded.lines().concat(), None);
        let has_text = |at: usize| !lines[at].text.trim_ascii().is_empty();
        let is_value = |at: usize| {
            values.contains(&(at as u64)) && has_text(at) && lines[at].fate != Fate::Cut
        };
        let noise = (0..lines.len()).filter(|&at| has_text(at) && lines[at].fate != Fate::Kept);
        let small = [Change::EmptyLine, Change::DoubledSpace, Change::Swap, Change::Character];
        let lookalikes = noise.map(|at| Change::Lookalike(lines[at].text.clone().into()));
        let places = (0..lines.len()).filter(|&at| is_value(at) && is_value(at + 1));
        (any_of(places), any_of(small.into_iter()).prop_union(any_of(lookalikes)))
    };
    for_every_case(6, changes, |recorded, (at, how)| {
        let mut lines = recorded.lines();
        if let Some(changed) = at.zip(how).and_then(|(at, how)| change(&mut lines, at, how)) {
            let text = BString::from(lines[changed.clone()].concat());
            prop_assert!(shows(recorded, &lines, changed), "lost in {text:?}");
        }
        Ok(())
    });
}

/// A case's facts hold the user's names, whatever its filter takes them for.
#[test]
fn a_fact_with_another_name_in_it_shows() {
    let changes = |recorded: &Recorded| {
        let lines = trace(&recorded.setup, recorded.lines().concat(), None).lines;
        let ends_of_names = recorded.case.keep.iter().filter_map(|fact| {
            let name =
                words(fact.as_bytes()).filter(|word| word[0].is_ascii_alphabetic()).last()?;
            let shown = lines.iter().enumerate().filter(|(_, line)| line.fate != Fate::Dropped);
            let mut holders = shown.filter(|(_, line)| line.text.contains_str(fact));
            let (at, line) = holders.next().filter(|_| holders.next().is_none())?;
            Some((at, line.text.find(fact)? + fact.as_bytes().rfind(name)? + name.len()))
        });
        (any_of(ends_of_names), prop::sample::select(&["7", "-12:30:01", " copy", "  2"][..]))
    };
    for_every_case(1, changes, |recorded, (place, ending)| {
        let (Some((at, end)), mut lines) = (place, recorded.lines()) else { return Ok(()) };
        lines[at].insert_str(end, ending);
        prop_assert!(shows(recorded, &lines, at..at + 1), "lost in {:?}", lines[at].as_bstr());
        Ok(())
    });
}

#[test]
fn every_test_runner_says_where_its_values_are() {
    let library = Library::default();
    let is_runner =
        |source: &&Source| source.text.contains("totals = ") || source.text.contains("totals.run");
    let without = library.sources().filter(is_runner).filter(|it| !it.text.contains("\nvalues = "));
    assert_eq!(without.map(|source| &*source.name).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_stage_changes_a_value_unannounced() {
    let rule = |rule: &str| format!("do = 'match'\nrules = [{{ re = '^x .+$', {rule} }}]");
    for stage in [
        rule("drop = true, goto = 'other'"),
        rule("counted = true, goto = 'other'"),
        rule("text = '{text|squeeze}'"),
        "do = 'dedup'".into(),
        "do = 'abridge'".into(),
        "do = 'count'\non = ''\nfew = 1\ntext = '{count} lines'".into(),
        "do = 'group'\nitem = '{text}'\ntext = '{items}'".into(),
        "do = 'fold'\nstart = ''\nmore = ''\njoin = ' '".into(),
    ] {
        let filter =
            format!("[[stage]]\ndo = 'match'\nvalues = 'start'\nrules = []\n[[stage]]\n{stage}");
        let traced = trace(&custom(&filter), format!("x {:>60}\n", 1).repeat(9), Some(0));
        let output = replay(&custom(&filter), format!("x {:>60}\n", 1).repeat(9), Some(0));
        let whole = output.lines().filter(|line| line.len() == 62).count();
        let cut = traced.lines.iter().filter(|line| line.fate == Fate::Cut).count();
        assert_eq!(whole + cut, 9, "{stage}\n{output}");
    }
}

#[test]
fn only_the_empty_line_before_the_end_of_a_value_is_the_tools() {
    let setup = custom(
        "[[stage]]\ndo = 'match'\nvalues = 'value'\nrules = [
          { re = '^(end)?$', in = 'start', drop = true },
          { re = '^got:$', goto = 'value' },
          { re = '^end$', drop = true, goto = 'start' },
          { re = '^noise$', drop = true },
        ]",
    );
    let output = replay(&setup, "\nnoise\ngot:\n\na\nnoise\n\n\nend\n\nnoise\n", Some(0));
    assert_eq!(output, "got:\n\na\nnoise\n\n");
}
