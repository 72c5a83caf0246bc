//! The layout of each report. To accept a change, run `INSTA_UPDATE=always cargo test --test cli
//! reports`, and read the diff.

use std::collections::BTreeSet;

use crate::gain::{LEDGER, RECORDS};
use crate::history::with_history;
use crate::sandbox::Sandbox;

fn report(sandbox: &Sandbox, args: &str) -> String {
    let text = sandbox.bash(&format!("TZ=UTC0 tokcut {args}")).succeeded();
    let root = sandbox.path("").canonicalize().unwrap();
    text.replace(root.to_str().unwrap(), "").replace(sandbox.path("").to_str().unwrap(), "/")
}

#[track_caller]
fn assert_snapshot(name: &str, text: &str) {
    insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, text);
    });
}

#[test]
fn gain() {
    let sandbox = Sandbox::new();
    assert_snapshot("gain-empty", &report(&sandbox, "gain"));
    sandbox.write(LEDGER, RECORDS);
    for (name, args) in [
        ("gain-all", "gain --all --history"),
        ("gain-json", "gain --history --format json"),
        ("gain-csv", "gain --all --format csv"),
        ("gain-no-match", "gain --since 2024-01-01"),
    ] {
        assert_snapshot(name, &report(&sandbox, args));
    }
}

#[test]
fn discover_and_session() {
    let (empty, sandbox) = (Sandbox::new(), with_history());
    // With a filter of its own, the figures do not move when the built-in one improves.
    let filter = "commands = ['git status']\n[[stage]]\ndo = 'match'\n\
                  rules = [{ re = '^  \\(use .*', drop = true }]\n";
    sandbox.write("home/.config/tokcut/filters/git-status.toml", filter);
    for name in ["discover", "session"] {
        assert_snapshot(&format!("{name}-empty"), &report(&empty, &format!("{name} --all")));
        for format in ["text", "json"] {
            let text = report(&sandbox, &format!("{name} --all --format {format}"));
            assert_snapshot(&format!("{name}-{format}"), &text);
        }
    }
}

#[test]
fn caveman_status() {
    let sandbox = Sandbox::new();
    sandbox.tokcut(&["init", "claude", "hermes"]).succeeded();
    assert_snapshot("caveman-unset", &report(&sandbox, "caveman status"));
    assert_snapshot("caveman-set", &report(&sandbox, "caveman lite"));
}

#[test]
fn doctor() {
    let sandbox = Sandbox::new();
    let script = "cp -L ../bin/tokcut ~; echo . ~/.bashrc >~/.profile; ~/tokcut init bash >&2; ~/tokcut doctor";
    let text = crate::init::isolated(&sandbox, "bash", &["-c", script]).succeeded();
    assert_snapshot("doctor", &text.replace(sandbox.path("home").to_str().unwrap(), "~"));
}

#[test]
fn each_screen_fits_a_narrow_terminal_and_keeps_its_words() {
    let sandbox = with_history();
    sandbox.write(
        LEDGER,
        RECORDS.replace("pytest", "a filter of the project's own, with a long name"),
    );
    for args in ["gain -aH", "session -a", "discover -a", "filters list", "init --help"] {
        let script = format!(
            "script -qec 'stty cols 72 rows 24; NO_COLOR=1 tokcut {args} 2>/dev/null' /dev/null"
        );
        let shown = sandbox.bash(&script).succeeded();
        assert!(shown.lines().all(|row| row.chars().count() <= 72), "{shown}");
        let piped = sandbox.bash(&format!("tokcut {args}")).succeeded();
        let words: BTreeSet<_> = shown.split_whitespace().collect();
        assert_eq!(words, piped.split_whitespace().collect(), "{args}");
    }
}
