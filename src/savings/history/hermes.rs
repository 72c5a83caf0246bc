//! Hermes' SQLite database: an assistant's row holds calls, and later rows hold their results.

use std::path::Path;

use foldhash::HashSet;
use rusqlite::{Connection, OpenFlags};
use serde_json::Value;

use super::progress::Progress;
use super::{Call, Reading, Request};

const ROWS: &str = "
    SELECT m.id, m.session_id, coalesce(s.cwd, ''), m.timestamp * 1000.0, m.compacted,
           m.tool_call_id, CASE m.role WHEN 'tool' THEN m.content ELSE m.tool_calls END
    FROM messages m LEFT JOIN sessions s ON s.id = m.session_id
    WHERE m.tool_calls IS NOT NULL OR m.role = 'tool' AND coalesce(m.tool_name, 'terminal') = 'terminal'
    ORDER BY m.id";

/// Even a read-only connection makes `-wal` and `-shm` files. When Hermes has left none, the
/// database is complete without them.
fn open(path: &Path) -> rusqlite::Result<Connection> {
    let bytes = path.as_os_str().as_encoded_bytes();
    let escaped: String = bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
    let immutable = !path.with_extension("db-wal").exists();
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable={immutable}"), flags)
}

/// The keys and lines of calls. Compaction archives a session's rows and stores some of them again.
type Archived = HashSet<(String, String)>;

pub(super) fn read(path: &Path, reading: &mut Reading) -> rusqlite::Result<()> {
    let database = open(path)?;
    let last_id: Option<u32> =
        database.query_one("SELECT max(id) FROM messages", [], |row| row.get(0))?;
    let mut progress = Progress::new(reading.agent.title, last_id.unwrap_or(0).into());
    let (mut archived, mut position) = (Archived::default(), 0);
    let mut query = database.prepare(ROWS)?;
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let id: u32 = row.get(0)?;
        progress.advance((id - std::mem::replace(&mut position, id)).into());
        if read_row(row, &mut archived, reading).is_none() {
            reading.skipped.damaged_records += 1;
        }
    }
    Ok(())
}

/// `None` for a damaged row.
fn read_row(row: &rusqlite::Row, archived: &mut Archived, reading: &mut Reading) -> Option<()> {
    let (session, folder): (String, String) = (row.get(1).ok()?, row.get(2).ok()?);
    let time = row.get::<_, f64>(3).ok()? as i64;
    let is_compacted = row.get::<_, Option<bool>>(4).ok()? == Some(true);
    let body = row.get_ref(6).ok()?.as_str_or_null().ok()?.unwrap_or_default();
    // An id is unique only within its session.
    let key = |id: &str| format!("{session} {id}");
    if let Some(id) = row.get_ref(5).ok()?.as_str_or_null().ok()? {
        if let Some(request) = reading.pending.remove(&key(id)) {
            finish(request, time, body, reading);
        }
    } else if reading.scope.covers(time, &folder) {
        let calls: Vec<Value> = serde_json::from_str(body).ok()?;
        for call in calls.iter().filter(|call| call["function"]["name"] == "terminal") {
            let arguments: Value =
                serde_json::from_str(call["function"]["arguments"].as_str()?).ok()?;
            let call = (key(call["id"].as_str()?), arguments["command"].as_str()?.to_owned());
            if !archived.contains(&call) {
                archived.extend(is_compacted.then(|| call.clone()));
                let (session, folder) = (session.clone(), folder.clone());
                reading.pending.insert(call.0, Request { session, folder, time, line: call.1 });
            }
        }
    }
    Some(())
}

fn finish(request: Request, end: i64, content: &str, reading: &mut Reading) {
    // A warning may follow the JSON.
    let mut values = serde_json::Deserializer::from_str(content).into_iter::<Value>();
    let result = values.next().and_then(Result::ok).unwrap_or_default();
    // A refusal has the code -1, and a background command a process id.
    let code = result["exit_code"].as_u64().filter(|_| result["pid"].is_null());
    match code.zip(result["output"].as_str()) {
        Some((code, output)) => {
            (reading.visit)(&Call { request, end, output, shown: output, failed: code != 0 });
        }
        None => reading.skipped.calls_without_output += 1,
    }
}
