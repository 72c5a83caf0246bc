//! Hermes' SQLite database: an assistant's row holds calls, and later rows hold their results.

use std::path::Path;

use foldhash::{HashMap, HashSet};
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::progress::Progress;
use super::{Call, Reading};
use crate::agent::HERMES;

const ROWS: &str = "
    SELECT m.id, m.session_id, coalesce(s.cwd, ''), m.timestamp * 1000.0, m.compacted,
           m.tool_call_id, CASE m.role WHEN 'tool' THEN m.content ELSE m.tool_calls END
    FROM messages m LEFT JOIN sessions s ON s.id = m.session_id
    WHERE m.tool_calls IS NOT NULL OR m.role = 'tool' AND coalesce(m.tool_name, 'terminal') = 'terminal'
    ORDER BY m.id";

pub(super) fn read(database: &Path, reading: &mut Reading) {
    if let Err(error) = read_database(database, reading) {
        reading.unreadable(database, error);
    }
}

/// Even a read-only connection makes `-wal` and `-shm` files. When Hermes has left none, the
/// database is complete without them.
fn open(path: &Path) -> rusqlite::Result<Connection> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
    let immutable = !path.with_extension("db-wal").exists();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable={immutable}"), flags)
}

struct MessageHeader {
    session: String,
    folder: String,
    time: i64,
    compacted: bool,
}

#[derive(Default)]
struct Calls {
    /// By session and call id, until the result comes: the time and the command line.
    pending: HashMap<(String, String), (i64, String)>,
    /// Compaction archives a session's rows and then stores some of them again.
    archived: HashSet<((String, String), String)>,
}

fn read_database(path: &Path, reading: &mut Reading) -> rusqlite::Result<()> {
    let database = open(path)?;
    let last_id: Option<u32> =
        database.query_one("SELECT max(id) FROM messages", [], |row| row.get(0))?;
    let mut progress = Progress::new(HERMES.title, last_id.unwrap_or(0).into());
    let (mut calls, mut position) = (Calls::default(), 0);
    let mut query = database.prepare(ROWS)?;
    let mut rows = query.query([])?;
    while let Some(columns) = rows.next()? {
        let id: u32 = columns.get(0)?;
        progress.advance((id - std::mem::replace(&mut position, id)).into());
        if calls.read_row(columns, reading).is_none() {
            reading.skipped.damaged_records += 1;
        }
    }
    reading.skipped.calls_without_output += calls.pending.len() as u64;
    Ok(())
}

impl Calls {
    /// `None` for a damaged row.
    fn read_row(&mut self, columns: &rusqlite::Row, reading: &mut Reading) -> Option<()> {
        let row = MessageHeader {
            session: columns.get(1).ok()?,
            folder: columns.get(2).ok()?,
            time: columns.get::<_, f64>(3).ok()? as i64,
            compacted: columns.get::<_, Option<bool>>(4).ok()? == Some(true),
        };
        let body = columns.get_ref(6).ok()?.as_str_or_null().ok()?.unwrap_or_default();
        match columns.get(5).ok()? {
            Some(id) => self.finish(row, id, body, reading),
            None if reading.covers(row.time, &row.folder) => self.start(&row, body)?,
            None => {}
        }
        Some(())
    }

    fn start(&mut self, row: &MessageHeader, calls: &str) -> Option<()> {
        for call in serde_json::from_str::<Vec<Value>>(calls).ok()? {
            if call["function"]["name"] != "terminal" {
                continue;
            }
            let arguments: Value =
                serde_json::from_str(call["function"]["arguments"].as_str()?).ok()?;
            let line = arguments["command"].as_str()?.to_owned();
            let call = ((row.session.clone(), call["id"].as_str()?.to_owned()), line);
            if !self.archived.contains(&call) {
                self.archived.extend(row.compacted.then(|| call.clone()));
                self.pending.insert(call.0, (row.time, call.1));
            }
        }
        Some(())
    }

    fn finish(&mut self, row: MessageHeader, id: String, content: &str, reading: &mut Reading) {
        let key = (row.session, id);
        let Some((start, line)) = self.pending.remove(&key) else { return };
        // A warning may follow the JSON.
        let mut values = serde_json::Deserializer::from_str(content).into_iter::<Value>();
        let result = values.next().and_then(Result::ok).unwrap_or_default();
        // A refusal has the code -1, and a background command a process id.
        let code = result["exit_code"].as_u64().filter(|_| result["pid"].is_null());
        let Some((code, output)) = code.zip(result["output"].as_str()) else {
            reading.skipped.calls_without_output += 1;
            return;
        };
        (reading.visit)(&Call {
            agent: HERMES.name,
            session: &key.0,
            folder: &row.folder,
            time: start..=row.time,
            line: &line,
            output,
            shown: output,
            failed: code != 0,
        });
    }
}
