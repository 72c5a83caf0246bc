use serde_json::{Value, json};

use crate::sandbox::{Sandbox, TOKCUT, run, tests_shell};

fn hook(sandbox: &Sandbox, host: &str, event: Value) -> Value {
    let reply = run(sandbox.command(TOKCUT).args(["hook", host]), event.to_string()).succeeded();
    serde_json::from_str(&reply).unwrap_or_default()
}

#[test]
fn no_input_or_argument_fails_or_gets_an_answer_by_mistake() {
    let sandbox = Sandbox::new();
    let padding = " ".repeat(4 << 20);
    let oversized = format!(r#"{{"hook_event_name": "SessionStart"}}{padding}"#);
    let deep = format!(r#"{{"tool_input": {}"#, "[".repeat(100_000));
    let inputs: [&[u8]; 6] =
        [b"", b"\xff\0", b"7", br#"{"session_id": 7}"#, oversized.as_bytes(), deep.as_bytes()];
    for args in [
        &[][..],
        &["--no-such-flag"],
        &["no-such-host", "-x"],
        &["claude", "--version", "extra"],
        &["hermes"],
        &["gemini"],
        &["copilot"],
        &["qwen"],
        &["pi"],
        &["cline"],
        &["droid"],
        &["vibe"],
        &["codex-shell"],
    ] {
        for input in inputs {
            let done = run(sandbox.command(TOKCUT).arg("hook").args(args), input);
            assert_eq!((done.stderr.clone(), done.succeeded()), Default::default(), "{args:?}");
        }
    }
}

#[test]
fn claude_is_given_no_decision_on_any_call() {
    let sandbox = Sandbox::new();
    let call = |input: Value| {
        let event = json!({"hook_event_name": "PreToolUse", "tool_input": input}).to_string();
        let mut command = sandbox.command(TOKCUT);
        run(command.args(["hook", "claude"]).env("CAVECREW_BUILDER_MODEL", "Opus"), event)
    };
    assert_eq!(call(json!({"command": "git status"})).succeeded(), "");
    assert_eq!(call(json!({"subagent_type": "Explore"})).succeeded(), "");
    let reply =
        call(json!({"subagent_type": "tokcut:cavecrew-builder", "prompt": "p"})).succeeded();
    let input = json!({"subagent_type": "tokcut:cavecrew-builder", "prompt": "p", "model": "opus"});
    assert_eq!(
        serde_json::from_str::<Value>(&reply).unwrap(),
        json!({"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": input}})
    );
}

#[test]
fn a_conversation_resumed_after_caveman_went_off_is_told_so() {
    let sandbox = Sandbox::new();
    let event = |name: &str, source: &str| {
        let event =
            json!({"hook_event_name": name, "session_id": "s", "source": source, "prompt": "go"});
        hook(&sandbox, "claude", event).to_string()
    };
    assert!(event("SessionStart", "startup").contains("mode is on (full)"));
    sandbox.tokcut(&["caveman", "off"]).succeeded();
    assert_eq!(event("SessionStart", "resume"), "null");
    assert!(event("UserPromptSubmit", "").contains("mode is off"));
}

#[test]
fn a_subagents_compaction_brings_no_rules_and_does_not_count_as_telling_its_parent() {
    for host in ["claude", "qwen"] {
        let sandbox = Sandbox::new();
        let send = |mut event: Value| {
            event["session_id"] = "s".into();
            hook(&sandbox, host, event).to_string()
        };
        send(json!({"hook_event_name": "SessionStart", "source": "startup"}));
        sandbox.tokcut(&["caveman", "on", "ultra"]).succeeded();
        let own =
            send(json!({"hook_event_name": "SessionStart", "source": "compact", "agent_id": "a"}));
        assert!(!own.contains("Caveman"), "{own}");
        assert_eq!(own.contains("tokcut raw"), host == "claude", "{own}");
        let parents = send(json!({"hook_event_name": "UserPromptSubmit", "prompt": "go"}));
        assert!(parents.contains("mode is on (ultra)"), "{parents}");
    }
}

#[test]
fn hermes_slash_command_is_checked_before_it_is_applied() {
    let sandbox = Sandbox::new();
    let command = |words: &str| hook(&sandbox, "hermes", json!({"command": words}));
    assert_eq!(command(""), json!({"message": "Caveman: ON (full)", "switch": "full"}));
    assert_eq!(command("on Wenyan")["switch"], "wenyan-full");
    assert_eq!(command("status"), json!({"message": "Caveman: OFF"}));
    let unknown = command("mega");
    assert!(unknown["switch"].is_null() && unknown.to_string().contains("wenyan-ultra"));
}

#[test]
fn the_plugins_functions_load_in_a_script_that_it_does_not_recognise() {
    let sandbox = Sandbox::new();
    sandbox.program("git", r"printf '\033[1mbold\033[0m\n'");
    let start = r#"echo '{"hook_event_name": "SessionStart"}' | tokcut hook claude >/dev/null"#;
    let script =
        format!("export CLAUDE_ENV_FILE=env; {start}; . ./env; git status; git status | cat");
    assert_eq!(sandbox.bash(&script).succeeded(), "bold\n\x1b[1mbold\x1b[0m\n");
}

#[test]
fn the_plugin_rewrites_the_line_and_runs_the_setup_around_it_once() {
    let sandbox = Sandbox::new();
    sandbox.program("git", r"printf '\033[1mbold\033[0m\n'; exit 3");
    let start = r#"echo '{"hook_event_name": "SessionStart"}' | tokcut hook claude >/dev/null"#;
    let loader = sandbox.bash(&format!("export CLAUDE_ENV_FILE=env; {start}; cat env")).succeeded();
    let line = "eval '../bin/git status' && pwd -P >| cwd";
    // Two copies of the plugin each add the loader.
    let done =
        sandbox.bash(&format!("echo before && {0}\necho after\n{0}\n: && {line}", loader.trim()));
    assert_eq!((done.stdout.as_str(), done.status.code()), ("before\nafter\nbold\n", Some(3)));
}

#[test]
fn the_shared_script_acts_only_in_a_shell_that_the_agent_started() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.zshrc", "");
    sandbox.tokcut(&["init", "opencode"]).succeeded();
    sandbox.program("git", r#"printf '\033[1m%s\033[0m\n' "$(cat)"; exit 3"#);
    let script = sandbox.path("home/.config/opencode/tokcut/bash-env.sh");
    let raw = "\x1b[1minput\x1b[0m\n";
    for shell in ["bash", "zsh"].into_iter().filter(|shell| tests_shell(shell)) {
        let nested = format!("{shell} -c 'git status' | cat; exit 3");
        for (program, line, output) in [
            (shell, "git status", "input\n"),
            (shell, "true\ngit status; exit", "input\n"),
            (shell, "env | grep -e _ENV= -e _ZSHENV= -e _PID=; git status", "input\n"),
            (shell, &nested, raw),
            ("sh", &nested, raw),
        ] {
            let mut command = sandbox.command(program);
            command.envs([("BASH_ENV", &script), ("TOKCUT_ZSHENV", &script)]);
            command.env("TOKCUT_AGENT_PID", std::process::id().to_string());
            let done = run(command.args(["-c", line]), "input");
            assert_eq!((&*done.stdout, done.status.code()), (output, Some(3)), "{program}: {line}");
        }
    }
}

#[test]
fn no_command_is_rewritten_where_any_of_qwens_settings_turn_code_mode_on() {
    let rewrites = |file: &str, value: bool| {
        let sandbox = Sandbox::new();
        sandbox.write(file, format!("// mine\n{}", json!({"tools": {"codeModeOnly": value}})));
        let system = "QWEN_CODE_SYSTEM_SETTINGS_PATH=$TMPDIR/system.json";
        let line = format!("mkdir a; cd a; printf 'git status' | {system} tokcut hook qwen-shell");
        sandbox.bash(&line).succeeded().contains(" exec ")
    };
    for file in [
        "home/.qwen/settings.json",
        "work/.qwen/settings.json",
        "tmp/system.json",
        "tmp/system-defaults.json",
    ] {
        assert_eq!([rewrites(file, false), rewrites(file, true)], [true, false], "{file}");
    }
}

#[test]
fn no_command_is_rewritten_in_a_session_of_droid_that_can_run_scripts() {
    let sandbox = Sandbox::new();
    for (session, mode) in [("a", "direct_only"), ("b", "direct_and_script"), ("c", "script_only")]
    {
        let settings = json!({"toolExecutionMode": mode}).to_string();
        sandbox.write(&format!("home/.factory/sessions/-app/{session}.settings.json"), settings);
        let line =
            format!("printf 'git status' | TOKCUT_DROID_SESSION={session} tokcut hook droid-shell");
        assert_eq!(sandbox.bash(&line).succeeded().contains(" exec "), session == "a", "{mode}");
    }
}

#[test]
fn vibes_result_keeps_its_status_and_both_streams_or_else_stays() {
    let sandbox = Sandbox::new();
    let reason = |id: &str, stdout: &str, text: &str| {
        let output = json!({"command": "git status", "stdout": stdout, "stderr": "warned\n", "returncode": 7});
        let event = json!({"tool_call_id": id, "tool_output": output, "tool_output_text": text});
        hook(&sandbox, "vibe", event)["reason"].take()
    };
    let (bold, untouched) = ("\x1b[1mbold\x1b[0m\n", "was_truncated: False");
    assert_eq!(reason("a", bold, untouched), "bold\n[stderr]\nwarned\n[exit code 7]");
    assert_eq!(reason("a", "plain\n", untouched), Value::Null);
    assert_eq!(reason("typescript:1:a", bold, untouched), Value::Null);
    assert_eq!(reason("a", bold, "was_truncated: True"), Value::Null);
}

#[test]
fn copilots_result_keeps_its_last_line_and_names_no_file_that_is_not_copilots() {
    let sandbox = Sandbox::new();
    let result = |text: &str| {
        let (call, result) = (json!({"command": "git status"}), json!({"textResultForLlm": text}));
        let event = json!({"toolName": "bash", "toolArgs": call, "toolResult": result});
        hook(&sandbox, "copilot", event)["modifiedResult"]["textResultForLlm"].take()
    };
    let ending = "<shellId: 1 completed with exit code 7>";
    assert_eq!(result(&format!("\x1b[1mbold\x1b[0m\n{ending}")), format!("bold\n{ending}"));
    assert!(sandbox.read(crate::gain::LEDGER).contains(r#""status":7"#));
    assert_eq!(result("\x1b[1mstill running\n"), Value::Null);
    for (file, wanted) in [
        ("tmp/1-copilot-tool-output-2.txt", json!(format!("saved\n{ending}"))),
        ("home/1-copilot-tool-output-2.txt", Value::Null),
        ("tmp/other.txt", Value::Null),
    ] {
        let path = sandbox.write(file, "saved\n").display().to_string();
        let preview =
            format!("Output too large to read at once (1 MB). Saved to: {path}\nsav\n{ending}");
        assert_eq!(result(&preview), wanted, "{file}");
    }
}

#[test]
fn the_note_comes_once_and_only_while_output_is_compacted() {
    let sandbox = Sandbox::new();
    let has_note = |variables: &str, source: &str| {
        let event = json!({"hook_event_name": "SessionStart", "source": source});
        let reply = sandbox.bash(&format!("echo '{event}' | {variables} tokcut hook claude"));
        reply.succeeded().contains("tokcut raw for the last output")
    };
    assert!(has_note("CAVEMAN_MODE=off", "startup") && has_note("", "compact"));
    assert!(!has_note("", "resume") && !has_note("", "fork") && !has_note("TOKCUT=off", "startup"));
}

#[test]
fn for_codex_nothing_within_its_limit_is_cut_where_nothing_can_be_saved() {
    let sandbox = Sandbox::new();
    let run = "CODEX_THREAD_ID=a tokcut exec -- seq -f 'row %.0f of many' 2000";
    assert!(sandbox.bash(run).succeeded().contains(" lines cut: "));
    let unsaved = sandbox.bash(&format!("HOME=/dev/null TMPDIR=/dev/null {run}")).succeeded();
    assert!(unsaved.contains("row 1234 of") && !unsaved.contains(" cut"), "{unsaved}");
}
