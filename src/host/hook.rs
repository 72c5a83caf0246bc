//! What `tokcut hook` prints, and what several agents' hooks have in common. Whatever cannot be
//! read gets no answer.

use std::io::Read;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::routes::agent_shell;
use super::{Installation, note};
use crate::catalog::Catalog;
use crate::caveman::{Conversation, Level, Mode};
use crate::run::insertions;
use crate::sys::settings::{self, Settings};
use crate::sys::shell::quote;

const MAX_INPUT_BYTES: u64 = 4 << 20;

/// One run of `tokcut hook`.
pub(crate) struct Call<'a> {
    pub(super) installation: Installation,
    /// The functions of the shell that calls, one a line.
    functions: &'a str,
    input: &'a mut dyn Read,
}

/// `caller` is a host's name, with `-shell` after it if the call comes from the shell that is to
/// run one of its commands.
pub(crate) fn answer(caller: &str, functions: &str, input: &mut dyn Read) -> Option<String> {
    let mut call = Call { installation: Installation::new().ok()?, functions, input };
    let Some(name) = caller.strip_suffix("-shell") else {
        return super::named(caller)?.answer(&mut call);
    };
    super::named(name).filter(|_| !settings::switched_off())?.rewrite(&call.text()?, &call)
}

impl Call<'_> {
    fn text(&mut self) -> Option<String> {
        let text = std::io::read_to_string(self.input.take(MAX_INPUT_BYTES + 1)).ok()?;
        (text.len() as u64 <= MAX_INPUT_BYTES).then_some(text)
    }

    pub(super) fn json<T: DeserializeOwned>(&mut self) -> Option<T> {
        serde_json::from_str(self.text()?.trim_start_matches('\u{feff}')).ok()
    }

    /// The line with tokcut before each command that has a filter which is `wanted`.
    pub(super) fn rewritten(&self, line: &str, wanted: impl Fn(&str) -> bool) -> Option<String> {
        let mut found = insertions(line, &catalog(), &quote(&self.installation.binary));
        found.retain(|insertion| wanted(&insertion.filter));
        agent_shell::rewritten(line, found, self.functions)
    }
}

/// `exec` reports a broken setting; from a hook the warning would reach no one.
pub(super) fn catalog() -> Catalog {
    Catalog::load(&Settings::load_quietly())
}

/// What happens in a conversation, in the fields that the agents share.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Event {
    #[serde(rename = "hook_event_name")]
    pub(super) name: String,
    #[serde(alias = "sessionId")]
    pub(super) session_id: String,
    pub(super) prompt: Option<String>,
    /// Whether a context is new, resumed, forked or compacted.
    pub(super) source: String,
    /// Set in a subagent, which starts anew after its own compaction.
    pub(super) agent_id: Option<String>,
    pub(super) tool_input: Value,
}

impl Event {
    /// For an agent in which caveman is off until it is set.
    pub(super) fn conversation(&self) -> Conversation {
        Conversation::new(&self.session_id, Mode::Off)
    }

    /// What a context starts with: the caveman rules, and the note if output `is_compacted`.
    pub(super) fn opening(
        &self,
        conversation: &Conversation,
        is_compacted: bool,
    ) -> Option<String> {
        // A resumed conversation may hold older rules. If the mode is now off, the next prompt
        // has to say so, which it would not after `start`.
        let silent = self.source == "resume" && conversation.mode() == Mode::Off;
        let rules = if silent || self.agent_id.is_some() { None } else { conversation.start() };
        let has_note = ["resume", "fork"].contains(&self.source.as_str());
        note::with_rules(note::for_hook().filter(|_| is_compacted && !has_note), rules)
    }

    /// The reply that adds `text` to the conversation.
    pub(super) fn context(&self, text: Option<String>) -> Option<Value> {
        Some(
            json!({"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text?}}),
        )
    }

    /// The reply to a plugin of tokcut's that puts `instructions` into every request.
    pub(super) fn instructions(&self, note: Option<String>) -> String {
        let conversation = self.conversation();
        if let Some(prompt) = &self.prompt {
            conversation.prompt(prompt);
        }
        let rules = conversation.mode().level().map(Level::rules);
        json!({"instructions": note::with_rules(note, rules)}).to_string()
    }
}
