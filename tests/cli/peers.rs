//! What `init` and `doctor` say of other tools that do tokcut's jobs. The traces of rtk are those
//! that `rtk init` 1.1.0 leaves.

use crate::init::isolated;
use crate::sandbox::{Sandbox, TOKCUT};

fn hook(command: &str) -> String {
    format!(r#"{{"hooks": {{"PreToolUse": [{{"hooks": [{{"command": "{command}"}}]}}]}}}}"#)
}

/// What `init` and then `doctor` print, with this file in the home folder.
fn said(agent: &str, file: &str, text: &str, options: &[&str]) -> [String; 2] {
    let (sandbox, file) = (Sandbox::new(), format!("home/{file}"));
    sandbox.write(&file, text);
    let run = |args: &[&str]| isolated(&sandbox, TOKCUT, args).stdout;
    let said = [run(&[&["init", agent], options].concat()), run(&["doctor"])];
    run(&["init", "--uninstall"]);
    assert_eq!(sandbox.read(&file), text);
    said
}

#[test]
fn each_is_named_with_its_fix_and_left_as_it_is() {
    let enabled = r#"{"enabledPlugins": {"caveman@caveman": true}}"#;
    for (agent, file, text, fix) in [
        ("claude", ".claude/settings.json", &*hook("rtk hook claude"), "rtk init -g --uninstall"),
        (
            "hermes",
            ".hermes/config.yaml",
            "plugins:\n  enabled:\n    - rtk-rewrite\n",
            "disable rtk",
        ),
        ("codex", ".codex/hooks.json", &hook("rtk hook codex"), "--codex --uninstall"),
        ("codex", ".codex/AGENTS.md", "@/home/a/.codex/RTK.md\n", "--codex --uninstall"),
        ("copilot", ".copilot/hooks/rtk-rewrite.json", "{}", "--copilot --uninstall"),
        ("gemini", ".gemini/settings.json", &hook("/a/rtk-hook-gemini.sh"), "--gemini --uninstall"),
        ("opencode", ".config/opencode/plugins/rtk.ts", "", "rtk init -g --uninstall"),
        ("pi", ".pi/agent/extensions/rtk.ts", "", "--agent pi --uninstall"),
        ("claude", ".claude/settings.json", enabled, "`claude plugin disable caveman@caveman`"),
        ("claude", ".claude/settings.json", &hook("node caveman.js"), "out of ~/.claude/settings"),
        ("claude", ".claude/skills/caveman/SKILL.md", "", "move ~/.claude/skills/caveman away"),
        ("hermes", ".hermes/config.yaml", "plugins: {enabled: [caveman]}", "disable caveman`"),
        ("hermes", ".hermes/.caveman_active", "", "(~/.hermes/.caveman_active)"),
        ("gemini", ".gemini/extensions/caveman/GEMINI.md", "", "extensions uninstall caveman"),
        ("opencode", ".config/opencode/plugins/caveman.js", "", "plugins/caveman.js away"),
        ("pi", ".pi/agent/extensions/caveman/index.ts", "", "extensions/caveman away"),
    ] {
        for said in said(agent, file, text, &[]) {
            assert!(said.contains(fix), "{file}: {said}");
        }
    }
}

#[test]
fn one_that_is_off_or_has_been_chosen_is_not_named() {
    let disabled = r#"{"enabledPlugins": {"caveman@caveman": false}, "model": "rtk hook"}"#;
    for said in [
        said("claude", ".claude/settings.json", disabled, &[]),
        said("hermes", ".hermes/config.yaml", "plugins: {disabled: [rtk-rewrite, caveman]}", &[]),
        said("hermes", ".hermes/.caveman_active", "", &["--no-caveman"]),
    ] {
        assert!(!said.concat().contains("To keep only"), "{said:?}");
    }
}

#[test]
fn another_caveman_is_named_only_if_it_comes_first_on_path() {
    let sandbox = Sandbox::new();
    sandbox.program("caveman", "true");
    sandbox.bash("mkdir ours; cp -L ../bin/tokcut ours; ln -s tokcut ours/caveman").succeeded();
    for (path, is_named) in [("$PATH:$PWD/ours", true), ("$PWD/ours:$PATH", false)] {
        for command in ["init bash", "doctor"] {
            let said = sandbox.bash(&format!("PATH={path} ours/tokcut {command}")).stdout;
            assert_eq!(said.contains("`caveman` runs another program"), is_named, "{said}");
        }
    }
}
