//! `tokcut` in the `plugins.enabled` list of Hermes' `config.yaml`.

use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use yaml_edit::{Document, Mapping, Sequence, YamlFile, YamlNode};

use super::{Edit, change_text, decode};

const NAME: &str = "tokcut";
const NOT_PLAIN: &str =
    "its `plugins.enabled` is not a plain list; add or remove `tokcut` there by hand";

pub(crate) struct EnabledPlugin;

impl Edit for EnabledPlugin {
    fn add(&self, text: &[u8]) -> Result<Vec<u8>> {
        change_text(text, |text| {
            let (file, Some(root)) = parse(text)? else {
                let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
                return Ok(format!("{text}{gap}plugins:\n  enabled: [{NAME}]\n"));
            };
            let fresh = Document::from_str(&format!("enabled: [{NAME}]\n"))?;
            let Some(plugins) = child(&root, "plugins", YamlNode::as_mapping)? else {
                root.set("plugins", fresh.as_mapping().context(NOT_PLAIN)?);
                return checked(text, &file);
            };
            plugins.get_sequence("disabled").inspect(take_out);
            match child(&plugins, "enabled", YamlNode::as_sequence)? {
                Some(list) if list.values().any(|item| item.yaml_eq(&NAME)) => {}
                Some(list) => list.push(NAME),
                None => plugins.set("enabled", fresh.get_sequence("enabled").context(NOT_PLAIN)?),
            }
            checked(text, &file)
        })
    }

    fn remove(&self, text: &[u8]) -> Result<Vec<u8>> {
        change_text(text, |text| {
            let (file, root) = parse(text)?;
            let plugins = root.and_then(|root| root.get_mapping("plugins"));
            plugins.and_then(|plugins| plugins.get_sequence("enabled")).inspect(take_out);
            checked(text, &file)
        })
    }

    fn entries(&self) -> String {
        format!("plugins.enabled: {NAME}")
    }
}

impl EnabledPlugin {
    /// Whether Hermes is set to run its plugins in another process.
    pub(crate) fn runs_apart(text: &[u8]) -> bool {
        let root = decode(text).and_then(|text| parse(&text)).ok().and_then(|(_, root)| root);
        root.and_then(|root| root.get("plugins")?.get("isolation"))
            .is_some_and(|it| it.yaml_eq(&"host"))
    }
}

/// The items of the list at `SECTION/KEY`.
pub(crate) fn yaml_list(text: &str, place: &str) -> Option<Vec<String>> {
    let (section, key) = place.split_once('/')?;
    let list = parse(text).ok()?.1?.get_mapping(section)?.get_sequence(key)?;
    Some(list.values().map(|item| item.to_string()).collect())
}

/// A file with no settings has no mapping.
fn parse(text: &str) -> Result<(YamlFile, Option<Mapping>)> {
    let file =
        YamlFile::from_str(text).map_err(|error| anyhow!("it is not valid YAML: {error}"))?;
    let root = file.document().and_then(|document| document.as_mapping());
    let mut lines = text.lines().map(|line| line.trim_start_matches("---").trim());
    let is_blank = lines.all(|line| line.is_empty() || line.starts_with('#'));
    let one_mapping = is_blank || (root.is_some() && file.documents().count() == 1);
    ensure!(one_mapping, "it does not hold one YAML mapping");
    Ok((file, root))
}

/// The value of a key that is written once, and is of the wanted `kind`. Setting a key that may
/// come from a merge would hide the user's value.
fn child<T: Clone>(
    parent: &Mapping,
    key: &str,
    kind: fn(&YamlNode) -> Option<&T>,
) -> Result<Option<T>> {
    let count = |key: &str| {
        parent.keys().filter(|it| it.to_string().trim().trim_matches(['"', '\'']) == key).count()
    };
    ensure!(count(key) == 1 || count(key) + count("<<") == 0, NOT_PLAIN);
    let value =
        parent.get(key).filter(|value| !["", "~", "null"].contains(&value.to_string().trim()));
    value.map(|value| kind(&value).cloned().context(NOT_PLAIN)).transpose()
}

/// Through an alias, an edit can reach another setting.
fn checked(before: &str, file: &YamlFile) -> Result<String> {
    let after = file.to_string();
    if let (true, Some(old), Some(new)) = (after != before, parse(before)?.1, parse(&after)?.1) {
        let mut others = old.iter().filter(|(key, _)| !key.yaml_eq(&"plugins"));
        ensure!(
            others.all(|(key, value)| new.get(&key).is_some_and(|it| it.yaml_eq(&value))),
            NOT_PLAIN
        );
    }
    Ok(after)
}

fn take_out(list: &Sequence) {
    for index in (0..list.len()).rev() {
        if list.get(index).is_some_and(|item| item.yaml_eq(&NAME)) {
            list.remove(index);
        }
    }
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::*;

    #[test]
    fn the_entry_follows_the_files_own_layout() {
        for (before, after) in [
            ("", "plugins:\n  enabled: [tokcut]\n"),
            ("# note", "# note\nplugins:\n  enabled: [tokcut]\n"),
            ("a: 1 # why\r\n", "a: 1 # why\r\nplugins:\r\n  enabled: [tokcut]\r\n"),
            ("plugins:\nb: 1\n", "plugins:\n  enabled: [tokcut]\nb: 1\n"),
            ("plugins: {enabled: [a]}", "plugins: {enabled: [a, tokcut]}"),
            ("plugins: {disabled: ['tokcut']}", "plugins: {disabled: [], enabled: [tokcut]}"),
            (
                "plugins:\n  enabled:\n  - a # why\nb: 1\n",
                "plugins:\n  enabled:\n  - a # why\n  - tokcut\nb: 1\n",
            ),
        ] {
            assert_eq!(EnabledPlugin.add(before.as_bytes()).unwrap().as_bstr(), after);
            assert_eq!(EnabledPlugin.add(after.as_bytes()).unwrap().as_bstr(), after);
            assert!(!EnabledPlugin.remove(after.as_bytes()).unwrap().contains_str(NAME));
        }
    }

    #[test]
    fn a_change_that_would_lose_a_setting_is_refused() {
        for (text, cause) in [
            ("a: [1\nb: 2", "not valid YAML"),
            ("- a\n", "one YAML mapping"),
            ("a: 1\n---\nb: 2\n", "one YAML mapping"),
            ("plugins: {enabled: other}", "not a plain list"),
            ("x: &x [other]\nplugins:\n  enabled: *x\n", "not a plain list"),
            ("x: &x {enabled: [other]}\nplugins:\n  <<: *x\n", "not a plain list"),
            ("plugins: {enabled: &x [other]}\nx: *x\n", "not a plain list"),
            ("plugins: {}\nplugins: {enabled: [other]}\n", "not a plain list"),
        ] {
            let error = EnabledPlugin.add(text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
