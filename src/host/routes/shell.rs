//! bash, zsh and fish: a block in the startup file loads the aliases from `tokcut hook SHELL`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use bstr::ByteSlice;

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
        wiring.notes.extend(self.login_fix().map(|fix| format!("For a login shell too, {fix}.")));
        Ok(wiring)
    }

    fn try_out(&self, _: &Installation, trial: &Trial) -> Result<Option<String>> {
        let names = names(&Settings::load()?);
        let kinds = [("a new shell", "-ic"), ("a new login shell", "-lic")];
        Ok(kinds.into_iter().find_map(|(kind, flags)| self.lack(kind, flags, &names, trial)))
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

    /// Starts the shell with the user's own files, and says why it has not got all the aliases.
    fn lack(self, kind: &str, flags: &str, names: &[String], trial: &Trial) -> Option<String> {
        const MARK: &str = "tokcut-function:";
        const OURS: &str = "__tokcut_run";
        let mut shell = Command::new(self.name());
        let show = if self == Self::Fish { "functions" } else { "typeset -f" };
        if self == Self::Fish {
            // It makes folders there at every start.
            shell.envs(["XDG_DATA_HOME", "XDG_CACHE_HOME"].map(|name| (name, trial.path("fish"))));
        }
        let asked = names.iter().map(String::as_str).chain([OURS]);
        let script: String = asked.map(|name| format!("echo {MARK}; {show} {name}; ")).collect();
        shell.args([flags, &format!("{script}echo {MARK}")]).env_remove("CLAUDECODE");
        let said = trial.ask(&mut shell).unwrap_or_default();
        let functions: Vec<_> = said.split(MARK).skip(1).map(str::trim).collect();
        let Some(runner) = functions.get(names.len()) else {
            return Some(format!("not checked: {kind} ends or hangs before it runs a command"));
        };
        if runner.is_empty() {
            let file = dirs::shortened(&self.startup_file().ok()?);
            let fix = self.login_fix().filter(|_| flags.contains('l'));
            let fix = fix.unwrap_or(format!("it does not reach tokcut's lines in {file}"));
            return Some(format!("{kind} lacks the aliases: {fix}"));
        }
        let is_hidden = |(_, text): &(_, &str)| !text.is_empty() && !text.contains(OURS);
        let (name, _) = names.iter().zip(functions).find(is_hidden)?;
        Some(format!("in {kind} a function of your own hides the alias `{name}`"))
    }

    /// A login bash reads only the first of its profiles. This says what to do if that file does
    /// not mention `.bashrc`.
    fn login_fix(self) -> Option<String> {
        let home = home().ok().filter(|_| self == Self::Bash)?;
        let profiles = [".bash_profile", ".bash_login", ".profile"];
        let profile = profiles.into_iter().find(|it| home.join(it).exists()).unwrap_or(profiles[0]);
        let text = wiring::read(&home.join(profile)).ok()?.unwrap_or_default();
        (!text.contains_str(".bashrc")).then(|| format!("add `. ~/.bashrc` to ~/{profile}"))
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
