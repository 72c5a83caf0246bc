//! The text of files that users write: UTF-8, or UTF-16 with a byte-order mark.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

const MAX_BYTES: u64 = 1 << 20;

/// A small file's text, with LF line endings.
pub(crate) fn read(path: &Path) -> Result<String> {
    let read = || {
        // Opening a FIFO would block the command that is waiting to run.
        ensure!(fs::metadata(path)?.is_file(), "not a regular file");
        let mut bytes = Vec::new();
        File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "larger than 1 MiB");
        Ok(decode(&bytes)?.replace("\r\n", "\n").replace('\r', "\n"))
    };
    read().with_context(|| path.display().to_string())
}

/// The text without its byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    let line = || text.split(['\u{fffd}', '\0']).next().unwrap_or_default().split('\n').count();
    let is_text = !is_malformed && !text.contains('\0');
    ensure!(is_text, "line {} is not UTF-8; save the file as UTF-8", line());
    Ok(text.into())
}

/// An edited text, in the encoding and with the mark of the file that it came from.
pub(crate) fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let mut bytes = original[..mark].to_vec();
    match encoding {
        _ if encoding == UTF_16LE => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        _ if encoding == UTF_16BE => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.bytes()),
    }
    bytes
}
