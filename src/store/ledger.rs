//! `ledger.jsonl`: a line of sizes for each compacted run and each recall. It holds no arguments
//! and no output.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use bstr::io::BufReadExt;
use serde::{Deserialize, Serialize};

use super::saved::Saved;
use super::{folder, tokens};
use crate::agent::Reader;
use crate::engine::{Extent, Tally};
use crate::sys::os::{self, PositionedIo};
use crate::sys::settings::Ledger;
use crate::sys::{digest, dirs};

const VERSION: u32 = 1;
/// How each record starts. JSON escapes quotes, so this occurs nowhere else.
const OPENING: &str = r#"{"v":"#;

#[derive(Default, Deserialize, Serialize)]
pub(crate) struct LedgerRecord<'a> {
    v: u32,
    /// When it ended, in Unix milliseconds.
    pub(crate) time: i64,
    /// A `tokcut raw`, whose `after` is what it printed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) recall: bool,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub(crate) filter: Cow<'a, str>,
    /// Which of the filter's commands it was, in the filter's words. 0.1.0 did not write this.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub(crate) command: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub(crate) project: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub(crate) agent: Cow<'a, str>,
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub(crate) session: Cow<'a, str>,
    /// The saved output that a recall read, or that a run's markers name, separated by spaces.
    #[serde(borrow, default, skip_serializing_if = "str::is_empty")]
    pub(crate) id: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) terminal: bool,
    /// The baseline was past the reader's limit.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) capped: bool,
    /// Before and after, in full.
    bytes: (usize, usize),
    /// Before and after: estimates of what the reader receives.
    pub(crate) tokens: (u32, u32),
    pub(crate) status: i32,
    pub(crate) ms: u64,
}

impl LedgerRecord<'_> {
    /// Negative for a recall.
    pub(crate) fn saved(&self) -> i64 {
        i64::from(self.tokens.0) - i64::from(self.tokens.1)
    }
}

pub(crate) fn path() -> Option<PathBuf> {
    Some(dirs::state()?.join("ledger.jsonl"))
}

/// Where records go from a sandbox in which the home folder is read-only. Each ledger has its own.
fn spare_path() -> Option<PathBuf> {
    let ledger = digest::of(path()?.as_os_str().as_encoded_bytes());
    Some(folder::temporary().join(format!("ledger-{}.jsonl", &ledger[..8])))
}

fn prepared_spare_path() -> Result<PathBuf> {
    folder::prepare(&folder::temporary())?;
    spare_path().context("no state folder")
}

fn existing_spare_path() -> Option<PathBuf> {
    spare_path().filter(|spare| spare.is_file() && folder::is_private(&folder::temporary()))
}

/// Moves the spare records into the ledger, before a restart clears the temporary folder.
fn adopt_spare_records() -> Result<()> {
    let Some((ledger, spare)) = path().zip(existing_spare_path()) else { return Ok(()) };
    let mut ledger = open_to_append(&ledger)?;
    // Of two reports at once, only one wins this. A run that ends later starts a new file.
    let taken = spare.with_extension(std::process::id().to_string());
    fs::rename(&spare, &taken)?;
    match append_lines(&mut ledger, fs::read(&taken)?) {
        Ok(()) => Ok(fs::remove_file(taken)?),
        Err(error) => fs::rename(taken, spare).map_err(Into::into).and(Err(error)),
    }
}

/// Takes a tally for each stream that was compacted. Never fails: a command matters more than
/// its record.
pub(crate) fn add_run(
    settings: Ledger,
    (filter, command): (&str, &str),
    reader: &Reader,
    status: i32,
    duration: Duration,
    tallies: &[Tally],
) {
    if !settings.enabled || tallies.is_empty() {
        return;
    }
    let ids: Vec<&str> = tallies.iter().filter_map(|tally| tally.saved_as.as_deref()).collect();
    let record = LedgerRecord {
        filter: filter.into(),
        command: command.into(),
        id: ids.join(" ").into(),
        status,
        ms: duration.as_millis() as u64,
        ..LedgerRecord::default()
    };
    let baseline = joined(tallies.iter().map(|tally| &tally.baseline));
    let _ = append(record, reader, &baseline, &joined(tallies.iter().map(|tally| &tally.printed)));
}

/// Charges what `tokcut raw` printed to the run that saved it.
pub(crate) fn add_recall(settings: Ledger, saved: &Saved, printed: &Extent) {
    if settings.enabled && printed.bytes > 0 {
        let (filter, id) = (saved.origin.filter.as_str().into(), saved.id.as_str().into());
        let record = LedgerRecord { recall: true, filter, id, ..LedgerRecord::default() };
        let _ = append(record, &Reader::of_this_process(), &Extent::default(), printed);
    }
}

/// A run's stdout and stderr share the reader's limit.
fn joined<'a>(streams: impl Iterator<Item = &'a Extent>) -> Extent {
    streams.fold(Extent::default(), |mut all, stream| {
        all.start.extend_from_slice(&stream.start);
        Extent { bytes: all.bytes + stream.bytes, ..all }
    })
}

fn append(
    record: LedgerRecord,
    reader: &Reader,
    baseline: &Extent,
    printed: &Extent,
) -> Result<()> {
    let [before, after] = [baseline, printed].map(|text| reader.receives(text, record.status != 0));
    let project = std::env::current_dir().map(|folder| project(&folder)).unwrap_or_default();
    let mut line = serde_json::to_vec(&LedgerRecord {
        v: VERSION,
        time: SystemTime::UNIX_EPOCH.elapsed()?.as_millis().try_into()?,
        project: project.to_string_lossy(),
        agent: reader.agent.as_str().into(),
        session: reader.session.as_str().into(),
        terminal: reader.terminal,
        capped: before.capped,
        bytes: (baseline.bytes, printed.bytes),
        tokens: (
            tokens::estimate(before.text).try_into()?,
            tokens::estimate(after.text).try_into()?,
        ),
        ..record
    })?;
    line.push(b'\n');

    let mut file = path()
        .context("no state folder")
        .and_then(|path| open_to_append(&path))
        .or_else(|_| open_to_append(&prepared_spare_path()?))?;
    append_lines(&mut file, line)
}

fn open_to_append(path: &Path) -> Result<File> {
    let mut options = os::private_file();
    options.append(true).create(true);
    Ok(options.open(path).or_else(|_| {
        os::create_private_folders(&path.with_file_name(""))?;
        options.open(path)
    })?)
}

fn append_lines(file: &mut File, mut line: Vec<u8>) -> Result<()> {
    let size = file.metadata()?.len();
    ensure!(size < os::max_file_size(), "a write past `ulimit -f` would kill us");
    // A record that was torn has no newline, and must not take this one with it.
    let mut last = [b'\n'];
    if size > 0 && file.read_exact_at(&mut last, size - 1).is_ok() && last != [b'\n'] {
        line.insert(0, b'\n');
    }
    // One appending write keeps parallel runs apart. The rest of a short one could land inside
    // another run's record, so it is dropped.
    ensure!(file.write(&line)? == line.len(), "short write");
    Ok(())
}

/// The repository that holds a folder, or else the folder.
pub(crate) fn project(folder: &Path) -> PathBuf {
    folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(folder).to_owned()
}

/// Visits the records, in the order in which they were added. Returns how many were damaged or of a later version.
pub(crate) fn read(mut visit: impl FnMut(&LedgerRecord)) -> Result<u64> {
    // If this fails, the spare records are read where they are.
    let _ = adopt_spare_records();
    let mut skipped = 0;
    for path in path().filter(|path| path.exists()).into_iter().chain(existing_spare_path()) {
        let read = read_file(&path, &mut visit);
        skipped += read.with_context(|| format!("cannot read {}", path.display()))?;
    }
    Ok(skipped)
}

/// When each agent's last run ended. A ledger that cannot be read shows none.
pub(crate) fn last_runs() -> BTreeMap<String, i64> {
    let mut times = BTreeMap::new();
    let _ = read(|record| {
        if !record.recall {
            let time = times.entry(record.agent.to_string()).or_default();
            *time = record.time.max(*time);
        }
    });
    times
}

fn read_file(path: &Path, visit: &mut impl FnMut(&LedgerRecord)) -> Result<u64> {
    ensure!(path.is_file(), "not a regular file");
    let mut skipped = 0;
    BufReader::with_capacity(64 << 10, File::open(path)?).for_byte_line(|line| {
        records(line).for_each(|record| record.map_or_else(|| skipped += 1, |it| visit(&it)));
        Ok(true)
    })?;
    Ok(skipped)
}

/// `None` for each damaged record. 0.1.0 wrote the record after a torn one on its line.
fn records(mut line: &[u8]) -> impl Iterator<Item = Option<LedgerRecord<'_>>> {
    std::iter::from_fn(move || {
        let end = line.get(1..)?.find(OPENING).map_or(line.len(), |at| at + 1);
        line.split_off(..end).map(parse)
    })
}

fn parse(text: &[u8]) -> Option<LedgerRecord<'_>> {
    let record: LedgerRecord = serde_json::from_str(str::from_utf8(text).ok()?).ok()?;
    (record.v == VERSION).then_some(record)
}

/// Sets the ledger aside, and returns where; `None` if there was none.
pub(crate) fn reset() -> io::Result<Option<PathBuf>> {
    let _ = adopt_spare_records();
    let Some(path) = path().filter(|path| path.exists()) else { return Ok(None) };
    let aside = path.with_extension("old.jsonl");
    fs::rename(path, &aside)?;
    Ok(Some(aside))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_torn_at_any_byte_costs_no_other() {
        let filter = format!("é {OPENING}1").into();
        let line =
            serde_json::to_vec(&LedgerRecord { v: 1, filter, ..Default::default() }).unwrap();
        for cut in 1..=line.len() {
            let text = [&line[..cut], &line].concat();
            let whole: Vec<bool> = records(&text).map(|record| record.is_some()).collect();
            assert_eq!(whole, [cut == line.len(), true], "{cut}");
        }
    }
}
