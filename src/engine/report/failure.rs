//! One failing test or diagnostic, taken apart: what tells its cause, and what to show of it.

use std::ops::Range;

use bstr::ByteSlice;

use crate::text::clip::{clip, clip_middle};
use crate::text::severity::{self, Severity};
use crate::text::trace::{self, Frame, Link};

/// A message, and the two values that it compares.
const MESSAGE_LINES: usize = 3;
/// An example's text beside its frames. Nine in ten real failures have less.
const TEXT_BYTES: usize = 700;
/// A line of an example, and the message in a cause's single line.
const LINE_BYTES: usize = 300;
const BRIEF_BYTES: usize = 160;
const LAST_LINES: usize = 2;
/// Lines of context before the first changed line of a diff.
const DIFF_CONTEXT: usize = 2;
const DIFF_LEGENDS: [&str; 4] =
    ["- Expected", "+ Received", "+ expected - actual", "+ actual - expected"];

pub(super) struct Failure<'a> {
    /// The title comes first.
    lines: Vec<Line<'a>>,
    /// The lines of each error in a chain, or of the only one.
    errors: Vec<Range<usize>>,
    /// The positions of those that tell its cause: the first, and the last that arose in handling it.
    roots: Vec<usize>,
    /// What a filter has named as the message.
    named_message: Option<&'a [u8]>,
}

struct Line<'a> {
    text: &'a [u8],
    part: Part,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Frame(Frame),
    /// Source or arguments, under a frame.
    UnderFrame,
    Text,
}

fn indentation(line: &[u8]) -> usize {
    let line = &line[usize::from(has_margin(line))..];
    line.iter().take_while(|byte| b" \t|".contains(byte)).count()
}

impl<'a> Failure<'a> {
    pub(super) fn new(text: &'a [u8], named_message: Option<&'a [u8]>) -> Self {
        let (mut lines, mut frame_depth) = (Vec::<Line>::new(), None);
        let (mut starts, mut roots) = (vec![1], vec![0]);
        for text in text.split_str("\n") {
            // Where the filter knows the message, a place with words after it is a logged line.
            let is_logged = named_message.is_some() && text.contains_str(": ");
            let part = match trace::frame(text).filter(|_| !is_logged && !lines.is_empty()) {
                Some(frame) => Part::Frame(frame),
                None if frame_depth.is_some_and(|depth| indentation(text) > depth) => {
                    Part::UnderFrame
                }
                None => Part::Text,
            };
            match part {
                // A panic's place is not indented, and its message follows.
                Part::Frame(_) => frame_depth = Some(indentation(text)).filter(|&depth| depth > 0),
                Part::UnderFrame => {}
                Part::Text => frame_depth = None,
            }
            if let Some(link) = trace::link(text).filter(|_| lines.len() > 1) {
                roots = match link {
                    Link::CauseFollows => vec![starts.len()],
                    Link::CausePrecedes => roots,
                    Link::DuringHandling => vec![roots[0], starts.len()],
                };
                starts.push(lines.len());
            }
            lines.push(Line { text, part });
        }
        let ends = starts[1..].iter().copied().chain([lines.len()]);
        let errors = starts.iter().zip(ends).map(|(&start, end)| start..end).collect();
        Self { lines, errors, roots, named_message }
    }

    /// The positions of an error's frames of one kind, from the innermost outwards.
    fn frames(&self, error: &Range<usize>, kind: Frame) -> Vec<usize> {
        let mut frames =
            Vec::from_iter(error.clone().filter(|&at| self.lines[at].part == Part::Frame(kind)));
        let is_python = |&at: &usize| self.file_at(at).is_some_and(|file| file.ends_with(b".py"));
        if frames.iter().any(is_python) {
            frames.reverse();
        }
        frames
    }

    fn file_at(&self, at: usize) -> Option<&'a [u8]> {
        trace::location(self.lines[at].text).map(|(file, _)| file)
    }

    /// The innermost frame of an error that is in the project's source and not in a test.
    fn origin_of(&self, error: &Range<usize>) -> Option<usize> {
        let mut frames = self.frames(error, Frame::Own).into_iter();
        frames.find(|&at| self.file_at(at).is_some_and(|file| !trace::is_test_file(file)))
    }

    /// Each `file:line` where its cause arose, if that was in the project's source.
    pub(super) fn origin(&self) -> Option<Vec<u8>> {
        let frames = self.roots.iter().filter_map(|&root| self.origin_of(&self.errors[root]));
        let places = frames.filter_map(|at| trace::location(self.lines[at].text));
        let places: Vec<_> = places.map(|(file, line)| [file, b":", line].concat()).collect();
        (!places.is_empty()).then(|| bstr::join(", ", places))
    }

    /// The test's file and its failing line, as far as its text tells.
    pub(super) fn test_place(&self) -> Option<(&'a [u8], &'a [u8])> {
        let placed =
            (0..self.lines.len()).filter(|&at| self.lines[at].part != Part::Frame(Frame::Library));
        let mut places = placed.filter_map(|at| trace::location(self.lines[at].text));
        places.clone().find(|(file, _)| trace::is_test_file(file)).or_else(|| places.next_back())
    }

    /// The positions of an error's lines of text, from its message on. What a test printed may
    /// come before that.
    fn text_of(&self, error: &Range<usize>) -> impl Iterator<Item = usize> + Clone {
        let is_error = |line| has_margin(line) || severity::of(line) == Severity::Error;
        let is_message = |&at: &usize| match self.named_message {
            Some(message) => self.lines[at].text.contains_str(message),
            None => is_error(self.lines[at].text) && !trace::opens_traceback(self.lines[at].text),
        };
        let is_text = |&at: &usize| {
            self.lines[at].part == Part::Text && !self.lines[at].text.trim_ascii().is_empty()
        };
        let is_changed = |&at: &usize| is_changed(self.lines[at].text);
        let before_diff = error.clone().take_while(|at| !is_changed(at));
        let start = before_diff
            .filter(|at| is_text(at) || self.lines[*at].text.contains_str("panicked at "))
            .find(is_message);
        (start.unwrap_or(error.start)..error.end).filter(is_text)
    }

    /// The first lines of what its cause says. Empty if there is only a title.
    pub(super) fn message(&self) -> Vec<&'a [u8]> {
        let message_of = |root: usize| self.message_of(&self.errors[root]);
        match (self.named_message, &self.roots[..]) {
            (Some(message), _) => message.lines().take(1).collect(),
            (None, [only]) => message_of(*only),
            (None, roots) => {
                roots.iter().filter_map(|&it| message_of(it).first().copied()).collect()
            }
        }
    }

    fn message_of(&self, error: &Range<usize>) -> Vec<&'a [u8]> {
        let lines = self.text_of(error).map(|at| self.lines[at].text);
        // What the test printed follows without the message's margin.
        let first_has_margin = lines.clone().next().is_some_and(has_margin);
        let lines = lines.take_while(|line| has_margin(line) || !first_has_margin);
        let lines = lines.filter(|line| !without_margin(line).is_empty());
        // In a diff, the changed lines say what is wrong.
        let changed = lines.clone().skip(1).filter(|line| is_changed(line));
        let later: Vec<_> = if changed.clone().count() > 1 {
            changed.collect()
        } else {
            lines.clone().skip(1).collect()
        };
        lines.take(1).chain(later).take(MESSAGE_LINES).collect()
    }

    /// A filter names one line, and the values that it compares may stand under that.
    fn under_named_message(&self) -> impl Iterator<Item = &'a [u8]> {
        let lines = self.text_of(&self.errors[0]).skip(1).map(|at| self.lines[at].text);
        let is_under = |line: &&[u8]| self.named_message.is_some() && line.starts_with(b"  ");
        lines.take_while(is_under).take(MESSAGE_LINES - 1)
    }

    /// The failure in one line: its title, its message and where that arose.
    pub(super) fn brief(&self) -> Vec<u8> {
        let mut text = self.lines[0].text.to_vec();
        clip_middle(&mut text, LINE_BYTES);
        let mut message = bstr::join("; ", self.message().into_iter().map(without_margin));
        if !self.lines[0].text.contains_str(&message) {
            for value in self.under_named_message() {
                message.extend([b"; ", value.trim_ascii_start()].concat());
            }
            clip(&mut message, BRIEF_BYTES);
            text.extend(b" - ".iter().chain(&message));
        }
        let in_test = || self.test_place().map(|(file, line)| [file, b":", line].concat());
        if let Some(place) =
            self.origin().or_else(in_test).filter(|place| !text.contains_str(place))
        {
            text.extend(b" at ".iter().chain(&place));
        }
        text
    }

    /// The failure with the frames and the text that explain it, and whether that is all of it.
    pub(super) fn example(&self) -> (Vec<u8>, bool) {
        let mut is_kept = vec![false; self.lines.len()];
        is_kept[0] = true;
        for error in &self.errors {
            self.keep_frames(error, &mut is_kept);
            self.keep_text(error, TEXT_BYTES / self.errors.len().min(2), &mut is_kept);
        }
        let (mut text, mut is_whole) = (Vec::new(), true);
        for (at, line) in self.lines.iter().enumerate() {
            is_kept[at] |= line.part == Part::UnderFrame && is_kept[at - 1];
            let mut shown = line.text.to_vec();
            is_whole &= is_kept[at] && clip_middle(&mut shown, LINE_BYTES) == 0;
            if is_kept[at] {
                clip_middle(&mut shown, LINE_BYTES);
                text.extend(shown.into_iter().chain([b'\n']));
            } else if is_kept[at - 1] {
                text.extend(b" ...\n");
            }
        }
        text.pop();
        (text, is_whole)
    }

    /// The test's own line, where the error arose, and what called that. The frames between give way.
    fn keep_frames(&self, error: &Range<usize>, is_kept: &mut [bool]) {
        let own = self.frames(error, Frame::Own);
        let library =
            self.frames(error, Frame::Library).first().copied().filter(|_| own.is_empty());
        let ends = own.iter().take(2).chain(own.last()).copied();
        // Leaving out one frame would save no line.
        let all = own.iter().copied().filter(|_| own.len() <= 4);
        for at in ends.chain(all).chain(self.origin_of(error)).chain(library) {
            is_kept[at] = true;
        }
    }

    /// The message and what follows it, unbroken but for the unchanged start of a long diff and
    /// for further messages from one place. Then what came before the message, if all of it fits.
    fn keep_text(&self, error: &Range<usize>, mut room: usize, is_kept: &mut [bool]) {
        let cost = |at: usize| self.lines[at].text.len().min(LINE_BYTES) + 1;
        let Some(start) = self.text_of(error).next() else { return };
        let text = || (start..error.end).filter(|&at| self.lines[at].part == Part::Text);
        let first_change = text().filter(|&at| is_changed(self.lines[at].text)).nth(1);
        let is_late = |change: &usize| {
            text().take_while(|at| at < change).map(cost).sum::<usize>() > room / 2
        };
        let unchanged = first_change
            .filter(is_late)
            .map(|at| start + MESSAGE_LINES..at.saturating_sub(DIFF_CONTEXT + 1));
        let (mut places, mut is_repeat) = (Vec::new(), false);
        for at in text().filter(|at| unchanged.as_ref().is_none_or(|lines| !lines.contains(at))) {
            if let Some(place) =
                trace::location(self.lines[at].text).filter(|_| self.named_message.is_some())
            {
                is_repeat = places.contains(&place);
                places.push(place);
            }
            if !is_repeat && cost(at) > room && at > start {
                // A long text often ends in what sums it up.
                return text().rev().take(LAST_LINES).for_each(|at| is_kept[at] = true);
            }
            is_kept[at] = !is_repeat;
            room = room.saturating_sub(if is_repeat { 0 } else { cost(at) });
        }
        let before = (error.start..start).filter(|&at| self.lines[at].part == Part::Text);
        if before.clone().map(cost).sum::<usize>() <= room {
            before.for_each(|at| is_kept[at] = true);
        }
    }
}

/// Whether it is an added or a removed line of a diff.
fn is_changed(line: &[u8]) -> bool {
    let line = without_margin(line);
    // pytest explains the parts of an assertion in lines that look like added ones.
    let explains = |rest: &[u8]| rest.starts_with(b"where ") || rest.starts_with(b"and   ");
    matches!(line, [b'-' | b'+', b' ', ..])
        && !line.strip_prefix(b"+  ").is_some_and(|rest| explains(rest.trim_ascii_start()))
        && !DIFF_LEGENDS.iter().any(|legend| line.starts_with_str(legend))
}

/// pytest starts each line of an error with `E`.
fn has_margin(line: &[u8]) -> bool {
    line.starts_with(b"E ")
}

fn without_margin(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"E ").unwrap_or(line).trim_ascii_start()
}
