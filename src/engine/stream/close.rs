//! The end of a run or of a part: its report or its plain text, its last lines and the marker.

use std::mem;

use bstr::ByteSlice;

use super::{Compactor, Recall, Setup, last_lines, life, pause};
use crate::engine::account::marker::{self, Cut};
use crate::engine::report::Outcome;
use crate::engine::stage::RunState;
use crate::engine::{Results, Tally};
use crate::text::clip::WORTH_A_MARKER;

/// A cut must save this much more than its marker costs, or it is not made.
const MIN_GAIN: usize = 8;
/// What `timeout` exits with.
const TIMED_OUT: i32 = 124;

impl Compactor {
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

        if !is_unfinished
            && !self.was_signalled
            && let Some(uncut) = self.without_its_one_cut(status)
        {
            return *self = uncut;
        }

        let outcome = match status {
            None => Outcome::Unknown,
            Some(0) => Outcome::Succeeded,
            Some(_) => Outcome::Failed,
        };
        // Silence would read as "it printed nothing".
        let is_silent =
            self.tally.printed.bytes == self.life.printed && self.report.held_bytes() == 0;
        let is_unexplained = outcome == Outcome::Failed
            && self.last_lines.are_hidden()
            && (is_silent || !self.report.has_explanation());
        let last = match is_unfinished || is_unexplained {
            true => self.restore(true),
            false if is_silent => self.restore(false),
            false => Vec::new(),
        };
        let budget = self.setup.budget;
        let least = if self.was_signalled { budget / 8 } else { pause::kept_for_the_end(budget) };
        let room = budget.saturating_sub(self.tally.printed.bytes).max(least);
        self.close(room, outcome, last, true, recall);
        if !is_unfinished && !self.was_signalled {
            self.compare_with_last_run(recall);
        }
        self.announce(self.staged.account.closed_cut(), recall);
        if self.ends_with_newline {
            self.end_open_line();
        }
        self.tally.cut = self.staged.account.closed_cut();
        let left_out = self.staged.account.left_out().into_iter();
        self.tally.left_out = left_out.map(|lines| self.screen.unpaused(lines)).collect();
        self.ready.extend(self.binary.as_mut().map(mem::take).unwrap_or_default());
    }

    /// The whole run once more with nothing cut, if all that it cut is a line too short to be worth a marker.
    fn without_its_one_cut(&self, status: Option<i32>) -> Option<Self> {
        let account = &self.staged.account;
        let cut = account.total_cut_less(self.report.held_lines());
        if !self.setup.may_cut || cut.lines != 1 || self.tally.printed.bytes > self.life.printed {
            return None;
        }
        let is_all = |plain: &&Vec<u8>| plain.lines().count() as u64 == account.line_count();
        let plain = self.plain.as_ref().filter(is_all)?;
        let mut uncut = Self::new(Setup { may_cut: false, ..self.setup.clone() }).ok()?;
        uncut.staged.account.trace = account.trace.as_ref().map(|_| Box::default());
        uncut.tally.printed = self.tally.printed.clone();
        uncut.life.printed = self.life.printed;
        uncut.feed(plain);
        uncut.finish(status, &mut "");
        let costs_little = uncut.ready.len() <= self.report.held_bytes() + WORTH_A_MARKER + 1;
        uncut.ready.splice(..0, self.ready.iter().copied());
        (costs_little && uncut.tally.cut.is_empty()).then_some(uncut)
    }

    fn compare_with_last_run(&mut self, recall: &mut dyn Recall) {
        let Some(names) = self.report.failed_names() else { return };
        self.tally.results = Results::of(self.staged.totals, names);
        let both = self.tally.results.as_ref().zip(self.setup.last_run.as_deref());
        let knows_flags = !self.staged.has_guessed_totals;
        let Some(line) = both.and_then(|(now, last)| now.since(last, names, knows_flags)) else {
            return;
        };
        let marker = if self.has_unannounced_cuts() { marker_length(recall) } else { 0 };
        let Tally { printed, baseline, .. } = &self.tally;
        let fits = printed.bytes + line.len() + marker <= baseline.bytes.min(self.setup.budget);
        if fits && !printed.ends_mid_line {
            self.print(&line);
        }
    }

    /// The last line that a filter removed or, to show where a run stopped, the last few.
    pub(super) fn restore(&mut self, few: bool) -> Vec<u8> {
        let count = if few { last_lines::MAX_LINES } else { 1 };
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

    /// Prints what is held within `room`, then `last`, and so decides the fate of every line so
    /// far. Room for a marker is always left, so that the whole is never longer than the input.
    pub(super) fn close(
        &mut self,
        room: usize,
        outcome: Outcome,
        last: Vec<u8>,
        is_end: bool,
        recall: &mut dyn Recall,
    ) {
        let unspent = self.tally.baseline.bytes.saturating_sub(self.tally.printed.bytes);
        let plain = self.plain.replace(Vec::new()).filter(|plain| {
            plain.len() <= room.min(unspent) && plain.lines().nth(self.setup.max_lines).is_none()
        });
        // Output must not exceed input. If the original cannot stand in, the input's size is the limit.
        let room = if plain.is_some() { room } else { room.min(unspent) };
        let account = &mut self.staged.account;
        let mut owed = |cut: Cut| if cut == self.announced { 0 } else { marker_length(recall) };
        let beside_whole = last.len() + owed(account.total_cut_less(self.report.held_lines()));
        let beside_report = last.len() + owed(Cut { lines: u64::MAX, bytes: 0 });
        let for_signs = if self.setup.may_cut { life::share(self.report.budget()) } else { 0 };
        let ceiling = self.setup.report_budget.filter(|_| self.setup.may_cut);
        let report_room = room.min(self.report.budget() - for_signs).min(ceiling.unwrap_or(room));
        let mut text = self.report.release(
            room.checked_sub(beside_whole),
            report_room.saturating_sub(beside_report),
            outcome,
            account,
        );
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
        (self.part_bytes, self.staged.removed_bytes, self.staged.noise_bytes) = (0, 0, 0);
        if !self.last_lines.are_hidden() {
            self.life.note_shown();
        }
        self.print_lines(text);
    }

    pub(super) fn announce(&mut self, cut: Cut, recall: &mut dyn Recall) {
        if cut.is_empty() || mem::replace(&mut self.announced, cut) == cut {
            return;
        }
        self.end_open_line();
        let line_end = if self.tally.printed.ends_mid_line { "\n" } else { "" };
        self.print((line_end.to_owned() + &marker::line(cut, &recall.save())).as_bytes());
    }
}

pub(super) fn marker_length(recall: &mut dyn Recall) -> usize {
    recall.length() + marker::MAX_WORDING
}
