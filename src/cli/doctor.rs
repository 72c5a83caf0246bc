use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::say;
use crate::caveman::DefaultMode;
use crate::host::doctor::health::{self, Grade};
use crate::host::doctor::peers;
use crate::host::{self, Description, HOSTS, Installation, Trial};
use crate::person::table::{Cell, FAULT, GOOD, NOTE, Table, WARNING};
use crate::savings::local_time;
use crate::store::ledger;
use crate::sys::settings::{self, Settings};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tokcut doctor")]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> Result<ExitCode> {
    let (installation, trial) = (Installation::new()?, Trial::new()?);
    let program = check_program(&installation, &trial).map(|text| (Grade::Works, text));
    let mut findings = vec![("tokcut", graded(program))];
    let last_runs = ledger::last_runs();
    for host in HOSTS {
        let last_use = last_runs.get(host.name()).copied();
        findings.push((host.title(), graded(check_host(host, &installation, &trial, last_use))));
    }
    let installation = Installation { caveman: !DefaultMode::is_held_off(), ..installation };
    let notices = peers::notices(&host::wired_agents(&installation), &installation);
    findings.extend(notices.into_iter().map(|notice| ("Conflict", (Grade::Doubtful, notice))));
    findings.sort_by_key(|(_, (grade, _))| *grade);
    let failed = findings.iter().any(|(_, (grade, _))| *grade == Grade::Failed);
    let rows = findings.into_iter().map(|(subject, (grade, text))| match grade {
        Grade::Works => vec![Cell(subject.into(), GOOD), text.into()],
        Grade::Absent => vec![Cell(subject.into(), NOTE), Cell(text, NOTE)],
        Grade::Doubtful => vec![Cell(subject.into(), WARNING), text.into()],
        Grade::Failed => vec![Cell(subject.into(), FAULT.bold()), Cell(text, FAULT)],
    });
    say(Table::new(&["", ""]).rows(rows, usize::MAX).to_string().trim_end());
    Ok(if failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn graded(finding: Result<(Grade, String)>) -> (Grade, String) {
    finding.unwrap_or_else(|error| (Grade::Failed, format!("FAILED: {error:#}").replace('\n', " ")))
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
) -> Result<(Grade, String)> {
    let (grade, finding) = health::check(host, installation, trial, last_use)?;
    let is_wired = host::is_wired(host, installation);
    let text = match last_use {
        Some(time) => format!("{finding}; last went through tokcut {}", local_time(time)),
        None if host.is_agent() && is_wired => format!("{finding}; no run recorded yet"),
        None => finding,
    };
    Ok((grade, text))
}
