//! Numbers and tables for a terminal. Styles are dropped on the way out where colour is unwanted.

use std::fmt::{self, Display};

use anstyle::{AnsiColor, Style};

pub(crate) const TITLE: Style = Style::new().bold();
pub(crate) const NOTE: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default();

/// `-1,234`
pub(crate) fn number(value: impl Into<i128>) -> String {
    let value = value.into();
    let mut text = value.unsigned_abs().to_string();
    for index in (1..text.len()).rev().skip(2).step_by(3) {
        text.insert(index, ',');
    }
    if value < 0 { format!("-{text}") } else { text }
}

/// `1 run`, `1,200 runs`
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// Rounded down, so that 99.6 is never shown as 100%.
pub(crate) fn percent(part: impl Into<i128>, whole: u64) -> String {
    let share = (part.into() * 100).checked_div_euclid(whole.into());
    share.map_or_else(|| "-".to_owned(), |share| format!("{share}%"))
}

pub(crate) struct Cell(pub(crate) String, pub(crate) Style);

impl<T: Into<String>> From<T> for Cell {
    fn from(text: T) -> Self {
        Self(text.into(), Style::new())
    }
}

/// A saving, which may be a loss.
pub(crate) fn saving(tokens: i64) -> Cell {
    Cell(number(tokens), if tokens < 0 { WARNING } else { GOOD })
}

pub(crate) struct Table {
    /// The first is the header.
    rows: Vec<Vec<Cell>>,
    right_aligned: Vec<bool>,
    left_out: usize,
}

impl Table {
    /// A header that starts with `>` aligns its column to the right.
    pub(crate) fn new(headers: &[&str]) -> Self {
        let header = headers.iter().map(|name| Cell(name.trim_start_matches('>').into(), TITLE));
        let right_aligned = headers.iter().map(|name| name.starts_with('>')).collect();
        Self { rows: vec![header.collect()], right_aligned, left_out: 0 }
    }

    /// Adds at most `limit` rows, and says how many more there are.
    pub(crate) fn rows(mut self, mut rows: impl Iterator<Item = Vec<Cell>>, limit: usize) -> Self {
        for mut row in rows.by_ref().take(limit) {
            // Names come from files and history, which may hold escapes.
            row.iter_mut().for_each(|cell| cell.0 = cell.0.replace(char::is_control, "?"));
            self.rows.push(row);
        }
        Self { left_out: rows.count(), ..self }
    }
}

impl Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let width = |column: usize| self.rows.iter().map(|row| row[column].0.chars().count()).max();
        let widths: Vec<usize> = (0..self.right_aligned.len()).filter_map(width).collect();
        for row in &self.rows {
            let mut gap = 0;
            for ((Cell(text, style), width), &right) in
                row.iter().zip(&widths).zip(&self.right_aligned)
            {
                let padding = width - text.chars().count();
                let (before, after) = if right { (padding, 0) } else { (0, padding) };
                gap += before;
                if !text.is_empty() {
                    write!(out, "{:gap$}{style}{text}{style:#}", "")?;
                    gap = 0;
                }
                gap += after + 2;
            }
            writeln!(out)?;
        }
        if self.left_out > 0 {
            writeln!(out, "{NOTE}and {} more (--all){NOTE:#}", self.left_out)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_and_shares_round_down() {
        assert_eq!([0, 999, -1000, 1234567].map(number), ["0", "999", "-1,000", "1,234,567"]);
        assert_eq!([percent(996, 1000), percent(-1, 1000), percent(1, 0)], ["99%", "-1%", "-"]);
    }
}
