//! Noticing other tools that do tokcut's jobs. Nothing of theirs is changed.

use std::fs;
use std::path::Path;

use regex::Regex;
use serde::Deserialize;

use crate::host::install::edit::yaml_list;
use crate::host::{Description, Installation, read_settings};
use crate::sys::{dirs, programs, text_file};

/// The file explains the keys.
const PEERS: &str = include_str!("../../../integrations/peers.toml");

#[derive(Deserialize)]
struct Peers {
    peer: Vec<Peer>,
}

#[derive(Deserialize)]
struct Peer {
    #[serde(default)]
    is_caveman: bool,
    notice: String,
    traces: Vec<Trace>,
}

#[derive(Deserialize)]
struct Trace {
    agent: String,
    file: String,
    key: Option<String>,
    holds: String,
    fix: String,
}

/// What each tool that is found in these hosts will do, and how to settle it.
pub(crate) fn notices(hosts: &[&dyn Description], installation: &Installation) -> Vec<String> {
    let Peers { peer: peers } = toml::from_str(PEERS).expect("a test reads the file");
    let mut notices = Vec::new();
    for peer in peers.iter().filter(|peer| installation.caveman || !peer.is_caveman) {
        let (mut agents, mut fixes) = (Vec::new(), Vec::new());
        for agent in hosts.iter().filter_map(|host| host.agent()) {
            let mut traces = peer.traces.iter().filter(|trace| trace.agent == agent.name);
            if let Some((file, fix)) = traces.find_map(|trace| trace.find(&agent.folder().ok()?)) {
                agents.push(agent.name);
                fixes.push(format!("in {} ({file}), {fix}", agent.title));
            }
        }
        if !agents.is_empty() {
            let notice = peer.notice.replace("$AGENTS", &agents.join(" "));
            notices.push(notice.replace("$FIXES", &fixes.join("; ")));
        }
    }
    if let Some((other, false)) = programs::first_on_path("caveman", installation.binary.as_ref()) {
        notices.push(format!(
            "`caveman` runs another program ({}), which comes first on PATH and does not switch \
             tokcut's rules. Type `tokcut caveman`, or remove the other.",
            dirs::shortened(&other)
        ));
    }
    notices
}

impl Trace {
    /// The file's name and the fix.
    fn find(&self, folder: &Path) -> Option<(String, String)> {
        let path = folder.join(&self.file);
        let text = match &self.key {
            Some(key) if self.file.ends_with(".json") => read_settings(&path)[key].to_string(),
            Some(key) => yaml_list(&text_file::read(&path).ok()?, key)?.join("\n"),
            None if path.is_dir() => {
                let entries = fs::read_dir(&path).ok()?.flatten();
                entries.map(|entry| format!("{}\n", entry.file_name().display())).collect()
            }
            None => text_file::read(&path).ok()?,
        };
        let found = Regex::new(&self.holds).expect("a test tries each pattern").captures(&text)?;
        let (file, group) = (dirs::shortened(&path), found.get(1).map_or("", |it| it.as_str()));
        let fix = self.fix.replace("$1", group).replace("$FILE", &file);
        Some((file, fix))
    }
}
