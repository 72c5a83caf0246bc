//! One stream's compactor. If its filter fails, the stream goes on unfiltered.
//!
//! No other file outside the engine drives a [`Compactor`].

use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use anyhow::Result;

use crate::engine::account::explain::Trace;
use crate::engine::account::marker::{self, Cut};
use crate::engine::{Compactor, Pause, Recall, Setup, Tally};
use crate::store::NotSaved;
use crate::sys;

/// How much unreleased input is kept to be printed if the filter fails. The spool has the rest.
const FALLBACK_BYTES: usize = 128 << 10;

/// Compacts a whole output at once. Its markers name an id that nothing is saved under.
pub(super) fn replay(setup: Setup, output: &[u8], status: Option<i32>) -> Result<(Vec<u8>, Tally)> {
    let mut compactor = Compactor::new(setup)?;
    compactor.feed(output);
    compactor.finish(status, &mut NotSaved);
    Ok((compactor.take_ready(), compactor.into_tally()))
}

pub(super) fn trace(setup: Setup, output: &[u8], status: Option<i32>) -> Result<Trace> {
    Ok(Compactor::new(setup)?.trace(output, status, &mut NotSaved))
}

#[derive(Default)]
pub(super) struct Channel {
    /// `None` when bytes pass as they are.
    filtering: Option<Filtering>,
    ready: Vec<u8>,
    fed_bytes: usize,
    printed_bytes: usize,
    tally: Option<Tally>,
}

struct Filtering {
    compactor: Compactor,
    unreleased: Vec<u8>,
    /// Some of the unreleased input is no longer held.
    overflowed: bool,
}

impl Channel {
    pub(super) fn new(setup: Setup) -> Self {
        match panic::catch_unwind(AssertUnwindSafe(|| Compactor::new(setup))) {
            Ok(Ok(compactor)) => return Self::with(compactor),
            Ok(Err(error)) => sys::warn(format_args!("{error:#}; the output is not filtered")),
            Err(_) => {}
        }
        Self::default()
    }

    fn with(compactor: Compactor) -> Self {
        let filtering = Filtering { compactor, unreleased: Vec::new(), overflowed: false };
        Self { filtering: Some(filtering), ..Self::default() }
    }

    pub(super) fn feed(&mut self, bytes: &[u8], recall: &mut dyn Recall) {
        let Some(filtering) = &mut self.filtering else {
            return self.ready.extend_from_slice(bytes);
        };
        self.fed_bytes += bytes.len();
        if filtering.unreleased.len() > FALLBACK_BYTES {
            filtering.unreleased.drain(..filtering.unreleased.len() - FALLBACK_BYTES / 4);
            filtering.overflowed = true;
        }
        filtering.unreleased.extend_from_slice(bytes);
        let is_binary = self.guarded(recall, |filtering, _| {
            filtering.compactor.feed(bytes);
            filtering.compactor.is_binary()
        });
        if is_binary == Some(true) {
            self.finish(None, recall);
        }
    }

    pub(super) fn release(&mut self, pause: Pause, elapsed: Duration, recall: &mut dyn Recall) {
        let is_binary = self.guarded(recall, |filtering, recall| {
            filtering.compactor.release(pause, elapsed, recall);
            if filtering.compactor.is_caught_up() {
                filtering.unreleased.clear();
                filtering.overflowed = false;
            }
            filtering.compactor.is_binary()
        });
        if is_binary == Some(true) {
            self.finish(None, recall);
        }
    }

    /// Releases everything. What is fed after this passes as it is.
    pub(super) fn finish(&mut self, status: Option<i32>, recall: &mut dyn Recall) {
        self.guarded(recall, |filtering, recall| filtering.compactor.finish(status, recall));
        if let Some(filtering) = self.filtering.take() {
            self.tally = Some(filtering.compactor.into_tally());
        }
    }

    /// Does a little work ahead of the first output. False once there is none left.
    pub(super) fn prepare(&mut self, recall: &mut dyn Recall) -> bool {
        self.guarded(recall, |filtering, _| filtering.compactor.prepare()) == Some(true)
    }

    /// Lowers the bound on all that this channel prints.
    pub(super) fn shrink_budget(&mut self, bytes: usize) {
        if let Some(filtering) = &mut self.filtering {
            filtering.compactor.shrink_budget(bytes);
        }
    }

    /// `None` if nothing is being filtered, or if the work panicked.
    fn guarded<T>(
        &mut self,
        recall: &mut dyn Recall,
        work: impl FnOnce(&mut Filtering, &mut dyn Recall) -> T,
    ) -> Option<T> {
        let filtering = self.filtering.as_mut()?;
        let before = self.ready.len();
        // A compactor that has panicked is never used again, so its state does not matter.
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| work(filtering, recall))).ok();
        if outcome.is_some() {
            self.ready.append(&mut filtering.compactor.take_ready());
        } else if let Some(mut failed) = self.filtering.take() {
            if failed.overflowed || failed.compactor.has_unannounced_cuts() {
                self.ready.extend(marker::line(Cut::default(), &recall.save()).bytes());
            }
            self.ready.append(&mut failed.unreleased);
        }
        self.printed_bytes += self.ready.len() - before;
        outcome
    }

    pub(super) fn is_filtering(&self) -> bool {
        self.filtering.is_some()
    }

    /// The size of the input that was filtered.
    pub(super) fn fed_bytes(&self) -> usize {
        self.fed_bytes
    }

    /// The size of what filtering has made of it so far.
    pub(super) fn printed_bytes(&self) -> usize {
        self.printed_bytes
    }

    pub(super) fn take_ready(&mut self) -> Vec<u8> {
        mem::take(&mut self.ready)
    }

    /// `None` if the stream was never filtered, or if its filter failed.
    pub(super) fn into_tally(self) -> Option<Tally> {
        self.tally
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_a_filter_falls_back_to_the_raw_output() {
        let mut channel = Channel::with(Compactor::panicking_at("boom"));
        channel.feed(b"one\n", &mut NotSaved);
        channel.release(Pause::Quiet, Duration::ZERO, &mut NotSaved);
        channel.feed(b"two\nboom\n", &mut NotSaved);
        channel.release(Pause::Quiet, Duration::ZERO, &mut NotSaved);
        channel.feed(b"\x1b[1mthree\n", &mut NotSaved);
        channel.finish(Some(0), &mut NotSaved);
        assert_eq!(channel.take_ready(), b"one\ntwo\nboom\n\x1b[1mthree\n");
    }
}
