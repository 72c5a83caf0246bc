//! A running command's output, kept so that `tokcut raw` can give it back.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, mem};

use smart_default::SmartDefault;

use super::folder;
use super::saved::{self, Ending, Gap, Provenance};
use crate::engine::Recall;
use crate::sys::os::{self, PositionedIo};
use crate::sys::{programs, settings, shell};
use crate::text::credentials::Masker;

/// This much stays off the disk until a marker names it.
const MAX_MEMORY_BYTES: usize = 256 << 10;
/// Of an output that is too long to save whole, this much of the end is saved, or a quarter of
/// the limit if that is less.
const MAX_TAIL_BYTES: u64 = 1 << 20;

#[derive(SmartDefault)]
pub(crate) struct Spool {
    #[default(Place::Nowhere(String::new()))]
    place: Place,
    /// All output comes through it, so no file ever holds a credential.
    masker: Masker,
    /// Where the start of the output lies in the file.
    head: Range<u64>,
    max_head_bytes: u64,
    limits: settings::RecallLimits,
    /// The newest of the bytes that came after the head.
    tail: VecDeque<u8>,
    max_tail_bytes: usize,
    /// What fell out between the two.
    gap: Gap,
    ending: Ending,
    /// Why the file stops short of the output, if it does.
    failure: Option<String>,
}

/// Each holds a header, then the head.
enum Place {
    Memory(Vec<u8>),
    /// A file with no name, which goes with this process however that ends.
    Unnamed(File),
    Named(File, PathBuf),
    /// With the reason.
    Nowhere(String),
}

impl Spool {
    /// Why nothing can be saved, if that is known before the command starts.
    pub(crate) fn obstacle(limits: settings::RecallLimits) -> Option<String> {
        if !limits.enabled || limits.run_mb.min(limits.total_mb) == 0 {
            return Some("recall is off".into());
        }
        folder::check_writable().err().as_ref().map(cause)
    }

    /// Only for a run with no [`obstacle`](Self::obstacle).
    pub(crate) fn new(limits: settings::RecallLimits, origin: &Provenance) -> Self {
        let header = saved::header(origin);
        let head = header.len() as u64..header.len() as u64;
        let mut spool = Self { head, place: Place::Memory(header), limits, ..Self::default() };
        spool.limit_to(limits.run_mb.min(limits.total_mb));
        spool
    }

    fn limit_to(&mut self, megabytes: u32) {
        let max_bytes = u64::from(megabytes) << 20;
        self.max_tail_bytes = MAX_TAIL_BYTES.min(max_bytes / 4) as usize;
        self.max_head_bytes = max_bytes - self.max_tail_bytes as u64;
    }

    /// One that saves nothing. Markers give the reason.
    pub(crate) fn off(reason: &str) -> Self {
        Self { place: Place::Nowhere(reason.into()), ..Self::default() }
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) {
        if self.is_taking() {
            let masked = self.masker.feed(bytes);
            self.store(&masked);
        }
    }

    fn store_last_line(&mut self) {
        let masked = self.masker.finish();
        if self.is_taking() && !masked.is_empty() {
            self.store(&masked);
        }
    }

    fn store(&mut self, bytes: &[u8]) {
        let room = self.max_head_bytes.saturating_sub(self.head.end - self.head.start);
        let (head, tail) = bytes.split_at(room.min(bytes.len() as u64) as usize);
        self.write_head(head);
        for part in tail.chunks(self.max_tail_bytes) {
            self.trim_tail((self.tail.len() + part.len()).saturating_sub(self.max_tail_bytes));
            self.tail.reserve_exact(self.max_tail_bytes - self.tail.len());
            self.tail.extend(part);
        }
    }

    /// Says that the command goes on printing, and that no more of it is saved.
    pub(crate) fn stop(&mut self, reason: &str) {
        self.store_last_line();
        self.failure.get_or_insert_with(|| reason.into());
    }

    fn write_head(&mut self, bytes: &[u8]) {
        match &mut self.place {
            Place::Memory(held) => held.extend_from_slice(bytes),
            Place::Unnamed(file) | Place::Named(file, _) => {
                if let Err(error) = file.write_all_at(bytes, self.head.end) {
                    self.failure = Some(cause(&error));
                    let _ = file.set_len(self.head.end);
                    return;
                }
            }
            Place::Nowhere(_) => return,
        }
        self.head.end += bytes.len() as u64;
        if let Place::Memory(held) = &self.place
            && held.len() > MAX_MEMORY_BYTES
        {
            let mut is_full = false;
            let unnamed = folder::in_first_usable(|folder| {
                is_full = folder::is_full(folder, self.limits);
                let mut file = tempfile::tempfile_in(folder)?;
                file.set_permissions(os::permissions(0o600))?;
                file.write_all(held)?;
                Ok(Place::Unnamed(file))
            });
            self.place = unnamed.unwrap_or_else(|error| Place::Nowhere(cause(&error)));
            // Markers have just named the other files, so this one has to give way.
            if is_full {
                self.limit_to(1);
            }
        }
    }

    /// Moves the oldest bytes of the tail into the gap.
    fn trim_tail(&mut self, count: usize) {
        let (front, back) = self.tail.as_slices();
        let in_front = count.min(front.len());
        for part in [&front[..in_front], &back[..count - in_front]] {
            self.gap.lines += memchr::memchr_iter(b'\n', part).count();
        }
        self.gap.bytes += count as u64;
        self.tail.drain(..count);
    }

    /// A file at `path` with the header and the head.
    fn create(&self, path: &Path) -> io::Result<File> {
        match &self.place {
            Place::Memory(held) => folder::create(path, |file| file.write_all(held)),
            Place::Unnamed(held) | Place::Named(held, _) => {
                if os::link(held, path).is_ok() {
                    return held.try_clone();
                }
                folder::create(path, |file| {
                    let mut held = held;
                    held.rewind()?;
                    io::copy(&mut held, file).map(drop)
                })
            }
            Place::Nowhere(reason) => Err(io::Error::other(reason.clone())),
        }
    }

    /// Writes the tail and the ending after the head.
    fn complete(&self, file: &File) -> io::Result<()> {
        let body = self.head.start..self.head.end + self.tail.len() as u64;
        // A draft of the last line, or an earlier tail, may follow the head.
        if !matches!(self.place, Place::Memory(_)) {
            file.set_len(self.head.end)?;
        }
        let (front, back) = self.tail.as_slices();
        file.write_all_at(front, self.head.end)?;
        file.write_all_at(back, self.head.end + front.len() as u64)?;
        saved::write_ending(file, body, &self.ending)
    }

    /// Brings a named file up to date with the tail.
    fn update(&mut self) {
        if self.gap.bytes > 0 {
            // What follows the gap starts with a whole line.
            let newline = self.tail.iter().position(|&byte| byte == b'\n');
            self.trim_tail(newline.map_or(0, |at| at + 1) % self.tail.len().max(1));
            self.ending.gap = Some(Gap { after: self.head.end - self.head.start, ..self.gap });
        }
        if let Place::Named(file, _) = &self.place
            && let Err(error) = self.complete(file)
        {
            self.failure.get_or_insert_with(|| cause(&error));
        }
    }

    /// Notes how the command ended, and returns the id if a marker has named the output.
    pub(crate) fn close(
        &mut self,
        status: Option<i32>,
        left_out: Option<Vec<Range<u64>>>,
    ) -> Option<String> {
        self.store_last_line();
        self.ending = Ending { status, left_out, ..mem::take(&mut self.ending) };
        self.update();
        let Place::Named(_, path) = &self.place else { return None };
        folder::id(path).map(String::from)
    }

    /// Makes the closed output readable at `path` too, if it is saved at all.
    pub(super) fn copy_to(&self, path: &Path) -> io::Result<()> {
        match &self.place {
            Place::Named(_, named) => os::symlink(named, path),
            Place::Nowhere(_) => Ok(()),
            // Part of an output, with no marker to say so, would pass for all of it.
            _ if self.failure.is_some() => Ok(()),
            _ => self.complete(&self.create(path)?).inspect_err(|_| _ = fs::remove_file(path)),
        }
    }

    pub(super) fn is_saving(&self) -> bool {
        !matches!(self.place, Place::Nowhere(_))
    }

    fn is_taking(&self) -> bool {
        self.is_saving() && self.failure.is_none()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.head.is_empty()
    }
}

impl Recall for Spool {
    fn save(&mut self) -> String {
        if matches!(self.place, Place::Memory(_) | Place::Unnamed(_)) {
            let name = |folder: &Path| folder::with_new_id(folder, |path| self.create(path));
            self.place = match folder::in_first_usable(name) {
                Ok((file, path)) => Place::Named(file, path),
                Err(error) => Place::Nowhere(cause(&error)),
            };
        }
        // The command may be killed, with tokcut, before the spool is closed.
        if !self.tail.is_empty() {
            self.update();
        } else if let Place::Named(file, _) = &self.place {
            let _ = file.write_all_at(&self.masker.draft(), self.head.end);
        }
        let id = match &self.place {
            Place::Named(_, path) if path.exists() => {
                folder::id(path).unwrap_or_default().to_owned()
            }
            Place::Nowhere(reason) => return format!("not saved, {reason}"),
            _ => return "not saved, its file was removed".into(),
        };
        let megabytes = (self.max_head_bytes + self.max_tail_bytes as u64) >> 20;
        let shortfall = match &self.failure {
            Some(cause) => format!(" (only the start saved, {cause})"),
            None if self.gap.bytes > 0 => format!(" (only {megabytes} MB saved, start and end)"),
            None => String::new(),
        };
        format!("{} raw {id}{shortfall}", *OWN_NAME)
    }

    fn length(&mut self) -> usize {
        match &self.place {
            Place::Nowhere(reason) => "not saved, ".len() + reason.len(),
            _ => OWN_NAME.len() + " raw ".len() + folder::ID_LENGTH,
        }
    }
}

/// For output that is replayed. Its markers are as long as real ones, and name no saved output.
pub(crate) struct NotSaved;

impl Recall for NotSaved {
    fn save(&mut self) -> String {
        format!("tokcut raw {}", "0".repeat(folder::ID_LENGTH))
    }

    fn length(&mut self) -> usize {
        self.save().len()
    }
}

fn cause(error: &io::Error) -> String {
    error.get_ref().map_or_else(|| error.kind().to_string(), ToString::to_string)
}

/// `tokcut` if PATH leads to this program, so that the marker's command works as printed.
static OWN_NAME: LazyLock<String> = LazyLock::new(|| {
    let own = env::current_exe().ok().filter(|own| !programs::is_plain_tokcut(own));
    own.as_deref().and_then(Path::to_str).map_or("tokcut".into(), shell::quote)
});
