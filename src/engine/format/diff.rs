//! `diff`: shorten the headers of a unified diff. Lines inside a hunk are never changed.

use std::mem;

use bstr::ByteSlice;
use serde::Deserialize;

use crate::engine::account::explain::Fate;
use crate::engine::fields::Fields;
use crate::engine::record::{Priority, Record};
use crate::engine::stage::{Hold, RunState, Sink, Stage};
use crate::language::args::glob;
use crate::language::list::List;
use crate::language::template::split_path;
use crate::text::name::Name;

const TAG: Name = Name("diff");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(in crate::engine) struct Keys {
    /// Globs on file names: their hunks are counted and cut.
    #[serde(default)]
    generated: List<String>,
    /// Globs on paths: like deleted files, they are the first to give way to the budget.
    #[serde(default)]
    minor: List<String>,
}

impl Keys {
    pub(in crate::engine) fn stage(self) -> Diff {
        Diff {
            keys: self,
            header: None,
            file: Vec::new(),
            is_minor: false,
            remaining: Vec::new(),
            hidden: None,
        }
    }
}

pub(in crate::engine) struct Diff {
    keys: Keys,
    /// The file's header, until its first hunk.
    header: Option<Header>,
    file: Vec<u8>,
    is_minor: bool,
    /// The lines that the hunk still has of each old file, and last of the new one. They are
    /// counted because a removed `-- comment` looks like a header.
    remaining: Vec<u64>,
    /// Present while the file's hunks are being cut.
    hidden: Option<Hidden>,
}

/// The levels of the headings. Level 1 is left for a commit.
const FILE_HEADING: u8 = 2;
const HUNK_HEADING: u8 = 3;

struct Header {
    names: Vec<u8>,
    renamed_from: Vec<u8>,
    notes: Vec<Vec<u8>>,
    /// It stands for all the header's lines.
    record: Box<Record>,
}

#[derive(Default)]
struct Hidden {
    added: usize,
    removed: usize,
    lines: usize,
}

impl Diff {
    fn emit(&self, mut record: Box<Record>, out: &mut Sink) {
        record.tag = Some(TAG);
        record.recognised = true;
        record.role.in_diff = true;
        if self.is_minor {
            record.role.priority = Priority::Minor;
        }
        record.fields.set(Name::FILE, self.file.as_slice());
        out.account.note(&record.lines, Fate::Kept, out.origin);
        out.note_names(&record);
        out.emit(record);
    }

    fn start_file(&mut self, name: &[u8]) {
        self.file = name.into();
        let base = split_path(name).1.to_str_lossy();
        self.hidden =
            self.keys.generated.iter().any(|pattern| glob(pattern, &base)).then(Hidden::default);
        let path = format!("/{}", name.to_str_lossy());
        self.is_minor = self.keys.minor.iter().any(|pattern| glob(pattern, &path));
    }

    /// Counts the line off the hunk, if it belongs there.
    fn take_hunk_line(&mut self, line: &[u8]) -> bool {
        if line.starts_with(b"\\ ") && !self.remaining.is_empty() {
            return true;
        }
        if self.remaining.iter().all(|&lines| lines == 0) {
            return false;
        }
        let Some((new, old)) = self.remaining.split_last_mut() else { return false };
        let sign = |at: usize| line.get(at).copied().unwrap_or(b' ');
        if !(0..old.len()).all(|at| b" +-".contains(&sign(at))) {
            return false;
        }
        let removed = (0..old.len()).any(|at| sign(at) == b'-');
        for (at, lines) in old.iter_mut().enumerate() {
            *lines = lines.saturating_sub(u64::from(sign(at) == if removed { b'-' } else { b' ' }));
        }
        *new = new.saturating_sub(u64::from(!removed));
        true
    }

    fn hunk_line(&mut self, record: Box<Record>, out: &mut Sink) {
        let Some(hidden) = &mut self.hidden else { return self.emit(record, out) };
        hidden.lines += 1;
        hidden.added += usize::from(record.text.starts_with(b"+"));
        hidden.removed += usize::from(record.text.starts_with(b"-"));
        out.note_names(&Record { fields: self.place(), span: record.span, ..Record::default() });
        out.cut(record.lines);
    }

    fn place(&self) -> Fields {
        let mut fields = Fields::default();
        fields.set(Name::FILE, self.file.as_slice());
        fields
    }

    /// Takes a line of git's extended header.
    fn take_header_line(&mut self, line: &[u8]) -> bool {
        let Some(header) = &mut self.header else { return false };
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| line.starts_with_str(prefix));
        if let Some(old) = line.strip_prefix(b"rename from ") {
            header.renamed_from = old.into();
        } else if let Some(new) = line.strip_prefix(b"rename to ") {
            header.names = [&header.renamed_from, &b" -> "[..], new].concat();
            self.start_file(new);
        } else if starts(&["new file mode ", "deleted file mode "]) {
            header.notes.push(line.strip_suffix(b" mode 100644").unwrap_or(line).into());
            self.is_minor |= line.starts_with(b"deleted");
        } else if starts(&["old mode ", "new mode ", "similarity index ", "copy from ", "copy to "])
        {
            header.notes.push(line.into());
        } else if starts(&["Binary files "]) && line.ends_with(b" differ") {
            header.notes.push("Binary files differ".into());
        } else if !starts(&["index ", "--- ", "+++ "]) {
            return false;
        }
        true
    }

    fn show_header(&mut self, out: &mut Sink) {
        let Some(Header { names, notes, mut record, .. }) = self.header.take() else { return };
        let mut text = [b"diff ", names.as_slice()].concat();
        if !notes.is_empty() {
            text.extend([&b" ("[..], &bstr::join(", ", notes), b")"].concat());
        }
        record.text = text;
        record.role.heading = FILE_HEADING;
        self.emit(record, out);
    }
}

impl Stage for Diff {
    fn push(&mut self, mut record: Box<Record>, run: &RunState, out: &mut Sink) {
        if self.take_hunk_line(&record.text) {
            self.hunk_line(record, out);
        } else if self.take_header_line(&record.text) {
            if let Some(header) = &mut self.header {
                out.fold(&mut header.record, &mut record);
            }
        } else if let Some((remaining, text)) = hunk_header(&record.text) {
            self.show_header(out);
            (self.remaining, record.text, record.role.heading) = (remaining, text, HUNK_HEADING);
            self.hunk_line(record, out);
        } else if let Some(names) = git_names(&record.text).map(Vec::from) {
            self.flush(run, out);
            self.start_file(&names);
            self.remaining.clear();
            let is_combined = record.text.starts_with(b"diff --c");
            let notes = if is_combined { vec!["combined".into()] } else { Vec::new() };
            self.header = Some(Header { names, renamed_from: Vec::new(), notes, record });
        } else if let Some(length) = plain_header(&record.text).map(|(name, _time)| name.len()) {
            self.flush(run, out);
            record.text.truncate(length);
            self.start_file(&record.text[4..]);
            self.remaining.clear();
            record.role.heading = FILE_HEADING;
            self.emit(record, out);
        } else {
            // The hunk stays open: a line from stderr may have landed in it.
            self.flush(run, out);
            return out.emit(record);
        }
        out.recognitions += 1;
    }

    fn flush(&mut self, _: &RunState, out: &mut Sink) {
        self.show_header(out);
        let Some(hidden) = self.hidden.as_mut().filter(|hidden| hidden.lines > 0) else { return };
        let Hidden { added, removed, .. } = mem::take(hidden);
        self.emit(Record::written(format!("... +{added} -{removed} lines")).into(), out);
    }

    fn finish(&mut self, run: &RunState, out: &mut Sink) {
        self.flush(run, out);
        self.remaining.clear();
    }

    fn holds(&self) -> Hold {
        Hold::Block.when(self.header.is_some())
    }
}

/// The path in `diff --git a/x b/x`, or both names where they differ.
fn git_names(line: &[u8]) -> Option<&[u8]> {
    let Some(names) = line.strip_prefix(b"diff --git ") else {
        return line.strip_prefix(b"diff --cc ").or_else(|| line.strip_prefix(b"diff --combined "));
    };
    Some(match names.split_at(names.len() / 2) {
        (old, [b' ', new @ ..]) if old == new => new,
        ([_, b'/', old @ ..], [b' ', _, b'/', new @ ..]) if old == new => new,
        _ => names,
    })
}

/// `--- name<TAB>time`, as `diff -u` writes it.
fn plain_header(line: &[u8]) -> Option<(&[u8], &[u8])> {
    (line.starts_with(b"--- ") || line.starts_with(b"+++ ")).then(|| line.rsplit_once_str("\t"))?
}

/// From `@@ -3,7 +4,8 @@ context`: the lengths, and `@@ +4 context`.
fn hunk_header(line: &[u8]) -> Option<(Vec<u64>, Vec<u8>)> {
    let fence = &line[..line.iter().take_while(|&&byte| byte == b'@').count()];
    let (ranges, context) =
        (fence.len() >= 2).then(|| line[fence.len()..].split_once_str(fence))??;
    let mut lengths = Vec::new();
    let mut new_start = "";
    for range in ranges.to_str().ok()?.split_whitespace() {
        let (start, length) = range.split_once(',').unwrap_or((range, "1"));
        start.strip_prefix(['-', '+'])?.parse::<u64>().ok()?;
        lengths.push(length.parse().ok()?);
        new_start = start;
    }
    let text = [fence, b" ", new_start.as_bytes(), context].concat();
    (lengths.len() == fence.len()).then_some((lengths, text))
}
