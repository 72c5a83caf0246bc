//! Putting a host's wiring on disk, and taking it away again.

pub(super) mod edit;
pub(super) mod preferences;
mod receipt;
pub(super) mod wiring;
