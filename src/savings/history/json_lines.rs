//! A folder of transcripts that have one JSON row a line.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use bstr::io::BufReadExt;
use jiff::Timestamp;
use serde_json::Value;
use walkdir::WalkDir;

use super::Reading;
use super::progress::Progress;

/// What one agent's rows mean.
pub(super) trait RowReader: Default {
    /// A row is parsed only if it has one of these, or the sign of a result while one is awaited.
    const SIGNS: &[&str];
    const RESULT_SIGN: &str;

    /// `None` for a damaged row.
    fn read_row(&mut self, row: &Value, reading: &mut Reading) -> Option<()>;

    fn end_file(&mut self) {}
}

/// In Unix milliseconds.
pub(super) fn time_of(row: &Value) -> Option<i64> {
    Some(row["timestamp"].as_str()?.parse::<Timestamp>().ok()?.as_millisecond())
}

/// Reads every transcript under `folder` that the scope may cover, oldest first.
pub(super) fn read<R: RowReader>(folder: &Path, reading: &mut Reading) {
    let (files, mut rows) = (transcripts(folder, reading), R::default());
    let mut progress = Progress::new(reading.agent.title, files.iter().map(|file| file.2).sum());
    for (_, path, _) in files {
        let outcome = File::open(&path).and_then(|file| {
            BufReader::with_capacity(1 << 16, file).for_byte_line(|line| {
                progress.advance(line.len() as u64 + 1);
                if read_line(&mut rows, line.trim_ascii(), reading).is_none() {
                    reading.skipped.damaged_records += 1;
                }
                Ok(true)
            })
        });
        rows.end_file();
        reading.drop_pending();
        outcome.unwrap_or_else(|error| reading.unreadable(&path, error));
    }
}

fn read_line<R: RowReader>(rows: &mut R, line: &[u8], reading: &mut Reading) -> Option<()> {
    let is_awaited = !reading.pending.is_empty() && line.contains_str(R::RESULT_SIGN);
    if is_awaited || R::SIGNS.iter().any(|sign| line.contains_str(sign)) {
        return rows.read_row(&serde_json::from_slice(line).ok()?, reading);
    }
    (line.is_empty() || line.ends_with(b"}")).then_some(())
}

/// When each was written, its path and its size, in that order.
fn transcripts(folder: &Path, reading: &mut Reading) -> BTreeSet<(i64, PathBuf, u64)> {
    let mut found = BTreeSet::new();
    for entry in WalkDir::new(folder) {
        match entry.and_then(|entry| Ok((entry.metadata()?, entry.into_path()))) {
            Ok((about, path)) if about.is_file() && path.extension() == Some("jsonl".as_ref()) => {
                let written = about.modified().ok().and_then(|time| Timestamp::try_from(time).ok());
                found.insert((written.unwrap_or_default().as_millisecond(), path, about.len()));
            }
            Ok(_) => {}
            Err(error) => reading.unreadable(folder, error),
        }
    }
    found.retain(|(written, ..)| reading.scope.has_time(*written));
    found
}
