//! Codex: `BASH_ENV` and fixed instructions in its `config.toml`. Its hooks run only once the user
//! has reviewed them, so none is used.

mod running;
mod script;
mod tokens;

use std::{env, fs};

use anyhow::{Context, Result};

use crate::agent::{Agent, CODEX};
use crate::caveman::Mode;
use crate::host::doctor::trial;
use crate::host::hook::Call;
use crate::host::install::edit::CodexConfig;
use crate::host::install::wiring;
use crate::host::routes::agent_shell::{self, AgentShell, ZSH_VARIABLE};
use crate::host::{Description, Installation, Trial, Wiring, note};
use crate::sys::settings::Settings;
use crate::sys::{os, programs};

const CODE_MODE_FILTERS: &str =
    include_str!("../../../../integrations/codex/code-mode-filters.txt");
const SYSTEM_SETTINGS: [&str; 2] = ["/etc/codex/config.toml", "/etc/codex/managed_config.toml"];

pub(crate) struct Codex;

impl Description for Codex {
    fn agent(&self) -> Option<&'static Agent> {
        Some(&CODEX)
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let (root, shell) = (CODEX.folder()?, shell()?);
        let mut wiring = Wiring::new(self.name(), &root);
        let (file, config) = (root.join("config.toml"), config(&shell, installation));
        let theirs = wiring::read(&file)?.unwrap_or_default();
        let in_file = config.ensure_usable(&[&theirs]).with_context(|| file.display().to_string());
        wiring.obstacle = in_file.and_then(|()| agent_shell::ensure_no_bash_env()).err();
        shell.add_to(&mut wiring, installation);
        wiring.edit(file, config);
        shell.add_zsh_twin_to(&mut wiring, agent_shell::uses_zsh())?;
        Ok(wiring)
    }

    fn try_out(&self, installation: &Installation, trial: &Trial) -> Result<Option<String>> {
        // The script acts only in a shell whose parent has Codex's name.
        let parent = trial.path("codex");
        os::symlink(programs::find("sh").context("cannot find sh")?, &parent)?;
        let shell = shell()?;
        ensure_other_settings_fit(&config(&shell, installation))?;
        for name in agent_shell::shells_in_use() {
            // Where the parent's name cannot be read, the shell must lead its process group.
            let mut command = if cfg!(target_os = "linux") {
                let mut command = shell.trial_shell(trial, &parent);
                command.args(["-c", "CODEX_TOOL_CALL_ID=trial \"$@\"; exit", "sh", name]);
                command
            } else {
                let mut command = shell.trial_shell(trial, name);
                command.env("CODEX_TOOL_CALL_ID", "trial");
                command
            };
            trial.compacts(command.args(["-c", trial::LINE]))?;
        }
        Ok(None)
    }

    fn fixed_mode(&self) -> Option<Mode> {
        let file = CODEX.folder().and_then(|root| wiring::read(&root.join("config.toml")));
        let instructions = file.ok().flatten().and_then(|text| CodexConfig::instructions_in(&text));
        Some(instructions.and_then(|it| Mode::announced_in(it.as_bytes())).unwrap_or(Mode::Off))
    }

    /// In code mode the model's script gets the output. Nothing says which of several that is.
    fn rewrite(&self, line: &str, call: &Call) -> Option<String> {
        if !env::var("CODEX_TOOL_CALL_ID").is_ok_and(|id| id.starts_with("exec-")) {
            return call.rewritten(line, |_| true);
        }
        let added = Settings::load_quietly().agents.code_mode_filters;
        let mut names: Vec<_> = added.iter().map(String::as_str).collect();
        match env::var("CODEX_THREAD_ID").ok().and_then(|id| running::scripts(&id)) {
            Some(scripts) if scripts.iter().all(|it| script::only_prints(it)) => names.push("*"),
            Some(_) => {}
            None => names.extend(code_mode_filters()),
        }
        call.rewritten(line, |filter| names.contains(&"*") || names.contains(&filter))
    }
}

/// The system's settings, and those of the project that the user is in, may filter variables too.
fn ensure_other_settings_fit(config: &CodexConfig) -> Result<()> {
    let users = wiring::read(&CODEX.folder()?.join("config.toml"))?.unwrap_or_default();
    let here = env::current_dir()?;
    let projects = here.ancestors().map(|folder| folder.join(".codex/config.toml"));
    for file in projects.chain(SYSTEM_SETTINGS.map(Into::into)) {
        let Ok(text) = fs::read(&file) else { continue };
        config.ensure_usable(&[&users, &text]).with_context(|| file.display().to_string())?;
    }
    Ok(())
}

fn code_mode_filters<'a>() -> impl Iterator<Item = &'a str> {
    CODE_MODE_FILTERS.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace)
}

fn shell() -> Result<AgentShell> {
    AgentShell::new(&CODEX, "tokcut")
}

fn config(shell: &AgentShell, installation: &Installation) -> CodexConfig {
    CodexConfig {
        script_variables: ["BASH_ENV", ZSH_VARIABLE],
        script: shell.path.clone(),
        is_script: agent_shell::is_script,
        instructions: note::fixed_text(installation),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;

    #[test]
    fn each_filter_of_code_mode_exists() {
        let catalog = Catalog::default();
        for name in code_mode_filters() {
            assert!(catalog.library().sources().any(|source| source.name == name), "{name}");
        }
    }
}
