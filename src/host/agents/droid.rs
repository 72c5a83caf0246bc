//! Droid: a hook at the start of a session, which sets `BASH_ENV` for the commands.

use std::env;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::agent::{Agent, DROID};
use crate::host::doctor::trial;
use crate::host::hook::{Call, Event};
use crate::host::install::edit::JsonHooks;
use crate::host::routes::agent_shell::{self, AgentShell};
use crate::host::{Description, Installation, Trial, Wiring, read_settings};

const EVENTS: [&str; 2] = ["SessionStart", "UserPromptSubmit"];
/// Droid tells a command nothing of its session, so the hook does.
const SESSION: &str = "TOKCUT_DROID_SESSION";

pub(crate) struct Droid;

impl Description for Droid {
    fn agent(&self) -> Option<&'static Agent> {
        Some(&DROID)
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let root = DROID.folder()?;
        let mut wiring = Wiring::new(self.name(), &root);
        AgentShell::new(&DROID, "tokcut")?.add_to(&mut wiring, installation);
        let hooks = |section, events| JsonHooks {
            section,
            events,
            command: installation.hook_command(self.name()),
        };
        wiring.edit(root.join("settings.json"), hooks(Some("hooks"), EVENTS.into()));
        // For each event that such a file names, it hides the hooks in the settings.
        for file in ["hooks.json", "hooks/hooks.json"].map(|name| root.join(name)) {
            let theirs = read_settings(&file);
            let events: Vec<_> = EVENTS.into_iter().filter(|it| theirs[it].is_array()).collect();
            if !events.is_empty() {
                wiring.begin_site(&file);
                wiring.edit(file, hooks(None, events));
            }
        }
        Ok(wiring)
    }

    fn ensure_enabled(&self) -> Result<()> {
        let root = DROID.folder()?;
        let (settings, hooks) = (root.join("settings.json"), root.join("hooks.json"));
        let (settings, hooks) = (read_settings(&settings), read_settings(&hooks));
        let is_off = [&settings, &settings["hooks"], &hooks].map(|it| it["hooksDisabled"] == true);
        ensure!(!is_off.contains(&true), "remove `hooksDisabled` from its settings");
        Ok(())
    }

    fn try_out(&self, _: &Installation, trial: &Trial) -> Result<Option<String>> {
        let mut bash = AgentShell::new(&DROID, "tokcut")?.trial_shell(trial, "bash");
        let supervisor = ["-c", r#"bash -c "$1"; exit"#, "factory-execute-supervisor", trial::LINE];
        trial.compacts(bash.args(supervisor).env_remove(SESSION)).map(|()| None)
    }

    fn answer(&self, call: &mut Call) -> Option<String> {
        let event: Event = call.json()?;
        let text = match event.name.as_str() {
            "SessionStart" => {
                let compacts = set_variables(&event.session_id).is_some();
                event.opening(&event.conversation(), compacts)
            }
            "UserPromptSubmit" => event.conversation().prompt(event.prompt.as_deref()?),
            _ => None,
        };
        Some(event.context(text)?.to_string())
    }

    fn rewrite(&self, line: &str, call: &Call) -> Option<String> {
        let has_scripts = env::var(SESSION).is_ok_and(|session| may_run_scripts(&session));
        call.rewritten(line, |_| !has_scripts)
    }
}

/// Droid takes each line's value as it stands, with no shell in between.
fn set_variables(session: &str) -> Option<()> {
    let script = AgentShell::new(&DROID, "tokcut").ok()?.path;
    let mut lines = format!("export BASH_ENV={script}\nexport {SESSION}={session}\n");
    if let Some(theirs) = env::var("BASH_ENV").ok().filter(|it| !agent_shell::is_script(it)) {
        lines += &format!("export TOKCUT_USER_BASH_ENV={theirs}\n");
    }
    let file = File::options().append(true).create(true).open(env::var_os("CLAUDE_ENV_FILE")?);
    file.ok()?.write_all(lines.as_bytes()).ok()
}

/// Whether the session offers the tool `Script`, whose calls look like the model's own. The mode
/// can change at any time, and is kept in a file of the session's.
fn may_run_scripts(session: &str) -> bool {
    let projects = DROID.folder().into_iter().flat_map(|root| root.join("sessions").read_dir());
    let mode_in = |project: &Path| {
        read_settings(&project.join(format!("{session}.settings.json")))["toolExecutionMode"].take()
    };
    let mut modes = projects.flatten().flatten().map(|project| mode_in(&project.path()));
    modes.any(|mode| mode.is_string() && mode != "direct_only")
}
