//! Whether a host's wiring works. It is said to only where that has been shown.

use std::process::Command;

use anyhow::{Result, bail};

use crate::caveman::Mode;
use crate::host::{Description, Installation, Status, Trial};
use crate::sys::{os, programs};

/// In the order in which `doctor` lists them, so that what needs a hand is nearest the prompt.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grade {
    Works,
    Absent,
    Doubtful,
    Failed,
}

/// What `doctor` says of a host. `last_use` is when it last went through tokcut, in Unix
/// milliseconds. An error names the fault and its fix.
pub(crate) fn check(
    host: &dyn Description,
    installation: &Installation,
    trial: &Trial,
    last_use: Option<i64>,
) -> Result<(Grade, String)> {
    let init = format!("run `tokcut init {}`", host.name());
    let doubtful = |text| Ok((Grade::Doubtful, text));
    let wiring = host.wiring(installation)?;
    let route = match (wiring.status()?, host.other_route()) {
        (Status::Absent, Some(route)) => format!("wired by {route}"),
        (Status::Absent, None) if host.found() => return doubtful(format!("not wired; {init}")),
        (Status::Absent, None) => return Ok((Grade::Absent, "not found".into())),
        (Status::Wired, _) => wiring.obstacle.map_or(Ok("wired".to_owned()), Err)?,
        (Status::Stale, _) if crate::host::is_path_only(host, installation) => {
            return Ok((Grade::Works, format!("PATH only; for the aliases, {init}")));
        }
        (Status::Stale, _) => {
            if let Some(other) = wired_copy(host, installation) {
                return doubtful(format!("wired to another copy, {other}; for this one, {init}"));
            }
            let changes = wiring.install_changes()?;
            let file = changes.first().map(|change| change.path.display().to_string());
            bail!("{} is missing or out of date; {init}", file.unwrap_or_default())
        }
    };
    host.ensure_enabled()?;
    let outcome = host.try_out(installation, trial)?;
    let Some(program) = programs::find(host.name()) else {
        return doubtful(format!("{route}, but not checked: `{}` is not on PATH", host.name()));
    };
    let Some(agent) = host.agent() else {
        let works = || Ok((Grade::Works, format!("{route}, and works")));
        return outcome.map_or_else(works, |lack| doubtful(format!("{route}, but {lack}")));
    };
    let condition = outcome.map(|text| format!(" {text}")).unwrap_or_default();
    let tested = agent.tested_versions;
    let version =
        trial.ask(Command::new(&program).arg("--version")).and_then(|text| Version::find(&text));
    let is_proven =
        last_use.zip(os::installed_at(&program)).is_some_and(|(used, since)| used > since);
    let is_like_tested = version.is_some_and(|version| {
        tested.iter().filter_map(|text| Version::find(text)).any(|known| version.follows(known))
    });
    let name = version.map_or("this version".into(), |Version([a, b, c])| format!("{a}.{b}.{c}"));
    if is_like_tested || is_proven {
        return Ok((Grade::Works, format!("{route}, and works with {name}{condition}")));
    }
    doubtful(format!(
        "{route}, but not yet seen to work with {name} (tested: {})",
        tested.join(", ")
    ))
}

/// The tokcut on PATH, if the host is wired just as that copy would have it.
fn wired_copy(host: &dyn Description, installation: &Installation) -> Option<String> {
    let binary = programs::find("tokcut")?.canonicalize().ok()?.to_str()?.to_owned();
    let other = Installation { binary, ..installation.clone() };
    (host.wiring(&other).ok()?.status().ok()? == Status::Wired).then_some(other.binary)
}

/// The caveman mode that a wired agent's next conversation gets, if that is known, and in words.
/// `set` is the user's setting.
pub(crate) fn caveman_in(
    agent: &dyn Description,
    installation: &Installation,
    set: Option<Mode>,
) -> (Option<Mode>, String) {
    let (wanted, init) = (set.unwrap_or(agent.unset_mode()), agent.name());
    let is_stale = || {
        agent.wiring(installation).and_then(|it| it.status()).is_ok_and(|it| it == Status::Stale)
    };
    match (agent.fixed_mode(), agent.ensure_enabled()) {
        (_, Err(cause)) => (Some(Mode::Off), format!("{} ({cause:#})", Mode::Off)),
        (Some(fixed), _) if fixed != wanted => {
            (Some(fixed), format!("{fixed}, until `tokcut init {init}` rewrites its instructions"))
        }
        (None, _) if is_stale() => {
            (None, format!("not known, since its wiring is out of date; run `tokcut init {init}`"))
        }
        _ => (Some(wanted), wanted.to_string()),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
struct Version([u32; 3]);

impl Version {
    /// The first `A.B.C` in what a program prints for `--version`.
    fn find(text: &str) -> Option<Self> {
        // A warning before it may name the version of something else, such as Node.js.
        let lines = text.lines().filter(|line| !line.to_lowercase().contains("warning"));
        let is_separator = |letter: char| !letter.is_ascii_digit() && letter != '.';
        lines.flat_map(|line| line.split(is_separator)).find_map(|word| {
            let mut parts = word.split('.').map(|part| part.parse().ok());
            Some(Self([parts.next()??, parts.next()??, parts.next()??]))
        })
    }

    /// Whether only the last number has gone up since `tested`.
    fn follows(self, tested: Self) -> bool {
        self.0[..2] == tested.0[..2] && self >= tested
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_found_in_each_agents_words() {
        for (text, wanted) in [
            ("2.1.358 (Claude Code)", Some([2, 1, 358])),
            ("GitHub Copilot CLI 1.0.102.\nRun", Some([1, 0, 102])),
            ("Hermes Agent v0.19.0 (2026.7.20)", Some([0, 19, 0])),
            ("Warning: Node 18.1.0 is old\n0.74.2", Some([0, 74, 2])),
            ("1.2 dev", None),
        ] {
            assert_eq!(Version::find(text), wanted.map(Version), "{text}");
        }
    }

    #[test]
    fn only_a_later_patch_counts_as_tested() {
        let tested = Version([2, 1, 358]);
        let follows = [[2, 1, 358], [2, 1, 400], [2, 1, 9], [2, 2, 0], [3, 1, 358]]
            .map(|version| Version(version).follows(tested));
        assert_eq!(follows, [true, true, false, false, false]);
    }
}
