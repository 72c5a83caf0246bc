//! What `tokcut hook` prints, and what several agents' hooks have in common. Whatever cannot be
//! read gets no answer.

use std::io::Read;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Installation, note};
use crate::caveman::{Conversation, Level, Mode};
use crate::sys::settings;

const MAX_INPUT_BYTES: u64 = 4 << 20;

/// `caller` is a host's name, with `-shell` after it if the call comes from the shell that is to
/// run one of its commands. Such a shell may list its `functions`.
pub(crate) fn answer(caller: &str, functions: &str, input: &mut dyn Read) -> Option<String> {
    let installation = Installation::new().ok()?;
    let Some(name) = caller.strip_suffix("-shell") else {
        return super::named(caller)?.answer(input, &installation);
    };
    let host = super::named(name).filter(|_| !settings::switched_off())?;
    host.rewrite(&text(input)?, functions, &installation)
}

fn text(input: &mut dyn Read) -> Option<String> {
    let text = std::io::read_to_string(input.take(MAX_INPUT_BYTES + 1)).ok()?;
    (text.len() as u64 <= MAX_INPUT_BYTES).then_some(text)
}

pub(super) fn event<T: DeserializeOwned>(input: &mut dyn Read) -> Option<T> {
    serde_json::from_str(text(input)?.trim_start_matches('\u{feff}')).ok()
}

/// The reply that adds `text` to the conversation, in the form that Claude Code began.
pub(super) fn context(event_name: &str, text: Option<String>) -> Option<Value> {
    Some(json!({"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text?}}))
}

/// A context that is new, resumed, forked or compacted, as `source` says.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Start {
    pub(super) source: String,
    /// Set in a subagent, which starts anew after its own compaction.
    agent_id: Option<String>,
}

impl Start {
    /// The caveman rules, and the note if the agent's output `is_compacted`.
    pub(super) fn text(&self, conversation: &Conversation, is_compacted: bool) -> Option<String> {
        // A resumed conversation may hold older rules. If the mode is now off, the next prompt
        // has to say so, which it would not after `start`.
        let silent = self.source == "resume" && conversation.mode() == Mode::Off;
        let rules = if silent || self.agent_id.is_some() { None } else { conversation.start() };
        let has_note = ["resume", "fork"].contains(&self.source.as_str());
        note::with_rules(note::for_hook().filter(|_| is_compacted && !has_note), rules)
    }
}

/// What a plugin of tokcut's sends, if it puts `instructions` into every request.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Turn {
    pub(super) session_id: String,
    prompt: Option<String>,
}

impl Turn {
    pub(super) fn instructions(&self, note: Option<String>) -> String {
        let conversation = Conversation::new(&self.session_id, Mode::Off);
        if let Some(prompt) = &self.prompt {
            conversation.prompt(prompt);
        }
        let rules = conversation.mode().level().map(Level::rules);
        json!({"instructions": note::with_rules(note, rules)}).to_string()
    }
}
