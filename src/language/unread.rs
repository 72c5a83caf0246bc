//! States and tags that a filter sets and nothing reads, which is how a typo in one shows.
//!
//! Some are meant: a tag keeps a record from later stages, and a state ends another. A filter
//! lists those under `unread`.

use std::collections::BTreeSet;

use toml::de::DeTable;

use super::library::{Library, Source};
use super::lint::{TAG_KEYS, strings, tables_of};
use super::load;
use crate::language::library::Origin;

pub(crate) struct SetName {
    pub(crate) origin: Origin,
    /// `None` if it is read, or is listed under `unread`.
    pub(crate) warning: Option<String>,
    /// Whether it is nearly a name that is read.
    pub(crate) is_likely_typo: bool,
}

/// Every state and tag that the filter, or one that it uses, sets.
pub(crate) fn set_names(source: &Source, library: &Library) -> Vec<SetName> {
    let steps = load::steps(source, library, None).unwrap_or_default();
    let read = |tables: &mut dyn Iterator<Item = &DeTable>, keys: &[&str]| -> BTreeSet<String> {
        let names = tables.flat_map(|table| strings(table, keys));
        names.map(|name| name.into_inner().to_owned()).collect()
    };
    let mut tags = read(&mut steps.iter().flat_map(tables_of), &TAG_KEYS);
    tags.insert(String::new());
    let mut names = Vec::new();
    for step in &steps {
        let mut states = read(&mut tables_of(step), &["in", "running"]);
        states.insert("start".into());
        let document = DeTable::parse(&step.source.text).ok();
        let meant = read(&mut document.iter().map(|document| document.get_ref()), &["unread"]);
        for (key, kind, read) in [("goto", "state", &states), ("tag", "tag", &tags)] {
            for name in tables_of(step).flat_map(|table| strings(table, &[key])) {
                let (origin, name) =
                    (library.origin(step.source, name.span().start), name.into_inner());
                let is_near =
                    |known: &&String| 3 * strsim::damerau_levenshtein(known, name) <= name.len();
                let near = read.iter().find(is_near);
                let advice = near
                    .map_or("list it under `unread` if that is meant".into(), |known| {
                        format!("is `{known}` meant?")
                    });
                let warning = (!read.contains(name) && !meant.contains(name)).then(|| {
                    format!(
                        "{}: nothing reads the {kind} `{name}`; {advice}",
                        library.locate(origin)
                    )
                });
                names.push(SetName { origin, is_likely_typo: near.is_some(), warning });
            }
        }
    }
    names
}

/// The warnings for a custom filter's own file.
pub(crate) fn warnings(source: &Source, library: &Library, only_likely_typos: bool) -> Vec<String> {
    // A list that is only spliced in relies on its users' stages.
    if source.path.is_none() || source.commands().next().is_none() {
        return Vec::new();
    }
    let own = library.origin(source, 0).source;
    let is_wanted =
        |name: &SetName| name.origin.source == own && (name.is_likely_typo || !only_likely_typos);
    set_names(source, library)
        .into_iter()
        .filter(is_wanted)
        .filter_map(|name| name.warning)
        .collect()
}
