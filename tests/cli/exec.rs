//! `tokcut exec` runs the same command, and what it prints is compact, whole and timely.

use std::io::{BufRead, BufReader, Lines, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdout, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::sandbox::{Sandbox, TOKCUT};

/// Runs `script` with `$W` empty and with it `tokcut exec --`, and compares all that comes back.
#[track_caller]
fn same_as_bare(script: &str) {
    let outcome = |prefix: &str| {
        let run = Sandbox::new().bash(&format!("W='{prefix}'\n{script}"));
        (run.status, run.stdout, run.stderr)
    };
    assert_eq!(outcome("tokcut exec --"), outcome(""), "{script}");
}

/// Starts a script that waits on its stdin, so that it lives for exactly as long as the test.
fn start(sandbox: &Sandbox, script: &str) -> (Child, Lines<BufReader<ChildStdout>>) {
    let mut command = sandbox.command(TOKCUT);
    command.args(["exec", "--", "bash", "-c", script]).process_group(0);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    (child, lines)
}

#[test]
fn the_command_gets_what_it_would_have_got_bare() {
    [
        r#"$W printf '[%s]\n' '' 'a b' -- --help $'caf\xe9'"#,
        "echo input | $W cat; echo rest | { $W true; cat; }",
        "$W cat <(echo through a descriptor)",
        "$W sh -c 'ls /dev/fd/ | cat'",
        "mkdir gone; cd gone; rmdir ../gone; $W stat -c %h .",
        "trap '' HUP PIPE; $W awk '/^Sig(Ign|Blk)/' /proc/self/status; $W sh -c 'grep SigIgn /proc/self/status'",
        "printf 'echo no shebang' >s; chmod +x s; $W ./s",
        "echo 'a=(x y); echo ${a[1]} $1' >s; chmod +x s; $W ./s z; PATH=$PWD:$PATH $W s",
        "$W sh -c 'echo out; echo err >&2'",
        "$W sh -c 'echo a; echo b >&2; echo c' 2>&1",
        "$W sh -c 'echo lost' >&- 2>/dev/null; echo $?",
        "$W printf 'no newline'",
    ]
    .into_iter()
    .for_each(same_as_bare);
}

#[test]
fn the_status_is_the_commands() {
    let status = |script| Sandbox::new().tokcut(&["exec", "--", "sh", "-c", script]).status;
    assert_eq!(status("exit 42").code(), Some(42));
    assert_eq!(status("kill -TERM $$").signal(), Some(libc::SIGTERM));
    assert_eq!(status("kill -KILL $$").signal(), Some(libc::SIGKILL));
}

#[test]
fn a_command_that_cannot_run_says_why() {
    let sandbox = Sandbox::new();
    let missing = sandbox.tokcut(&["exec", "--", "absent"]);
    assert_eq!(
        (missing.status.code(), &*missing.stderr),
        (Some(127), "tokcut: absent: command not found\n")
    );
    sandbox.write("work/plain", "");
    let refused = sandbox.tokcut(&["exec", "--", "./plain"]);
    assert_eq!(refused.status.code(), Some(126));
    assert!(refused.stderr.contains("./plain: cannot run it: Permission denied"), "{refused:?}");
}

#[test]
fn flags_choose_between_pty_pipe_and_nothing() {
    let sandbox = Sandbox::new();
    sandbox.program("probe", r"[ -t 1 ] && printf 'tty ' ; printf '\033[1mbold\n'");
    let script = "tokcut exec probe; tokcut exec --pipe probe; tokcut exec --raw probe; TOKCUT=off tokcut exec probe";
    assert_eq!(sandbox.bash(script).succeeded(), "tty bold\nbold\n\x1b[1mbold\n\x1b[1mbold\n");
}

#[test]
fn under_a_hook_only_a_tool_that_speaks_for_itself_finds_a_terminal() {
    let sandbox = Sandbox::new();
    for name in ["make", "git", "cargo", "pnpm", "black", "own", "mine", "listed", "run.sh"] {
        sandbox.program(name, r#"[ -t 1 ] && echo tty || echo "pipe$LESS""#);
    }
    sandbox.write("home/.config/tokcut/config.toml", "include = ['listed']");
    sandbox.write("home/.config/tokcut/filters/mine.toml", "commands = 'mine'");
    sandbox.write(
        "home/.config/tokcut/filters/own.toml",
        "commands = 'own'\nspeaks_for_itself = true",
    );
    let piped = ["make", "git push", "git merge a", "cargo run", "run.sh", "mine", "listed"];
    let disguised = ["../bin/black .", "pnpm black .", "bash -c 'black .'", "timeout 9 make"];
    let own = ["cargo build", "black .", "timeout 9 env A=1 black .", "own"];
    for (lines, device) in [(&piped[..], "pipe\n"), (&disguised, "pipe\n"), (&own, "tty\n")] {
        for line in lines {
            let rewritten = sandbox.tokcut(&["rewrite", line]).succeeded();
            assert_eq!(sandbox.bash(&rewritten).succeeded(), device, "{rewritten}");
            assert_eq!(sandbox.bash(&format!("tokcut exec -- {line}")).stdout, "tty\n", "{line}");
        }
    }
}

#[test]
fn binary_output_and_redirected_errors_pass_unchanged() {
    let script = r#"
        { printf '\0\r\n\033['; head -c 300000 /dev/urandom; } >blob
        tokcut exec -- sh -c 'cat blob' | cmp - blob
        tokcut exec -- sh -c 'seq 9000 >&2' 2>errors; seq 9000 | cmp - errors"#;
    assert_eq!(Sandbox::new().bash(script).succeeded(), "");
}

#[test]
fn real_git_and_ls_are_compacted() {
    let script = "git init -q -b main; touch a b; git add a; git commit -qm first; echo x >a
        tokcut exec -- git status; tokcut exec -- ls";
    assert_eq!(
        Sandbox::new().bash(script).succeeded(),
        "On branch main\nunstaged: a\nuntracked: b\na b\n"
    );
}

#[test]
fn a_listing_of_processes_does_not_show_its_own_wrapper() {
    let listing =
        Sandbox::new().bash("tokcut exec -- ps ww -o pid,time,cmd -C ps,tokcut").succeeded();
    let own: Vec<_> = listing.lines().filter(|line| line.ends_with("-C ps,tokcut")).collect();
    assert!(own.len() == 1 && !own[0].contains("exec"), "{listing}");
}

#[test]
fn a_long_diff_behind_a_shell_gives_every_file_a_share() {
    let sandbox = Sandbox::new();
    sandbox
        .bash("git init -q; for f in first second last; do seq 9000 >$f; done; git add -N .")
        .succeeded();
    for (line, shown) in [("cd . && git diff", "\n+1200\n"), ("echo changes; git diff", "\n+300\n")]
    {
        let output = sandbox.tokcut(&["exec", "--", "bash", "-c", line]).succeeded();
        assert_eq!(output.matches(shown).count(), 3, "{output}");
        assert!(output.contains("line counts:]\n first "), "{output}");
    }
}

#[test]
fn no_pager_starts() {
    let script =
        "git init -q; git commit -q --allow-empty -m first; git config core.pager 'echo paged'
        tokcut exec --pty -- git log --format=%s";
    assert_eq!(Sandbox::new().bash(script).succeeded(), "first\n");
}

#[test]
fn nested_wrappers_compact_once() {
    let output = Sandbox::new().bash("tokcut exec -- sh -c 'tokcut exec -- seq 9000'").succeeded();
    assert_eq!(output.matches("lines cut").count(), 1, "{output}");
    assert_eq!(output.lines().last().unwrap().split(' ').next(), Some("[8996"));
}

#[test]
fn a_quiet_command_shows_its_output_so_far_with_a_marker() {
    let sandbox = Sandbox::new();
    let (mut child, lines) = start(&sandbox, "seq 9000; echo listening; read");
    let mut lines = lines.map(Result::unwrap).skip_while(|line| line != "listening").skip(1);
    assert!(lines.next().unwrap().contains(" lines cut: tokcut raw "));
    child.wait().unwrap();
}

#[test]
fn a_signal_reaches_the_command_once() {
    for to_group in [false, true] {
        let sandbox = Sandbox::new();
        let script =
            "trap 'echo caught' TERM; echo ready; until [ -e go ]; do sleep 0.05; done; echo done";
        let (mut child, mut lines) = start(&sandbox, script);
        assert_eq!(lines.next().unwrap().unwrap(), "ready");
        let send = if to_group { kill_process_group } else { kill_process };
        send(Pid::from_child(&child), Signal::TERM).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), "caught");
        sandbox.write("work/go", "");
        assert_eq!(lines.map(Result::unwrap).collect::<Vec<_>>(), ["done"]);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn killing_tokcut_leaves_no_orphan() {
    // Without Linux's death signal, as on other systems, the witness ends the command.
    for prefix in ["", "setpriv --pdeathsig clear"] {
        let sandbox = Sandbox::new();
        let script = format!("exec 7>lock; flock 7; exec {prefix} sh -c 'echo ready; read _'");
        let (mut child, mut lines) = start(&sandbox, &script);
        assert_eq!(lines.next().unwrap().unwrap(), "ready");
        let _keeps_it_waiting = child.stdin.take();
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(sandbox.bash("flock -w 60 lock echo free").succeeded(), "free\n");
    }
}

#[test]
fn a_signal_at_any_moment_of_the_start_ends_the_command_quietly() {
    let sandbox = Sandbox::new();
    for step in 0..120 {
        let mut command = sandbox.command(TOKCUT);
        command.args(["exec", "--", "sleep", "600"]).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_micros(step * 100));
        let signal = [Signal::TERM, Signal::KILL][step as usize % 2];
        kill_process(Pid::from_child(&child), signal).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.signal(), output.stderr), (Some(signal.as_raw()), Vec::new()));
    }
}

#[test]
fn the_relay_holds_nothing_else_of_the_callers() {
    let script = "mkfifo go; (flock 9; tokcut exec -- sh -c 'exec 9>&-; read x <go &') 9>lock
        flock -n lock echo free; echo >go";
    assert_eq!(Sandbox::new().bash(script).succeeded(), "free\n");
}

#[test]
fn a_daemon_keeps_its_output_when_the_callers_group_is_killed() {
    let sandbox = Sandbox::new();
    let daemon = "mkfifo up go; setsid sh -c 'echo >up; read x <go; echo late' & read x <up";
    let (mut child, lines) = start(&sandbox, daemon);
    child.wait().unwrap();
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    sandbox.bash("echo >go").succeeded();
    assert_eq!(lines.map(Result::unwrap).collect::<Vec<_>>(), ["late"]);
}

#[test]
fn a_script_that_calls_less_does_not_wait_for_a_key() {
    if crate::sandbox::tests_shell("less") {
        let sandbox = Sandbox::new();
        sandbox.program("show.sh", "seq 300 | less; echo after");
        let output = sandbox.bash("timeout 60 tokcut exec -- show.sh 2>&1").succeeded();
        assert!(output.starts_with("1\n") && output.ends_with("\n300\nafter\n"), "{output}");
    }
}

#[test]
fn forced_colours_go_from_a_diff_and_a_files_own_stay() {
    let script = r"git init -q; printf 'a\n' >f; git add f; printf 'a\n\033[31mred\033[0m\n' >f
        tokcut exec -- git diff >plain; git config color.ui always; tokcut exec -- git diff | tee painted
        cmp plain painted; tokcut exec -- grep --color=always red f";
    let output = Sandbox::new().bash(script).succeeded();
    assert!(output.ends_with("+\x1b[31mred\x1b[0m\n\x1b[31mred\x1b[0m\n"), "{output:?}");
}

#[test]
fn every_way_in_plans_a_command_alike() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/tokcut/config.toml", "exclude = ['git log']\nbugdet = 1");
    let which = |line: &str| sandbox.tokcut(&["filters", "which", line]).succeeded();
    assert_eq!(which("bash -c 'cd x && ls -l | tail'"), which("ls -l"));
    assert_eq!(which("bash -c 'git log'"), "none: it is run as it is\n");
    let run = sandbox.bash("seq 9000 | tokcut filter --as \"sh -c 'git log'\" | wc -l");
    assert!(run.stderr.contains("config.toml:2: unknown field `bugdet`"), "{run:?}");
    assert_eq!(run.stdout.trim(), "9000");
    assert!(!sandbox.tokcut(&["rewrite", "git log"]).status.success());
}

#[test]
fn the_debug_log_gives_the_reasons() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.config/tokcut/config.toml", "exclude = ['make']");
    let log = |line: &str| sandbox.bash(&format!("TOKCUT_LOG=debug tokcut {line}")).stderr;
    assert_eq!(
        log("rewrite 'ls; ls >f; make; frob'"),
        "tokcut: debug: `ls` is wrapped, with the filter ls\n\
         tokcut: debug: `ls` is left alone: its output is redirected\n\
         tokcut: debug: `make` is left alone: the `exclude` setting names it\n\
         tokcut: debug: `frob` is left alone: it is not a program on PATH\n"
    );
    assert!(log("exec -- ls").contains("filter ls, on a pipe; budget 24000 bytes; reader unknown"));
    assert!(log("exec -- cat /dev/null").contains("cat runs as it is: the filter viewer"));
}

#[test]
fn a_background_child_keeps_its_output() {
    let script = "mkfifo go; tokcut exec -- sh -c '{ read x <go; echo late; } & echo early'; echo exited; echo >go";
    assert_eq!(Sandbox::new().bash(script).succeeded(), "early\nexited\nlate\n");
}

#[test]
fn the_command_ends_when_its_reader_does() {
    for io in ["--pty", "--pipe"] {
        let writer = "sh -c 'while seq 900; do sleep 0.02; done; exit 141'";
        let script =
            format!("timeout 60 tokcut exec {io} -- {writer} | head -1; echo ${{PIPESTATUS[0]}}");
        let output = Sandbox::new().bash(&script).succeeded();
        assert!(
            (output.starts_with("1\n") || output.starts_with("[running: 1]\n"))
                && output.ends_with("\n141\n"),
            "{output}"
        );
    }
}

#[test]
fn a_full_output_device_is_reported() {
    let run = Sandbox::new().bash("tokcut exec -- sh -c 'echo text; exit 3' >/dev/full");
    assert_eq!(run.status.code(), Some(3));
    assert!(run.stderr.contains("cannot write the output: No space left"), "{run:?}");
    for command in ["exec -- echo text", "filter <<<text", "filter --as cat <<<text"] {
        let run = Sandbox::new().bash(&format!("tokcut {command} >/dev/full"));
        assert_eq!(run.status.code(), Some(1), "{command}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_pty_the_command_gets_a_pipe() {
    let sandbox = Sandbox::new();
    let without_pty = |line: &str| {
        sandbox.bash(&format!("unshare -rm sh -c 'mount --bind /dev/null /dev/ptmx && {line}'"))
    };
    // Some containers allow no namespaces.
    if without_pty("true").status.success() {
        sandbox.program("probe", r"[ -p /dev/stdout ] && printf '\033[1mpipe\n'; exit 3");
        let run = without_pty("tokcut exec -- probe");
        assert_eq!((run.status.code(), &*run.stdout, &*run.stderr), (Some(3), "pipe\n", ""));
    }
}

#[test]
fn without_descriptors_to_spare_the_command_still_runs() {
    // There are descriptors enough to load the program, and too few for the runtime and a PTY.
    let run = Sandbox::new().bash("ulimit -n 6; tokcut exec -- sh -c 'echo ran; exit 3'");
    assert_eq!((run.status.code(), &*run.stdout, &*run.stderr), (Some(3), "ran\n", ""));
}

#[test]
#[cfg(target_os = "linux")]
fn the_commands_end_of_the_pty_is_held_open_while_it_runs() {
    // Its line shows once the pump runs, by when tokcut has closed all that it is going to.
    let sandbox = Sandbox::new();
    let (mut child, mut lines) = start(&sandbox, "readlink /proc/$$/fd/1; read x");
    let device = lines.next().unwrap().unwrap();
    let open = sandbox.bash(&format!("readlink /proc/{}/fd/*", child.id())).succeeded();
    child.wait().unwrap();
    assert!(device.starts_with("/dev/pts/") && open.lines().any(|file| file == device), "{open}");
}

#[test]
fn filter_compacts_standard_input() {
    let script = r#"printf 'On branch main\n\nnothing to commit, working tree clean\n' >status
        tokcut filter --as 'git status' <status
        cat status | tokcut filter --if-known --as 'cd x && git status'
        tokcut filter --if-known --as 'git status; cat x' <status | cmp - status"#;
    assert_eq!(
        Sandbox::new().bash(script).succeeded(),
        "On branch main, nothing to commit\n".repeat(2)
    );
}

#[test]
fn filter_streams_and_shows_held_text_when_signalled() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(TOKCUT);
    let command = command.arg("filter").stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut lines = BufReader::new(output).lines().map(Result::unwrap);
    input.write_all(b"first\n").unwrap();
    assert_eq!(lines.next().unwrap(), "first");
    input.write_all(b"held").unwrap();
    while rustix::io::ioctl_fionread(&input).unwrap() > 0 {
        std::thread::yield_now();
    }
    kill_process(Pid::from_child(&child), Signal::TERM).unwrap();
    assert_eq!(lines.collect::<Vec<_>>(), ["held"]);
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
}
