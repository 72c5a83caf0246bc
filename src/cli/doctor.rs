use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::caveman::DefaultMode;
use crate::host::doctor::{health, peers};
use crate::host::{self, Description, HOSTS, Installation, Trial};
use crate::savings::local_time;
use crate::store::ledger;
use crate::sys::settings::{self, Settings};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tokcut doctor")]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> Result<ExitCode> {
    let (installation, trial) = (Installation::new()?, Trial::new()?);
    let mut findings = vec![("tokcut", check_program(&installation, &trial))];
    let last_runs = ledger::last_runs();
    for host in HOSTS {
        let last_use = last_runs.get(host.name()).copied();
        findings.push((host.title(), check_host(host, &installation, &trial, last_use)));
    }
    let installation = Installation { caveman: !DefaultMode::is_held_off(), ..installation };
    let notices = peers::notices(&host::wired_agents(&installation), &installation);
    findings.extend(notices.into_iter().map(|notice| ("Conflict", Ok(notice))));
    let mut out = io::stdout().lock();
    for (subject, finding) in &findings {
        match finding {
            Ok(text) => writeln!(out, "{subject:12} {text}")?,
            Err(error) => writeln!(out, "{subject:12} FAILED: {error:#}")?,
        }
    }
    let failed = findings.iter().any(|(_, finding)| finding.is_err());
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn check_program(installation: &Installation, trial: &Trial) -> Result<String> {
    Settings::load()?;
    ensure!(!settings::switched_off(), "TOKCUT turns all compaction off; unset it");
    trial.exec(&installation.binary)?;
    let reach = if installation.on_path() { "" } else { "; PATH does not lead to it" };
    Ok(format!("{} works{reach}", installation.binary))
}

/// The line of an agent that is wired, or has been, also says when it was last used.
fn check_host(
    host: &dyn Description,
    installation: &Installation,
    trial: &Trial,
    last_use: Option<i64>,
) -> Result<String> {
    let finding = health::check(host, installation, trial, last_use)?;
    let is_wired = host::is_wired(host, installation);
    Ok(match last_use {
        Some(time) => format!("{finding}; last went through tokcut {}", local_time(time)),
        None if host.is_agent() && is_wired => format!("{finding}; no run recorded yet"),
        None => finding,
    })
}
