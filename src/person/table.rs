//! Numbers, tables and prose that fit a terminal. Styles are dropped on the way out where colour is
//! unwanted, and nothing is wrapped for a pipe or a file.

use std::fmt::{self, Display};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use textwrap::core::display_width;
use textwrap::{Options, WordSplitter};

pub(crate) const TITLE: Style = Style::new().bold();
pub(crate) const NOTE: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const WARNING: Style = AnsiColor::Yellow.on_default();
pub(crate) const FAULT: Style = AnsiColor::Red.on_default();
/// A column is not squeezed below this.
const MIN_WRAPPED_WIDTH: usize = 12;

/// Prints lines to stdout, each wrapped under its own start.
pub(crate) fn print(text: &str) -> io::Result<()> {
    let (width, mut shown) = (super::Display::of_stdout().columns, String::new());
    for line in text.lines() {
        let hang = " ".repeat(line.len() - line.trim_start_matches(' ').len() + 2);
        shown += &(wrap(line, Options::new(width).subsequent_indent(&hang).break_words(false))
            .join("\n")
            + "\n");
    }
    anstream::stdout().write_all(shown.as_bytes())
}

/// What stands in backticks or double quotes counts as one word, so that it can be copied.
fn wrap(text: &str, options: Options) -> Vec<String> {
    const TIE: &str = "\u{e000}";
    let parts = text.split_inclusive(['`', '"']).enumerate();
    let tied: String =
        parts.map(|(at, it)| if at % 2 == 1 { it.replace(' ', TIE) } else { it.into() }).collect();
    let rows = textwrap::wrap(&tied, options.word_splitter(WordSplitter::NoHyphenation));
    rows.iter().map(|row| row.replace(TIE, " ")).collect()
}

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
    /// A header that starts with `>` aligns its column to the right. One may have several lines.
    /// If all are empty, they take no line.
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

impl Table {
    /// Where the terminal is too narrow, the widest column gives way.
    fn widths(&self) -> Vec<usize> {
        let width = |column: usize| {
            self.rows.iter().flat_map(|row| row[column].0.lines()).map(display_width).max()
        };
        let mut widths: Vec<_> =
            (0..self.right_aligned.len()).map(|column| width(column).unwrap_or(0)).collect();
        let whole = widths.iter().sum::<usize>() + 2 * (widths.len() - 1);
        let excess = whole.saturating_sub(super::Display::of_stdout().columns);
        if let Some(widest) = widths.iter_mut().max() {
            *widest = widest.saturating_sub(excess).max(MIN_WRAPPED_WIDTH.min(*widest));
        }
        widths
    }
}

impl Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let widths = self.widths();
        for row in self.rows.iter().filter(|row| row.iter().any(|cell| !cell.0.is_empty())) {
            // Only in the last column can a word stick out, and push no other aside.
            let options = |at: usize| Options::new(widths[at]).break_words(at + 1 < widths.len());
            let cells: Vec<_> = (0..row.len()).map(|at| wrap(&row[at].0, options(at))).collect();
            for at in 0..cells.iter().map(Vec::len).max().unwrap_or(0) {
                let mut line = String::new();
                for (column, lines) in cells.iter().enumerate() {
                    let text = lines.get(at).map_or("", String::as_str);
                    let style = if text.is_empty() { Style::new() } else { row[column].1 };
                    let room = " ".repeat(widths[column].saturating_sub(display_width(text)));
                    line += &match self.right_aligned[column] {
                        true => format!("{room}{style}{text}{style:#}  "),
                        false => format!("{style}{text}{style:#}{room}  "),
                    };
                }
                writeln!(out, "{}", line.trim_end())?;
            }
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

    #[test]
    fn a_path_and_a_quoted_command_stay_whole() {
        let options = Options::new(12).subsequent_indent(" ").break_words(false);
        let rows = wrap("see /a/very-long/path, then run `tokcut init pi` again", options);
        assert_eq!(
            rows,
            ["see", " /a/very-long/path,", " then run", " `tokcut init pi`", " again"]
        );
        let rows = wrap(r#"["npm run", "a"]"#, Options::new(6).break_words(false));
        assert_eq!(rows, [r#"["npm run","#, r#""a"]"#]);
    }
}
