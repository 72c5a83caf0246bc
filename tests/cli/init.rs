//! `init` and `doctor`. tests/agents has what the real agents make of the result.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use serde_json::{Value, json};

use crate::sandbox::{Run, Sandbox, TOKCUT, run, tests_shell};

/// Each agent that `tests/agents/run` installs, and its versions there.
static AGENTS: LazyLock<BTreeMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let pin = Regex::new(r"\[([a-z]+)\d?\]=([\d.]+)").unwrap();
    let mut agents = BTreeMap::<_, Vec<_>>::new();
    for (_, [name, version]) in
        pin.captures_iter(include_str!("../agents/run")).map(|it| it.extract())
    {
        agents.entry(name).or_default().push(version);
    }
    agents
});
static HOSTS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let shells = ["bash", "zsh", "fish"].into_iter().filter(|shell| tests_shell(shell));
    AGENTS.keys().copied().chain(shells).collect()
});
const SETTINGS: &str = "home/.claude/settings.json";

/// No agent of this machine is on its PATH.
pub(crate) fn isolated(sandbox: &Sandbox, program: &str, args: &[&str]) -> Run {
    let tools = sandbox.path("tools");
    if fs::create_dir(&tools).is_ok() {
        let names = "sh bash cat chmod cmp cp dirname git ln mkdir mv readlink rm rmdir uname";
        sandbox.bash(&format!("ln -s $(type -P {names}) ../tools")).succeeded();
    }
    run(sandbox.command(program).env("PATH", tools).env("SHELL", "/bin/bash").args(args), "")
}

/// Also puts a stand-in for each agent on PATH, so that `doctor` starts none of this machine's.
fn init(sandbox: &Sandbox, options: &[&str]) -> String {
    for (name, versions) in
        AGENTS.iter().filter(|(name, _)| !sandbox.path("bin").join(name).exists())
    {
        sandbox.program(name, &format!("echo {}", versions[0]));
    }
    let mut command = sandbox.command(TOKCUT);
    run(command.env("SHELL", "/bin/bash").arg("init").args(&*HOSTS).args(options), "").succeeded()
}

/// What `doctor` says of one host.
fn diagnosis(sandbox: &Sandbox, title: &str) -> String {
    let report = sandbox.tokcut(&["doctor"]).stdout;
    report.lines().find_map(|line| line.strip_prefix(title)).unwrap().trim().to_owned()
}

/// Every name, mode, link and byte under the home folder.
pub(crate) fn snapshot(sandbox: &Sandbox) -> String {
    let script = r"cd; find . -printf '%p %M %l\n' -type f -exec cksum {} \; | sort";
    sandbox.bash(script).succeeded()
}

fn settings(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.read(SETTINGS)).unwrap()
}

fn lived_in() -> Sandbox {
    let sandbox = Sandbox::new();
    let real = sandbox.write("home/dotfiles/claude.json", r#"{"env":{},"model":"opus"}"#);
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    fs::create_dir_all(sandbox.path("home/.claude/skills")).unwrap();
    symlink(real, sandbox.path(SETTINGS)).unwrap();
    sandbox.write("home/.hermes/config.yaml", "# mine\r\nplugins:\r\n  disabled: [tokcut]\r\n");
    sandbox.write("home/.hermes/profiles/work/config.yaml", "model: m\n");
    sandbox.write("home/.codex/config.toml", "developer_instructions = 'Mine.' # why\r\n[tui]");
    sandbox.write("home/.gemini/.env", "COLOUR=blue");
    sandbox.write("home/.bashrc", b"# caf\xe9\nalias ls='ls -F'");
    symlink("dotfiles/zshrc-to-be", sandbox.path("home/.zshrc")).unwrap();
    sandbox
}

#[test]
fn a_dry_run_a_second_run_and_an_uninstall_each_leave_no_trace() {
    for sandbox in [Sandbox::new(), lived_in()] {
        sandbox.write("home/.profile", ". ~/.bashrc\n");
        let before = snapshot(&sandbox);
        assert!(init(&sandbox, &["--dry-run"]).contains("create ~/.hermes/plugins/tokcut/"));
        assert_eq!(snapshot(&sandbox), before);

        assert_eq!(init(&sandbox, &[]).matches(": wired\n").count(), HOSTS.len());
        let wired = snapshot(&sandbox);
        assert_eq!(init(&sandbox, &[]).matches(": already wired\n").count(), HOSTS.len());
        init(&sandbox, &["--uninstall", "--dry-run"]);
        assert_eq!(snapshot(&sandbox), wired);

        let doctor = sandbox.tokcut(&["doctor"]).succeeded();
        assert_eq!(doctor.matches("wired, and works").count(), HOSTS.len(), "{doctor}");
        assert_eq!(snapshot(&sandbox), wired);

        sandbox.tokcut(&["init", "--uninstall"]).succeeded();
        assert_eq!(snapshot(&sandbox), before);
    }
}

#[test]
fn a_folder_that_was_made_for_one_host_goes_with_the_last_that_uses_it() {
    for order in [["kilo", "opencode"], ["opencode", "kilo"]] {
        let sandbox = Sandbox::new();
        let before = snapshot(&sandbox);
        for host in ["kilo", "opencode"] {
            isolated(&sandbox, TOKCUT, &["init", host]).succeeded();
        }
        for host in order {
            isolated(&sandbox, TOKCUT, &["init", "--uninstall", host]).succeeded();
        }
        assert_eq!(snapshot(&sandbox), before, "{order:?}");
    }
}

#[test]
fn a_kill_at_any_moment_leaves_files_whole_and_can_be_undone() {
    let users_files = |sandbox: &Sandbox| {
        [SETTINGS, "home/.hermes/config.yaml", "home/.gemini/.env", "home/.bashrc"]
            .map(|file| fs::read(sandbox.path(file)).unwrap())
    };
    // Qwen Code and bash both edit .bashrc, so a kill may come between the two.
    let hosts: Vec<&str> = HOSTS.iter().copied().filter(|&host| host != "qwen").collect();
    let init = |sandbox: &Sandbox, options: &[&str]| {
        sandbox.tokcut(&[&["init"], &hosts[..], options].concat()).succeeded()
    };
    for moment in (0..20).map(|step| Duration::from_millis(step * step)) {
        let sandbox = lived_in();
        let before = users_files(&sandbox);
        let mut killed =
            sandbox.command(TOKCUT).arg("init").args(&hosts).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(moment);
        killed.kill().unwrap();
        killed.wait().unwrap();
        let left = users_files(&sandbox);
        init(&sandbox, &[]);
        for ((left, before), wired) in left.iter().zip(&before).zip(&users_files(&sandbox)) {
            assert!(left == before || left == wired, "after {moment:?}");
        }
        init(&sandbox, &["--uninstall"]);
        assert_eq!(users_files(&sandbox), before, "after {moment:?}");
    }
}

#[test]
fn a_utf16_file_is_edited_as_such_and_restored() {
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let sandbox = Sandbox::new();
    let file = sandbox.write(SETTINGS, utf16("\u{feff}{\r\n  \"model\": \"é\"\r\n}\r\n"));
    let before = snapshot(&sandbox);
    init(&sandbox, &[]);
    let (wired, rule) = (fs::read(file).unwrap(), utf16("tokcut raw"));
    assert!(wired.starts_with(&[0xff, 0xfe]) && wired.windows(rule.len()).any(|it| it == rule));
    init(&sandbox, &["--uninstall"]);
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn no_key_of_an_edited_file_reaches_the_receipts() {
    let sandbox = Sandbox::new();
    let key = "made-up-4711-q7Lm2Xv9";
    // Where it can, the key stands on a line that the edit respells.
    sandbox.write(SETTINGS, format!(r#"{{"env":{{"API_KEY":"{key}"}}}}"#));
    sandbox.write("home/.codex/config.toml", format!("developer_instructions = 'API_KEY={key}'"));
    sandbox.write("home/.hermes/config.yaml", format!("api_key: {key}"));
    sandbox.write("home/.gemini/.env", format!("GEMINI_API_KEY={key}"));
    sandbox.write("home/.bashrc", format!("export API_KEY={key}"));
    let before = snapshot(&sandbox);
    init(&sandbox, &[]);
    let receipts = sandbox.bash("cat ~/.local/state/tokcut/wiring/*").succeeded();
    let as_numbers = json!(b"4711").to_string();
    assert!(!receipts.contains(key) && !receipts.contains(as_numbers.trim_matches(['[', ']'])));
    init(&sandbox, &["--uninstall"]);
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn a_linked_file_stays_a_link_and_keeps_its_mode() {
    let sandbox = lived_in();
    init(&sandbox, &[]);
    let file = sandbox.path(SETTINGS);
    assert!(file.is_symlink());
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn changes_made_since_survive_an_uninstall() {
    let sandbox = lived_in();
    init(&sandbox, &[]);
    let mut edited = settings(&sandbox);
    edited["permissions"]["allow"].as_array_mut().unwrap().push("Read".into());
    sandbox.write(SETTINGS, edited.to_string());
    sandbox.bash("echo later >>~/.bashrc").succeeded();
    // Changing the entries must not make the later line look like part of them.
    init(&sandbox, &["--no-aliases"]);
    init(&sandbox, &["--uninstall"]);
    let kept = json!({"env": {}, "model": "opus", "permissions": {"allow": ["Read"]}});
    assert_eq!(settings(&sandbox), kept);
    let startup = fs::read(sandbox.path("home/.bashrc")).unwrap();
    assert_eq!(startup, b"# caf\xe9\nalias ls='ls -F'\nlater\n");
}

#[test]
fn claude_is_allowed_recall_alone() {
    let sandbox = Sandbox::new();
    let said = sandbox.tokcut(&["init", "claude"]).succeeded();
    for fact in ["Bash(tokcut raw *)", "Caveman is now on in Claude Code"] {
        assert!(said.contains(fact), "{said}");
    }
    let by_path = format!("Bash({} raw *)", fs::canonicalize(TOKCUT).unwrap().display());
    assert_eq!(
        settings(&sandbox),
        json!({"permissions": {"allow": ["Bash(tokcut raw *)", by_path]}})
    );
}

#[test]
fn init_says_when_a_setting_keeps_the_wiring_from_working() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, r#"{"disableAllHooks": true}"#);
    let said = sandbox.tokcut(&["init", "claude"]).succeeded();
    assert!(said.contains("no effect yet: remove `disableAllHooks`"), "{said}");
    assert!(!said.contains("Caveman is now on"), "{said}");
}

#[test]
fn a_file_that_cannot_be_edited_safely_stops_its_host_alone() {
    for (host, file, text, cause) in [
        ("claude", SETTINGS, "{\n  \"env\": ", "not valid JSON"),
        ("hermes", "home/.hermes/config.yaml", "a: [1\nb: 2", "not valid YAML"),
        ("bash", "home/.bashrc", "# >>> tokcut >>>\nmine\n", "without `# <<< tokcut <<<`"),
        ("codex", "home/.codex/config.toml", "model = ", "not valid TOML"),
        ("gemini", "home/.env", "KEY=1\n", "would hide"),
        ("gemini", "home/.gemini/.env", "BASH_ENV=mine\n", "of your own"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, text);
        let before = snapshot(&sandbox);
        let refusal = sandbox.tokcut(&["init", host, "fish"]);
        assert!(!refusal.status.success() && refusal.stderr.contains(cause), "{refusal:?}");
        assert!(refusal.stdout.starts_with("fish: wired"), "{refusal:?}");
        sandbox.tokcut(&["init", "fish", "--uninstall"]).succeeded();
        assert_eq!(snapshot(&sandbox), before);
    }
}

#[test]
fn doctor_names_the_fault_and_the_fix() {
    let only_path = r#"printf '[shell_environment_policy.filters]\nPATH = "include"\n'"#;
    for (damage, advice) in [
        ("rm ~/.hermes/plugins/tokcut/terminal.py", "run `tokcut init hermes`"),
        ("mkdir -p ~/.hermes/profiles/new", "run `tokcut init hermes`"),
        ("chmod -x ~/.claude/skills/tokcut/scripts/tokcut", "run `tokcut init claude`"),
        ("sed -i /^BASH_ENV/d ~/.codex/config.toml", "run `tokcut init codex`"),
        ("echo '{\"disableAllHooks\": true}' >~/.copilot/settings.json", "`disableAllHooks`"),
        (&format!("{only_path} >>~/.codex/config.toml"), "include BASH_ENV"),
        (&format!("mkdir .codex; {only_path} >.codex/config.toml"), "include BASH_ENV"),
        ("export BASH_ENV=/mine", "BASH_ENV of your own"),
        ("sed -i '1a\"disableAllHooks\": true,' ~/.claude/settings.json", "`disableAllHooks`"),
        ("touch ~/.env", "would hide"),
        ("export TOKCUT=off", "unset it"),
        ("mkdir ~/.config/tokcut; echo 'budgte = 1' >~/.config/tokcut/config.toml", "toml:1"),
    ] {
        let sandbox = Sandbox::new();
        init(&sandbox, &[]);
        let doctor = sandbox.bash(&format!("{damage}; tokcut doctor"));
        assert!(!doctor.status.success() && doctor.stdout.contains(advice), "{doctor:#?}");
        assert!(doctor.stdout.lines().is_sorted_by_key(|line| line.contains("FAILED")));
        if let Some(fix) = advice.strip_prefix("run ") {
            sandbox.bash(&format!("{} && tokcut doctor", fix.trim_matches('`'))).succeeded();
        }
    }
}

#[test]
fn doctor_says_which_copy_did_the_wiring() {
    let sandbox = Sandbox::new();
    init(&sandbox, &[]);
    let report = sandbox.bash("cp -L ../bin/tokcut ~; ~/tokcut doctor").stdout;
    let said = format!("wired to another copy, {TOKCUT}; for this one, run");
    assert!(report.contains(&said) && !report.contains("out of date"), "{report}");
}

#[test]
fn doctor_says_that_it_works_only_for_a_version_that_was_tested_or_has_been_seen_to() {
    let sandbox = Sandbox::new();
    let script = "../bin/tokcut init opencode >&2; ../bin/tokcut doctor";
    let absent = isolated(&sandbox, "bash", &["-c", script]).succeeded();
    assert!(absent.contains("wired, but not checked: `opencode` is not on PATH"), "{absent}");

    sandbox.program("opencode", "echo opencode v3.0.0");
    assert_eq!(
        diagnosis(&sandbox, "OpenCode"),
        "wired, but not yet seen to work with 3.0.0 (tested: 1.19.5, 2.2.5); no run recorded yet"
    );
    sandbox.bash("OPENCODE=1 tokcut exec -- ls /").succeeded();
    let seen = diagnosis(&sandbox, "OpenCode");
    assert!(seen.starts_with("wired, and works with 3.0.0; last went through tokcut 2"), "{seen}");
}

#[test]
fn doctor_says_that_a_shell_works_only_if_each_new_one_has_the_aliases() {
    let (fish, hides) = (".config/fish/config.fish", "a function of your own hides the alias");
    for (shell, file, line, finding) in [
        ("bash", ".profile", ". ~/.bashrc", "and works"),
        ("bash", ".bash_login", "", "lacks the aliases: add `. ~/.bashrc` to ~/.bash_login"),
        ("bash", ".profile", ". ~/.bashrc; ls() { :; }", &format!("login shell {hides} `ls`")),
        ("bash", ".bashrc", "pytest() { :; }", &format!("new shell {hides} `pytest`")),
        ("bash", ".profile", "exit", "not checked: a new login shell ends"),
        ("zsh", ".zprofile", "echo hello", "and works"),
        ("zsh", ".zlogin", "git() { :; }", &format!("login shell {hides} `git`")),
        ("zsh", ".zshenv", "unsetopt rcs", "does not reach tokcut's lines in ~/.zshrc"),
        ("fish", fish, "echo hello", "and works"),
        ("fish", fish, "status is-interactive; and alias git hub", &format!("{hides} `git`")),
    ] {
        if tests_shell(shell) {
            let sandbox = Sandbox::new();
            sandbox.bash(&format!("tokcut init {shell}; echo '{line}' >>~/{file}")).succeeded();
            let said = diagnosis(&sandbox, shell);
            assert!(said.contains(finding), "{line}: {said}");
        }
    }
}

#[test]
fn doctor_and_the_manual_name_the_versions_that_the_agents_tests_install() {
    let (sandbox, manual) = (Sandbox::new(), include_str!("../../docs/agents.md"));
    AGENTS.keys().for_each(|name| sandbox.program(name, "echo 99.0.0"));
    init(&sandbox, &[]);
    for (name, versions) in &*AGENTS {
        let row = manual.lines().find(|row| row.starts_with(&format!("| [`{name}`]"))).unwrap();
        assert!(row.contains(&format!(" {} |", versions.join(" and "))), "{row}");
    }
    let report = sandbox.tokcut(&["doctor"]).succeeded();
    assert_eq!(report.matches("(tested: ").count(), AGENTS.len(), "{report}");
    for (name, versions) in &*AGENTS {
        let is_its = |line: &&str| line.to_lowercase().split(' ').take(2).any(|word| word == *name);
        let line = report.lines().find(is_its).unwrap();
        assert!(line.contains(&format!("(tested: {})", versions.join(", "))), "{line}");
    }
}

#[test]
fn an_upgrade_remembers_what_was_left_out_or_uninstalled() {
    let sandbox = Sandbox::new();
    sandbox.bash("mkdir ~/.claude ~/.hermes").succeeded();
    let init = |args: &[&str]| isolated(&sandbox, TOKCUT, &[&["init"], args].concat()).succeeded();
    init(&["--no-agents", "--no-aliases"]);
    let said = init(&[]);
    assert!(said.contains("Hermes: left out as before") && !said.contains(": wired"), "{said}");
    assert!(!sandbox.read("home/.bashrc").contains("hook"));

    init(&["hermes"]);
    let said = init(&[]);
    assert!(said.contains("Hermes: already") && said.contains("Claude Code: left out"), "{said}");
    assert!(init(&["--all"]).contains("Claude Code: wired"));
    assert!(sandbox.read("home/.bashrc").contains("hook"));

    init(&["claude", "--uninstall"]);
    sandbox.bash("mkdir ~/.codex").succeeded();
    let said = init(&[]);
    assert!(said.contains("Claude Code: left out") && said.contains("Codex: wired"), "{said}");
    init(&["--uninstall"]);
    assert!(init(&[]).contains("Claude Code: wired"));
}

#[test]
fn droids_hooks_go_wherever_the_users_own_would_hide_them_and_come_out_again() {
    let sandbox = Sandbox::new();
    let (settings, hooks) = ("home/.factory/settings.json", "home/.factory/hooks.json");
    let group = |command: &str| format!(r#"{{"hooks": [{{"command": "{command}"}}]}}"#);
    let (mine, moved) = (group("mine"), group("/old/tokcut hook droid || true"));
    sandbox.write(settings, format!(r#"{{"hooks": {{"Stop": [{mine}]}}}}"#));
    sandbox.write(hooks, format!(r#"{{"SessionStart": [{mine}, {moved}]}}"#));
    for _ in 0..2 {
        sandbox.tokcut(&["init", "droid"]).succeeded();
        let copies = [settings, hooks].map(|file| sandbox.read(file).matches("hook droid").count());
        assert!(copies == [2, 1] && !sandbox.read(hooks).contains("/old/"), "{copies:?}");
    }
    for file in [settings, hooks] {
        sandbox.write(file, sandbox.read(file).replace("mine", "changed"));
    }
    sandbox.tokcut(&["init", "droid", "--uninstall"]).succeeded();
    let left = |file| serde_json::from_str::<serde_json::Value>(&sandbox.read(file)).unwrap();
    let changed = serde_json::json!([{"hooks": [{"command": "changed"}]}]);
    assert_eq!(left(settings), serde_json::json!({"hooks": {"Stop": changed}}));
    assert_eq!(left(hooks), serde_json::json!({"SessionStart": changed}));
}

#[test]
fn vibe_is_not_wired_where_one_more_table_would_spoil_the_users_hooks() {
    let sandbox = Sandbox::new();
    let (file, text) = ("home/.vibe/hooks.toml", "hooks = [{ name = \"guard\" }]\n");
    sandbox.write(file, text);
    let done = sandbox.tokcut(&["init", "vibe"]);
    assert!(!done.status.success() && (done.stdout + &done.stderr).contains("[[hooks]]"));
    assert_eq!(sandbox.read(file), text);
}

#[test]
fn hosts_that_share_a_file_can_be_taken_out_in_any_order() {
    for order in [["codex", "opencode"], ["opencode", "codex"]] {
        let sandbox = Sandbox::new();
        sandbox.write("home/.zshrc", "");
        sandbox.tokcut(&["init", "codex", "opencode"]).succeeded();
        sandbox.tokcut(&["init", order[0], "--uninstall"]).succeeded();
        let rest = sandbox.read("home/.zshenv");
        assert!(!rest.contains(order[0]) && rest.contains(order[1]), "{rest}");
        sandbox.tokcut(&["init", order[1], "--uninstall"]).succeeded();
        assert!(!sandbox.path("home/.zshenv").exists());
    }
}

#[test]
fn each_shell_starts_qwen_with_the_script_and_without_it_once_that_is_gone() {
    for (shell, file) in
        [("bash", ".bashrc"), ("zsh", ".zshrc"), ("fish", ".config/fish/config.fish")]
    {
        if !tests_shell(shell) {
            continue;
        }
        let sandbox = Sandbox::new();
        sandbox.write(&format!("home/{file}"), "");
        sandbox.program("qwen", r#"echo "$1 ${BASH_ENV##*/}""#);
        sandbox.tokcut(&["init", "qwen"]).succeeded();
        let script = format!("source ~/{file}; qwen 'a  b'; rm -r ~/.qwen; qwen c");
        let said = run(sandbox.command(shell).args(["-c", &script]), "").succeeded();
        assert_eq!(said, "a  b bash-env.sh\nc \n", "{shell}");
    }
}

#[test]
fn a_moved_program_takes_over_the_wiring() {
    let sandbox = lived_in();
    sandbox.write("home/.profile", ". ~/.bashrc\n");
    let before = snapshot(&sandbox);
    init(&sandbox, &[]);
    let moved = r#"mkdir "it's \here"; cp -L ../bin/tokcut it*; "$PWD"/it*/tokcut"#;
    let doctor = sandbox.bash(&format!("{moved} init >/dev/null && it*/tokcut doctor")).succeeded();
    assert_eq!(doctor.matches("wired, and works").count(), HOSTS.len(), "{doctor}");
    assert_eq!(settings(&sandbox)["permissions"]["allow"].as_array().unwrap().len(), 2);
    sandbox.tokcut(&["init", "--uninstall"]).succeeded();
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn caveman_status_says_what_each_wired_agent_will_do() {
    let sandbox = Sandbox::new();
    sandbox.tokcut(&["init", "claude", "hermes", "bash"]).succeeded();
    let status = sandbox.tokcut(&["caveman", "status"]).succeeded();
    assert!(status.ends_with("\nClaude Code: ON (full)\nHermes: OFF\n"), "{status}");
    let status = sandbox.tokcut(&["caveman", "on", "lite"]).succeeded();
    assert!(status.ends_with("\nClaude Code: ON (lite)\nHermes: ON (lite)\n"), "{status}");
}

#[test]
fn caveman_status_promises_no_rules_that_will_not_arrive() {
    let no_hooks = r#"sed -i '1a"disableAllHooks": true,' ~/.claude/settings.json"#;
    for (change, line) in [
        ("export CAVEMAN_MODE=full", "Codex: OFF, until `tokcut init codex`"),
        ("caveman lite; export CAVEMAN_MODE=off", "Codex: ON (lite), until `tokcut init codex`"),
        ("caveman ultra", "Codex: ON (ultra)\n"),
        (no_hooks, "Claude Code: OFF (remove `disableAllHooks`"),
        ("caveman on; export HERMES_SAFE_MODE=1", "Hermes: OFF (HERMES_SAFE_MODE"),
        ("caveman on; echo >~/.hermes/config.yaml", "Hermes: not known"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.tokcut(&["init", "claude", "codex", "hermes"]).succeeded();
        sandbox.program("caveman", r#"tokcut caveman "$@" >/dev/null"#);
        let status = sandbox.bash(&format!("{change}; tokcut caveman status")).succeeded();
        assert!(status.contains(line), "{change}: {status}");
    }
}

#[test]
fn another_agent_gets_an_instruction_to_paste() {
    let sandbox = Sandbox::new();
    let before = snapshot(&sandbox);
    assert!(
        sandbox
            .tokcut(&["init", "cursor"])
            .succeeded()
            .contains("`tokcut exec --wired -- COMMAND`")
    );
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn every_manifest_has_the_programs_version() {
    for manifest in [
        include_str!("../../integrations/claude/.claude-plugin/plugin.json"),
        include_str!("../../integrations/gemini/gemini-extension.json"),
        include_str!("../../integrations/qwen/qwen-extension.json"),
        include_str!("../../integrations/hermes/tokcut/plugin.yaml"),
    ] {
        assert!(manifest.contains(env!("CARGO_PKG_VERSION")), "{manifest}");
    }
}
