//! `tokcut` in the `plugins.enabled` list of Hermes' `config.yaml`.

use std::str::FromStr;

use anyhow::{Context, Result, anyhow, ensure};
use yaml_edit::{Document, Mapping, YamlFile};
use yaml_rust2::{Yaml, YamlLoader};

use super::{Edit, change_text, decode};

const NAME: &str = "tokcut";

pub(crate) struct EnabledPlugin;

impl Edit for EnabledPlugin {
    fn add(&self, text: &[u8]) -> Result<Vec<u8>> {
        let enabled = |config: &Yaml| listed(config, "enabled") && !listed(config, "disabled");
        change_text(text, |text| change_until(text, enabled, enable))
    }

    fn remove(&self, text: &[u8]) -> Result<Vec<u8>> {
        let unlist = |text: &str| {
            change_mapping(text, |root| {
                take_out(&root.get_mapping("plugins")?, "enabled");
                Some(())
            })
        };
        change_text(text, |text| change_until(text, |config| !listed(config, "enabled"), unlist))
    }

    fn entries(&self) -> String {
        format!("plugins.enabled: {NAME}")
    }
}

impl EnabledPlugin {
    /// Whether Hermes is set to run its plugins in another process.
    pub(crate) fn runs_apart(text: &[u8]) -> bool {
        let config = decode(text).and_then(|text| load(&text));
        config.is_ok_and(|config| config["plugins"]["isolation"].as_str() == Some("host"))
    }
}

fn enable(text: &str) -> Option<String> {
    let config = load(text).ok()?;
    // A key that is written out would hide the user's value from a merge.
    let may_merge =
        |parent: &Yaml, key: &str| parent[key].is_badvalue() && !parent["<<"].is_badvalue();
    if may_merge(&config, "plugins") || may_merge(&config["plugins"], "enabled") {
        return None;
    }
    if config.is_null() {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        return Some(format!("{text}{gap}plugins:\n  enabled: [{NAME}]\n"));
    }
    change_mapping(text, |root| {
        let fresh = Document::from_str(&format!("enabled: [{NAME}]\n")).ok()?.as_mapping()?;
        let Some(plugins) = root.get_mapping("plugins") else {
            root.set("plugins", fresh);
            return Some(());
        };
        take_out(&plugins, "disabled");
        match plugins.get_sequence("enabled") {
            Some(_) if listed(&config, "enabled") => {}
            Some(list) => list.push(NAME),
            None => plugins.set("enabled", fresh.get_sequence("enabled")?),
        }
        Some(())
    })
}

fn take_out(plugins: &Mapping, key: &str) {
    let Some(list) = plugins.get_sequence(key) else { return };
    for index in (0..list.len()).rev() {
        if list.get(index).is_some_and(|item| item.yaml_eq(&NAME)) {
            list.remove(index);
        }
    }
}

fn change_mapping(text: &str, change: impl FnOnce(&Mapping) -> Option<()>) -> Option<String> {
    let file = YamlFile::from_str(text).ok()?;
    change(&file.document()?.as_mapping()?)?;
    Some(file.to_string())
}

/// A second parser checks the result: it must be `done`, and mean the same in all else.
fn change_until(
    text: &str,
    done: impl Fn(&Yaml) -> bool,
    change: impl FnOnce(&str) -> Option<String>,
) -> Result<String> {
    let before = load(text)?;
    if done(&before) {
        return Ok(text.to_owned());
    }
    let sound = |after: Yaml| done(&after) && all_else(after) == all_else(before);
    change(text).filter(|changed| load(changed).is_ok_and(sound)).with_context(|| {
        format!("its `plugins.enabled` is not a plain list; add or remove `{NAME}` there by hand")
    })
}

fn load(text: &str) -> Result<Yaml> {
    let documents = YamlLoader::load_from_str(text);
    let mut documents = documents.map_err(|error| anyhow!("it is not valid YAML: {error}"))?;
    let config = documents.pop().filter(|config| !config.is_badvalue()).unwrap_or(Yaml::Null);
    let one_mapping = documents.is_empty() && (config.is_hash() || config.is_null());
    ensure!(one_mapping, "it does not hold one YAML mapping");
    Ok(config)
}

fn listed(config: &Yaml, key: &str) -> bool {
    config["plugins"][key].as_vec().is_some_and(|list| list.contains(&Yaml::from_str(NAME)))
}

/// The settings without tokcut's entries, and without the containers that may be made for them.
fn all_else(config: Yaml) -> Yaml {
    let mut root = config.into_hash().unwrap_or_default();
    if let Some(Yaml::Hash(plugins)) = root.get_mut(&Yaml::from_str("plugins")) {
        for list in plugins.values_mut().filter_map(Yaml::as_mut_vec) {
            list.retain(|item| item.as_str() != Some(NAME));
        }
        plugins.retain(|_, value| !value.is_null() && *value != Yaml::Array(Vec::new()));
    }
    root.retain(|_, value| !value.is_null() && *value != Yaml::Hash(Default::default()));
    Yaml::Hash(root)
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
            // This would change `x`.
            ("plugins: {enabled: &x [other]}\nx: *x\n", "not a plain list"),
        ] {
            let error = EnabledPlugin.add(text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
