//! The ways by which a command reaches tokcut.

pub(super) mod agent_shell;
pub(super) mod shell;
