//! The `[view]` table of a filter file: how its text is shown to a person.

use std::collections::BTreeMap;

use anyhow::Result;
use regex::bytes::Regex;
use serde::Deserialize;
use toml::Spanned;

use super::library::Source;
use super::list::List;
use crate::sys::toml_file::Fault;
use crate::text::pattern;

/// The view of the filter `NAME` is the file `NAME-view`.
pub(crate) const VIEW_SUFFIX: &str = "-view";

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct View {
    /// Arguments that the stages take as given.
    pub(crate) as_if: List<String>,
    /// The part of a finished line that says how far the run is.
    pub(crate) meter: Option<Compiled>,
    /// An unfinished line that waits for an answer.
    pub(crate) prompt: Option<Compiled>,
    paint: Vec<Spanned<Paint>>,
}

/// How the lines that fit `re` are shown. Every list names groups of `re`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Paint {
    pub(crate) re: Compiled,
    #[serde(default)]
    pub(crate) style: BTreeMap<String, Colour>,
    /// These keep the colours that the tool gave them, if it gave any.
    #[serde(default)]
    pub(crate) own: List<String>,
    /// A list in which an item with a space is quoted, if a file has that name.
    pub(crate) files: Option<String>,
    /// Neighbouring lines are aligned on these.
    #[serde(default)]
    pub(crate) columns: List<String>,
    /// Columns that are aligned to the right.
    #[serde(default)]
    pub(crate) right: List<String>,
    /// Columns that move to the caption if every row has the same value.
    #[serde(default)]
    pub(crate) once: List<String>,
    /// The line introduces the rows below it.
    #[serde(default)]
    pub(crate) caption: bool,
    /// The line is never wrapped.
    #[serde(default)]
    pub(crate) whole: bool,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Compiled(pub(crate) Regex);

impl TryFrom<String> for Compiled {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        pattern::compile(&source).map(Self).map_err(|error| super::lint::explain(&error))
    }
}

/// The escape sequence for a style that is written as in git's settings.
#[derive(Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Colour(pub(crate) String);

impl TryFrom<String> for Colour {
    type Error = anstyle_git::Error;

    fn try_from(words: String) -> Result<Self, Self::Error> {
        Ok(Self(anstyle_git::parse(&words)?.render().to_string()))
    }
}

impl View {
    pub(crate) fn of(source: &Source) -> Result<Self> {
        #[derive(Deserialize)]
        struct File {
            view: Option<View>,
        }

        let read = |text| toml::from_str(text).map_err(|error| source.explain(Fault::from(error)));
        // Its own text comes first, so that an error names a line of its file.
        let view = match read(&source.text)? {
            File { view: Some(view) } => view,
            File { view: None } => {
                read(source.keys()).map(|File { view }| view)?.unwrap_or_default()
            }
        };
        for rule in &view.paint {
            if let Some(cause) = rule.get_ref().fault() {
                return Err(source.explain(Fault::new(rule.span(), cause)));
            }
        }
        Ok(view)
    }

    pub(crate) fn rules(&self) -> impl Iterator<Item = &Paint> {
        self.paint.iter().map(Spanned::get_ref)
    }
}

impl Paint {
    fn fault(&self) -> Option<String> {
        let is_group = |name: &&String| self.re.0.capture_names().flatten().any(|n| n == *name);
        let mut named =
            self.style.keys().chain(&*self.own).chain(&self.files).chain(&*self.columns);
        if let Some(name) = named.find(|name| !is_group(name)) {
            return Some(format!("`re` has no group named `{name}`"));
        }
        let stray = self.right.iter().chain(&*self.once).find(|name| !self.columns.contains(name));
        stray.map(|name| format!("`{name}` is not one of `columns`"))
    }
}
