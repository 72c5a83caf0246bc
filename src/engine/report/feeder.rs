//! Feeds the digest. In a flood, a second thread does that while the stages work on the next lines.
//!
//! The digest gets the same entries in the same order either way, and is only read between floods.

use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};
use std::{mem, panic};

use super::digest::Digest;
use super::entry::Entry;
use crate::screen::line_buffer;

/// Waking the thread for less would cost more than it saves.
const BATCH_BYTES: usize = 96 << 10;
const WAITING_BATCHES: usize = 2;
/// Several texts of this length, waiting at once, would take too much memory.
const LONGEST_BATCHED: usize = 256 << 10;

pub(super) struct Feeder {
    /// `None` while the helper has it.
    digest: Option<Box<Digest>>,
    helper: Option<Helper>,
    batch: Batch,
}

struct Helper {
    batches: SyncSender<Batch>,
    thread: JoinHandle<Option<Box<Digest>>>,
}

/// The texts travel in one buffer, since freeing memory on another thread is slow.
#[derive(Default)]
struct Batch {
    texts: Vec<u8>,
    /// Each with the length of its text.
    entries: Vec<(Entry, usize)>,
}

impl Batch {
    fn size(&self) -> usize {
        self.texts.len() + size_of_val(self.entries.as_slice())
    }

    fn feed(self, digest: &mut Digest) {
        let mut texts = self.texts.as_slice();
        for (entry, length) in self.entries {
            let mut text = line_buffer(length);
            text.extend_from_slice(texts.split_off(..length).unwrap_or_default());
            digest.push(Entry { text, ..entry });
        }
    }
}

impl Feeder {
    pub(super) fn new(digest: Digest) -> Self {
        Self { digest: Some(digest.into()), helper: None, batch: Batch::default() }
    }

    pub(super) fn push(&mut self, mut entry: Entry) {
        if entry.text.len() > LONGEST_BATCHED {
            return self.digest().push(entry);
        }
        let text = mem::take(&mut entry.text);
        self.batch.texts.extend_from_slice(&text);
        self.batch.entries.push((entry, text.len()));
        if self.batch.size() >= BATCH_BYTES {
            self.hand_over();
        }
    }

    /// The digest, once it has had every entry.
    pub(super) fn digest(&mut self) -> &mut Digest {
        let mut rest = mem::take(&mut self.batch);
        if let Some(Helper { batches, thread }) = self.helper.take() {
            let _ = batches.send(mem::take(&mut rest));
            drop(batches);
            self.digest = thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
        }
        let digest = self.digest.as_mut().expect("the helper gives it back");
        rest.feed(digest);
        digest
    }

    fn hand_over(&mut self) {
        if self.helper.is_none() {
            self.start_helper();
        }
        // A sandbox may allow no further thread.
        let Some(helper) = &self.helper else {
            self.digest();
            return;
        };
        let next = Batch {
            texts: Vec::with_capacity(BATCH_BYTES),
            entries: Vec::with_capacity(BATCH_BYTES / size_of::<Entry>()),
        };
        if helper.batches.send(mem::replace(&mut self.batch, next)).is_err() {
            // The helper has panicked, and this passes its panic on.
            self.digest();
        }
    }

    fn start_helper(&mut self) {
        let (batches, incoming) = mpsc::sync_channel::<Batch>(WAITING_BATCHES);
        // The digest follows apart, or it would be lost with a thread that cannot start.
        let (lender, lent) = mpsc::sync_channel::<Box<Digest>>(1);
        let work = move || {
            let mut digest = lent.recv().ok()?;
            incoming.into_iter().for_each(|batch| batch.feed(&mut digest));
            Some(digest)
        };
        if let Ok(thread) = thread::Builder::new().spawn(work)
            && let Some(digest) = self.digest.take()
        {
            let _ = lender.send(digest);
            self.helper = Some(Helper { batches, thread });
        }
    }
}
