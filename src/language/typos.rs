//! States and tags that a filter sets, that nothing reads, and that are nearly a name that is read.
//!
//! Being unread is no fault by itself: a tag keeps a record from later stages, and a state ends another.

use std::collections::BTreeSet;

use toml::de::DeTable;

use super::library::{Library, Source};
use super::lint::{TAG_KEYS, strings, tables_of};
use super::load;

/// A warning for each such name in the filter's own file, unless it is listed under `unread`.
pub(crate) fn warnings(source: &Source, library: &Library) -> Vec<String> {
    let steps = load::steps(source, library, None).unwrap_or_default();
    let read = |tables: &mut dyn Iterator<Item = &DeTable>, keys: &[&str]| -> BTreeSet<String> {
        let names = tables.flat_map(|table| strings(table, keys));
        names.map(|name| name.into_inner().to_owned()).collect()
    };
    let document = DeTable::parse(source.keys()).ok();
    let meant = read(&mut document.iter().map(|document| document.get_ref()), &["unread"]);
    let tags = read(&mut steps.iter().flat_map(tables_of), &TAG_KEYS);
    let mut warnings = Vec::new();
    for step in steps.iter().filter(|step| std::ptr::eq(step.source, source)) {
        let mut states = read(&mut tables_of(step), &["in", "running", "values"]);
        states.insert("start".into());
        for (key, kind, read) in [("goto", "state", &states), ("tag", "tag", &tags)] {
            for name in tables_of(step).flat_map(|table| strings(table, &[key])) {
                let (origin, name) = (library.origin(source, name.span().start), name.into_inner());
                let is_near =
                    |known: &&String| 3 * strsim::damerau_levenshtein(known, name) <= name.len();
                let is_fine = read.contains(name) || meant.contains(name);
                warnings.extend(read.iter().find(is_near).filter(|_| !is_fine).map(|known| {
                    let place = library.locate(origin);
                    format!("{place}: nothing reads the {kind} `{name}`; is `{known}` meant?")
                }));
            }
        }
    }
    warnings
}
