//! What a person at a terminal gets: never less than the bare command would have shown them.
//!
//! The engine still compacts, with no budget. [`Person`] stands on both sides of it. It passes in
//! only finished lines, and keeps the unfinished one on screen itself. What comes out is coloured,
//! aligned and wrapped. Once the command asks a question, the rest passes untouched.

mod choose;

use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::time::Duration;

use bstr::ByteSlice;

use super::channel::Channel;
use crate::engine::{self, Pause, Recall};
use crate::language::view::View;
use crate::person::{Display, LiveLine, Originals, render};
use crate::screen::Styled;

/// A command that writes this much with no newline is not printing lines, and is left alone.
const MAX_UNFINISHED_BYTES: usize = 256 << 10;

pub(super) struct Person {
    view: Rc<View>,
    originals: Originals,
    /// What the command has written since its last newline.
    unfinished: Vec<u8>,
    live_line: LiveLine,
    ready: Vec<u8>,
}

impl Person {
    pub(super) fn new(view: Option<Rc<View>>) -> Self {
        Self {
            view: view.unwrap_or_default(),
            originals: Originals::default(),
            unfinished: Vec::new(),
            live_line: LiveLine::new(),
            ready: Vec::new(),
        }
    }

    pub(super) fn feed(&mut self, bytes: &[u8], channel: &mut Channel, recall: &mut dyn Recall) {
        if !channel.is_filtering() {
            return self.ready.extend(bytes);
        }
        let (finished, rest) = bytes.split_at(bytes.rfind_byte(b'\n').map_or(0, |at| at + 1));
        if !finished.is_empty() {
            let lines = [&mem::take(&mut self.unfinished), finished].concat();
            for line in lines.lines() {
                let line = self.originals.add(line);
                self.live_line.note_finished(line, &self.view);
            }
            channel.feed(&lines, recall);
        }
        self.unfinished.extend(rest);
        self.collect(channel);
        if self.unfinished.len() > MAX_UNFINISHED_BYTES {
            self.finish(None, channel, recall);
        }
    }

    pub(super) fn release(
        &mut self,
        pause: Pause,
        elapsed: Duration,
        channel: &mut Channel,
        recall: &mut dyn Recall,
    ) {
        if !matches!(pause, Pause::Busy | Pause::LongBusy) && self.is_prompt(&self.open_line()) {
            return self.finish(None, channel, recall);
        }
        // Rows are aligned only with those that are released with them.
        if pause < Pause::Stalled && self.view.rules().any(|rule| !rule.columns.is_empty()) {
            return;
        }
        // At a stall the engine would bring back dropped lines, but the live line has shown them.
        channel.release(pause.min(Pause::LongQuiet), elapsed, recall);
        self.collect(channel);
    }

    /// What is fed after this passes as it is.
    pub(super) fn finish(
        &mut self,
        status: Option<i32>,
        channel: &mut Channel,
        recall: &mut dyn Recall,
    ) {
        if channel.is_filtering() {
            channel.finish(status, recall);
            self.show(&channel.take_ready());
            self.collect(channel);
        }
    }

    pub(super) fn take_ready(&mut self, channel: &Channel) -> Vec<u8> {
        if channel.is_filtering() && self.live_line.is_due() {
            let open_line = self.open_line();
            if !self.is_prompt(&open_line) {
                self.live_line.draw(&open_line, Display::of_stdout(), &mut self.ready);
            }
        }
        mem::take(&mut self.ready)
    }

    fn open_line(&self) -> Styled {
        Styled::parse(&self.unfinished)
    }

    fn is_prompt(&self, line: &Styled) -> bool {
        match &self.view.prompt {
            Some(prompt) => prompt.0.is_match(&line.text),
            None => engine::is_prompt(&line.text),
        }
    }

    /// Takes what the channel has ready. One that has given up, as on binary, passes raw bytes.
    fn collect(&mut self, channel: &mut Channel) {
        let text = channel.take_ready();
        if channel.is_filtering() {
            return self.show(&text);
        }
        self.live_line.wipe(&mut self.ready);
        self.ready.extend(text);
        self.ready.append(&mut self.unfinished);
    }

    fn show(&mut self, text: &[u8]) {
        if text.is_empty() {
            return;
        }
        self.live_line.wipe(&mut self.ready);
        let render = || render(text, &self.view, &mut self.originals, Display::of_stdout());
        // After a panic, the worst that `originals` can do is to give a wrong colour.
        let rendered = panic::catch_unwind(AssertUnwindSafe(render));
        self.ready.extend(rendered.as_deref().unwrap_or(text));
    }
}
