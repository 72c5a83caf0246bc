//! The agents and shells that tokcut wires itself into.
//!
//! Each describes its [`Wiring`], from which installing, undoing and checking all derive. Every
//! agent is wired at a point after its permission check, so its verdicts stay as they were.

pub(crate) mod agents;
pub(crate) mod doctor;
pub(crate) mod hook;
mod install;
mod note;
mod routes;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::agent::{Agent, KILO, OPENCODE};
use crate::caveman::Mode;
use crate::sys::shell::quote;
use crate::sys::{dirs, programs};
pub(crate) use doctor::trial::Trial;
use hook::Call;
pub(crate) use install::preferences::Preferences;
pub(crate) use install::wiring::{FileChange, Status, Wiring};
use install::{edit, wiring};
use routes::shell::Shell;

pub(crate) const HOSTS: [&dyn Description; 15] = [
    &agents::claude::Claude,
    &agents::hermes::Hermes,
    &agents::codex::Codex,
    &agents::copilot::Copilot,
    &agents::gemini::Gemini,
    &agents::opencode::OpenCode(&OPENCODE),
    &agents::pi::Pi,
    &agents::qwen::Qwen,
    &agents::opencode::OpenCode(&KILO),
    &agents::cline::Cline,
    &agents::droid::Droid,
    &agents::vibe::Vibe,
    &Shell::Bash,
    &Shell::Zsh,
    &Shell::Fish,
];

/// How one host is wired. An agent takes its name from its entry in `agent/`; a shell gives its own.
pub(crate) trait Description {
    fn agent(&self) -> Option<&'static Agent> {
        None
    }

    /// As the user types it, which is also the name of the host's program.
    fn name(&self) -> &'static str {
        self.agent().map_or("", |agent| agent.name)
    }

    fn title(&self) -> &'static str {
        self.agent().map_or_else(|| self.name(), |agent| agent.title)
    }

    /// Whether the user seems to use this host: it has been run once, or can be.
    fn found(&self) -> bool {
        let has_folder = |agent: &Agent| agent.folder().is_ok_and(|folder| folder.is_dir());
        self.agent().is_some_and(has_folder) || programs::find(self.name()).is_some()
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring>;

    /// What has wired the host, if that was not `tokcut init`.
    fn other_route(&self) -> Option<&'static str> {
        None
    }

    /// Fails, with the fix, if a setting of the host's keeps tokcut's plugin or hooks from running.
    fn ensure_enabled(&self) -> Result<()> {
        Ok(())
    }

    /// Uses what is installed as the host would, and fails with the cause and its fix.
    /// If it works only in part, the result says when or how; for a shell, what it lacks.
    fn try_out(&self, installation: &Installation, trial: &Trial) -> Result<Option<String>>;

    /// What `tokcut hook NAME` prints.
    fn answer(&self, _: &mut Call) -> Option<String> {
        None
    }

    /// What the shell that was started for `line` runs instead.
    fn rewrite(&self, line: &str, call: &Call) -> Option<String> {
        call.rewritten(line, |_| true)
    }

    /// An agent's caveman mode when nothing sets one.
    fn unset_mode(&self) -> Mode {
        Mode::Off
    }

    /// For an agent that holds the caveman rules as fixed text: the mode of that text.
    fn fixed_mode(&self) -> Option<Mode> {
        None
    }

    fn is_agent(&self) -> bool {
        self.agent().is_some()
    }
}

pub(crate) fn named(name: &str) -> Option<&'static dyn Description> {
    HOSTS.into_iter().find(|host| host.name() == name)
}

/// Whether `init` or another route has wired the host, if only in part.
pub(crate) fn is_wired(host: &dyn Description, installation: &Installation) -> bool {
    host.other_route().is_some() || is_touched(host, installation)
}

pub(crate) fn wired_agents(installation: &Installation) -> Vec<&'static dyn Description> {
    HOSTS.into_iter().filter(|&host| host.is_agent() && is_wired(host, installation)).collect()
}

/// Whether any of the host's wiring is there.
pub(crate) fn is_touched(host: &dyn Description, installation: &Installation) -> bool {
    host.wiring(installation)
        .and_then(|wiring| wiring.status())
        .is_ok_and(|it| it != Status::Absent)
}

/// Whether a shell was wired with no aliases.
pub(crate) fn is_path_only(host: &dyn Description, installation: &Installation) -> bool {
    let status = || host.wiring(&Installation { aliases: false, ..installation.clone() })?.status();
    !host.is_agent() && status().is_ok_and(|status| status == Status::Wired)
}

/// Brings the rules that wired agents hold as fixed text in line with the caveman setting.
pub(crate) fn refresh_rules() -> Result<()> {
    let installation = Installation::new()?;
    let refresh = |agent: &dyn Description| {
        let wiring = agent.wiring(&installation)?;
        let mut changes = wiring.install_changes()?;
        changes.retain(FileChange::updates_settings);
        wiring.install(&changes)
    };
    let is_due =
        |it: &&dyn Description| it.fixed_mode().is_some() && is_touched(*it, &installation);
    HOSTS.into_iter().filter(is_due).try_for_each(|agent| {
        refresh(agent).with_context(|| format!("cannot update the rules of {}", agent.title()))
    })
}

/// What a wiring is made from.
#[derive(Clone)]
pub(crate) struct Installation {
    /// The absolute path of this program.
    pub(crate) binary: String,
    /// Without aliases, a shell only gets the program on its PATH.
    pub(crate) aliases: bool,
    /// False under `--no-caveman`, which holds before it has been saved.
    pub(crate) caveman: bool,
}

impl Installation {
    pub(crate) fn new() -> Result<Self> {
        let binary = env::current_exe().context("cannot find the path of tokcut itself")?;
        Ok(Self { binary: text_of(binary)?, aliases: true, caveman: true })
    }

    /// That of a copy which is yet to be put at `path`, and will know its folder with no links.
    pub(crate) fn planned(path: &Path) -> Result<Self> {
        let folder = path.ancestors().skip(1).find(|folder| folder.exists());
        let folder = folder.with_context(|| format!("{} is not absolute", path.display()))?;
        let binary = folder.canonicalize()?.join(path.strip_prefix(folder)?);
        Ok(Self { binary: text_of(binary)?, ..Self::new()? })
    }

    /// A script for sh, bash or zsh with the program's path in place of `@TOKCUT@`.
    fn fill(&self, template: &str) -> String {
        template.replace("@TOKCUT@", &quote(&self.binary))
    }

    /// A plugin in JavaScript, with the program's path in it.
    fn fill_plugin(&self, template: &str) -> Result<String> {
        Ok(template.replace("\"@TOKCUT@\"", &serde_json::to_string(&self.binary)?))
    }

    /// A call of `tokcut hook` that succeeds even if the program is gone.
    fn hook_command(&self, caller: &str) -> String {
        self.fill(&format!("@TOKCUT@ hook {caller} || true"))
    }

    /// A JSON or TOML file of hooks, with that call in place of `"@COMMAND@"`.
    fn fill_hooks(&self, template: &str, caller: &str) -> Result<String> {
        Ok(template.replace("\"@COMMAND@\"", &serde_json::to_string(&self.hook_command(caller))?))
    }

    /// Whether plain `tokcut` runs this program.
    pub(crate) fn on_path(&self) -> bool {
        programs::is_plain_tokcut(self.binary.as_ref())
    }

    /// What to paste into the instructions of an agent that cannot be wired.
    pub(crate) fn instructions(&self) -> String {
        let template = include_str!("../../integrations/instructions.md");
        if self.on_path() { template.replace("@TOKCUT@", "tokcut") } else { self.fill(template) }
    }
}

/// A path that can be written into scripts and settings.
fn text_of(path: PathBuf) -> Result<String> {
    let text = path.to_str().with_context(|| format!("the path {path:?} is not UTF-8"))?;
    ensure!(!text.contains(char::is_control), "the path {path:?} has a control character");
    Ok(text.to_owned())
}

fn home() -> Result<PathBuf> {
    dirs::home().context("HOME is not set to an absolute path")
}

fn config_home() -> Result<PathBuf> {
    dirs::config_home().map_or_else(home, Ok)
}

/// The values in a JSON settings file; null if it is missing or does not parse.
fn read_settings(path: &Path) -> serde_json::Value {
    edit::read_json(&wiring::read(path).ok().flatten().unwrap_or_default())
}

/// `[(path, text), ...]` for files in a folder of `integrations/`.
macro_rules! embed {
    ($folder:literal: $($path:literal),+ $(,)?) => {
        [$(($path, include_str!(
            concat!(env!("CARGO_MANIFEST_DIR"), "/integrations/", $folder, "/", $path)
        ))),+]
    };
}
use embed;
