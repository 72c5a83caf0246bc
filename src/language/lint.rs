//! Everything that can be wrong with a filter, found before it is used.
//!
//! Custom filters are checked when they are chosen; built-in ones by a test.

use std::collections::BTreeSet;

use anyhow::Result;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::library::{Library, Source};
use super::load::{self, Kind, Step};
use super::template::Template;
use super::view::View;
use crate::sys::toml_file::Fault;
use crate::text::pattern;

/// Lines that no filter knows. A rule that removes one would remove anything.
const NONSENSE: [&str; 2] = ["error: zq7 quux went sideways (code 93)", "Quux went sideways, zq7!"];
/// What programs print. A rule that removes most of these knows none of them.
pub(crate) const ORDINARY_LINES: &str = include_str!("ordinary-lines.txt");

pub(crate) const TAG_KEYS: [&str; 7] = ["on", "start", "take", "more", "end", "header", "when"];
const TEMPLATE_KEYS: [&str; 11] =
    ["text", "by", "item", "footer", "mark", "marked", "same", "equal", "label", "finding", "size"];
const FIELD_KEYS: [&str; 4] = ["remember", "last", "fields", "sum"];

/// The names that a filter defines, beside those that stages do.
struct Names {
    tags: BTreeSet<String>,
    fields: BTreeSet<String>,
    states: BTreeSet<String>,
}

pub(crate) fn check(source: &Source, library: &Library) -> Result<()> {
    let document = DeTable::parse(&source.text).map_err(|error| source.explain(error.into()))?;
    for sign in strings(document.get_ref(), &["detect", "until", "begins", "relay_operands"]) {
        compile(&sign).map_err(|fault| source.explain(fault))?;
    }
    if document.get_ref().contains_key("view") {
        View::of(source)?;
    }
    let steps = load::steps(source, library, None)?;
    let mut tables = Vec::new();
    for step in &steps {
        let rules = step.keys.get_ref().get("rules").and_then(|rules| rules.get_ref().as_array());
        let stage_and_rules = [&step.keys].into_iter().chain(rules.into_iter().flatten());
        tables.extend(stage_and_rules.map(|table| (step.source, step.kind, table.clone())));
    }

    let set = |names: &[&str]| names.iter().map(|&name| name.into()).collect();
    let mut names = Names {
        tags: set(&["", "diff", "prefix"]),
        fields: set(&["text", "count", "items", "others", "file", "dir"]),
        states: set(&["start"]),
    };
    for (source, kind, table) in &tables {
        names
            .define(table, matches!(kind, Kind::Progress))
            .map_err(|fault| source.explain(fault))?;
    }
    // A list that is only ever spliced in relies on its users' names.
    if source.commands().next().is_none() {
        return Ok(());
    }
    let mut own = tables.iter().filter(|(owner, ..)| std::ptr::eq(*owner, source));
    own.try_for_each(|(.., table)| names.verify(table).map_err(|fault| source.explain(fault)))
}

impl Names {
    fn define(&mut self, keys: &Spanned<DeValue>, is_progress: bool) -> Result<(), Fault> {
        let Some(table) = keys.get_ref().as_table() else { return Ok(()) };
        let is_set =
            |key: &str| table.get(key).and_then(|value| value.get_ref().as_bool()) == Some(true);
        let removes = is_set("drop") || is_set("cut") || is_set("counted") || is_progress;
        let mut takes_anything = !table.contains_key("re");
        for source in strings(table, &["re"]) {
            let regex = compile(&source)?;
            self.fields.extend(regex.capture_names().flatten().map(String::from));
            let fits = |line: &&str| regex.is_match(line.as_bytes());
            takes_anything |= NONSENSE.iter().any(fits)
                || 2 * ORDINARY_LINES.lines().filter(fits).count() > ORDINARY_LINES.lines().count();
        }
        let prune = table.get("prune").and_then(|prune| prune.get_ref().as_table());
        let noise = prune.map(|prune| strings(prune, &["drop"])).unwrap_or_default();
        for source in strings(table, &["name"]).into_iter().chain(noise) {
            compile(&source)?;
        }
        let mut erases = false;
        for source in strings(table, &["stamp"]) {
            let stamp = compile(&source)?;
            erases |= NONSENSE.iter().any(|line| stamp.replace(line.as_bytes(), b"").is_empty());
        }
        let is_conditional = ["marked", "same", "equal"].iter().any(|&key| table.contains_key(key));
        if erases || (removes && takes_anything && !is_conditional) {
            return Err(Fault::new(
                keys.span(),
                "this rule would remove lines that it does not know; give it a `re` that fits only the noise",
            ));
        }
        for tag in strings(table, &["tag"]) {
            self.tags.insert((*tag.get_ref()).into());
            self.fields.insert((*tag.get_ref()).into());
        }
        self.states.extend(strings(table, &["goto"]).iter().map(|state| (*state.get_ref()).into()));
        let counters = table.get("add").and_then(|add| add.get_ref().as_table());
        self.fields.extend(
            counters.into_iter().flat_map(DeTable::keys).map(|name| name.get_ref().to_string()),
        );
        Ok(())
    }

    fn verify(&self, keys: &Spanned<DeValue>) -> Result<(), Fault> {
        let Some(table) = keys.get_ref().as_table() else { return Ok(()) };
        let require = |known: &BTreeSet<String>, kind: &str, name: &str, at: &Spanned<&str>| {
            let undefined =
                || Fault::new(at.span(), format!("nothing defines the {kind} `{name}`"));
            if known.contains(name) { Ok(()) } else { Err(undefined()) }
        };
        for (keys, known, kind) in [
            (&TAG_KEYS[..], &self.tags, "tag"),
            (&FIELD_KEYS, &self.fields, "field"),
            (&["in", "running", "values"], &self.states, "state"),
        ] {
            strings(table, keys)
                .iter()
                .try_for_each(|name| require(known, kind, name.get_ref(), name))?;
        }
        for source in strings(table, &TEMPLATE_KEYS) {
            let template = Template::try_from((*source.get_ref()).to_owned()).unwrap_or_default();
            template.fields().try_for_each(|name| require(&self.fields, "field", name, &source))?;
        }
        Ok(())
    }
}

fn compile(source: &Spanned<&str>) -> Result<regex::bytes::Regex, Fault> {
    pattern::compile(source.get_ref()).map_err(|error| Fault::new(source.span(), explain(&error)))
}

pub(crate) fn explain(error: &regex::Error) -> String {
    let error = error.to_string();
    let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
    let hint = if cause.contains("Unicode") {
        "; write (✓|✗) for [✓✗], or start with (?u)"
    } else {
        ""
    };
    format!("bad regular expression: {cause}{hint}")
}

/// A stage's own table, then those of its rules.
pub(crate) fn tables_of<'a>(step: &'a Step) -> impl Iterator<Item = &'a DeTable<'a>> {
    let rules = step.keys.get_ref().get("rules").and_then(|rules| rules.get_ref().as_array());
    let all = [&step.keys].into_iter().chain(rules.into_iter().flatten());
    all.filter_map(|table| table.get_ref().as_table())
}

/// The strings under any of `keys`, alone or in lists.
pub(crate) fn strings<'a>(table: &'a DeTable, keys: &[&str]) -> Vec<Spanned<&'a str>> {
    let values = keys.iter().filter_map(|&key| table.get(key));
    let items = values.flat_map(|value| {
        value.get_ref().as_array().map_or(std::slice::from_ref(value), |list| list)
    });
    items.filter_map(|item| Some(Spanned::new(item.span(), item.get_ref().as_str()?))).collect()
}
