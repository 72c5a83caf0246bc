//! Qwen Code: an extension for the rules, and a shell function that starts it with `BASH_ENV`.
//! It refuses that variable in any file of its own.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, anyhow};

use crate::agent::{Agent, QWEN};
use crate::host::doctor::trial;
use crate::host::hook::{Call, Event};
use crate::host::install::edit::MarkedLines;
use crate::host::routes::agent_shell::AgentShell;
use crate::host::routes::shell::Shell;
use crate::host::{Description, Installation, Trial, Wiring, embed, note, read_settings, text_of};
use crate::store;
use crate::sys::shell::quote;

const EXTENSION: [(&str, &str); 2] = embed!("qwen": "qwen-extension.json", "hooks/hooks.json");
const LAUNCHER: &str = include_str!("../../../integrations/qwen/launch");
const FOLDER: &str = "extensions/tokcut";
const SYSTEM_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/QwenCode/settings.json"
} else {
    "/etc/qwen-code/settings.json"
};

pub(crate) struct Qwen;

impl Description for Qwen {
    fn agent(&self) -> Option<&'static Agent> {
        Some(&QWEN)
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let (root, script) = (QWEN.folder()?, AgentShell::new(&QWEN, FOLDER)?);
        let mut wiring = Wiring::new(self.name(), &root);
        script.add_to(&mut wiring, installation);
        for (path, text) in EXTENSION {
            wiring.own(root.join(FOLDER).join(path), installation.fill_hooks(text, self.name())?);
        }
        let launcher = text_of(root.join(FOLDER).join("launch"))?;
        let text = installation.fill(LAUNCHER).replace("@SCRIPT@", &quote(&script.path));
        wiring.own(launcher.clone().into(), text);

        let mut any_shell = false;
        for shell in [Shell::Bash, Shell::Zsh, Shell::Fish] {
            let (file, body) = (shell.startup_file()?, function(shell, &launcher));
            let block =
                MarkedLines { owner: QWEN.name, body, purpose: "a function that starts qwen" };
            any_shell |= wiring.add_block(file, block, shell.found());
        }
        if !any_shell {
            wiring.obstacle = Some(anyhow!("it has to be started from bash, zsh or fish"));
        }
        wiring.notes.push(format!("Start it as `qwen` in a new shell, or else as {launcher}."));
        Ok(wiring)
    }

    fn try_out(&self, _: &Installation, trial: &Trial) -> Result<Option<String>> {
        if is_in_code_mode() {
            return Ok(Some("but compacts nothing while `tools.codeModeOnly` is on".into()));
        }
        let mut bash = AgentShell::new(&QWEN, FOLDER)?.trial_shell(trial, "bash");
        trial.compacts(bash.env("QWEN_CODE", "1").args(["-c", trial::LINE]))?;
        Ok(Some("when it is started as `qwen` from your shell".into()))
    }

    fn answer(&self, call: &mut Call) -> Option<String> {
        let event: Event = call.json()?;
        let shell = AgentShell::new(&QWEN, FOLDER).ok()?;
        let compacts = || shell.is_in_force() && !is_in_code_mode();
        let text = match event.name.as_str() {
            "Launch" => return is_in_code_mode().then(|| "code mode".into()),
            "SessionStart" => event.opening(&event.conversation(), compacts()),
            // What the hook at a subagent's start says never reaches one in the foreground.
            "PostToolUse" if event.agent_id.is_some() && compacts() => {
                let subagent = format!("{} {}", event.session_id, event.agent_id.as_ref()?);
                note::for_hook().filter(|_| store::is_first(&subagent))
            }
            // This also comes after each tool call, with an empty prompt.
            "UserPromptSubmit" => {
                event.conversation().prompt(event.prompt.as_deref().filter(|it| !it.is_empty())?)
            }
            _ => None,
        };
        Some(event.context(text)?.to_string())
    }

    fn rewrite(&self, line: &str, call: &Call) -> Option<String> {
        call.rewritten(line, |_| true).filter(|_| !is_in_code_mode())
    }
}

/// Whether a script reads the output of every command. Nothing in a command's environment says so.
/// Any file that may apply counts, since it is not known here which folders are trusted.
fn is_in_code_mode() -> bool {
    let named = |variable, default| env::var_os(variable).map_or(default, PathBuf::from);
    let system = named("QWEN_CODE_SYSTEM_SETTINGS_PATH", SYSTEM_SETTINGS.into());
    let defaults =
        named("QWEN_CODE_SYSTEM_DEFAULTS_PATH", system.with_file_name("system-defaults.json"));
    let here = env::current_dir().unwrap_or_default();
    let folders = here.ancestors().map(|folder| folder.join(".qwen")).chain(QWEN.folder());
    let mut files = folders.map(|folder| folder.join("settings.json")).chain([system, defaults]);
    files.any(|file| read_settings(&file)["tools"]["codeModeOnly"] == true)
}

/// It gives way to a function of the user's, and still starts Qwen Code once the launcher is gone.
fn function(shell: Shell, launcher: &str) -> String {
    let launcher = shell.quote(launcher);
    match shell {
        Shell::Fish => format!(
            "functions -q qwen; or function qwen\n    \
             if test -x {launcher}; {launcher} $argv; else; command qwen $argv; end\nend\n"
        ),
        _ => format!(
            "typeset -f qwen >/dev/null || function qwen {{\n    \
             if [ -x {launcher} ]; then {launcher} \"$@\"; else command qwen \"$@\"; fi\n}}\n"
        ),
    }
}
