//! Parsing the TOML files that users write, with errors that name the line.

use std::fmt;
use std::mem;
use std::ops::Range;

use anyhow::anyhow;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer};

/// Each is printed before every command.
const MAX_FAULTS: usize = 10;

/// What could be read of a text.
pub(crate) struct Salvaged<T> {
    pub(crate) value: T,
    /// The first few, in the order of the text, and at most one a line.
    pub(crate) faults: Vec<Fault>,
    /// The top-level keys that have a fault. `None` after a syntax error, which may hide any key.
    pub(crate) faulty_keys: Option<Vec<String>>,
}

/// Judges each key of the top level and of its tables alone, so that one typo costs one setting.
pub(crate) fn parse_what_is_valid<T: DeserializeOwned + Default>(text: &str) -> Salvaged<T> {
    let (mut faults, mut readable) = (Vec::<Fault>::new(), text.to_owned());
    // The parser gives up at some errors, so their lines are blanked.
    while let Some(error) = DeTable::parse(&readable).err().filter(|_| faults.len() < MAX_FAULTS) {
        let fault = Fault::from(error);
        let (before, after) = readable.split_at(readable.floor_char_boundary(fault.offset));
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        let line = start..before.len() + after.find('\n').unwrap_or(after.len());
        readable.replace_range(line.clone(), &" ".repeat(line.len()));
        faults.push(fault);
    }
    let (is_toml, mut document) = (faults.is_empty(), DeTable::parse_recoverable(&readable).0);
    let read = |table| T::deserialize(Deserializer::from(Spanned::new(0..0, table)));
    let mut faulty_keys = Vec::new();
    for (key, mut value) in mem::take(document.get_mut()) {
        let span = value.span();
        let mut is_valid = |value| {
            let fault =
                read(DeTable::from_iter([(key.clone(), Spanned::new(span.clone(), value))])).err();
            faulty_keys.extend(fault.is_some().then(|| key.to_string()));
            fault.map(|fault| faults.push(fault.into())).is_none()
        };
        if let DeValue::Table(table) = value.get_mut() {
            let entries = mem::take(table).into_iter();
            let alone = |entry: &(_, _)| DeValue::Table(DeTable::from_iter([entry.clone()]));
            *table = entries.filter(|entry| is_valid(alone(entry))).collect();
        }
        if is_valid(value.get_ref().clone()) {
            document.get_mut().insert(key, value);
        }
    }
    faults.sort_by_key(|fault| fault.offset);
    faults.dedup_by_key(|fault| fault.offset);
    faults.truncate(MAX_FAULTS);
    faults.dedup_by_key(|fault| line_at(text.as_bytes(), fault.offset));
    let value = read(document.into_inner()).unwrap_or_default();
    Salvaged { value, faults, faulty_keys: is_toml.then_some(faulty_keys) }
}

fn line_at(text: &[u8], offset: usize) -> usize {
    memchr::memchr_iter(b'\n', &text[..offset.min(text.len())]).count() + 1
}

/// What is wrong with a TOML text, and where.
#[derive(Debug)]
pub(crate) struct Fault {
    offset: usize,
    cause: String,
}

impl Fault {
    pub(crate) fn new(span: Range<usize>, cause: impl fmt::Display) -> Self {
        Self { offset: span.start, cause: cause.to_string() }
    }

    /// `file:line: cause`
    pub(crate) fn located(self, file: impl fmt::Display, text: &str) -> anyhow::Error {
        anyhow!("{file}:{}: {}", line_at(text.as_bytes(), self.offset), self.cause)
    }
}

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Self {
        Self::new(error.span().unwrap_or_default(), error.message())
    }
}

/// The `version` key of a stored format. Leaving it out means 1.
#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
#[serde(try_from = "u32")]
pub(crate) struct Version1;

impl TryFrom<u32> for Version1 {
    type Error = String;

    fn try_from(version: u32) -> Result<Self, String> {
        match version {
            1 => Ok(Self),
            _ => Err(format!("this tokcut reads format version 1, not {version}")),
        }
    }
}
