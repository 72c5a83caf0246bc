//! What `tokcut hook` prints for each caller. Whatever it cannot read gets no answer.

use std::io::Read;

use serde::Deserialize;
use serde_json::{Value, json};

use super::agents::claude::script;
use super::agents::{claude, codex, copilot, gemini, qwen};
use super::routes::agent_shell;
use super::routes::shell::Shell;
use super::{Installation, note};
use crate::catalog::Catalog;
use crate::caveman::{Conversation, DefaultMode, Level, Mode};
use crate::run::insertions;
use crate::sys::settings::{self, Settings};

const MAX_INPUT_BYTES: u64 = 4 << 20;

/// The fields that tokcut reads from any agent's JSON.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Event {
    pub(super) hook_event_name: String,
    #[serde(alias = "sessionId")]
    pub(super) session_id: String,
    pub(super) prompt: Option<String>,
    pub(super) cwd: String,
    #[serde(rename = "toolName")]
    pub(super) tool_name: String,
    #[serde(alias = "toolArgs")]
    pub(super) tool_input: Value,
    #[serde(rename = "toolResult")]
    pub(super) tool_result: Value,
    pub(super) source: String,
    agent_id: Option<String>,
    pub(super) transcript_path: Option<std::path::PathBuf>,
    /// The arguments of Hermes' `/caveman`.
    command: Option<String>,
}

impl Event {
    /// Pure.
    pub(crate) fn parse(input: &[u8]) -> Option<Self> {
        serde_json::from_slice(input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input)).ok()
    }

    /// A resumed conversation may hold older rules. If the mode is now off, the next prompt
    /// has to say so, which it would not after `start`. A subagent, which starts anew after its own
    /// compaction, never has rules.
    pub(super) fn opening_rules(&self, conversation: &Conversation) -> Option<String> {
        let silent = self.source == "resume" && conversation.mode() == Mode::Off;
        if silent || self.agent_id.is_some() { None } else { conversation.start() }
    }

    /// The history of a resumed or forked conversation has the note already.
    pub(super) fn opening_note(&self) -> Option<String> {
        if ["resume", "fork"].contains(&self.source.as_str()) { None } else { note::for_hook() }
    }

    /// The reply that adds `text` to the conversation.
    pub(super) fn context(&self, text: Option<String>) -> Option<Value> {
        let output = json!({"hookEventName": self.hook_event_name, "additionalContext": text?});
        Some(json!({"hookSpecificOutput": output}))
    }
}

/// `detail` is the argument after the caller's name, if there is one.
pub(crate) fn answer(caller: &str, detail: &str, input: impl Read) -> Option<String> {
    let installation = Installation::new().ok()?;
    let input = || {
        let mut bytes = Vec::new();
        input.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes).ok()?;
        (bytes.len() as u64 <= MAX_INPUT_BYTES).then_some(bytes)
    };
    // `exec` reports a broken setting; from here the warning would reach no one.
    let catalog = || Catalog::load(&Settings::load_quietly());
    let rewrite = |line: &str, program: &str| insertions(line, &catalog(), program);
    Some(match caller {
        "bash" => Shell::Bash.aliases(&installation),
        "zsh" => Shell::Zsh.aliases(&installation),
        "fish" => Shell::Fish.aliases(&installation),
        "claude" => claude::events::answer(&Event::parse(&input()?)?, &installation)?.to_string(),
        "gemini" => gemini::answer(&Event::parse(&input()?)?)?.to_string(),
        "copilot" => copilot::answer(&Event::parse(&input()?)?)?.to_string(),
        "qwen" => qwen::answer(&Event::parse(&input()?)?)?.to_string(),
        "hermes" => for_each_request(&Event::parse(&input()?)?, note::for_hermes()).to_string(),
        "opencode" | "pi" => {
            for_each_request(&Event::parse(&input()?)?, note::for_hook()).to_string()
        }
        _ if settings::switched_off() => return None,
        "qwen-shell" if qwen::is_in_code_mode() => return None,
        "codex-shell" | "gemini-shell" | "opencode-shell" | "pi-shell" | "qwen-shell" => {
            let line = String::from_utf8(input()?).ok()?;
            let mut found = rewrite(&line, &installation.fill("@TOKCUT@"));
            if caller == "codex-shell" {
                codex::keep_what_suits_the_caller(&mut found, &Settings::load_quietly().agents);
            }
            agent_shell::rewritten(&line, found, detail)?
        }
        "claude-functions" => {
            let programs = || catalog().programs();
            script::wrapping(
                &String::from_utf8_lossy(&input()?),
                &installation,
                &rewrite,
                programs,
            )?
        }
        _ => return None,
    })
}

/// For plugins that put `instructions` into every request.
fn for_each_request(event: &Event, note: Option<String>) -> Value {
    let conversation = Conversation::new(&event.session_id, Mode::Off);
    if let Some(arguments) = &event.command {
        return caveman_command(arguments, &conversation);
    }
    if let Some(prompt) = &event.prompt {
        conversation.prompt(prompt);
    }
    let rules = conversation.mode().level().map(Level::rules);
    json!({"instructions": note::with_rules(note, rules)})
}

/// A message for the user, and the mode to switch to, if any.
fn caveman_command(arguments: &str, conversation: &Conversation) -> Value {
    let arguments = arguments.trim().to_lowercase();
    let mode = match arguments.strip_prefix("on ").unwrap_or(&arguments) {
        "status" => return json!({"message": format!("Caveman: {}", conversation.mode())}),
        "" | "on" => Ok(Mode::On(DefaultMode::load().default_level())),
        "stop" | "disable" => Ok(Mode::Off),
        name => name.parse::<Mode>(),
    };
    match mode {
        Ok(mode) => json!({"message": format!("Caveman: {mode}"), "switch": mode.name()}),
        Err(error) => json!({"message": error.to_string()}),
    }
}
