//! One file an agent: its description, and its answer to a hook.

pub(crate) mod claude;
pub(super) mod cline;
pub(super) mod codex;
pub(super) mod copilot;
pub(super) mod droid;
pub(super) mod gemini;
pub(super) mod hermes;
pub(super) mod opencode;
pub(super) mod pi;
pub(super) mod qwen;
pub(super) mod vibe;
