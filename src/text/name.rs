//! The name of a tag, a field or a state.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer};

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) struct Name(pub(crate) &'static str);

impl Name {
    pub(crate) const EMPTY: Self = Self("");
    // The fields that the engine and its stages know.
    pub(crate) const TEXT: Self = Self("text");
    pub(crate) const FILE: Self = Self("file");
    pub(crate) const DIR: Self = Self("dir");
    pub(crate) const COUNT: Self = Self("count");
    pub(crate) const ITEMS: Self = Self("items");
    pub(crate) const OTHERS: Self = Self("others");

    /// Each distinct name is stored once and for good, so that names are free to copy.
    pub(crate) fn of(text: &str) -> Self {
        thread_local! {
            static KNOWN: RefCell<BTreeSet<&'static str>> = RefCell::default();
        }
        KNOWN.with_borrow_mut(|known| {
            let name = known.get(text).copied().unwrap_or_else(|| String::from(text).leak());
            known.insert(name);
            Self(name)
        })
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::of(&String::deserialize(deserializer)?))
    }
}
