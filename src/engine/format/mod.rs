//! The stages that read a whole format, where the others follow a filter's rules.

pub(super) mod diff;
pub(super) mod json;
pub(super) mod paths;
pub(super) mod table;
