//! A list of like objects, seen as a table.

use foldhash::HashMap;

use super::scan::{self, entries, entry};
use crate::engine::stage::factor::commonest;

const MIN_ROWS: usize = 5;
const MAX_CELLS: usize = 20_000;
/// Objects inside a row become columns such as `"owner"."id"`, down to this depth.
const MAX_DEPTH: usize = 4;
/// How many of the rows must have a column, or a shared value.
const PERCENT: usize = 75;
/// The column for the keys of an object of objects.
const KEY: &str = "key";

/// A column's name and a value.
pub(super) type Cell<'a> = (String, &'a str);

pub(super) struct Rows<'a> {
    pub(super) rows: Vec<Vec<Cell<'a>>>,
    pub(super) columns: Vec<String>,
    /// Cells that every row has, and most with this value.
    pub(super) shared: Vec<Cell<'a>>,
}

impl<'a> Rows<'a> {
    /// The items of an array or, if `keyed`, the values of an object, if they make a table.
    pub(super) fn of(inside: &'a str, keyed: bool) -> Option<Self> {
        let (mut rows, mut cells) = (Vec::new(), 0);
        for item in scan::items(inside) {
            let (mut row, object) = match keyed.then(|| entry(item)) {
                Some((key, value)) => (vec![(KEY.into(), key)], value),
                None => (Vec::new(), item),
            };
            if !object.starts_with("{\"") {
                return None;
            }
            flatten(object, "", 1, &mut row)?;
            cells += row.len();
            if cells > MAX_CELLS {
                return None;
            }
            rows.push(row);
        }
        if rows.len() < MIN_ROWS {
            return None;
        }

        let mut values = HashMap::<&str, Vec<&str>>::default();
        let mut names = Vec::new();
        for row in &rows {
            for (at, (name, value)) in row.iter().enumerate() {
                // A key that an object has twice would not fit one cell.
                if row[..at].iter().any(|(earlier, _)| earlier == name) {
                    return None;
                }
                let column = values.entry(name).or_default();
                if column.is_empty() {
                    names.push(name);
                }
                column.push(value);
            }
        }
        let (mut columns, mut shared) = (Vec::new(), Vec::new());
        for name in names {
            let values = &values[name.as_str()];
            match commonest(values.iter().map(|value| value.as_bytes()), PERCENT) {
                Some(usual) if values.len() == rows.len() => {
                    shared.push((name.clone(), str::from_utf8(usual).ok()?))
                }
                _ if values.len() * 100 >= rows.len() * PERCENT => columns.push(name.clone()),
                _ => {}
            }
        }
        (columns.iter().any(|name| name != KEY) || !shared.is_empty() && keyed).then_some(Self {
            rows,
            columns,
            shared,
        })
    }
}

fn flatten<'a>(object: &'a str, prefix: &str, depth: usize, row: &mut Vec<Cell<'a>>) -> Option<()> {
    const MAX_COLUMNS: usize = 300;
    for (key, value) in entries(object) {
        if depth < MAX_DEPTH && value.starts_with("{\"") {
            flatten(value, &format!("{prefix}{key}."), depth + 1, row)?;
        } else if row.len() < MAX_COLUMNS {
            row.push((format!("{prefix}{key}"), value));
        } else {
            return None;
        }
    }
    Some(())
}
