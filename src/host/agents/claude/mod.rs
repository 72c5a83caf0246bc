//! Claude Code: a plugin in the skills folder, which loads with no setting.

mod crew;
pub(crate) mod script;

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::agent::{Agent, CLAUDE};
use crate::caveman::{Conversation, Level, Mode};
use crate::host::doctor::trial;
use crate::host::hook::{Call, Event, catalog};
use crate::host::install::edit::JsonEntries;
use crate::host::{Description, Installation, Trial, Wiring, embed, note, read_settings};
use crate::run::insertions;
use crate::sys::shell::quote;

const UNSET_MODE: Mode = Mode::On(Level::Full);

const PLUGIN: [(&str, &str); 10] = embed!("claude":
    ".claude-plugin/plugin.json",
    "README.md",
    "hooks/hooks.json",
    "scripts/caveman.awk",
    "scripts/caveman.txt",
    "scripts/tokcut",
    "skills/cavecrew/SKILL.md",
    "skills/caveman/SKILL.md",
    "skills/caveman-compress/SKILL.md",
    "skills/caveman-help/SKILL.md",
);
const PLUGIN_FOLDER: &str = "skills/tokcut";
const RELOAD: &str = "A cavecrew model has changed. Run /reload-plugins to use it now.";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    transcript_path: Option<PathBuf>,
    tool_input: Map<String, Value>,
    #[serde(flatten)]
    event: Event,
}

pub(crate) struct Claude;

impl Description for Claude {
    fn agent(&self) -> Option<&'static Agent> {
        Some(&CLAUDE)
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let root = CLAUDE.folder()?;
        let (mut wiring, plugin) = (Wiring::new(self.name(), &root), root.join(PLUGIN_FOLDER));
        for (path, text) in PLUGIN {
            wiring.own(plugin.join(path), text);
        }
        for (path, shipped) in crew::AGENTS {
            // A model that a session chose does not make the file out of date.
            let installed = fs::read_to_string(plugin.join(path)).unwrap_or_default();
            wiring.own(plugin.join(path), crew::with_model_of(shipped, &installed));
        }
        wiring.own(plugin.join("scripts/binary-path"), format!("{}\n", installation.binary));

        // A marker names the program by its path where PATH does not lead to it.
        let recall =
            ["tokcut", &quote(&installation.binary)].map(|name| format!("Bash({name} raw *)"));
        let entries = JsonEntries {
            abandoned: wiring.abandoned_folders()?,
            list: ("permissions", "allow", recall.into()),
            is_ours,
        };
        wiring.edit(root.join("settings.json"), entries);
        wiring.notes.push("The rule lets it read cut output unasked, and allows no more.".into());
        Ok(wiring)
    }

    fn other_route(&self) -> Option<&'static str> {
        marketplace_plugin(&CLAUDE.folder().ok()?).map(|_| "its marketplace")
    }

    fn ensure_enabled(&self) -> Result<()> {
        let root = CLAUDE.folder()?;
        let settings = read_settings(&root.join("settings.json"));
        ensure!(settings["disableAllHooks"] != true, "remove `disableAllHooks` from settings.json");
        ensure!(
            settings["enabledPlugins"]["tokcut@skills-dir"] != false
                || self.other_route().is_some(),
            "the plugin is disabled; run `claude plugin enable tokcut@skills-dir`"
        );
        Ok(())
    }

    fn try_out(&self, _: &Installation, trial: &Trial) -> Result<Option<String>> {
        let root = CLAUDE.folder()?;
        let plugin = marketplace_plugin(&root).unwrap_or_else(|| root.join(PLUGIN_FOLDER));
        let (mut start, setup_file) = (trial.command("sh"), trial.path("claude-setup"));
        start.args(["-c", r#"echo '{"hook_event_name": "SessionStart"}' | "$0" hook claude"#]);
        trial
            .output(start.arg(plugin.join("scripts/tokcut")).env("CLAUDE_ENV_FILE", &setup_file))?;
        let installation = fs::read_to_string(setup_file).context(
            "the plugin cannot find tokcut; put it on PATH, or run `tokcut init claude`",
        )?;
        let script = format!(
            "true && {}\n: && eval '{}' && pwd -P >| /dev/null",
            installation.trim(),
            trial::LINE
        );
        trial.compacts(trial.command("bash").args(["-c", &script])).map(|()| None)
    }

    fn unset_mode(&self) -> Mode {
        UNSET_MODE
    }

    /// No answer carries a permission decision.
    fn answer(&self, call: &mut Call) -> Option<String> {
        let Input { transcript_path, tool_input, event } = call.json()?;
        let conversation =
            Conversation::new(&event.session_id, UNSET_MODE).with_transcript(transcript_path);
        let reply = match event.name.as_str() {
            "SessionStart" => {
                load_functions(&call.installation);
                let opening = if event.source == "fork" {
                    conversation.fork();
                    None
                } else {
                    event.opening(&conversation, true)
                };
                with_reload_notice(event.context(opening))
            }
            "SubagentStart" => event.context(note::for_hook()),
            "UserPromptSubmit" => event.context(conversation.prompt(event.prompt.as_deref()?)),
            "PreToolUse" => with_crew_model(tool_input),
            _ => None,
        };
        Some(reply?.to_string())
    }

    fn rewrite(&self, script: &str, call: &Call) -> Option<String> {
        let rewrite = |line: &str, program: &str| insertions(line, &catalog(), program);
        script::wrapping(script, &call.installation, &rewrite, || catalog().programs())
    }
}

fn with_reload_notice(mut reply: Option<Value>) -> Option<Value> {
    let plugin = env::var_os("CLAUDE_PLUGIN_ROOT").filter(|root| !root.is_empty());
    if plugin.is_some_and(|plugin| crew::update_files(Path::new(&plugin))) {
        reply.get_or_insert(json!({}))["systemMessage"] = RELOAD.into();
    }
    reply
}

fn with_crew_model(mut call: Map<String, Value>) -> Option<Value> {
    let model = crew::alias_for(call.get("subagent_type")?.as_str()?)?;
    // A model that the call names is the user's wish for this one task.
    call.entry("model").or_insert(model.into());
    Some(json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": call}}))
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

/// The folder of a copy of the plugin that is installed from a marketplace, and enabled.
fn marketplace_plugin(root: &Path) -> Option<PathBuf> {
    let settings = read_settings(&root.join("settings.json"));
    let installed = read_settings(&root.join("plugins/installed_plugins.json"));
    installed["plugins"].as_object()?.iter().find_map(|(id, copies)| {
        let is_enabled = id.starts_with("tokcut@") && settings["enabledPlugins"][id] == true;
        copies[0]["installPath"].as_str().filter(|_| is_enabled).map(PathBuf::from)
    })
}

/// A recall rule, from any copy of tokcut.
fn is_ours(value: &str) -> bool {
    let rule = value.strip_prefix("Bash(").and_then(|rule| rule.strip_suffix(" raw *)"));
    rule.is_some_and(|program| Path::new(program.trim_matches(['\'', '"'])).ends_with("tokcut"))
}
