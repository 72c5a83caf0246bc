//! Who reads a command's output, and how much of it they are shown.

use std::env;
use std::io::{self, IsTerminal};
use std::sync::LazyLock;

use super::limit::{Limit, Limits, Received};
use super::{AGENTS, Agent, CLAUDE, claude_limits};
use crate::engine::Extent;

/// Empty names are unknown.
#[derive(Clone, Default)]
pub(crate) struct Reader {
    pub(crate) agent: String,
    pub(crate) session: String,
    /// A person's terminal, where no model reads along.
    pub(crate) terminal: bool,
    pub(crate) limits: Limits,
}

impl Reader {
    /// Worked out once, from the environment. Only Claude Code's limits take a look at any file.
    pub(crate) fn of_this_process() -> Self {
        static READER: LazyLock<Reader> = LazyLock::new(|| {
            let value = |name: &str| env::var(name).ok().filter(|value| !value.is_empty());
            let mut reader = Reader::known_by(value);
            reader.terminal = reader.agent.is_empty() && io::stdout().is_terminal();
            if let Some(limit) = value("TOKCUT_LIMIT").as_deref().and_then(Limit::parse) {
                reader.limits = Limits::always(limit);
            } else if reader.agent == CLAUDE.name {
                reader.limits = claude_limits::configured();
            }
            reader
        });
        READER.clone()
    }

    /// The agent of this name, as it is when nothing has been set.
    pub(crate) fn named(agent: &str) -> Self {
        let limits = Agent::named(agent).map_or(Limits::UNKNOWN, |agent| agent.limits);
        Self { agent: agent.into(), limits, ..Self::default() }
    }

    fn known_by(variable: impl Fn(&str) -> Option<String>) -> Self {
        let is_set = |marker: &&str| {
            let (name, text) = marker.split_once('=').unwrap_or((marker, ""));
            variable(name).is_some_and(|value| value.contains(text))
        };
        let is_marked = |agent: &&Agent| agent.markers.iter().any(is_set);
        let marked = || Some(AGENTS.iter().copied().find(is_marked)?.name.to_owned());
        let name = variable("TOKCUT_AGENT").or_else(marked).unwrap_or_default();
        let own_session = || variable(Agent::named(&name)?.session_variable?);
        let session = variable("TOKCUT_SESSION").or_else(own_session).unwrap_or_default();
        Self { session, ..Self::named(&name) }
    }

    /// How much of one call's output the agent passes to its model.
    pub(crate) fn limit(&self, failed: bool) -> Limit {
        if failed { self.limits.failed } else { self.limits.passed }
    }

    pub(crate) fn receives<'a>(&self, text: &'a Extent, failed: bool) -> Received<'a> {
        self.limit(failed).apply(&text.start, text.bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_receives_no_more_than_its_limit() {
        for (agent, failed, printed, received) in [
            ("claude", false, 30_000, 30_000),
            ("claude", false, 30_001, 2_200),
            ("claude", true, 30_000, 10_000),
            ("hermes", false, 60_000, 50_000),
            ("codex", true, 60_000, 40_000),
            ("copilot", false, 23_500, 900),
            ("cline", false, 23_500, 7_800),
            ("", false, 60_000, 30_000),
        ] {
            let text = Extent { bytes: printed, start: vec![b'7'; printed], ..Extent::default() };
            let seen = Reader::named(agent).receives(&text, failed).text.len();
            assert_eq!(seen, received, "{agent} {printed}");
        }
    }

    #[test]
    fn an_agent_is_known_by_its_variables() {
        for (variables, agent, session) in [
            ("TERM=xterm", "", ""),
            ("AI_AGENT=claude-code CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=a", "claude", "a"),
            ("QWEN_CODE=1", "qwen", ""),
            ("CURSOR_AGENT=1", "cursor", ""),
            ("OPENCODE=1 KILO_PID=7 OPENCODE_SESSION_ID=a", "kilo", "a"),
            ("CLINE_WRAPPER_PATH=/bin/cline", "cline", ""),
            (r#"PS1={"py_interpreter_path":"$(which-python)"}"#, "openhands", ""),
            ("OR_SITE_URL=https://aider.chat", "aider", ""),
            ("PS1=$ OR_SITE_URL=https://example.com", "", ""),
            ("AI_AGENT=new", "other", ""),
            ("TOKCUT_AGENT=codex HERMES_SESSION_ID=a CODEX_THREAD_ID=b", "codex", "b"),
            ("TOKCUT_AGENT=mine HERMES_SESSION_ID=a", "mine", ""),
            ("HERMES_SESSION_ID=parent TOKCUT_SESSION=child", "hermes", "child"),
        ] {
            let reader = Reader::known_by(|name| {
                let mut pairs = variables.split(' ').filter_map(|pair| pair.split_once('='));
                Some(pairs.find(|(key, _)| *key == name)?.1.to_owned())
            });
            assert_eq!((&*reader.agent, &*reader.session), (agent, session), "{variables}");
        }
    }
}
