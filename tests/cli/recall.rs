//! Every cut can be undone with `tokcut raw`, or the marker says why not.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::sandbox::{Sandbox, TOKCUT};

const CUT: &str = "tokcut exec -- seq 9000 | tail -n 1";

#[test]
fn the_markers_command_gives_everything_back() {
    let script =
        format!(r#"marker=$({CUT}); recall=${{marker#*: }}; ${{recall%]}} | cmp - <(seq 9000)"#);
    assert_eq!(Sandbox::new().bash(&script).succeeded(), "");
}

#[test]
fn the_marker_names_the_binary_when_path_does_not_lead_to_it() {
    let sandbox = Sandbox::new();
    let script = format!("PATH=/usr/bin:/bin; {} exec -- seq 9000 | tail -n 1", TOKCUT);
    let marker = sandbox.bash(&script).succeeded();
    let recall = marker.split_once(": ").unwrap().1.trim_end_matches("]\n");
    assert_eq!(sandbox.bash(&format!("PATH=/usr/bin:/bin; {recall} --lines 7")).succeeded(), "7\n");
}

#[test]
fn lines_and_grep_select() {
    let sandbox = Sandbox::new();
    sandbox.bash(CUT).succeeded();
    let raw = |args: &[&str]| sandbox.tokcut(&[&["raw", "last"], args].concat());
    assert_eq!(raw(&["--lines", "41-43"]).succeeded(), "41\n42\n43\n");
    assert_eq!(raw(&["--lines", "8999-"]).succeeded(), "8999\n9000\n");
    assert_eq!(raw(&["--grep", "^777.?$", "--lines", "-7770"]).succeeded(), "777:777\n7770:7770\n");
    assert!(raw(&["--lines", "9001"]).stderr.contains("has 9000 lines"));
    assert!(raw(&["--lines", "5-2"]).stderr.contains("the lower first"));
    assert!(sandbox.tokcut(&["raw", "../config"]).stderr.contains("no saved output has the id"));
}

#[test]
fn only_cut_output_gets_an_id_and_it_is_private() {
    let script = format!(
        "umask 0; tokcut exec -- sh -c 'yes | head -c 900000' >/dev/null; {CUT} >/dev/null
        cd ~/.local/state/tokcut; stat -c %a raw raw/*"
    );
    assert_eq!(Sandbox::new().bash(&script).succeeded(), "700\n600\n");
}

#[test]
fn without_a_usable_home_it_goes_to_the_temporary_folder() {
    for home in ["export HOME=/dev/null/home", "unset HOME"] {
        let script = format!(
            "{home}; {CUT} >/dev/null; stat -c %a $TMPDIR/* | uniq; tokcut raw last --lines 5"
        );
        assert_eq!(Sandbox::new().bash(&script).succeeded(), "700\n5\n");
    }
}

#[test]
fn one_homes_spare_output_is_not_anothers() {
    let script = "tokcut exec --pipe -- seq 9000 >/dev/null
        HOME=/proc/none tokcut exec --pipe -- seq 20001 29000 >/dev/null
        tokcut raw last --lines 1 2>/dev/null
        tokcut uninstall >/dev/null
        HOME=/proc/none tokcut raw last --lines 1 2>/dev/null";
    assert_eq!(Sandbox::new().bash(script).succeeded(), "1\n20001\n");
}

#[test]
fn output_in_the_folder_that_all_homes_shared_opens_by_its_id() {
    let script = "id=$(env -u HOME tokcut exec --pipe -- seq 9000 | grep -o 'raw [0-9]*')
        ls $TMPDIR/tokcut-$UID/${id#raw } >/dev/null && tokcut $id --lines 9000";
    assert_eq!(Sandbox::new().bash(script).succeeded(), "9000\n");
}

#[test]
fn a_marker_says_what_was_not_saved() {
    // Of 9,000 lines, the reader is shown about 1,600, and so at least that many are not cut.
    let marker = |prepare: &str, command: &str| {
        let script = format!(
            "mkdir -p ~/.config/tokcut; cd ~/.config/tokcut; {prepare}; TOKCUT_LIMIT=8200 tokcut exec --pipe -- {command} | tail -n 1 | sed 's/^\\[7[0-4][0-9][0-9] /[N /'"
        );
        Sandbox::new().bash(&script).succeeded()
    };
    assert_eq!(
        marker("echo 'recall.enabled = false' >config.toml", "seq 9000"),
        "[N lines cut: not saved, recall is off]\n"
    );
    assert_eq!(
        marker("unset HOME; mkdir -m 755 $TMPDIR/tokcut-$UID", "seq 9000"),
        "[N lines cut: not saved, its folder is not private]\n"
    );
    assert!(
        marker("echo 'recall.run_mb = 1' >config.toml", "seq 200000")
            .ends_with(" (only 1 MB saved, start and end)]\n")
    );
    // A limit on the size of files stands in for a full disk.
    assert_eq!(marker("ulimit -f 4", "seq 9000"), "[N lines cut: not saved, file too large]\n");
    assert!(
        marker("ulimit -f 400", "seq 200000")
            .ends_with(" (only the start saved, file too large)]\n")
    );
}

#[test]
fn old_and_excess_output_is_removed() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/tokcut/config.toml", "[recall]\ndays = 2\ntotal_mb = 1\n");
    let script = format!(
        "mkdir -p -m 700 ~/.local/state/tokcut/raw; cd ~/.local/state/tokcut/raw
        truncate -s 2M 100002; touch -d '3 days ago' 100001; touch -d '1 day ago' 100002; touch 100003
        {CUT} >/dev/null; ls 10000[123]"
    );
    assert_eq!(sandbox.bash(&script).succeeded(), "100003\n");
}

#[test]
fn version_1_opens_and_a_later_one_is_named() {
    let sandbox = Sandbox::new();
    let script = r"mkdir -p -m 700 ~/.local/state/tokcut/raw; cd ~/.local/state/tokcut/raw
        printf 'tokcut-raw 1 terminal generic\n10%%\rdone\n' >100001; echo 'tokcut-raw 3' >100002";
    sandbox.bash(script).succeeded();
    assert_eq!(sandbox.tokcut(&["raw", "100001"]).succeeded(), "done\n");
    assert!(sandbox.tokcut(&["raw", "100002"]).stderr.contains("version 3 needs a newer tokcut"));
}

/// All that is in the files of saved output.
const ON_DISK: &str = "find ~/.local/state/tokcut/raw $TMPDIR -type f -exec cat {} + 2>/dev/null";

#[test]
fn with_no_id_it_is_the_conversations_last_output_and_the_only_uncut_one() {
    let sandbox = Sandbox::new();
    assert!(sandbox.tokcut(&["raw"]).stderr.contains("has no last output"));
    let script = format!(
        "{{ tokcut exec -- expr 1111110 + 1; tokcut exec -- sh -c 'echo second; echo oops >&2'
           TOKCUT_SESSION=other tokcut exec -- echo elsewhere; }} >/dev/null 2>&1
        tokcut raw; TOKCUT_SESSION=other tokcut raw; {ON_DISK} | grep -c 1111111
        {CUT} >/dev/null; tokcut raw --lines 9000"
    );
    assert_eq!(sandbox.bash(&script).succeeded(), "second\noops\nelsewhere\n0\n9000\n");
}

#[test]
fn stderr_that_was_read_apart_follows_stdout() {
    let sandbox = Sandbox::new();
    sandbox.tokcut(&["exec", "--", "sh", "-c", "echo oops >&2; echo fine"]).succeeded();
    assert_eq!(sandbox.tokcut(&["raw"]).succeeded(), "fine\noops\n");
    sandbox.tokcut(&["exec", "--", "echo", "next"]).succeeded();
    assert_eq!(sandbox.tokcut(&["raw"]).succeeded(), "next\n");
}

#[test]
fn last_is_never_another_conversations_and_says_whose_it_is() {
    let script = "for session in 1 2; do TOKCUT_SESSION=$session tokcut exec -- seq $session 9000; done >/dev/null
        touch -d '1 hour ago' $(grep -lx 1 ~/.local/state/tokcut/raw/*)
        TOKCUT_SESSION=1 tokcut exec -- true
        for session in 1 2 3; do TOKCUT_SESSION=$session tokcut raw last --lines 1; done
        tokcut raw last --lines 1";
    let run = Sandbox::new().bash(script);
    assert!(run.stderr.contains("output of seq, 60 min old\n"), "{run:?}");
    assert!(run.stderr.contains("this conversation has no saved output"), "{run:?}");
    assert_eq!(run.succeeded(), "1\n2\n2\n");
}

#[test]
fn bytes_are_exact() {
    let script = r"printf '\033[1m10%%\rdone\xff\r\n' >in; tokcut filter <in >/dev/null
        tokcut raw --bytes | cmp - in";
    assert_eq!(Sandbox::new().bash(script).succeeded(), "");
}

#[test]
fn nothing_of_a_pipeline_with_secrets_is_saved() {
    let sandbox = Sandbox::new();
    for name in ["sops", "kubectl", "aws"] {
        sandbox.program(name, "seq -f 'hunter%g' 90000");
    }
    sandbox.bash("sops >.env").succeeded();
    for line in [
        "sops -d f | grep hunter",
        "timeout 9 kubectl -n x get secret db -o json | cat | grep hunter",
        "aws sts get-session-token | grep hunter1234",
        "{ sops -d f; } | grep hunter",
        "grep hunter <(sops -d f)",
        "A=hunter1 env | grep ^A=",
        "grep hunter .env",
        "bash -c 'sops -d f | grep hunter'",
    ] {
        let rewritten = sandbox.tokcut(&["rewrite", line]).succeeded();
        let output = sandbox.bash(&format!("tokcut exec -- echo earlier; {rewritten}")).succeeded();
        assert!(output.contains("hunter") && !output.contains("tokcut raw"), "{line}");
        assert!(!sandbox.bash(ON_DISK).stdout.contains("hunter"), "{line}");
        assert!(sandbox.tokcut(&["raw"]).stderr.contains("may hold secrets"), "{line}");
    }
    assert_eq!(
        sandbox.tokcut(&["rewrite", "env A=1 make"]).succeeded(),
        "tokcut exec --wired -- env A=1 make\n"
    );
}

#[test]
fn output_expires_with_no_later_cut() {
    let sandbox = Sandbox::new();
    let age = |days| format!("touch -h -d '{days} days ago' ~/.local/state/tokcut/raw/{{*,.d*}}");
    let run = sandbox.bash(&format!("{CUT}; tokcut exec -- echo uncut; {}; tokcut raw", age(2)));
    assert!(run.stderr.contains("has no last output"), "{run:?}");
    let script = format!(
        "tokcut raw last --lines 3; tokcut exec -- true; {}; tokcut exec -- true; ls ~/.local/state/tokcut/raw",
        age(8)
    );
    assert_eq!(sandbox.bash(&script).succeeded(), "3\n");
    let run = sandbox.bash(&format!("{CUT}; {}; tokcut raw last", age(8)));
    assert!(run.stderr.contains("no output is saved"), "{run:?}");
}

#[test]
fn a_killed_run_leaves_no_uncut_output() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(TOKCUT);
    command.args([
        "exec",
        "--",
        "sh",
        "-c",
        r"seq -f '%g/90000' 90000 | tr '\n' '\r'; printf '\033[Kready\n'; read _",
    ]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "ready"));
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(sandbox.bash(ON_DISK).stdout, "");
}

#[test]
fn the_end_of_a_huge_output_is_saved_under_its_own_line_numbers() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/tokcut/config.toml", "recall.run_mb = 1");
    sandbox.bash("tokcut exec --pipe -- seq 300000").succeeded();
    let raw = |args: &[&str]| sandbox.tokcut(&[&["raw", "last"], args].concat()).succeeded();
    assert_eq!(raw(&["--lines", "299999-"]), "299999\n300000\n");
    assert_eq!(raw(&["--lines", "7"]), "7\n");
    assert!(raw(&["--lines", "200000"]).ends_with(" were not saved]\n"));
}

#[test]
fn cut_gives_only_what_was_left_out() {
    let sandbox = Sandbox::new();
    let script = "tokcut exec -- seq 9000 | grep -oE '^[0-9]+' >shown; tokcut raw --cut | sort -n - shown | cmp - <(seq 9000)";
    assert_eq!(sandbox.bash(script).succeeded(), "");
    let run = sandbox.bash("tokcut exec -- echo whole; tokcut raw --cut");
    assert!(run.stderr.contains("no line of this output was cut"), "{run:?}");
}

#[test]
fn one_file_or_test_is_recalled_by_its_name() {
    let sandbox = Sandbox::new();
    let diff =
        "git init -q; for f in a.rs data.rs; do seq -f \"$f %g\" 4000 >$f; done; git add -N .";
    sandbox.bash(&format!("{diff}; tokcut exec -- git diff")).succeeded();
    let file = sandbox.tokcut(&["raw", "last", "--only", "a.rs"]).succeeded();
    assert!(file.starts_with("diff --git a/a.rs") && file.ends_with("\n+a.rs 4000\n"), "{file}");

    let run = "sed -n '/^input/,$p' \"$CASE\" | tokcut filter --as pytest";
    let case = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/pytest/ids.toml");
    sandbox.bash(&format!("CASE='{case}'; {run}")).succeeded();
    let test =
        sandbox.tokcut(&["raw", "last", "--only", "tests/test_stock.py::test_name"]).succeeded();
    assert!(test.contains("+ jam") && !test.contains("test_cart"), "{test}");

    let log = "seq 5000; printf 'FAIL: tax\\nwanted 13\\nFAIL: cart\\nwanted 7\\n'";
    sandbox.bash(&format!("({log}) | tokcut filter")).succeeded();
    assert_eq!(
        sandbox.tokcut(&["raw", "last", "--only", "tax"]).succeeded(),
        "FAIL: tax\nwanted 13\n"
    );
    assert!(
        sandbox.tokcut(&["raw", "last", "--only", "stock"]).stderr.contains("is named `stock`")
    );
}

#[test]
fn saved_output_is_explained_line_by_line() {
    let sandbox = Sandbox::new();
    sandbox.bash("tokcut exec -- seq 9000").succeeded();
    let explained = sandbox.tokcut(&["filters", "explain", "last"]).succeeded();
    assert!(explained.starts_with("   1 kept    no rule | 1\n"), "{explained}");
    assert!(explained.contains("\n4000 cut     budget  | 4000\n"));
}

/// All that tokcut has left on disk.
const ALL_ON_DISK: &str = "find ~ $TMPDIR -type f -exec cat {} +";

#[test]
fn no_argument_is_stored_and_a_replay_still_follows_the_flags() {
    let sandbox = Sandbox::new();
    let filter = "commands = ['tool']\n[[stage]]\nuse = 'quiet'";
    let quiet = "[[stage]]\ndo = 'match'\nrules = [{ re = '^\"?detail$', drop = true, unless = ['--level=d*'] }]";
    sandbox.write("home/.config/tokcut/filters/tool.toml", filter);
    sandbox.write("home/.config/tokcut/filters/quiet.toml", quiet);
    sandbox.program("tool", "echo detail; echo done");
    for (level, fate) in [("debug-hunter", "1 kept"), ("hunter", "1 dropped")] {
        let command =
            ["exec", "--", "tool", "-phunter", "--key=hunter", "--level", level, "hunter"];
        sandbox.tokcut(&command).succeeded();
        let explained = sandbox.tokcut(&["filters", "explain", "last"]).succeeded();
        assert!(explained.starts_with(fate), "{explained}");
        assert!(!sandbox.bash(ALL_ON_DISK).succeeded().contains("hunter"));
    }
}

#[test]
fn credentials_are_shown_live_and_masked_on_disk_under_the_same_line_numbers() {
    let sandbox = Sandbox::new();
    let script = "seq 70000; printf API_KEY=hun; sleep 0.1; echo ter2; seq 70002 90000; printf pg://a:hunter2@db";
    sandbox.program("leak", script);
    let shown = sandbox.tokcut(&["exec", "--pipe", "--", "leak"]).succeeded();
    assert!(shown.contains("pg://a:hunter2@db"), "{shown}");
    assert!(!sandbox.bash(ALL_ON_DISK).succeeded().contains("hunter"));
    let raw = |args: &[&str]| sandbox.tokcut(&[&["raw"], args].concat()).succeeded();
    assert_eq!(raw(&["--lines", "70001-70002"]), "API_KEY=[credential not saved]\n70002\n");
    assert_eq!(raw(&["--lines", "90001"]), "pg://a:[credential not saved]@db");
    assert_eq!(raw(&["--cut", "--lines", "80000"]), "80000\n");
}

#[test]
fn what_cannot_be_saved_is_cut_only_at_the_agents_limit() {
    let rows: String = (1..=5000).map(|number| format!("{number}\n")).collect();
    for (prepare, flag) in [
        (":", "--secret"),
        ("touch ~/.local; TMPDIR=/dev/null", ""),
        ("ulimit -f 1", ""),
        ("mkdir -p ~/.config/tokcut; echo 'recall.enabled = 0' >~/.config/tokcut/config.toml", ""),
    ] {
        let sandbox = Sandbox::new();
        let seq = |count| format!("{prepare}; CLAUDECODE=1 tokcut exec {flag} -- seq {count}");
        assert!(sandbox.bash(&seq(5000)).succeeded() == rows, "{prepare}");
        let long = sandbox.bash(&seq(9000)).succeeded();
        assert!(long.len() <= 30_000 && long.contains(" cut: not saved, "), "{prepare}");
        assert!(!sandbox.bash(ALL_ON_DISK).stdout.contains("4999"), "{prepare}");
    }
}

#[test]
fn a_loop_keeps_the_ids_that_it_has_printed() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/tokcut/config.toml", "recall.total_mb = 2");
    let script = "for round in 1 2 3; do tokcut exec --pipe -- seq -f \"$round %099g\" 15000 | tail -n 1; done
        (cd ~/.local/state/tokcut/raw; touch {100001..100600}; rm -f .swept)";
    let markers = sandbox.bash(script).succeeded();
    assert_eq!(markers.matches("only 1 MB saved").count(), 1, "{markers}");
    for (round, id) in ["1 ", "2 ", "3 "].iter().zip(markers.split(" raw ").skip(1)) {
        assert!(sandbox.tokcut(&["raw", &id[..6], "--lines", "1"]).succeeded().starts_with(round));
    }
}

#[test]
fn every_subcommand_expires_old_output() {
    let sandbox = Sandbox::new();
    for line in ["gain", "rewrite ls", "hook claude", "filters list", "exec --raw -- true"] {
        let script = format!(
            "{CUT} >/dev/null; touch -h -d '8 days ago' ~/.local/state/tokcut/raw/{{*,.d*}}
            tokcut {line} >/dev/null; ls -A ~/.local/state/tokcut/raw"
        );
        assert_eq!(sandbox.bash(&script).succeeded(), "", "{line}");
    }
}

#[test]
fn uninstall_deletes_saved_output_and_says_what_stays() {
    let sandbox = Sandbox::new();
    // A folder that others can read is not used, so the second output goes to the spare one.
    let raw = "~/.local/state/tokcut/raw";
    sandbox.bash(&format!("{CUT}; chmod 755 {raw}; {CUT}; chmod 700 {raw}")).succeeded();
    let uninstall = |args: &[&str]| crate::init::isolated(&sandbox, TOKCUT, args).succeeded();
    assert_eq!(uninstall(&["uninstall", "--dry-run"]).matches("would delete the saved").count(), 2);
    assert!(sandbox.bash(ON_DISK).stdout.contains("8999"));
    assert!(uninstall(&["uninstall"]).contains("keep the ledger"));
    assert!(!sandbox.bash(ALL_ON_DISK).stdout.contains("\n8999\n"));
    assert!(sandbox.path("home/.local/state/tokcut/ledger.jsonl").exists());
}
