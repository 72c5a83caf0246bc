//! Parsing a line within the limits that keep the parser quick and its stack whole.

use std::sync::mpsc;
use std::time::Duration;

use super::MAX_LINE_BYTES;
use super::commands::{ShellLine, parse};

/// The parser recurses, and tries some brackets twice over, so deep nesting could overflow the
/// stack or take very long.
const MAX_DEPTH: usize = 12;
/// A longer line is parsed on a stack of its own, of which only the pages in use take memory.
const SHORT_LINE_BYTES: usize = 256;
const STACK_PER_BYTE: usize = 16 << 10;
/// Brackets in quotes can hide the depth from all but the parser. The longest other line needs a
/// small part of this time.
const PATIENCE: Duration = Duration::from_millis(if cfg!(debug_assertions) { 20_000 } else { 500 });
const MAX_COMPOUNDS: usize = 200;
const COMPOUND_WORDS: [&str; 11] =
    ["if", "elif", "for", "while", "until", "case", "select", "function", "!", "time", "coproc"];

pub(super) fn for_reader(line: &str) -> Option<ShellLine> {
    if line.len() > MAX_LINE_BYTES || is_too_intricate(line) {
        return None;
    }
    if line.len() <= SHORT_LINE_BYTES {
        return parse(line);
    }
    // A run of operators, as in `$((---1))`, nests without a bracket.
    let parser = std::thread::Builder::new().stack_size(line.len() * STACK_PER_BYTE);
    let (line, (sender, parsed)) = (line.to_owned(), mpsc::channel());
    parser.spawn(move || drop(sender.send(parse(&line)))).ok()?;
    parsed.recv_timeout(PATIENCE).ok()?
}

fn is_too_intricate(line: &str) -> bool {
    let mut depth = 0_usize;
    let is_deep = line.bytes().any(|byte| {
        depth = if b"({[".contains(&byte) {
            depth + 1
        } else {
            depth.saturating_sub(b")}]".contains(&byte).into())
        };
        depth > MAX_DEPTH
    });
    let words = line
        .split(|character: char| character.is_ascii_whitespace() || ";&|()".contains(character));
    let compounds = words.filter(|word| COMPOUND_WORDS.contains(word)).count();
    // At each `((` the parser may read to the end of the line.
    is_deep || compounds.max(line.matches("((").count()) > MAX_COMPOUNDS
}
