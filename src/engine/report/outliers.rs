//! Lines whose numbers are far from those of their like lines.

use std::rc::Rc;

use super::piece::Piece;

const MAX_COLUMNS: usize = 6;
/// How many of a column's largest values can stand out.
const EXTREMES: usize = 3;
/// A value stands out at this many times the mean of the others, or below this fraction of it.
const FACTOR: f64 = 8.0;
const MIN_LINES: usize = 10;

/// The numbers in the lines of one shape.
#[derive(Default)]
pub(super) struct Outliers(Vec<Column>);

#[derive(Default)]
struct Column {
    count: usize,
    sum: f64,
    /// Largest first, with one more than can stand out, to compare them with.
    largest: Vec<(f64, Rc<Piece>)>,
    smallest: Option<(f64, Rc<Piece>)>,
    next_smallest: Option<f64>,
}

impl Outliers {
    pub(super) fn add(&mut self, piece: &Rc<Piece>) {
        for (at, value) in numbers(piece.body()).take(MAX_COLUMNS).enumerate() {
            if at == self.0.len() {
                self.0.push(Column::default());
            }
            self.0[at].add(value, piece);
        }
    }

    pub(super) fn pieces(&self) -> impl Iterator<Item = &Rc<Piece>> {
        self.0.iter().filter(|column| column.count >= MIN_LINES).flat_map(Column::outliers)
    }
}

impl Column {
    fn add(&mut self, value: f64, piece: &Rc<Piece>) {
        self.count += 1;
        self.sum += value;
        if self.largest.get(EXTREMES).is_none_or(|(least, _)| value > *least) {
            let at = self.largest.partition_point(|(known, _)| *known >= value);
            self.largest.insert(at, (value, piece.clone()));
            self.largest.truncate(EXTREMES + 1);
        }
        match &self.smallest {
            Some((least, _)) if value >= *least => {
                self.next_smallest = Some(self.next_smallest.map_or(value, |next| next.min(value)));
            }
            _ => {
                self.next_smallest =
                    self.smallest.replace((value, piece.clone())).map(|(old, _)| old)
            }
        }
    }

    fn outliers(&self) -> impl Iterator<Item = &Rc<Piece>> {
        let extremes: f64 = self.largest.iter().map(|(value, _)| value).sum();
        let mean = (self.sum - extremes) / (self.count - self.largest.len()) as f64;
        let usual_top = self.largest.last().map_or(0.0, |(value, _)| *value);
        let high = self
            .largest
            .iter()
            .filter(move |(value, _)| *value > (FACTOR * mean).max(3.0 * usual_top));
        let is_low = move |value: f64| {
            self.next_smallest.is_some_and(|next| value * FACTOR < next && next * 3.0 > mean)
        };
        high.chain(self.smallest.iter().filter(move |(value, _)| is_low(*value)))
            .map(|(_, piece)| piece)
    }
}

/// The quantities in a line. Digits in a name, an id, a date or a time are none.
fn numbers(line: &[u8]) -> impl Iterator<Item = f64> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + line[at..].iter().position(u8::is_ascii_digit)?;
            let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || b".:-".contains(byte);
            at = start + line[start..].iter().take_while(|byte| is_part(byte)).count();
            let (mut value, mut scale) = (0.0, None);
            let mut word = line[start..at].iter().peekable();
            while let Some(&byte) =
                word.next_if(|byte| byte.is_ascii_digit() || (**byte == b'.' && scale.is_none()))
            {
                if byte == b'.' {
                    scale = Some(1.0);
                } else {
                    value = value * 10.0 + f64::from(byte - b'0');
                    scale = scale.map(|scale| scale * 10.0);
                }
            }
            let is_in_name =
                start > 0 && (line[start - 1].is_ascii_alphabetic() || line[start - 1] == b'_');
            if !is_in_name && !word.any(u8::is_ascii_digit) {
                return Some(value / scale.unwrap_or(1.0));
            }
        }
    })
}
