//! Claude Code's transcripts: a JSON row a line, with a call and its result in separate rows.

use std::path::Path;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde_json::Value;

use super::json_lines::{self, RowReader};
use super::{Call, Reading};
use crate::agent::CLAUDE;

pub(super) fn read(folder: &Path, reading: &mut Reading) {
    json_lines::read(folder, CLAUDE.title, &mut Transcripts::default(), reading);
}

struct Request {
    session: String,
    folder: String,
    time: i64,
    line: String,
}

#[derive(Default)]
struct Transcripts {
    /// By call id, until the result comes.
    pending: HashMap<String, Request>,
    /// A forked conversation starts with copies of its parent's rows.
    seen: HashSet<(String, i64)>,
}

impl RowReader for Transcripts {
    fn end_file(&mut self, reading: &mut Reading) {
        reading.skipped.calls_without_output += self.pending.drain().count() as u64;
    }

    fn read_row(&mut self, line: &[u8], reading: &mut Reading) -> Option<()> {
        let awaited = !self.pending.is_empty() && line.contains_str("\"tool_result\"");
        if !awaited && !line.contains_str("\"Bash\"") {
            return (line.is_empty() || line.ends_with(b"}")).then_some(());
        }
        let row: Value = serde_json::from_slice(line).ok()?;
        let time = || Some(row["timestamp"].as_str()?.parse::<Timestamp>().ok()?.as_millisecond());
        for block in row["message"]["content"].as_array().into_iter().flatten() {
            if row["type"] == "assistant" && block["type"] == "tool_use" && block["name"] == "Bash"
            {
                let (id, time) = (block["id"].as_str()?.to_owned(), time()?);
                let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
                let (session, folder) = (text(&row["sessionId"]), text(&row["cwd"]));
                if reading.covers(time, &folder) && self.seen.insert((id.clone(), time)) {
                    let line = text(&block["input"]["command"]);
                    self.pending.insert(id, Request { session, folder, time, line });
                }
            } else if let Some(id) = block["tool_use_id"].as_str()
                && let Some(request) = self.pending.remove(id)
            {
                let end = time().unwrap_or(request.time);
                if finish(&request, end, block, &row["toolUseResult"], reading).is_none() {
                    reading.skipped.calls_without_output += 1;
                }
            }
        }
        Some(())
    }
}

/// `None` if the command did not run to its end.
fn finish(
    request: &Request,
    end: i64,
    result: &Value,
    details: &Value,
    reading: &mut Reading,
) -> Option<()> {
    let content = match &result["content"] {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        other => other.as_str()?.to_owned(),
    };
    if details["interrupted"] == true || !details["backgroundTaskId"].is_null() {
        return None;
    }
    let failed = result["is_error"] == true;
    let shown = if failed {
        content.strip_prefix("Exit code ")?.split_once('\n').map_or("", |(_, output)| output)
    } else {
        &content
    };
    // Of long output, the model was shown only a preview.
    let longer = details["stdout"].as_str().filter(|_| shown.starts_with("<persisted-output>"));
    let Request { session, folder, time, line } = request;
    let (time, output) = (*time..=end, longer.unwrap_or(shown));
    (reading.visit)(&Call {
        agent: CLAUDE.name,
        session,
        folder,
        time,
        line,
        output,
        shown,
        failed,
    });
    Some(())
}
