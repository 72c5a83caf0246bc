//! The fixed note that tells an agent what it is reading.

use super::Installation;
use crate::caveman::{DefaultMode, Level, Mode};
use crate::sys::settings::{self, Settings};

const NOTE: &str = include_str!("../../integrations/note.txt").trim_ascii_end();
/// Hermes lists no plugin's skills to the model.
pub(super) const HERMES_SKILL: &str = " See skill tokcut:tokcut.";

/// `None` if the user has turned off the note, or all compaction.
pub(super) fn for_hook() -> Option<String> {
    for_file().filter(|_| !settings::switched_off())
}

/// The note and the rules for a file. That outlasts this process's variables, so only settings count.
pub(super) fn fixed_text(installation: &Installation) -> Option<String> {
    let mode = DefaultMode::load().mode.filter(|_| installation.caveman);
    with_rules(for_file(), mode.and_then(Mode::level).map(Level::rules))
}

fn for_file() -> Option<String> {
    Settings::load_quietly().agents.note.then(|| NOTE.to_owned())
}

/// The note and the caveman rules as one text, if there is either.
pub(super) fn with_rules(note: Option<String>, rules: Option<String>) -> Option<String> {
    match (note, rules) {
        (Some(note), Some(rules)) => Some(format!("{note}\n\n{rules}")),
        (note, rules) => note.or(rules),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_note_is_at_most_70_tokens() {
        let tokenizer = tiktoken_rs::o200k_base().unwrap();
        let tokens = tokenizer.encode_ordinary(&format!("{NOTE}{HERMES_SKILL}")).len();
        assert!(tokens <= 70, "{tokens}");
    }
}
