//! The aliases, in the real bash, zsh and fish on a terminal.

use std::io::Read;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use crate::sandbox::{Sandbox, tests_shell};

/// git prints this, and tokcut drops it.
const HINT: &str = "(use \"git add";

struct Shell {
    name: &'static str,
    sandbox: Sandbox,
}

/// Each shell, wired after its startup file got what `own_lines` gives for it.
fn shells(own_lines: impl Fn(&str) -> &'static str) -> Vec<Shell> {
    [("bash", ".bashrc"), ("zsh", ".zshrc"), ("fish", ".config/fish/config.fish")]
        .into_iter()
        .filter(|(name, _)| tests_shell(name))
        .map(|(name, startup)| {
            let sandbox = Sandbox::new();
            sandbox.write(&format!("home/{startup}"), own_lines(name));
            // Without this folder, fish starts to index the manual pages.
            sandbox.write("home/.local/share/fish/generated_completions/none", "");
            let setup = "git init -q; mkdir sub; touch notes.md; cp -L ../bin/tokcut ~; ln -s tokcut ~/caveman; ~/tokcut";
            sandbox.bash(&format!("{setup} init {name}")).succeeded();
            Shell { name, sandbox }
        })
        .collect()
}

impl Shell {
    /// What the terminal shows.
    fn run(&self, line: &str) -> String {
        let template = self.sandbox.command(self.name);
        let mut command = CommandBuilder::new(self.name);
        command.env_clear();
        template.get_envs().for_each(|(name, value)| command.env(name, value.unwrap()));
        command.env("TERM", "dumb");
        command.env("GIT_PAGER", "sed s/^/paged:/");
        command.cwd(self.sandbox.path("work"));
        command.args(["-ic", line]);
        let terminal = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut child = terminal.slave.spawn_command(command).unwrap();
        drop(terminal.slave);
        let mut shown = String::new();
        terminal.master.try_clone_reader().unwrap().read_to_string(&mut shown).unwrap();
        child.wait().unwrap();
        shown.replace('\r', "")
    }

    #[track_caller]
    fn shows(&self, line: &str, wanted: &str, unwanted: &str) {
        let shown = self.run(line);
        assert!(shown.contains(wanted) && !shown.contains(unwanted), "{}: {shown}", self.name);
    }
}

#[test]
fn a_person_gets_a_view_or_the_bare_command_with_the_same_status() {
    for shell in shells(|_| "") {
        shell.shows("git status", "untracked  notes.md", HINT);
        let log = "git commit -q --allow-empty -m first; git tag v1; git log --oneline";
        shell.shows(log, "tag: v1) first", "tokcut");
        shell.shows("git log", "paged:    first", "tokcut");
        shell.shows("ls", "notes.md  sub", "tokcut");
        let status = if shell.name == "fish" { "$status" } else { "$?" };
        shell.shows(&format!("git show nothing; echo is {status}"), "is 128", "tokcut");
        shell.shows("ls -l", ", owner ", "\x1b");
    }
}

#[test]
fn an_agent_at_a_terminal_and_a_person_who_asks_get_the_agents_form() {
    for shell in shells(|_| "") {
        shell.sandbox.bash("git commit -q --allow-empty -m first").succeeded();
        let for_agent = shell.sandbox.bash("tokcut exec -- git status; tokcut exec -- git log");
        // Only the marker's recall command differs from run to run.
        let before_recall = |text: String| text.split(" cut: ").next().unwrap().to_owned();
        let for_agent = before_recall(for_agent.succeeded());
        let run = |set: &str| before_recall(shell.run(&format!("{set} git status; {set} git log")));
        assert_eq!(run("CURSOR_AGENT=1"), for_agent, "{}", shell.name);
        assert_eq!(run("TOKCUT=agent"), for_agent, "{}", shell.name);
        shell.sandbox.write("home/.config/tokcut/config.toml", "terminal = 'agent'");
        assert_eq!(run(""), for_agent, "{}", shell.name);
        shell.shows("TOKCUT=person git log", "paged:", "tokcut");
    }
}

#[test]
fn names_keep_their_colours_unless_colour_is_unwanted() {
    // fish's own `ls` asks for colour.
    for shell in shells(|shell| if shell == "fish" { "" } else { "alias ls='ls --color=auto'\n" }) {
        let set = "TERM=xterm LS_COLORS=di=35";
        shell.shows(&format!("{set} ls"), "\x1b[35msub", "tokcut");
        shell.shows(&format!("{set} ls -l"), "\x1b[35msub", "tokcut");
        shell.shows(&format!("{set} git -c color.status.untracked=blue status"), "[34mnotes", HINT);
        shell.shows(&format!("{set} NO_COLOR=1 ls -l"), "sub", "[35m");
        shell.shows(&format!("{set} NO_COLOR=1 git status"), "untracked  notes.md", "[31m");
    }
}

#[test]
fn a_name_with_a_space_is_quoted_and_two_names_in_columns_are_not() {
    let shell = shells(|_| "").swap_remove(0);
    let setup = "touch 'a b' 'c d'; echo 1 >'e f'; git add 'c d' 'e f'; git commit -qm one; \
                 rm 'c d'; git mv 'e f' 'g h'";
    shell.sandbox.bash(setup).succeeded();
    for shown in [r#""a b"  notes.md"#, r#"deleted  "c d""#, r#""e f" -> "g h""#] {
        shell.shows("git status", shown, HINT);
    }
    shell.shows("TERM=xterm git status", "\x1b[31m\"a b\"", HINT);
    shell.shows("mv 'a b' x; git -c column.ui=always status", "notes.md x\n", HINT);
}

#[test]
fn all_else_gets_the_original() {
    for shell in shells(|_| "") {
        let raw = shell.sandbox.bash("echo out >.git/info/exclude; git status").succeeded();
        for line in [
            "git status | cat",
            "git status >out; cat out",
            "echo \"$(git status)\"",
            "command git -c color.ui=never status",
            "TOKCUT=off git -c color.ui=never status",
            "rm ~/tokcut; git -c color.ui=never status",
            "git -c color.ui=never status",
        ] {
            assert_eq!(shell.run(line), raw, "{}: {line}", shell.name);
        }
        assert_eq!(shell.run("ls | cat"), "notes.md\nout\nsub\n", "{}", shell.name);
    }
}

#[test]
fn the_users_own_aliases_and_functions_keep_working() {
    let own = |shell: &str| match shell {
        "fish" => "alias ls 'ls -F'\nfunction pytest; echo mine; end\n",
        _ => "alias ls='ls -F'\npytest() { echo mine; }\n",
    };
    for shell in shells(own) {
        shell.shows("ls", "sub/", "tokcut");
        assert_eq!(shell.run("pytest"), "mine\n");
    }
}

#[test]
fn an_alias_comes_and_goes_with_its_program() {
    let shows_status = "PROMPT_COMMAND='echo before $?'\n";
    for shell in shells(|shell| if shell == "bash" { shows_status } else { "" }) {
        shell.sandbox.write("home/.config/tokcut/config.toml", r#"aliases = ["lint"]"#);
        shell.sandbox.program("lint", "true");
        shell.sandbox.bash("mv ../bin/lint sub").succeeded();
        let ask = "type lint 2>&1 | grep -c 'is a .*function'";
        // With a line to run, no shell shows a prompt.
        let line = match shell.name {
            "fish" => format!("{ask}; set -p PATH $PWD/sub; {ask}; set -e PATH[1]; {ask}"),
            name => {
                let prompt =
                    if name == "zsh" { "${(F)precmd_functions}" } else { "$PROMPT_COMMAND" };
                let step = format!("false; eval \"{prompt}\"; {ask}");
                format!("{ask}; PATH=$PWD/sub:$PATH; {step}; PATH=${{PATH#*:}}; {step}")
            }
        };
        assert_eq!(shell.run(&line).replace("before 1\n", ""), "0\n1\n0\n", "{}", shell.name);
        shell.shows("command -v lint || echo missing", "missing", "lint");
    }
}

#[test]
fn a_prompt_command_that_is_read_only_or_exported_causes_no_error() {
    for own in ["readonly PROMPT_COMMAND=:\n", "export PROMPT_COMMAND=:\n"] {
        let bash = shells(|shell| if shell == "bash" { own } else { "" }).swap_remove(0);
        let line =
            r#"complete -p tokcut >/dev/null; type -t git; bash -c 'eval "$PROMPT_COMMAND"'"#;
        assert_eq!(bash.run(line), "function\n", "{own}");
    }
}

#[test]
fn an_editor_keeps_the_terminal() {
    for shell in shells(|_| "") {
        shell.sandbox.program("edit", r#"[ -t 0 ] && [ -t 1 ] && echo typed >"$1""#);
        shell.shows("git -c core.editor=edit commit --allow-empty; git log", "typed", "error");
    }
}

#[test]
fn the_list_is_a_setting() {
    for shell in shells(|_| "") {
        shell.sandbox.program("lint", r"printf '\033[1mbold\033[0m\n'");
        shell.sandbox.write("home/.config/tokcut/config.toml", r#"aliases = ["lint", "a;b"]"#);
        shell.shows("TOKCUT=agent lint", "\"a;b\" cannot be an alias\nbold\n", "\x1b");
        shell.shows("lint", "\x1b[1mbold\x1b[0m\n", "not found");
        shell.shows("git status", HINT, "not found");
    }
}

#[test]
fn completion_works_for_wrapped_programs_and_for_tokcut() {
    let shells = shells(|shell| match shell {
        "bash" => "complete -W stash git\n",
        "zsh" => "autoload -U compinit; compinit -u -D\n",
        _ => "",
    });
    let tab =
        "__tokcut_complete tokcut; COMP_WORDS=(tokcut doc) COMP_CWORD=1; _tokcut tokcut doc tokcut";
    for shell in shells {
        match shell.name {
            "bash" => shell.shows(
                &format!("complete -p git; {tab}; echo $COMPREPLY"),
                "'stash' git\ndoctor",
                "bash:",
            ),
            "zsh" => {
                shell.shows("echo $_comps[git] $_comps[tokcut]", "_git __tokcut_complete", "zsh:")
            }
            _ => {
                shell.shows("complete -C 'git stas'; complete -C 'tokcut doc'", "doctor", "fish:");
                shell.shows("complete -C 'git stas'", "stash", "fish:");
            }
        }
    }
}

#[test]
fn caveman_completes_its_levels_and_subcommands() {
    let shells = shells(|shell| match shell {
        "zsh" => "autoload -U compinit; compinit -u -D\n",
        _ => "",
    });
    for shell in shells {
        for (typed, completed) in [("ul", "ultra"), ("comp", "compress"), ("on li", "lite")] {
            let line = match shell.name {
                "bash" => format!(
                    "complete -p caveman && __tokcut_complete caveman; COMP_WORDS=(caveman {typed}); \
                     COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); \
                     _caveman caveman ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; \
                     echo $COMPREPLY"
                ),
                // zsh completes only in its line editor.
                "zsh" => format!(
                    "zmodload zsh/zpty; zpty z zsh -i; zpty -w z $'caveman {typed}\\t\\C-aecho '; \
                     zpty -w z exit; zpty -r z"
                ),
                _ => format!("complete -C 'caveman {typed}'"),
            };
            shell.shows(&line, completed, "not found");
        }
    }
}
