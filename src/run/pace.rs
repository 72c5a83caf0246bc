//! When the engine is told of a pause. What it prints then is its own decision.

use std::time::{Duration, Instant};

use crate::engine::Pause;

const QUIET: Duration = Duration::from_millis(250);
/// A person waits for a prompt.
const QUIET_WHEN_WATCHED: Duration = Duration::from_millis(60);
const BUSY: Duration = Duration::from_millis(800);
/// A long pause is this many short ones.
const LONG: u32 = 4;
const STALLED: Duration = Duration::from_secs(5);
/// After a stall, and again and again: a long run's limits grow, so it may have room later.
const IDLE: Duration = Duration::from_secs(15);

pub(crate) struct Pace {
    quiet: Duration,
    started: Instant,
    last_output: Instant,
    /// The next pause if no more output comes, and how long after the last output.
    next_quiet: Option<(Duration, Pause)>,
    /// While output keeps coming: when the next pause is due, and how many there have been.
    busy: Option<(Instant, u32)>,
}

impl Pace {
    pub(crate) fn new(watched: bool) -> Self {
        let (quiet, now) = (if watched { QUIET_WHEN_WATCHED } else { QUIET }, Instant::now());
        Self { quiet, started: now, last_output: now, next_quiet: None, busy: None }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    pub(crate) fn note_output(&mut self) {
        self.last_output = Instant::now();
        self.next_quiet = Some((self.quiet, Pause::Quiet));
        self.busy.get_or_insert((self.last_output + BUSY, 1));
    }

    /// The next pause, unless more output comes first.
    pub(crate) fn next(&self) -> Option<(Instant, Pause)> {
        let quiet = self.next_quiet.map(|(wait, pause)| (self.last_output + wait, pause));
        let kind =
            |count: u32| if count.is_multiple_of(LONG) { Pause::LongBusy } else { Pause::Busy };
        quiet.into_iter().chain(self.busy.map(|(due, count)| (due, kind(count)))).min()
    }

    /// Whether the command has written just now.
    pub(crate) fn is_flowing(&self) -> bool {
        self.last_output.elapsed() < self.quiet
    }

    pub(crate) fn note_pause(&mut self, pause: Pause) {
        match pause {
            Pause::Busy | Pause::LongBusy => {
                self.busy = self.busy.map(|(_, count)| (Instant::now() + BUSY, count + 1));
            }
            Pause::Quiet => self.next_quiet = Some((self.quiet * LONG, Pause::LongQuiet)),
            Pause::LongQuiet => {
                (self.next_quiet, self.busy) = (Some((STALLED, Pause::Stalled)), None)
            }
            Pause::Stalled | Pause::Idle | Pause::Signalled => {
                let again = self.last_output.elapsed() + IDLE;
                (self.next_quiet, self.busy) = (Some((again, Pause::Idle)), None);
            }
        }
    }
}
