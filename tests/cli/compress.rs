use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use crate::sandbox::{Run, Sandbox, run};

const FILE: &str = "# Rules\n\nPlease run `make` first.\n\n```sh\nmake  all\n```\n";
const SHORTEN: &str = "sed 's/Please //'";

/// The script stands in for `claude`, ahead of any real one on PATH, and logs each call.
fn with_claude(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.program("claude", &format!("printf '[%s]' \"$@\" >>\"$HOME/calls\"\n{script}"));
    sandbox.write("work/CLAUDE.md", FILE);
    sandbox
}

fn compress(sandbox: &Sandbox, file: &str) -> Run {
    sandbox.tokcut(&["caveman", "compress", file])
}

fn backup_in(report: &str) -> PathBuf {
    report.split_once("Original kept as ").unwrap().1.trim_end().into()
}

#[track_caller]
fn assert_untouched(sandbox: &Sandbox, run: &Run, cause: &str) {
    assert!(!run.status.success() && run.stderr.contains(cause), "{cause}: {run:#?}");
    assert_eq!(sandbox.read("work/CLAUDE.md"), FILE);
    assert_eq!(fs::read_dir(sandbox.path("work")).unwrap().count(), 1);
}

#[test]
fn the_file_is_replaced_and_its_backup_never_is() {
    let sandbox = with_claude(SHORTEN);
    fs::set_permissions(sandbox.path("work/CLAUDE.md"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("CLAUDE.md", sandbox.path("work/AGENTS.md")).unwrap();
    let run = compress(&sandbox, "AGENTS.md");
    assert!(run.stderr.contains("to the model provider of `claude`"), "{run:?}");
    let report = run.succeeded();
    assert!(report.contains("\n+run `make` first.\n"), "{report}");
    assert!(report.contains("\nAGENTS.md: 55 -> 48 bytes (12% smaller)\n"), "{report}");
    assert!(sandbox.read("home/calls").starts_with("[--print][--safe-mode][--tools][]"));

    assert_eq!(sandbox.read("work/CLAUDE.md"), FILE.replace("Please ", ""));
    sandbox.write("work/CLAUDE.md", "Please lint.\n");
    let later = backup_in(&compress(&sandbox, "CLAUDE.md").succeeded());
    assert_eq!(fs::read_to_string(later).unwrap(), "Please lint.\n");
    assert_eq!(fs::read_to_string(backup_in(&report)).unwrap(), FILE);
    for path in [sandbox.path("work/CLAUDE.md"), backup_in(&report)] {
        assert_eq!(fs::metadata(path).unwrap().permissions().mode() & 0o777, 0o640);
    }
}

#[test]
fn a_backup_goes_beside_the_file_only_where_neither_git_nor_an_agent_looks() {
    let sandbox = with_claude(SHORTEN);
    // The sandbox's own folder is hidden.
    let root = tempfile::Builder::new().prefix("notes").tempdir().unwrap();
    fs::create_dir_all(root.path().join("repository/.git")).unwrap();
    for (name, is_beside) in
        [("CLAUDE.md", true), ("repository/CLAUDE.local.md", false), (".claude/rules/a.md", false)]
    {
        let file = sandbox.write(root.path().join(name).to_str().unwrap(), FILE);
        let backup = backup_in(&compress(&sandbox, file.to_str().unwrap()).succeeded());
        assert_eq!(file.with_extension("original.md").exists(), is_beside, "{name}");
        assert_eq!(backup.starts_with(sandbox.path("home/.local/state")), !is_beside, "{name}");
        assert_eq!(fs::read_to_string(backup).unwrap(), FILE);
    }
}

#[test]
fn a_dry_run_shows_the_diff() {
    let sandbox = with_claude(SHORTEN);
    let diff = sandbox.tokcut(&["caveman", "compress", "--dry-run", "CLAUDE.md"]).succeeded();
    assert!(diff.contains("\n-Please run `make` first.\n+run `make` first.\n"), "{diff}");
    assert_eq!(sandbox.bash("ls; cat *").succeeded(), format!("CLAUDE.md\n{FILE}"));
}

const RULES: &str = "- Only lint code.\n- Please run `make` first.\n- Only push tags.\n";

#[test]
fn proposals_are_listed_and_accepted_without_the_model() {
    let sandbox = with_claude("sed 's/Please //; s/Only //'");
    sandbox.write("work/CLAUDE.md", RULES);
    let report = compress(&sandbox, "CLAUDE.md").succeeded();
    assert!(report.contains("Proposal 2\n  was: Only push tags.\n  new: push tags.\n"), "{report}");
    assert_eq!(sandbox.read("work/CLAUDE.md"), RULES.replace("Please ", ""));

    sandbox.program("claude", "exit 1");
    let accept = |list| sandbox.tokcut(&["caveman", "compress", "CLAUDE.md", "--accept", list]);
    assert!(accept("1,3").stderr.contains("there is no proposal 3"));
    accept("2").succeeded();
    assert_eq!(
        sandbox.read("work/CLAUDE.md"),
        "- Only lint code.\n- run `make` first.\n- push tags.\n"
    );
    sandbox.write("work/CLAUDE.md", RULES);
    assert!(accept("1").stderr.contains("edited after the proposals were made"));
}

#[test]
fn a_person_is_asked_about_each_proposal() {
    let sandbox = with_claude("sed 's/Please //; s/Only //'");
    sandbox.write("work/CLAUDE.md", RULES);
    let terminal = "import pty; pty.spawn(['tokcut', 'caveman', 'compress', 'CLAUDE.md'])";
    let shown = run(sandbox.command("python3").args(["-c", terminal]), "y\n\n").succeeded();
    assert_eq!(shown.matches("[y/N]").count(), 2, "{shown}");
    assert_eq!(
        sandbox.read("work/CLAUDE.md"),
        "- lint code.\n- run `make` first.\n- Only push tags.\n"
    );
}

#[test]
fn a_fenced_reply_gets_the_line_endings_and_mark_of_the_file() {
    let sandbox = with_claude(&format!("echo '````markdown'; {SHORTEN}; echo '````'"));
    let windows = format!("\u{feff}{}", FILE.replace('\n', "\r\n").replace("all\r", "all"));
    sandbox.write("work/CLAUDE.md", &windows);
    compress(&sandbox, "CLAUDE.md").succeeded();
    assert_eq!(sandbox.read("work/CLAUDE.md"), windows.replace("Please ", ""));

    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let file = sandbox.write("work/CLAUDE.md", utf16(&windows));
    let backup = backup_in(&compress(&sandbox, "CLAUDE.md").succeeded());
    assert_eq!(fs::read(file).unwrap(), utf16(&windows.replace("Please ", "")));
    assert_eq!(fs::read(backup).unwrap(), utf16(&windows));
}

#[test]
fn a_rejected_reply_gets_one_more_try() {
    let script = format!("case \"$*\" in *'changed the code'*) {SHORTEN};; *) tr -s ' ';; esac");
    let sandbox = with_claude(&script);
    compress(&sandbox, "CLAUDE.md").succeeded();
    assert_eq!(sandbox.read("work/CLAUDE.md"), FILE.replace("Please ", ""));
}

#[test]
fn a_failure_leaves_the_file_whole() {
    for (script, cause) in [
        ("tr -s ' '", "it changed the code block ```sh"),
        ("cat", "it is not shorter"),
        ("true", "it has no prose"),
        ("echo 'Not logged in'; exit 1", "Not logged in"),
        ("exec sleep 60", "timed out after 1 s"),
        ("exec yes", "printed over 4 MiB"),
        ("kill -KILL $PPID", "sending"),
    ] {
        let sandbox = with_claude(script);
        sandbox.write("home/.config/tokcut/config.toml", "compress.seconds = 1");
        assert_untouched(&sandbox, &compress(&sandbox, "CLAUDE.md"), cause);
    }
}

#[test]
fn an_edit_made_meanwhile_is_kept() {
    let sandbox = with_claude(&format!("echo new >>\"$HOME/../work/CLAUDE.md\"; {SHORTEN}"));
    assert!(compress(&sandbox, "CLAUDE.md").stderr.contains("edited while the model ran"));
    assert_eq!(sandbox.read("work/CLAUDE.md"), format!("{FILE}new\n"));
}

#[test]
fn the_settings_choose_the_model_and_broken_ones_send_nothing() {
    let sandbox = with_claude(SHORTEN);
    sandbox.write("home/.config/tokcut/config.toml", "compress.comand = ['local']");
    assert_untouched(&sandbox, &compress(&sandbox, "CLAUDE.md"), "unknown field `comand`");
    let command = "compress.command = ['sed', '1,/^The file follows/d; s/Please //']";
    sandbox.write("home/.config/tokcut/config.toml", command);
    compress(&sandbox, "CLAUDE.md").succeeded();
    assert_eq!(sandbox.read("work/CLAUDE.md"), FILE.replace("Please ", ""));
    assert!(!sandbox.path("home/calls").exists());
}

#[test]
fn unfit_files_are_never_sent() {
    let sandbox = with_claude(SHORTEN);
    symlink(sandbox.write("home/.ssh/notes.md", FILE), sandbox.path("work/link.md")).unwrap();
    let large = FILE.repeat(10_000);
    for (name, content, cause) in [
        ("link.md", FILE, "sensitive"),
        (".env.local", FILE, "sensitive"),
        ("API-Keys.md", FILE, "sensitive"),
        ("github-tokens.md", FILE, "sensitive"),
        ("design-tokens-secret.md", FILE, "sensitive"),
        ("deploy.md", "Use this.\n\n-----BEGIN RSA PRIVATE KEY-----\n", "sensitive"),
        ("db.md", "Use this.\n\nIt is at pg://app:hunter2@db/shop.\n", "line 3 holds a credential"),
        ("a.original.md", FILE, "is a backup"),
        ("main.py", FILE, "not Markdown prose"),
        ("Makefile", "all: main.o util.o\n\t$(CC) -o app main.o util.o\n", "not prose"),
        ("requirements.txt", "flask\nrequests\n", "not prose"),
        ("large.md", &large, "too large"),
        ("empty.md", "# Title\n", "no prose"),
        ("utf16.md", "R\0u\0n\0", "not UTF-8"),
    ] {
        sandbox.write(&format!("work/{name}"), content);
        let run = compress(&sandbox, name);
        assert!(!run.status.success() && run.stderr.contains(cause), "{name}: {run:?}");
    }
    assert!(!sandbox.path("home/calls").exists());
    for name in [".cursorrules", "design-tokens.md", "tokenizer.md"] {
        sandbox.write(&format!("work/{name}"), "Please keep functions short, and test them.\n");
        compress(&sandbox, name).succeeded();
    }
}
