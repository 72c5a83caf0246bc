//! The keys at the top of a filter file: when it applies, and how the command is run.

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::library::Source;
use super::list::List;
use crate::sys::toml_file::{Fault, Version1};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Definition {
    #[serde(rename = "version")]
    _version: Version1,
    pub(crate) commands: List<String>,
    /// Flags whose next word is a value. They hold for every filter of the same program.
    pub(crate) value_flags: List<String>,
    #[serde(rename = "if")]
    pub(crate) wanted: List<String>,
    pub(crate) unless: List<String>,
    /// Globs. There must be an operand, and each must match one.
    pub(crate) operands: List<String>,
    /// The command runs another, which follows this many operands.
    pub(crate) wraps: Option<usize>,
    /// A wrapper that joins the words into a line, for a shell on another machine.
    pub(crate) remote_shell: bool,
    /// At the end of a pipeline it prints lines of its input as they are.
    pub(crate) relays: bool,
    /// It prints some of the lines of its input, which keep their filter if it is one of these.
    pub(crate) relays_only: List<String>,
    /// The filter for the lines that it picks from a build, a script or a log.
    pub(crate) picks: Option<String>,
    /// A regex for the operands of a relay, a line each, when none of them is a file to read.
    pub(crate) relay_operands: Option<String>,
    /// It prints nothing but errors.
    pub(crate) silent: bool,
    /// Without operands, it prints a single line.
    pub(crate) one_line: bool,
    /// It prints paths, numbered matches, diffs or a few words of its own, and never a bare file.
    pub(crate) lists: bool,
    /// It shows a prompt, and so is left alone, unless the line gives it its input.
    pub(crate) session: bool,
    /// Hooks do not wrap it, unless a filter or the `include` setting is for it.
    pub(crate) left_alone: bool,
    /// Regexes for the first line of its output.
    pub(crate) begins: List<String>,
    /// The outputs of several runs in a row can be compacted as one.
    pub(crate) appendable: bool,
    /// No budget applies.
    pub(crate) unbounded: bool,
    /// It prints secrets, so nothing of its pipeline is saved. A wrapper does if it wraps nothing.
    pub(crate) secret: bool,
    pub(crate) secret_if: List<String>,
    /// It prints a log or a program's own text, and not a tool's report on a run.
    pub(crate) free_text: bool,
    /// Arguments that ask for a window of a certain size.
    pub(crate) window_if: List<String>,
    /// Arguments with which it may leave tests out, so that its runs cannot be compared.
    pub(crate) partial_if: List<String>,
    /// Globs on `commands`, for those that run shell scripts, which may call a pager by name.
    pub(crate) runs_scripts: List<String>,
    /// It never gives its output device to the user's code, so it keeps a PTY under a hook too.
    pub(crate) speaks_for_itself: bool,
    pub(crate) io: Io,
    pub(crate) pipe_if: List<String>,
    pub(crate) raw_if: List<String>,
    pub(crate) verbatim: bool,
    /// It may be printing a file, so only escapes and redraws go, up to the reader's limit.
    pub(crate) exact: bool,
    pub(crate) budget: Purpose,
    pub(crate) detect: List<String>,
    /// The tool's last line, at which a guess ends.
    pub(crate) until: List<String>,
    #[serde(rename = "unread")]
    _unread: IgnoredAny,
    #[serde(rename = "fragments")]
    _fragments: IgnoredAny,
    #[serde(rename = "view")]
    _view: IgnoredAny,
    #[serde(rename = "stage")]
    _stages: IgnoredAny,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Io {
    #[default]
    Pty,
    Pipe,
    /// The command replaces tokcut.
    Raw,
}

/// Decides the size of the budget, and what is kept past it.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Purpose {
    /// A report on work done: errors and one-off lines matter most.
    #[default]
    Build,
    /// Text that was asked for: as much as fits, in order.
    Read,
}

impl Definition {
    /// Whether the file only says what part a command plays in a line, and is not its filter.
    pub(crate) fn is_role(&self) -> bool {
        self.silent
            || self.one_line
            || self.left_alone
            || self.session
            || self.lists
            || !self.relays_only.is_empty()
    }

    pub(crate) fn of(source: &Source) -> Result<Self> {
        toml::from_str(source.keys()).map_err(|error| source.explain(Fault::from(error)))
    }
}
