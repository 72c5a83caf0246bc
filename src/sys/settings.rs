//! `config.toml` in the config folder.

use std::path::PathBuf;

use anyhow::Result;
use serde::Deserialize;
use smart_default::SmartDefault;

use crate::sys::toml_file::{self, Fault, Salvaged, Version1};
use crate::sys::{dirs, text_file, warn};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    #[serde(rename = "version")]
    _version: Version1,
    /// Commands that are never wrapped or compacted, written like a filter's `commands`.
    pub(crate) exclude: Vec<String>,
    /// Commands with no filter that hooks wrap all the same, written like `exclude`.
    pub(crate) include: Vec<String>,
    /// The programs that a wired shell compacts on a terminal.
    pub(crate) aliases: Option<Vec<String>>,
    /// What a terminal gets when no agent is known to read it.
    terminal: Form,
    pub(crate) budget: Budgets,
    pub(crate) recall: RecallLimits,
    pub(crate) ledger: Ledger,
    pub(crate) compress: Compress,
    pub(crate) agents: Agents,
}

/// What wired agents are given.
#[derive(Clone, Debug, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Agents {
    /// Whether they are told that their output is compacted.
    #[default(true)]
    pub(crate) note: bool,
    /// Filters that apply in Codex's code mode whatever the script does with the text. `*` is all.
    pub(crate) code_mode_filters: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Form {
    #[default]
    Person,
    Agent,
}

/// Bytes of output past which a command's text is cut.
#[derive(Clone, Copy, Debug, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Budgets {
    #[default(8_000)]
    pub(crate) build: usize,
    #[default(24_000)]
    pub(crate) read: usize,
}

/// How much output is saved for `tokcut raw`, and for how long.
#[derive(Clone, Copy, Debug, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct RecallLimits {
    #[default(true)]
    pub(crate) enabled: bool,
    #[default(7)]
    pub(crate) days: u32,
    #[default(32)]
    pub(crate) run_mb: u32,
    #[default(256)]
    pub(crate) total_mb: u32,
}

/// Whether runs are recorded for `tokcut gain`.
#[derive(Clone, Copy, Debug, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Ledger {
    #[default(true)]
    pub(crate) enabled: bool,
}

/// The model behind `caveman compress`.
#[derive(Clone, Debug, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Compress {
    /// A program and its arguments. Empty means Claude Code.
    pub(crate) command: Vec<String>,
    #[default(180)]
    pub(crate) seconds: u32,
}

impl Settings {
    pub(crate) fn path() -> Option<PathBuf> {
        Some(dirs::config()?.join("config.toml"))
    }

    /// `TOKCUT=agent` and `TOKCUT=person` override the setting.
    pub(crate) fn form_at_terminal(&self) -> Form {
        match std::env::var("TOKCUT").unwrap_or_default().trim().to_lowercase().as_str() {
            "agent" => Form::Agent,
            "person" => Form::Person,
            _ => self.terminal,
        }
    }

    /// Fails on the first fault in the file.
    pub(crate) fn load() -> Result<Self> {
        let (settings, faults) = Self::load_with_faults();
        faults.into_iter().next().map_or(Ok(settings), Err)
    }

    /// For commands that must go on whatever the file holds. Its good settings still apply.
    pub(crate) fn load_or_warn() -> Self {
        let (settings, faults) = Self::load_with_faults();
        for fault in faults {
            warn(format_args!("{fault:#}; this is ignored"));
        }
        settings
    }

    /// The same for hooks, whose warnings would reach no one.
    pub(crate) fn load_quietly() -> Self {
        Self::load_with_faults().0
    }

    fn load_with_faults() -> (Self, Vec<anyhow::Error>) {
        let Some(path) = Self::path().filter(|path| path.exists()) else {
            return Default::default();
        };
        let text = match text_file::read(&path) {
            Ok(text) => text,
            Err(error) => return (Self::default().storing_only(|_| false), vec![error]),
        };
        let (settings, faults) = Self::parse(&text);
        let locate = |fault: Fault| fault.located(path.display(), &text);
        (settings, faults.into_iter().map(locate).collect())
    }

    fn parse(text: &str) -> (Self, Vec<Fault>) {
        let Salvaged { value, faults, faulty_keys } = toml_file::parse_what_is_valid::<Self>(text);
        // The fault may be in the section's own name.
        let is_sound = |section: &str| {
            let is_other = |key: &String| strsim::osa_distance(&key.to_lowercase(), section) > 2;
            faulty_keys.as_ref().is_some_and(|keys| keys.iter().all(is_other))
        };
        (value.storing_only(is_sound), faults)
    }

    /// A section that cannot be read may have been meant to switch storing off.
    fn storing_only(mut self, is_sound: impl Fn(&str) -> bool) -> Self {
        self.recall.enabled &= is_sound("recall");
        self.ledger.enabled &= is_sound("ledger");
        self
    }
}

/// Whether `TOKCUT=off` has turned all compaction off.
pub(crate) fn switched_off() -> bool {
    std::env::var("TOKCUT").is_ok_and(|value| {
        ["off", "0", "false", "no"].iter().any(|word| value.trim().eq_ignore_ascii_case(word))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_costs_one_setting() {
        for (top, table) in [
            ("exlude = [\n'a',\n]", ""),
            ("aliases = 'git'", ""),
            ("aliases = ['git', 3]", ""),
            ("aliases = [git]", ""),
            ("aliases", ""),
            ("aliases = \"git", ""),
            ("", "biuld = 3"),
            ("", "build = three"),
            ("", "build = -1"),
            ("", "build ="),
            ("", "build 3"),
            ("", "build = 1\nbuild = 2"),
        ] {
            let text = format!("{top}\nexclude = ['ls']\n[budget]\n{table}\nread = 9\n");
            let (settings, faults) = Settings::parse(&text);
            let kept = (settings.exclude.concat(), settings.budget.read, faults.len());
            assert_eq!(kept, ("ls".into(), 9, 1), "{text}\n{faults:?}");
        }
    }

    #[test]
    fn a_section_that_cannot_be_read_stores_nothing() {
        for (text, recall, ledger) in [
            ("exlude = []\n[recall]\ndays = 3", true, true),
            ("[recall]\nenabled = 'false'", false, true),
            ("[recall]\nenable = false", false, true),
            ("recall = false", false, true),
            ("[ledger]\n[Recal]\nenabled = false", false, true),
            ("ledger.enabled = 0", true, false),
            ("aliases = ['git'\n[recall]\nenabled = false", false, false),
            ("[recall\nenabled = false", false, false),
        ] {
            let (settings, _) = Settings::parse(text);
            assert_eq!(
                (settings.recall.enabled, settings.ledger.enabled),
                (recall, ledger),
                "{text}"
            );
        }
    }

    #[test]
    fn only_the_first_of_many_faults_are_reported() {
        let keys: String = (0..20_000).map(|number| format!("key{number} = 1\n")).collect();
        let (settings, faults) = Settings::parse(&format!("{keys}[budget]\n{keys}read = 9"));
        assert_eq!((settings.budget.read, faults.len()), (9, 10));
    }
}
