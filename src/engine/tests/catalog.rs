//! The built-in filters as a whole.

use std::collections::{BTreeMap, BTreeSet};

use super::*;

#[test]
fn every_filter_is_sound() {
    let library = Library::default();
    let faults = library.sources().filter_map(|source| check(source, &library).err());
    assert_eq!(faults.map(|fault| format!("{fault:#}")).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_state_or_tag_looks_mistyped() {
    let library = Library::default();
    let warnings = library.sources().flat_map(|source| typos::warnings(source, &library));
    assert_eq!(warnings.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_rule_is_reached_by_a_case() {
    let library = Library::default();
    let mut unreached = BTreeSet::new();
    for source in library.sources() {
        for step in load::steps(source, &library, None).unwrap() {
            let rules =
                step.keys.get_ref().get("rules").and_then(|rules| rules.get_ref().as_array());
            let offsets = rules.into_iter().flatten().map(|rule| rule.span().start);
            unreached.extend(offsets.map(|offset| library.origin(step.source, offset)));
        }
    }
    for Recorded { case, setup, .. } in Recorded::all() {
        let reached = trace(&setup, &case.input, case.status).reached;
        unreached.retain(|origin| !reached.contains(origin));
    }
    let places: Vec<_> = unreached.into_iter().map(|origin| library.locate(origin)).collect();
    assert!(places.is_empty(), "no case reaches {} rules: {}", places.len(), places.join(" "));
}

#[test]
fn every_filter_has_a_case_and_beats_the_generic_one() {
    // The generic filter would detect many tools, so the rival is its last stage alone.
    let rival = custom("[[stage]]\ndo = 'dedup'");
    let mut totals = BTreeMap::<String, (usize, usize)>::new();
    for Recorded { case, setup, .. } in Recorded::all() {
        let rival = Setup { library: rival.library.clone(), filter: "own".into(), ..setup.clone() };
        let total = totals.entry(setup.filter).or_default();
        *total = (total.0 + case.output.len(), total.1 + replay(&rival, &case.input, None).len());
    }
    let library = Library::default();
    let has_rules =
        |source: &&Source| source.commands().next().is_some() && source.text.contains("do = ");
    let idle = library
        .sources()
        .filter(has_rules)
        .filter(|source| totals.get(&*source.name).is_none_or(|(own, rival)| own >= rival));
    assert_eq!(idle.map(|source| &*source.name).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_line_of_a_filter_passes_120_columns() {
    let library = Library::default();
    let is_wide = |source: &&Source| source.text.lines().any(|line| line.chars().count() > 120);
    let wide: Vec<_> = library.sources().filter(is_wide).map(|source| &*source.name).collect();
    assert_eq!(wide, [""; 0]);
}
