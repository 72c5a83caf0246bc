//! The one path from a command to compact text.
//!
//! A [`Plan`] holds all that is decided before the command starts: its filter, its output device
//! and its reader. A [`Run`] carries the plan out on output as it comes, saves it for recall and
//! records it in the ledger. [`Plan::replay`] does the same for recorded text, and stores nothing.

mod allowance;
mod case;
mod channel;
mod line;
mod pace;
mod person;
mod plan;
mod recorder;
mod running;
mod saved;
mod split;
mod tail;

pub(crate) use allowance::Position;
pub(crate) use line::insertions;
pub(crate) use plan::Plan;
pub(crate) use running::{Run, Stream};
pub(crate) use saved::trace_saved;
pub(crate) use split::{Part, Split};
pub(crate) use tail::TailRun;
