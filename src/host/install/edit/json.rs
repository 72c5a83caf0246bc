//! Strings and hooks in the lists of a JSON settings file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstObjectProp, CstRootNode};
use jsonc_parser::json;

use super::{Edit, change_text, decode};

/// Entries at `section.key`. Those that `is_ours` accepts give way to the wanted ones.
pub(crate) struct JsonEntries {
    /// An entry of any section that names a file in one of these folders is taken out.
    pub(crate) abandoned: Vec<PathBuf>,
    pub(crate) list: (&'static str, &'static str, Vec<String>),
    pub(crate) is_ours: fn(&str) -> bool,
}

impl Edit for JsonEntries {
    fn add(&self, text: &[u8]) -> Result<Vec<u8>> {
        change_text(text, |text| {
            let document = parse(text)?;
            let root = document.object_value_or_set();
            self.drop_abandoned(&document);
            let (name, key, wanted) = &self.list;
            let section = section_or_new(&root, name)?;
            let list = list_or_new(&section, key)?;
            self.drop_ours(list.elements(), wanted);
            let present: Vec<String> = list.elements().into_iter().filter_map(string).collect();
            for item in wanted.iter().filter(|item| !present.contains(item)) {
                list.append(item.as_str().into());
            }
            Ok(document.to_string())
        })
    }

    fn remove(&self, text: &[u8]) -> Result<Vec<u8>> {
        change_text(text, |text| {
            let document = parse(text)?;
            self.drop_abandoned(&document);
            if let Some((entry, section)) = find(&document, self.list.0, self.list.1)
                && entry.array_value().is_some_and(|list| self.drop_ours(list.elements(), &[]))
            {
                drop_if_empty(entry);
                drop_if_empty(section);
            }
            Ok(document.to_string())
        })
    }

    fn entries(&self) -> String {
        let (section, key, items) = &self.list;
        format!("{section}.{key}: {}", items.join(", "))
    }
}

impl JsonEntries {
    fn drop_abandoned(&self, document: &CstRootNode) {
        let is_abandoned =
            |value: String| self.abandoned.iter().any(|it| Path::new(&value).starts_with(it));
        for section in document.object_value().iter().flat_map(CstObject::properties) {
            for entry in section.object_value().iter().flat_map(CstObject::properties) {
                if entry.value().and_then(string).is_some_and(is_abandoned) {
                    entry.remove();
                    drop_if_empty(section.clone());
                }
            }
        }
    }

    /// Whether anything was dropped.
    fn drop_ours(&self, mut items: Vec<CstNode>, kept: &[String]) -> bool {
        let unwanted = |item: String| (self.is_ours)(&item) && !kept.contains(&item);
        items.retain(|item| string(item.clone()).is_some_and(unwanted));
        let any = !items.is_empty();
        for item in items {
            item.remove();
        }
        any
    }
}

/// One hook for each of `events`, in the form that Claude Code's settings have.
pub(crate) struct JsonHooks {
    /// The key that the events are under, if they are not at the top.
    pub(crate) section: Option<&'static str>,
    pub(crate) events: Vec<&'static str>,
    pub(crate) command: String,
}

impl Edit for JsonHooks {
    fn add(&self, text: &[u8]) -> Result<Vec<u8>> {
        change_text(text, |text| {
            let document = parse(text)?;
            let root = document.object_value_or_set();
            let events = self.section.map_or(Ok(root.clone()), |it| section_or_new(&root, it))?;
            for event in &self.events {
                let list = list_or_new(&events, event)?;
                let is_current = |(_, command): &(_, String)| *command == self.command;
                let (current, old): (Vec<_>, _) = self.ours(&list).partition(is_current);
                old.into_iter().for_each(|(group, _)| group.remove());
                if current.is_empty() {
                    let command = self.command.as_str();
                    list.append(json!({"hooks": [{"type": "command", "command": command}]}));
                }
            }
            Ok(document.to_string())
        })
    }

    fn remove(&self, text: &[u8]) -> Result<Vec<u8>> {
        change_text(text, |text| {
            let document = parse(text)?;
            let Some(root) = document.object_value() else { return Ok(text.into()) };
            let section = self.section.and_then(|name| property(&root, name));
            let events = section.as_ref().map_or(Some(root), CstObjectProp::object_value);
            for event in events.iter().flat_map(CstObject::properties) {
                for (group, _) in event.array_value().iter().flat_map(|list| self.ours(list)) {
                    group.remove();
                    drop_if_empty(event.clone());
                    section.clone().into_iter().for_each(drop_if_empty);
                }
            }
            Ok(document.to_string())
        })
    }

    fn entries(&self) -> String {
        format!("hooks for {}", self.events.join(" and "))
    }
}

impl JsonHooks {
    /// Each group that holds only a hook of any copy of tokcut, and its command.
    fn ours(&self, groups: &CstArray) -> impl Iterator<Item = (CstNode, String)> {
        let arguments = &self.command[self.command.rfind(" hook ").unwrap_or(0)..];
        groups.elements().into_iter().filter_map(move |group| {
            let hooks = group.to_serde_value()?.get_mut("hooks")?.take();
            let command = hooks[0]["command"].as_str().filter(|_| hooks[1].is_null())?;
            command.ends_with(arguments).then(|| (group, command.to_owned()))
        })
    }
}

/// The values of a settings file; null if it is empty or does not parse.
pub(crate) fn read_json(bytes: &[u8]) -> serde_json::Value {
    let document = decode(bytes).and_then(|text| parse(&text));
    document.ok().and_then(|document| document.to_serde_value()).unwrap_or_default()
}

/// JSON with comments and trailing commas, but nothing looser.
fn parse(text: &str) -> Result<CstRootNode> {
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let document = CstRootNode::parse(text, &options);
    let document = document.map_err(|error| anyhow!("it is not valid JSON: {error}"))?;
    if document.value().is_some() && document.object_value().is_none() {
        bail!("it does not hold a JSON object");
    }
    Ok(document)
}

/// The entry at `section.key`, and that of the section.
fn find(root: &CstRootNode, section: &str, key: &str) -> Option<(CstObjectProp, CstObjectProp)> {
    let section = property(&root.object_value()?, section)?;
    Some((property(&section.object_value()?, key)?, section))
}

/// Of repeated keys, the last is the one that counts.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object.properties().into_iter().rfind(|entry| entry.decoded_name().as_deref() == Some(key))
}

fn section_or_new(root: &CstObject, name: &str) -> Result<CstObject> {
    match property(root, name) {
        Some(section) => section.object_value().with_context(|| format!("{name} is not an object")),
        None => Ok(root.object_value_or_set(name)),
    }
}

fn list_or_new(object: &CstObject, key: &str) -> Result<CstArray> {
    match property(object, key) {
        Some(list) => list.array_value().with_context(|| format!("{key} is not a list")),
        None => Ok(object.array_value_or_set(key)),
    }
}

fn string(node: CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

/// A container that holds a comment is not empty.
fn drop_if_empty(entry: CstObjectProp) {
    let text = entry.value().map(|value| value.to_string()).unwrap_or_default();
    if text.split_whitespace().map(str::len).sum::<usize>() == "{}".len() {
        entry.remove();
    }
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;
    use serde_json::json;

    use super::*;

    fn entries(version: &str) -> JsonEntries {
        JsonEntries {
            abandoned: vec!["/old".into()],
            list: ("rules", "allow", vec![format!("ours {version}")]),
            is_ours: |value| value.starts_with("ours"),
        }
    }

    #[test]
    fn the_rest_of_the_text_survives_adding_and_removing() {
        let plain = "{\n\t// mine\n\t\"z\": 1.0,\n\t\"rules\": {\n\t\t\"allow\": [\"a\"]\n\t}\n}\n";
        for text in [plain, &plain.replace('\n', "\r\n"), &format!("\u{feff}{plain}")] {
            let old = entries("1").add(text.as_bytes()).unwrap();
            let new = entries("2").add(&old).unwrap();
            assert_eq!(read_json(&new), json!({"z": 1.0, "rules": {"allow": ["a", "ours 2"]}}));
            assert_eq!(entries("2").add(&new).unwrap(), new);
            assert_eq!(entries("3").remove(&new).unwrap().as_bstr(), text);
        }
    }

    #[test]
    fn what_is_not_ours_is_not_removed() {
        let text = br#"{"env": {"X": "/older/file"}, "rules": {"allow": []}}"#;
        assert_eq!(entries("1").remove(text).unwrap(), text);
    }

    #[test]
    fn the_last_of_repeated_keys_is_edited() {
        let added = entries("1").add(br#"{"rules": {}, "rules": {"Y": "y"}}"#).unwrap();
        assert_eq!(read_json(&added)["rules"], json!({"Y": "y", "allow": ["ours 1"]}));
    }

    #[test]
    fn adding_takes_out_what_names_an_abandoned_file() {
        let added = entries("1").add(br#"{"env": {"X": "/old/file"}}"#).unwrap();
        assert_eq!(read_json(&added), json!({"rules": {"allow": ["ours 1"]}}));
    }

    #[test]
    fn other_shapes_are_refused_with_the_cause() {
        for (text, cause) in [
            ("{\n\"a\": }", "line 2"),
            ("{a: 1}", "not valid JSON"),
            ("[]", "JSON object"),
            (r#"{"rules": []}"#, "rules is not an object"),
            (r#"{"rules": {"allow": "a"}}"#, "allow is not a list"),
            ("{\0}\0", "UTF-8"),
        ] {
            let error = entries("1").add(text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
