//! Telling binary output from text, in whatever encoding.

/// Only the start of a stream is judged, so one stray byte does not unleash a long log.
pub(crate) const SNIFF_BYTES: usize = 8000;

/// Bytes above ASCII say nothing by themselves, since many encodings are made of them. Control
/// bytes do: text has next to none, and compressed data has one in twelve.
pub(crate) fn is_binary(start: &[u8]) -> bool {
    let count = |is_counted: fn(&u8) -> bool| start.iter().filter(|byte| is_counted(byte)).count();
    let controls = count(|byte| matches!(byte, 0x00..=0x06 | 0x10..=0x1a | 0x1c..=0x1f));
    let has_nul_separators = count(|&byte| byte == 0) > count(|&byte| byte == b'\n');
    has_nul_separators || (controls > 1 && controls * 50 > start.len())
}
