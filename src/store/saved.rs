//! A file of saved output.
//!
//! ```text
//! tokcut-raw 2 LENGTH ORIGIN\n    LENGTH is 20 digits, or dashes until the command ends
//! the command's bytes, as they came but for credentials
//! ENDING                          after LENGTH bytes
//! ```
//!
//! [`Provenance`] and [`Ending`] are JSON. Version 1 is `tokcut-raw 1 MODE FILTER\n` and the bytes.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use super::folder;
use crate::screen::{Line, Mode, Screen};
use crate::sys::os::PositionedIo;

const MAGIC: &str = "tokcut-raw";
const LENGTH_DIGITS: usize = 20;
/// Earlier releases stored a command's arguments, which can be as long as this.
const MAX_HEADER_BYTES: u64 = 8 << 20;

/// What is known before the command runs: all that is needed to compact its output again.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Provenance {
    pub(crate) mode: Mode,
    pub(crate) filter: String,
    /// The program's name, without its folder.
    pub(crate) program: String,
    /// They stand for the arguments in a replay, and are all the filter's own words.
    pub(crate) args: Vec<String>,
    pub(crate) cwd: String,
    /// In bytes. Version 1 has none.
    pub(crate) budget: Option<usize>,
    /// See [`super::ConversationKey`].
    pub(crate) conversation: String,
}

/// What is known once it has ended. A file of version 1, or of a killed tokcut, has none of it.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Ending {
    pub(crate) status: Option<i32>,
    /// The lines that markers stand for, in order, counted from 0. Each part of an overlong line
    /// counts as one.
    pub(crate) left_out: Option<Vec<Range<u64>>>,
    pub(crate) gap: Option<Gap>,
}

/// The middle of an output that was too long to save whole.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub(crate) struct Gap {
    /// How many saved bytes come before it.
    pub(crate) after: u64,
    pub(crate) bytes: u64,
    pub(crate) lines: usize,
}

pub(super) fn header(origin: &Provenance) -> Vec<u8> {
    let origin = serde_json::to_string(origin).expect("an origin is plain data");
    format!("{MAGIC} 2 {} {origin}\n", "-".repeat(LENGTH_DIGITS)).into()
}

/// Closes a file whose output lies in `body`.
pub(super) fn write_ending(file: &File, body: Range<u64>, ending: &Ending) -> io::Result<()> {
    // The length comes first, so that an ending that is cut short is not read as output.
    let length = format!("{:0LENGTH_DIGITS$}", body.end - body.start);
    file.write_all_at(length.as_bytes(), (MAGIC.len() + " 2 ".len()) as u64)?;
    file.write_all_at(&serde_json::to_vec(ending)?, body.end)
}

pub(crate) struct Saved {
    /// Empty for output that no marker named.
    pub(crate) id: String,
    pub(crate) origin: Provenance,
    pub(crate) ending: Ending,
    pub(crate) age: Duration,
    file: File,
    body: Range<u64>,
}

/// A piece of saved output, as a terminal would have shown it.
pub(crate) enum Passage {
    /// With its number, counted from 0. The parts of an overlong line share one.
    Line(usize, Line),
    /// The numbers of the lines that were not saved.
    Gap(Range<usize>),
}

impl Saved {
    pub(super) fn open(path: &Path) -> Result<Self> {
        Self::read(path).with_context(|| path.display().to_string())
    }

    fn read(path: &Path) -> Result<Self> {
        let mut file = File::open(path)?;
        let mut header = Vec::new();
        BufReader::new(&file).take(MAX_HEADER_BYTES).read_until(b'\n', &mut header)?;
        let mut body = header.len() as u64..file.metadata()?.len();
        let mut ending = Ending::default();
        let header = String::from_utf8_lossy(&header);
        let origin = match header.trim_end().splitn(4, ' ').collect::<Vec<_>>()[..] {
            [MAGIC, "1", mode, filter] => {
                let mode = serde_json::from_value(mode.into()).unwrap_or_default();
                Provenance { mode, filter: filter.into(), ..Provenance::default() }
            }
            [MAGIC, "2", length, origin] => {
                if let Ok(length) = length.parse() {
                    body.end = body.end.min(body.start.saturating_add(length));
                    file.seek(SeekFrom::Start(body.end))?;
                    ending = serde_json::from_reader(BufReader::new(&file)).unwrap_or_default();
                }
                serde_json::from_str(origin).context("its first line is damaged")?
            }
            [MAGIC, version, ..] if !["1", "2"].contains(&version) => {
                bail!("format version {version} needs a newer tokcut")
            }
            _ => bail!("not saved output, or damaged"),
        };
        let id = folder::id(path).unwrap_or_default().into();
        let age = file.metadata()?.modified()?.elapsed().unwrap_or_default();
        Ok(Self { id, origin, ending, age, file, body })
    }

    /// The command's bytes as they came, less any gap.
    pub(crate) fn bytes(&self) -> io::Result<impl BufRead> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start(self.body.start))?;
        Ok(BufReader::with_capacity(64 << 10, file.take(self.body.end - self.body.start)))
    }

    /// Visits the output in order, and returns how many whole lines it has.
    pub(crate) fn visit(
        &self,
        mut visit: impl FnMut(Passage) -> io::Result<()>,
    ) -> io::Result<usize> {
        let mut bytes = self.bytes()?;
        let mut number = 0;
        if let Some(gap) = self.ending.gap {
            number = self.settle(bytes.by_ref().take(gap.after), number, &mut visit)?;
            visit(Passage::Gap(number..number + gap.lines))?;
            number += gap.lines;
        }
        self.settle(bytes, number, &mut visit)
    }

    fn settle(
        &self,
        mut bytes: impl BufRead,
        mut number: usize,
        visit: &mut impl FnMut(Passage) -> io::Result<()>,
    ) -> io::Result<usize> {
        let mut screen = Screen::new(self.origin.mode);
        loop {
            let part = bytes.fill_buf()?;
            let length = part.len();
            if length == 0 {
                screen.finish()
            } else {
                screen.feed(part)
            }
            bytes.consume(length);
            for line in screen.lines() {
                let ended = line.ended;
                visit(Passage::Line(number, line))?;
                number += usize::from(ended);
            }
            if length == 0 {
                return Ok(number);
            }
        }
    }
}
