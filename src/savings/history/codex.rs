//! Codex's rollouts: a JSON row a line.
//!
//! A command that has ended has a `CommandExecution` event, also when a script ran it. A rollout
//! without such events has only the model's call and its result.

use std::path::Path;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use serde_json::Value;

use super::json_lines::{self, RowReader};
use super::{Call, Reading};
use crate::agent::{CODEX, Reader};

/// A row that has none of these is not parsed.
const SIGNS: [&str; 4] =
    ["\"session_meta\"", "\"CommandExecution\"", "\"function_call\"", "\"function_call_output\""];

pub(super) fn read(folder: &Path, reading: &mut Reading) {
    json_lines::read(folder, CODEX.title, &mut Rollouts::default(), reading);
}

#[derive(Default)]
struct Rollouts {
    session: String,
    folder: String,
    /// By call id, until the command ends: the time and the command line.
    pending: HashMap<String, (i64, String)>,
    /// The id, line and end of each call. A fork starts with copies of its parent's rows.
    seen: HashSet<(String, String, i64)>,
}

struct Ended<'a> {
    id: &'a str,
    line: &'a str,
    time: (i64, i64),
    output: &'a str,
    exit_code: i64,
}

impl RowReader for Rollouts {
    fn read_row(&mut self, line: &[u8], reading: &mut Reading) -> Option<()> {
        if !SIGNS.iter().any(|sign| line.contains_str(sign)) {
            return (line.is_empty() || line.ends_with(b"}")).then_some(());
        }
        let row: Value = serde_json::from_slice(line).ok()?;
        let payload = &row["payload"];
        let time = row["timestamp"].as_str()?.parse::<Timestamp>().ok()?.as_millisecond();
        match payload["type"].as_str() {
            // A fork's own row comes before the copy of its parent's.
            _ if row["type"] == "session_meta" && self.session.is_empty() => {
                self.session = payload["id"].as_str()?.into();
                self.folder = payload["cwd"].as_str()?.into();
            }
            Some("function_call") if payload["name"] == "exec_command" => {
                let arguments: Value = serde_json::from_str(payload["arguments"].as_str()?).ok()?;
                let call = (time, arguments["cmd"].as_str()?.into());
                if reading.covers(time, &self.folder) {
                    self.pending.insert(payload["call_id"].as_str()?.into(), call);
                }
            }
            Some("function_call_output") => self.read_result(payload, time, reading),
            Some("item_completed") if payload["item"]["type"] == "CommandExecution" => {
                self.read_event(payload, time, reading)?;
            }
            _ => {}
        }
        Some(())
    }

    fn end_file(&mut self, reading: &mut Reading) {
        reading.skipped.calls_without_output += self.pending.drain().count() as u64;
        self.session.clear();
    }
}

impl Rollouts {
    fn read_event(&mut self, event: &Value, time: i64, reading: &mut Reading) -> Option<()> {
        let item = &event["item"];
        let id = item["id"].as_str()?;
        // A refusal has the code -1, or none.
        let Some(exit_code) = item["exit_code"].as_i64().filter(|&code| code >= 0) else {
            return Some(());
        };
        let end = event["completed_at_ms"].as_i64().unwrap_or(time);
        // The event's own start is when Codex noticed the process, which may have ended by then.
        let asked = self.pending.remove(id).map(|(asked, _)| asked);
        let duration = &item["duration"];
        let took = duration["secs"].as_i64().unwrap_or(0) * 1000
            + duration["nanos"].as_i64().unwrap_or(0) / 1_000_000;
        let start = event["started_at_ms"].as_i64().unwrap_or(end).min(end - took);
        let line = item["command"].as_array()?.last()?.as_str()?;
        let output = item["aggregated_output"].as_str().unwrap_or_default();
        self.visit(
            &Ended { id, line, time: (asked.unwrap_or(start), end), output, exit_code },
            reading,
        );
        Some(())
    }

    /// A command that is still running stays pending, for its event.
    fn read_result(&mut self, result: &Value, time: i64, reading: &mut Reading) {
        let (id, text) = (result["call_id"].as_str(), result["output"].as_str());
        let Some((id, (head, output))) = id.zip(text.and_then(|it| it.split_once("\nOutput:\n")))
        else {
            return;
        };
        let exit_code =
            head.lines().find_map(|line| line.strip_prefix("Process exited with code "));
        if let Some(exit_code) = exit_code.and_then(|code| code.parse().ok())
            && let Some((asked, line)) = self.pending.remove(id)
        {
            self.visit(&Ended { id, line: &line, time: (asked, time), output, exit_code }, reading);
        }
    }

    fn visit(&mut self, ended: &Ended, reading: &mut Reading) {
        let &Ended { id, line, time: (start, end), output, exit_code } = ended;
        if !reading.covers(start, &self.folder) || !self.seen.insert((id.into(), line.into(), end))
        {
            return;
        }
        // The event holds more than the model was shown.
        let limit = Reader::named(CODEX.name).limit(exit_code != 0).whole;
        (reading.visit)(&Call {
            agent: CODEX.name,
            session: &self.session,
            folder: &self.folder,
            time: start..=end,
            line,
            output,
            shown: &output[..output.floor_char_boundary(limit)],
            failed: exit_code != 0,
        });
    }
}
