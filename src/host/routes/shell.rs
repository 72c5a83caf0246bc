//! bash, zsh and fish: a block in the startup file loads the aliases from `tokcut hook SHELL`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::host::hook::Call;
use crate::host::install::edit::MarkedLines;
use crate::host::install::wiring;
use crate::host::{Description, Installation, Trial, Wiring, config_home, home};
use crate::sys::dirs;
use crate::sys::settings::Settings;
use crate::sys::shell::quote;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Description for Shell {
    fn name(&self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Zsh => "zsh",
            Self::Fish => "fish",
        }
    }

    fn found(&self) -> bool {
        env::var_os("SHELL").is_some_and(|login| Path::new(&login).ends_with(self.name()))
            || self.startup_file().is_ok_and(|file| !matches!(wiring::read(&file), Ok(None)))
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let file = self.startup_file()?;
        let mut wiring = Wiring::new(self.name(), &file);
        let purpose = if installation.aliases { "PATH, aliases and completion" } else { "PATH" };
        wiring
            .edit(file, MarkedLines { owner: "", body: self.startup_lines(installation), purpose });
        Ok(wiring)
    }

    fn try_out(&self, installation: &Installation, trial: &Trial) -> Result<Option<String>> {
        let names = names(&Settings::load()?);
        let Some(name) = names.first().filter(|_| installation.aliases) else { return Ok(None) };
        let show = if *self == Self::Fish { "functions" } else { "typeset -f" };
        let script = format!("{}{show} {name}", self.startup_lines(installation));
        let function = trial.output(trial.command(self.name()).args(["-c", &script]))?;
        ensure!(function.contains("tokcut"), "`{name}` is a function of your own, so it is kept");
        Ok(None)
    }

    /// What the startup file evaluates.
    fn answer(&self, call: &mut Call) -> Option<String> {
        let template = match self {
            Self::Fish => include_str!("../../../integrations/shell/aliases.fish"),
            Self::Bash => include_str!("../../../integrations/shell/aliases.sh"),
            Self::Zsh => concat!(
                include_str!("../../../integrations/shell/job.zsh"),
                include_str!("../../../integrations/shell/aliases.sh")
            ),
        };
        let names = names(&Settings::load_or_warn()).join(" ");
        let binary = self.quote(&call.installation.binary);
        Some(template.replace("@NAMES@", &names).replace("@TOKCUT@", &binary))
    }
}

impl Shell {
    pub(crate) fn startup_file(self) -> Result<PathBuf> {
        Ok(match self {
            Self::Bash => home()?.join(".bashrc"),
            Self::Zsh => dirs::named_or_in_home("ZDOTDIR", "")?.join(".zshrc"),
            Self::Fish => config_home()?.join("fish/config.fish"),
        })
    }

    /// The folder goes last on PATH, so that nothing else in it shadows a program.
    fn startup_lines(self, installation: &Installation) -> String {
        let (name, binary) = (self.name(), self.quote(&installation.binary));
        let folder = self.quote(installation.binary.rsplit_once('/').unwrap_or_default().0);
        let (path, aliases) = match self {
            Self::Fish => (
                format!("contains -- {folder} $PATH; or set -gx PATH $PATH {folder}\n"),
                format!("if test -x {binary}; {binary} hook fish | source; end\n"),
            ),
            _ => (
                format!(
                    "case :$PATH: in *:{folder}:*) ;; *) export PATH=\"$PATH\":{folder} ;; esac\n"
                ),
                format!("if [ -x {binary} ]; then eval \"$({binary} hook {name})\"; fi\n"),
            ),
        };
        if installation.aliases { path + &aliases } else { path }
    }

    pub(crate) fn quote(self, word: &str) -> String {
        // Only fish reads a backslash inside single quotes.
        if self == Self::Fish { quote(&word.replace('\\', r"\\")) } else { quote(word) }
    }
}

/// The `aliases` setting, less what cannot be a function's name.
fn names(settings: &Settings) -> Vec<String> {
    let Some(names) = &settings.aliases else {
        return ["git", "pytest", "ls"].map(String::from).into();
    };
    let (usable, others): (Vec<_>, Vec<_>) = names.iter().cloned().partition(|n| can_wrap(n));
    for name in others {
        crate::sys::warn(format_args!("`aliases` in the settings: {name:?} cannot be an alias"));
    }
    usable
}

/// Whether a function of this name can stand in for a program. The shell's own words cannot.
pub(crate) fn can_wrap(name: &str) -> bool {
    const SHELL_WORDS: &str = "alias builtin cd command echo eval exec exit export for function \
        if isatty kill local printf pwd read return set shift source test time tokcut type \
        typeset unset while";
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._+-".contains(&byte))
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && !SHELL_WORDS.split(' ').any(|word| word == name)
}
