//! The name of a tag, a field or a state.

use std::num::NonZeroU64;

use serde::Deserialize;

/// A 64-bit hash of the text, since names are compared many times for every line.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd)]
#[serde(from = "String")]
pub(crate) struct Name(NonZeroU64);

impl Name {
    pub(crate) const EMPTY: Self = Self::of("");
    // The fields that the engine and its stages know.
    pub(crate) const TEXT: Self = Self::of("text");
    pub(crate) const FILE: Self = Self::of("file");
    pub(crate) const DIR: Self = Self::of("dir");
    pub(crate) const COUNT: Self = Self::of("count");
    pub(crate) const ITEMS: Self = Self::of("items");
    pub(crate) const OTHERS: Self = Self::of("others");

    /// FNV-1a, which can run at compile time.
    pub(crate) const fn of(text: &str) -> Self {
        let (mut hash, mut rest) = (0xcbf2_9ce4_8422_2325_u64, text.as_bytes());
        while let [byte, later @ ..] = rest {
            (hash, rest) = ((hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3), later);
        }
        Self(NonZeroU64::MIN.saturating_add(hash))
    }

    /// One bit of 64. Different names may have the same.
    pub(crate) fn bit(self) -> u64 {
        1 << (self.0.get() % 64)
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self::of(&text)
    }
}
