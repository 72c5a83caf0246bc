//! What a line says about failure, judged by wording that many tools share.

use std::cell::RefCell;

use super::pattern_set::Together;

/// Only this much of a line is judged.
const MAX_JUDGED: usize = 300;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Severity {
    /// It says that a test passed, whatever the test's title holds.
    Pass,
    #[default]
    Plain,
    Warning,
    /// It has a word such as "failed", but may be a test's title or a log's chatter.
    Suspect,
    /// `file:line: message` with no word of error: a diagnostic, or a line that a test logs.
    Located,
    /// A runner reports that something it ran has failed. The explanation came before.
    LastWord,
    /// An error in one of the forms that tools give to errors.
    Error,
    /// The title of a failing test. The explanation follows.
    Failure,
}

/// The first that matches decides. A counted repetition of `.` would multiply the automaton.
const FORMS: [(Severity, &str); 11] = [
    (
        Severity::Failure,
        concat!(
            r"^ *(?:\[\w+\] +)?(?:FAIL(?:ED)?[: \t]|--- FAIL|not ok |\(fail\) |\[ +FAILED +\]|\[FAIL(?:ED)?\]",
            r"|(?:●|✗|✘|✖|✕|×) |(?:\d+\) )?(?:Failure|Error):$|\d+\) [A-Za-z]|_{3,} \S.* _{3,}$",
            r"|---- \S+ stdout ----|ERROR: \w+ \([\w.]+\)|# +Failed test)|<<< (?:FAILURE|ERROR)!|\.\.\.(?: FAIL| ERROR|Failed)$",
        ),
    ),
    (
        Severity::Pass,
        concat!(
            r"^ *(?:\[\w+\] +)?(?:✓|✔|√|ok[ \t]|PASS(?:ED)?\b|--- PASS|\(pass\) |\[ +(?:OK|PASSED) +\]",
            r"|=== (?:RUN|PAUSE|CONT)|\[ RUN +\])|\.\. ?(?:ok|OK|[Pp]assed)$|^\S+::.* PASSED\b",
        ),
    ),
    (
        Severity::LastWord,
        concat!(
            r"^g?make(?:\[\d+\])?: \*\*\* |^ninja: build stopped|^npm (?:ERR!|error) (?:code ELIFECYCLE|Exit status|Lifecycle)",
            r"|ELIFECYCLE|\bBUILD FAIL(?:ED|URE)\b|^\*\* \w+ FAILED \*\*|^rake aborted|InvocationError",
            r"|(?i:\b(?:exit(?:ed)?|returned|failed)(?: with| a)?(?: non-zero)?(?: exit)? (?:code|status):? [1-9]|\bexited with [1-9])",
        ),
    ),
    (
        Severity::Warning,
        r"^ *(?:\[?(?i:warn(?:ing)?|note|notice|hint|npm warn)\b|\S+ (?:warning|note|info)[: ])|[a-z]Warning: ",
    ),
    (
        Severity::Error,
        concat!(
            r"(?:^|[:>|\]] ) *(?i:error|fatal(?: error)?|panic|failure|exception|assertion failed)(?:\[\w+\]| [A-Z]+\d+)? ?[:!/]",
            r"|^ *(?:\[(?i:error|fatal)\]|##\[error\]|ERROR|FATAL|npm (?:ERR!|error)|E  |E: |e: |CMake Error|Caused by)",
            r"|[a-z](?:Error|Exception)(?::|$| \(| \[)|^ *Traceback \(most|panicked at|Fatal \w+ error|Exception in thread",
            r"|:\d+ - error |^ +\d+:\d+ +(?:error|✖) |^ *(?i:error) [A-Z]",
            r"|undefined reference|Segmentation fault|core dumped|command not found|Sanitizer: |DATA RACE|\bFAILED\b",
            r"|\b[1-9]\d* (?:failed|failing|failures?|errors?)\b|\b(?:Failures|Errors): [1-9]",
        ),
    ),
    // In the middle of a line, a word of passing may be part of an error.
    (Severity::Pass, r"\.\. ?(?:ok|OK|[Pp]assed)\b| PASSED\b| passed (?:\(|on )"),
    (
        Severity::Plain,
        r"(?i:\b(?:0|no) (?:failed|failures|errors)\b|\b(?:failures|errors|failed)[:=] ?0\b)",
    ),
    (
        Severity::Located,
        r"^ *[^\s:]+\.[A-Za-z]\w{0,5}(?::\d+(?::\d+)?:|\(\d+(?:,\d+)?\):|:\d+:\d+) +\S",
    ),
    (Severity::Warning, r"\b(?:WARN(?:ING)?\b|[Ww]arning:)"),
    (
        Severity::Suspect,
        concat!(
            r"(?i:(?:^|[^\w/.-])(?:err(?:or)?|fatal|panic(?:ked)?|fail(?:ed|ure|ing)?|exception",
            r"|traceback|critical|crit|severe|denied|refused|abort(?:ed|ing)?|killed|segfault",
            r"|timed out|out of memory|cannot|can't|could not|couldn't|unable to|not found|no such",
            r")(?:$|[^\w/.-]|\.(?:\s|$)))|[a-z](?:Error|Exception)\b|^E\d{4} |✗|✘|✖",
        ),
    ),
    (Severity::Warning, r"(?i:\bwarn(?:ing)?\b|\bdeprecat)|[a-z]Warning\b"),
];

pub(crate) fn of(line: &[u8]) -> Severity {
    thread_local! {
        static SET: RefCell<Together> =
            Together::new(FORMS.iter().map(|(_, form)| *form)).expect("constant patterns").into();
    }
    let line = &line[..line.len().min(MAX_JUDGED)];
    let first = SET.with_borrow_mut(|set| set.first(line, |_| true));
    first.map_or(Severity::Plain, |form| FORMS[form].0)
}

#[cfg(test)]
mod tests {
    use super::Severity::*;
    use super::*;

    #[test]
    fn a_line_is_judged_by_its_form_and_not_by_parts_of_names() {
        for (line, expected) in [
            ("  ✓ fails when the cart is empty (3 ms)", Pass),
            ("test parse::error_is_reported ... ok", Pass),
            ("compiling src/error.c and test_fail", Plain),
            ("Tests run: 4, Failures: 0, Errors: 0", Plain),
            ("warning: this call may fail", Warning),
            ("a.c:3:1: warning: unused variable", Warning),
            ("the upload failed.", Suspect),
            ("make[1]: *** [Makefile:4: all] Error 2", LastWord),
            ("error: disk full", Error),
            ("KeyError: 'id'", Error),
            ("src/tax.go:12:3: missing return", Located),
            ("Tests run: 4, Failures: 0, Errors: 2", Error),
            ("error: lint PASSED but the upload was rejected", Error),
            ("Summary: 41 PASSED, 2 FAILED", Error),
            ("a.py::test_error[ValueError: x] PASSED [ 3%]", Pass),
            ("--- FAIL: TestTax (0.00s)", Failure),
            ("  1) Cart rounds half up", Failure),
        ] {
            assert_eq!(of(line.as_bytes()), expected, "{line}");
        }
    }
}
