//! install.sh and `tokcut uninstall`. `.ci/test-install` tries the real archives.

use std::fs;

use crate::init::{isolated, snapshot};
use crate::sandbox::{Run, Sandbox, TOKCUT};

fn install(sandbox: &Sandbox, args: &[&str]) -> Run {
    isolated(sandbox, concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh"), args)
}

#[test]
fn the_installer_wires_what_it_finds_and_takes_it_out_again() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.hermes/config.yaml", "model: m\n");
    for folder in ["bin", "share"] {
        fs::create_dir_all(sandbox.path("home/.local").join(folder)).unwrap();
    }
    let before = snapshot(&sandbox);
    let plan = install(&sandbox, &["--binary", TOKCUT, "--dry-run"]).succeeded();
    assert!(plan.contains("would install") && plan.contains("edit ~/.hermes/config.yaml"));
    assert_eq!(snapshot(&sandbox), before);

    let said = install(&sandbox, &["--binary", TOKCUT]).succeeded();
    assert!(said.contains("Hermes: wired") && said.contains("bash: wired"), "{said}");
    assert!(!said.contains("Claude Code") && !said.contains("zsh:"), "{said}");
    let again = install(&sandbox, &["--binary", TOKCUT]).succeeded();
    assert_eq!(again, "bash: already wired\nHermes: already wired\n");
    let shell = isolated(&sandbox, "bash", &["-c", ". ~/.bashrc; caveman status; type -t git"]);
    let said = shell.succeeded();
    assert!(said.starts_with("Caveman: OFF\n") && said.ends_with("\nfunction\n"), "{said}");

    install(&sandbox, &["--uninstall"]).succeeded();
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn the_installer_can_leave_out_aliases_and_agents_and_keeps_another_caveman() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.hermes/config.yaml", "model: m\n");
    sandbox.write("work/my tools/bin/caveman", "theirs");
    let args = ["--binary", TOKCUT, "--prefix", "my tools", "--no-aliases", "--no-agents"];
    assert!(install(&sandbox, &args).succeeded().contains("which is not ours"));
    let shell = isolated(&sandbox, "bash", &["-c", ". ~/.bashrc; type -t tokcut git"]);
    assert_eq!(shell.succeeded(), "file\nfile\n");
    assert_eq!(sandbox.read("home/.hermes/config.yaml"), "model: m\n");
    install(&sandbox, &["--prefix=my tools", "--uninstall"]).succeeded();
    assert_eq!(sandbox.bash("find . ~ -type f").succeeded().lines().count(), 2);
    assert_eq!(sandbox.read("work/my tools/bin/caveman"), "theirs");
}

#[test]
fn the_installer_names_what_is_wrong() {
    let sandbox = Sandbox::new();
    sandbox.program("foreign", "exit 126");
    let before = snapshot(&sandbox);
    for (args, cause) in [
        (&[][..], "needs Rust"),
        (&["--binary", "../bin/foreign"], "does not run on this machine"),
        (&["--prefix"], "--prefix needs a path"),
        (&["--frobnicate"], "unknown option --frobnicate"),
        (&["--binary", TOKCUT, "--prefix", "/dev/null"], "choose another --prefix"),
    ] {
        let refusal = install(&sandbox, args);
        assert!(!refusal.status.success() && refusal.stderr.contains(cause), "{refusal:?}");
    }
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn a_program_beside_the_installer_is_used_and_uninstalls_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.hermes/config.yaml", "model: m\n");
    sandbox.bash("mkdir -p ~/.local/bin ~/.local/share").succeeded();
    let before = snapshot(&sandbox);
    let files = concat!("'", env!("CARGO_MANIFEST_DIR"), "'/{install.sh,completions,man}");
    sandbox.bash(&format!("mkdir archive; cp -RL {files} ../bin/tokcut archive")).succeeded();
    isolated(&sandbox, "sh", &["archive/install.sh"]).succeeded();
    fs::remove_dir_all(sandbox.path("work/archive")).unwrap();
    for file in ["man/man1/tokcut.1", "zsh/site-functions/_caveman"] {
        assert!(sandbox.path("home/.local/share").join(file).is_file(), "{file}");
    }

    let uninstall = |option| {
        let script = format!("~/.local/bin/tokcut uninstall {option}");
        isolated(&sandbox, "bash", &["-c", &script]).succeeded()
    };
    let installed = snapshot(&sandbox);
    assert!(uninstall("--dry-run").contains("would delete"));
    assert_eq!(snapshot(&sandbox), installed);
    uninstall("");
    assert_eq!(snapshot(&sandbox), before);
}

#[test]
fn uninstall_leaves_a_package_managers_copy_to_it() {
    for (record, command) in [
        (".crates.toml", "run: cargo uninstall tokcut"),
        ("uv-receipt.toml", "run: uv tool uninstall tokcut"),
        ("notes", "run: rm '"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(&format!("work/my tools/{record}"), "");
        let script = "cd 'my tools'; mkdir bin; cp -L ../../bin/tokcut bin; \
                      bin/tokcut init bash >&2; bin/tokcut uninstall";
        let said = sandbox.bash(script).succeeded();
        assert!(said.contains("bash: unwired") && said.contains(command), "{said}");
        assert!(sandbox.path("work/my tools/bin/tokcut").exists());
    }
}

#[test]
fn the_program_stays_while_any_wiring_cannot_be_taken_out() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.claude/settings.json", "{}");
    install(&sandbox, &["--binary", TOKCUT]).succeeded();
    sandbox.write("home/.claude/settings.json", "{ \"tokcut\": ");
    let refusal = isolated(&sandbox, "bash", &["-c", "~/.local/bin/tokcut uninstall"]);
    assert!(!refusal.status.success() && refusal.stderr.contains("is kept"), "{refusal:?}");
    assert!(sandbox.path("home/.local/bin/tokcut").exists());
}

#[test]
fn no_caveman_outlasts_an_upgrade_and_leaves_the_shared_setting_alone() {
    let sandbox = Sandbox::new();
    let (setting, lite) = ("home/.config/caveman/config.json", r#"{"defaultMode": "lite"}"#);
    sandbox.write(setting, lite);
    sandbox.bash("mkdir -p ~/.claude ~/.codex ~/.local/bin ~/.local/share").succeeded();
    let before = snapshot(&sandbox);
    let has_rules = || {
        let start = r#"echo '{"hook_event_name": "SessionStart"}' | tokcut hook claude"#;
        [sandbox.bash(start).succeeded(), sandbox.read("home/.codex/config.toml")]
            .map(|text| text.contains("Caveman mode is on"))
    };
    for options in [&["--no-caveman"][..], &[]] {
        install(&sandbox, &[&["--binary", TOKCUT], options].concat()).succeeded();
        assert_eq!(has_rules(), [false, false]);
    }
    install(&sandbox, &["--uninstall"]).succeeded();
    assert_eq!(snapshot(&sandbox), before);

    install(&sandbox, &["--binary", TOKCUT, "--no-caveman"]).succeeded();
    sandbox.bash("~/.local/bin/tokcut caveman on").succeeded();
    assert_eq!(has_rules(), [true, true]);
}

#[test]
fn the_installer_ends_with_what_is_wired_and_what_to_do() {
    let summary = |folders: &str, options: &[&str]| {
        let sandbox = Sandbox::new();
        sandbox.bash(&format!("cd; mkdir -p . {folders}")).succeeded();
        let said = install(&sandbox, &[&["--binary", TOKCUT], options].concat()).succeeded();
        said.rsplit("\n\n").next().unwrap().to_owned()
    };
    assert_eq!(
        summary(".claude .codex", &[]),
        "Wired: bash, Claude Code and Codex.\n\
         Caveman is now on in Claude Code: answers will be terse (level full). To stop it, run \
         `tokcut caveman off`, or say \"stop caveman\".\n\
         Open a new shell, and restart Claude Code and Codex.\n\
         Try it: ask an agent to run your tests, then see `tokcut gain`.\n"
    );
    assert!(summary(".claude", &["--no-caveman"]).contains("is off; `tokcut caveman on`"));
    assert!(summary("", &[]).starts_with("Wired: bash.\nNo agent was found."));
    assert!(!summary(".claude", &["--no-agents"]).contains("No agent"));
}

#[test]
fn a_dry_run_says_line_for_line_what_the_real_run_says() {
    let sandbox = Sandbox::new();
    // bash and Qwen Code share a file, which the first makes and the last to leave deletes.
    sandbox.bash("cd; mkdir .claude .codex .qwen real; ln -s real .local").succeeded();
    for options in
        [&["--binary", TOKCUT][..], &["--binary", TOKCUT, "--no-aliases"], &["--uninstall"]]
    {
        let before = snapshot(&sandbox);
        let plan = install(&sandbox, &[options, &["--dry-run"]].concat()).succeeded();
        assert_eq!(snapshot(&sandbox), before);
        let done = if options == ["--uninstall"] { "unwired" } else { "wired" };
        let plan = plan.replace("would change (dry run)", done);
        let lines = plan.lines().filter(|line| !line.starts_with("This dry run"));
        let lines: Vec<_> = lines.map(|line| line.trim_start_matches("would ")).collect();
        assert_eq!(lines, Vec::from_iter(install(&sandbox, options).succeeded().lines()));
    }
}
