//! What tokcut keeps on disk about the commands that it ran.

mod find;
mod folder;
mod last;
mod last_run;
pub(crate) mod ledger;
mod once;
mod saved;
mod spent;
mod spool;
pub(crate) mod tokens;

pub(crate) use find::{Wanted, find};
pub(crate) use folder::{delete_all, expire};
pub(crate) use last::ConversationKey;
pub(crate) use last_run::LastRun;
pub(crate) use once::is_first;
pub(crate) use saved::{Passage, Provenance, Saved};
pub(crate) use spent::{Outlet, Spent};
pub(crate) use spool::{NotSaved, Spool};
