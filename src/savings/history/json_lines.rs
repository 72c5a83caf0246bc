//! A folder of transcripts that have one JSON row a line.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use bstr::io::BufReadExt;
use jiff::Timestamp;
use serde_json::Value;

use super::Reading;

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

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Transcript {
    /// In Unix milliseconds. It comes first, so that files sort by it.
    written: i64,
    path: PathBuf,
    bytes: u64,
}

/// Reads every transcript under `folder` that the scope may cover, oldest first.
pub(super) fn read<R: RowReader>(folder: &Path, reading: &mut Reading) {
    let (mut files, mut rows) = (Vec::new(), R::default());
    find_transcripts(folder, reading, &mut files);
    files.sort();
    let progress = reading.progress(files.iter().map(|file| file.bytes).sum());
    for Transcript { path, .. } in files {
        let outcome = File::open(&path).and_then(|file| {
            BufReader::with_capacity(1 << 16, progress.wrap_read(file)).for_byte_line(|line| {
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

fn find_transcripts(folder: &Path, reading: &mut Reading, found: &mut Vec<Transcript>) {
    let mut search = || -> io::Result<()> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, about) = (entry.path(), entry.metadata()?);
            let written =
                Timestamp::try_from(about.modified()?).unwrap_or_default().as_millisecond();
            let is_transcript = about.is_file() && path.extension() == Some("jsonl".as_ref());
            if about.is_dir() {
                find_transcripts(&path, reading, found);
            } else if is_transcript && reading.scope.has_time(written) {
                found.push(Transcript { written, path, bytes: about.len() });
            }
        }
        Ok(())
    };
    if let Err(error) = search() {
        reading.unreadable(folder, error);
    }
}
