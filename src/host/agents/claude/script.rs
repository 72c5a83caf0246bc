//! The shell text around one Bash command of Claude Code. Pure.
//!
//! Its shell is given `SETUP && eval 'LINE' [< /dev/null] && pwd -P >| FILE`, after the permission
//! check. The plugin adds a line to `SETUP`, which runs the rest of the script with `LINE` rewritten.

use crate::host::Installation;
use crate::host::routes::shell::can_wrap;
use crate::rewrite::{self, Insertion};
use crate::sys::shell::{INNER_QUOTE, is_plain, quote};

const FUNCTIONS: &str = include_str!("../../../../integrations/shell/claude-functions.sh");
/// The function in `FUNCTIONS` that stands for tokcut.
const PROGRAM: &str = "__tokcut";
/// Tells a loader that the line has been dealt with. Each copy of the plugin adds a loader.
const HANDLED: &str = "__tokcut_handled";
/// Tells the functions that what comes down a pipe must not be saved.
const SECRET_INPUT: &str = "__tokcut_secret_input=1; ";
const EVAL: &str = "&& eval ";

/// Linux passes no single argument of 128 KiB or more.
const MAX_SCRIPT_BYTES: usize = 120_000;

/// `rewrite::insertions(line, program)`, with its catalog.
type Rewrite<'a> = &'a dyn Fn(&str, &str) -> Vec<Insertion>;

/// The script with its line rewritten, or `None` for any other text.
fn compacting(script: &str, installation: &Installation, rewrite: Rewrite) -> Option<String> {
    let (head, line, tail) = split(script).filter(|_| script.len() < MAX_SCRIPT_BYTES)?;
    let insertions = rewrite(&line, PROGRAM);
    // A rewritten line would hide an alias from the shell, so then the line runs as it was typed.
    let names = wrapped_names(&insertions);
    let compacting = format!(
        "{HANDLED}=1; {}{head}&& if __tokcut_any_alias {}; then {}; eval {}; else eval {}; fi{tail}",
        functions(installation),
        names.join(" "),
        wrap_insertions(&line, &insertions),
        quote(&line),
        quote(&rewrite::apply(&line, &insertions)),
    );
    (compacting.len() < MAX_SCRIPT_BYTES).then_some(compacting)
}

/// The line that has the plugin's shell evaluate [`wrapping`] before each command.
pub(crate) fn loader(installation: &Installation) -> String {
    let script = r#"printf %s "${BASH_EXECUTION_STRING-${ZSH_EXECUTION_STRING-}}""#;
    let hook = installation.fill("@TOKCUT@ hook claude-shell");
    format!(r#"[ -n "${{{HANDLED}-}}" ] || eval "$({{ {script} | {hook}; }} 2>/dev/null)""#)
}

/// What the [`loader`] evaluates. Where it can, that finishes the script with its line rewritten.
/// Otherwise it defines functions for the programs that `rewrite` would wrap, or for all
/// `programs` if the line cannot be found.
pub(crate) fn wrapping(
    script: &str,
    installation: &Installation,
    rewrite: Rewrite,
    programs: impl FnOnce() -> Vec<String>,
) -> Option<String> {
    let call = match split(script) {
        Some((_, line, _)) => match rewrite(&line, PROGRAM).as_slice() {
            [] => return None,
            insertions => {
                let rest = script.split_once(&format!("{}\n", loader(installation)));
                if let Some(rest) =
                    rest.and_then(|(_, rest)| compacting(rest, installation, rewrite))
                {
                    return Some(format!("eval {}; exit", quote(&rest)));
                }
                wrap_insertions(&line, insertions)
            }
        },
        None => {
            let programs = programs();
            let names: Vec<&str> = programs.iter().map(String::as_str).collect();
            format!("{SECRET_INPUT}{}", wrap_call(script, &names))
        }
    };
    Some(functions(installation) + &call)
}

fn wrap_insertions(line: &str, insertions: &[Insertion]) -> String {
    let is_secret = insertions.iter().any(|insertion| insertion.text.contains(" --secret "));
    let call = wrap_call(line, &wrapped_names(insertions));
    if is_secret { format!("{SECRET_INPUT}{call}") } else { call }
}

/// Wraps nothing in a line that may start a job: `$!` would be the function's subshell, and
/// killing that leaves the program running.
fn wrap_call(line: &str, names: &[&str]) -> String {
    let rest =
        ["&&", ">&", "<&", "|&", "&>"].iter().fold(line.into(), |l: String, s| l.replace(s, " "));
    let names = names.iter().copied().filter(|name| can_wrap(name) && !rest.contains('&'));
    ["__tokcut_wrap"].into_iter().chain(names).collect::<Vec<_>>().join(" ")
}

/// Without comments or indents, since `ps` shows the text.
fn functions(installation: &Installation) -> String {
    let code = FUNCTIONS.lines().map(str::trim).filter(|l| !l.is_empty() && !l.starts_with('#'));
    installation.fill(&code.flat_map(|line| [line, "\n"]).collect::<String>())
}

/// The text before `&& eval`, the line, and the text after it.
fn split(script: &str) -> Option<(&str, String, &str)> {
    let (body, file) = script.rsplit_once(" && pwd -P >| ")?;
    unquote(file)?;
    let body = body.strip_suffix(" < /dev/null").unwrap_or(body);
    // Another hook's setup may hold an `eval` too, and so may the line itself.
    body.match_indices(EVAL).find_map(|(at, _)| {
        Some((&script[..at], unquote(&body[at + EVAL.len()..])?, &script[body.len()..]))
    })
}

/// The inverse of [`quote`].
fn unquote(word: &str) -> Option<String> {
    let Some(inside) = word.strip_prefix('\'') else {
        return is_plain(word).then(|| word.to_owned());
    };
    let inside = inside.strip_suffix('\'')?;
    inside
        .split(INNER_QUOTE)
        .all(|part| !part.contains('\''))
        .then(|| inside.replace(INNER_QUOTE, "'"))
}

/// The names of the wrapped commands that an alias or a function could stand for.
fn wrapped_names(insertions: &[Insertion]) -> Vec<&str> {
    let names = insertions.iter().map(|insertion| insertion.typed_name.as_str());
    names.filter(|name| can_wrap(name)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;

    fn insertions(line: &str, program: &str) -> Vec<Insertion> {
        rewrite::insertions(line, &Catalog::default(), program)
    }

    const HEAD: &str = "source snap || true && eval \"$(other)\" && eval 'x' && { 'eval' 'y'; } ";

    #[test]
    fn the_line_is_found_whatever_it_holds() {
        let lines = ["ls", "echo 'é' \"b\"\n!", "a && eval 'b' < /dev/null && pwd -P >| /c", "''"];
        for line in lines {
            for tail in [" < /dev/null && pwd -P >| /tmp/cwd", " && pwd -P >| '/a b/cwd'"] {
                let script = format!("{HEAD}&& eval {}{tail}", quote(line));
                assert_eq!(split(&script), Some((HEAD, line.to_owned(), tail)));
            }
        }
    }

    #[test]
    fn other_text_is_not_recognised() {
        for script in [
            "",
            "my-hook --flag",
            "a && eval \"git $x\" && pwd -P >| /tmp/cwd",
            "a && eval 'git log' 'b' && pwd -P >| /tmp/cwd",
            "a && eval 'git log' > file && pwd -P >| /tmp/cwd",
            "a && eval 'git log' && pwd -P >| /tmp/cwd; b",
            "a && eval ' && pwd -P >| /tmp/cwd",
        ] {
            assert_eq!(split(script), None, "{script}");
        }
    }

    #[test]
    fn a_script_never_outgrows_one_argument() {
        let installation =
            Installation { binary: "/bin/tokcut".into(), aliases: true, caveman: true };
        let compact = |size: usize| {
            let script = format!("a && eval 'ls {}' && pwd -P >| /cwd", "x".repeat(size));
            compacting(&script, &installation, &insertions)
        };
        assert!(compact(50_000).is_some());
        assert_eq!(compact(62_000), None);
    }

    #[test]
    fn no_function_is_made_beside_a_background_job() {
        assert_eq!(wrap_call("a 2>&1 && b &>f |& c", &["a", "echo"]), "__tokcut_wrap a");
        assert_eq!(wrap_call("a serve >f 2>&1 & a test", &["a"]), "__tokcut_wrap");
    }

    #[test]
    fn functions_are_told_of_a_secret_in_the_line() {
        for (line, is_secret) in [("sops -d f | grep a", true), ("ls | grep a", false)] {
            let call = wrap_insertions(line, &insertions(line, PROGRAM));
            assert_eq!(call.starts_with(SECRET_INPUT), is_secret, "{line}: {call}");
        }
    }

    #[test]
    fn the_wrapped_names_are_listed() {
        let line = "ls; ./t; git diff -- src lib | tail";
        assert_eq!(wrapped_names(&insertions(line, PROGRAM)), ["ls", "tail"]);
    }
}
