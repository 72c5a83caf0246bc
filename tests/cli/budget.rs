//! The budget fits the reader, is shared by a line, and gives `| tail` the whole run.

use crate::sandbox::Sandbox;

/// Lines that no stage can fold.
fn varied(count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(7);
    let mut line = |_| format!("hit {}\n", (0..40).map(|_| random.lowercase()).collect::<String>());
    (0..count).map(&mut line).collect()
}

fn with_matches() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("work/big", varied(2000));
    sandbox
}

/// Runs a line as a hook would have it.
fn hooked(sandbox: &Sandbox, line: &str) -> String {
    let rewritten = sandbox.tokcut(&["rewrite", line]).succeeded();
    sandbox.bash(&format!("{{ {rewritten} }} >../out 2>&1; cat ../out")).stdout
}

#[test]
fn a_failure_gets_the_readers_smaller_limit() {
    let sandbox = with_matches();
    let size = |status: u8| {
        let line =
            format!("CLAUDECODE=1 tokcut exec --as 'grep hit' -- sh -c 'cat big; exit {status}'");
        sandbox.bash(&line).stdout.len()
    };
    assert!((20_000..=24_000).contains(&size(0)), "{}", size(0));
    assert!((8_000..10_000).contains(&size(1)), "{}", size(1));
}

#[test]
fn a_given_status_reaches_the_budget_and_the_ledger() {
    let sandbox = with_matches();
    let output = sandbox.bash("CLAUDECODE=1 tokcut filter --as 'grep hit' --status 2 <big");
    assert!((8_000..10_000).contains(&output.succeeded().len()));
    assert!(sandbox.read("home/.local/state/tokcut/ledger.jsonl").contains(r#""status":2,"#));
}

#[test]
fn stdout_and_stderr_share_one_budget() {
    let sandbox = with_matches();
    let sizes = |script: &str| {
        let run = sandbox.tokcut(&["exec", "--as", "grep hit", "--", "sh", "-c", script]);
        (run.stdout.len(), run.stderr.len())
    };
    let (out, errors) = sizes("cat big; cat big >&2");
    assert!(out + errors <= 24_000 && out.min(errors) > 9_000, "{out} {errors}");
    assert!(sizes("echo hit; cat big >&2").1 > 20_000);
}

#[test]
fn the_commands_of_a_line_share_one_budget() {
    let sandbox = with_matches();
    for (line, markers) in
        [("grep hit big; grep hit big", 2), ("for i in 1 2 3 4 5 6; do grep hit big; done", 6)]
    {
        let output = hooked(&sandbox, line);
        assert!((15_000..30_000).contains(&output.len()), "{line}: {}", output.len());
        assert_eq!(output.matches("cut: tokcut raw").count(), markers, "{line}");
    }
    assert!(hooked(&sandbox, "ls && grep hit big").len() > 20_000);
}

#[test]
fn the_next_line_in_the_same_shell_starts_afresh() {
    let sandbox = with_matches();
    let line = sandbox.tokcut(&["rewrite", "grep hit big || ls"]).succeeded();
    assert!(sandbox.bash(&line.repeat(3)).succeeded().len() > 3 * 18_000);
}

#[test]
fn under_an_agent_what_its_file_holds_already_counts() {
    let line = "export CLAUDECODE=1
        { head -c 15000 big; tokcut exec -- grep hit big; tokcut exec -- grep hit big; } >out; cat out";
    assert!((24_000..30_000).contains(&with_matches().bash(line).succeeded().len()));
}

#[test]
fn a_window_that_was_asked_for_is_cut_only_at_the_readers_limit() {
    let sandbox = with_matches();
    sandbox.write("work/app.log", varied(2000));
    for line in ["tail -n 600 app.log", "cat app.log | tail -600", "grep hit big | head -600"] {
        assert_eq!(hooked(&sandbox, line).lines().count(), 600, "{line}");
    }
    assert!((24_000..30_000).contains(&hooked(&sandbox, "tail -n 1500 app.log").len()));
}

#[test]
fn text_in_another_encoding_is_budgeted() {
    let sandbox = Sandbox::new();
    let koi8 =
        b"\xda\xc1\xc4\xc1\xde\xc1 \xd7\xd9\xd0\xcf\xcc\xce\xc5\xce\xc1\n\xcf\xcb\n".repeat(9000);
    sandbox.write("work/app.log", [&koi8[..], b"ERROR disk full\n"].concat());
    let size = sandbox.bash("tokcut exec -- cat app.log | tee out | wc -c; grep -a ERROR out");
    let output = size.succeeded();
    let (bytes, error) = output.split_once('\n').unwrap();
    assert!(bytes.trim().parse::<usize>().unwrap() <= 8_000 && error == "ERROR disk full\n");
}

/// A `make` whose error comes before `repeats` like lines.
fn with_make(repeats: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let script = format!(
        "echo 'a.c:3: error: no such type'; yes 'cleaning up the folder' | head -{repeats}; exit 2"
    );
    sandbox.program("make", &script);
    sandbox
}

#[test]
fn tail_prints_the_whole_run_when_that_is_no_longer() {
    let sandbox = with_make(200);
    let output = hooked(&sandbox, "make 2>&1 | tail -20; echo ${PIPESTATUS[*]}");
    assert!(
        output.starts_with("a.c:3: error: no such type\n") && output.ends_with("\n2 0\n"),
        "{output}"
    );
    assert_eq!(sandbox.tokcut(&["raw"]).succeeded().lines().count(), 201);
}

#[test]
fn tail_gets_a_smaller_report_when_the_whole_one_is_longer() {
    let sandbox = Sandbox::new();
    sandbox.write("work/log", ["a.c:3: error: no such type\n", &varied(100)].concat());
    sandbox.program("make", "cat log; exit 2");
    let output = hooked(&sandbox, "make 2>&1 | tail -10");
    assert!(output.starts_with("a.c:3: error: no such type\n") && output.len() <= 450, "{output}");
}

#[test]
fn otherwise_tail_prints_its_window_and_recall_has_the_rest() {
    let sandbox = with_make(200);
    assert_eq!(hooked(&sandbox, "make 2>&1 | tail -1"), "cleaning up the folder\n");
    assert!(sandbox.tokcut(&["raw"]).succeeded().starts_with("a.c:3: error"));
}

#[test]
fn head_and_the_tail_of_a_log_stay_windows() {
    let sandbox = with_make(200);
    assert_eq!(hooked(&sandbox, "make 2>&1 | head -1"), "a.c:3: error: no such type\n");
    assert!(!hooked(&sandbox, "make >app.log; cat app.log | tail -20").contains("error"));
}

#[test]
fn a_flood_is_compacted_in_little_address_space() {
    let sandbox = Sandbox::new();
    sandbox.write("work/log", [varied(5000), "error: disk full\n".into(), varied(5000)].concat());
    // The debug build's own code takes some tens of megabytes.
    let output = sandbox.bash("ulimit -v 131072 2>&-; tokcut filter --as make --status 1 <log");
    assert!(output.succeeded().contains("error: disk full\n"));
}
