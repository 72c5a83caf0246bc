//! The lines of a stack trace, in the forms that languages give them and that filters leave.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::pattern;

/// Only this much of a line is looked at.
const MAX_JUDGED: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Frame {
    Own,
    Library,
}

macro_rules! regex {
    ($($part:expr),+ $(,)?) => {{
        static REGEX: LazyLock<Regex> =
            LazyLock::new(|| pattern::compile(concat!($($part),+)).expect("a constant pattern"));
        &*REGEX
    }};
}

fn start(line: &[u8]) -> &[u8] {
    &line[..line.len().min(MAX_JUDGED)]
}

/// A frame may stand behind a margin: a log level, or the bars of an exception group.
pub(crate) fn frame(line: &[u8]) -> Option<Frame> {
    let frame = regex!(
        r#"^(?:\[[A-Z]+\]|E  )?[\s|]*(?:File ".+", line \d+|(?:at|❯) \S.*[\d)]$|(?:from |# )?\S+:\d+:in "#,
        r"|#\d+ +(?:0x|/)|\S+\.go:\d+(?: \+0x\w+)?$|\S+\.py:\d+:? in )",
        r"|^ (?:\(\S+ \S+\) )?\S+\.\w+:\d+(?:: |$| \S+$| in )|^ \S.* at \S+:\d+:\d+$|panicked at \S+:\d+:\d+:$",
    );
    let library = regex!(
        r"site-packages|dist-packages|/lib/python\d|<frozen |node_modules|[( ]node:|[( ]internal/|/gems/|/lib/ruby/",
        r"|/vendor/|/rustc/|\.cargo/registry|/pkg/mod/|/src/(?:runtime|testing|reflect)/|<anonymous>\)$",
        r"|at (?:\S+/)?(?:java|javax|jdk|sun|scala|kotlin|junit|System|org\.(?:junit|testng|gradle|apache|springframework))\.",
    );
    let line = start(line);
    frame.is_match(line).then(|| if library.is_match(line) { Frame::Library } else { Frame::Own })
}

/// Python names its exception after the frames, so this line says nothing yet.
pub(crate) fn opens_traceback(line: &[u8]) -> bool {
    line.ends_with(b"(most recent call last):")
}

/// Where the cause of an error stands, if the line joins the two in a chain.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Link {
    CauseFollows,
    CausePrecedes,
    /// The next error arose while this one was handled, so either may be the fault.
    DuringHandling,
}

pub(crate) fn link(line: &[u8]) -> Option<Link> {
    let starts =
        |words: &[&str]| words.iter().any(|it| line.trim_ascii_start().starts_with_str(it));
    if starts(&["Caused by", "[cause]: ", "---> "]) {
        return Some(Link::CauseFollows);
    }
    if starts(&["During handling of the above"]) {
        return Some(Link::DuringHandling);
    }
    starts(&["The above exception was the direct"]).then_some(Link::CausePrecedes)
}

/// The first file and line number in a line.
pub(crate) fn location(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let found = regex!(r#"([\w./@+-]+\.[A-Za-z]\w*)(?::|", line )(\d+)"#).captures(start(line))?;
    Some((found.get(1)?.as_bytes(), found.get(2)?.as_bytes()))
}

/// The file that a test's id or a diagnostic's place starts with, perhaps after a project's name.
pub(crate) fn file_in_name(name: &[u8]) -> Option<&[u8]> {
    let file =
        regex!(r"^(?:\S+ (?:› )?)??(\S+?\.[A-Za-z]\w{0,5})(?:::|:\d| > | › )|^(\S*/\S+\.\w+)$");
    let found = file.captures(start(name))?;
    Some(found.get(1).or(found.get(2))?.as_bytes())
}

pub(crate) fn is_test_file(path: &[u8]) -> bool {
    regex!(r"(?:^|[/_.-])(?:_*tests?|specs?|conftest)[/_.]|(?:Tests?|Spec)\.\w+$").is_match(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_of_libraries_are_told_from_those_of_the_project() {
        for (line, expected) in [
            (r#"  File "/app/tax.py", line 4, in rate"#, Some(Frame::Own)),
            (r#"  File "/usr/lib/python3.11/json/decoder.py", line 9"#, Some(Frame::Library)),
            ("\tat org.junit.Assert.fail(Assert.java:89)", Some(Frame::Library)),
            ("    at total (src/cart.js:7:3)", Some(Frame::Own)),
            ("[ERROR] \tat org.junit.Assert.fail(Assert.java:89)", Some(Frame::Library)),
            (r#"  |   File "/v/site-packages/a.py", line 4, in f"#, Some(Frame::Library)),
            ("at last, the end", None),
        ] {
            assert_eq!(frame(line.as_bytes()), expected, "{line}");
        }
    }
}
