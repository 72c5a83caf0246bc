//! Copilot CLI: one file of hooks. It keeps `BASH_ENV` from its shell, so output is compacted
//! after the command has run.

use std::path::Path;
use std::sync::LazyLock;
use std::{env, fs};

use anyhow::{Result, ensure};
use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::agent::{Agent, COPILOT};
use crate::host::doctor::trial;
use crate::host::hook::{Call, Event};
use crate::host::routes::after_tool::{self, Ended};
use crate::host::{Description, Installation, Trial, Wiring, note, read_settings};
use crate::run::Split;

const HOOKS: &str = include_str!("../../../integrations/copilot/hooks.json");

/// The last line of a command that has ended.
static ENDING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\n?<shellId: \S+ completed with exit code (\d+)>\z"));
/// How a preview begins.
static SAVED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\AOutput too large to read at once \([^)]*\)\. Saved to: (.+)\n"));

/// Copilot does not name its events, so each is known by its fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Input {
    cwd: String,
    /// Set at the start of a subagent.
    agent_name: Option<String>,
    tool_name: String,
    tool_args: Value,
    tool_result: Value,
    #[serde(flatten)]
    event: Event,
}

pub(crate) struct Copilot;

impl Description for Copilot {
    fn agent(&self) -> Option<&'static Agent> {
        Some(&COPILOT)
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let root = COPILOT.folder()?;
        let mut wiring = Wiring::new(self.name(), &root);
        wiring.own(root.join("hooks/tokcut.json"), installation.fill_hooks(HOOKS, self.name())?);
        Ok(wiring)
    }

    fn ensure_enabled(&self) -> Result<()> {
        let settings = read_settings(&COPILOT.folder()?.join("settings.json"));
        ensure!(settings["disableAllHooks"] != true, "remove `disableAllHooks` from settings.json");
        Ok(())
    }

    fn try_out(&self, installation: &Installation, trial: &Trial) -> Result<Option<String>> {
        let ending = "<shellId: 0 completed with exit code 0>";
        let event = json!({
            "toolName": "bash",
            "toolArgs": {"command": trial::LINE},
            "toolResult": {"textResultForLlm": format!("{}\n{ending}", trial::RAW)},
        });
        let reply = trial.hook(&installation.binary, self.name(), &event)?;
        let text = reply["modifiedResult"]["textResultForLlm"].as_str().unwrap_or_default();
        trial::ensure_compact(text.trim_end_matches(ending))?;
        Ok(Some(after_tool::CONDITION.into()))
    }

    fn answer(&self, call: &mut Call) -> Option<String> {
        let input: Input = call.json()?;
        if !input.tool_result.is_null() {
            let result =
                json!({"resultType": "success", "textResultForLlm": compact_result(&input)?});
            return Some(json!({"modifiedResult": result}).to_string());
        }
        let (event, conversation) = (&input.event, input.event.conversation());
        let text = match &event.prompt {
            Some(prompt) => conversation.prompt(prompt),
            None if input.agent_name.is_some() => note::for_hook(),
            None if event.source.is_empty() => None,
            None => event.opening(&conversation, true),
        };
        Some(json!({"additionalContext": text?}).to_string())
    }
}

fn compact_result(input: &Input) -> Option<String> {
    if input.tool_name != "bash" {
        return None;
    }
    let result = input.tool_result["textResultForLlm"].as_str()?;
    let ending = ENDING.captures(result)?;
    let status = ending[1].parse().ok();
    let shown = &result[..result.len() - ending[0].len()];

    let output = match SAVED.captures(shown) {
        Some(preview) => saved_output(Path::new(&preview[1]))?,
        None => shown.into(),
    };
    let (line, session) = (input.tool_args["command"].as_str()?, &input.event.session_id);
    let ended = Ended { line, output: &output, status, cwd: &input.cwd, session };
    let compact = ended.compact_for(&COPILOT)?;
    Some(format!("{}{}", compact.strip_suffix('\n').unwrap_or(&compact), &ending[0]))
}

/// A command could print a preview's first line itself, so only Copilot's own files are read.
fn saved_output(path: &Path) -> Option<Vec<u8>> {
    let is_copilots = path.parent() == Some(&env::temp_dir())
        && path.file_name()?.to_str()?.contains("-copilot-tool-output-");
    let about = fs::symlink_metadata(path).ok().filter(|_| is_copilots)?;
    if about.is_file() && about.len() <= Split::MAX_BYTES as u64 {
        fs::read(path).ok()
    } else {
        None
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}
