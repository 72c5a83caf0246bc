//! A person at a real terminal, in an interactive shell.

use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};
use regex::Regex;

use crate::sandbox::{Sandbox, tests_shell};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const WIPE: &str = "\r\x1b[K";

struct Person {
    terminal: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    screen: Receiver<Vec<u8>>,
    unread: String,
    shell: Box<dyn Child + Send + Sync>,
    sandbox: Sandbox,
}

impl Person {
    /// Types `tokcut exec -- program`, where the program is this script.
    fn running(script: &str) -> Self {
        let mut person = Self::at_prompt();
        person.sandbox.program("program", script);
        person.enters("tokcut exec -- program");
        person
    }

    /// Runs `pytest` as its alias does, where that is this script.
    fn running_pytest(script: &str) -> Self {
        let mut person = Self::at_prompt();
        person.sandbox.program("pytest", script);
        person.enters("tokcut exec --alias -- pytest");
        person
    }

    fn at_prompt() -> Self {
        Self::in_shell(&["bash", "--norc", "--noediting", "-i"])
    }

    fn in_shell(words: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        // Without this folder, fish starts to index the manual pages.
        sandbox.write("home/.local/share/fish/generated_completions/none", "");
        let mut shell = CommandBuilder::from_argv(words.iter().map(Into::into).collect());
        shell.env_clear();
        sandbox.command("sh").get_envs().for_each(|(name, value)| shell.env(name, value.unwrap()));
        shell.env("PS1", "prompt> ");
        shell.env("TERM", if words[0] == "fish" { "dumb" } else { "xterm" });
        shell.cwd(sandbox.path("work"));
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let shell = pair.slave.spawn_command(shell).unwrap();
        let (mut reader, (sender, screen)) = (pair.master.try_clone_reader().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let keys = pair.master.take_writer().unwrap();
        let mut person =
            Self { terminal: pair.master, keys, screen, unread: String::new(), shell, sandbox };
        person.sees("prompt> ");
        person
    }

    fn enters(&mut self, line: &str) -> &mut Self {
        self.types(&format!("{line}\n")).sees(&format!("{line}\r\n"));
        self
    }

    /// What stays on the screen after the line has run, with its colours.
    fn gets(&mut self, line: &str) -> String {
        without_live_line(&self.enters(line).sees("prompt> "))
    }

    fn types(&mut self, keys: &str) -> &mut Self {
        self.keys.write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits for `text`, and returns what came before it.
    #[track_caller]
    fn sees(&mut self, text: &str) -> String {
        loop {
            if let Some(at) = self.unread.find(text) {
                let through: String = self.unread.drain(..at + text.len()).collect();
                return through[..at].into();
            }
            let Ok(bytes) = self.screen.recv_timeout(PATIENCE) else {
                panic!("no {text:?} in {:?}", self.unread)
            };
            self.unread += &String::from_utf8_lossy(&bytes);
        }
    }
}

fn without_live_line(written: &str) -> String {
    let rows = written.split("\r\n").map(|row| row.rsplit(WIPE).next().unwrap());
    rows.collect::<Vec<_>>().join("\n")
}

fn without_colour(text: &str) -> String {
    Regex::new("\x1b\\[[0-9;]*m").unwrap().replace_all(text, "").into()
}

impl Drop for Person {
    fn drop(&mut self) {
        let _ = self.shell.kill();
    }
}

#[test]
fn a_prompt_shows_once_and_is_answered() {
    let mut person = Person::running(r#"printf 'Name? '; read name; echo "hello $name""#);
    assert_eq!(person.sees("Name? "), "");
    assert_eq!(person.types("Ada\n").sees("prompt> "), "Ada\r\nhello Ada\r\n");
}

#[test]
fn a_hook_takes_away_no_terminal_that_a_script_would_have_had() {
    let mut person = Person::at_prompt();
    person.sandbox.program("run.sh", "[ -t 1 ] && echo tty");
    assert_eq!(person.gets("CURSOR_AGENT=1 tokcut exec --wired -- run.sh"), "tty\n");
}

#[test]
fn progress_shows_while_it_lasts_and_is_wiped() {
    let mut person = Person::running(r"printf '50%%'; read _; printf '\rdone\n'");
    person.sees("50%");
    assert!(person.types("\n").sees("prompt> ").ends_with("\r\x1b[Kdone\r\n"));
}

#[test]
fn ctrl_z_stops_and_ctrl_c_ends_the_command() {
    let mut person = Person::running("echo ready; read word; echo \"got $word\"; read _");
    person.sees("ready");
    person.types("\x1a").sees("Stopped");
    person.sees("prompt> ");
    person.types("fg\n").sees("program");
    person.types("this\n").sees("got this");
    person.types("\x03").sees("prompt> ");
    person.types("echo status=$?\n").sees("status=130");
}

#[test]
fn an_alias_that_was_stopped_shows_as_it_was_typed_and_keeps_its_status() {
    for words in [
        &["bash", "--norc", "--noediting"][..],
        &["zsh", "-f", "+Z", "+o", "promptsp", "+o", "promptcr"],
    ] {
        if !tests_shell(words[0]) {
            continue;
        }
        let mut person = Person::in_shell(words);
        person.gets(&format!(r#"eval "$(tokcut hook {})""#, words[0]));
        // The first has a view, and the second replaces tokcut.
        for (name, line) in [("pytest", "pytest -x"), ("git", "git log -3")] {
            person.sandbox.program(name, "echo ready >&2; read _; exit 3");
            // The alias of a new program comes with the next prompt.
            person.gets("true");
            person.enters(line).sees("ready");
            person.types("\x1a").sees("prompt> ");
            assert!(person.gets("jobs").ends_with(&format!("  {line}\n")), "{words:?}");
            person.enters("fg").sees(line);
            person.types("\n").sees("prompt> ");
            assert_eq!(person.gets("echo $?"), "3\n", "{words:?}");
            person.enters(&format!("true && {line}")).sees("ready");
            person.types("\x1a").sees("prompt> ");
            person.enters("fg").types("\n").sees("prompt> ");
            assert_eq!(person.gets("echo $?"), "3\n", "{words:?}");
            person.enters(&format!("for i in 1 2; do {line}; done")).sees("ready");
            person.types("\x03").sees("prompt> ");
            assert_eq!(person.gets("echo $?"), "130\n", "{words:?}");
        }
        person.sandbox.program("pytest", "[ -t 1 ] || seq 9000");
        assert_eq!(person.gets("pytest | wc -l").trim(), "9000", "{words:?}");
        person.sandbox.program("git", r#"printf '[%s]' "$@"; echo"#);
        let printed = person.gets(r#"git '' 'a b' '$c' '=;' \~ $'\n' '#' "'"; command git"#);
        assert_eq!(printed, "[][a b][$c][=;][~][\n][#][']\n[]\n", "{words:?}");
    }
}

#[test]
fn a_job_of_fish_shows_its_arguments() {
    if tests_shell("fish") {
        let setup = "tokcut hook fish | source; function fish_prompt; echo 'prompt> '; end";
        let mut person = Person::in_shell(&["fish", "-N", "-C", setup]);
        person.sandbox.program("pytest", r#"echo "ready $2" >&2; read _"#);
        person.types("\n").sees("prompt> ");
        person.types("pytest -k '(a) $b'\n").sees("ready (a) $b");
        person.types("\x1a").sees("prompt> ");
        person.types("jobs\n").sees("-- pytest -k '(a) $b'");
    }
}

#[test]
fn in_bash_an_alias_runs_once_and_leaves_the_users_trap_and_aliases() {
    let mut person = Person::at_prompt();
    person.sandbox.program("git", r#"echo "[$*]"; exit 3"#);
    person.gets(r#"eval "$(tokcut hook bash)"; alias git='git -p'; trap : DEBUG"#);
    assert_eq!(
        person.gets("git 'a;' '$b'; echo $?; trap -p DEBUG"),
        "[-p a; $b]\n3\ntrap -- ':' DEBUG\n"
    );
    assert_eq!(person.gets("git c; \\git d"), "[-p c]\n[d]\n");
    assert_eq!(person.gets("trap 'git e' DEBUG; trap - DEBUG; echo f"), "[-p e]\nf\n");
}

#[test]
fn a_full_screen_program_gets_keys_sizes_and_its_escapes() {
    let script = r#"stty raw -echo <&1; printf '\033[?1049h\033[5;9Hedit'; key=$(head -c 1)
        until [ "$(stty size <&3)" = '30 100' ]; do sleep 0.05; done 3>&1; printf "\033[?1049lkey=$key""#;
    let mut person = Person::running(script);
    person.sees("\x1b[?1049h\x1b[5;9Hedit");
    person.terminal.resize(PtySize { rows: 30, cols: 100, ..PtySize::default() }).unwrap();
    assert_eq!(person.types("q").sees("prompt> "), "\x1b[?1049lkey=q");
    // The program left the terminal raw and silent, and tokcut has put that right.
    person.types("echo back\n").sees("echo back\r\nback");
}

#[test]
fn the_command_sees_the_real_size_and_nothing_is_cut_for_a_budget() {
    let script = r"stty size <&3; seq 3000 | tr 0-9 a-j | sed 's/.*/& is a line of its own/'";
    let mut person = Person::at_prompt();
    person.sandbox.program("program", &format!("exec 3>&1; {script}"));
    let bare = person.gets("program");
    assert!(bare.starts_with("24 80\n") && bare.len() > 60_000);
    assert_eq!(person.gets("tokcut exec -- program"), bare);
    assert!(person.gets("TOKCUT=agent tokcut exec -- program").contains(" cut: tokcut raw "));
}

#[test]
fn a_command_with_no_view_is_compacted_only_when_asked_and_keeps_its_colours() {
    let mut person = Person::at_prompt();
    person.sandbox.program("program", r"yes again | head -50; printf '\033[31mred\033[0m\n'");
    assert_eq!(person.gets("tokcut exec --alias -- program"), person.gets("program"));
    let shown = person.gets("tokcut exec -- program");
    assert!(shown.ends_with("\x1b[31mred\x1b[0m\n") && shown.lines().count() < 50, "{shown}");
    assert!(!person.gets("NO_COLOR=1 tokcut exec -- program").contains('\x1b'));
}

#[test]
fn git_pages_in_the_users_own_pager_even_where_there_is_a_view() {
    let mut person = Person::at_prompt();
    // As less does, it takes its keys from the terminal that stderr is.
    let pager = "stty -icanon <&2; sed s/^/paged:/; head -c 1 <&2 >/dev/null; stty icanon <&2";
    person.sandbox.program("pager", pager);
    let setup = "git init -q; git commit -q --allow-empty -m first; touch new
        git config core.pager pager; git config pager.status true";
    person.sandbox.bash(setup).succeeded();
    for (command, text) in [("log", "paged:    first"), ("status", "paged:Untracked files:")] {
        person.enters(&format!("tokcut exec -- git {command}")).sees(text);
        person.types("q").sees("prompt> ");
    }
}

#[test]
fn a_view_is_wrapped_to_the_window_as_it_is_now() {
    let mut person = Person::at_prompt();
    person.sandbox.bash("git init -q -b main; touch first.txt second.txt third.txt").succeeded();
    person.terminal.resize(PtySize { rows: 24, cols: 36, ..PtySize::default() }).unwrap();
    assert_eq!(
        without_colour(&person.gets("tokcut exec -- git status")),
        "On branch main\nNo commits yet\nuntracked  first.txt  second.txt\n           third.txt\n"
    );
}

const PYTEST_START: &str = r"echo '===== test session starts ====='; echo 'collected 4 items'
    printf 'tests/test_a.py ..      \033[32m[ 50%%]\033[0m\ntests/test_b.py '";

#[test]
fn a_slow_test_run_shows_how_far_it_is_and_leaves_only_its_verdict() {
    let mut person = Person::running_pytest(&format!(
        "{PYTEST_START}; printf .; until [ -e go ]; do sleep 0.05; done
        echo '.      [100%]'; echo '===== 4 passed in 9.01s ====='"
    ));
    let before = person.sees("\x1b[32m[ 50%]\x1b[0m tests/test_b.py .");
    person.sandbox.write("work/go", "");
    let shown = without_live_line(&(before + &person.sees("prompt> ")));
    assert_eq!(without_colour(&shown), "4 passed in 9.01s\n");
    assert!(shown.contains("\x1b[32m4 passed"), "{shown:?}");
}

#[test]
fn a_debugger_gets_arrow_keys_and_history_and_its_output_is_untouched() {
    // bash's `read -e` is GNU Readline, as pdb's prompt is.
    let debugger = r#"set -o history; while read -ep "(Pdb) " line && [ "$line" != c ]
        do history -s "$line"; printf "\n= $((line))\n"; done 2>&1"#;
    let mut person = Person::running_pytest(&format!(
        "{PYTEST_START}; echo; echo '-> assert x == 42'; bash -c '{debugger}'"
    ));
    assert!(person.sees("(Pdb) ").contains("-> assert x == 42\r\n"));
    person.types("40+1\n").sees("= 41\r\n");
    person.sees("(Pdb) ");
    assert!(!person.types("\x1b[A\x7f2\n").sees("= 42").contains("^["));
    person.sees("(Pdb) ");
    person.types("c\n").sees("prompt> ");
}

#[test]
fn a_users_own_view_is_used_and_a_broken_one_leaves_the_command_alone() {
    let mut person = Person::at_prompt();
    person.sandbox.program("deploy", "echo 'deploy 4.2'; echo 'web-1 up'");
    let filter = "commands = 'deploy'\n[[stage]]\ndo = 'match'
        rules = [{ re = '^deploy [0-9.]+$', drop = true }]";
    person.sandbox.write("home/.config/tokcut/filters/deploy.toml", filter);
    let mut with_style = |style: &str| {
        let view = format!(
            "[view]\npaint = [{{ re = '(?<state>up)$', style = {{ {style} }} }}]\n\
             [[stage]]\nuse = 'deploy'"
        );
        person.sandbox.write("home/.config/tokcut/filters/deploy-view.toml", view);
        person.gets("tokcut exec --alias -- deploy")
    };
    assert_eq!(with_style("state = 'green'"), "web-1 \x1b[32mup\x1b[0m\n");
    for (style, cause) in
        [("state = 'greeen'", "greeen"), ("stat = 'red'", "no group named `stat`")]
    {
        let shown = with_style(style);
        assert!(shown.contains("deploy-view.toml:2: ") && shown.contains(cause), "{shown}");
        assert!(shown.ends_with("deploy 4.2\nweb-1 up\n"), "{shown}");
    }
}
