//! What a user of an earlier release stored still opens, and its wiring can be taken out.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::sandbox::{Sandbox, TOKCUT, run};

const RECORDED_ROOT: &str = "/sandbox";
const PROJECT_FILTER: &str = "work/.tokcut/filters/migrate.toml";

const RELEASES: [&str; 3] = [
    include_str!("../released/e1459a3.toml"),
    include_str!("../released/c6f0185.toml"),
    include_str!("../released/0.2.0.toml"),
];

type Files = BTreeMap<String, String>;

fn digest(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Every hash that version 1 of the formats would hold of these files, if they lay under `root`.
fn digests(files: &Files, root: &str) -> Vec<String> {
    let paths = files.keys().flat_map(|path| Path::new(path).ancestors());
    let paths = paths.map(|path| format!("{root}/{}", path.display()));
    let texts = files.values().map(|text| text.replace(RECORDED_ROOT, root));
    let trusted = digest(&format!("{root}/{PROJECT_FILTER}")) + &digest(&files[PROJECT_FILTER]);
    paths.chain(texts).chain([trusted]).map(|text| digest(&text)).collect()
}

/// The recorded files, moved into a sandbox. Some names and contents are hashes of paths.
fn home(recording: &str) -> Sandbox {
    let files: Files = toml::from_str(recording).unwrap();
    let sandbox = Sandbox::new();
    let root = sandbox.path("home").parent().unwrap().display().to_string();
    let hashes: Vec<_> =
        digests(&files, RECORDED_ROOT).into_iter().zip(digests(&files, &root)).collect();
    let moved = |text: &str| {
        hashes.iter().fold(text.replace(RECORDED_ROOT, &root), |text, (old, new)| {
            text.replace(old, new).replace(&old[..8], &new[..8])
        })
    };
    for (path, text) in &files {
        match text.strip_prefix("#!/bin/sh\n") {
            Some(script) => {
                let file = sandbox.write(&moved(path), "");
                sandbox.program("script", &moved(script));
                fs::rename(sandbox.path("bin/script"), file).unwrap();
            }
            None => drop(sandbox.write(&moved(path), moved(text))),
        }
    }
    let saved = sandbox.path("home/.local/state/tokcut/raw");
    fs::set_permissions(saved, Permissions::from_mode(0o700)).unwrap();
    sandbox.program("backup", "printf 'backup v2.0\\ncopied orders.db\\ncopied stock.db\\n'");
    sandbox.program("migrate", "echo connecting to the database; echo 3 tables changed");
    sandbox
}

const BACKED_UP: &str = "copied orders.db, stock.db\n2 files\n";

/// Whether `new` has all the keys and values of `old`.
fn extends(new: &Value, old: &Value) -> bool {
    match old {
        Value::Object(old) => old.iter().all(|(key, old)| extends(&new[key], old)),
        Value::Array(old) => old.iter().enumerate().all(|(at, old)| extends(&new[at], old)),
        _ => new == old,
    }
}

#[test]
fn the_ledger_gives_the_same_report() {
    for sandbox in RELEASES.map(home) {
        let report = sandbox.bash("TZ=UTC tokcut gain --all --format json").succeeded();
        let [new, old] =
            [report, sandbox.read("work/gain.json")].map(|json| json.parse::<Value>().unwrap());
        assert_eq!(old["total"]["runs"], 2);
        assert!(extends(&new, &old), "{new:#}");
    }
}

#[test]
fn saved_output_opens_whole() {
    let rows: String = (1..=120).map(|row| format!("row {row} imported\n")).collect();
    for (sandbox, id) in RELEASES.map(home).iter().zip(["904467", "869566", "353003"]) {
        assert_eq!(sandbox.tokcut(&["raw", id]).succeeded(), rows);
        assert_eq!(
            sandbox.tokcut(&["raw", "last", "--grep", "row 7 "]).succeeded(),
            "7:row 7 imported\n"
        );
    }
}

#[test]
fn settings_filters_cases_and_trust_hold() {
    for sandbox in RELEASES.map(home) {
        assert_eq!(sandbox.bash("tokcut exec -- backup").succeeded(), BACKED_UP);
        assert_eq!(sandbox.bash("tokcut exec -- migrate").succeeded(), "3 tables changed\n");
        assert_eq!(sandbox.tokcut(&["filters", "test"]).succeeded(), "1 passed, 0 failed\n");
        assert_eq!(sandbox.tokcut(&["rewrite", "git blame a"]).status.code(), Some(1));
        assert!(sandbox.bash("tokcut exec -- seq -f 'row %g' 900").succeeded().len() <= 1000);
        assert_eq!(sandbox.bash(". ~/.bashrc; type -t cargo").succeeded(), "function\n");
    }
}

#[test]
fn caveman_keeps_its_default_and_each_conversations_level() {
    let prompt = r#"{"hook_event_name":"UserPromptSubmit","session_id":"s1","prompt":"go"}"#;
    for sandbox in RELEASES.map(home) {
        let status = sandbox.tokcut(&["caveman", "status"]).succeeded();
        assert!(status.starts_with("Caveman: ON (ultra)"));
        let answer = run(sandbox.command(TOKCUT).args(["hook", "claude"]), prompt);
        assert!(answer.succeeded().contains("lite"));
    }
}

#[test]
fn what_was_left_out_stays_out() {
    let sandbox = home(RELEASES[1]);
    sandbox.bash("mkdir ~/.codex").succeeded();
    let said = crate::init::isolated(&sandbox, TOKCUT, &["init"]).succeeded();
    assert!(said.contains("Codex: left out as before"), "{said}");
}

#[test]
fn an_upgrade_takes_out_a_setting_that_is_no_longer_used_and_leaves_its_script_harmless() {
    let sandbox = home(RELEASES[0]);
    sandbox.bash(r#"sed -i '/"env"/a"MINE": "kept",' ~/.claude/settings.json"#).succeeded();
    sandbox.tokcut(&["init", "claude"]).succeeded();
    let settings: Value = sandbox.read("home/.claude/settings.json").parse().unwrap();
    assert_eq!(settings["env"].to_string(), r#"{"MINE":"kept"}"#);
    // A session that is running still sends its commands there.
    let line = r#"~/.claude/tokcut/shell-prefix "true && eval 'backup' && pwd -P >| /dev/null""#;
    assert!(sandbox.bash(line).succeeded().ends_with("copied stock.db\n"));
}

#[test]
fn an_upgrade_deletes_the_copies_of_the_users_files() {
    for sandbox in RELEASES[..2].iter().copied().map(home) {
        let copies = || sandbox.bash("find ~ -name '*.original'").succeeded();
        assert_ne!(copies(), "");
        sandbox.tokcut(&["init", "bash", "claude", "gemini"]).succeeded();
        assert_eq!(copies(), "");
    }
}

#[test]
fn uninstalling_restores_the_files_with_or_without_an_upgrade() {
    for upgrade in ["true", "tokcut init bash claude gemini"] {
        for sandbox in RELEASES.map(home) {
            sandbox.bash(&format!("{upgrade} && tokcut init --uninstall")).succeeded();
            assert_eq!(sandbox.read("home/.bashrc"), "# my settings\n");
            let settings = sandbox.read("home/.claude/settings.json");
            assert_eq!(settings, "{\n  \"theme\": \"dark\"\n}\n");
            let left = sandbox.bash("cd; find .claude .gemini -mindepth 1").succeeded();
            assert_eq!(left, ".claude/settings.json\n", "{upgrade}");
        }
    }
}
