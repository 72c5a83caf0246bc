//! Codex's rollouts: a JSON row a line.
//!
//! A command that has ended has a `CommandExecution` event, also when a script ran it. A rollout
//! without such events has only the model's call and its result.

use foldhash::HashSet;
use serde_json::Value;

use super::json_lines::{RowReader, time_of};
use super::{Call, Reading, Request};
use crate::agent::{CODEX, Reader};

#[derive(Default)]
pub(super) struct Rollouts {
    session: String,
    folder: String,
    /// The id, line and end of each call. A fork starts with copies of its parent's rows.
    seen: HashSet<(String, String, i64)>,
}

impl RowReader for Rollouts {
    const SIGNS: &[&str] = &["\"session_meta\"", "\"CommandExecution\"", "\"function_call\""];
    const RESULT_SIGN: &str = "\"function_call_output\"";

    fn read_row(&mut self, row: &Value, reading: &mut Reading) -> Option<()> {
        let (payload, time) = (&row["payload"], time_of(row)?);
        match payload["type"].as_str() {
            // A fork's own row comes before the copy of its parent's.
            _ if row["type"] == "session_meta" && self.session.is_empty() => {
                self.session = payload["id"].as_str()?.into();
                self.folder = payload["cwd"].as_str()?.into();
            }
            Some("function_call") if payload["name"] == "exec_command" => {
                let arguments: Value = serde_json::from_str(payload["arguments"].as_str()?).ok()?;
                let request = self.request(time, arguments["cmd"].as_str()?);
                if reading.scope.covers(time, &self.folder) {
                    reading.pending.insert(payload["call_id"].as_str()?.into(), request);
                }
            }
            Some("function_call_output") => _ = self.read_result(payload, time, reading),
            Some("item_completed") if payload["item"]["type"] == "CommandExecution" => {
                self.read_event(payload, time, reading)?;
            }
            _ => {}
        }
        Some(())
    }

    fn end_file(&mut self) {
        self.session.clear();
    }
}

impl Rollouts {
    fn request(&self, time: i64, line: &str) -> Request {
        Request {
            session: self.session.clone(),
            folder: self.folder.clone(),
            time,
            line: line.into(),
        }
    }

    fn read_event(&mut self, event: &Value, time: i64, reading: &mut Reading) -> Option<()> {
        let item = &event["item"];
        let id = item["id"].as_str()?;
        // A refusal has the code -1, or none.
        let Some(exit_code) = item["exit_code"].as_i64().filter(|&code| code >= 0) else {
            return Some(());
        };
        let end = event["completed_at_ms"].as_i64().unwrap_or(time);
        // The event's own start is when Codex noticed the process, which may have ended by then.
        let asked = reading.pending.remove(id).map(|request| request.time);
        let duration = &item["duration"];
        let took = duration["secs"].as_i64().unwrap_or(0) * 1000
            + duration["nanos"].as_i64().unwrap_or(0) / 1_000_000;
        let start = event["started_at_ms"].as_i64().unwrap_or(end).min(end - took);
        let line = item["command"].as_array()?.last()?.as_str()?;
        let output = item["aggregated_output"].as_str().unwrap_or_default();
        let request = self.request(asked.unwrap_or(start), line);
        self.add(id, Call { request, end, output, shown: output, failed: exit_code != 0 }, reading);
        Some(())
    }

    /// A command that is still running stays pending, for its event.
    fn read_result(&mut self, result: &Value, end: i64, reading: &mut Reading) -> Option<()> {
        let id = result["call_id"].as_str()?;
        let (head, output) = result["output"].as_str()?.split_once("\nOutput:\n")?;
        let code = head.lines().find_map(|line| line.strip_prefix("Process exited with code "))?;
        let failed = code.parse::<i64>().ok()? != 0;
        let request = reading.pending.remove(id)?;
        self.add(id, Call { request, end, output, shown: output, failed }, reading);
        Some(())
    }

    fn add(&mut self, id: &str, mut call: Call, reading: &mut Reading) {
        // The event holds more than the model was shown.
        let limit = Reader::named(CODEX.name).limit(call.failed).whole;
        call.shown = &call.output[..call.output.floor_char_boundary(limit)];
        if reading.scope.covers(call.request.time, &self.folder)
            && self.seen.insert((id.into(), call.request.line.clone(), call.end))
        {
            (reading.visit)(&call);
        }
    }
}
