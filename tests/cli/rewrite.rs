//! Lines do the same in real shells, rewritten or not.

use fastrand::Rng;

use crate::sandbox::{Sandbox, run, tests_shell};

/// `ls` prints its names on one line when it is wrapped, so compacted text shows in any file.
const COMMANDS: [&str; 8] = [
    "ls ../given",
    "ls ../given gone",
    "A=é ls ../given",
    "timeout 9 ls ../given",
    "grep -r . ../given",
    "echo '✓ ls'",
    "false",
    "cat",
];
const REDIRECTS: [&str; 12] = [
    ">>F",
    "2>>F",
    "2>&1",
    ">&2",
    "&>>F",
    ">>F 2>&1",
    "2>&1 >>F",
    "2>/dev/null",
    "3>>F >&3",
    "3>&1 >>F",
    "3>&1 1>&2 2>&3",
    "<../given/a",
];
const SHAPES: [&str; 19] = [
    "@; @",
    "@\n@",
    "@ && @",
    "@ || @",
    "{ @; } R",
    "( @ ) R",
    "{ @; } | tee -a F",
    "C | tee -a F | tail -n 9",
    "C 2>&1 | head -n 9 R",
    "if @; then @; else @; fi R",
    "for i in 1 2; do @; done R",
    "until @; true; do :; done R",
    "case é in é) @;; esac R",
    "x=$( @ ); echo \"$x\" >>F",
    "cat <( @ ) >>F",
    "fF() { @; }; fF R",
    "{ @; } >>F & wait",
    "exec R; @",
    "{ cat <<E >>F\nls\nE\n@; }",
];

fn generate(template: &str, depth: usize, random: &mut Rng) -> String {
    let file = random.u32(..).to_string();
    let part = |character| match character {
        '@' if depth > 0 && random.u8(..4) > 0 => {
            generate(random.choice(SHAPES).unwrap(), depth - 1, random)
        }
        '@' => generate("C R", 0, random),
        'C' => random.choice(COMMANDS).unwrap().into(),
        'R' if random.bool() => generate(random.choice(REDIRECTS).unwrap(), 0, random),
        'R' => String::new(),
        'F' => format!("out{file}"),
        other => other.into(),
    };
    template.chars().map(part).collect()
}

#[test]
fn rewritten_lines_write_the_same_files_and_end_the_same() {
    let sandbox = Sandbox::new();
    for name in ["a", "b", "c"] {
        sandbox.write(&format!("given/{name}"), "one\ntwo\n");
    }
    let effects = |line: &str| {
        (
            sandbox.bash(line).status,
            sandbox.bash("grep -r '' . | sort -s -t: -k1,1; rm -f ./*").stdout,
        )
    };
    let mut rewritten_lines = 0;
    for seed in 0..300 {
        let line = generate("@", 3, &mut Rng::with_seed(seed));
        let answer = sandbox.tokcut(&["rewrite", &line]);
        let Some(rewritten) = answer.stdout.strip_suffix('\n') else {
            assert_eq!(answer.status.code(), Some(1), "{line}");
            continue;
        };
        let mut parts = rewritten.split("tokcut exec ");
        let restored: String = parts
            .next()
            .into_iter()
            .chain(parts.map(|part| part.split_once("-- ").unwrap().1))
            .collect();
        assert_eq!(restored, line);
        assert_eq!(effects(rewritten), effects(&line), "{rewritten}");
        rewritten_lines += 1;
    }
    assert!(rewritten_lines > 60, "only {rewritten_lines} lines were rewritten");
}

#[test]
fn what_unseen_text_does_to_the_shell_still_holds() {
    let (bare, compact) = ("a\nb\n", "a b\n");
    for shell in ["bash", "zsh"].into_iter().filter(|shell| tests_shell(shell)) {
        for (text, line, printed, written) in [
            ("A=1", "source ./activate && ls ../given", compact, ""),
            ("A=1", "set -eu; . ./activate; ls ../given 2>&1 | head 2>/dev/null", compact, ""),
            ("exec 2>&1", "for i in 1; do . ./activate; ls ../given; done", compact, ""),
            ("exec >out", "ls ../given; . ./activate; ls ../given", compact, bare),
            ("exec >out", r#"eval "$(cat activate)"; ls ../given"#, "", bare),
            ("exec >out", "f() { . ./activate; }; f; ls ../given | head", "", bare),
            ("exec >out", "load=.; $load ./activate; ls ../given", "", bare),
            ("exec 2>out", ". ./activate; ls ../given", bare, ""),
            (
                r#"ls() { echo "$A [$1]"; B=2; }"#,
                ". ./activate; A=1 ls 'x y'; echo $B",
                "1 [x y]\n2\n",
                "",
            ),
            ("PATH=/usr/bin:/bin", ". ./activate; ls ../given", bare, ""),
        ] {
            let sandbox = Sandbox::new();
            for (name, content) in
                [("given/a", ""), ("given/b", ""), ("work/out", ""), ("work/activate", text)]
            {
                sandbox.write(name, content);
            }
            let rewritten = sandbox.tokcut(&["rewrite", line]).succeeded();
            let ran = run(sandbox.command(shell).args(["-c", &rewritten]), "");
            let effects = (&*ran.stdout, &*ran.stderr, &*sandbox.read("work/out"));
            assert_eq!(effects, (printed, "", written), "{shell}: {text}; {line}");
        }
    }
}
