use std::path::{Component, Path};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::Parser;

use super::{Cli, say};
use crate::store;
use crate::sys::{dirs, shell};

/// Where install.sh lists the files that it put under its prefix, one relative path a line.
const MANIFEST: &str = "share/tokcut/installed";

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tokcut uninstall --dry-run")]
pub(super) struct Args {
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(Args { dry_run }: Args) -> Result<()> {
    let program = env::current_exe().and_then(fs::canonicalize);
    let program = program.context("cannot find the path of tokcut itself")?;
    let words = ["tokcut", "init", "--uninstall"].into_iter().chain(dry_run.then_some("--dry-run"));
    let unwired = Cli::parse_from(words).command.run()?;
    ensure!(unwired == ExitCode::SUCCESS, "tokcut is kept until that is mended");
    for folder in store::delete_all(dry_run).context("cannot delete saved output")? {
        let verb = if dry_run { "would delete" } else { "delete" };
        say(&format!("{verb} the saved output in {}", folder.display()));
    }
    for (what, folder) in [
        ("settings and filters", dirs::config()),
        ("the ledger, trust records, caveman levels and backups", dirs::state()),
    ] {
        // A dry run still finds the receipts and the saved output there.
        let stays =
            |entry: fs::DirEntry| !["wiring", "raw"].iter().any(|it| entry.file_name() == *it);
        let holds_more =
            |folder: &Path| fs::read_dir(folder).is_ok_and(|it| it.flatten().any(stays));
        if let Some(folder) = folder.filter(|folder| holds_more(folder)) {
            say(&format!("keep {what} in {}", folder.display()));
        }
    }

    let prefix = program.ancestors().nth(2).filter(|_| program.ends_with("bin/tokcut"));
    let installed = prefix.and_then(|it| Some((it, fs::read_to_string(it.join(MANIFEST)).ok()?)));
    match installed {
        Some((prefix, manifest)) => remove_files(prefix, &manifest, dry_run)?,
        None => say(&format!("To remove the program itself, run: {}", removal_command(&program))),
    }
    Ok(())
}

/// The program and the manifest go last, so that a failure can be mended and tried again.
fn remove_files(prefix: &Path, manifest: &str, dry_run: bool) -> Result<()> {
    let is_inside =
        |name: &&str| Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    for name in manifest.lines().filter(is_inside).chain(["bin/tokcut", MANIFEST]) {
        let path = prefix.join(name);
        let is_ours = match name {
            // Another tool of this name may have replaced the link.
            "bin/caveman" => fs::read_link(&path).is_ok_and(|target| target == Path::new("tokcut")),
            _ => path.is_file(),
        };
        if !is_ours {
            continue;
        }
        say(&format!("{}delete {}", if dry_run { "would " } else { "" }, path.display()));
        if dry_run {
            continue;
        }
        fs::remove_file(&path).with_context(|| format!("cannot delete {}", path.display()))?;
        // Only empty folders go, and `bin` and `share` themselves stay.
        for folder in Path::new(name).ancestors().skip(1) {
            if folder.components().count() > 1 {
                let _ = fs::remove_dir(prefix.join(folder));
            }
        }
    }
    Ok(())
}

/// A package manager keeps records of its own, so it has to do the removing.
fn removal_command(program: &Path) -> String {
    let prefix = program.ancestors().nth(2).unwrap_or(program);
    let managers = [
        (".crates.toml", "cargo uninstall tokcut"),
        ("pipx_metadata.json", "pipx uninstall tokcut"),
        ("uv-receipt.toml", "uv tool uninstall tokcut"),
        ("pyvenv.cfg", "pip uninstall tokcut"),
    ];
    match managers.iter().find(|(record, _)| prefix.join(record).exists()) {
        Some((_, command)) => (*command).to_owned(),
        None => shell::join(["rm", &program.to_string_lossy()]),
    }
}
