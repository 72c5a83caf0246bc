//! Mistral Vibe: a hook that compacts a command's result, and fixed instructions in its
//! `AGENTS.md`. It has no hook for the start of a conversation.

use anyhow::{Result, anyhow};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::agent::{Agent, VIBE};
use crate::caveman::Mode;
use crate::host::doctor::trial;
use crate::host::hook::Call;
use crate::host::install::edit::{Edit, MarkedLines};
use crate::host::install::wiring;
use crate::host::routes::after_tool::{self, Ended};
use crate::host::{Description, Installation, Trial, Wiring, note};

const HOOK: &str = include_str!("../../../integrations/vibe/hooks.toml");
const INSTRUCTIONS: &str = "AGENTS.md";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    cwd: String,
    tool_call_id: String,
    tool_output: Value,
    /// A line or more for each field of `tool_output`, and then what an earlier hook added.
    tool_output_text: String,
}

pub(crate) struct Vibe;

impl Description for Vibe {
    fn agent(&self) -> Option<&'static Agent> {
        Some(&VIBE)
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let root = VIBE.folder()?;
        let mut wiring = Wiring::new(self.name(), &root);
        let body = note::fixed_text(installation).map(|text| text + "\n").unwrap_or_default();
        let block = MarkedLines { owner: "", body, purpose: "the note and the caveman rules" };
        wiring.edit(root.join(INSTRUCTIONS), block);

        let (file, body) = (root.join("hooks.toml"), installation.fill_hooks(HOOK, self.name())?);
        let block = MarkedLines { owner: "", body, purpose: "a hook" };
        // Vibe would skip a file that no longer parses, and the user's guards with it.
        let edited = block.add(&wiring::read(&file)?.unwrap_or_default())?;
        if toml::from_slice::<toml::Table>(&edited).is_err() {
            wiring.obstacle = Some(anyhow!("{} is not TOML with [[hooks]] tables", file.display()));
        }
        wiring.add_block(file, block, true);
        Ok(wiring)
    }

    fn try_out(&self, installation: &Installation, trial: &Trial) -> Result<Option<String>> {
        let output =
            json!({"command": trial::LINE, "stdout": trial::RAW, "stderr": "", "returncode": 0});
        let event = json!({"tool_output": output, "tool_output_text": "was_truncated: False"});
        let reply = trial.hook(&installation.binary, self.name(), &event)?;
        trial::ensure_compact(
            reply["reason"].as_str().unwrap_or_default().trim_end_matches(&ending(0)),
        )?;
        Ok(Some(after_tool::CONDITION.into()))
    }

    fn answer(&self, call: &mut Call) -> Option<String> {
        let input: Input = call.json()?;
        let result = &input.tool_output;
        // A reply takes the place of the fields that a script reads, and of another hook's words.
        let is_for_a_script = input.tool_call_id.starts_with("typescript:");
        let is_untouched = input.tool_output_text.ends_with("was_truncated: False");
        if is_for_a_script || !is_untouched || result["timed_out"] == true {
            return None;
        }
        let output = match (result["stdout"].as_str()?, result["stderr"].as_str()?) {
            (only, "") | ("", only) => only.to_owned(),
            (stdout, stderr) => {
                format!("{}\n[stderr]\n{stderr}", stdout.strip_suffix('\n').unwrap_or(stdout))
            }
        };
        let status = result["returncode"].as_i64()?.try_into().ok()?;
        // A command is not told its session, so `tokcut raw` would not find what is saved under one.
        let (line, session, cwd) = (result["command"].as_str()?, "", &input.cwd);
        let ended = Ended { line, output: output.as_bytes(), status: Some(status), session, cwd };
        let text = ended.compact_for(&VIBE).filter(|text| *text != output)?;
        let reason = format!("{}\n{}", text.strip_suffix('\n').unwrap_or(&text), ending(status));
        Some(
            json!({"decision": "deny", "reason": reason, "system_message": "Compacted"})
                .to_string(),
        )
    }

    fn fixed_mode(&self) -> Option<Mode> {
        let file = VIBE.folder().and_then(|root| wiring::read(&root.join(INSTRUCTIONS)));
        Some(file.ok().flatten().and_then(|text| Mode::announced_in(&text)).unwrap_or(Mode::Off))
    }
}

fn ending(status: i32) -> String {
    format!("[exit code {status}]")
}
