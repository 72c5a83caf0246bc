//! What to tell the model as one conversation goes on.

use std::path::PathBuf;

use super::request::Request;
use super::state::{State, StateFile};
use super::texts::text;
use super::{DefaultMode, Level, Mode, transcript};
use crate::sys::dirs;

pub(crate) struct Conversation {
    file: Option<StateFile>,
    /// The mode while the user has not switched inside the conversation.
    default: Mode,
    transcript: Option<PathBuf>,
}

impl Conversation {
    /// `unset` is the host's mode when no variable or file sets one. With an empty `id`,
    /// nothing is remembered.
    pub(crate) fn new(id: &str, unset: Mode) -> Self {
        let folder = dirs::state().filter(|_| !id.is_empty());
        Self {
            file: folder.map(|folder| StateFile::new(folder.join("caveman"), id)),
            default: DefaultMode::load().mode.unwrap_or(unset),
            transcript: None,
        }
    }

    /// Names Claude Code's transcript, from which a fork learns its parent's mode.
    pub(crate) fn with_transcript(self, transcript: Option<PathBuf>) -> Self {
        Self { transcript, ..self }
    }

    /// Starts a fork, whose history already holds its parent's rules. The agent names no parent
    /// and writes the fork's transcript only after the first prompt. Until then, the model is
    /// told nothing unless the user asks for a switch.
    pub(crate) fn fork(&self) {
        self.remember(State { switch: None, told: None });
    }

    /// What the user chose inside this conversation, if anything.
    pub(crate) fn switch(&self) -> Option<Mode> {
        self.state().switch
    }

    /// The mode in force.
    pub(crate) fn mode(&self) -> Mode {
        self.switch().unwrap_or(self.default)
    }

    /// The rules for a context that is new, resumed or compacted; `None` when off.
    pub(crate) fn start(&self) -> Option<String> {
        let switch = self.switch();
        let mode = switch.unwrap_or(self.default);
        self.remember(State { switch, told: Some(mode) });
        mode.level().map(Level::rules)
    }

    /// Acts on any request in the user's prompt, and gives the text to add to it: the rules or
    /// a notice if the mode has changed, here or in the settings; else a reminder while on.
    pub(crate) fn prompt(&self, prompt: &str) -> Option<String> {
        let before = self.state();
        let request = Request::find(prompt);
        let asked = match request {
            None | Some(Request::Doubtful) => None,
            Some(Request::Switch(mode)) => Some(mode),
            Some(Request::On) => Some(Mode::On(self.default.level().unwrap_or(Level::Full))),
            Some(Request::Status) => return Some(self.report("status", before)),
            Some(Request::Unknown) => return Some(self.report("unknown level", before)),
        };
        let switch = asked.or(before.switch);
        let mode = switch.unwrap_or(self.default);
        if asked.is_none() && mode == before.told? {
            return mode.level().map(if request.is_some() {
                Level::doubt
            } else {
                Level::reminder
            });
        }
        self.remember(State { switch, told: Some(mode) });
        Some(mode.level().map_or_else(|| text("off").to_owned(), Level::rules))
    }

    fn report(&self, template: &str, state: State) -> String {
        let mode = match state.told {
            Some(_) => state.switch.unwrap_or(self.default).to_string(),
            None => text("mode of parent").to_owned(),
        };
        text(template).replace("{mode}", &mode).replace("{levels}", &Level::list())
    }

    fn state(&self) -> State {
        let saved = self.file.as_ref().and_then(StateFile::read);
        let mut state = saved.unwrap_or(State { switch: None, told: Some(self.default) });
        if state.told.is_none()
            && let Some(mode) = self.transcript.as_deref().and_then(transcript::last_mode)
        {
            state = State { switch: (mode != self.default).then_some(mode), told: Some(mode) };
            self.remember(state);
        }
        state
    }

    fn remember(&self, state: State) {
        if let Some(Err(error)) = self.file.as_ref().map(|file| file.write(state)) {
            crate::sys::warn(format_args!("cannot remember this conversation's mode: {error}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use tempfile::{TempDir, tempdir};

    use super::*;

    const FULL: Mode = Mode::On(Level::Full);

    fn open(folder: &TempDir, id: &str, default: Mode) -> Conversation {
        Conversation {
            file: Some(StateFile::new(folder.path().into(), id)),
            default,
            transcript: None,
        }
    }

    #[test]
    fn switching_on_uses_the_default_or_else_full() {
        for (default, level) in [(Mode::Off, Level::Full), (Mode::On(Level::Lite), Level::Lite)] {
            let folder = tempdir().unwrap();
            assert_eq!(open(&folder, "a", default).prompt("/caveman"), Some(level.rules()));
        }
    }

    #[test]
    fn a_changed_setting_is_announced_once_and_loses_to_a_switch() {
        let folder = tempdir().unwrap();
        assert_eq!(open(&folder, "a", Mode::Off).start(), None);
        let on = open(&folder, "a", FULL);
        assert_eq!(on.prompt("go"), Some(Level::Full.rules()));
        assert_eq!(on.prompt("go"), Some(Level::Full.reminder()));
        on.prompt("/caveman ultra");
        assert_eq!(open(&folder, "a", Mode::Off).prompt("go"), Some(Level::Ultra.reminder()));
    }

    #[test]
    fn an_unknown_level_changes_nothing_and_lists_the_levels() {
        let folder = tempdir().unwrap();
        let conversation = open(&folder, "a", FULL);
        let notice = conversation.prompt("/caveman mega").unwrap();
        assert!(notice.contains("stays ON (full)") && notice.contains("wenyan-ultra"), "{notice}");
        assert_eq!(conversation.switch(), None);
    }
}
