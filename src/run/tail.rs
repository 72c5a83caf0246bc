//! A test run or a build that is piped into `tail`.
//!
//! The last lines are a poor guess at what matters, and tokcut sees all the lines. So it prints the
//! best report of the whole run that fits in the bytes of `tail`'s window, and saves the whole run.

use std::iter;

use super::Plan;
use super::channel::Channel;
use super::recorder::Recorder;
use crate::engine::account::marker::{self, Cut};
use crate::engine::{Recall, Setup, Tally};
use crate::language::Io;
use crate::store::Spool;
use crate::sys::settings::Settings;

/// Less would not hold a verdict, one cause and the marker, so such a window is only compacted.
const LEAST_REPORT: usize = 250;

/// Whether this is `tail` for the last lines or bytes of its input. In that form it prints
/// nothing before the input ends.
pub(super) fn is_plain_tail(words: &[String]) -> bool {
    let is_count = |text: &str| {
        let digits = text.strip_prefix('-').unwrap_or(text);
        digits.parse::<u64>().is_ok_and(|count| count > 0) && !digits.starts_with('+')
    };
    let Some((program, args)) = words.split_first() else { return false };
    let is_window = match args {
        [] => true,
        [flag, count] => ["-n", "-c", "--lines", "--bytes"].contains(&&**flag) && is_count(count),
        [both] => ["-n", "-c", "--lines=", "--bytes=", "-"]
            .iter()
            .any(|flag| both.strip_prefix(flag).is_some_and(is_count)),
        _ => false,
    };
    program.rsplit('/').next() == Some("tail") && is_window
}

pub(crate) struct TailRun {
    whole: Channel,
    window: Channel,
    spool: Spool,
    recorder: Recorder,
    /// How many more lines the whole run has than the window.
    earlier_lines: usize,
}

impl TailRun {
    pub(crate) fn start(plan: &Plan, settings: &Settings) -> Self {
        let recorder = Recorder::new(plan, settings);
        let budget = recorder.allowance(plan).after(None);
        let setup = recorder.complete(Setup { budget, ..plan.setup(Io::Pipe, false) });
        plan.explain(budget, "a pipe, with the whole run that `tail` reads");
        let spool = recorder.spool(&setup);
        let (whole, window) =
            (Channel::new(setup.clone()), Channel::new(Setup { last_run: None, ..setup }));
        Self { whole, window, spool, recorder, earlier_lines: 0 }
    }

    /// What `tail` reads.
    pub(crate) fn feed_whole(&mut self, bytes: &[u8]) {
        self.earlier_lines += memchr::memchr_iter(b'\n', bytes).count();
        self.spool.write(bytes);
        self.whole.feed(bytes, &mut self.spool);
        if !self.whole.is_filtering() {
            self.whole.take_ready();
        }
    }

    /// What `tail` prints. Returns any of it that cannot be compacted and must be written now.
    pub(crate) fn feed_window(&mut self, bytes: &[u8]) -> Vec<u8> {
        let lines = memchr::memchr_iter(b'\n', bytes).count();
        self.earlier_lines = self.earlier_lines.saturating_sub(lines);
        self.window.feed(bytes, &mut self.spool);
        if self.window.is_filtering() { Vec::new() } else { self.window.take_ready() }
    }

    /// Records the run, which ended with `tail`'s status, and returns the text to write.
    pub(crate) fn finish(self, status: i32) -> Vec<u8> {
        let Self { mut whole, mut window, mut spool, recorder, earlier_lines } = self;
        // The command's own status is not known at the end of a pipe.
        if window.fed_bytes() >= LEAST_REPORT {
            whole.shrink_budget(window.fed_bytes());
        }
        let mut finish = |channel: &mut Channel| {
            let was_filtering = channel.is_filtering();
            channel.finish(None, &mut spool);
            (channel.take_ready(), was_filtering)
        };
        let ((whole_text, is_whole_text), (mut text, is_window_text)) =
            (finish(&mut whole), finish(&mut window));
        let whole = whole.into_tally().filter(|_| is_whole_text && is_window_text);
        let tally = window.into_tally().map(|window| match whole {
            Some(whole) if whole_text.len() <= window.baseline.bytes => {
                text = whole_text;
                Tally { baseline: window.baseline, ..whole }
            }
            _ if is_window_text => {
                announce_earlier(earlier_lines as u64, &mut text, window, &mut spool)
            }
            _ => window,
        });
        recorder.record(Some(status).filter(|&status| status != 0), vec![(spool, tally)]);
        text
    }
}

/// Counts the lines before the window as left out. A marker says so if there is room for one, and
/// none names the saved output already.
fn announce_earlier(lines: u64, text: &mut Vec<u8>, mut tally: Tally, spool: &mut Spool) -> Tally {
    if lines == 0 {
        return tally;
    }
    let cut = Cut { lines, bytes: 0 };
    let length = text.len() + marker::line(cut, "").len() + spool.length();
    if tally.cut.is_empty() && length <= tally.baseline.bytes && text.ends_with(b"\n") {
        let marker = marker::line(cut, &spool.save());
        tally.printed.add(marker.as_bytes());
        text.extend(marker.bytes());
    }
    let within = tally.left_out.iter().map(|range| lines + range.start..lines + range.end);
    Tally { left_out: iter::once(0..lines).chain(within).collect(), ..tally }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::shell;

    #[test]
    fn only_a_window_at_the_end_of_the_input_is_plain() {
        for line in
            ["tail", "tail -40", "/bin/tail -n 5", "tail -n5", "tail --lines=5", "tail -c 9"]
        {
            assert!(is_plain_tail(&shell::split(line)), "{line}");
        }
        for line in ["head -5", "tail -n +5", "tail +5", "tail -f", "tail -5 log", "tail -n 0"] {
            assert!(!is_plain_tail(&shell::split(line)), "{line}");
        }
    }
}
