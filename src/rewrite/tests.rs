use super::*;

/// In `marked`, `»` stands for `tokcut exec --wired -- `, and `«CMD»` for the same with `--as CMD`.
#[track_caller]
fn check(marked: &str) {
    let (mut line, mut expected) = (String::new(), String::new());
    for part in marked.split_inclusive('»') {
        let Some(part) = part.strip_suffix('»') else {
            (line, expected) = (line + part, expected + part);
            break;
        };
        let (text, like) = part
            .split_once('«')
            .map_or((part, String::new()), |(text, like)| (text, format!("--as {like} ")));
        (line, expected) = (line + text, format!("{expected}{text}tokcut exec --wired {like}-- "));
    }
    let expected = Some(expected).filter(|expected| *expected != line);
    let part = regex::Regex::new(r"--part \S+ ").unwrap();
    let rewritten = rewrite(&line, &Catalog::default(), "tokcut");
    assert_eq!(rewritten.map(|text| part.replace_all(&text, "").into()), expected, "{line}");
}

#[test]
fn commands_that_share_a_line_are_numbered() {
    let rewritten = |line| rewrite(line, &Catalog::default(), "t").unwrap();
    assert_eq!(rewritten("echo; ls"), "echo; t exec --wired -- ls");
    assert_eq!(
        rewritten("while :; do ls; done; env | grep A"),
        "while :; do t exec --wired --part 1/2+ -- ls; done; env | t exec --wired --part 2/2 --secret -- grep A"
    );
}

#[track_caller]
fn check_all(lines: &[&str]) {
    for marked in lines {
        check(marked);
    }
}

#[test]
fn known_commands_are_wrapped_wherever_they_print_for_the_reader() {
    check_all(&[
        "»git status",
        "cd app && CI=1 »timeout 60 .venv/bin/pytest -x 2>&1",
        "echo 'größe ✓' || echo '✗'; »ls",
        "»ls\n# note\n»git \\\n  status\n",
        "if »git diff --quiet; then »ls; else (»ls -l) 2>&1; fi",
        "for f in a b; do »grep -n x \"$f\"; done",
        "case k in k) »ls;; esac",
        "! »ls gone 2>/dev/null",
        "time »pytest >&2",
        "»git commit -m \"$(cat <<'E'\nls && git status\nE\n)\"",
        "cat <<E >notes\nls\nE\n»ls",
        "sleep 9 & »ls",
        "PATH=/opt/bin:$PATH »pytest",
        "exec 2>&1; »ls",
        "»\"$VENV\"/bin/frobnicate; »\"$VENV/bin/pytest\"",
    ]);
}

#[test]
fn output_for_a_program_or_a_file_is_never_wrapped() {
    check_all(&[
        "ls | awk 1",
        "ls > f",
        ">f ls",
        "ls 2>&1 >f",
        "ls &>f",
        "ls >&f",
        "ls 2>errors",
        "ls >/dev/null",
        "ls 3>f 1>&3",
        "ls >f >&2",
        "ls 2>f 2>&1",
        "ls &>f >/dev/stderr",
        "ls 3> >(cat) 3>&1 >&3",
        "ls 2>f 2>/dev/null",
        "ls > >(cat)",
        "x=$(ls); echo `ls` <(ls)",
        "{ echo a; git log; } > notes",
        "{ ls >&2; } 2>f",
        "(ls; ls) | awk 1",
        "for f in a; do ls; done >f",
        "while true; do ls; done | awk 1",
        "if true; then ls; fi >f",
        "case k in k) ls;; esac >f",
        "if false; then :; elif true; then ls; fi >f",
        "»ls; exec >log; ls",
        "for i in 1 2; do ls; exec >log; done",
        "quiet() { exec >log; }; quiet; ls",
        "eval 'exec >log'; ls",
    ]);
}

#[test]
fn what_is_not_a_plain_known_program_is_left_alone() {
    check_all(&[
        "f() { ls; }; f",
        "git() { echo no; }; git status",
        "alias ls=exa; ls",
        "pytest &",
        "ls && pytest &",
        "coproc ls",
        "command ls; \\ls; sudo git status",
        "tokcut exec -- git status",
        "cat main.py; sed -n 1,9p main.py",
        "$tool status",
        "PATH=/opt/bin pytest",
        "export PATH=/opt/bin; pytest",
        "git status 'unclosed",
        "",
    ]);
}

#[test]
fn the_end_of_a_pipeline_gets_the_filter_of_what_it_relays() {
    check_all(&[
        "pytest 2>&1 | «pytest»tail -40",
        "git log -5 | head -n 50 | «'git log -5'»tail -n +2",
        r#"grep -rn "$(date)" . | «'grep -rn '"'"'$(date)'"'"' .'»head"#,
        "cat main.py | head",
        "pytest | awk 1 | tail",
        "pytest | tail main.py",
        "pytest | tail <main.py",
        "pytest | tail >f",
    ]);
}

#[test]
fn lines_past_the_limits_are_refused() {
    check(&format!("ls {}", "x".repeat(MAX_LINE_BYTES)));
    check(&format!("{}ls", "ssh box ".repeat(5000)));
    check(&format!("{}ls", "((a) );".repeat(5000)));
    check(&format!("ls {}{}", "$(".repeat(5000), ")".repeat(5000)));
    check(&format!("{}ls{}", "if true; then ".repeat(2000), "; fi".repeat(2000)));
}

#[test]
fn a_line_of_many_pipelines_is_wrapped_throughout() {
    let line = "grep a <<<x | head; ".repeat(3000);
    assert_eq!(insertions(&line, &Catalog::default(), "t").len(), 3000);
}

#[test]
fn long_runs_of_operators_do_not_overflow_the_stack() {
    for operator in ["-", "!", "~", "a=", "1?1:", "2**"] {
        check(&format!("»ls $(({}1))", operator.repeat(15_000)));
    }
}

#[test]
fn a_whole_line_has_a_filter_only_if_one_command_prints() {
    let filter = |line| {
        let (_, choice) = sole_source(line, &Catalog::default())?;
        choice.is_worth_wrapping().then_some(choice.filter)
    };
    assert_eq!(filter("cd app && pytest -x | tail").as_deref(), Some("pytest"));
    assert_eq!(filter("cat main.py; pytest"), None);
    assert_eq!(filter("cat main.py & pytest"), None);
    assert_eq!(filter("pytest >log"), None);
}

#[test]
fn nothing_is_wrapped_once_tokcut_may_not_find_itself_or_its_settings() {
    for setter in [
        "typeset -x PATH=/bin",
        "declare -gx A=1 PATH=/bin",
        "readonly PATH=/bin",
        "export 'PATH=/bin'",
        "export -n PATH",
        "unset -v PATH",
        "builtin export PATH=/bin",
        "PATH=/bin",
        "PATH=$PATH_OLD",
        "PATH='$PATH'",
        "PATH=${PATH#*:}",
        "read -r PATH <f",
        "printf -v PATH /bin",
        "eval 'export PATH=/bin'",
        "declare -n p=PATH",
        "path=(/bin)",
        "for PATH in /bin; do :; done",
        "f() { PATH=/bin; }; f",
        "hash -p /bin/true ls",
        "export HOME=/tmp/h",
        "XDG_STATE_HOME=s",
    ] {
        check(&format!("{setter}; ls"));
    }
    check_all(&[
        r#"export PATH="/opt/bin:$PATH"; »ls"#,
        r#"export "PATH=${PATH}:/opt/bin" PYTHONPATH=src; »ls"#,
        "HOME=/tmp/h ls; export DIR=$HOME/a; »ls",
        "PATH+=:/opt/bin; export PATH; »ls",
        r#"printf 'PATH %s' "$PATH"; path=src; »grep PATH f"#,
    ]);
}

#[test]
fn a_program_that_prints_secrets_is_found_in_code_and_not_in_data() {
    let is_secret = |line: &str| {
        let catalog = Catalog::default();
        let in_shell = catalog.choose(&["bash", "-c", line].map(String::from));
        let direct = choices(&format!("{{ {line}\n}} | grep a"), &catalog)[0].secret;
        assert_eq!(through_shell(in_shell, &catalog).secret, direct, "{line}");
        direct
    };
    for data in [
        "python - <<E\nclass A:\n    pass\nE",
        "cat <<'E'\n$(pass show a) `env`\nE",
        "python -c 'try: f()\nexcept E:\n    pass\nprint(1)'",
        "git commit -m \"$(cat <<'E'\npass the tests\nE\n)\"",
        "grep -E 'a|env|b' f # then; pass",
    ] {
        assert!(!is_secret(data), "{data}");
    }
    for code in [
        "cat <<E\nkey: $(pass show a)\nE",
        "cat <<E\nkey: `pass show a`\nE",
        "cat <<E\ntext\nE\npass show a",
        "ssh box <<'E'\npass show a\nE",
        "echo \"key: $(pass show a)\"",
        "echo `env` ",
        "echo ${key:-$(pass show a)}",
        "key=$(pass show a); echo $key",
        "keys=($(pass show a)); echo $keys",
        "while read a; do echo $a; done < <(env)",
        "for a in $(env); do echo $a; done",
        "f() { if a; then :; else case a in a) env;; esac; fi; }; f",
        "timeout 9 sh -c 'true; env'",
    ] {
        assert!(is_secret(code), "{code}");
    }
}

#[test]
fn sed_and_tee_relay_as_head_does() {
    check_all(&[
        "pytest | «pytest»sed -n '1,80p'",
        "pytest | «pytest»sed -ne '20,$p'",
        "pytest | «pytest»sed 80q",
        "pytest 2>&1 | tee -a out.txt | «pytest»tail",
        "pytest 2>&1 | «pytest»tee out.txt",
        "pytest | sed -n '1,5p;9,12p'",
        "pytest | sed -n /FAIL/p",
        "pytest | sed -n 1,80p main.py",
        "pytest | sed 1,80p",
        "pytest | sed -n 's/a/b/p'",
        "pytest | tee out.txt >/dev/null",
        "pytest | »tee /dev/stderr",
        "pytest | »tee >(wc -l)",
        "pytest | cat",
        "cat main.py | sed -n 1,80p",
        "tee main.py <<E\nx\nE",
    ]);
}

#[test]
fn only_a_listing_keeps_its_filter_after_grep_or_sort() {
    check_all(&[
        "find src | grep -v test | uniq | «'find src'»sed -n 1,200p",
        "nl -ba a.py | «'nl -ba a.py'»grep -C 5 raise",
        "cat -n a.py | «'cat -n a.py'»sed -n '1,5p;/def f/,+9p'",
        "find src | »grep -c test",
        "find src | »grep -n test",
        "find src | »grep test notes.txt",
        "find src | »uniq -c",
        "pytest | «'pytest | grep PASSED'»grep PASSED",
        "pytest | grep PASSED | grep -v slow | «'pytest | grep PASSED'»tail",
        "cat a.py | »grep def",
        "git diff | »grep def",
        "git diff | »sort",
        "gh api user | «'gh api user'»jq .",
        "gh api user | »jq .node_id",
    ]);
}

#[test]
fn containers_and_shells_are_seen_through() {
    check_all(&[
        "»docker exec -e A=1 -w /app web pytest -x",
        "»docker compose -f dev.yml run --rm web ls -t",
        "»kubectl -n shop exec api -c app -- pytest",
        "»docker exec web sh -c 'cd /app && pytest | tail'",
        "»timeout 60 bash -c 'git status'",
        "docker exec -it web pytest",
        "docker compose run --entrypoint ./other web pytest",
        "docker exec web cat main.py",
        "»docker exec pytest frobnicate",
        "bash -c 'pytest; cat main.py'",
        "bash -c 'pytest >log'",
    ]);
}

#[test]
fn any_program_that_can_be_run_is_wrapped_unless_it_is_left_alone_on_purpose() {
    check_all(&[
        "»seq 9; for a in b; do »/opt/frobnicate list -o json; done",
        "seq 9 | «'seq 9'»tail -3",
        "ls | »xargs echo",
        "»timeout 9 bash -c 'seq 9; echo; make'",
        "no-such-program --json",
        "echo --json; test -f a; kill 1; mkdir a; ls | wc -l",
        "sudo seq --json",
        "seq 9 >f",
        "timeout 9 claude -p hello",
        "docker exec -it web frobnicate",
        "pgrep -f serve",
        "bash; »bash <steps; echo ls | »bash",
        "cut -d= -f2 .env; /opt/acme auth token",
        "env | cut -d= -f2",
        "bash <<E\npass show a\nE",
    ]);
}

#[test]
fn ssh_gets_the_filter_of_the_line_that_it_runs() {
    for (line, expected) in [
        ("ssh -p 22 -o User=dev box git status", "git-status"),
        ("timeout 9 ssh box -- 'cd app && CI=1 pytest --tb=short | tail'", "pytest"),
        ("ssh box ls -t", "ls"),
        ("ssh box 'docker exec web pytest'", "pytest"),
        ("ssh box 'git status -s; git diff'", "several-lists"),
        ("ssh box 'seq 3; make'", "plain"),
        ("ssh box", ""),
        ("ssh -At box git status", ""),
        ("ssh -o RequestTTY=force box git status", ""),
        ("ssh -fN -L 1:a:1 box", ""),
        ("ssh box cat a.py", ""),
        ("ssh box 'git status; cat a.py'", ""),
        ("ssh box 'git diff >patch'", ""),
        ("ssh box 'sudo git status'", ""),
        ("ssh box 'git status \"'", ""),
        ("ssh box \"$command\"", ""),
        ("ssh box env", ""),
    ] {
        let choices = choices(line, &Catalog::default());
        assert_eq!(choices.first().map_or("", |choice| &choice.filter), expected, "{line}");
    }
}
