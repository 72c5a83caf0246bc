//! The four things that a stage can do with a record: emit, fold, drop or cut it.

use bstr::ByteSlice;

use super::RunState;
use crate::engine::account::Account;
use crate::engine::account::explain::Fate;
use crate::engine::account::lines::Lines;
use crate::engine::record::Record;
use crate::language::library::Origin;
use crate::language::template::squeeze;
use crate::text::shape;

/// Where a stage puts its results.
#[derive(Default)]
pub(crate) struct Sink {
    pub(crate) records: Vec<Box<Record>>,
    pub(crate) account: Account,
    /// The stage or rule that is at work.
    pub(crate) origin: Origin,
    /// Goes up whenever a stage knows a record, which tells a guess that it still holds.
    pub(crate) recognitions: u64,
    /// What a guess has removed on the word of a count that is still to come.
    pub(crate) uncounted: Lines,
    /// Since text was last printed: the size of what rules have removed, and of the noise in that.
    pub(crate) removed_bytes: usize,
    pub(crate) noise_bytes: usize,
    /// What the tool's verdicts say, by [`Total`](crate::engine::results::Total).
    pub(crate) totals: [u64; 4],
    /// Some of those verdicts were read by a guess.
    pub(crate) has_guessed_totals: bool,
}

impl Sink {
    pub(crate) fn emit(&mut self, record: impl Into<Box<Record>>) {
        self.records.push(record.into());
    }

    /// From now on, `into` stands for `member` too.
    pub(crate) fn fold(&mut self, into: &mut Record, member: &mut Record) {
        if self.account.trace.is_some() && !into.span.is_empty() && !member.span.is_empty() {
            if into.lines.count() == 1 {
                self.account.note(&into.lines, Fate::Folded, self.origin);
            }
            self.account.note(&member.lines, Fate::Folded, self.origin);
        }
        into.absorb(member);
    }

    /// Removes lines that a printed count, or a later repeat of them, stands for.
    pub(crate) fn fold_away(&mut self, mut lines: Lines) {
        self.cut(lines.take_values_missing_from(None));
        self.account.note(&lines, Fate::Folded, self.origin);
        self.account.show(&lines);
    }

    /// Removes lines that the tool's own count will stand for. A guess cannot be sure that one comes.
    pub(crate) fn count_away(&mut self, mut lines: Lines, run: &RunState) {
        self.cut(lines.take_values_missing_from(None));
        if !run.is_guess {
            return self.fold_away(lines);
        }
        self.account.note(&lines, Fate::Folded, self.origin);
        self.account.note(&lines, Fate::Cut, self.origin);
        if self.uncounted.size() < super::MAX_HELD {
            self.uncounted.append(lines);
        }
    }

    /// As `count_away`, for a whole record.
    pub(crate) fn count_noise(&mut self, record: Box<Record>, run: &RunState) {
        self.note_noise(&record);
        self.count_away(record.lines, run);
    }

    fn note_noise(&mut self, record: &Record) {
        // A record that has no lines left has been cut.
        let bytes = if record.lines.count() > 0 { record.text.len() + 1 } else { 0 };
        self.removed_bytes += bytes;
        self.noise_bytes += bytes;
    }

    /// Removes noise, unannounced. A guess may do that only to blank lines and decoration.
    pub(crate) fn drop_noise(&mut self, mut record: Box<Record>, run: &RunState) {
        self.cut(record.lines.take_values_missing_from(None));
        self.note_noise(&record);
        if run.is_guess && shape::has_words(&record.text) {
            self.cut(record.lines);
        } else {
            self.account.remove(record.lines, Fate::Dropped, self.origin);
        }
    }

    /// Gives the record another text. If no pattern knows the old one, and the new one does not
    /// hold it, nobody can say that nothing is lost, so it counts as cut.
    pub(crate) fn reword(&mut self, record: &mut Record, text: Vec<u8>) {
        if !record.recognised && !squeeze(&text).contains_str(squeeze(&record.text)) {
            self.cut(record.lines.take());
        }
        record.text = text;
    }

    /// The record is a line of the user's own text, which is shown whole or counts as cut.
    pub(crate) fn protect(&mut self, record: &mut Record) {
        record.lines.set_value(&record.text);
        if let Some(trace) = &mut self.account.trace {
            trace.values.extend(record.lines.numbers());
        }
    }

    /// Leaves lines out. The marker counts them.
    pub(crate) fn cut(&mut self, lines: Lines) {
        self.account.note(&lines, Fate::Cut, self.origin);
    }

    /// The record has lost `bytes` of its text. The marker gives that size.
    pub(crate) fn clip(&mut self, record: &mut Record, bytes: usize) {
        if bytes > 0 {
            self.account.clip(&record.lines, bytes);
            self.cut(record.lines.take());
        }
    }

    /// Tells `raw --only` which input lines belong to the record's tests and file.
    pub(crate) fn note_names(&mut self, record: &Record) {
        let Some(trace) = &mut self.account.trace else { return };
        // The lines within a block are its own. Those between the members of a group are not.
        let starts = record.lines.numbers().chain(record.span.clone().take(1));
        let own: Vec<_> =
            starts.map(|at| at..*trace.block_ends.get(&at).unwrap_or(&(at + 1))).collect();
        let tests = record.findings.iter().filter(|it| it.is_test).map(|it| &*it.name);
        for name in tests.chain(record.place()) {
            trace.named.push((name.to_vec(), own.clone()));
        }
    }

    /// As `note_names`, for neighbours that have just been joined.
    pub(crate) fn note_block(&mut self, block: &Record) {
        if let Some(trace) = &mut self.account.trace {
            trace.block_ends.insert(block.span.start, block.span.end);
        }
        self.note_names(block);
    }
}
