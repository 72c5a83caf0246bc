//! The cavecrew subagents, and the variables that choose their models.
//!
//! Claude Code reads agent files before any hook runs. So an alias is put into each call, where
//! it holds at once; any other model name can only go into the file, and holds from the next load.

use std::path::Path;
use std::{env, fs};

use crate::caveman::crew::{model_variable, with_model};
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
    as_alias(&env::var(model_variable(name)).ok()?)
}

/// Brings the plugin's agent files in line with the variables. Whether any changed.
pub(super) fn update_files(plugin: &Path) -> bool {
    let mut changed = false;
    for (path, shipped) in AGENTS {
        let Ok(old) = fs::read_to_string(plugin.join(path)) else { continue };
        let model = env::var(model_variable(name_of(path))).ok();
        let model = model.filter(|model| as_alias(model).is_none());
        let new = with_model(&with_model_of(&old, shipped), model.as_deref());
        changed |= new != old && atomic::write(&plugin.join(path), new.as_bytes(), 0o644).is_ok();
    }
    changed
}

/// One agent file with the model of another.
pub(super) fn with_model_of(agent: &str, other: &str) -> String {
    with_model(agent, other.lines().find_map(|line| line.strip_prefix("model:")))
}

fn as_alias(model: &str) -> Option<&'static str> {
    ALIASES.into_iter().find(|alias| alias.eq_ignore_ascii_case(model.trim()))
}

fn name_of(path: &str) -> &str {
    path.trim_start_matches("agents/").trim_end_matches(".md")
}
