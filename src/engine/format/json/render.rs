//! Choosing the fullest form of some JSON that fits the budget.

use std::fmt::Write;

use super::odd::Census;
use super::rows::Rows;
use super::scan::{self, entry, items};

/// Up to this size the result stays valid JSON.
const MAX_PLAIN_BYTES: usize = 2000;
/// Deeper values are copied as they are.
const MAX_DEPTH: usize = 24;
const LAST_ITEMS: usize = 2;

pub(super) struct Rendered {
    pub(super) text: String,
    /// Whether nothing was left out.
    pub(super) whole: bool,
}

#[derive(Clone, Copy)]
struct Detail {
    /// Longer strings are clipped.
    string: usize,
    /// How many first items of a long list to show, if not all.
    sample: Option<usize>,
}

/// Renders compact documents that are separated by commas.
pub(super) fn documents(batch: &str, budget: usize, lossless: bool) -> Rendered {
    let a_line_each =
        || Rendered { text: items(batch).collect::<Vec<_>>().join("\n"), whole: true };
    if batch.len() <= MAX_PLAIN_BYTES.min(budget) || (lossless && batch.len() / 10 > budget) {
        return a_line_each();
    }
    let attempt = |(string, sample)| {
        let detail = Detail { string, sample };
        let mut writer =
            Writer { text: String::new(), whole: true, in_table: false, detail, room: budget };
        writer.container(batch, "\n", false, 0);
        Rendered { text: writer.text.trim_matches('\n').into(), whole: writer.whole }
    };
    let details =
        [(usize::MAX, None), (budget / 4 * 3, None), (400, None), (100, None), (400, Some(5))];
    let mut attempts = details.into_iter().take(if lossless { 1 } else { usize::MAX }).map(attempt);
    let fitting = attempts.find(|rendered| rendered.text.len() < budget);
    fitting.unwrap_or_else(|| if lossless { a_line_each() } else { attempt((100, Some(1))) })
}

/// The documents as a table, if they make one that fits `room` and is a fifth shorter.
pub(super) fn rows(batch: &str, room: usize) -> Option<String> {
    let rows = Rows::of(batch, false).filter(|_| batch.len() / 10 <= room)?;
    let detail = Detail { string: usize::MAX, sample: None };
    let mut writer = Writer { text: String::new(), whole: true, in_table: false, detail, room };
    writer.table(&rows, 0);
    let text = writer.text.trim_matches('\n');
    (text.len() < room.min(batch.len() / 5 * 4)).then(|| text.into())
}

struct Writer {
    text: String,
    whole: bool,
    /// Rows inside rows could not be told apart.
    in_table: bool,
    detail: Detail,
    room: usize,
}

impl Writer {
    fn value(&mut self, value: &str, depth: usize) {
        match scan::inside(value).filter(|_| depth < MAX_DEPTH) {
            Some(inside) => {
                self.text.push_str(&value[..1]);
                self.container(inside, ",", value.starts_with('{'), depth + 1);
                self.text.push_str(&value[value.len() - 1..]);
            }
            None if value.len() > self.detail.string => {
                self.whole = false;
                self.text.push_str(&value[..value.floor_char_boundary(self.detail.string)]);
                self.text.push_str(if value.starts_with('"') { "...\"" } else { "..." });
            }
            None => self.text.push_str(value),
        }
    }

    /// The items of an array or, if `keyed`, the entries of an object.
    fn container(&mut self, inside: &str, separator: &str, keyed: bool, depth: usize) {
        match self.detail.sample {
            Some(first) => self.sample(inside, separator, keyed, first, depth),
            // This attempt has failed already.
            None if self.text.len() > self.room.saturating_add(2) => {}
            None => match (!self.in_table).then(|| Rows::of(inside, keyed)).flatten() {
                Some(rows) => self.table(&rows, depth),
                None => self.members(items(inside), separator, keyed, depth),
            },
        }
    }

    fn members<'a>(
        &mut self,
        members: impl Iterator<Item = &'a str>,
        separator: &str,
        keyed: bool,
        depth: usize,
    ) {
        for (position, member) in members.enumerate() {
            self.text.push_str(if position == 0 { "" } else { separator });
            match keyed.then(|| entry(member)) {
                Some((key, value)) => self.entry(key, value, depth),
                None => self.value(member, depth),
            }
        }
    }

    fn entry(&mut self, key: &str, value: &str, depth: usize) {
        self.text.push_str(key);
        self.text.push(':');
        self.value(value, depth);
    }

    /// The first items, the odd ones and the last, then the count of the rest.
    fn sample(&mut self, inside: &str, separator: &str, keyed: bool, first: usize, depth: usize) {
        let count = items(inside).count();
        let usual_size = (inside.len() / count.max(1)).max(1);
        // An object's keys are its shape, and small items are cheap.
        let first =
            if keyed { 20 * first } else { first }.max(self.room * first / 40 / usual_size / 4);
        if count <= first + 2 * LAST_ITEMS {
            return self.members(items(inside), separator, keyed, depth);
        }
        let values = items(inside).map(|item| if keyed { entry(item).1 } else { item });
        let census = Census::of(values.clone());
        let room = self.room.saturating_sub(self.text.len());
        let odd = census.odd_ones(values, (room / 2 / usual_size).clamp(2, 200));
        let is_shown = |position: &usize| {
            *position < first || *position >= count - LAST_ITEMS || odd.contains(position)
        };
        let shown = items(inside).enumerate().filter(|(position, _)| is_shown(position));
        self.members(shown.map(|(_, item)| item), separator, keyed, depth);
        self.whole = false;
        let hidden = (0..count).filter(|position| !is_shown(position)).count();
        let _ = write!(self.text, "\n... {hidden} more of {count}");
        for counted in census.counts() {
            let _ = write!(self.text, "; {counted}");
        }
        self.text.push('\n');
    }

    /// A cell is empty where its row lacks the key.
    fn table(&mut self, Rows { rows, columns, shared }: &Rows, depth: usize) {
        self.in_table = true;
        let _ = write!(self.text, "\n{} rows of {}", rows.len(), columns.join(","));
        for (position, (name, value)) in shared.iter().enumerate() {
            self.text.push_str(if position == 0 { "; unless noted: " } else { "," });
            self.entry(name, value, depth);
        }
        for row in rows {
            for (position, column) in columns.iter().enumerate() {
                self.text.push(if position == 0 { '\n' } else { ',' });
                let cell = row.iter().find(|(name, _)| name == column);
                self.value(cell.map_or("", |(_, value)| value), depth);
            }
            for (name, value) in
                row.iter().filter(|cell| !columns.contains(&cell.0) && !shared.contains(cell))
            {
                self.text.push(',');
                self.entry(name, value, depth);
            }
        }
        self.text.push('\n');
        self.in_table = false;
    }
}
