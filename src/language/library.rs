//! The texts of all filters, with just enough read from them to find one without parsing the rest.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{mem, ptr};

use anyhow::Result;
use toml::Table;

use super::GENERIC;
use super::definition::{Definition, Io};
use crate::sys::toml_file::Fault;

/// What stages rely on: how their input is read and how much of it is shown. These keys come with
/// the stages of any filter. The others come only from the filter that is extended.
const KEYS_OF_STAGES: [&str; 6] = ["verbatim", "exact", "io", "budget", "free_text", "secret"];

type Text = Cow<'static, str>;

/// A rule or a stage: the position of its file in the library, and its offset in that file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Origin {
    pub(crate) source: usize,
    pub(crate) offset: usize,
}

impl Origin {
    /// For progress that only a terminal gets, which no stage is given.
    pub(crate) const TERMINAL: Self = Self { source: usize::MAX, offset: 0 };
}

#[derive(Debug, Default)]
pub(crate) struct Source {
    pub(crate) name: Text,
    pub(crate) text: Text,
    /// `None` for a built-in filter.
    pub(crate) path: Option<PathBuf>,
    /// Its keys with those that it inherits, as TOML, if it uses another filter.
    inherited: Option<String>,
    // The keys of these names, an item a line.
    commands: Text,
    value_flags: Text,
    detect: Text,
    io: Text,
}

/// Written by `build.rs` from `filters/`.
static BUILT_IN: &[Source] = &include!(concat!(env!("OUT_DIR"), "/sources.rs"));
/// Each program with the position of a filter for it, sorted. Globs and paths are under `*`.
static PROGRAMS: &[(&str, usize)] = &include!(concat!(env!("OUT_DIR"), "/programs.rs"));

impl Source {
    pub(crate) fn custom(path: PathBuf, text: String) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned().into();
        Self { name, text: text.into(), path: Some(path), ..Self::default() }.indexed()
    }

    fn indexed(self) -> Result<Self> {
        let definition = Definition::of(&self)?;
        Ok(Self {
            commands: definition.commands.join("\n").into(),
            value_flags: definition.value_flags.join("\n").into(),
            detect: definition.detect.join("\n").into(),
            io: if definition.io == Io::Raw { "raw" } else { "" }.into(),
            ..self
        })
    }

    /// TOML that has all its keys, and perhaps its stages.
    pub(super) fn keys(&self) -> &str {
        // A test has checked the stages of built-in filters, and parsing them takes time.
        let stages = self.text.find("[[stage]]").filter(|_| self.path.is_none());
        self.inherited.as_deref().unwrap_or(&self.text[..stages.unwrap_or(self.text.len())])
    }

    pub(crate) fn commands(&self) -> impl Iterator<Item = &str> {
        self.commands.lines()
    }

    pub(crate) fn value_flags(&self) -> impl Iterator<Item = &str> {
        self.value_flags.lines()
    }

    /// Whether it compacts a tool's output. Other files are parts, or say what a command does in a line.
    pub(crate) fn is_filter(&self) -> bool {
        let is_chosen =
            !self.commands.is_empty() || !self.detect.is_empty() || self.name == GENERIC;
        let is_relay = || Definition::of(self).is_ok_and(|it| it.is_role() || it.relays);
        is_chosen && self.text.contains("[[stage]]") && !is_relay()
    }

    pub(crate) fn is_raw(&self) -> bool {
        self.io == "raw"
    }

    fn file_name(&self) -> String {
        match &self.path {
            Some(path) => path.display().to_string(),
            None => format!("{}.toml", self.name),
        }
    }

    pub(crate) fn explain(&self, fault: Fault) -> anyhow::Error {
        fault.located(self.file_name(), &self.text)
    }
}

/// Custom filters come first, and hide later ones of the same name.
#[derive(Debug, Default)]
pub(crate) struct Library {
    pub(crate) custom: Vec<Source>,
}

impl Library {
    /// Gives each custom filter the keys that it inherits from those that it uses.
    pub(crate) fn new(custom: Vec<Source>) -> Self {
        let mut library = Self { custom };
        // Last first, since a filter extends one that comes after it.
        for at in (0..library.custom.len()).rev() {
            let inherited = library.inherited_by(&library.custom[at]);
            let source = Source { inherited, ..mem::take(&mut library.custom[at]) };
            library.custom[at] = source.indexed().expect("each key has been read before");
        }
        library
    }

    fn inherited_by(&self, source: &Source) -> Option<String> {
        let mut keys: Table = source.text.parse().ok()?;
        let stages = keys.remove("stage")?;
        let names = stages.as_array()?.iter().filter_map(|stage| stage.get("use")?.as_str());
        let mut used: Vec<_> = names.filter_map(|name| self.used_by(source, name)).collect();
        used.sort_by_key(|used| used.name != source.name);
        for used in &used {
            for (key, value) in used.keys().parse::<Table>().ok()? {
                let is_inherited = used.name == source.name || KEYS_OF_STAGES.contains(&&*key);
                if is_inherited && key != "stage" {
                    keys.entry(key).or_insert(value);
                }
            }
        }
        (!used.is_empty()).then(|| keys.to_string())
    }

    fn all(&self) -> impl Iterator<Item = &Source> {
        self.custom.iter().chain(BUILT_IN)
    }

    pub(crate) fn origin(&self, source: &Source, offset: usize) -> Origin {
        Origin { source: self.all().position(|known| ptr::eq(known, source)).unwrap_or(0), offset }
    }

    /// The `file:line` of a rule or a stage.
    pub(crate) fn locate(&self, origin: Origin) -> String {
        let Some(source) = self.all().nth(origin.source) else { return String::new() };
        let before = source.text.as_bytes().get(..origin.offset).unwrap_or_default();
        format!("{}:{}", source.file_name(), memchr::memchr_iter(b'\n', before).count() + 1)
    }

    pub(crate) fn is_hidden(&self, source: &Source) -> bool {
        let first = self.custom.iter().find(|custom| custom.name == source.name);
        first.is_some_and(|first| !ptr::eq(first, source))
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.all().filter(|source| !self.is_hidden(source))
    }

    /// The filters that may be for a program of one of these names, hidden ones too.
    pub(crate) fn for_program<'a>(&self, names: impl Iterator<Item = &'a str>) -> Vec<&Source> {
        let positions = names.chain(["*"]).flat_map(|name| {
            let from = &PROGRAMS[PROGRAMS.partition_point(|(program, _)| *program < name)..];
            from.iter().take_while(move |(program, _)| *program == name).map(|(_, at)| *at)
        });
        self.custom
            .iter()
            .chain(BTreeSet::from_iter(positions).into_iter().map(|at| &BUILT_IN[at]))
            .collect()
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Source> {
        self.all().find(|source| source.name == name)
    }

    /// The filters of this name, hidden ones too.
    pub(crate) fn namesakes(&self, name: &str) -> impl Iterator<Item = &Source> {
        self.all().filter(move |source| source.name == name)
    }

    /// What `use = name` means inside `user`: a filter that names itself extends the one it hides.
    pub(crate) fn used_by(&self, user: &Source, name: &str) -> Option<&Source> {
        let mut namesakes = self.namesakes(name);
        if user.name == name {
            namesakes.find(|&source| ptr::eq(source, user));
        }
        namesakes.next()
    }

    /// Every `detect` pattern, with its filter's name.
    pub(crate) fn signs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sources().flat_map(|source| source.detect.lines().map(|sign| (sign, &*source.name)))
    }
}
