//! Users' own filters and settings.

use crate::sandbox::Sandbox;

const HUSH: &str =
    "commands = 'greet'\n[[stage]]\ndo = 'match'\nrules = [{ re = '^noise', drop = true }]\n";
const OWN: &str = "home/.config/tokcut/filters/greet.toml";
const SETTINGS: &str = "home/.config/tokcut/config.toml";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.program("greet", "echo noise; echo hello; exit 3");
    sandbox
}

fn greeting(sandbox: &Sandbox) -> String {
    let run = sandbox.tokcut(&["exec", "--", "greet"]);
    assert_eq!(run.status.code(), Some(3));
    run.stdout
}

#[test]
fn a_users_filter_is_used_and_rewritten_for_however_it_was_saved() {
    let utf16 = format!("\u{feff}{HUSH}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [
        HUSH.replace('\n', "\r").into(),
        format!("\u{feff}{}", HUSH.replace('\n', "\r\n")).into_bytes(),
        utf16,
    ] {
        let sandbox = sandbox();
        sandbox.write(OWN, saved);
        assert_eq!(greeting(&sandbox), "hello\n");
        assert_eq!(
            sandbox.tokcut(&["rewrite", "greet"]).succeeded(),
            "tokcut exec --wired -- greet\n"
        );
    }
}

#[test]
fn a_filter_inherits_the_keys_that_it_does_not_set() {
    let extending = "[[stage]]\nuse = 'git-diff'";
    for (name, keys) in
        [("git-diff", ""), ("git-diff", "commands = 'git diff'"), ("mine", "commands = 'git diff'")]
    {
        let sandbox = Sandbox::new();
        let path = format!("home/.config/tokcut/filters/{name}.toml");
        sandbox.write(&path, format!("{keys}\n{extending}"));
        let which = sandbox.tokcut(&["filters", "which", "git", "diff"]).succeeded();
        assert!(which.contains(&path) && which.contains("on a pipe"), "{which}");
        let line = r"git init -q; seq 1200 | sed 's/$/ lines\r/' >f; git add f; tokcut exec -- git diff --cached";
        assert_eq!(sandbox.bash(line).succeeded().matches(" lines\r\n").count(), 1200, "{name}");
    }
}

#[test]
fn an_extension_has_the_fragments_and_signs_of_its_filter_and_may_set_a_key_anew() {
    let sandbox = Sandbox::new();
    let filter = "io = 'pty'\n[[stage]]\ndo = 'match'\nrules = [{ re = '^mine: %{outcome}$', drop = true }]\n[[stage]]\nuse = 'pytest'";
    sandbox.write("home/.config/tokcut/filters/pytest.toml", filter);
    assert!(sandbox.tokcut(&["filters", "which", "py.test"]).succeeded().contains("under a PTY"));
    assert!(
        sandbox.tokcut(&["filters", "which", "pytest", "--pdb"]).succeeded().starts_with("none")
    );
    let output = r"{ echo '== test session starts =='; yes 'mine: 1 passed' | head -20; }";
    let explained =
        sandbox.bash(&format!("{output} | tokcut filters explain --as make")).succeeded();
    assert!(explained.contains("filters/pytest.toml:4"), "{explained}");
}

#[test]
fn the_list_has_only_filters_and_show_expands_what_one_uses() {
    let sandbox = Sandbox::new();
    let names = |line: &str| sandbox.bash(&format!("{line} | cut -d' ' -f1")).succeeded();
    let (some, all) = (names("tokcut filters list"), names("tokcut filters list --all"));
    assert!(some.contains("\npytest\n") && some.contains("\ngtest\n"), "{some}");
    for name in ["fragments", "timeout", "silent", "relay", "pytest-traceback"] {
        assert!(!some.lines().any(|it| it == name) && all.lines().any(|it| it == name), "{name}");
    }
    let expanded = sandbox.tokcut(&["filters", "show", "--expand", "pytest"]).succeeded();
    assert!(expanded.contains("use = \"pytest-traceback\"\n#   # The lines of"), "{expanded}");
    assert!(expanded.contains("\n#   #   [[stage]]\n"), "{expanded}");
}

#[test]
fn a_filter_can_extend_the_built_in_one_of_its_name() {
    let sandbox = Sandbox::new();
    let filter = "commands = 'git status'\n[[stage]]\ndo = 'match'\nrules = [{ re = '^No commits', drop = true }]\n[[stage]]\nuse = 'git-status'";
    sandbox.write("home/.config/tokcut/filters/git-status.toml", filter);
    assert_eq!(
        sandbox.bash("git init -q -b main; touch a; tokcut exec -- git -C . status").succeeded(),
        "On branch main\nuntracked: a\n"
    );
}

#[test]
fn a_bad_filter_is_named_with_its_line_and_the_command_still_runs() {
    for (from, to, complaint) in [
        ("'greet'", "'greet", "greet.toml:1: "),
        ("commands", "command", "greet.toml:1: unknown field `command`"),
        (
            "commands",
            "version = 2\ncommands",
            "greet.toml:1: this tokcut reads format version 1, not 2",
        ),
        ("'match'", "'mach'", "greet.toml:3: unknown variant `mach`"),
        ("drop", "dorp", "greet.toml:4: unknown field `dorp`"),
        ("^noise", "(noise", "greet.toml:4: bad regular expression: unclosed group"),
        ("^noise", ".", "greet.toml:4: this rule would remove lines that it does not know"),
        (
            "do = 'match'",
            "do = 'progress'\nre = '.'\n[[stage]]\ndo = 'match'",
            "greet.toml:2: this rule would",
        ),
        ("drop = true", "text = '{nmae}'", "greet.toml:4: nothing defines the field `nmae`"),
        ("drop = true", "text = '{text'", "greet.toml:4: unmatched brace"),
        ("drop = true", "in = 'limbo'", "greet.toml:4: nothing defines the state `limbo`"),
        (
            "do = 'match'",
            "use = 'nothing'\n[[stage]]\ndo = 'match'",
            "greet.toml:2: no filter is named `nothing`",
        ),
    ] {
        let sandbox = sandbox();
        sandbox.write(OWN, HUSH.replace(from, to));
        let run = sandbox.tokcut(&["exec", "--", "greet"]);
        assert_eq!((run.status.code(), &*run.stdout), (Some(3), "noise\nhello\n"));
        assert!(run.stderr.contains(complaint), "{}", run.stderr);
        assert!(sandbox.tokcut(&["filters", "test"]).stdout.contains(complaint));
    }
}

#[test]
fn a_projects_filters_are_inert_until_their_content_is_trusted() {
    let sandbox = sandbox();
    sandbox.write("work/.tokcut/filters/greet.toml", HUSH);
    assert_eq!(greeting(&sandbox), "noise\nhello\n");
    assert!(sandbox.tokcut(&["filters", "list"]).stderr.contains("tokcut filters trust"));
    sandbox.tokcut(&["filters", "trust"]).succeeded();
    assert_eq!(sandbox.bash("mkdir deep; cd deep; tokcut exec -- greet").stdout, "hello\n");
    sandbox.write("work/.tokcut/filters/greet.toml", HUSH.replace("drop = true", "text = 'hush'"));
    assert_eq!(greeting(&sandbox), "noise\nhello\n");
    sandbox.tokcut(&["filters", "trust"]).succeeded();
    assert_eq!(greeting(&sandbox), "hush\nhello\n");
    sandbox.tokcut(&["filters", "trust", "--revoke"]).succeeded();
    assert_eq!(greeting(&sandbox), "noise\nhello\n");
}

#[test]
fn settings_change_budgets_and_exclude_commands() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, "exclude = ['ls']\n[budget]\nbuild = 100_000\n");
    assert_eq!(sandbox.bash("tokcut exec -- seq 9000 | wc -l").succeeded(), "9000\n");
    assert_eq!(
        sandbox.tokcut(&["rewrite", "ls; git status"]).succeeded(),
        "ls; tokcut exec --wired -- git status\n"
    );
    assert_eq!(
        sandbox.tokcut(&["filters", "which", "ls", "-l"]).succeeded(),
        "none: it is run as it is\n"
    );
}

#[test]
fn bad_settings_are_named_and_the_command_still_runs() {
    let sandbox = sandbox();
    sandbox.write(SETTINGS, "[budget]\nbuild = 'lots'\n");
    assert_eq!(greeting(&sandbox), "noise\nhello\n");
    assert!(sandbox.tokcut(&["exec", "--", "true"]).stderr.contains("config.toml:2: invalid type"));
}

#[test]
fn the_manuals_example_works_as_written() {
    let manual = include_str!("../../docs/filters.md");
    let blocks: Vec<&str> = manual
        .split("```")
        .skip(1)
        .step_by(2)
        .map(|block| block.split_once('\n').unwrap().1)
        .collect();
    let [input, filter, output, commands, ..] = blocks[..] else { panic!("the example has moved") };
    let sandbox = Sandbox::new();
    sandbox.program("specs", &format!("printf %s '{input}'; exit 1"));
    sandbox.write("home/.config/tokcut/filters/specs.toml", filter);
    let recorded = output.replace("482913", "000000");
    assert_eq!(sandbox.bash(commands).succeeded(), format!("{recorded}1 passed, 0 failed\n"));

    sandbox.write(
        "home/.config/tokcut/filters/specs.toml",
        filter.replace(r"at /usr/lib/\S+", "(expected|at) .+"),
    );
    let broken = sandbox.tokcut(&["filters", "test", "--update"]);
    assert!(
        !broken.status.success() && broken.stdout.contains(r#"lacks "expected 12""#),
        "{broken:?}"
    );
}

#[test]
fn a_fact_that_was_never_printed_leaves_a_recorded_case_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.bash("tokcut filters record a.toml --keep 2 -- seq 3").succeeded();
    let recorded = sandbox.read("work/a.toml");
    let run = sandbox.bash("tokcut filters record a.toml --keep seven -- seq 4");
    assert!(run.stderr.contains("did not print \"seven\""), "{run:?}");
    assert_eq!(sandbox.read("work/a.toml"), recorded);
}
