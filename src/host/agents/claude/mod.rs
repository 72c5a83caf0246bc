//! Claude Code: a plugin in the skills folder, which loads with no setting.

mod crew;
pub(crate) mod events;
pub(crate) mod script;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::agent::{Agent, CLAUDE};
use crate::caveman::{DefaultMode, Level, Mode};
use crate::host::doctor::trial;
use crate::host::install::edit::JsonEntries;
use crate::host::{Description, Installation, Trial, Wiring, embed, read_settings};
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

pub(crate) struct Claude;

impl Description for Claude {
    fn agent(&self) -> Option<&'static Agent> {
        Some(&CLAUDE)
    }

    fn tested_versions(&self) -> &'static [&'static str] {
        &["2.1.358"]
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
        if DefaultMode::load().mode.is_none() {
            wiring.notes.push("Caveman starts ON (full); `tokcut caveman off` stops it.".into());
        }
        Ok(wiring)
    }

    fn other_route(&self) -> Option<&'static str> {
        marketplace_plugin(&CLAUDE.folder().ok()?).map(|_| "its marketplace")
    }

    fn try_out(&self, _: &Installation, trial: &Trial) -> Result<Option<String>> {
        let root = CLAUDE.folder()?;
        let settings = read_settings(&root.join("settings.json"));
        ensure!(settings["disableAllHooks"] != true, "remove `disableAllHooks` from settings.json");
        let plugin = match marketplace_plugin(&root) {
            Some(plugin) => plugin,
            None if settings["enabledPlugins"]["tokcut@skills-dir"] == false => {
                bail!("the plugin is disabled; run `claude plugin enable tokcut@skills-dir`")
            }
            None => root.join(PLUGIN_FOLDER),
        };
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
