//! One entry for each agent. `tests/agents/` checks the limits against the agents that it runs.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::limit::{Limit, Limits};
use super::{Agent, Archive, ArchiveFormat};
use crate::sys::dirs::{self, named_or_in_home};

/// Where one agent has started another, a command has the markers of both, and the first here wins.
pub(crate) static AGENTS: [&Agent; 21] = [
    &HERMES,
    &CODEX,
    &CLAUDE,
    &COPILOT,
    &QWEN,
    &GEMINI,
    &PI,
    &KILO,
    &OPENCODE,
    &CLINE,
    &DROID,
    &VIBE,
    &known_by("cursor", "Cursor", &["CURSOR_AGENT"]),
    &known_by("vscode", "Copilot in VS Code", &["COPILOT_AGENT"]),
    &known_by("antigravity", "Antigravity", &["ANTIGRAVITY_AGENT"]),
    &known_by("augment", "Augment", &["AUGMENT_AGENT"]),
    &known_by("goose", "Goose", &["GOOSE_TERMINAL"]),
    &known_by("amp", "Amp", &["AMP_CURRENT_THREAD_ID"]),
    // Neither sets a variable for this purpose.
    &known_by("openhands", "OpenHands", &["PS1=py_interpreter_path"]),
    &known_by("aider", "Aider", &["OR_SITE_URL=aider.chat"]),
    &known_by("other", "Another agent", &["AI_AGENT"]),
];

pub(crate) static CLAUDE: Agent = Agent {
    name: "claude",
    title: "Claude Code",
    tested_versions: &["2.1.358"],
    markers: &["CLAUDECODE", "CLAUDE_CODE_SESSION_ID"],
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
    limits: Limits {
        passed: Limit::characters(30_000).with_preview(2_200),
        failed: Limit::characters(10_000),
    },
    folder: || named_or_in_home("CLAUDE_CONFIG_DIR", ".claude"),
    history: Some(Archive { path: "projects", format: ArchiveFormat::ClaudeTranscripts }),
};

pub(crate) static HERMES: Agent = Agent {
    name: "hermes",
    title: "Hermes",
    tested_versions: &["0.19.0"],
    markers: &["HERMES_SESSION_ID"],
    session_variable: Some("HERMES_SESSION_ID"),
    // A small context window lowers this. The plugin then says so in `TOKCUT_LIMIT`.
    limits: Limits::always(Limit::characters(50_000)),
    folder: || named_or_in_home("HERMES_HOME", ".hermes"),
    history: Some(Archive { path: "state.db", format: ArchiveFormat::HermesDatabase }),
};

pub(crate) static CODEX: Agent = Agent {
    name: "codex",
    title: "Codex",
    tested_versions: &["0.177.3"],
    markers: &["CODEX_THREAD_ID"],
    session_variable: Some("CODEX_THREAD_ID"),
    // 10,000 tokens, which Codex takes to be four bytes each.
    limits: Limits::always(Limit::bytes(40_000)),
    folder: || named_or_in_home("CODEX_HOME", ".codex"),
    history: Some(Archive { path: "sessions", format: ArchiveFormat::CodexRollouts }),
};

pub(crate) static COPILOT: Agent = Agent {
    name: "copilot",
    title: "Copilot CLI",
    tested_versions: &["1.0.102"],
    markers: &["COPILOT_CLI"],
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
    // The limit is 20 KiB, and includes a line of Copilot's own.
    limits: Limits::always(Limit::bytes(20_000).with_preview(900)),
    folder: || named_or_in_home("COPILOT_HOME", ".copilot"),
    history: None,
};

pub(crate) static GEMINI: Agent = Agent {
    name: "gemini",
    title: "Gemini CLI",
    tested_versions: &["0.72.0"],
    markers: &["GEMINI_CLI"],
    session_variable: None,
    limits: Limits::always(Limit::characters(40_000)),
    folder: || Ok(named_or_in_home("GEMINI_CLI_HOME", "")?.join(".gemini")),
    history: None,
};

pub(crate) static OPENCODE: Agent = Agent {
    name: "opencode",
    title: "OpenCode",
    tested_versions: &["1.19.5", "2.2.5"],
    markers: &["OPENCODE"],
    session_variable: Some("OPENCODE_SESSION_ID"),
    limits: Limits::always(Limit::bytes(50 << 10).with_lines(2_000)),
    folder: || in_config_home("opencode"),
    history: None,
};

pub(crate) static KILO: Agent = Agent {
    name: "kilo",
    title: "Kilo",
    tested_versions: &["7.7.7"],
    markers: &["KILO_PID"],
    folder: || in_config_home("kilo"),
    ..OPENCODE
};

pub(crate) static PI: Agent = Agent {
    name: "pi",
    title: "Pi",
    tested_versions: &["1.11.0"],
    markers: &["PI_CODING_AGENT"],
    session_variable: Some("PI_SESSION_ID"),
    limits: Limits::always(Limit::bytes(50 << 10).with_lines(2_000)),
    folder: || named_or_in_home("PI_CODING_AGENT_DIR", ".pi/agent"),
    history: None,
};

pub(crate) static QWEN: Agent = Agent {
    name: "qwen",
    title: "Qwen Code",
    tested_versions: &["0.24.4"],
    markers: &["QWEN_CODE"],
    session_variable: Some("QWEN_CODE_SESSION_ID"),
    // The limit is 30,000, and includes the command and some lines of Qwen's own.
    limits: Limits::always(Limit::characters(29_000).with_preview(4_000)),
    folder: || named_or_in_home("QWEN_HOME", ".qwen"),
    history: None,
};

pub(crate) static CLINE: Agent = Agent {
    name: "cline",
    title: "Cline",
    tested_versions: &["3.0.76"],
    // The last is that of the editor's extension.
    markers: &["CLINE_CONNECTOR_CLI_LAUNCH", "CLINE_WRAPPER_PATH", "CLINE_ACTIVE"],
    session_variable: None,
    // The limit is 8,000, and includes a line of Cline's own.
    limits: Limits::always(Limit::characters(7_800)),
    folder: || named_or_in_home("CLINE_DIR", ".cline"),
    history: None,
};

pub(crate) static DROID: Agent = Agent {
    name: "droid",
    title: "Droid",
    tested_versions: &["0.215.0"],
    markers: &["TOKCUT_DROID_SESSION"],
    session_variable: Some("TOKCUT_DROID_SESSION"),
    // Of longer output it keeps both ends, and the lines that hold words such as "error".
    limits: Limits::always(Limit::characters(12_000)),
    folder: || Ok(named_or_in_home("FACTORY_HOME_OVERRIDE", "")?.join(".factory")),
    history: None,
};

pub(crate) static VIBE: Agent = Agent {
    name: "vibe",
    title: "Mistral Vibe",
    tested_versions: &["3.0.2"],
    markers: &["VIBE_APP_SERVER_BIN"],
    session_variable: None,
    // The limit is 16,000, of a result that is written as JSON.
    limits: Limits::always(Limit::characters(14_000).with_preview(8_000)),
    folder: || named_or_in_home("VIBE_HOME", ".vibe"),
    history: None,
};

fn in_config_home(name: &str) -> Result<PathBuf> {
    Ok(dirs::config_home().context("HOME is not set to an absolute path")?.join(name))
}

/// An agent that is not wired. It may type into a terminal, and must not be taken for a person.
const fn known_by(
    name: &'static str,
    title: &'static str,
    markers: &'static [&'static str],
) -> Agent {
    Agent {
        name,
        title,
        tested_versions: &[],
        markers,
        session_variable: None,
        limits: Limits::UNKNOWN,
        folder: || bail!("tokcut does not know this agent's folder"),
        history: None,
    }
}
