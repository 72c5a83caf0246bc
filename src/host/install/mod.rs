//! Putting a host's wiring on disk, and taking it away again.

pub(super) mod choices;
pub(super) mod edit;
mod receipt;
pub(super) mod wiring;
