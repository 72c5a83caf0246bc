//! What is usual among the items of a long list, and which of them stand out.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::scan;
use crate::text::severity::{self, Severity};
use crate::text::shape;

const MAX_PATHS: usize = 200;
/// A field with more kinds of value than this has no usual one.
const MAX_KINDS: usize = 40;
/// A field with no more values than this has them counted.
const MAX_COUNTED: usize = 6;
const MAX_DEPTH: usize = 3;
const MAX_SEEN: usize = 4000;
/// A number stands out at this many times the mean of the others.
const OUTLIER: f64 = 10.0;

/// The keys that lead to a value inside an item.
type Path<'a> = [&'a str; MAX_DEPTH];

#[derive(Default)]
struct Field<'a> {
    present: usize,
    sum: f64,
    shapes: BTreeMap<u64, usize>,
    values: BTreeMap<&'a str, usize>,
}

#[derive(Default)]
pub(super) struct Census<'a> {
    fields: BTreeMap<Path<'a>, Field<'a>>,
    pub(super) items: usize,
}

impl<'a> Census<'a> {
    pub(super) fn of(items: impl Iterator<Item = &'a str>) -> Self {
        let mut census = Self::default();
        for item in items {
            census.items += 1;
            leaves(item, Path::default(), 0, &mut |path, value| census.count(path, value));
        }
        census
    }

    fn count(&mut self, path: Path<'a>, value: &'a str) {
        if self.fields.len() >= MAX_PATHS && !self.fields.contains_key(&path) {
            return;
        }
        let field = self.fields.entry(path).or_default();
        field.present += 1;
        field.sum += value.parse().map_or(0.0, f64::abs);
        if field.shapes.len() <= MAX_KINDS {
            *field.shapes.entry(shape::of(value.as_bytes())).or_default() += 1;
        }
        if field.values.len() <= MAX_COUNTED {
            *field.values.entry(value).or_default() += 1;
        }
    }

    /// The positions of up to `limit` items that stand out. The first item with each error comes
    /// first, then the first with each rare value, then the other items with rare values.
    pub(super) fn odd_ones(
        &self,
        items: impl Iterator<Item = &'a str>,
        limit: usize,
    ) -> Vec<usize> {
        let mut ranked = Vec::new();
        let mut seen = HashSet::default();
        for (position, item) in items.enumerate() {
            let mut best = None;
            leaves(item, Path::default(), 0, &mut |path, value| {
                let is_error =
                    value.starts_with('"') && severity::of(value.as_bytes()) >= Severity::Suspect;
                let rarity = self.rarity(&path, value);
                let Some((count, kind)) =
                    rarity.or_else(|| is_error.then(|| (usize::MAX, shape::of(value.as_bytes()))))
                else {
                    return;
                };
                let is_repeat = seen.len() > MAX_SEEN || !seen.insert((path, kind));
                if rarity.is_some() || !is_repeat {
                    let rank = (is_repeat, !is_error, count);
                    best = Some(best.map_or(rank, |best| rank.min(best)));
                }
            });
            ranked.extend(best.map(|rank| (rank, position)));
            if ranked.len() > 8 * limit {
                ranked.sort_unstable();
                ranked.truncate(limit);
            }
        }
        ranked.sort_unstable();
        ranked.into_iter().take(limit).map(|(_, position)| position).collect()
    }

    /// How often a rare value occurs, and what tells it from other rare ones.
    fn rarity(&self, path: &Path, value: &str) -> Option<(usize, u64)> {
        let field = self.fields.get(path)?;
        let rare = |count: &usize| *count <= (self.items / 10).max(1);
        let number = value.parse().map_or(0.0, f64::abs);
        if field.present > 1 && number * (field.present - 1) as f64 > OUTLIER * (field.sum - number)
        {
            return Some((1, u64::MAX));
        }
        if field.values.len() <= MAX_COUNTED {
            let kind = field.values.keys().position(|known| *known == value)?;
            return Some(*field.values.get(value)?).filter(rare).map(|count| (count, kind as u64));
        }
        if field.shapes.len() <= MAX_KINDS.min(self.items / 4) {
            let kind = shape::of(value.as_bytes());
            return Some(*field.shapes.get(&kind)?).filter(rare).map(|count| (count, kind));
        }
        Some(field.present).filter(rare).map(|count| (count, 0))
    }

    /// `"status": "ok" x118, "failed" x2` for each field that has a few short values.
    pub(super) fn counts(&self) -> impl Iterator<Item = String> {
        let is_countable = |field: &Field| {
            (2..=MAX_COUNTED).contains(&field.values.len())
                && field.values.len() * 2 < field.present
                && field.values.keys().all(|value| value.len() <= 40)
        };
        self.fields.iter().filter(move |(_, field)| is_countable(field)).take(8).map(
            |(path, field)| {
                let keys: Vec<&str> = path.iter().copied().filter(|key| !key.is_empty()).collect();
                let values: Vec<String> =
                    field.values.iter().map(|(value, n)| format!("{value} x{n}")).collect();
                format!("{} {}", keys.join("."), values.join(", ")).trim_start().into()
            },
        )
    }
}

fn leaves<'a>(
    value: &'a str,
    mut path: Path<'a>,
    depth: usize,
    visit: &mut impl FnMut(Path<'a>, &'a str),
) {
    if depth == MAX_DEPTH || !value.starts_with("{\"") {
        return visit(path, value);
    }
    for (key, value) in scan::entries(value) {
        path[depth] = key;
        leaves(value, path, depth + 1, visit);
    }
}
