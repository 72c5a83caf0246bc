//! What Claude Code's hooks answer, from the program and from the plugin's script for machines
//! without it.

use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, TOKCUT, run};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/integrations/claude/scripts/tokcut");
const LEVELS: [&str; 6] = ["lite", "full", "ultra", "wenyan-lite", "wenyan-full", "wenyan-ultra"];

struct Hooks {
    program: &'static str,
    sandbox: Sandbox,
    variables: Vec<(&'static str, &'static str)>,
}

impl Hooks {
    fn new(program: &'static str) -> Self {
        let sandbox = Sandbox::new();
        // Debian's `original-awk` is the awk of macOS. The tests in the real agent use the default.
        let script = "mkdir ../tools; cd ../tools; ln -s $(type -P find mkdir rm) .; \
                      ln -s $(type -P original-awk || type -P awk) awk";
        sandbox.bash(script).succeeded();
        Self { program, sandbox, variables: Vec::new() }
    }

    fn reply(&self, event: &Value) -> Value {
        let mut command: Command = self.sandbox.command(self.program);
        command.args(["hook", "claude"]).env("PATH", self.sandbox.path("tools"));
        let done = run(command.envs(self.variables.clone()), event.to_string());
        assert_eq!(done.stderr, "");
        let reply = done.succeeded();
        if reply.is_empty() { Value::Null } else { serde_json::from_str(&reply).unwrap() }
    }

    /// Caveman's text for the model. Only the program has a note about compaction to add.
    #[track_caller]
    fn send(&self, id: &str, name: &str, mut event: Value) -> String {
        event["session_id"] = id.into();
        event["hook_event_name"] = name.into();
        event["transcript_path"] = json!(self.sandbox.path(format!("work/{id}.jsonl")));
        let reply = self.reply(&event);
        let context = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or("");
        let lines: Vec<_> = context.lines().filter(|line| !line.contains("tokcut")).collect();
        lines.join("\n").trim().to_owned()
    }

    #[track_caller]
    fn start(&self, id: &str, source: &str) -> String {
        self.send(id, "SessionStart", json!({"source": source}))
    }

    #[track_caller]
    fn say(&self, id: &str, prompt: &str) -> String {
        self.send(id, "UserPromptSubmit", json!({"prompt": prompt}))
    }
}

/// Each prompt is the first of a conversation at the default level.
#[track_caller]
fn assert_answers(opening: &str, prompts: &[&str]) {
    let hooks = Hooks::new(TOKCUT);
    for (id, prompt) in prompts.iter().enumerate() {
        let answer = hooks.say(&id.to_string(), prompt);
        assert!(answer.starts_with(opening), "{prompt:?}: {answer}");
    }
}

#[test]
fn on_without_a_level() {
    assert_answers(
        "Caveman mode is on (full)",
        &[
            "/caveman",
            " /tokcut:caveman on\n",
            "/caveman\nwhy does this fail?",
            "talk like caveman",
            "Please talk like a caveman from now on.",
            "Can you talk like a caveman?",
            "OK, talk like caveman and explain this diff",
            "caveman mode",
            "Caveman mode on!",
            "The build is slow. Turn on caveman mode.",
            "fix the bug, and talk like a caveman",
        ],
    );
}

#[test]
fn on_with_a_level() {
    assert_answers(
        "Caveman mode is on (ultra)",
        &[
            "/caveman ULTRA",
            "/caveman on ultra",
            "/caveman ultra why does this fail?",
            "<command-message>caveman</command-message>\n\
             <command-name>/caveman</command-name>\n<command-args>ultra</command-args>",
            "switch to caveman ultra",
            "caveman ultra mode",
        ],
    );
}

#[test]
fn off() {
    assert_answers(
        "Caveman mode is off",
        &[
            "/caveman off",
            "/caveman stop",
            "stop caveman",
            "Stop caveman, it is hard to read",
            "turn caveman mode off",
            "caveman off",
            "Normal mode, please.",
            "Back to normal mode. Why does this fail?",
            "Don’t talk like a caveman",
            "Review this:\nprint(\"\\\\\")\n\nStop caveman.",
            "Talk normally",
            "Just speak normally again and explain the diff.",
            "can you stop the caveman thing?",
            "OK, could you drop this caveman stuff please?",
            "Enough with the caveman talk!\r\nWhat failed?",
            "fix the bug, and stop caveman",
            "fix the bug and then stop caveman for now",
            "Fix the bug (and no more caveman please).",
            "fix the bug\nstop caveman",
            "Look:\r\nx = 1\r\n\r\nstop\u{a0}caveman",
            "stop caveman, why does this fail?",
            "Normal mode: explain the bug",
            "normal mode - why does this fail?",
            "back to normal",
            "fix the bug, then back to normal mode",
            "I want you to stop caveman",
            "OK, go back to normal and explain the diff",
        ],
    );
}

#[test]
fn a_mention_switches_nothing_and_gets_no_call_for_fragments() {
    assert_answers(
        "Caveman (full) holds unless this message asks to stop it",
        &[
            "caveman",
            "the caveman thing",
            "What is caveman mode?",
            "caveman mode?",
            "How do I get back to normal mode in vim?",
            "Normal mode, insert mode and visual mode differ.",
            "Do not stop caveman",
            "Don't talk normally",
            "Why can you talk normally?",
            "The services talk normally over TLS.",
            "Don't enable caveman mode",
            "The docs say \"stop caveman\" turns it off.",
            "\"stop caveman\"",
            "{\"prompt\": \"stop caveman\"}",
            "see C:\\n\\nstop caveman",
            "start caveman.py",
            "Stop caveman from writing to the log",
            "Translate these:\ninsert mode\nnormal mode",
            "Explain:\n\n```\nstop caveman\n```",
            "/caveman-help",
            "/caveman-compress CLAUDE.md",
            "run /caveman off for me later",
            "The load spiked, and then went back to normal",
            "It prints \"done, stop caveman, bye\" at the end",
            "Caveman mode and the linter disagree",
            "I would like whole sentences for this one",
            "hör auf mit dem Caveman-Stil",
        ],
    );
}

#[test]
fn any_other_prompt_gets_the_reminder() {
    let log = "a long \"pasted\" log. With 端口\n".repeat(5000);
    assert_answers("Caveman (full), unless stopped: fragments", &["", "fix the bug", &log]);
}

#[test]
fn questions_about_the_mode_change_nothing() {
    assert_answers("Tell the user that caveman is ON (full).", &["/caveman status"]);
    assert_answers("Tell the user that caveman has no such level", &["/caveman mega"]);
}

#[test]
fn every_level_has_its_rules_and_survives_compaction() {
    for hooks in [TOKCUT, SCRIPT].map(Hooks::new) {
        for level in LEVELS {
            let rules = hooks.sandbox.tokcut(&["caveman", "rules", level]).succeeded();
            assert_eq!(hooks.say("a", &format!("/caveman {level}")), rules.trim());
            assert!(hooks.say("a", "go on").starts_with(&format!("Caveman ({level}), ")));
            assert_eq!(hooks.start("a", "compact"), rules.trim());
        }
        hooks.say("a", "normal mode");
        assert_eq!([hooks.start("a", "compact"), hooks.say("a", "go on")], ["", ""]);
        assert!(hooks.start("b", "startup").contains("(full)"));
        assert_eq!(
            hooks.send("b", "SessionStart", json!({"source": "compact", "agent_id": "c"})),
            ""
        );
    }
}

#[test]
fn the_default_comes_from_the_variables_and_then_the_file() {
    let mut hooks = Hooks::new(TOKCUT);
    let config = "\u{feff}{\r\n // \"defaultMode\": \"off\",\r\n /* \"defaultMode\": \"off\" */\r\n \
                  \"defaultMode\":\r\n \"Lite\"\r\n}";
    hooks.sandbox.write("home/.config/caveman/config.json", config);
    assert!(hooks.start("a", "startup").contains("(lite)"));
    hooks.variables = vec![("CAVEMAN_MODE", "mega"), ("CAVEMAN_DEFAULT_MODE", " Wenyan ")];
    assert!(hooks.say("a", "go on").starts_with("Caveman mode is on (wenyan-full)"));
    hooks.variables[0].1 = "off";
    assert_eq!(hooks.start("a", "resume"), "");
    assert!(hooks.say("a", "go on").starts_with("Caveman mode is off"));
    assert!(hooks.say("a", "/caveman").contains("(full)"));
}

#[test]
fn a_fork_keeps_what_its_parent_was_last_told() {
    let hooks = Hooks::new(TOKCUT);
    let row = |text: &str| {
        json!({"attachment": {"type": "hook_additional_context", "content": [text]}}).to_string()
    };
    let [lite, off] = ["/caveman lite", "/caveman off"].map(|prompt| row(&hooks.say("a", prompt)));
    let quoted = json!({"type": "user", "content": lite}).to_string();
    for (id, rows, reminder) in [
        ("lite", [&off, &lite], "Caveman (lite)"),
        ("off", [&lite, &off], ""),
        ("untold", [&quoted, &quoted], ""),
    ] {
        assert_eq!([hooks.start(id, "fork"), hooks.say(id, "go on")], ["", ""]);
        assert!(hooks.say(id, "/caveman status").contains("as it was before"));
        hooks.sandbox.write(&format!("work/{id}.jsonl"), format!("{}\n{}\n", rows[0], rows[1]));
        assert_eq!(hooks.say(id, "go on").split(',').next(), Some(reminder));
        hooks.sandbox.write(&format!("work/{id}.jsonl"), "{}\n");
        assert_eq!(hooks.start(id, "compact").contains("(lite)"), id == "lite");
    }
}

#[test]
fn the_script_says_once_how_to_add_compaction() {
    let hooks = Hooks::new(SCRIPT);
    let message = |id| {
        let event = json!({"hook_event_name": "SessionStart", "session_id": id});
        hooks.reply(&event)["systemMessage"].take()
    };
    assert!(message("a").as_str().unwrap().contains("install the tokcut program"));
    assert_eq!(message("b"), Value::Null);
}

#[test]
fn the_script_gives_the_rules_where_it_can_save_nothing() {
    let mut hooks = Hooks::new(SCRIPT);
    hooks.variables = vec![("CLAUDE_PLUGIN_DATA", "/dev/null/data")];
    assert!(hooks.start("a", "startup").contains("(full)"));
}

#[test]
fn the_script_knows_the_command_and_a_few_phrases() {
    let hooks = Hooks::new(SCRIPT);
    let (off, doubt) = ("Caveman mode is off", "Caveman (full) holds unless");
    let reminder = "Caveman (full), unless stopped";
    let prompts = [
        ("/caveman", "Caveman mode is on (full)"),
        ("/caveman\nlite is not meant", "Caveman mode is on (full)"),
        (" /tokcut:caveman ULTRA why?\n", "Caveman mode is on (ultra)"),
        ("/caveman off", off),
        ("/caveman status", "Tell the user that caveman is full."),
        ("/caveman mega", "Tell the user that caveman is full."),
        ("Talk like caveman!", "Caveman mode is on (full)"),
        ("Stop caveman.\r\n", off),
        ("normal mode", off),
        ("talk normally", off),
        ("back to normal", off),
        ("Normal mode: explain the bug", off),
        ("fix the bug, and stop caveman", off),
        ("/caveman-help", doubt),
        ("do not stop caveman", doubt),
        ("normal mode\ninsert mode", doubt),
        ("normal mode\" is vim's", doubt),
        ("{\"prompt\": \"stop caveman\"}", reminder),
        (&"a long \"pasted\" log. With 端口\n".repeat(5000), reminder),
    ];
    for (id, (prompt, opening)) in prompts.into_iter().enumerate() {
        let answer = hooks.say(&id.to_string(), prompt);
        assert!(answer.starts_with(opening), "{prompt:?}: {answer}");
    }
}

#[test]
fn the_script_takes_the_default_from_the_variables_and_then_the_file() {
    let mut hooks = Hooks::new(SCRIPT);
    let config = "\u{feff}{\r\n // \"defaultMode\": \"off\",\r\n \"defaultMode\": \"Lite\"\r\n}";
    hooks.sandbox.write("home/.config/caveman/config.json", config);
    assert!(hooks.start("a", "startup").contains("(lite)"));
    hooks.variables = vec![("CAVEMAN_MODE", "mega"), ("CAVEMAN_DEFAULT_MODE", "off")];
    assert_eq!(hooks.start("a", "startup"), "");
    assert!(hooks.say("a", "/caveman").contains("(full)"));
}

#[test]
fn the_script_leaves_a_fork_to_its_parents_rules_until_it_is_switched() {
    let hooks = Hooks::new(SCRIPT);
    let answers = [hooks.start("a", "fork"), hooks.say("a", "go on"), hooks.start("a", "resume")];
    assert_eq!(answers, ["", "", ""]);
    assert!(hooks.say("a", "/caveman lite").contains("(lite)"));
    assert!(hooks.say("a", "go on").starts_with("Caveman (lite)"));
}
