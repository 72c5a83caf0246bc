//! `discover` and `session`, on what Claude Code 2.1.358 and Hermes Agent 0.19.0 recorded of the
//! same steps: `git status`, `shipments today`, `git status --bogus`, `git status | wc -l`, a denied
//! command, and `git status` again.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::gain::{LEDGER, json};
use crate::sandbox::Sandbox;

const TRANSCRIPT: &str = include_str!("../history/claude.jsonl");
const CLAUDE: &str = "home/.claude/projects/-home-dev-shop";
const HERMES: &str = "home/.hermes/state.db";

pub(crate) fn with_history() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("{CLAUDE}/a.jsonl"), TRANSCRIPT);
    let database = Connection::open(sandbox.write(HERMES, "")).unwrap();
    database.execute_batch("PRAGMA journal_mode = WAL").unwrap();
    database.execute_batch(include_str!("../history/hermes.sql")).unwrap();
    sandbox
}

fn runs(rows: &Value, name: &str) -> Value {
    rows.as_array().unwrap().iter().find(|row| row["name"] == name).unwrap()["runs"].clone()
}

#[test]
fn discover_replays_both_agents_and_writes_nothing() {
    let sandbox = with_history();
    let files = || sandbox.bash("find ~ -type f -exec cksum {} + | sort").succeeded();
    let before = files();
    let found = json(&sandbox, "tokcut discover --all");
    assert_eq!(runs(&found["filtered"], "git-status"), 6);
    assert_eq!(runs(&found["unfiltered"], "shipments"), 2);
    assert_eq!(found["skipped"]["calls_without_output"], 2);
    assert_eq!(files(), before);
    let text = sandbox.tokcut(&["discover", "--all"]).succeeded();
    assert!(text.contains("10 shell commands in 2 conversations; 0 went through"), "{text}");
}

#[test]
fn discover_finds_the_saving_that_the_filter_makes() {
    let sandbox = with_history();
    fs::remove_dir_all(sandbox.path(CLAUDE)).unwrap();
    let database = Connection::open(sandbox.path(HERMES)).unwrap();
    // Left open, as by a running Hermes, so that this change is only in the write-ahead log.
    database.execute("DELETE FROM messages WHERE id > 3", []).unwrap();
    let query = "SELECT content ->> 'output' FROM messages WHERE id = 3";
    sandbox
        .write("work/out", database.query_one(query, [], |row| row.get::<_, String>(0)).unwrap());

    let found = json(&sandbox, "tokcut discover --all")["total"]["tokens_saved"].take();
    let made = json(&sandbox, "tokcut filter --as 'git status' <out >&2; tokcut gain");
    assert!(found.as_i64().unwrap() > 20);
    assert_eq!(found, made["total"]["tokens_saved"]);
}

#[test]
fn output_that_a_hook_would_not_compact_saves_nothing() {
    let sandbox = Sandbox::new();
    for line in ["git status; cat a", "git status >&3"] {
        let transcript = TRANSCRIPT.replace("\"git status\"", &format!("\"{line}\""));
        sandbox.write(&format!("{CLAUDE}/a.jsonl"), transcript);
        let found = json(&sandbox, "tokcut discover --all");
        assert_eq!(found["not_replayed"]["runs"], 2, "{line}");
        assert_eq!(found["not_replayed"]["tokens_saved"], 0, "{line}");
    }
}

#[test]
fn copies_count_once_and_damage_is_counted() {
    let sandbox = with_history();
    sandbox.write(&format!("{CLAUDE}/fork.jsonl"), format!("{TRANSCRIPT}{}", &TRANSCRIPT[..99]));
    let compaction = "UPDATE messages SET active = 0, compacted = 1;
        INSERT INTO messages SELECT id + 100, session_id, role, content, tool_call_id, tool_calls,
            tool_name, timestamp + 60, 1, 0 FROM messages;
        UPDATE messages SET content = content || ' [Tool loop warning]'";
    Connection::open(sandbox.path(HERMES)).unwrap().execute_batch(compaction).unwrap();
    let found = json(&sandbox, "tokcut discover --all");
    assert_eq!([&found["total"]["runs"], &found["skipped"]["damaged_records"]], [10, 1]);

    sandbox.write(HERMES, "not a database");
    let text = sandbox.tokcut(&["discover", "--all"]).succeeded();
    assert!(
        text.contains("5 shell commands") && text.contains("state.db: file is not a"),
        "{text}"
    );
}

#[test]
fn a_subagents_commands_belong_to_its_conversation() {
    let sandbox = with_history();
    sandbox.write(&format!("{CLAUDE}/a/subagents/b.jsonl"), TRANSCRIPT.replace("call_mock", "sub"));
    let found = json(&sandbox, "tokcut session --all");
    assert_eq!([&found["sessions"][0]["commands"], &found["sessions"][1]["commands"]], [5, 10]);
}

#[test]
fn session_joins_the_history_with_the_ledger() {
    let sandbox = with_history();
    let script = "export HERMES_SESSION_ID=20261225_120522_ff0647
        git init -q; tokcut exec -- git status; tokcut exec -- git status
        TOKCUT_AGENT=opencode TOKCUT_SESSION=other tokcut exec -- true";
    sandbox.bash(script).succeeded();
    let saved = json(&sandbox, "tokcut gain")["total"]["tokens_saved"].take();
    let found = json(&sandbox, "tokcut session --all");
    let session = |agent: &str| {
        let mut sessions = found["sessions"].as_array().unwrap().iter();
        let session = sessions.find(|session| session["agent"] == agent).unwrap();
        json!([session["commands"], session["through_tokcut"], session["tokens_saved"]])
    };
    assert_eq!(session("hermes"), json!([5, 2, saved]));
    assert_eq!(session("claude"), json!([5, 0, 0]));
    assert_eq!(session("opencode"), json!([0, 0, 0]));
    let text = sandbox.tokcut(&["session", "--all"]).succeeded();
    assert!(text.contains("20% of 10 shell commands went through tokcut"), "{text}");
    assert_eq!(runs(&json(&sandbox, "tokcut discover --all")["filtered"], "git-status"), 4);
}

#[test]
fn runs_that_end_during_one_call_count_as_that_call() {
    let sandbox = with_history();
    let record = r#"{"v":1,"time":1798200317061,"filter":"git-status","agent":"claude","session":"7fe4f75a-5f76-401a-b387-d0c7363e420a","bytes":[40,4],"tokens":[10,1],"status":0,"ms":1}"#;
    sandbox.write(LEDGER, format!("{record}\n{record}\n"));
    let claude = json(&sandbox, "tokcut session --all")["sessions"][1].take();
    assert_eq!([&claude["through_tokcut"], &claude["tokens_saved"]], [1, 18]);
}

#[test]
fn an_empty_report_says_where_it_looked() {
    let sandbox = with_history();
    for narrowed in ["discover --since 2099-01-01", "session --all --project /elsewhere"] {
        let text = sandbox.bash(&format!("tokcut {narrowed}")).succeeded();
        assert!(
            text.starts_with("No shell commands") && text.contains(".hermes/state.db"),
            "{text}"
        );
    }
}
