//! A record's named values.

use std::cell::OnceCell;
use std::rc::Rc;

use smallvec::SmallVec;

use crate::text::name::Name;
use crate::text::pattern::{Groups, Pattern};

/// Behind a pointer, because most records have none or share those that a rule has remembered.
#[derive(Default)]
pub(crate) struct Fields(Option<Rc<FieldList>>);

/// Of several with one name, the first counts.
type FieldList = SmallVec<[Field; 2]>;

#[derive(Clone)]
enum Field {
    Value(Name, Rc<[u8]>),
    Groups(Rc<LazyMatch>),
    /// Only the group of this name.
    Group(Name, Rc<LazyMatch>),
}

/// Finding a match's groups is slow, and many are never read, so it waits until one is.
struct LazyMatch {
    pattern: Rc<Pattern>,
    text: Vec<u8>,
    groups: OnceCell<Option<Groups>>,
}

impl LazyMatch {
    /// A group that took no part is empty.
    fn get(&self, name: Name) -> Option<&[u8]> {
        let (number, _) = self.pattern.names().iter().find(|(_, known)| *known == name)?;
        let groups = self.groups.get_or_init(|| self.pattern.groups(&self.text));
        let span = groups.as_ref().and_then(|groups| groups.span(*number));
        Some(span.map_or(&[], |span| &self.text[span]))
    }
}

impl Field {
    fn names(&self) -> impl Iterator<Item = Name> {
        let (single, groups) = match self {
            Self::Value(name, _) | Self::Group(name, _) => (Some(*name), &[][..]),
            Self::Groups(found) => (None, found.pattern.names()),
        };
        single.into_iter().chain(groups.iter().map(|(_, name)| *name))
    }

    fn has(&self, name: Name) -> bool {
        self.names().any(|known| known == name)
    }

    fn get(&self, name: Name) -> Option<&[u8]> {
        match self {
            Self::Value(known, value) => (*known == name).then_some(value),
            Self::Group(known, _) if *known != name => None,
            Self::Groups(found) | Self::Group(_, found) => found.get(name),
        }
    }

    /// The same, without its other names.
    fn only(&self, name: Name) -> Self {
        match self {
            Self::Groups(found) => Self::Group(name, found.clone()),
            single => single.clone(),
        }
    }
}

impl Fields {
    fn entries(&self) -> &[Field] {
        self.0.as_deref().map_or(&[], FieldList::as_slice)
    }

    fn entries_mut(&mut self) -> &mut FieldList {
        Rc::make_mut(self.0.get_or_insert_default())
    }

    #[inline]
    pub(crate) fn get(&self, name: Name) -> Option<&[u8]> {
        self.entries().iter().find_map(|entry| entry.get(name))
    }

    pub(crate) fn set(&mut self, name: Name, value: impl AsRef<[u8]>) {
        self.put_first(Field::Value(name, value.as_ref().into()));
    }

    /// Sets a field to what it is in `other`, if it is there.
    pub(crate) fn copy_from(&mut self, other: &Self, name: Name) {
        if let Some(entry) = other.entries().iter().find(|entry| entry.has(name)) {
            self.put_first(entry.only(name));
        }
    }

    /// Sets a field for each named group of a pattern that matches `text`.
    pub(crate) fn capture(&mut self, pattern: &Rc<Pattern>, text: &[u8]) {
        if !pattern.names().is_empty() {
            let (pattern, text) = (pattern.clone(), text.into());
            self.put_first(Field::Groups(
                LazyMatch { pattern, text, groups: OnceCell::new() }.into(),
            ));
        }
    }

    fn put_first(&mut self, new: Field) {
        let entries = self.entries_mut();
        entries.retain(|old| !old.names().all(|name| new.has(name)));
        entries.insert(0, new);
    }

    pub(crate) fn remove(&mut self, name: Name) {
        if self.entries().iter().any(|entry| entry.has(name)) {
            let names = self.entries().iter().flat_map(Field::names);
            let others = names.filter(|known| *known != name);
            let value = |known| Some(Field::Value(known, self.get(known)?.into()));
            self.0 = Some(Rc::new(others.filter_map(value).collect()));
        }
    }

    /// Adds the fields of `other` that this lacks.
    pub(crate) fn fill_from(&mut self, other: &Self) {
        if self.0.is_none() {
            return self.0.clone_from(&other.0);
        }
        for entry in other.entries() {
            if !entry.names().all(|name| self.entries().iter().any(|own| own.has(name))) {
                self.entries_mut().push(entry.clone());
            }
        }
    }

    /// Roughly the memory that they take.
    pub(crate) fn size(&self) -> usize {
        let size = |entry: &Field| match entry {
            Field::Value(_, value) => value.len() + 96,
            Field::Groups(found) | Field::Group(_, found) => found.text.len() + 256,
        };
        self.entries().iter().map(size).sum()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn waiting_to_find_groups_changes_no_value(
            steps in prop::collection::vec((0..5, "[abc]", "[de]", "[a-z]{2}"), 0..8),
        ) {
            let (mut fields, mut expected) = (Fields::default(), BTreeMap::new());
            for (step, first, second, text) in steps {
                let pattern = Rc::new(format!("(?<{first}>.)(?<{second}>.)").into());
                let groups = [(first.clone(), text[..1].to_owned()), (second, text[1..].into())];
                match step {
                    0 => {
                        fields.capture(&pattern, text.as_bytes());
                        expected.extend(groups);
                    }
                    1 => {
                        let mut other = Fields::default();
                        other.capture(&pattern, text.as_bytes());
                        fields.fill_from(&other);
                        expected = groups.into_iter().chain(expected).collect();
                    }
                    2 => {
                        fields.set(Name::of(&first), text.as_bytes());
                        expected.insert(first, text);
                    }
                    3 => {
                        let mut other = Fields::default();
                        other.capture(&pattern, text.as_bytes());
                        fields.copy_from(&other, Name::of(&first));
                        expected.insert(first, text[..1].into());
                    }
                    _ => {
                        fields.remove(Name::of(&first));
                        expected.remove(&first);
                    }
                }
            }
            for name in ["a", "b", "c", "d", "e"] {
                prop_assert_eq!(fields.get(Name::of(name)), expected.get(name).map(String::as_bytes));
            }
        }
    }
}
