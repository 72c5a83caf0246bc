//! Named parts of regular expressions: `%{name}` stands for an entry of the `[fragments]` table in
//! the same file, in the filter that it extends, or else in the filter named `fragments`.

use std::cell::OnceCell;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::library::{Library, Source};
use crate::sys::toml_file::Fault;

/// No valid regex has this before a letter, so released filters keep their meaning.
pub(crate) const OPENING: &str = "%{";
const PATTERN_KEYS: [&str; 3] = ["re", "stamp", "name"];
const TABLE: &str = "fragments";
/// An end to fragments that name each other.
const MAX_USES: usize = 100;

struct Fragments<'a> {
    own: &'a DeTable<'a>,
    source: &'a Source,
    library: &'a Library,
    others: OnceCell<Vec<DeTable<'a>>>,
}

/// Expands the fragments in every pattern under `stages`. `document` is the rest of their file.
pub(crate) fn expand(
    stages: &mut Spanned<DeValue>,
    document: &DeTable,
    source: &Source,
    library: &Library,
) -> Result<(), Fault> {
    Fragments { own: document, source, library, others: OnceCell::new() }.walk(stages, false)
}

impl Fragments<'_> {
    fn walk(&self, value: &mut Spanned<DeValue>, is_pattern: bool) -> Result<(), Fault> {
        let span = value.span();
        match value.get_mut() {
            DeValue::String(text) if is_pattern && text.contains(OPENING) => {
                *text = self.expanded(text).map_err(|cause| Fault::new(span, cause))?.into();
            }
            DeValue::Array(items) => {
                for item in items.iter_mut() {
                    self.walk(item, is_pattern)?;
                }
            }
            DeValue::Table(table) => {
                for (key, item) in table.iter_mut() {
                    self.walk(item, PATTERN_KEYS.contains(&key.get_ref().as_ref()))?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn expanded(&self, pattern: &str) -> Result<String, String> {
        let mut pattern = pattern.to_owned();
        for _ in 0..MAX_USES {
            let used = pattern.match_indices(OPENING).find_map(|(at, _)| {
                let (name, _) = pattern[at + OPENING.len()..].split_once('}')?;
                name.starts_with(|first: char| first.is_ascii_alphabetic()).then_some((at, name))
            });
            let Some((at, name)) = used else { return Ok(pattern) };
            let text = self.named(name).ok_or(format!("no fragment is named `{name}`"))?;
            pattern.replace_range(at..at + OPENING.len() + name.len() + 1, &format!("(?:{text})"));
        }
        Err("too many fragments: do two of them name each other?".into())
    }

    fn named(&self, name: &str) -> Option<&str> {
        fn find<'a>(document: &'a DeTable, name: &str) -> Option<&'a str> {
            document.get(TABLE)?.get_ref().get(name)?.get_ref().as_str()
        }
        let others = || {
            let extended = self.library.used_by(self.source, &self.source.name);
            let sources = extended.into_iter().chain(self.library.named(TABLE));
            sources
                .filter_map(|source| Some(DeTable::parse(source.keys()).ok()?.into_inner()))
                .collect()
        };
        find(self.own, name)
            .or_else(|| self.others.get_or_init(others).iter().find_map(|other| find(other, name)))
    }
}
