mod summary;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::say;
use crate::caveman::DefaultMode;
use crate::host::doctor::peers;
use crate::host::{self, Description, FileChange, HOSTS, Installation, Preferences, Status};
use crate::person::table::WARNING;
use crate::sys::dirs;
use summary::Summary;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tokcut init claude --dry-run")]
pub(super) struct Args {
    /// What to wire; `other` prints an instruction for any other agent [default: all that are found, bar those left out before]
    #[arg(value_name = "TARGET", value_parser = target_parser())]
    targets: Vec<Target>,
    /// Another way to name a target
    #[arg(long = "agent", value_name = "TARGET", value_parser = target_parser())]
    agents: Vec<Target>,
    /// Wire all that are found, also those that were left out or uninstalled before
    #[arg(long, conflicts_with_all = ["targets", "agents", "uninstall"])]
    all: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// The path at which install.sh would have put the program
    #[arg(long, hide = true, requires = "dry_run")]
    installed_at: Option<PathBuf>,
    /// Take the wiring out again
    #[arg(long)]
    uninstall: bool,
    /// Give shells no aliases, only tokcut on their PATH
    #[arg(long)]
    no_aliases: bool,
    /// Leave the agents alone
    #[arg(long, conflicts_with_all = ["targets", "agents"])]
    no_agents: bool,
    /// Keep tokcut's terse answers off in every agent, until `tokcut caveman on`
    #[arg(long, conflicts_with = "uninstall")]
    no_caveman: bool,
}

/// The name of a host. `None` is an agent that cannot be wired.
type Target = Option<&'static str>;

fn target_parser() -> impl TypedValueParser<Value = Target> {
    let hosts = HOSTS.into_iter().map(|host| PossibleValue::new(host.name()));
    let other = PossibleValue::new("other").alias("cursor");
    PossibleValuesParser::new(hosts.chain([other])).map(|name| Some(host::named(&name)?.name()))
}

pub(super) fn run(mut args: Args) -> Result<ExitCode> {
    args.targets.append(&mut args.agents);
    let installation = Installation {
        aliases: !args.no_aliases,
        caveman: !args.no_caveman && !DefaultMode::is_held_off(),
        ..args.installed_at.as_deref().map_or_else(Installation::new, Installation::planned)?
    };
    let starts_afresh = args.all || args.uninstalls_everything();
    let mut preferences = if starts_afresh { Preferences::default() } else { Preferences::load()? };
    let mut hosts: Vec<_> =
        args.targets.iter().flatten().flat_map(|name| host::named(name)).collect();
    if args.targets.is_empty() {
        hosts.extend(
            HOSTS.into_iter().filter(|&host| args.takes_unnamed(host, &installation, &preferences)),
        );
        if hosts.is_empty() && args.uninstall {
            say("Nothing is wired.");
        }
    }
    // An agent's wiring depends on which shells are in use, and may add to their files.
    hosts.sort_by_key(|host| host.is_agent());
    if args.uninstall {
        // This goes first, so that the receipts find their folders empty.
        args.remember(&hosts, &installation, &mut preferences);
        args.save(&preferences)?;
        // What was added last to a file that two hosts share comes out first.
        hosts.reverse();
    } else if args.targets.contains(&None) {
        crate::sys::warn(
            "paste this into the agent's instructions, such as AGENTS.md. The agent's permission \
             rules will see the prefix, so review each such command; allow none in advance.",
        );
        say(installation.instructions().trim_end());
    }
    let mut summary = Summary::default();
    for &host in &hosts {
        let is_upgrade = args.targets.is_empty() && !args.all;
        let stays_path_only =
            is_upgrade && (preferences.no_aliases || host::is_path_only(host, &installation));
        let installation = Installation {
            aliases: installation.aliases && !stays_path_only,
            ..installation.clone()
        };
        match args.change(host, &installation).context(host.title()) {
            Ok(has_changed) => {
                summary.wired.push(host);
                summary.changed.extend(has_changed.then_some(host));
            }
            Err(error) => {
                crate::sys::warn(format_args!("{error:#}"));
                summary.failed.push(host);
            }
        }
    }
    if args.targets.is_empty() && !args.uninstall {
        args.name_what_stays_out(&installation, &preferences);
        summary.found_no_agent = !HOSTS.iter().any(|host| host.is_agent() && host.found());
    }
    if !args.uninstall {
        args.remember(&hosts, &installation, &mut preferences);
        args.save(&preferences)?;
    }
    let aliases = installation.aliases && !preferences.no_aliases;
    args.conclude(&summary, &Installation { aliases, ..installation });
    Ok(if summary.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Args {
    fn uninstalls_everything(&self) -> bool {
        self.uninstall && self.targets.is_empty() && !self.no_agents && !self.no_aliases
    }

    fn remember(
        &self,
        hosts: &[&dyn Description],
        installation: &Installation,
        preferences: &mut Preferences,
    ) {
        let names = hosts.iter().map(|host| host.name().to_owned());
        if self.uninstall {
            // Where nothing is left and no installer has run, no upgrade will follow.
            let is_left = |host: &dyn Description| {
                hosts.iter().all(|it| it.name() != host.name())
                    && host::is_touched(host, installation)
            };
            if preferences.installed || HOSTS.into_iter().any(is_left) {
                preferences.left_out.extend(names);
            } else {
                *preferences = Preferences::default();
            }
        } else if self.targets.is_empty() {
            preferences.installed = true;
            preferences.no_agents |= self.no_agents;
            preferences.no_aliases |= self.no_aliases;
        } else {
            for name in names {
                preferences.left_out.remove(&name);
            }
            preferences.no_aliases &= self.no_aliases || hosts.iter().all(|host| host.is_agent());
        }
    }

    fn save(&self, preferences: &Preferences) -> Result<()> {
        if self.dry_run {
            return Ok(());
        }
        if self.no_caveman {
            DefaultMode::hold_off()?;
        } else if self.uninstall && *preferences == Preferences::default() {
            DefaultMode::release_hold()?;
        }
        preferences.save()
    }

    fn takes_unnamed(
        &self,
        host: &dyn Description,
        installation: &Installation,
        preferences: &Preferences,
    ) -> bool {
        let wiring = || host.wiring(installation);
        // A wiring that cannot be read is taken, so that its fault is reported.
        let touched = || !matches!(wiring().and_then(|it| it.status()), Ok(Status::Absent));
        match (host.is_agent(), self.uninstall) {
            (true, _) if self.no_agents => false,
            (false, true) if self.no_aliases => false,
            (_, true) => touched(),
            (_, false) if preferences.leaves_out(host) => host::is_touched(host, installation),
            (false, false)
                if (self.no_aliases || preferences.no_aliases) && installation.on_path() =>
            {
                touched()
            }
            (_, false) => host.found(),
        }
    }

    fn name_what_stays_out(&self, installation: &Installation, preferences: &Preferences) {
        for host in HOSTS.into_iter().filter(|host| !(self.no_agents && host.is_agent())) {
            if preferences.leaves_out(host) && host.found() && !host::is_touched(host, installation)
            {
                let (title, name) = (host.title(), host.name());
                say(&format!("{title}: left out as before; `tokcut init {name}` wires it"));
            }
        }
    }

    fn conclude(&self, summary: &Summary, installation: &Installation) {
        if !self.uninstall && !summary.wired.is_empty() {
            for notice in peers::notices(&summary.wired, installation) {
                say(&format!("\n{WARNING}Conflict:{WARNING:#} {notice}"));
            }
        }
        let has_news = !summary.changed.is_empty() || summary.found_no_agent || self.no_caveman;
        let lines = match self.uninstall {
            true => Vec::from_iter(summary.restart()),
            false if has_news => summary.lines(installation),
            false => Vec::new(),
        };
        if !lines.is_empty() {
            let dry = "This dry run changed nothing. The real run would end with:\n";
            say(&format!("\n{}{}", if self.dry_run { dry } else { "" }, lines.join("\n")));
        }
    }

    /// Returns whether any file was to change.
    fn change(&self, host: &dyn Description, installation: &Installation) -> Result<bool> {
        let mut wiring = host.wiring(installation)?;
        if let Some(obstacle) = wiring.obstacle.take().filter(|_| !self.uninstall) {
            return Err(obstacle);
        }
        let changes =
            if self.uninstall { wiring.uninstall_changes() } else { wiring.install_changes() }?;
        let summary = match (changes.is_empty(), self.uninstall) {
            (true, true) => "not wired",
            (true, false) if self.dry_run => "already wired",
            // An earlier release's receipt may still have to be rewritten.
            (true, false) => wiring.install(&changes).map(|()| "already wired")?,
            _ if self.dry_run => {
                changes.iter().for_each(FileChange::pretend);
                "would change (dry run)"
            }
            (false, true) => wiring.uninstall(&changes).map(|()| "unwired")?,
            (false, false) => wiring.install(&changes).map(|()| "wired")?,
        };
        say(&format!("{}: {summary}", host.title()));
        for change in &changes {
            say(&line_for(change));
        }
        if !self.uninstall && !changes.is_empty() {
            wiring.notes.iter().for_each(|note| say(&format!("  {note}")));
        }
        if let (false, Err(cause)) = (self.uninstall, host.ensure_enabled()) {
            say(&format!("  {WARNING}It has no effect yet:{WARNING:#} {cause:#}"));
        }
        Ok(!changes.is_empty())
    }
}

fn line_for(change: &FileChange) -> String {
    let entries =
        change.entries.as_ref().map(|entries| format!(" ({entries})")).unwrap_or_default();
    format!("  {} {}{entries}", change.verb(), dirs::shortened(&change.path))
}
