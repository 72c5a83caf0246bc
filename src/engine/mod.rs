//! The engine: bytes and pauses in, compact text out. Pure.
//!
//! The engine, not each filter, keeps the promises. Every input line has a fate in the
//! [`account`], and [`Compactor`] announces every cut and never prints more than it was given.

pub(crate) mod account;
mod fields;
mod finding;
mod format;
mod guess;
mod pipeline;
mod record;
mod report;
mod results;
mod stage;
mod stream;
#[cfg(test)]
mod tests;

pub(crate) use account::tally::{Extent, Tally};
pub(crate) use pipeline::check;
pub(crate) use results::Results;
pub(crate) use stream::{Compactor, Pause, Recall, Setup, is_prompt};
