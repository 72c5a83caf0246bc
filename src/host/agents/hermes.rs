//! Hermes Agent: a Python plugin in each profile, enabled in its `config.yaml`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::agent::{Agent, HERMES};
use crate::caveman::{DefaultMode, Mode};
use crate::host::doctor::trial;
use crate::host::hook::{Call, Event};
use crate::host::install::edit::EnabledPlugin;
use crate::host::{Description, Installation, Trial, Wiring, embed, note};
use crate::sys::programs;

const PLUGIN: [(&str, &str); 8] = embed!("hermes/tokcut":
    "plugin.yaml",
    "__init__.py",
    "binary.py",
    "caveman.py",
    "internals.py",
    "terminal.py",
    "skills/caveman/SKILL.md",
    "skills/tokcut/SKILL.md",
);

const REWRITE: &str = "import os, sys, tokcut
os.execlp('sh', 'sh', '-c', tokcut.Tokcut.installed().rewrite(sys.argv[1]))";
const ATTACH: &str = "import tokcut; print(tokcut.Terminal(tokcut.Tokcut.installed()).attach())";
const AFTERWARDS: &str = "but only after each command has run, with no PTY";

#[derive(Deserialize)]
struct Input {
    #[serde(flatten)]
    event: Event,
    /// The arguments of `/caveman`.
    command: Option<String>,
}

pub(crate) struct Hermes;

impl Description for Hermes {
    fn agent(&self) -> Option<&'static Agent> {
        Some(&HERMES)
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let mut wiring = Wiring::new(self.name(), &HERMES.folder()?);
        for profile in HERMES.profile_folders()? {
            wiring.begin_site(&profile);
            let plugin = profile.join("plugins/tokcut");
            for (path, text) in PLUGIN {
                wiring.own(plugin.join(path), text);
            }
            wiring.own(plugin.join("binary-path"), format!("{}\n", installation.binary));
            wiring.edit(profile.join("config.yaml"), EnabledPlugin);
        }
        wiring.notes.push("Run `tokcut init hermes` again after you create a profile.".into());
        Ok(wiring)
    }

    fn ensure_enabled(&self) -> Result<()> {
        let safe_mode = std::env::var("HERMES_SAFE_MODE").unwrap_or_default();
        ensure!(["", "0"].contains(&&*safe_mode), "HERMES_SAFE_MODE turns plugins off; unset it");
        Ok(())
    }

    fn try_out(&self, installation: &Installation, trial: &Trial) -> Result<Option<String>> {
        let profile = active_profile()?;
        let own_python = programs::find(HERMES.name).and_then(|program| python_of(&program));
        let Some(python) = own_python.clone().or_else(|| programs::find("python3")) else {
            return trial.exec(&installation.binary).map(|()| Some(UNTRIED.into()));
        };
        let plugin = |script: &str| {
            let mut command = trial.command(&python);
            // Importing Hermes makes files in its home.
            command.env("HERMES_HOME", trial.path("hermes"));
            command.env("PYTHONPATH", profile.join("plugins")).args(["-B", "-c", script]);
            command
        };
        trial.compacts(plugin(REWRITE).arg(trial::LINE))?;
        if own_python.is_none() {
            return Ok(Some(UNTRIED.into()));
        }
        let config = fs::read(profile.join("config.yaml"))?;
        let attaches = !EnabledPlugin::runs_apart(&config)
            && trial.output(&mut plugin(ATTACH))?.trim_end().ends_with("True");
        Ok(if attaches { None } else { Some(AFTERWARDS.into()) })
    }

    fn answer(&self, call: &mut Call) -> Option<String> {
        let Input { event, command } = call.json()?;
        Some(match command {
            Some(arguments) => caveman_command(&arguments, &event).to_string(),
            None => event.instructions(note::for_hook().map(|note| note + note::HERMES_SKILL)),
        })
    }
}

const UNTRIED: &str =
    "though perhaps only after each command has run: Hermes' Python was not found";

/// A message for the user, and the mode to switch to, if any.
fn caveman_command(arguments: &str, event: &Event) -> Value {
    let arguments = arguments.trim().to_lowercase();
    let mode = match arguments.strip_prefix("on ").unwrap_or(&arguments) {
        "status" => return json!({"message": format!("Caveman: {}", event.conversation().mode())}),
        "" | "on" => Ok(Mode::On(DefaultMode::load().default_level())),
        "stop" | "disable" => Ok(Mode::Off),
        name => name.parse::<Mode>(),
    };
    match mode {
        Ok(mode) => json!({"message": format!("Caveman: {mode}"), "switch": mode.name()}),
        Err(error) => json!({"message": error.to_string()}),
    }
}

/// The folder of the profile that plain `hermes` uses.
fn active_profile() -> Result<PathBuf> {
    let folder = HERMES.folder()?;
    let name = fs::read_to_string(folder.join("active_profile")).unwrap_or_default();
    let profile = folder.join("profiles").join(name.trim());
    Ok(if !name.trim().is_empty() && profile.is_dir() { profile } else { folder })
}

/// Hermes' program is a script in the `bin` of its environment, or a link to one.
fn python_of(program: &Path) -> Option<PathBuf> {
    let beside = program.canonicalize().ok()?.with_file_name("python3");
    let in_checkout = HERMES.folder().ok()?.join("hermes-agent/venv/bin/python3");
    let has_environment = |python: &Path| python.with_file_name("../pyvenv.cfg").exists();
    [beside, in_checkout].into_iter().find(|it| programs::is_executable(it) && has_environment(it))
}
