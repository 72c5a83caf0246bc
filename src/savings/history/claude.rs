//! Claude Code's transcripts: a JSON row a line, with a call and its result in separate rows.

use foldhash::HashSet;
use serde_json::Value;

use super::json_lines::{RowReader, time_of};
use super::{Call, Reading, Request};

#[derive(Default)]
pub(super) struct Transcripts {
    /// A forked conversation starts with copies of its parent's rows.
    seen: HashSet<(String, i64)>,
}

impl RowReader for Transcripts {
    const SIGNS: &[&str] = &["\"Bash\""];
    const RESULT_SIGN: &str = "\"tool_result\"";

    fn read_row(&mut self, row: &Value, reading: &mut Reading) -> Option<()> {
        for block in row["message"]["content"].as_array().into_iter().flatten() {
            if row["type"] == "assistant" && block["type"] == "tool_use" && block["name"] == "Bash"
            {
                let (id, time) = (block["id"].as_str()?.to_owned(), time_of(row)?);
                let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
                let (session, folder) = (text(&row["sessionId"]), text(&row["cwd"]));
                if reading.scope.covers(time, &folder) && self.seen.insert((id.clone(), time)) {
                    let line = text(&block["input"]["command"]);
                    reading.pending.insert(id, Request { session, folder, time, line });
                }
            } else if let Some(id) = block["tool_use_id"].as_str()
                && let Some(request) = reading.pending.remove(id)
                && finish(request, row, block, reading).is_none()
            {
                reading.skipped.calls_without_output += 1;
            }
        }
        Some(())
    }
}

/// `None` if the command did not run to its end.
fn finish(request: Request, row: &Value, result: &Value, reading: &mut Reading) -> Option<()> {
    let content = match &result["content"] {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect(),
        other => other.as_str()?.to_owned(),
    };
    let details = &row["toolUseResult"];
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
    let (end, output) = (time_of(row).unwrap_or(request.time), longer.unwrap_or(shown));
    (reading.visit)(&Call { request, end, output, shown, failed });
    Some(())
}
