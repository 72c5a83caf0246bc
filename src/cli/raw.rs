use std::io::{self, BufWriter, StdoutLock, Write};
use std::ops::Range;

use anyhow::{Context, Result, ensure};
use clap::builder::NonEmptyStringValueParser;
use regex::bytes::Regex;

use crate::agent::Reader;
use crate::catalog::Catalog;
use crate::engine::Extent;
use crate::language::{GENERIC, PLAIN};
use crate::run;
use crate::store::{self, Passage, Provenance, Saved, Wanted, ledger};
use crate::sys;
use crate::sys::settings::Settings;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  tokcut raw
  tokcut raw 482913 --cut
  tokcut raw 482913 --only test_rounding
  tokcut raw last --grep 'error|warning'
  tokcut raw last --lines 200-260")]
pub(super) struct Args {
    /// The id in a marker, or `last` for the last output that was cut [default: this
    /// conversation's last output, cut or not]
    id: Option<String>,
    /// Only these lines, counted from 1: A-B, A-, -B or A
    #[arg(long, value_name = "A-B", value_parser = range, allow_hyphen_values = true)]
    lines: Option<Range<usize>>,
    /// Only lines that match, each with its number
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true)]
    grep: Option<Regex>,
    /// Only the lines that were cut
    #[arg(long)]
    cut: bool,
    /// Only the lines of one failing test, file or folder, by a name that the output listed
    #[arg(long, value_name = "NAME", allow_hyphen_values = true, value_parser = NonEmptyStringValueParser::new())]
    #[arg(conflicts_with_all = ["lines", "grep", "cut", "bytes"])]
    only: Option<String>,
    /// The bytes as they came, with their escapes and redraws
    #[arg(long, conflicts_with_all = ["lines", "grep", "cut"])]
    bytes: bool,
}

/// Lines counted from 1, as a range counted from 0.
fn range(text: &str) -> Result<Range<usize>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let number = |text: &str, open| if text.is_empty() { Some(open) } else { text.parse().ok() };
    match (number(first, 1), number(last, usize::MAX)) {
        (Some(first @ 1..), Some(last)) if first <= last => Ok(first - 1..last),
        _ => Err("expected line numbers from 1 up, the lower first, as in 200-260".into()),
    }
}

pub(super) fn run(args: Args) -> Result<()> {
    let settings = Settings::load_or_warn();
    let wanted = match args.id.as_deref() {
        None => Wanted::LastOutput,
        Some("last") => Wanted::LastCut,
        Some(id) => Wanted::Id(id),
    };
    let is_guess = !matches!(wanted, Wanted::Id(_));
    let found = store::find(wanted, &Reader::of_this_process())?;
    // Subagents and parallel calls share a conversation, so it may not be the one that is meant.
    if let Some(saved) = found.first().filter(|_| is_guess) {
        sys::warn(describe(saved));
    }
    let (mut lines, mut shown) = (0, false);
    for saved in found {
        let mut out = Counted { out: BufWriter::new(io::stdout().lock()), text: Extent::default() };
        let printed = if args.bytes {
            print_bytes(&saved, &mut out)
        } else if let Some(name) = &args.only {
            print_named(name, &Catalog::load(&settings), &saved, &mut out)
        } else {
            print_lines(&args, &saved, &mut out).map(|count| lines += count)
        };
        ledger::add_recall(settings.ledger, &saved, &out.text);
        printed?;
        out.flush()?;
        shown |= out.text.bytes > 0;
    }
    if args.lines.is_some() || args.grep.is_some() {
        ensure!(shown, "no line fits; the saved output has {lines} lines");
    }
    if let Some(name) = &args.only {
        ensure!(shown, "nothing in this output is named `{name}`; `--grep` searches its text");
    }
    ensure!(shown || !args.cut, "no line of this output was cut");
    Ok(())
}

fn describe(saved: &Saved) -> String {
    let Provenance { program, filter, .. } = &saved.origin;
    let source = match program.as_str() {
        "" => format!("a command with the filter {filter}"),
        _ if filter == program || [GENERIC, PLAIN].contains(&filter.as_str()) => program.clone(),
        _ => format!("{program} ({filter})"),
    };
    let age = match saved.age.as_secs() {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds => format!("{} h", seconds / 3600),
    };
    format!("output of {source}, {age} old")
}

fn print_bytes(saved: &Saved, out: &mut impl Write) -> Result<()> {
    io::copy(&mut saved.bytes()?, out)?;
    if let Some(gap) = saved.ending.gap {
        sys::warn(format_args!("{} bytes after the first {} were not saved", gap.bytes, gap.after));
    }
    Ok(())
}

fn print_named(name: &str, catalog: &Catalog, saved: &Saved, out: &mut impl Write) -> Result<()> {
    let trace = run::trace_saved(catalog, saved)?;
    // An index puts quotes around a name that could read as two.
    let name = name.strip_prefix('"').and_then(|name| name.strip_suffix('"')).unwrap_or(name);
    for position in trace.lines_of(name.as_bytes()) {
        out.write_all(&trace.lines[position].text)?;
        writeln!(out)?;
    }
    Ok(())
}

/// Returns how many lines the output has.
fn print_lines(args: &Args, saved: &Saved, out: &mut impl Write) -> Result<usize> {
    let wanted = args.lines.clone().unwrap_or(0..usize::MAX);
    let unknown = "this output does not say which lines were cut; leave out `--cut`";
    let cut = if args.cut { saved.ending.left_out.as_deref().context(unknown)? } else { &[] };
    let mut cut = cut.iter().peekable();
    let (mut passed, mut is_mid_line) = (0, false);
    let lines = saved.visit(|passage| {
        let numbers = match &passage {
            Passage::Line(number, _) => *number..number + 1,
            Passage::Gap(numbers) => numbers.start..numbers.end.max(numbers.start + 1),
        };
        while cut.next_if(|range| range.end <= passed).is_some() {}
        // The line that a gap begins in has been counted by its saved start.
        passed +=
            numbers.len() as u64 - u64::from(matches!(passage, Passage::Gap(_)) && is_mid_line);
        let was_mid_line = is_mid_line;
        is_mid_line = matches!(&passage, Passage::Line(_, line) if !line.ended);
        let was_cut = cut.peek().is_some_and(|range| range.start < passed);
        if numbers.end <= wanted.start || numbers.start >= wanted.end || (args.cut && !was_cut) {
            return Ok(());
        }
        match (passage, &args.grep) {
            (Passage::Gap(_), _) => {
                if was_mid_line && wanted.contains(&numbers.start) && args.grep.is_none() {
                    writeln!(out)?;
                }
                writeln!(out, "[lines {}-{} were not saved]", numbers.start + 1, numbers.end)
            }
            (Passage::Line(_, line), None) => {
                out.write_all(&line.text)?;
                out.write_all(if line.ended { b"\n" } else { b"" })
            }
            (Passage::Line(number, line), Some(grep)) if grep.is_match(&line.text) => {
                write!(out, "{}:", number + 1)?;
                out.write_all(&line.text)?;
                writeln!(out)
            }
            (Passage::Line(..), Some(_)) => Ok(()),
        }
    });
    Ok(lines?)
}

/// Stdout, and what the ledger needs to know of all that was written to it.
struct Counted {
    out: BufWriter<StdoutLock<'static>>,
    text: Extent,
}

impl Write for Counted {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes).inspect(|&written| self.text.add(&bytes[..written]))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
