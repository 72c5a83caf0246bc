//! A plan being carried out: output in, compact text out, with recall and the ledger.

use std::time::Instant;

use super::Plan;
use super::allowance::Allowance;
use super::channel::Channel;
use super::pace::Pace;
use super::person::Person;
use super::recorder::Recorder;
use crate::engine::{Pause, Setup};
use crate::language::Io;
use crate::store::Spool;
use crate::sys::settings::Settings;

/// One of the command's outputs. Where the reader gets both as one, all of it is `Stdout`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Stream {
    Stdout,
    Stderr,
}

/// It reads the clock and writes tokcut's own files. Its caller moves the bytes.
pub(crate) struct Run {
    /// By [`Stream`]. Stderr has one only if it is read apart.
    lanes: Vec<Lane>,
    allowance: Allowance,
    pace: Pace,
    status: Option<i32>,
    /// `None` if nothing is stored.
    recorder: Option<Recorder>,
    /// Drives stdout's channel, if a person reads it. A terminal has no other lane.
    person: Option<Person>,
}

struct Lane {
    channel: Channel,
    spool: Spool,
}

impl Run {
    /// Loads the filter. `last` is `Stderr` if that is read apart.
    /// `watched` says that stdout is a terminal.
    pub(crate) fn start(plan: &Plan, settings: &Settings, last: Stream, watched: bool) -> Self {
        let recorder = Recorder::new(plan, settings);
        let person = plan.is_for_person(settings).then(|| Person::new(plan.view.clone()));
        let allowance =
            if person.is_some() { Allowance::UNBOUNDED } else { recorder.allowance(plan) };
        let budget = allowance.after(None);
        plan.explain(budget, if plan.io == Io::Pty { "a PTY" } else { "a pipe" });
        let lane = |io, watched| {
            let setup = recorder.complete(Setup { budget, ..plan.setup(io, watched) });
            Lane { spool: recorder.spool(&setup), channel: Channel::new(setup) }
        };
        let mut lanes = vec![lane(plan.io, watched)];
        if last == Stream::Stderr {
            lanes.push(lane(Io::Pipe, false));
        }
        let pace = Pace::new(watched);
        Self { lanes, allowance, pace, status: None, recorder: Some(recorder), person }
    }

    /// A run that passes every byte on, and stores nothing.
    pub(crate) fn unfiltered(last: Stream) -> Self {
        let lane = |_| Lane { channel: Channel::default(), spool: Spool::off("") };
        Self {
            lanes: (0..=last as usize).map(lane).collect(),
            allowance: Allowance::UNBOUNDED,
            pace: Pace::new(false),
            status: None,
            recorder: None,
            person: None,
        }
    }

    /// Says beforehand how the command ended, for output that was captured.
    pub(crate) fn expect(&mut self, status: Option<i32>) {
        self.in_turn(status, |_| {});
    }

    /// Uses a moment in which the command is starting up. False once there is nothing left to do.
    pub(crate) fn prepare(&mut self) -> bool {
        let Lane { channel, spool } = &mut self.lanes[Stream::Stdout as usize];
        channel.prepare(spool)
    }

    pub(crate) fn feed(&mut self, stream: Stream, bytes: &[u8]) {
        let Lane { channel, spool } = &mut self.lanes[stream as usize];
        if channel.is_filtering() {
            spool.write(bytes);
        } else {
            spool.stop("the rest was not compacted");
        }
        match &mut self.person {
            Some(person) => person.feed(bytes, channel, spool),
            None => channel.feed(bytes, spool),
        }
        self.pace.note_output();
    }

    /// The text to write now.
    pub(crate) fn take_ready(&mut self, stream: Stream) -> Vec<u8> {
        let channel = &mut self.lanes[stream as usize].channel;
        match &mut self.person {
            Some(person) => person.take_ready(channel),
            None => channel.take_ready(),
        }
    }

    /// When to call [`Self::release_if_due`], unless more output comes first.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.pace.next().map(|(when, _)| when)
    }

    pub(crate) fn release_if_due(&mut self) {
        if let Some((_, pause)) = self.pace.next().filter(|(when, _)| *when <= Instant::now()) {
            self.release(pause);
        }
    }

    /// Shows where the command is, because it was signalled or stopped.
    pub(crate) fn interrupt(&mut self) {
        self.release(Pause::Signalled);
    }

    fn release(&mut self, pause: Pause) {
        let elapsed = self.pace.elapsed();
        if let (Some(person), [Lane { channel, spool }]) = (&mut self.person, &mut *self.lanes) {
            person.release(pause, elapsed, channel, spool);
        } else {
            self.in_turn(None, |Lane { channel, spool }| channel.release(pause, elapsed, spool));
        }
        self.pace.note_pause(pause);
    }

    /// Whether the command has written just now.
    pub(crate) fn is_flowing(&self) -> bool {
        self.pace.is_flowing()
    }

    /// Makes all that is held ready. What is fed after this passes as it is.
    ///
    /// `status` is 128 + N after signal N, and `None` where it is not known.
    pub(crate) fn finish(&mut self, status: Option<i32>) {
        self.status = status;
        if let (Some(person), [Lane { channel, spool }]) = (&mut self.person, &mut *self.lanes) {
            return person.finish(status, channel, spool);
        }
        self.in_turn(status, |Lane { channel, spool }| channel.finish(status, spool));
    }

    /// Lets each lane print, within the one bound that they share. The one with less input goes
    /// first and may take half, so that the other gets all that it leaves.
    fn in_turn(&mut self, status: Option<i32>, mut print: impl FnMut(&mut Lane)) {
        let bound = self.allowance.after(status);
        let mut lanes: Vec<&mut Lane> = self.lanes.iter_mut().collect();
        lanes.sort_by_key(|lane| lane.channel.fed_bytes());
        let (larger, smaller) = lanes.split_last_mut().expect("stdout has a lane");
        let mut spent = 0;
        for lane in smaller {
            let share = (bound / 2).min(bound.saturating_sub(larger.channel.printed_bytes()));
            // A bound cannot be raised again, so a lane that is within its share keeps the whole.
            if lane.channel.fed_bytes() > share {
                lane.channel.shrink_budget(share);
            }
            print(lane);
            spent += lane.channel.printed_bytes();
        }
        larger.channel.shrink_budget(bound.saturating_sub(spent));
        print(larger);
    }

    /// Closes the saved output and writes the ledger. To be called once all is printed.
    pub(crate) fn record(self) {
        if let Some(recorder) = self.recorder {
            let streams =
                self.lanes.into_iter().map(|lane| (lane.spool, lane.channel.into_tally()));
            recorder.record(self.status, streams.collect());
        }
    }
}
