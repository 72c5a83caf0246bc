//! What can be told from a line of text alone, whichever tool printed it. Pure.

pub(crate) mod clip;
pub(crate) mod credentials;
mod literals;
pub(crate) mod name;
pub(crate) mod pattern;
pub(crate) mod pattern_set;
pub(crate) mod severity;
pub(crate) mod shape;
pub(crate) mod trace;
