//! What a filter file says: its keys, its stages and its templates, and what can be wrong with
//! them. Pure.

pub(crate) mod args;
pub(crate) mod definition;
mod fragments;
pub(crate) mod library;
pub(crate) mod lint;
pub(crate) mod list;
pub(crate) mod load;
pub(crate) mod template;
pub(crate) mod typos;
pub(crate) mod view;

pub(crate) use definition::{Definition, Io, Purpose};
pub(crate) use library::{Library, Source};

/// The filter for commands that no other is for.
pub(crate) const GENERIC: &str = "generic";
/// What such a command gets instead when a hook has wrapped it.
pub(crate) const PLAIN: &str = "plain";
/// For the output of several commands that each print a list.
pub(crate) const LISTS: &str = "several-lists";
