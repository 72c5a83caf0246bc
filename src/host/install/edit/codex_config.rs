//! Variables for commands, and a passage of `developer_instructions`, in Codex's `config.toml`.

use anyhow::{Context, Result, anyhow, ensure};
use regex::{Captures, Regex};
use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::{Edit, change_text, decode};

const POLICY: &str = "shell_environment_policy";
const INSTRUCTIONS: &str = "developer_instructions";
const APART: &str = "tokcut-apart-";
const OPEN: &str = "<tokcut>\n";
const CLOSE: &str = "\n</tokcut>";
/// With none, a bash in Codex's sandbox takes itself for a remote shell and skips `BASH_ENV`.
const LEVEL: &str = "SHLVL";
/// bash reads this as 1. The zero tells it from a value of the user's.
const OUR_LEVEL: &str = "01";

pub(crate) struct CodexConfig {
    /// Each is set to `script`.
    pub(crate) script_variables: [&'static str; 2],
    pub(crate) script: String,
    /// Whether a value is the script of any copy of tokcut.
    pub(crate) is_script: fn(&str) -> bool,
    pub(crate) instructions: Option<String>,
}

impl Edit for CodexConfig {
    fn add(&self, text: &[u8]) -> Result<Vec<u8>> {
        change_document(text, |document| {
            let variables = table_or_new(table_or_new(document.as_table_mut(), POLICY)?, "set")?;
            for name in self.script_variables {
                set_string(variables, name, &self.script);
            }
            if !variables.contains_key(LEVEL) {
                set_string(variables, LEVEL, OUR_LEVEL);
            }
            set_passage(document, self.instructions.as_deref())
        })
    }

    fn remove(&self, text: &[u8]) -> Result<Vec<u8>> {
        change_document(text, |document| {
            let policy = document.get_mut(POLICY).and_then(Item::as_table_like_mut);
            if policy.is_some_and(|policy| self.take_variables_out_of(policy)) {
                remove_if_empty(document.as_table_mut(), POLICY);
            }
            set_passage(document, None)
        })
    }

    fn entries(&self) -> String {
        let instructions = self.instructions.as_ref().map(|_| format!("; {INSTRUCTIONS}"));
        format!("{POLICY}.set: BASH_ENV{}", instructions.unwrap_or_default())
    }
}

impl CodexConfig {
    /// All that the file tells the model, the user's part too.
    pub(crate) fn instructions_in(file: &[u8]) -> Option<String> {
        Some(parse(&decode(file).ok()?).ok()?.get(INSTRUCTIONS)?.as_str()?.to_owned())
    }

    /// Fails if the variables would take the place of the user's, or would never arrive.
    /// Codex merges the filters of its `layers` of settings.
    pub(crate) fn ensure_usable(&self, layers: &[&[u8]]) -> Result<()> {
        let mut allowed = Vec::new();
        for layer in layers {
            let document = parse(&decode(layer)?)?;
            let Some(policy) = document.get(POLICY) else { continue };
            let theirs = policy.get("set").and_then(|set| set.get("BASH_ENV")?.as_str());
            ensure!(theirs.is_none_or(self.is_script), "it sets a BASH_ENV of your own");
            allowed.extend(included(policy).map(str::to_owned));
        }
        let passes = |name| allowed.is_empty() || allowed.iter().any(|glob| fits(glob, name));
        let [bash, zsh] = self.script_variables;
        ensure!(
            [bash, zsh, LEVEL].into_iter().all(passes),
            "include {bash}, {zsh} and {LEVEL} in the `filters` or `include_only` of {POLICY}"
        );
        Ok(())
    }

    /// Whether any was there.
    fn take_variables_out_of(&self, policy: &mut dyn TableLike) -> bool {
        let Some(variables) = policy.get_mut("set").and_then(Item::as_table_like_mut) else {
            return false;
        };
        let before = variables.len();
        for name in self.script_variables {
            if variables.get(name).and_then(Item::as_str).is_some_and(self.is_script) {
                variables.remove(name);
            }
        }
        if variables.get(LEVEL).and_then(Item::as_str) == Some(OUR_LEVEL) {
            variables.remove(LEVEL);
        }
        let any = variables.len() < before;
        if any {
            remove_if_empty(policy, "set");
        }
        any
    }
}

/// If there are any of these patterns, Codex keeps only the variables that fit one. Its exclusions
/// come before `set`, and so do no harm.
fn included(policy: &Item) -> impl Iterator<Item = &str> {
    let filters = policy.get("filters").and_then(Item::as_table_like);
    let filters = filters.into_iter().flat_map(TableLike::iter);
    let only = policy.get("include_only").and_then(Item::as_array).into_iter().flatten();
    filters
        .filter_map(|(glob, action)| (action.as_str()? == "include").then_some(glob))
        .chain(only.filter_map(Value::as_str))
}

fn fits(glob: &str, name: &str) -> bool {
    let pattern = regex::escape(glob).replace(r"\*", ".*").replace(r"\?", ".");
    Regex::new(&format!("(?i)^{pattern}$")).is_ok_and(|pattern| pattern.is_match(name))
}

/// Puts `passage` at the end of the user's instructions, in place of an older one.
fn set_passage(document: &mut DocumentMut, passage: Option<&str>) -> Result<()> {
    let old = match document.get(INSTRUCTIONS) {
        Some(item) => item.as_str().with_context(|| format!("{INSTRUCTIONS} is not a string"))?,
        None => "",
    };
    let ours = passage.map(|passage| format!("{OPEN}{passage}{CLOSE}"));
    let around =
        old.split_once(OPEN).and_then(|(head, rest)| Some((head, rest.split_once(CLOSE)?.1)));
    let new = match (around, ours) {
        (None, None) => return Ok(()),
        (None, Some(ours)) if old.is_empty() => ours,
        (None, Some(ours)) => format!("{old}\n\n{ours}"),
        (Some((head, tail)), Some(ours)) => format!("{head}{ours}{tail}"),
        (Some((head, tail)), None) => {
            format!("{}{tail}", head.strip_suffix("\n\n").unwrap_or(head))
        }
    };
    if new.is_empty() {
        document.remove(INSTRUCTIONS);
    } else {
        set_string(document.as_table_mut(), INSTRUCTIONS, &new);
    }
    Ok(())
}

/// Keeps the comments around a value that is there.
fn set_string(table: &mut dyn TableLike, key: &str, text: &str) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) if old.as_str() == Some(text) => {}
        Some(old) => {
            let decor = old.decor().clone();
            *old = text.into();
            *old.decor_mut() = decor;
        }
        None => drop(table.insert(key, toml_edit::value(text))),
    }
}

fn table_or_new<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    let table = parent.get_mut(key).and_then(Item::as_table_like_mut);
    table.with_context(|| format!("{key} is not a table"))
}

/// A table that has a comment above it is not empty.
fn remove_if_empty(parent: &mut dyn TableLike, key: &str) {
    let Some(item) = parent.get(key) else { return };
    let above = item.as_table().and_then(|table| table.decor().prefix()?.as_str());
    if item.as_table_like().is_some_and(TableLike::is_empty) && !above.unwrap_or("").contains('#') {
        parent.remove(key);
    }
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error| anyhow!("it is not valid TOML: {error}"))
}

/// The writer gathers dotted keys that begin alike. So each gets a first part of its own, bar those
/// that may lead to the table which is edited.
fn set_apart(text: &str) -> Result<String> {
    let part = r#"(?:[A-Za-z0-9_-]+|"[^"\n]*"|'[^'\n]*')[ \t]*"#;
    let dotted = Regex::new(&format!(r"(?m)^([ \t]*)({part}(?:\.[ \t]*{part})+=)"))?;
    let marked = dotted.replace_all(text, |found: &Captures| {
        let mut parts = found[2].split(['.', '=', '"', '\'']).map(str::trim);
        let mark = format!("{APART}{}.", found.get_match().start());
        let mark = if parts.any(|part| part == "set") { "" } else { &mark };
        format!("{}{mark}{}", &found[1], &found[2])
    });
    Ok(marked.into_owned())
}

/// The parser writes plain line feeds, so a file's own line ends are put back.
fn change_document(
    bytes: &[u8],
    change: impl FnOnce(&mut DocumentMut) -> Result<()>,
) -> Result<Vec<u8>> {
    change_text(bytes, |text| {
        parse(text)?;
        let mut document = parse(&set_apart(&text.replace("\r\n", "\n"))?)?;
        let marks = Regex::new(&format!(r"{APART}\d+\."))?;
        let render = |it: &DocumentMut| marks.replace_all(&it.to_string(), "").into_owned();
        let before = render(&document);
        change(&mut document)?;
        Ok(match render(&document) {
            after if after == before => text.to_owned(),
            after if text.contains("\r\n") => after.replace('\n', "\r\n"),
            after => after,
        })
    })
}

#[cfg(test)]
mod tests {
    use bstr::ByteSlice;

    use super::*;

    fn config(instructions: &str) -> CodexConfig {
        CodexConfig {
            script_variables: ["BASH_ENV", "ZSH"],
            script: "/it's/ours".into(),
            is_script: |value| value.ends_with("ours"),
            instructions: Some(instructions.into()),
        }
    }

    #[test]
    fn the_rest_of_the_text_survives_adding_and_removing() {
        for text in [
            "",
            "# only a comment\n",
            "\u{feff}# mine\r\nmodel = 'm'\r\n\r\n[tui]\r\nx = 1 # why\r\n",
            "developer_instructions = \"Be kind.\" # why\n",
            "[shell_environment_policy]\ninherit = 'all'\n",
            "[shell_environment_policy.set]\nSHLVL = \"1\"\n",
            "shell_environment_policy.set.A = 'b'\n",
            "features.a = 1\nmodel = 'm'\n# why\n  features . 'b' = [\n1.5]\n[t]\nx.a = 1\ny = 1\nx.b = 1\n",
            "shell_environment_policy.inherit = 'all'\na = 1\nshell_environment_policy.exclude = []\n",
            "developer_instructions = \"\"\"\nWrite\na.b = 1\"\"\"\n",
        ] {
            let old = config("old").add(text.as_bytes()).unwrap();
            let new = config("new \"\"\"\\").add(&old).unwrap();
            let read = parse(&decode(&new).unwrap()).unwrap();
            assert_eq!(read[POLICY]["set"]["BASH_ENV"].as_str(), Some("/it's/ours"));
            let instructions = read[INSTRUCTIONS].as_str().unwrap().replace('\r', "");
            assert!(instructions.ends_with("<tokcut>\nnew \"\"\"\\\n</tokcut>"), "{instructions}");
            assert!(!instructions.contains("old"));
            assert_eq!(config("new \"\"\"\\").add(&new).unwrap(), new);
            assert_eq!(config("").remove(&new).unwrap().as_bstr(), text);
        }
    }

    #[test]
    fn an_inline_table_gets_the_variables_too() {
        let new = config("a").add(b"shell_environment_policy = { inherit = 'all' }").unwrap();
        let read = parse(new.to_str().unwrap()).unwrap();
        assert_eq!(read[POLICY]["set"][LEVEL].as_str(), Some(OUR_LEVEL));
    }

    #[test]
    fn a_policy_that_defeats_the_variables_is_refused() {
        for (policy, cause) in [
            ("set.BASH_ENV = 'mine'", Some("of your own")),
            ("include_only = ['PATH']", Some("include_only")),
            ("include_only = ['BASH_*', 'ZSH', 'SHLVL']", None),
            ("include_only = ['path', '*_env', 'z?h', 's*l']", None),
            ("include_only = ['BASH.ENV', 'ZSH', 'SHLVL']", Some("include_only")),
            ("filters = { PATH = 'include', BASH_ENV = 'exclude' }", Some("filters")),
            ("filters = { '*sh*' = 'include' }", None),
            ("filters = { '*' = 'exclude' }", None),
        ] {
            let outcome = config("").ensure_usable(&[format!("[{POLICY}]\n{policy}").as_bytes()]);
            match cause {
                Some(cause) => assert!(outcome.unwrap_err().to_string().contains(cause)),
                None => outcome.unwrap(),
            }
        }
    }
}
