//! Finding the mode that a Claude Code conversation was last told, in its transcript.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use bstr::ByteSlice;

use super::Mode;

/// Marks a row that holds a hook's text. Inside a user's text, these quotes would be escaped.
const HOOK_ROW: &str = r#""type":"hook_additional_context""#;

/// `None` while there is no transcript. A conversation that was told nothing is off.
pub(super) fn last_mode(transcript: &Path) -> Option<Mode> {
    let mut mode = None;
    for row in BufReader::new(File::open(transcript).ok()?).split(b'\n').map_while(Result::ok) {
        let announced = row.contains_str(HOOK_ROW).then(|| Mode::announced_in(&row)).flatten();
        mode = announced.or(mode).or(Some(Mode::Off));
    }
    mode
}
