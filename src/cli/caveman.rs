use std::fmt::Write as _;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::agent::Reader;
use crate::caveman::compress::{MemoryFile, Model, Proposal, Rewrite};
use crate::caveman::{Conversation, DefaultMode, Level, Mode};
use crate::host::doctor::health;
use crate::host::{self, Installation};
use crate::person::table;
use crate::sys::settings::Settings;
use crate::sys::shell;

#[derive(Parser)]
#[command(name = "caveman", version, about = "Make agents answer tersely")]
#[command(after_help = "Example:\n  tokcut caveman ultra")]
pub(super) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Turn terse answers on; a level's name alone does that too
    #[command(after_help = "Example:\n  tokcut caveman on lite")]
    On {
        /// How terse [default: the level that is set, or else full]
        #[arg(ignore_case = true)]
        level: Option<Level>,
    },
    /// Turn terse answers off
    #[command(after_help = "Example:\n  tokcut caveman off")]
    Off,
    /// Show the mode and where it comes from
    #[command(after_help = "Example:\n  tokcut caveman status")]
    Status,
    /// Print the rules that agents are given
    #[command(after_help = "Example:\n  tokcut caveman rules ultra >> AGENTS.md")]
    Rules {
        /// How terse [default: the level that is set, or else full]
        #[arg(ignore_case = true)]
        level: Option<Level>,
    },
    /// Have a model shorten the prose of a Markdown memory file
    ///
    /// The file's text goes to the model's provider. A paragraph or item is written only if it has
    /// merely lost filler. Any other is a proposal: a terminal asks about each, and elsewhere they
    /// are listed for --accept. The diff is shown, and so is the path of a backup.
    #[command(after_help = "Examples:
  tokcut caveman compress CLAUDE.md --dry-run
  tokcut caveman compress CLAUDE.md --accept 1,3")]
    Compress {
        /// A file such as CLAUDE.md or AGENTS.md
        file: PathBuf,
        /// Ask the model, show the diff and write nothing
        #[arg(long)]
        dry_run: bool,
        /// Write these proposals of the last run, without asking the model again
        #[arg(long, value_name = "N,N", value_delimiter = ',')]
        accept: Vec<usize>,
    },
    #[command(flatten)]
    Level(Level),
}

pub(super) fn run(args: Args) -> Result<()> {
    let or_default =
        |level: Option<Level>| level.unwrap_or_else(|| DefaultMode::load().default_level());
    match args.action.unwrap_or(Action::Status) {
        Action::Level(level) => switch(Mode::On(level))?,
        Action::On { level } => switch(Mode::On(or_default(level)))?,
        Action::Off => switch(Mode::Off)?,
        Action::Status => status(&DefaultMode::load())?,
        Action::Rules { level } => writeln!(io::stdout(), "{}", or_default(level).rules())?,
        Action::Compress { file, dry_run, accept } => {
            let report = compress(&file, dry_run, &accept)
                .with_context(|| format!("{} is unchanged", file.display()))?;
            writeln!(io::stdout(), "{report}")?;
        }
    }
    Ok(())
}

fn switch(mode: Mode) -> Result<()> {
    DefaultMode::save(mode)?;
    if let Err(error) = host::refresh_rules() {
        crate::sys::warn(format_args!("{error:#}"));
    }
    let setting = DefaultMode::load();
    if let Some(variable) = setting.source.filter(|_| setting.mode != Some(mode)) {
        crate::sys::warn(format_args!(
            "saved {}, but {variable} wins until you unset it",
            mode.name()
        ));
    }
    status(&setting)
}

fn status(setting: &DefaultMode) -> Result<()> {
    let mut out = String::new();
    let switch = Conversation::new(&Reader::of_this_process().session, Mode::Off).switch();
    let installation = Installation::new()?;
    let (mut modes, mut lines) = (Vec::new(), String::new());
    for agent in host::wired_agents(&installation) {
        let (mode, words) = health::caveman_in(agent, &installation, setting.mode);
        modes.push((agent.title(), mode.unwrap_or(agent.unset_mode())));
        lines += &format!("{}: {words}\n", agent.title());
    }
    writeln!(out, "Caveman: {}", headline(switch.or(setting.mode), &modes))?;
    match (setting.source, setting.mode.and(DefaultMode::path())) {
        _ if switch.is_some() => writeln!(out, "Set inside this conversation. In others:")?,
        (Some(source), _) => writeln!(out, "Set by {source}")?,
        (None, Some(path)) => writeln!(out, "Set by {}", path.display())?,
        (None, None) => writeln!(out, "Nothing is set, so each agent uses its own default")?,
    }
    write!(out, "{lines}")?;
    for fault in &setting.faults {
        writeln!(out, "Ignored: {fault:#}")?;
    }
    Ok(table::print(&out)?)
}

/// With nothing set, each agent's own default holds, and they can differ.
fn headline(set: Option<Mode>, agents: &[(&str, Mode)]) -> String {
    let on: Vec<_> = agents.iter().filter(|(_, mode)| *mode != Mode::Off).collect();
    match (set, on.first()) {
        (None, Some((_, mode))) if on.len() == agents.len() => mode.to_string(),
        (None, Some((_, mode))) => {
            let names: Vec<&str> = on.iter().map(|(agent, _)| *agent).collect();
            format!("{mode} in {}; OFF in the others", names.join(", "))
        }
        _ => set.unwrap_or(Mode::Off).to_string(),
    }
}

fn compress(path: &Path, dry_run: bool, accepted: &[usize]) -> Result<String> {
    let file = MemoryFile::open(path)?;
    if !dry_run {
        file.check_replaceable()?;
    }
    let name = path.display().to_string();
    let mut rewrite = if accepted.is_empty() { ask_model(&file, &name)? } else { file.proposed()? };
    accepted.iter().try_for_each(|&number| rewrite.accept(number))?;
    let was_asked = accepted.is_empty() && !dry_run && ask_person(&mut rewrite)?;
    let text = rewrite.text()?;
    let diff = similar::TextDiff::from_lines(&file.text, &text);
    let mut report = diff.unified_diff().header(&name, &name).to_string();
    for fault in &rewrite.rejected {
        report += &format!("Part of the reply was not used: {fault}\n");
    }
    if !was_asked && rewrite.proposals().next().is_some() {
        report += "\nThese proposals may change the meaning, so they are not applied:\n";
        report.extend(rewrite.proposals().map(describe));
        if !dry_run {
            let command = shell::join(["tokcut", "caveman", "compress", &name, "--accept"]);
            report += &format!("To write some of them: {command} N,N\n");
        }
        report += "\n";
    }
    let (before, after) = (file.text.len(), text.len());
    let percent = before.saturating_sub(after) * 100 / before;
    report += &format!("{name}: {before} -> {after} bytes ({percent}% smaller)");
    Ok(match if dry_run { None } else { file.write(&rewrite)? } {
        Some(backup) => format!("{report}\nOriginal kept as {}", backup.display()),
        None => report + "; nothing written",
    })
}

fn ask_model(file: &MemoryFile, name: &str) -> Result<Rewrite> {
    // Broken settings must not send the text to another provider than the one they name.
    let model = Model::new(&Settings::load()?.compress);
    let program = &model.program;
    crate::sys::warn(format_args!(
        "sending the text of {name} to the model provider of `{program}`"
    ));
    file.shorten(&model, |fault| crate::sys::warn(format_args!("asking again, because {fault}")))
}

/// Puts each proposal to the person at the terminal. False if there is none.
fn ask_person(rewrite: &mut Rewrite) -> Result<bool> {
    if !Reader::of_this_process().terminal || !io::stdin().is_terminal() {
        return Ok(false);
    }
    let questions: Vec<_> = rewrite.proposals().map(|it| (it.number, describe(it))).collect();
    let mut answers = io::stdin().lines();
    for (number, question) in questions {
        write!(io::stdout(), "\n{question}Does it say the same? [y/N] ")?;
        io::stdout().flush()?;
        let Some(answer) = answers.next().transpose()? else { break };
        if ["y", "yes"].contains(&&*answer.trim().to_lowercase()) {
            rewrite.accept(number)?;
        }
    }
    Ok(true)
}

fn describe(Proposal { number, old, new }: Proposal) -> String {
    // An escape in the reply could hide words from the person who judges it.
    let [old, new] = [old, new].map(|text| {
        text.split_whitespace().collect::<Vec<_>>().join(" ").replace(char::is_control, "\u{fffd}")
    });
    format!("Proposal {number}\n  was: {old}\n  new: {new}\n")
}
