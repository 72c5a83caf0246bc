//! The route that most agents share: a script that their shell reads before each command.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::shell::Shell;
use crate::agent::Agent;
use crate::host::install::edit::MarkedLines;
use crate::host::{Description, Installation, Trial, Wiring, text_of};
use crate::rewrite::{self, Insertion};
use crate::sys::os::ProcessGroup;
use crate::sys::shell::quote;
use crate::sys::{dirs, programs};

const TEMPLATE: &str = include_str!("../../../integrations/shell/agent-shell.sh");
/// Names the script to zsh, as `BASH_ENV` does to bash.
pub(crate) const ZSH_VARIABLE: &str = "TOKCUT_ZSHENV";
/// Linux passes no single argument of 128 KiB or more.
const MAX_LINE_BYTES: usize = 120_000;

/// One agent's copy of the script.
pub(crate) struct AgentShell {
    agent: &'static Agent,
    pub(crate) path: String,
}

impl AgentShell {
    /// `folder` is relative to the agent's own.
    pub(crate) fn new(agent: &'static Agent, folder: &str) -> Result<Self> {
        Ok(Self { agent, path: text_of(agent.folder()?.join(folder).join("bash-env.sh"))? })
    }

    pub(crate) fn add_to(&self, wiring: &mut Wiring, installation: &Installation) {
        let script = installation.fill(&TEMPLATE.replace("@AGENT@", self.agent.name));
        wiring.own(PathBuf::from(&self.path), script);
        // bash expands BASH_ENV as if it stood in double quotes.
        if self.path.contains(['$', '`', '\\']) {
            wiring.obstacle = Some(anyhow::anyhow!("bash would misread the path {}", self.path));
        }
    }

    /// For an agent that may run its commands in zsh.
    pub(crate) fn add_zsh_twin_to(&self, wiring: &mut Wiring, wanted: bool) -> Result<()> {
        let (file, script) = (zshenv()?, quote(&self.path));
        let body = format!(
            "if [[ ${{{ZSH_VARIABLE}-}} == {script} && -r {script} ]]; then . {script}; fi\n"
        );
        let block =
            MarkedLines { owner: self.agent.name, body, purpose: "a line for the agent's zsh" };
        wiring.add_block(file, block, wanted);
        Ok(())
    }

    /// A plugin in JavaScript, with the paths of the program and of this script in it.
    pub(crate) fn fill_plugin(
        &self,
        template: &str,
        installation: &Installation,
    ) -> Result<String> {
        let named = template.replace("@AGENT@", self.agent.name);
        installation
            .fill_plugin(&named.replace("\"@SCRIPT@\"", &serde_json::to_string(&self.path)?))
    }

    /// Whether the agent that started this process will send its commands through the script.
    pub(crate) fn is_in_force(&self) -> bool {
        std::env::var_os("BASH_ENV").is_some_and(|file| file == *self.path)
    }

    /// A shell that is started as the agent and its plugin start one.
    pub(crate) fn trial_shell(&self, trial: &Trial, program: impl AsRef<OsStr>) -> Command {
        let mut shell = trial.command(program);
        shell.envs(["BASH_ENV", ZSH_VARIABLE].map(|variable| (variable, &self.path)));
        shell.env("TOKCUT_AGENT_PID", std::process::id().to_string()).process_group(0);
        shell
    }
}

pub(crate) fn uses_zsh() -> bool {
    Shell::Zsh.found()
}

/// The shells that an agent may pick for this user.
pub(crate) fn shells_in_use() -> Vec<&'static str> {
    if uses_zsh() && programs::find("zsh").is_some() { vec!["bash", "zsh"] } else { vec!["bash"] }
}

/// Fails if the user's own `BASH_ENV` and tokcut's would compete for the one variable.
pub(crate) fn ensure_no_bash_env() -> Result<()> {
    let theirs = std::env::var("BASH_ENV").unwrap_or_default();
    ensure!(theirs.is_empty() || is_script(&theirs), "you have a BASH_ENV of your own ({theirs})");
    Ok(())
}

/// Whether a path is that of any agent's copy.
pub(crate) fn is_script(path: &str) -> bool {
    Path::new(path).ends_with("tokcut/bash-env.sh")
}

/// What the script runs in place of `line`. `functions` has the shell's functions, one a line.
pub(crate) fn rewritten(line: &str, mut found: Vec<Insertion>, functions: &str) -> Option<String> {
    found.retain(|insertion| !functions.lines().any(|name| name == insertion.typed_name));
    let new_line = rewrite::apply(line, &found);
    (!found.is_empty() && new_line.len() < MAX_LINE_BYTES).then_some(new_line)
}

fn zshenv() -> Result<PathBuf> {
    Ok(dirs::named_or_in_home("ZDOTDIR", "")?.join(".zshenv"))
}
