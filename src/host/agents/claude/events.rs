//! Answers to the plugin's hooks. None of them carries a permission decision.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::{UNSET_MODE, crew, script};
use crate::caveman::Conversation;
use crate::host::hook::Event;
use crate::host::{Installation, note};

const RELOAD: &str = "A cavecrew model has changed. Run /reload-plugins to use it now.";

pub(crate) fn answer(event: &Event, installation: &Installation) -> Option<Value> {
    let conversation = || {
        Conversation::new(&event.session_id, UNSET_MODE)
            .with_transcript(event.transcript_path.clone())
    };
    match event.hook_event_name.as_str() {
        "SessionStart" => {
            load_functions(installation);
            let rules = if event.source == "fork" {
                conversation().fork();
                None
            } else {
                event.opening_rules(&conversation())
            };
            let mut reply = event.context(note::with_rules(event.opening_note(), rules));
            let plugin = env::var_os("CLAUDE_PLUGIN_ROOT").filter(|root| !root.is_empty());
            if plugin.is_some_and(|plugin| crew::update_files(Path::new(&plugin))) {
                reply.get_or_insert(json!({}))["systemMessage"] = RELOAD.into();
            }
            reply
        }
        "SubagentStart" => event.context(note::for_hook()),
        "UserPromptSubmit" => event.context(conversation().prompt(event.prompt.as_deref()?)),
        "PreToolUse" => {
            let mut call = event.tool_input.as_object()?.clone();
            let model = crew::alias_for(call.get("subagent_type")?.as_str()?)?;
            // A model that the call names is the user's wish for this one task.
            call.entry("model").or_insert(model.into());
            let output = json!({"hookEventName": "PreToolUse", "updatedInput": call});
            Some(json!({"hookSpecificOutput": output}))
        }
        _ => None,
    }
}

/// What this file holds is run before each command.
fn load_functions(installation: &Installation) {
    let Some(path) = env::var_os("CLAUDE_ENV_FILE") else { return };
    let line = script::loader(installation);
    if !fs::read_to_string(&path).is_ok_and(|text| text.contains(&line)) {
        let file = File::options().create(true).append(true).open(path);
        let _ = file.and_then(|mut file| write!(file, "\n{line}\n"));
    }
}
