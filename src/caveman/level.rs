//! The six levels and what each tells the model.

use std::str::FromStr;

use bstr::ByteSlice;
use clap::{Subcommand, ValueEnum};
use derive_more::Display;

use super::texts::text;

// A subcommand too, for `caveman ultra`.
#[derive(Clone, Copy, Debug, Display, PartialEq, Eq, Subcommand, ValueEnum)]
#[display(rename_all = "kebab-case")]
pub(crate) enum Level {
    /// Whole sentences without filler
    Lite,
    /// Fragments without articles
    Full,
    /// The fewest words that keep every fact
    Ultra,
    /// Plain Chinese with a classical turn
    WenyanLite,
    /// Classical Chinese
    #[clap(alias = "wenyan")]
    WenyanFull,
    /// Classical Chinese at its barest
    WenyanUltra,
}

impl Level {
    /// The text for a system prompt. It is the same every time, so a prompt cache holds.
    pub(crate) fn rules(self) -> String {
        self.fill("rules", "style")
    }

    /// One line for later turns, when the rules are already in the conversation.
    pub(crate) fn reminder(self) -> String {
        self.fill("reminder", "reminder")
    }

    /// In place of the reminder, where the prompt may be asking for normal prose.
    pub(super) fn doubt(self) -> String {
        self.fill("doubt", "reminder")
    }

    fn fill(self, template: &str, style: &str) -> String {
        let style = text(&format!("{style} {self}"));
        text(template).replace("{level}", &self.to_string()).replace("{style}", style)
    }

    /// `lite, full, ...`
    pub(crate) fn list() -> String {
        Self::value_variants().iter().map(Self::to_string).collect::<Vec<_>>().join(", ")
    }
}

#[derive(Clone, Copy, Debug, Display, PartialEq, Eq)]
pub(crate) enum Mode {
    #[display("OFF")]
    Off,
    #[display("ON ({_0})")]
    On(Level),
}

impl Mode {
    pub(crate) fn level(self) -> Option<Level> {
        match self {
            Self::Off => None,
            Self::On(level) => Some(level),
        }
    }

    /// The mode that the last rules or notice in this text put in force.
    pub(crate) fn announced_in(text: &[u8]) -> Option<Self> {
        let (_, rest) = text.rsplit_once_str("Caveman mode is ")?;
        match rest.strip_prefix(b"on (") {
            Some(level) => level.split_once_str(")")?.0.to_str().ok()?.parse().ok(),
            None => rest.starts_with(b"off").then_some(Self::Off),
        }
    }

    /// As it is stored: `off`, or a level.
    pub(crate) fn name(self) -> String {
        self.level().map_or("off".into(), |level| level.to_string())
    }
}

impl FromStr for Mode {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let name = text.trim();
        if name.eq_ignore_ascii_case("off") {
            return Ok(Self::Off);
        }
        Level::from_str(name, true)
            .map(Self::On)
            .map_err(|_| anyhow::anyhow!("{name:?} is not off or a level ({})", Level::list()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_and_reminders_fit_their_token_budgets() {
        let count = |text: String| tiktoken_rs::o200k_base_singleton().encode_ordinary(&text).len();
        for &level in Level::value_variants() {
            let budget = match level {
                Level::Lite | Level::WenyanLite => 175,
                Level::Full | Level::WenyanFull => 250,
                Level::Ultra | Level::WenyanUltra => 208,
            };
            let (rules, reminder) = (count(level.rules()), count(level.reminder()));
            println!("{level}: rules {rules}, reminder {reminder}");
            assert!(rules <= budget && reminder <= 25, "{level}: {rules} and {reminder}");
            assert_eq!(level.reminder().lines().count(), 1);
        }
    }

    #[test]
    fn every_level_has_the_limits_and_one_language() {
        for &level in Level::value_variants() {
            let rules = level.rules();
            let kept = r#"units, negations, "only", "except", "if", "unless", "or""#;
            for part in ["stop caveman", kept, "irreversible", "memory files", "Then resume"] {
                assert!(rules.contains(part), "{level}: {part}");
            }
            let example = rules.lines().find(|line| line.starts_with("Example")).unwrap();
            let has = |words: [&str; 2]| words.iter().any(|word| example.contains(word));
            assert!(has(["only if", "唯"]) && has([" or ", "或"]) && example.contains("10 MB"));
            assert!(level.reminder().contains("unless stopped"));
            assert_eq!(rules.contains("Chinese"), level.to_string().starts_with("wenyan"));
            assert_ne!(rules.contains("Chinese"), rules.contains("Answer in the user's language"));
        }
        assert!(!(Level::Lite.rules() + &Level::Lite.reminder()).contains("articles"));
    }

    #[test]
    fn a_stored_name_reads_back_in_any_case() {
        for mode in Level::value_variants().iter().copied().map(Mode::On).chain([Mode::Off]) {
            assert_eq!(format!(" {}\n", mode.name().to_uppercase()).parse::<Mode>().unwrap(), mode);
        }
    }
}
