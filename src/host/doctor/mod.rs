//! Showing that a wiring works.

pub(crate) mod health;
pub(crate) mod peers;
pub(super) mod trial;
