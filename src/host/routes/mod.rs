//! The ways by which a command reaches tokcut.

pub(super) mod after_tool;
pub(super) mod agent_shell;
pub(super) mod shell;
