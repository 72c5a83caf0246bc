//! `{field|modifier}` templates.

use std::borrow::Cow;

use bstr::ByteSlice;
use serde::Deserialize;
use serde::de::IntoDeserializer;

use crate::text::name::Name;
use crate::text::shape;

/// What a template is filled in from.
pub(crate) trait Values {
    fn field(&self, name: Name) -> Option<&[u8]>;
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Template(Box<[Part]>);

#[derive(Clone, Debug)]
enum Part {
    Literal(Box<str>),
    Field { name: Name, modifiers: Box<[Modifier]> },
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Modifier {
    /// Up to and including the last slash.
    Dir,
    Base,
    /// A path under the working directory, relative to it.
    Rel,
    /// In quotes if it could read as two items of a list.
    Quote,
    /// Trimmed, with each run of white space as one space.
    Squeeze,
    /// With numbers and ids hidden, for keys.
    Mask,
    /// Only its vertical bars, to compare a row's columns with a header's.
    Bars,
    /// The text that the inside of a JSON string stands for.
    Unescape,
}

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let mut parts = Vec::new();
        let mut rest = source.as_str();
        while let Some(at) = rest.find(['{', '}']) {
            let (literal, braced) = rest.split_at(at);
            parts.push(Part::Literal(literal.into()));
            if braced.starts_with("{{") || braced.starts_with("}}") {
                parts.push(Part::Literal(braced[..1].into()));
                rest = &braced[2..];
                continue;
            }
            let inside = braced.strip_prefix('{').and_then(|open| open.split_once('}'));
            let (field, after) = inside.ok_or("unmatched brace; write a literal one twice")?;
            parts.push(parse_field(field).map_err(|error| error.to_string())?);
            rest = after;
        }
        parts.push(Part::Literal(rest.into()));
        parts.retain(|part| !matches!(part, Part::Literal(text) if text.is_empty()));
        Ok(Self(parts.into()))
    }
}

fn parse_field(source: &str) -> Result<Part, serde::de::value::Error> {
    let mut words = source.split('|');
    let name = Name::of(words.next().unwrap_or_default());
    let modifiers = words.map(|word| Modifier::deserialize(word.into_deserializer()));
    let modifiers = modifiers.collect::<Result<_, _>>()?;
    Ok(Part::Field { name, modifiers })
}

impl Template {
    /// `None` if the record lacks one of the fields.
    pub(crate) fn render(&self, record: &impl Values, cwd: &[u8]) -> Option<Vec<u8>> {
        let mut text = Vec::with_capacity(64);
        for part in &self.0 {
            match part {
                Part::Literal(literal) => text.extend_from_slice(literal.as_bytes()),
                Part::Field { name, modifiers } => {
                    let mut value = Cow::Borrowed(record.field(*name)?);
                    for modifier in modifiers {
                        value = modifier.apply(&value, cwd).into();
                    }
                    text.extend_from_slice(&value);
                }
            }
        }
        Some(text)
    }

    /// Renders the first of `templates` whose fields are all there.
    pub(crate) fn first(templates: &[Self], record: &impl Values, cwd: &[u8]) -> Option<Vec<u8>> {
        templates.iter().find_map(|template| template.render(record, cwd))
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            Part::Field { name, .. } => Some(name.0),
            Part::Literal(_) => None,
        })
    }
}

impl Modifier {
    fn apply(self, value: &[u8], cwd: &[u8]) -> Vec<u8> {
        match self {
            Self::Dir => split_path(value).0.into(),
            Self::Base => split_path(value).1.into(),
            Self::Rel => {
                let inside = value.strip_prefix(cwd).and_then(|rest| rest.strip_prefix(b"/"));
                inside.filter(|_| !cwd.is_empty()).unwrap_or(value).into()
            }
            Self::Quote => quote(value).into(),
            Self::Squeeze => squeeze(value),
            Self::Bars => String::from_iter(value.chars().filter(|&it| "|│".contains(it))).into(),
            Self::Unescape => serde_json::from_slice::<String>(&[b"\"", value, b"\""].concat())
                .map_or_else(|_| value.into(), String::into_bytes),
            Self::Mask => shape::of(value).to_string().into(),
        }
    }
}

/// The folder with its slash, and the rest. A trailing slash belongs to the rest.
pub(crate) fn split_path(path: &[u8]) -> (&[u8], &[u8]) {
    let named = path.strip_suffix(b"/").unwrap_or(path);
    path.split_at(named.rfind_byte(b'/').map_or(0, |slash| slash + 1))
}

pub(crate) fn quote(value: &[u8]) -> Cow<'_, [u8]> {
    // git and ls put their own quotes around a name that needs them.
    let inside = value.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\""));
    let is_quoted = inside.is_some_and(|inside| !inside.replace("\\\"", "").contains(&b'"'));
    if is_quoted || value.find_byteset(b" \t,\"{}").is_none() {
        return value.into();
    }
    [b"\"", value.replace("\"", "\\\"").as_slice(), b"\""].concat().into()
}

pub(crate) fn squeeze(text: &[u8]) -> Vec<u8> {
    bstr::join(" ", text.fields_with(|character| character.is_ascii_whitespace()))
}
