//! What is printed at a pause and at the end: compact or plain text, last lines and the marker.

use std::mem;
use std::time::Duration;

use bstr::ByteSlice;

use super::last_lines;
use super::live::{Pause, Shares};
use super::open_line::is_prompt;
use super::{Compactor, Recall};
use crate::engine::account::marker::{self, Cut};
use crate::engine::report::Outcome;
use crate::engine::stage::{Hold, RunState};

/// A cut must save this much more than its marker costs, or it is not made.
const MIN_GAIN: usize = 8;
/// What `timeout` exits with.
const TIMED_OUT: i32 = 124;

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
        if pause <= Pause::Quiet && self.pipeline.holds() > Hold::Nothing {
            return;
        }
        self.run_stages(|pipeline, run, out| {
            pipeline.flush(&RunState { is_unfinished: true, ..run }, out);
        });

        let shares = Shares::of(self.setup.budget, self.setup.purpose, elapsed);
        let has_room = self.tally.printed.bytes < shares.news_alone;
        let last = self.lines_to_restore(pause, has_room);
        let is_cut = if pause == Pause::Signalled {
            let reserve = Shares::for_the_end(self.setup.budget, true);
            let allowance = self.final_allowance().saturating_sub(reserve).max(reserve);
            self.was_signalled = true;
            self.close(allowance, Outcome::Failed, last, false, recall);
            true
        } else {
            self.spend_live(pause, &shares, last, recall)
        };
        // Once a marker has given the id, more of them would only spend the budget.
        let is_due = match pause {
            Pause::Signalled => true,
            Pause::Stalled if has_room => true,
            _ => pause >= Pause::LongBusy && self.announced.is_empty(),
        };
        if is_due {
            let account = &self.staged.account;
            self.announce(if is_cut { account.total_cut() } else { account.closed_cut() }, recall);
        }
        let line = self.screen.open_line();
        let is_news = self.pipeline.guess().is_some_and(|guess| guess.pipeline().is_none());
        let shown = self.open_line.offer(line, pause, is_news && has_room);
        self.print(&shown);
    }

    /// The last dropped lines, for a run that may hang. One is enough after the first stall.
    fn lines_to_restore(&mut self, pause: Pause, has_room: bool) -> Vec<u8> {
        self.stalls += usize::from(pause == Pause::Stalled);
        match pause {
            Pause::Signalled => self.restore(last_lines::MAX_LINES),
            Pause::Stalled if self.stalls == 1 => self.restore(last_lines::MAX_LINES),
            Pause::Stalled if has_room => self.restore(1),
            _ => Vec::new(),
        }
    }

    fn restore(&mut self, count: usize) -> Vec<u8> {
        let mut text = Vec::new();
        for (number, line) in self.last_lines.take_hidden(count, self.setup.budget / 4) {
            if let Some(trace) = &mut self.staged.account.trace {
                trace.restore(number);
            }
            self.tells_of_earlier_lines |= number < self.staged.account.first_open_line();
            text.extend(line.into_iter().chain([b'\n']));
        }
        text
    }

    /// Prints everything held, the news in it, or nothing. Says whether the lines that are still
    /// held count as cut, which they do not while the end of the run may yet show them all.
    fn spend_live(
        &mut self,
        pause: Pause,
        shares: &Shares,
        last: Vec<u8>,
        recall: &mut dyn Recall,
    ) -> bool {
        let waits =
            pause == Pause::Stalled || (pause.is_quiet() && is_prompt(&self.screen.open_line()));
        let total = self.tally.printed.bytes.saturating_add(self.budget.held_bytes());
        let prints_all = self.setup.budget == usize::MAX
            || self.budget.held_bytes() == 0
            || (waits && total <= shares.with_news)
            || (!self.budget.has_provisional()
                && (total <= shares.any
                    || (total <= shares.with_news && self.budget.has_news(pause.is_quiet()))));
        if prints_all {
            self.close(usize::MAX, Outcome::Unknown, last, false, recall);
            return false;
        }
        // Two markers may follow: one for this stall, and one at the end.
        let owed = 2 * marker_length(recall) + last.len();
        let limit = shares.news_alone.min(self.tally.baseline.bytes.saturating_sub(owed));
        let room = limit.saturating_sub(self.tally.printed.bytes);
        let mut text = self.budget.preview(room, pause.is_quiet(), waits, &mut self.staged.account);
        if self.tally.printed.bytes + owed <= self.tally.baseline.bytes {
            text.extend(last);
        }
        if !text.is_empty() {
            self.plain = None;
        }
        self.print_lines(text);
        self.plain.is_none() && (waits || total > self.setup.budget)
    }

    /// Ends the stream. `status` is the command's, with 128 + N for a signal, if it is known.
    pub(crate) fn finish(&mut self, status: Option<i32>, recall: &mut dyn Recall) {
        self.sniff();
        self.screen.finish();
        self.take_lines();
        let was_killed =
            status.is_some_and(|status| status == TIMED_OUT || (129..160).contains(&status));
        let (mut is_unfinished, has_ended_well) = (was_killed, status == Some(0));
        self.run_stages(|pipeline, run, out| {
            is_unfinished =
                pipeline.finish(&RunState { is_unfinished, has_ended_well, ..run }, out);
        });

        let outcome = match status {
            None => Outcome::Unknown,
            Some(0) => Outcome::Succeeded,
            Some(_) => Outcome::Failed,
        };
        // Silence would read as "it printed nothing".
        let is_silent = self.tally.printed.bytes == 0 && self.budget.held_bytes() == 0;
        let is_unexplained = outcome == Outcome::Failed
            && self.last_lines.are_hidden()
            && (is_silent || !self.budget.has_explanation());
        let restored =
            if is_unfinished || is_unexplained { last_lines::MAX_LINES } else { is_silent.into() };
        let last = self.restore(restored);
        self.close(self.final_allowance(), outcome, last, true, recall);
        self.announce(self.staged.account.total_cut(), recall);
        if self.ends_with_newline {
            self.end_open_line();
        }
        self.tally.cut = self.staged.account.total_cut();
        self.tally.left_out = self.staged.account.left_out();
        self.ready.extend(self.binary.as_mut().map(mem::take).unwrap_or_default());
    }

    fn final_allowance(&self) -> usize {
        let least = Shares::for_the_end(self.setup.budget, self.was_signalled);
        self.setup.budget.saturating_sub(self.tally.printed.bytes).max(least)
    }

    /// Prints what is held within `allowance`, then `last`, and so decides the fate of every line
    /// so far. Room for a marker is always left, so that the whole is never longer than the input.
    fn close(
        &mut self,
        allowance: usize,
        outcome: Outcome,
        last: Vec<u8>,
        is_end: bool,
        recall: &mut dyn Recall,
    ) {
        let unspent = self.tally.baseline.bytes.saturating_sub(self.tally.printed.bytes);
        let plain = self.plain.replace(Vec::new());
        let plain = plain.filter(|plain| {
            plain.len() <= allowance.min(self.setup.budget)
                && plain.lines().nth(self.setup.max_lines).is_none()
        });
        // The plain text is the way out of growth. Without it, the budget has to be.
        let allowance = if plain.is_some() { allowance } else { allowance.min(unspent) };
        let account = &mut self.staged.account;
        let mut owed = |cut: Cut| if cut == self.announced { 0 } else { marker_length(recall) };
        let cut_if_all_fits = account.total_cut_less(self.budget.held_lines());
        let needed = self.budget.held_bytes() + last.len() + owed(cut_if_all_fits);
        let mut text = if needed <= allowance && self.budget.has_room_for_lines() {
            self.budget.release_all(account)
        } else {
            let room =
                allowance.saturating_sub(last.len() + owed(Cut { lines: u64::MAX, bytes: 0 }));
            self.budget.release_best(room, outcome, account)
        };
        text.extend(last);
        if is_end && !self.ends_with_newline {
            text.pop();
        }
        let length = text.len() + owed(account.total_cut());
        let cuts = !account.open_cut().is_empty();
        // The plain text would also stand in the way of lines that a stall may yet bring back.
        let says_more = mem::take(&mut self.tells_of_earlier_lines)
            || (!is_end && self.last_lines.hides_one_before(account.first_open_line()));
        let gains_little = |plain: &[u8]| !says_more && length + MIN_GAIN > plain.len();
        match plain {
            Some(plain)
                if length > unspent || (cuts && (gains_little(&plain) || !self.setup.may_cut)) =>
            {
                account.close_plain();
                self.last_lines.note_shown(account.line_count());
                text = plain;
            }
            _ => account.close(),
        }
        self.print_lines(text);
    }

    fn announce(&mut self, cut: Cut, recall: &mut dyn Recall) {
        if cut.is_empty() || mem::replace(&mut self.announced, cut) == cut {
            return;
        }
        self.end_open_line();
        let line_end = if self.tally.printed.ends_mid_line { "\n" } else { "" };
        self.print((line_end.to_owned() + &marker::line(cut, &recall.save())).as_bytes());
    }
}

fn marker_length(recall: &mut dyn Recall) -> usize {
    recall.length() + marker::MAX_WORDING
}
