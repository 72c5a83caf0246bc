//! A progress bar on stderr, drawn only for a terminal and only once the work has proved long.
//!
//! It is not indicatif's, which needs libm: loading that would slow every start of tokcut.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

const WIDTH: u64 = 30;
const REDRAW: Duration = Duration::from_millis(200);

pub(super) struct Progress {
    label: &'static str,
    total: u64,
    done: u64,
    /// `None` when nobody watches.
    next_draw: Option<Instant>,
    drawn: bool,
}

impl Progress {
    pub(super) fn new(label: &'static str, total: u64) -> Self {
        let watched = io::stderr().is_terminal() && std::env::var("TERM").as_deref() != Ok("dumb");
        let next_draw = watched.then(|| Instant::now() + REDRAW);
        Self { label, total: total.max(1), done: 0, next_draw, drawn: false }
    }

    pub(super) fn advance(&mut self, amount: u64) {
        self.done = self.total.min(self.done + amount);
        if self.next_draw.is_some_and(|time| time <= Instant::now()) {
            let bar = "#".repeat((self.done * WIDTH / self.total) as usize);
            let (label, share, width) = (self.label, self.done * 100 / self.total, WIDTH as usize);
            let _ = write!(io::stderr(), "\rReading {label} [{bar:width$}] {share}%");
            (self.next_draw, self.drawn) = (Some(Instant::now() + REDRAW), true);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.drawn {
            let _ = write!(io::stderr(), "\r\x1b[K");
        }
    }
}
