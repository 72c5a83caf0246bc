mod cases;
mod explain;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use crate::catalog::{self, Catalog, trust};
use crate::language::{Io, Source, load};
use crate::person::table::{self, Table};
use crate::run::Plan;
use crate::sys::settings::Settings;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tokcut filters which git log -5")]
pub(super) struct Args {
    #[command(subcommand)]
    action: FiltersCommand,
}

#[derive(clap::Subcommand)]
enum FiltersCommand {
    /// List every filter with its commands
    #[command(after_help = "Example:\n  tokcut filters list | grep cargo")]
    List {
        /// Also the parts that filters share, and the files that say what a command does in a line
        #[arg(long)]
        all: bool,
    },
    /// Say which filter a command gets, and how it is run
    #[command(after_help = "Example:\n  tokcut filters which uv run pytest -x")]
    Which {
        /// The command and its arguments
        #[arg(required = true, trailing_var_arg = true, value_name = "CMD")]
        command: Vec<String>,
    },
    /// Print a filter's file
    #[command(
        after_help = "Example:\n  tokcut filters show git-status > ~/.config/tokcut/filters/git-status.toml"
    )]
    Show {
        /// A name from `tokcut filters list`
        name: String,
        /// Under each `use`, print the file that it names, as a comment
        #[arg(long)]
        expand: bool,
    },
    /// Print each line of some output with what became of it, and the rule that did it
    #[command(
        after_help = "Examples:\n  tokcut filters explain --as pytest < ci.log\n  tokcut filters explain 482913"
    )]
    Explain(explain::Args),
    /// Check your filters, and run recorded cases through them
    #[command(
        after_help = "Examples:\n  tokcut filters test\n  tokcut filters test --update cases/deploy.toml"
    )]
    Test {
        /// Case files, or folders of them [default: `cases` beside your filter folders]
        paths: Vec<PathBuf>,
        /// Accept the new output of each case that still keeps its facts
        #[arg(long)]
        update: bool,
    },
    /// Run a command and save what it prints as a case
    #[command(
        after_help = "Example:\n  tokcut filters record cases/deploy.toml --keep 'rolled back' -- ./deploy"
    )]
    Record(cases::RecordArgs),
    /// Use this project's .tokcut/filters, until their content changes
    #[command(after_help = "Example:\n  less .tokcut/filters/*.toml && tokcut filters trust")]
    Trust {
        /// Stop using them
        #[arg(long)]
        revoke: bool,
    },
}

pub(super) fn run(args: Args) -> Result<ExitCode> {
    let catalog = Catalog::load(&Settings::load_or_warn());
    let mut out = io::stdout().lock();
    if !matches!(args.action, FiltersCommand::Trust { .. })
        && let Some(folder) = catalog::project_folder().filter(|folder| !trust::is_trusted(folder))
    {
        crate::sys::warn(format_args!(
            "{} is new or changed, so it is not used; read it, then run `tokcut filters trust`",
            folder.display()
        ));
    }
    match args.action {
        FiltersCommand::List { all } => {
            catalog
                .problems
                .iter()
                .for_each(|problem| crate::sys::warn(format_args!("{problem:#}")));
            let is_listed = |source: &&Source| all || source.path.is_some() || source.is_filter();
            list(catalog.library().sources().filter(is_listed))?;
        }
        FiltersCommand::Which { command } => writeln!(out, "{}", which(&catalog, command))?,
        FiltersCommand::Show { name, expand } => {
            let source = catalog.library().named(&name);
            let source = source.with_context(|| {
                format!("no filter is named `{name}`; `tokcut filters list --all` names them")
            })?;
            let text = if expand {
                load::expanded(source, catalog.library())?
            } else {
                source.text.to_string()
            };
            out.write_all(text.as_bytes())?;
        }
        FiltersCommand::Test { paths, update } => {
            return cases::test(&catalog, paths, update, &mut out);
        }
        FiltersCommand::Explain(args) => explain::run(&catalog, args, &mut out)?,
        FiltersCommand::Record(record) => cases::record(&catalog, record, &mut out)?,
        FiltersCommand::Trust { revoke } => {
            let folder =
                catalog::project_folder().context("there is no .tokcut/filters here or above")?;
            if revoke {
                trust::revoke(&folder)?;
                writeln!(out, "{} is no longer used", folder.display())?;
            } else {
                let sources = trust::grant(&folder)?;
                writeln!(out, "trusted, until their content changes:")?;
                list(sources.iter())?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list<'a>(sources: impl Iterator<Item = &'a Source>) -> io::Result<()> {
    let rows = sources.map(|source| {
        let commands = source.commands().collect::<Vec<_>>().join(", ");
        let commands = if commands.is_empty() { "(used by other filters)" } else { &commands };
        vec![source.name.as_ref().into(), format!("{commands}{}", origin(source)).into()]
    });
    table::print(&Table::new(&["", ""]).rows(rows, usize::MAX).to_string())
}

fn origin(source: &Source) -> String {
    source.path.as_ref().map(|path| format!(" ({})", path.display())).unwrap_or_default()
}

fn which(catalog: &Catalog, command: Vec<String>) -> String {
    let plan = match command.as_slice() {
        [text] => Plan::for_text(catalog, text),
        words => Plan::for_command(catalog, words),
    };
    let choice = plan.here().choice;
    let origin = catalog.library().named(&choice.filter).map(origin).unwrap_or_default();
    let hooks = match catalog.unasked(choice.clone()).io {
        _ if choice.known => "",
        Io::Raw => "; hooks leave it alone",
        _ => "; hooks give it the filter plain, on a pipe",
    };
    match choice.io {
        Io::Raw => "none: it is run as it is".into(),
        Io::Pty if choice.known && choice.io_when_wired() == Io::Pipe => {
            format!("{}{origin}, under a PTY; hooks give it a pipe", choice.filter)
        }
        Io::Pty => format!("{}{origin}, under a PTY{hooks}", choice.filter),
        Io::Pipe => format!("{}{origin}, on a pipe{hooks}", choice.filter),
    }
}
