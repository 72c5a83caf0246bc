//! `filters test` and `filters record`.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, iter};

use anyhow::{Result, anyhow, bail, ensure};

use crate::catalog::case::{CASE_CWD, Case};
use crate::catalog::{self, Catalog};
use crate::engine;
use crate::exec;
use crate::language::Io;
use crate::run::Plan;
use crate::sys::{dirs, shell};

#[derive(clap::Args)]
pub(super) struct RecordArgs {
    /// The case file to write; an existing one is updated
    file: PathBuf,
    /// Text that the compact output must always hold
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    keep: Vec<String>,
    /// The tool and its version
    #[arg(long, value_name = "TEXT")]
    source: Option<String>,
    /// Only measure what the command prints to a pipe, which the case may then never exceed
    #[arg(long)]
    piped: bool,
    /// Record for the view that a person gets at a terminal
    #[arg(long)]
    view: bool,
    /// The command and its arguments
    #[arg(required = true, last = true, value_name = "CMD")]
    command: Vec<String>,
}

pub(super) fn record(catalog: &Catalog, args: RecordArgs, out: &mut impl Write) -> Result<()> {
    let mut case =
        if args.piped || args.file.exists() { Case::read(&args.file)? } else { Case::default() };
    let command = anonymous(&shell::join(&args.command));
    let io = Plan::for_command(catalog, &args.command).here().io;
    ensure!(io != Io::Raw, "`{command}` is run as it is, with no filter");
    case.view |= args.view;
    let pty = (io == Io::Pty || case.view) && !args.piped;
    let (printed, status) = capture(&args.command, pty)?;
    let printed = anonymous(&printed);
    if args.piped {
        case.piped_bytes = case.pty.then_some(printed.len());
    } else {
        case =
            Case { command, pty, piped_bytes: None, status: Some(status), input: printed, ..case };
    }
    case.source = args.source.unwrap_or(case.source);
    case.keep = if args.keep.is_empty() { case.keep } else { args.keep };
    case.output = case.compact(catalog)?;
    // A fact that the filter loses is a case to mend. One that was never printed is a slip.
    let is_unknown = |fact: &&String| !case.input.contains(*fact) && !case.output.contains(*fact);
    if let Some(fact) = case.keep.iter().find(is_unknown) {
        bail!("the command did not print {fact:?}, so nothing was recorded");
    }
    case.write(&args.file)?;
    out.write_all(case.output.as_bytes())?;
    case.verify(&case.output)
}

/// Both streams of the command and its status, through the real runner.
fn capture(command: &[String], pty: bool) -> Result<(String, i32)> {
    let (mut reader, writer) = io::pipe()?;
    let mut child = Command::new(env::current_exe()?)
        .args(["exec", "--relay", if pty { "--pty" } else { "--pipe" }, "--"])
        .args(command)
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer)
        .spawn()?;
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes)?;
    Ok((String::from_utf8_lossy(&bytes).into(), exec::shell_status(child.wait()?)))
}

/// Cases are shared, so they name neither the working directory nor the home directory.
fn anonymous(text: &str) -> String {
    let places = [(env::current_dir().ok(), CASE_CWD), (dirs::home(), "/home/user")];
    places.iter().fold(text.into(), |text, (real, stand_in)| {
        match real.as_deref().and_then(Path::to_str) {
            Some(real) if real.len() > 1 => text.replace(real, stand_in),
            _ => text,
        }
    })
}

pub(super) fn test(
    catalog: &Catalog,
    mut paths: Vec<PathBuf>,
    update: bool,
    out: &mut impl Write,
) -> Result<ExitCode> {
    if paths.is_empty() {
        let folders = catalog::user_folder().into_iter().chain(catalog::project_folder());
        paths.extend(
            folders.map(|folder| folder.with_file_name("cases")).filter(|cases| cases.is_dir()),
        );
    }
    let library = catalog.library();
    let mut outcomes: Vec<Result<()>> =
        catalog.problems.iter().map(|problem| Err(anyhow!("{problem:#}"))).collect();
    // A sound filter is no test that has passed.
    outcomes.extend(
        library.custom.iter().map(|source| engine::check(source, library)).filter(Result::is_err),
    );
    for warning in
        library.custom.iter().flat_map(|source| crate::language::typos::warnings(source, library))
    {
        crate::sys::warn(format_args!("warning: {warning}"));
    }
    for path in &paths {
        outcomes.extend(Case::find(path)?.iter().map(|path| run_case(catalog, path, update)));
    }
    let failures: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    failures.iter().try_for_each(|failure| writeln!(out, "{failure:#}"))?;
    writeln!(out, "{} passed, {} failed", outcomes.len() - failures.len(), failures.len())?;
    Ok(if failures.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_case(catalog: &Catalog, path: &Path, update: bool) -> Result<()> {
    let case = Case::read(path)?;
    let named = |error: anyhow::Error| error.context(path.display().to_string());
    let output = case.compact(catalog).map_err(named)?;
    case.verify(&output).map_err(named)?;
    if case.has_output(&output) {
        return Ok(());
    }
    if update {
        return Case { output, ..case }.write(path);
    }
    let lines = |text| str::split_inclusive(text, '\n').chain(iter::once("(the end)"));
    let differing =
        iter::zip(lines(&case.output), lines(&output)).find(|(expected, got)| expected != got);
    let (expected, got) = differing.unwrap_or_default();
    Err(named(anyhow!("expected {expected:?}, got {got:?}; `--update` accepts the new output")))
}
