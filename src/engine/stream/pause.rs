//! What is printed while the command still runs.
//!
//! As a rule, only a sign of life in brackets, so that a slow run ends with the report of a fast
//! one. Held text is printed early where the reader cannot wait, or where a sign would make the
//! output longer than the original. That ends a *part*: no line of it is looked at again.

use std::time::Duration;

use super::open_line::is_prompt;
use super::{Compactor, Recall, close, life};
use crate::engine::account::marker;
use crate::engine::report::Outcome;
use crate::engine::stage::{Hold, RunState};

/// Why something may be printed now. Time enters the engine in no other way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pause {
    /// Output keeps coming, but some has been held for a while.
    Busy,
    /// The command has just gone quiet.
    Quiet,
    /// As `Busy`, for some seconds.
    LongBusy,
    /// As `Quiet`, for about a second.
    LongQuiet,
    /// It has been quiet for so long that it may hang.
    Stalled,
    /// It has been quiet for so long that it may be a watcher, waiting for its next round.
    Idle,
    /// It was sent a signal, and may be killed at any moment.
    Signalled,
}

impl Pause {
    pub(super) fn is_quiet(self) -> bool {
        !matches!(self, Self::Busy | Self::LongBusy)
    }
}

/// Most commands have ended by now. One that has not may be a server, whose later errors must
/// show, so from here on it may print another budget in every `LONG_RUN_GROWTH`.
const LONG_RUN: Duration = Duration::from_secs(60);
const LONG_RUN_GROWTH: Duration = Duration::from_secs(20 * 60);
/// A kill that cannot be caught loses what is held. Less than this is not worth a line that says
/// where it is saved.
const WORTH_SAVING: usize = 1000;

/// What the end of a run gets however much went before, since the verdict is there.
pub(super) fn kept_for_the_end(budget: usize) -> usize {
    budget / 8 * 3
}

impl Compactor {
    /// Makes ready what may be printed at this pause, `elapsed` after the command started.
    pub(crate) fn release(&mut self, pause: Pause, elapsed: Duration, recall: &mut dyn Recall) {
        self.sniff();
        if self.binary.is_some() {
            return;
        }
        if pause >= Pause::Stalled {
            self.screen.settle_all()
        } else {
            self.screen.settle_still()
        }
        self.take_lines();
        let budget = self.setup.budget;
        let rounds = elapsed.saturating_sub(LONG_RUN).div_duration_f32(LONG_RUN_GROWTH);
        let growth = (budget as f32 * rounds) as usize;
        let limit = (budget - kept_for_the_end(budget)).saturating_add(growth);
        let room = limit.saturating_sub(self.tally.printed.bytes);

        let left = budget.saturating_sub(self.tally.printed.bytes);
        if self.setup.report_budget.is_some() && self.report.held_bytes() <= left {
            // While the reader can be shown all of it, it gets neither a cut nor a sign.
            let has_waited = pause >= Pause::LongBusy && self.report.held_bytes() <= room;
            if has_waited || pause >= Pause::Stalled || self.cannot_wait(pause, room) {
                self.end_part(left, pause, recall);
            }
        } else if pause == Pause::Signalled {
            // The last words of a command that handles the signal get the rest.
            self.end_part(room.max(budget / 8) + budget / 4, pause, recall);
            self.was_signalled = true;
        } else if self.cannot_wait(pause, room) || !self.give_sign(pause, growth, room, recall) {
            self.end_part(if budget == usize::MAX { budget } else { room }, pause, recall);
        }
        if pause >= Pause::LongBusy && self.announced.is_empty() {
            self.announce(self.staged.account.closed_cut(), recall);
        }
        if self.is_caught_up() {
            let may_be_news = self.is_log() && room > 0;
            let shown = self.open_line.offer(self.screen.open_line(), pause, may_be_news);
            self.print(&shown);
        }
    }

    /// Whether a program's own text is being printed, and not a tool's report, which ends by itself.
    fn is_log(&self) -> bool {
        let may_be = self.setup.is_free_text || self.pipeline.guess().is_some();
        may_be && !self.pipeline.is_running() && !self.report.has_failures()
    }

    fn cannot_wait(&self, pause: Pause, room: usize) -> bool {
        let would_split = pause <= Pause::Quiet && self.pipeline.holds() > Hold::Nothing;
        if self.setup.budget == usize::MAX {
            return !would_split;
        }
        // A server's first lines. More would be missed in the report of a long script.
        let start = self.setup.report_budget.unwrap_or(self.setup.budget) / 4;
        let is_start = self.tally.baseline.bytes <= start && self.is_log();
        let asks = pause >= Pause::LongQuiet && is_prompt(&self.screen.open_line());
        let is_between_rounds = pause == Pause::Idle && !self.pipeline.is_running();
        (is_start && !would_split) || ((asks || is_between_rounds) && room > self.setup.budget / 16)
    }

    /// Prints any sign of life that is due. False if the held text itself should be printed.
    fn give_sign(
        &mut self,
        pause: Pause,
        growth: usize,
        room: usize,
        recall: &mut dyn Recall,
    ) -> bool {
        if self.is_caught_up() {
            return true;
        }
        let (is_log, open_line) = (self.is_log(), self.screen.open_line());
        let mut sign = self.life.sign(pause, is_log, &open_line);
        let held = self.part_bytes.saturating_sub(self.staged.removed_bytes);
        let has_cut =
            self.staged.removed_bytes > self.staged.noise_bytes || self.pipeline.guess().is_some();
        let marker = if has_cut { close::marker_length(recall) } else { 0 };
        // A sign is paid for by what has been left out, or is sure to be. Half of that is kept for
        // the words that stages add, or the end would have to cut what the reader needs.
        let spare = match self.report.is_over_budget() {
            true => usize::MAX,
            false => (self.staged.removed_bytes / 2).saturating_sub(self.life.printed + marker),
        };
        if sign.len() > spare && held <= room {
            return false;
        }
        let is_much_held = self.part_bytes.saturating_sub(self.staged.noise_bytes) >= WORTH_SAVING;
        if pause >= Pause::LongBusy && is_much_held && !self.has_given_id {
            let outline = if is_log && sign.is_empty() { self.life.outline() } else { Vec::new() };
            self.has_given_id = spare >= sign.len() + outline.len() + close::marker_length(recall);
            if self.has_given_id {
                let lines = self.staged.account.line_count();
                sign.extend(
                    outline.into_iter().chain(marker::so_far(lines, &recall.save()).bytes()),
                );
            }
        }
        if self.life.printed + sign.len() <= life::share(self.setup.budget) + growth {
            self.life.printed += sign.len();
            self.print_lines(sign);
        }
        true
    }

    fn end_part(&mut self, room: usize, pause: Pause, recall: &mut dyn Recall) {
        self.run_stages(|pipeline, run, out| {
            pipeline.flush(&RunState { is_unfinished: true, ..run }, out);
        });
        // Lines that have paid for a sign cannot all come back as well.
        let has_room = self.life.printed == 0 || pause == Pause::Signalled;
        let last = if pause >= Pause::Stalled { self.restore(has_room) } else { Vec::new() };
        if pause < Pause::Stalled && self.report.held_bytes() + self.screen.open_line().len() == 0 {
            return;
        }
        let outcome = if pause == Pause::Signalled { Outcome::Failed } else { Outcome::Unknown };
        self.close(room, outcome, last, false, recall);
        if pause >= Pause::Stalled {
            self.announce(self.staged.account.closed_cut(), recall);
        }
    }
}
