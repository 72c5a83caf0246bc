//! The cavecrew subagents, and the variables that choose their models.
//!
//! Claude Code reads agent files before any hook runs. So an alias is put into each call, where
//! it holds at once; any other model name can only go into the file, and holds from the next load.

use std::path::Path;
use std::{env, fs};

use crate::host::embed;
use crate::sys::atomic;

pub(super) const AGENTS: [(&str, &str); 3] = embed!("claude":
    "agents/cavecrew-builder.md",
    "agents/cavecrew-investigator.md",
    "agents/cavecrew-reviewer.md",
);

/// The Agent tool fails a call that names any other model.
const ALIASES: [&str; 3] = ["haiku", "sonnet", "opus"];

/// The model to put into a call of `subagent`, such as `tokcut:cavecrew-builder`.
pub(super) fn alias_for(subagent: &str) -> Option<&'static str> {
    let name = subagent.strip_prefix("tokcut:").unwrap_or(subagent);
    AGENTS.iter().find(|(path, _)| name_of(path) == name)?;
    as_alias(&chosen_model(name)?)
}

/// Brings the plugin's agent files in line with the variables. Whether any changed.
pub(super) fn update_files(plugin: &Path) -> bool {
    let mut changed = false;
    for (path, shipped) in AGENTS {
        let Ok(old) = fs::read_to_string(plugin.join(path)) else { continue };
        let model = chosen_model(name_of(path)).filter(|model| as_alias(model).is_none());
        let new = with_model(&with_model_of(&old, shipped), &model.unwrap_or_default());
        changed |= new != old && atomic::write(&plugin.join(path), new.as_bytes(), 0o644).is_ok();
    }
    changed
}

/// One agent file with the model of another.
pub(super) fn with_model_of(agent: &str, other: &str) -> String {
    with_model(
        agent,
        other.lines().find_map(|line| line.strip_prefix("model:")).unwrap_or_default(),
    )
}

/// `CAVECREW_BUILDER_MODEL` for `cavecrew-builder`.
fn chosen_model(agent: &str) -> Option<String> {
    env::var(format!("{}_MODEL", agent.to_uppercase().replace('-', "_"))).ok()
}

/// Each agent file names a model in its front matter. A value that is no model name changes nothing.
fn with_model(agent: &str, model: &str) -> String {
    match agent.lines().find(|line| line.starts_with("model:")) {
        Some(line) if is_model_name(model.trim()) => {
            agent.replacen(&format!("\n{line}"), &format!("\nmodel: {}", model.trim()), 1)
        }
        _ => agent.to_owned(),
    }
}

/// Admits aliases, ids and ARNs, and nothing that YAML reads as more than one plain value.
fn is_model_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.:/@[]".contains(letter))
        && !name.ends_with(':')
        && !name.contains("---")
}

fn as_alias(model: &str) -> Option<&'static str> {
    ALIASES.into_iter().find(|alias| alias.eq_ignore_ascii_case(model.trim()))
}

fn name_of(path: &str) -> &str {
    path.trim_start_matches("agents/").trim_end_matches(".md")
}

#[cfg(test)]
mod tests {
    use super::*;

    const AGENT: &str = "---\r\nname: a\r\nmodel: haiku\r\ntools: Read\r\n---\r\nmodel: body\r\n";

    #[test]
    fn only_a_model_name_changes_the_front_matter() {
        for model in ["opus", "sonnet[1m]", "us.anthropic.claude-x-v1:0", "claude-x@2025"] {
            assert_eq!(with_model(AGENT, &format!(" {model}\n")), AGENT.replace("haiku", model));
        }
        for value in ["", "x\ntools: Bash", "x\rtools: Bash", "a: b", "x:", "*x", "x---", "|"] {
            assert_eq!(with_model(AGENT, value), AGENT, "{value:?}");
        }
    }
}
