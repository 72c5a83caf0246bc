//! Showing that a wiring works.

pub(crate) mod health;
pub(super) mod trial;
