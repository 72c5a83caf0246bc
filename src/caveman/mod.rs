//! Terse answers: the rules that an agent is given, and what decides which ones.
//!
//! A hook makes a [`Conversation`] and calls [`Conversation::start`] when the agent's context is
//! new, and [`Conversation::prompt`] for each prompt. A host that sends the rules with every
//! request needs only [`Conversation::mode`]. Hooks get fixed text alone, never bytes from a
//! file or a variable, and none of these calls fails.

pub(crate) mod compress;
mod conversation;
mod level;
pub(crate) mod request;
mod setting;
mod state;
mod texts;
mod transcript;

pub(crate) use conversation::Conversation;
pub(crate) use level::{Level, Mode};
pub(crate) use setting::DefaultMode;
