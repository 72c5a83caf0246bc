//! The last few lines, which a program may still redraw.
//!
//! A pause gives rows out, but they keep their places and so does the cursor. A row that is
//! rewritten later is given out again.

use std::collections::VecDeque;
use std::mem;

use super::erased::Erased;
use super::escape::Control;
use super::row::{Line, ScreenRow};
use super::width::{columns, offset_before, offset_of};
use super::{Mode, WIDE, frame};

/// A longer line is broken into pieces of this size.
pub(crate) const LONGEST_LINE: usize = 2 << 20;
const ROWS: usize = 50;
/// So many spaces up to the edge are there to end the line.
const MIN_WRAP_PADDING: usize = 24;
/// Nothing redraws a row this long, and a window full of them would be large.
const MAX_HELD_ROW_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Window {
    /// The program was told that rows have [`WIDE`] columns.
    is_wide: bool,
    /// The text may be a file's own.
    is_exact: bool,
    /// Never empty.
    rows: VecDeque<ScreenRow>,
    row: usize,
    /// The cursor, in bytes. It may lie past the end of its row.
    offset: usize,
    /// Text that is to be written over the row at the cursor. It waits for its end, since a
    /// character may be split between reads, and only a whole frame can be judged.
    pending: Vec<u8>,
    /// The carriage returns since anything else moved the cursor or erased text.
    returns: usize,
    /// The cursor has gone back into the right half of the wide character at `offset`.
    is_mid_character: bool,
    /// The saved cursor: a row counted from the first ever, and an offset.
    saved: Option<(usize, usize)>,
    rows_settled: usize,
    /// How many times a row has become a line.
    rows_given: usize,
    /// The most by which a line's number has passed its row's, since rows were given again.
    pub(super) drift: usize,
    /// How many rows the program has gone up since the last pause.
    redrawn_rows: usize,
    erased: Erased,
    settled: VecDeque<Line>,
}

impl Window {
    pub(super) fn new(mode: Mode) -> Self {
        let (is_wide, is_exact) = (mode == Mode::WideTerminal, mode == Mode::Exact);
        Self { is_wide, is_exact, rows: VecDeque::from([ScreenRow::default()]), ..Self::default() }
    }

    pub(super) fn write(&mut self, mut text: &[u8]) {
        while !text.is_empty() {
            if self.offset >= LONGEST_LINE {
                self.finish();
            }
            let row = &mut self.rows[self.row];
            let overwrites = self.offset < row.text.len();
            let room = if overwrites {
                MAX_HELD_ROW_BYTES - self.pending.len()
            } else {
                LONGEST_LINE - self.offset
            };
            let (now, later) = text.split_at(text.len().min(room));
            if overwrites {
                self.pending.extend_from_slice(now);
                if now.len() == room {
                    self.write_pending();
                }
            } else {
                row.text.resize(self.offset, b' ');
                row.text.extend_from_slice(now);
                row.is_given = false;
                self.offset += now.len();
                self.returns = 0;
            }
            text = later;
        }
    }

    fn write_pending(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        let text = mem::take(&mut self.pending);
        self.is_mid_character = false;
        let returns = mem::take(&mut self.returns);
        // Above the last row, the program went back on purpose.
        if returns > 0 && self.row + 1 == self.rows.len() {
            let row = &mut self.rows[self.row];
            if row.text.len() > MAX_HELD_ROW_BYTES
                || (self.is_exact && !row.announced && frame::is_data(&row.text))
                || !frame::is_replaced_by(row.visible(), &text, row.announced)
            {
                (row.returns, row.is_overrun) = (returns, true);
                self.rows.push_back(ScreenRow::default());
                self.row += 1;
                self.settle_first(self.row);
            } else if frame::is_ended_by(&row.text, &text) {
                row.text.clear();
            }
        }
        self.note_erasure();
        let row = &mut self.rows[self.row];
        let covered = offset_of(&row.text[self.offset..], columns(&text));
        let end = row.text.len().min(self.offset + covered);
        row.overwritten |= end > self.offset;
        row.is_given = false;
        row.text.splice(self.offset..end, text.iter().copied());
        self.offset += text.len();
    }

    /// Breaks the cursor's row where a terminal would have wrapped it, over any rows below. Some
    /// programs end a line by padding it to the width. Other long lines stay whole, unless `always`
    /// says otherwise.
    fn wrap(&mut self, always: bool) {
        let length = self.rows[self.row].text.len();
        let is_at_an_end = self.offset == 0 || self.offset == length;
        if !self.is_wide || length <= WIDE.into() || !is_at_an_end {
            return;
        }
        let long = mem::take(&mut self.rows[self.row]);
        let (mut start, mut edge) = (0, 0);
        loop {
            edge += offset_of(&long.text[edge..], WIDE.into());
            if edge >= length {
                break;
            }
            if always || long.text[..edge].ends_with(&[b' '; MIN_WRAP_PADDING]) {
                let text = long.text[start..edge].into();
                self.rows[self.row] = ScreenRow { text, overwritten: true, ..ScreenRow::default() };
                self.move_to_next_row();
                start = edge;
            }
        }
        let overwritten = long.overwritten || start > 0;
        self.rows[self.row] = ScreenRow { text: long.text[start..].into(), overwritten, ..long };
        self.offset = self.offset.saturating_sub(start);
        self.scroll();
    }

    fn move_to_next_row(&mut self) {
        self.row += 1;
        if self.row == self.rows.len() {
            self.rows.push_back(ScreenRow::default());
        }
    }

    pub(super) fn line_feed(&mut self) {
        self.write_pending();
        self.wrap(false);
        self.rows[self.row].returns = mem::take(&mut self.returns);
        let overlong = self.rows[self.row].text.len() > MAX_HELD_ROW_BYTES;
        self.move_to_next_row();
        self.offset = 0;
        if overlong { self.settle_first(self.row) } else { self.scroll() }
    }

    fn scroll(&mut self) {
        self.settle_first(self.rows.len().saturating_sub(ROWS).min(self.row));
    }

    pub(super) fn carriage_return(&mut self) {
        self.write_pending();
        self.wrap(false);
        let row = &mut self.rows[self.row];
        row.announced |= row.text.is_empty();
        self.offset = 0;
        self.returns = LONGEST_LINE.min(self.returns + 1);
    }

    pub(super) fn apply(&mut self, action: Control) {
        if matches!(action, Control::Nothing) {
            return;
        }
        // A program that erases or moves about is drawing, and means to replace what was there.
        self.returns = 0;
        self.write_pending();
        // A program counts the rows that a line has wrapped to, and erases one at a time.
        let erases_start =
            self.offset == 0 && matches!(action, Control::EraseToEnd | Control::EraseBelow);
        let changes_row = matches!(
            action,
            Control::Up(_) | Control::Down(_) | Control::LineUp(_) | Control::LineDown(_)
        );
        if erases_start || changes_row || matches!(action, Control::EraseLine) {
            self.wrap(true);
        }
        if erases_start || matches!(action, Control::EraseLine) {
            self.note_erasure();
        }
        if matches!(action, Control::EraseBelow) {
            self.rows.range(self.row + 1..).for_each(|row| self.erased.note(row));
        }
        let was_mid_character = mem::take(&mut self.is_mid_character);
        let ScreenRow { text, is_given, .. } = &mut self.rows[self.row];
        *is_given &= match action {
            Control::EraseToEnd | Control::EraseBelow => self.offset >= text.len(),
            Control::EraseToStart | Control::EraseLine => false,
            _ => true,
        };
        match action {
            Control::Nothing => {}
            Control::Up(count) => self.go_up(count),
            Control::Down(count) => self.go_to_row(self.row + count),
            Control::Forward(count) => {
                self.offset += offset_of(text.get(self.offset..).unwrap_or_default(), count);
                self.offset = self.offset.min(text.len() + usize::from(WIDE));
            }
            Control::Back(count) => {
                let count = count - usize::from(was_mid_character);
                let from = self.offset;
                self.offset = offset_before(text, from, count);
                let passed = text.get(self.offset..from).map_or(0, columns);
                self.is_mid_character = passed > count;
            }
            Control::Column(column) => self.offset = offset_of(text, column),
            Control::LineUp(count) => {
                self.offset = 0;
                self.apply(Control::Up(count));
            }
            Control::LineDown(count) => {
                self.offset = 0;
                self.apply(Control::Down(count));
            }
            Control::EraseToEnd => text.truncate(self.offset),
            Control::EraseToStart if self.offset < text.len() => text[..self.offset].fill(b' '),
            Control::EraseToStart | Control::EraseLine => text.clear(),
            Control::EraseBelow => {
                text.truncate(self.offset);
                self.rows.truncate(self.row + 1);
            }
            Control::Save => self.saved = Some((self.rows_settled + self.row, self.offset)),
            Control::Restore => self.restore(),
            Control::Leave => {
                // What a wipe hides may be an error, so it is kept and the text goes on below.
                self.settle_all();
                if !self.rows[0].text.is_empty() {
                    self.line_feed();
                }
                self.offset = 0;
            }
        }
    }

    /// The last row is a display's own, since another's message would have ended with a newline.
    fn note_erasure(&mut self) {
        if self.row + 1 < self.rows.len() {
            self.erased.note(&self.rows[self.row]);
        }
    }

    fn settle_erased(&mut self) {
        let lost = self.erased.take(self.rows.iter().map(|row| row.text.as_slice()));
        let line = |text| Line { text, ended: true, ..Line::default() };
        self.settled.extend(lost.into_iter().map(line));
    }

    fn restore(&mut self) {
        let Some((row, offset)) = self.saved else { return };
        self.go_to_row(row.saturating_sub(self.rows_settled));
        self.offset = offset.min(self.rows[self.row].text.len());
    }

    /// Rows that have left the window come back empty, so that no other is written over.
    fn go_up(&mut self, count: usize) {
        while self.row < count && self.rows_settled > 0 && self.rows.len() < WIDE.into() {
            self.rows.push_front(ScreenRow { is_given: true, ..ScreenRow::default() });
            self.rows_settled -= 1;
            self.row += 1;
        }
        self.go_to_row(self.row.saturating_sub(count));
    }

    fn go_to_row(&mut self, row: usize) {
        let text = &self.rows[self.row].text;
        let offset = self.offset.min(usize::from(WIDE) * 4);
        let column = columns(&text[..offset.min(text.len())]) + offset.saturating_sub(text.len());
        self.row = row.min(self.rows.len() - 1);
        self.offset = offset_of(&self.rows[self.row].text, column);
        self.redrawn_rows = self.redrawn_rows.max(self.rows.len() - 1 - self.row);
    }

    fn settle_first(&mut self, count: usize) {
        for at in 0..count {
            if let Some(row) = self.rows.pop_front().filter(|row| !row.is_given) {
                self.give(row, at);
            }
        }
        self.rows_settled += count;
        self.row -= count;
    }

    fn give_first(&mut self, count: usize) {
        for at in 0..count {
            if !mem::replace(&mut self.rows[at].is_given, true) {
                self.give(self.rows[at].clone(), at);
            }
        }
    }

    fn give(&mut self, row: ScreenRow, at: usize) {
        self.drift = self.drift.max(self.rows_given.saturating_sub(self.rows_settled + at));
        self.rows_given += 1;
        self.erased.note_shown(&row.text);
        self.settled.push_back(row.settle(true));
    }

    /// How many rows are finished: those above the cursor, or all with text if some lies below it.
    fn finished_rows(&self) -> usize {
        let last_used = self.rows.iter().rposition(|row| !row.text.is_empty());
        last_used.filter(|&row| row > self.row).map_or(self.row, |row| row + 1)
    }

    pub(super) fn give_still(&mut self) {
        self.write_pending();
        let still = (self.rows.len() - 1).saturating_sub(self.redrawn_rows);
        self.give_first(still.min(self.row));
        self.settle_erased();
        self.redrawn_rows = 0;
    }

    pub(super) fn give_finished(&mut self) {
        self.write_pending();
        self.settle_erased();
        self.give_first(self.finished_rows());
    }

    fn settle_all(&mut self) {
        self.give_finished();
        let last = self.finished_rows();
        if last > self.row {
            (self.row, self.offset) = (last, 0);
        }
        self.rows.resize_with(last + 1, ScreenRow::default);
        self.settle_first(last);
    }

    pub(super) fn finish(&mut self) {
        self.write_pending();
        self.wrap(false);
        self.settle_all();
        let has_text = !self.open_line().is_empty();
        let last = ScreenRow { returns: self.returns, ..mem::take(&mut self.rows[0]) };
        self.settled.extend(has_text.then(|| last.settle(false)));
        self.offset = 0;
    }

    pub(super) fn next_settled(&mut self) -> Option<Line> {
        self.settled.pop_front()
    }

    pub(super) fn open_line(&self) -> &[u8] {
        let first_held = self.rows.iter().position(|row| !row.is_given);
        let is_open = first_held == Some(self.row) && self.finished_rows() == self.row;
        let text = self.rows[self.row].visible();
        if is_open && !(self.is_wide && frame::is_bare_spinner(text)) { text } else { b"" }
    }
}
