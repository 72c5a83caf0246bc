//! Sharing the captured output of a shell line among the line's own commands.
//!
//! The output is divided at the lines that the line's `echo`s printed, then around commands that
//! print a single line, and then at the first line of each command whose filter knows it
//! (`begins`). A part gets a filter only if one command printed all of it, or several that are of
//! one form (`appendable`). Any other part is taken as lists, a script's or an unknown program's, or
//! stays as it is if a command that hooks leave alone may have printed some of it.

use std::io::{self, Write};
use std::ops::Range;

use bstr::ByteSlice;
use regex::bytes::RegexSetBuilder;

use super::{Plan, Run, Stream};
use crate::catalog::{Catalog, Choice};
use crate::language::Io;
use crate::rewrite::{self, Echo, Flow, Printer};
use crate::sys::settings::Settings;

/// The commands of a line, ready to be given its output.
pub(crate) struct Split<'a> {
    catalog: &'a Catalog,
    printers: Vec<Printer>,
    flow: Flow,
}

/// A stretch of the output. The parts of an output follow each other and leave nothing out.
pub(crate) struct Part<'a> {
    pub(crate) bytes: Range<usize>,
    /// `None` if the text stays as it is.
    pub(crate) plan: Option<Plan<'a>>,
    /// The line's status, if it is also that of this part's command.
    pub(crate) status: Option<i32>,
}

/// Lines of the output, and all that may have printed them.
struct Share<'p> {
    lines: Range<usize>,
    printers: Vec<&'p Printer>,
}

impl<'a> Split<'a> {
    /// More output than this is not held to be split.
    pub(crate) const MAX_BYTES: usize = 4 << 20;

    /// `None` if no output of this line could get a filter.
    pub(crate) fn of_line(catalog: &'a Catalog, line: &str) -> Option<Self> {
        let (printers, flow) = rewrite::printers(line, catalog)?;
        let has_filter = printers
            .iter()
            .any(|it| wrapped(it).is_some() || rewrite::mixed([it], catalog).is_some());
        (has_filter && flow != Flow::Unordered).then_some(Self { catalog, printers, flow })
    }

    pub(crate) fn parts(&self, output: &[u8], status: Option<i32>) -> Vec<Part<'a>> {
        // A sole command has all of the output, even if that is empty.
        if let [printer] = self.printers.as_slice() {
            return vec![Part { bytes: 0..output.len(), plan: self.plan(&[printer]), status }];
        }
        let lines: Vec<&[u8]> = output.lines_with_terminator().collect();
        let mut starts = vec![0];
        for line in &lines {
            starts.push(starts[starts.len() - 1] + line.len());
        }
        let shares = if self.flow == Flow::Loop {
            self.around_echoes(&lines)
        } else {
            let between_echoes = self.between_echoes(output, &lines, status).into_iter();
            let shares = between_echoes.flat_map(Share::around_single_lines);
            shares.flat_map(|share| share.at_beginnings(&lines)).collect()
        };
        let mut parts: Vec<Part> = Vec::new();
        for Share { lines, printers } in shares.iter().filter(|share| !share.lines.is_empty()) {
            let bytes = starts[lines.start]..starts[lines.end];
            let ends_line = self.flow == Flow::Chain
                || matches!(self.printers.last(), Some(Printer::Command(..)));
            let status = status.filter(|_| ends_line && bytes.end == output.len());
            parts.push(Part { bytes, plan: self.plan(printers), status });
        }
        parts
    }

    /// Writes the compact text. Each part is saved and recorded as its command's own run would be.
    /// `place` gives a plan its folder and its reader, as [`Plan::here`] does.
    pub(crate) fn compact(
        &self,
        output: &[u8],
        status: Option<i32>,
        settings: &Settings,
        place: impl Fn(Plan<'a>) -> Plan<'a>,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let mut printed = 0;
        for Part { bytes, plan, status } in self.parts(output, status) {
            let Some(mut plan) = plan else {
                printed += bytes.len();
                out.write_all(&output[bytes])?;
                continue;
            };
            plan.printed_before = printed;
            let mut run = Run::start(&place(plan), settings, Stream::Stdout, false);
            run.expect(status);
            run.feed(Stream::Stdout, &output[bytes]);
            run.finish(status);
            let text = run.take_ready(Stream::Stdout);
            printed += text.len();
            out.write_all(&text)?;
            run.record();
        }
        out.flush()
    }

    fn plan(&self, printers: &[&Printer]) -> Option<Plan<'a>> {
        let (words, first) = printers.iter().find_map(|printer| match printer {
            Printer::Command(words, choice) => Some((words, choice)),
            _ => None,
        })?;
        let shared = wrapped(printers[0]).and_then(|_| {
            let mut others = printers[1..].iter();
            others.try_fold(*first.clone(), |choice, next| choice.followed_by(wrapped(next)?))
        });
        let choice = shared.or_else(|| rewrite::mixed(printers.iter().copied(), self.catalog))?;
        let mut plan = Plan::for_part(self.catalog, words, choice);
        plan.io = Io::Pipe;
        Some(plan)
    }

    fn echoes(&self) -> impl Iterator<Item = &Echo> {
        self.printers.iter().filter_map(|printer| match printer {
            Printer::Echo(echo) => Some(echo),
            _ => None,
        })
    }

    /// In a loop, a line that no `echo` can have printed may be from any of the commands.
    fn around_echoes(&self, lines: &[&[u8]]) -> Vec<Share<'_>> {
        let is_command = |printer: &&Printer| !matches!(printer, Printer::Echo(_));
        let commands: Vec<&Printer> = self.printers.iter().filter(is_command).collect();
        let (mut shares, mut start) = (Vec::new(), 0);
        for (at, line) in lines.iter().enumerate() {
            if self.echoes().any(|echo| is_printed_by(echo, line)) {
                shares.push(Share { lines: start..at, printers: commands.clone() });
                shares.push(Share { lines: at..at + 1, printers: Vec::new() });
                start = at + 1;
            }
        }
        shares.push(Share { lines: start..lines.len(), printers: commands });
        shares
    }

    /// An `echo` divides the output if its text is there just as often as the line echoes it.
    fn between_echoes(
        &self,
        output: &[u8],
        lines: &[&[u8]],
        status: Option<i32>,
    ) -> Vec<Share<'_>> {
        let all_ran = self.flow == Flow::Chain && status == Some(0);
        let (mut shares, mut start, mut printers) = (Vec::new(), 0, Vec::new());
        for printer in &self.printers {
            let Printer::Echo(echo) = printer else {
                printers.push(printer);
                continue;
            };
            if !echo.pieces.iter().all(|piece| output.contains_str(piece)) {
                // It did not run, and in a chain nothing after it did.
                if self.flow == Flow::Chain && echo.is_conditional && !all_ran {
                    break;
                }
                continue;
            }
            let found: Vec<usize> =
                (0..lines.len()).filter(|&at| is_printed_by(echo, lines[at])).collect();
            let alike: Vec<&Echo> =
                self.echoes().filter(|other| other.pieces == echo.pieces).collect();
            // A bare `---` may be another command's, in the place of an `echo` that was skipped.
            let is_certain = all_ran
                || alike.iter().all(|echo| !echo.is_conditional)
                || echo.pieces.iter().any(|piece| piece.contains(char::is_alphanumeric));
            let position = alike.iter().position(|other| std::ptr::eq(*other, echo));
            match position.and_then(|position| found.get(position)) {
                Some(&at) if is_certain && found.len() == alike.len() && at >= start => {
                    shares
                        .push(Share { lines: start..at, printers: std::mem::take(&mut printers) });
                    shares.push(Share { lines: at..at + 1, printers: Vec::new() });
                    start = at + 1;
                }
                _ => printers.push(printer),
            }
        }
        shares.push(Share { lines: start..lines.len(), printers });
        shares
    }
}

impl Share<'_> {
    /// Sets a line aside for each command at either end that prints just one. Such a line stays as
    /// it is, so no harm is done if the command printed none.
    fn around_single_lines(self) -> [Self; 3] {
        let prints_one_line =
            |printer: &&&Printer| matches!(printer, Printer::Command(_, choice) if choice.one_line);
        let leading = self.printers.iter().take_while(prints_one_line).count();
        let rest = &self.printers[leading..];
        let trailing = rest.iter().rev().take_while(prints_one_line).count();
        let start = (self.lines.start + leading).min(self.lines.end);
        let end = self.lines.end.saturating_sub(trailing).max(start);
        [
            Self { lines: self.lines.start..start, printers: Vec::new() },
            Self { lines: start..end, printers: rest[..rest.len() - trailing].into() },
            Self { lines: end..self.lines.end, printers: Vec::new() },
        ]
    }

    fn at_beginnings(self, lines: &[&[u8]]) -> Vec<Self> {
        let mut shares = Vec::new();
        let mut open = Self { lines: self.lines.clone(), printers: Vec::new() };
        for (position, printer) in self.printers.iter().enumerate() {
            if let Some(at) = open.beginning_of(printer, &self.printers[position + 1..], lines) {
                shares.push(Self { lines: open.lines.start..at, printers: open.printers });
                open = Self { lines: at..self.lines.end, printers: Vec::new() };
            }
            open.printers.push(printer);
        }
        shares.push(open);
        shares
    }

    /// The line at which `next` takes over from the printers of this share.
    fn beginning_of(&self, next: &Printer, later: &[&Printer], lines: &[&[u8]]) -> Option<usize> {
        let signs = &wrapped(next).filter(|choice| !choice.begins.is_empty())?.begins;
        // A viewer or an unknown program may print any line at all.
        let earlier =
            self.printers.iter().map(|printer| wrapped(printer)).collect::<Option<Vec<_>>>()?;
        let has_a_sign = |choice: &&Choice| choice.begins.iter().any(|sign| signs.contains(sign));
        let before = earlier.iter().copied().filter(has_a_sign).count();
        let after = later.iter().filter_map(|printer| wrapped(printer)).filter(has_a_sign).count();

        let signs = RegexSetBuilder::new(signs).unicode(false).build().ok()?;
        let found: Vec<usize> =
            self.lines.clone().filter(|&at| signs.is_match(lines[at].trim_ascii_end())).collect();
        // Commands that begin alike can be told apart only if each printed such a line once.
        let is_certain = before + after == 0 || found.len() == before + 1 + after;
        found.get(before).copied().filter(|_| is_certain && !earlier.is_empty())
    }
}

/// The choice of a command that has a filter.
fn wrapped(printer: &Printer) -> Option<&Choice> {
    match printer {
        Printer::Command(_, choice) if choice.is_worth_wrapping() => Some(choice),
        _ => None,
    }
}

fn is_printed_by(echo: &Echo, line: &[u8]) -> bool {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line).to_str().is_ok_and(|line| echo.prints(line))
}

#[cfg(test)]
mod tests;
