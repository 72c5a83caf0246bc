use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

pub(crate) const LEDGER: &str = "home/.local/state/tokcut/ledger.jsonl";
/// Prints far more than any budget, in lines that do not fold.
const FLOOD: &str = "seq 100000 103999 | tr 0-9 a-j";

/// Version 1 as it is stored. 1,700,000,000,000 is 2023-11-14 22:13 UTC, a Tuesday.
pub(crate) const RECORDS: &str = r#"
{"v":1,"time":1700000000000,"filter":"pytest","project":"/p/a","id":"482913","bytes":[4000,400],"tokens":[1000,100],"status":1,"ms":1500}
{"v":1,"time":1700000001000,"filter":"pytest","project":"/p/a","id":"117204","bytes":[4000,400],"tokens":[1000,100],"status":1,"ms":900}
{"v":1,"time":1700000002000,"recall":true,"project":"/p/b","id":"482913","bytes":[0,1200],"tokens":[0,300],"status":0,"ms":0}
{"v":1,"time":1700000003000,"recall":true,"terminal":true,"id":"482913","bytes":[0,800],"tokens":[0,200],"status":0,"ms":0}
{"v":1,"time":1701500000000,"filter":"=SUM(1,\"2\")","project":"/p/ab","bytes":[200,80],"tokens":[50,20],"status":0,"ms":3}
{"v":1,"time":1701500001000,"filter":"ls","terminal":true,"bytes":[36000,40],"tokens":[9000,10],"status":0,"ms":3}
"#;

pub(crate) fn json(sandbox: &Sandbox, script: &str) -> Value {
    serde_json::from_str(&sandbox.bash(&format!("{script} --format json")).succeeded()).unwrap()
}

fn with_records() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(LEDGER, RECORDS);
    sandbox
}

fn names(rows: &Value) -> Vec<&str> {
    rows.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect()
}

#[test]
fn recalls_are_subtracted_and_terminal_runs_set_apart() {
    let expected = r#"Estimated tokens saved (all projects, all time)

Before    2,050  ████████████████████████████████████  in 3 runs
After       220  ████
Recalled    500  █████████                             with tokcut raw
Saved     1,330  64%

Command      Runs  Before  After  Saved    %      Recall rate
pytest          2   2,000    200  1,300  65%  ! 50% of 2 cuts
=SUM(1,"2")     1      50     20     30  60%                -

Not counted: 1 run at a terminal, 9,000 tokens cut to 10.
Smaller output is not the same as a smaller bill.
"#;
    assert_eq!(with_records().tokcut(&["gain"]).succeeded(), expected);
}

#[test]
fn commands_are_named_as_they_are_typed_and_json_names_their_filters() {
    let sandbox = Sandbox::new();
    let old = RECORDS.replace("pytest", "git-log-detail");
    sandbox.write(LEDGER, old.replace(r#"=SUM(1,\"2\")"#, "git-remote"));
    sandbox.program("git", "echo done");
    let runs =
        "for words in 'log --grep hidden' 'fetch hidden'; do tokcut exec -- git $words; done";
    let text = sandbox.bash(&format!("{runs}; tokcut gain")).succeeded();
    for name in ["git log -p", "git log --grep", "git fetch", "git push etc."] {
        assert!(text.contains(&format!("\n{name}  ")), "{name}: {text}");
    }
    assert_eq!(names(&json(&sandbox, "tokcut gain")["commands"]), ["git-log-detail", "git-remote"]);
    assert!(!sandbox.read(LEDGER).contains("hidden"));
}

#[test]
fn an_empty_report_does_not_advise_wiring_what_is_wired() {
    let said = Sandbox::new().bash("tokcut init claude >&2; tokcut gain").succeeded();
    assert!(said.contains("Wired: Claude Code.") && !said.contains("tokcut init"), "{said}");
}

#[test]
fn a_ledger_of_several_megabytes_is_read_whole() {
    let sandbox = Sandbox::new();
    sandbox.write(LEDGER, RECORDS.repeat(5000));
    let total = json(&sandbox, "tokcut gain")["total"].take();
    assert_eq!([&total["tokens_saved"], &total["runs_recalled"]], [1330 * 5000, 5000]);
}

#[test]
fn periods_are_local() {
    let sandbox = with_records();
    let gain = json(&sandbox, "TZ=UTC0 tokcut gain");
    assert_eq!(names(&gain["days"]), ["2023-11-14", "2023-12-02"]);
    assert_eq!(names(&gain["weeks"]), ["2023-W46", "2023-W48"]);
    assert_eq!(names(&gain["months"]), ["2023-11", "2023-12"]);
    assert_eq!(names(&json(&sandbox, "TZ=JST-9 tokcut gain")["days"])[0], "2023-11-15");
}

#[test]
fn a_report_can_be_narrowed() {
    let sandbox = with_records();
    for (script, saved) in [
        ("tokcut gain --project /p/a", 1300),
        ("TZ=UTC0 tokcut gain --since 2023-11-15", 30),
        ("TZ=JST-9 tokcut gain --since 2023-11-15", 1330),
        ("tokcut gain --since 7", 0),
        ("tokcut gain --since 100y", 1330),
    ] {
        assert_eq!(json(&sandbox, script)["total"]["tokens_saved"], saved, "{script}");
    }
    assert!(sandbox.tokcut(&["gain", "--since", "1/2/24"]).stderr.contains("such as 2026-01-31"));
}

#[test]
fn a_spreadsheet_gets_no_formula() {
    let csv = with_records().tokcut(&["gain", "--format", "csv"]).succeeded();
    let rows = [
        r#"command,"pytest",,2,2000,200,500,1300,2,1"#,
        r#"command,"'=SUM(1,""2"")",,1,50,20,0,30,0,0"#,
    ];
    assert_eq!(csv.lines().skip(1).collect::<Vec<_>>(), rows);
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let sandbox = with_records();
    let at_terminal = |variables| {
        let script = format!("TERM=xterm {variables} script -qec 'tokcut gain' /dev/null");
        sandbox.bash(&script).succeeded()
    };
    assert!(at_terminal("").contains("\x1b[32m"));
    assert!(!at_terminal("NO_COLOR=1").contains('\x1b'));
}

#[test]
fn a_reset_can_be_undone_and_no_data_says_what_to_do() {
    let sandbox = with_records();
    assert!(sandbox.tokcut(&["gain", "--reset"]).succeeded().contains("ledger.old.jsonl"));
    assert_eq!(sandbox.read(&LEDGER.replace(".jsonl", ".old.jsonl")), RECORDS);
    assert!(sandbox.tokcut(&["gain"]).succeeded().contains("tokcut init"));
}

#[test]
fn a_run_leaves_one_private_line_without_arguments_or_output() {
    let sandbox = Sandbox::new();
    let script = "mkdir .git sub; cd sub; export CLAUDECODE=1 CLAUDE_CODE_SESSION_ID=s1
                  tokcut exec -- sh -c 'echo hunter2; exit 3'";
    assert_eq!(sandbox.bash(script).stdout, "hunter2\n");
    let mut record: Value = serde_json::from_str(&sandbox.read(LEDGER)).unwrap();
    assert!(record["time"].take().is_u64() && record["ms"].take().is_u64());
    let project = sandbox.path("work").canonicalize().unwrap();
    let expected = json!({
        "v": 1, "time": null, "filter": "generic", "project": project, "agent": "claude",
        "session": "s1", "bytes": [8, 8], "tokens": [4, 4], "status": 3, "ms": null,
    });
    assert_eq!(record, expected);
    assert_eq!(fs::metadata(sandbox.path(LEDGER)).unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn parallel_runs_and_a_torn_line_lose_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write(LEDGER, "{\"v\":2,\"later\":true}\n{\"v\":1,\"time\":17");
    sandbox.bash("for n in $(seq 32); do tokcut exec -- echo $n & done; wait").succeeded();
    let gain = json(&sandbox, "tokcut gain");
    assert_eq!((&gain["total"]["runs"], &gain["skipped_records"]), (&json!(32), &json!(2)));
}

#[test]
fn a_ledger_that_cannot_be_written_disturbs_nothing() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path(LEDGER).parent().unwrap()).unwrap();
    let ledger = sandbox.path(LEDGER).display().to_string();
    symlink("/dev/full", &ledger).unwrap();
    for damage in [":", "rm $0; mkfifo $0", "rm $0; ulimit -f 0", "rm $0; mkdir $0"] {
        let script = damage.replace("$0", &ledger) + "; tokcut exec -- sh -c 'echo hi; exit 3'";
        let run = sandbox.bash(&script);
        assert_eq!(
            (run.status.code(), &*run.stdout, &*run.stderr),
            (Some(3), "hi\n", ""),
            "{damage}"
        );
    }
}

#[test]
fn the_ledger_can_be_turned_off() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/tokcut/config.toml", "ledger.enabled = false");
    let script =
        format!("tokcut exec -- sh -c '{FLOOD}'; echo a | tokcut filter --as ls; tokcut raw last");
    sandbox.bash(&script).succeeded();
    assert!(!sandbox.path(LEDGER).exists());
    assert!(sandbox.tokcut(&["gain"]).stderr.contains("ledger.enabled is false"));
}

#[test]
fn reading_everything_back_turns_a_saving_into_a_loss() {
    let sandbox = Sandbox::new();
    sandbox.bash(&format!("{FLOOD} | tokcut filter --as make")).succeeded();
    let before = json(&sandbox, "tokcut gain")["total"].take();
    assert!(before["tokens_saved"].as_i64().unwrap() > 0, "{before}");
    assert!(sandbox.tokcut(&["gain", "--graph"]).succeeded().contains(&"█".repeat(36)));

    sandbox.tokcut(&["raw", "last"]).succeeded();
    let after = json(&sandbox, "tokcut gain")["commands"][0].take();
    assert_eq!(after["tokens_saved"], -before["tokens_after"].as_i64().unwrap());
    assert_eq!(after["runs_recalled"], 1);
    assert!(sandbox.tokcut(&["gain", "--history"]).succeeded().contains("raw of "));
}

#[test]
fn escapes_redraws_and_a_persons_terminal_save_nothing() {
    let sandbox = Sandbox::new();
    sandbox.program("draw", r"for n in $(seq 500); do printf '\r\033[32m%s\033[0m' $n; done; echo");
    let script =
        format!("tokcut exec -- draw; script -qec \"tokcut exec -- sh -c '{FLOOD}'\" /dev/null");
    sandbox.bash(&script).succeeded();
    let gain = json(&sandbox, "tokcut gain");
    assert_eq!([&gain["total"]["runs"], &gain["terminal"]["runs"]], [1, 1]);
    assert!(gain["total"]["tokens_saved"].as_i64().unwrap() <= 0, "{gain}");
}

#[test]
fn the_graph_starts_at_the_first_recent_day_with_a_run() {
    let sandbox = with_records();
    let graph = || sandbox.bash("TZ=UTC0 tokcut gain --graph").succeeded();
    assert!(graph().contains("No runs in the last 30 days"));
    let day = 24 * 60 * 60 * 1000;
    let then = std::time::UNIX_EPOCH.elapsed().unwrap().as_millis() - 3 * day;
    sandbox.write(LEDGER, RECORDS.replacen("1700000001000", &then.to_string(), 1));
    let graph = graph();
    let days: Vec<&str> = graph.lines().filter(|line| line.starts_with("20")).collect();
    // Midnight may have passed since.
    assert!(matches!(days.len(), 4 | 5) && days[0].ends_with('█'), "{graph}");
}

#[test]
fn a_run_that_cannot_write_the_ledger_is_counted_and_later_moved_into_it() {
    let sandbox = Sandbox::new();
    // Not even root can make a folder where a file stands.
    let blocker = sandbox.write("home/.local", "");
    sandbox.tokcut(&["exec", "--", "ls", "/"]).succeeded();
    assert_eq!(json(&sandbox, "tokcut gain")["total"]["runs"], 1);
    assert_eq!(json(&sandbox, "HOME=$PWD tokcut gain")["total"]["runs"], 0);

    std::fs::remove_file(blocker).unwrap();
    for _ in 0..2 {
        assert_eq!(json(&sandbox, "tokcut gain")["total"]["runs"], 1);
    }
    assert_eq!(sandbox.read(LEDGER).lines().count(), 1);
}
