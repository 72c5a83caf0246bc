//! The last lines of `init`: what is wired, what that changes, and what to do next.

use crate::caveman::{DefaultMode, Mode};
use crate::host::{Description, Installation};
use crate::person::table::TITLE;
use crate::sys::shell::quote;

#[derive(Default)]
pub(super) struct Summary {
    /// Those of this run that are wired now, whether or not they were before.
    pub(super) wired: Vec<&'static dyn Description>,
    pub(super) changed: Vec<&'static dyn Description>,
    pub(super) failed: Vec<&'static dyn Description>,
    /// Agents were looked for, and there is none.
    pub(super) found_no_agent: bool,
}

impl Summary {
    pub(super) fn lines(&self, installation: &Installation) -> Vec<String> {
        let has_shell = self.wired.iter().any(|host| !host.is_agent());
        let is_plain = has_shell || installation.on_path();
        let tokcut = if is_plain { "tokcut".into() } else { quote(&installation.binary) };
        let agents: Vec<_> = self.wired.iter().copied().filter(|host| host.is_agent()).collect();
        let wired = listed(&self.wired).map(|them| format!("{TITLE}Wired: {them}.{TITLE:#}"));
        let failed = listed(&self.failed).map(|them| format!("Failed, as said above: {them}."));
        let no_agent = format!("No agent was found. Once there is one, run `{tokcut} init`.");
        let next = if !agents.is_empty() {
            format!("Try it: ask an agent to run your tests, then see `{tokcut} gain`.")
        } else if has_shell && installation.aliases {
            "Try it: type `git status` in a repository.".into()
        } else {
            format!("Try it: `{tokcut} exec -- git status` in a repository.")
        };
        let no_agent = self.found_no_agent.then_some(no_agent);
        let caveman = (!agents.is_empty()).then(|| caveman(&agents, installation, &tokcut));
        let next = (self.failed.is_empty() || !self.wired.is_empty()).then_some(next);
        [wired, failed, no_agent, caveman, self.restart(), next].into_iter().flatten().collect()
    }

    pub(super) fn restart(&self) -> Option<String> {
        let (agents, shells): (Vec<_>, Vec<_>) = self.changed.iter().partition(|it| it.is_agent());
        match (listed(&agents), shells.is_empty()) {
            (Some(agents), true) => Some(format!("Restart {agents}.")),
            (Some(agents), false) => Some(format!("Open a new shell, and restart {agents}.")),
            (None, is_all) => (!is_all).then(|| "Open a new shell.".into()),
        }
    }
}

fn caveman(agents: &[&dyn Description], installation: &Installation, tokcut: &str) -> String {
    let set = if installation.caveman { DefaultMode::load().mode } else { Some(Mode::Off) };
    let level_in = |agent: &dyn Description| {
        agent.ensure_enabled().ok().and(set.unwrap_or(agent.unset_mode()).level())
    };
    let on: Vec<_> = agents.iter().copied().filter(|&agent| level_in(agent).is_some()).collect();
    match listed(&on).zip(on.first().and_then(|&agent| level_in(agent))) {
        Some((them, level)) => format!(
            "Caveman is now on in {them}: answers will be terse (level {level}). To stop it, run \
             `{tokcut} caveman off`, or say \"stop caveman\"."
        ),
        None => {
            format!("Caveman, which makes answers terse, is off; `{tokcut} caveman on` starts it.")
        }
    }
}

/// `A, B and C`
fn listed(hosts: &[&dyn Description]) -> Option<String> {
    let mut titles: Vec<_> = hosts.iter().map(|host| host.title()).collect();
    let last = titles.pop()?;
    Some(if titles.is_empty() { last.into() } else { format!("{} and {last}", titles.join(", ")) })
}
