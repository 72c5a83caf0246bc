//! Whether a line changes a variable that tokcut itself depends on. Words come as they were typed,
//! with their quotes.

/// Builtins that can set, hide or remove the variables that their arguments name.
const SETTERS: [&str; 14] = [
    "export",
    "declare",
    "typeset",
    "local",
    "readonly",
    "unset",
    "read",
    "mapfile",
    "readarray",
    "printf",
    "getopts",
    "let",
    "eval",
    "trap",
];

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Replaced {
    /// A bare `tokcut` may not be found.
    pub(super) path: bool,
    /// tokcut would read other settings, and write into a folder that is meant for the command.
    pub(super) home: bool,
}

impl Replaced {
    /// Notes that a variable was given a value that is not known, or none.
    pub(super) fn note_variable(&mut self, name: &str) {
        self.path |= name == "PATH";
        self.home |= ["HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"].contains(&name);
    }

    pub(super) fn note_assignment(&mut self, assignment: &str) {
        let (name, rest) = assignment.split_at(name_length(assignment));
        let keeps_path = |value: &str| {
            // A line for `eval` may go on with more assignments.
            let value = value.split("PATH=").next().unwrap_or_default();
            value.replace('"', "").split(':').any(|part| ["$PATH", "${PATH}"].contains(&part))
                && !value.contains('\'')
        };
        match name {
            "PATH" if rest.starts_with("+=") || rest.strip_prefix('=').is_some_and(keeps_path) => {}
            // In zsh, this array is PATH.
            "path" => self.path |= rest.starts_with("=("),
            _ => self.note_variable(name),
        }
    }

    pub(super) fn note_command(&mut self, name: &str, arguments: &[&str]) {
        let sets = match name {
            "export" => arguments != ["PATH"],
            "printf" => arguments.first().is_some_and(|flag| flag.starts_with("-v")),
            _ => SETTERS.contains(&name),
        };
        if !sets {
            return;
        }
        // An argument may be a name, an assignment, a reference to a name, or a line for `eval`.
        for word in arguments {
            let word = word.strip_prefix("-v").unwrap_or(word);
            for (at, _) in word.char_indices() {
                let (before, rest) = word.split_at(at);
                if before.is_empty() || before.ends_with(['"', '\'', ' ', '\n', ';', '=']) {
                    self.note_assignment(rest);
                }
            }
        }
    }
}

fn name_length(text: &str) -> usize {
    text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count()
}
