//! The scripts that a Codex conversation is running. It writes each to its history before it starts it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

use bstr::ByteSlice;
use foldhash::HashMap;
use serde_json::Value;
use walkdir::WalkDir;

use crate::agent::CODEX;

/// Several times what a model's context holds. Only the end of a longer history is read.
const MAX_BYTES: u64 = 4 << 20;
const YIELDED: &str = "Script running with cell ID ";

/// `None` if no script is seen, as in a conversation that keeps no history.
pub(super) fn scripts(conversation: &str) -> Option<Vec<String>> {
    let folder = CODEX.folder().ok()?.join(CODEX.history?.path);
    let newest_first = WalkDir::new(folder).sort_by(|a, b| b.file_name().cmp(a.file_name()));
    let ending = format!("-{conversation}.jsonl");
    let mut entries = newest_first.into_iter().flatten();
    let entry = entries.find(|entry| entry.file_name().to_string_lossy().ends_with(&ending))?;

    let (mut file, mut rows) = (File::open(entry.path()).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(MAX_BYTES))).ok()?;
    file.read_to_end(&mut rows).ok()?;
    Some(unfinished(&rows)).filter(|scripts| !scripts.is_empty())
}

fn unfinished(rows: &[u8]) -> Vec<String> {
    // By the call that awaits it, or else by its cell.
    let mut running = HashMap::default();
    let rows = rows.lines().filter(|row| row.contains_str("\"call_id\":"));
    for row in rows.filter_map(|row| serde_json::from_slice::<Value>(row).ok()) {
        let field = |name: &str| row["payload"][name].as_str().unwrap_or_default();
        let (from, to) = match (field("type"), field("name")) {
            ("custom_tool_call", "exec") => {
                running.insert(field("call_id").to_owned(), field("input").to_owned());
                continue;
            }
            ("function_call", "wait") => {
                let arguments: Value = serde_json::from_str(field("arguments")).unwrap_or_default();
                let cell = arguments["cell_id"].as_str().unwrap_or_default();
                (cell.to_owned(), Some(field("call_id")))
            }
            // An output with a name is a notice from a script that goes on.
            ("custom_tool_call_output" | "function_call_output", "") => {
                let output =
                    row["payload"]["output"][0]["text"].as_str().unwrap_or(field("output"));
                let cell = output.strip_prefix(YIELDED).and_then(|rest| rest.lines().next());
                (field("call_id").to_owned(), cell)
            }
            _ => continue,
        };
        if let (Some(script), Some(to)) = (running.remove(&from), to) {
            running.insert(to.to_owned(), script);
        }
    }
    running.into_values().collect()
}
