use super::*;

/// Each part's text after its filter's name, or after `=` if it stays as it is.
fn split(line: &str, output: &str, status: Option<i32>) -> String {
    let catalog = Catalog::default();
    let Some(split) = Split::of_line(&catalog, line) else { return format!("=[{output}]") };
    let parts = split.parts(output.as_bytes(), status);
    assert_eq!(parts.iter().map(|part| &output[part.bytes.clone()]).collect::<String>(), output);
    let shown = parts.iter().map(|part| {
        let name = part.plan.as_ref().map_or("=", |plan| &plan.choice.filter);
        format!("{name}[{}]", &output[part.bytes.clone()])
    });
    shown.collect()
}

/// `marked` is the expected result, which also gives the output.
#[track_caller]
fn check(line: &str, status: Option<i32>, marked: &str) {
    let parts = marked.split_terminator(']');
    let output: String = parts.map(|part| part.split_once('[').unwrap().1).collect();
    assert_eq!(split(line, &output, status), marked, "{line}");
}

#[test]
fn commands_that_print_only_errors_take_no_share() {
    check("mkdir -p a && git add . && cat >f <<E\nx\nE\nsed -i s/a/b/ f; ls", None, "ls[a\nf\n]");
    check("make >/dev/null 2>&1; ls", None, "ls[a\n]");
    check("bin/test", None, "test-script[a\n]");
    check("rm -v f; ls", None, "plain[a\n]");
    for line in ["make >log; ls", "cat f >/dev/stderr; ls", "set; ls", "cat f & ls"] {
        check(line, None, "=[a\n]");
    }
}

#[test]
fn echoes_divide_the_output() {
    check("ls; echo ---; cat f; echo ---; find", None, "ls[a\n]=[---\n]=[x\n]=[---\n]find[./a\n]");
    check("pytest; echo \"exit: $?\"", Some(0), "pytest[F\n]=[exit: 1\n]");
    check("ls && echo -e '\\n== files ==' && find", None, "ls[a\n\n]=[== files ==\n]find[./a\n]");
    check("ls a || echo 'no such folder'", None, "ls[x\n]");
    check("for d in a b; do echo \"# $d\"; ls $d; done", None, "=[# a\n]ls[x\n]=[# b\n]ls[y\n]");
}

#[test]
fn an_echo_that_may_be_another_commands_text_divides_nothing() {
    check("cat f; echo ---; ls", None, "=[a: 1\n---\nb: 2\n---\nf\n]");
    check("cat f && false && echo --- && ls", Some(1), "=[a: 1\n---\nb: 2\n]");
    check("cat f && echo --- && ls", Some(0), "=[a: 1\n]=[---\n]ls[f\n]");
    check("cat f; echo ---; ls", None, "=[no newline---\nf\n]");
    check("cat f; echo $(date); ls", None, "=[a\nMon\nf\n]");
    check("for f in a; do cat $f; echo next; ls; done", None, "=[a\n]=[next\n]=[a\n]");
}

#[test]
fn a_chain_ends_at_the_first_echo_that_did_not_run() {
    check("pytest && echo '== lint ==' && ruff check", Some(1), "pytest[F\n]");
    check("pytest && echo '== lint =='; ruff check", Some(1), "generic[F\n]");
}

#[test]
fn a_command_begins_at_its_own_first_line() {
    let (status, diff) = ("On branch a\n", "diff --git a/f b/f\n");
    check("git status && git diff", None, &format!("git-status[{status}]git-diff[{diff}{diff}]"));
    check("git status; git status", None, &format!("git-status[{status}]git-status[{status}]"));
    check("cat x.patch; git diff", None, &format!("=[{diff}]"));
    check("git diff; git diff --cached", None, &format!("several-lists[{diff}{diff}{diff}]"));
}

#[test]
fn a_command_that_prints_one_line_takes_one() {
    check("pwd && git branch --show-current && ls", None, "=[/shop\nmain\n]ls[a\nb\n]");
    check("find; find | wc -l", None, "find[./a\n./b\n]=[2\n]");
    check("pwd; ls; date", None, "=[/shop\n]");
    check("ls; pwd; cat f", None, "=[a\n/shop\nx\n]");
}

#[test]
fn commands_of_one_form_share_a_filter() {
    check("nl -ba a | sed -n 1,9p; nl -ba b", None, "nl[1\n2\n]");
    check("grep -rn a .; grep -rl b .", None, "several-lists[1\n2\n]");
    check("cargo test; cargo test", None, "generic[1\n2\n]");
}

#[test]
fn only_the_last_command_gets_the_status() {
    let catalog = Catalog::default();
    let statuses = |line, output: &str| {
        let parts = Split::of_line(&catalog, line).unwrap().parts(output.as_bytes(), Some(2));
        parts.iter().map(|part| part.status).collect::<Vec<_>>()
    };
    assert_eq!(statuses("ls; echo next; find", "a\nnext\nb\n"), [None, None, Some(2)]);
    assert_eq!(statuses("ls; echo done", "a\ndone\n"), [None, None]);
}

#[test]
fn lists_are_folded_together_unless_a_bare_file_may_be_among_them() {
    check("git status --short; rg -n a | head; find src", None, "several-lists[a\n]");
    check("git show HEAD:list; find src", None, "=[a\n]");
    check("grep src list; find src", None, "plain[a\n]");
    check("git status --short; git rev-parse HEAD~", None, "=[a\n]");
}
