//! A line with `source`, `.` or `eval` may define a function or redirect the shell in text that it
//! does not show. So its commands are wrapped on conditions, which are tested as each one runs.

use crate::sys::shell;

/// Takes the command's name, then the wrapped command. It skips the wrapper if the name is that of
/// a function, or if tokcut is no longer on PATH.
const GUARD: &str = r#"__tokcut_guard() { if typeset -f -- "$1" >/dev/null 2>&1 || ! command -v "$2" >/dev/null; then while [ "$1" != -- ]; do shift; done; fi; shift; "$@"; }"#;

/// Goes before the line, to note where its output leads before anything can change that.
pub(super) fn setup(program: &str) -> String {
    let ask = format!("{program} exec --name-reader -- true <&3");
    format!("{GUARD}; {{ __tokcut_reader=$({ask} || :); }} 3>&1; ")
}

/// Stands for `exec`, which is the start of the text that wraps the command `name`.
pub(super) fn guarded(exec: &str, name: &str) -> String {
    format!(r#"__tokcut_guard {} {exec}--reader "${{__tokcut_reader-}}" "#, shell::quote(name))
}
