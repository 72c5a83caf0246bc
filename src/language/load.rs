//! A filter's `[[stage]]` tables, with those of the filters that it uses.

use std::rc::Rc;

use anyhow::Result;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::library::{Library, Source};
use super::list::List;
use super::{args, fragments};
use crate::sys::toml_file::Fault;

/// Far more than any filter needs, and an end to filters that use each other.
const MAX_STAGES: usize = 100;

#[derive(Clone, Default)]
pub(crate) struct Context {
    pub(crate) library: Rc<Library>,
    /// The tool's arguments. They are unknown when a `detect` stage has guessed the filter.
    pub(crate) args: Option<Rc<[String]>>,
    /// Cut text could not be had again, so the stages keep it.
    pub(crate) keeps_all: bool,
}

impl Context {
    /// Whether a rule or stage with these `if` and `unless` keys applies. With unknown arguments,
    /// the flag that asks for detail may have been given, so what would remove detail does not.
    pub(crate) fn allows(&self, wanted: &[String], unless: &[String], removes: bool) -> bool {
        match &self.args {
            Some(args) => args::allow(wanted, unless, args),
            None => wanted.is_empty() && (unless.is_empty() || !removes),
        }
    }
}

/// One `[[stage]]` table, less the keys that all stages have.
pub(crate) struct Step<'a> {
    pub(crate) source: &'a Source,
    pub(crate) kind: Kind,
    pub(crate) keys: Spanned<DeValue<'a>>,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Match,
    Fold,
    Group,
    Count,
    Dedup,
    Abridge,
    Dedent,
    Retold,
    Prefix,
    Truncate,
    Factor,
    Table,
    Paths,
    Diff,
    Json,
    Progress,
    Detect,
}

/// A filter's stages with every `use` spliced in. Without a context, those of every condition.
pub(crate) fn steps<'a>(
    source: &'a Source,
    library: &'a Library,
    context: Option<&Context>,
) -> Result<Vec<Step<'a>>> {
    let mut steps = Vec::new();
    let mut pending = stage_tables(source, library)?;
    for _ in 0..MAX_STAGES {
        let Some((source, mut keys)) = pending.pop() else { return Ok(steps) };
        let fault = |cause: String, span| source.explain(Fault::new(span, cause));
        let wanted: List<String> = take(source, &mut keys, "if")?.unwrap_or_default();
        let unless: List<String> = take(source, &mut keys, "unless")?.unwrap_or_default();
        let kind = take(source, &mut keys, "do")?;
        let removes = kind == Some(Kind::Truncate);
        let applies = |context: &Context| {
            context.allows(&wanted, &unless, removes) && !(removes && context.keeps_all)
        };
        if !context.is_none_or(applies) {
            continue;
        }
        match (kind, take::<String>(source, &mut keys, "use")?) {
            (Some(kind), None) => steps.push(Step { source, kind, keys }),
            (None, Some(name)) if keys.get_ref().as_table().is_some_and(DeTable::is_empty) => {
                let used = library.used_by(source, &name);
                let used =
                    used.ok_or_else(|| fault(format!("no filter is named `{name}`"), keys.span()))?;
                pending.extend(stage_tables(used, library)?);
            }
            _ => {
                return Err(fault(
                    "a stage needs either `do` and its keys, or `use` alone".into(),
                    keys.span(),
                ));
            }
        }
    }
    Err(source.explain(Fault::new(0..0, "too many stages: do two filters `use` each other?")))
}

/// The filter's text, with the file that each `use` names as a comment under it.
pub(crate) fn expanded(source: &Source, library: &Library) -> Result<String> {
    // This refuses filters that use each other.
    steps(source, library, None)?;
    let mut text = source.text.to_string();
    for (_, keys) in stage_tables(source, library)? {
        let Some(name) = keys.get_ref().get("use") else { continue };
        let used = name.get_ref().as_str().and_then(|name| library.used_by(source, name));
        let used = used.map(|used| expanded(used, library)).transpose()?.unwrap_or_default();
        let comment: String =
            used.lines().map(|line| format!("\n#   {line}").trim_end().to_owned()).collect();
        let end = text[name.span().end..].find('\n').map_or(text.len(), |at| name.span().end + at);
        text.insert_str(end, &comment);
    }
    Ok(text)
}

/// Last first, to be popped.
fn stage_tables<'a>(
    source: &'a Source,
    library: &Library,
) -> Result<Vec<(&'a Source, Spanned<DeValue<'a>>)>> {
    let document = DeTable::parse(&source.text).map_err(|error| source.explain(error.into()))?;
    let mut document = document.into_inner();
    let Some(mut stages) = document.remove("stage") else { return Ok(Vec::new()) };
    if source.text.contains(fragments::OPENING) {
        fragments::expand(&mut stages, &document, source, library)
            .map_err(|fault| source.explain(fault))?;
    }
    let span = stages.span();
    match stages.into_inner() {
        DeValue::Array(tables) => Ok(tables.into_iter().rev().map(|keys| (source, keys)).collect()),
        _ => Err(source.explain(Fault::new(span, "write each stage as [[stage]]"))),
    }
}

fn take<T: DeserializeOwned>(
    source: &Source,
    keys: &mut Spanned<DeValue>,
    key: &str,
) -> Result<Option<T>> {
    let DeValue::Table(table) = keys.get_mut() else { return Ok(None) };
    let value = table.remove(key).map(|value| T::deserialize(value.into_deserializer()));
    value.transpose().map_err(|error| source.explain(error.into()))
}
