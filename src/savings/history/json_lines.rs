//! A folder of transcripts that have one JSON row a line.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use bstr::io::BufReadExt;
use jiff::Timestamp;

use super::Reading;
use super::progress::Progress;

/// What one agent's rows mean.
pub(super) trait RowReader {
    /// `None` for a damaged row.
    fn read_row(&mut self, line: &[u8], reading: &mut Reading) -> Option<()>;

    fn end_file(&mut self, reading: &mut Reading);
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Transcript {
    /// In Unix milliseconds. It comes first, so that files sort by it.
    written: i64,
    path: PathBuf,
    bytes: u64,
}

/// Reads every transcript under `folder` that the scope may cover, oldest first.
pub(super) fn read(
    folder: &Path,
    label: &'static str,
    rows: &mut impl RowReader,
    reading: &mut Reading,
) {
    let mut files = Vec::new();
    find_transcripts(folder, reading, &mut files);
    files.sort();
    let mut progress = Progress::new(label, files.iter().map(|file| file.bytes).sum());
    for Transcript { path, .. } in files {
        let outcome = File::open(&path).and_then(|file| {
            BufReader::with_capacity(1 << 16, file).for_byte_line(|line| {
                progress.advance(line.len() as u64 + 1);
                if rows.read_row(line.trim_ascii(), reading).is_none() {
                    reading.skipped.damaged_records += 1;
                }
                Ok(true)
            })
        });
        rows.end_file(reading);
        outcome.unwrap_or_else(|error| reading.unreadable(&path, error));
    }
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
