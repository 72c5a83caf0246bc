//! The coding agents that tokcut knows, and who reads the output of this process.

mod claude_limits;
mod limit;
mod reader;
mod table;

use std::path::PathBuf;

use anyhow::Result;

use limit::Limits;
pub(crate) use reader::Reader;
pub(crate) use table::{
    AGENTS, CLAUDE, CLINE, CODEX, COPILOT, DROID, GEMINI, HERMES, KILO, OPENCODE, PI, QWEN, VIBE,
};

/// What is known of one agent. How it is wired is up to `host/`.
pub(crate) struct Agent {
    /// As the user types it and the ledger stores it.
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    /// Those that `tests/agents/run` installs.
    pub(crate) tested_versions: &'static [&'static str],
    /// Variables that the agent sets for its commands, and that a person's shell does not have.
    /// `NAME=TEXT` counts only if the value holds that text.
    markers: &'static [&'static str],
    /// The variable that holds the id of the conversation.
    session_variable: Option<&'static str>,
    limits: Limits,
    folder: fn() -> Result<PathBuf>,
    pub(crate) history: Option<Archive>,
}

/// An agent's record of its conversations.
#[derive(Clone, Copy)]
pub(crate) struct Archive {
    /// Relative to the agent's folder.
    pub(crate) path: &'static str,
    pub(crate) format: ArchiveFormat,
}

#[derive(Clone, Copy)]
pub(crate) enum ArchiveFormat {
    ClaudeTranscripts,
    CodexRollouts,
    HermesDatabase,
}

impl Agent {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        AGENTS.iter().copied().find(|agent| agent.name == name)
    }

    /// [`Self::folder`], and then the folder of each named profile. Only Hermes has those.
    pub(crate) fn profile_folders(&self) -> Result<Vec<PathBuf>> {
        let root = self.folder()?;
        let mut profiles = Vec::new();
        if self.name == HERMES.name {
            let entries = root.join("profiles").read_dir().into_iter().flatten().flatten();
            let named =
                entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            profiles.extend(named.map(|entry| entry.path()).filter(|path| path.is_dir()));
            profiles.sort();
        }
        profiles.insert(0, root);
        Ok(profiles)
    }

    /// The folder of the agent's settings, whether or not it exists.
    pub(crate) fn folder(&self) -> Result<PathBuf> {
        (self.folder)()
    }
}
