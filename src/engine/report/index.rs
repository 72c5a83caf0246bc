//! Files with a count each: of the lines that did not fit, or of their failures.

use std::mem;

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::language::template::{quote, split_path};

/// When even the names are too many, it names their folders, then those folders' parents.
#[derive(Clone)]
pub(super) struct Index {
    heading: &'static str,
    capacity: usize,
    /// Names are cut after this many slashes.
    depth: usize,
    entries: Vec<(Vec<u8>, usize)>,
    positions: HashMap<Vec<u8>, usize>,
    /// About the length of the rendered text.
    bytes: usize,
}

impl Index {
    pub(super) fn new(heading: &'static str, capacity: usize) -> Self {
        let (entries, positions) = Default::default();
        Self { heading, capacity, depth: usize::MAX, entries, positions, bytes: 0 }
    }

    pub(super) fn add(&mut self, name: &[u8], lines: usize) {
        if lines > 0 {
            self.insert(name, lines);
        }
        while self.bytes > self.capacity && self.depth > 0 {
            self.coarsen();
        }
    }

    fn coarsen(&mut self) {
        let slashes = |name: &[u8]| memchr::memchr_iter(b'/', name).count();
        let deepest = self.entries.iter().map(|(name, _)| slashes(name)).max().unwrap_or(0);
        self.depth = deepest.min(self.depth - 1);
        self.positions.clear();
        self.bytes = 0;
        for (name, lines) in mem::take(&mut self.entries) {
            self.insert(&name, lines);
        }
    }

    pub(super) fn extend(&mut self, other: &Self) {
        for (name, lines) in &other.entries {
            self.add(name, *lines);
        }
    }

    fn insert(&mut self, name: &[u8], lines: usize) {
        let name = match self.depth.checked_sub(1) {
            Some(slash) => {
                memchr::memchr_iter(b'/', name).nth(slash).map_or(name, |end| &name[..=end])
            }
            None => b"./",
        };
        if let Some(&at) = self.positions.get(name) {
            return self.entries[at].1 += lines;
        }
        let (folder, base) = split_path(name);
        let same_folder = self.entries.last().is_some_and(|(last, _)| split_path(last).0 == folder);
        self.bytes += base.len() + 4 + if same_folder { 0 } else { folder.len() };
        self.positions.insert(name.into(), self.entries.len());
        self.entries.push((name.into(), lines));
    }

    /// The most detailed text of at most `room` bytes.
    pub(super) fn render(mut self, room: usize) -> Vec<u8> {
        loop {
            let text = self.text();
            if text.len() <= room {
                return text;
            } else if self.depth == 0 {
                return Vec::new();
            }
            self.coarsen();
        }
    }

    fn text(&self) -> Vec<u8> {
        let mut text = match &self.entries[..] {
            [] => return Vec::new(),
            [(name, count)] => {
                return format!("[{}: {} {count}]\n", self.heading, quote(name).as_bstr()).into();
            }
            _ => format!("[{}:]\n", self.heading).into_bytes(),
        };
        for neighbours in self.entries.chunk_by(|(a, _), (b, _)| split_path(a).0 == split_path(b).0)
        {
            let folder = if neighbours.len() > 1 { split_path(&neighbours[0].0).0 } else { b"" };
            let counted = |(name, lines): &(Vec<u8>, usize)| {
                [&*quote(&name[folder.len()..]), format!(" {lines}").as_bytes()].concat()
            };
            text.push(b' ');
            text.extend(folder);
            text.extend(if folder.is_empty() { &b""[..] } else { b": " });
            text.extend(bstr::join(", ", neighbours.iter().map(counted)));
            text.push(b'\n');
        }
        text
    }
}
