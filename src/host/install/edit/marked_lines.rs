//! Lines between two marker comments, at the end of a startup file.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;

use super::Edit;

pub(crate) struct MarkedLines {
    /// Tells the blocks in one file apart. It is empty for the host that reads the file itself.
    pub(crate) owner: &'static str,
    /// Whole lines.
    pub(crate) body: String,
    pub(crate) purpose: &'static str,
}

impl Edit for MarkedLines {
    fn add(&self, text: &[u8]) -> Result<Vec<u8>> {
        ensure!(!text.contains(&0), "it is not UTF-8; save it as UTF-8");
        let (open, close) = self.markers();
        let block = format!("{open}\n{}{close}\n", self.body);
        let Some(first) = self.find(text)? else {
            let gap = if text.is_empty() || text.ends_with(b"\n") { "" } else { "\n" };
            return Ok([text, gap.as_bytes(), block.as_bytes()].concat());
        };
        Ok([&text[..first.start], block.as_bytes(), &self.remove(&text[first.end..])?].concat())
    }

    fn remove(&self, text: &[u8]) -> Result<Vec<u8>> {
        let mut text = text.to_vec();
        while let Some(block) = self.find(&text)? {
            text.drain(block);
        }
        Ok(text)
    }

    fn entries(&self) -> String {
        self.purpose.to_owned()
    }
}

impl MarkedLines {
    pub(crate) fn is_in(&self, text: &[u8]) -> bool {
        text.contains_str(self.markers().0)
    }

    fn markers(&self) -> (String, String) {
        let name = format!("tokcut {}", self.owner);
        (format!("# >>> {} >>>", name.trim_end()), format!("# <<< {} <<<", name.trim_end()))
    }

    /// The first block. An unpaired marker is an error, since the user's own lines may follow it.
    fn find(&self, text: &[u8]) -> Result<Option<Range<usize>>> {
        let (open, close) = self.markers();
        let (mut start, mut end) = (None, 0);
        for line in text.lines_with_terminator() {
            end += line.len();
            let marker = line.trim_ascii();
            match (start, marker == open.as_bytes(), marker == close.as_bytes()) {
                (None, true, _) => start = Some(end - line.len()),
                (Some(start), _, true) => return Ok(Some(start..end)),
                (Some(_), true, _) => break,
                _ => {}
            }
        }
        if start.is_some() {
            bail!("it has `{open}` without `{close}`; delete the lines of that block");
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(body: &str) -> MarkedLines {
        MarkedLines { owner: "", body: format!("{body}\n"), purpose: "" }
    }

    #[test]
    fn an_old_block_is_replaced_where_it_stands() {
        let old = [&block("old").add(b"caf\xe9").unwrap()[..], b"after\n"].concat();
        let new = block("new").add(&old).unwrap();
        assert_eq!(new, b"caf\xe9\n# >>> tokcut >>>\nnew\n# <<< tokcut <<<\nafter\n");
        assert_eq!(block("new").add(&new).unwrap(), new);
        assert_eq!(block("new").remove(&new).unwrap(), b"caf\xe9\nafter\n");
    }

    #[test]
    fn an_unclosed_block_takes_none_of_the_users_lines() {
        let (open, close) = block("x").markers();
        for text in [format!("{open}\nmine\n"), format!("{open}\nmine\n{open}\nx\n{close}\n")] {
            assert!(block("x").add(text.as_bytes()).is_err());
            assert!(block("x").remove(text.as_bytes()).is_err());
        }
    }
}
