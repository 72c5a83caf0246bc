//! A test run ends with how it compares with the last one, where both ran their tests.

use crate::sandbox::Sandbox;

/// A `pytest` that fails the tests named in the file `failing`, of the number in `total`.
const PYTEST: &str = r#"#!/bin/bash
read -ra failing <failing
echo '============================= test session starts =============================='
for _ in {1..9}; do echo 'tests/test_a.py ...............................................  [ 50%]'; done
echo '=========================== short test summary info ============================'
for name in "${failing[@]}"; do echo "FAILED tests/test_a.py::$name - assert 0"; done
cat interruption 2>/dev/null
echo "${#failing[@]} failed, $(($(cat total) - ${#failing[@]})) passed in 0.10s"
exit 1
"#;

/// The last line of each run of `script` that says "since", or `-`.
fn comparisons(sandbox: &Sandbox, script: &str) -> Vec<String> {
    sandbox.write("work/pytest", PYTEST);
    let prelude = r#"chmod +x pytest; PATH=$PWD:$PATH; echo 9 >total
        run() { echo "$1" >failing; shift; tokcut exec -- pytest "$@" | grep since || echo -; }"#;
    sandbox.bash(&format!("{prelude}\n{script}")).succeeded().lines().map(String::from).collect()
}

#[test]
fn it_counts_what_changed_and_names_what_is_new() {
    let lines =
        comparisons(&Sandbox::new(), "run 'a b c'; run 'b c d'; echo 10 >total; run d; run ''");
    let expected = [
        "-",
        "[since the last run: 1 no longer fails, 2 still fail, 1 new: tests/test_a.py::d]",
        "[since the last run: 2 no longer fail, 1 still fails]",
        "[since the last run: 1 no longer fails]",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn it_says_nothing_of_runs_that_may_have_left_tests_out() {
    for script in [
        "run a -x; run b -x",
        "run a --lf; run b --lf",
        "run a; echo 8 >total; run b",
        "run a; echo '!!! Interrupted: 1 error during collection !!!' >interruption; run b; rm interruption; run b",
    ] {
        assert!(comparisons(&Sandbox::new(), script).iter().all(|line| line == "-"), "{script}");
    }
}

#[test]
fn it_compares_only_one_command_in_one_folder_and_conversation() {
    for script in [
        "run a; run b -v",
        "run a; mkdir other; cd other; echo 9 >total; run b",
        "export CLAUDECODE=1; CLAUDE_CODE_SESSION_ID=1 run a; CLAUDE_CODE_SESSION_ID=2 run b",
    ] {
        assert_eq!(comparisons(&Sandbox::new(), script), ["-", "-"], "{script}");
    }
}

#[test]
fn it_stores_only_hashes_and_nothing_when_recall_is_off() {
    let stored = "cat ~/.local/state/tokcut/raw/.day-tests-* 2>/dev/null || echo none";
    let lines = comparisons(&Sandbox::new(), &format!("run test_private; {stored}"));
    assert!(lines[1].starts_with(r#"{"version":1,"#) && !lines[1].contains("private"), "{lines:?}");

    let sandbox = Sandbox::new();
    sandbox.write("home/.config/tokcut/config.toml", "recall.enabled = false");
    assert_eq!(comparisons(&sandbox, &format!("run a; run b; {stored}")), ["-", "-", "none"]);
}
