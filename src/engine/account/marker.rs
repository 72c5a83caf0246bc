//! The line that announces a cut, such as `[312 lines cut: tokcut raw 482913]`.

use derive_more::Add;

/// The longest that a marker can be, less its recall command.
pub(crate) const MAX_WORDING: usize = 48;

/// How much of the output is not shown.
#[derive(Add, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cut {
    pub(crate) lines: u64,
    /// Of lines that are shown in part.
    pub(crate) bytes: u64,
}

impl Cut {
    pub(crate) fn is_empty(self) -> bool {
        self == Self::default()
    }
}

/// `recall` is the command that shows the text, or the reason why there is none.
pub(crate) fn line(cut: Cut, recall: &str) -> String {
    let lines = format!("{} line{}", cut.lines, if cut.lines == 1 { "" } else { "s" });
    let amount = match cut {
        Cut { lines: 0, bytes: 0 } => "earlier lines".into(),
        Cut { bytes: 0, .. } => lines,
        Cut { lines: 0, bytes } => format!("{bytes} bytes"),
        Cut { bytes, .. } => format!("{bytes} bytes and {lines}"),
    };
    format!("[{amount} cut: {recall}]\n")
}

/// The line that says where the output of a running command is, before any of it has been cut.
pub(crate) fn so_far(lines: u64, recall: &str) -> String {
    format!("[running, {lines} lines so far: {recall}]\n")
}

/// The recall command or reason in a line, if the line is a marker.
pub(crate) fn recall_in(line: &str) -> Option<&str> {
    let (amount, recall) = line.strip_prefix('[')?.strip_suffix(']')?.split_once(" cut: ")?;
    [" line", " lines", " bytes"].iter().any(|unit| amount.ends_with(unit)).then_some(recall)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_read_back() {
        for (lines, bytes, amount) in [
            (1, 0, "1 line"),
            (312, 0, "312 lines"),
            (0, 9000, "9000 bytes"),
            (2, 70, "70 bytes and 2 lines"),
            (0, 0, "earlier lines"),
        ] {
            let marker = line(Cut { lines, bytes }, "tokcut raw 482913");
            assert_eq!(marker, format!("[{amount} cut: tokcut raw 482913]\n"));
            assert_eq!(recall_in(marker.trim_end()), Some("tokcut raw 482913"));
        }
        assert_eq!(recall_in("[hair cut: short]"), None);
    }
}
