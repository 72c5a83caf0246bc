//! Folds across the lines of a text that is shown whole: a block that it has printed before, and a
//! start that neighbours share. They are made last, so that no cut can take what one refers to.

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::engine::record::Record;

/// A fold is harder to read than the lines, so it must save about two of them.
const MIN_SAVED: usize = 120;
const MIN_LINES: usize = 3;
const MIN_START: usize = 20;
/// A bound on the work for each line.
const MAX_NEIGHBOURS: usize = 200;

struct Line<'a> {
    text: &'a [u8],
    may_fold: bool,
    /// A diagnostic keeps its file's name in one piece, since the reader goes there next.
    is_finding: bool,
}

/// The text of the records, each line with its newline.
pub(super) fn text(records: &[Box<Record>]) -> Vec<u8> {
    let mut lines = Vec::new();
    for Record { text, role, findings, .. } in records.iter().map(|it| &**it) {
        let (may_fold, is_finding) = (role.may_abridge, !findings.is_empty());
        lines.extend(text.split_str("\n").map(|text| Line { text, may_fold, is_finding }));
    }
    let (mut text, mut firsts, mut at) = (Vec::new(), HashMap::default(), 0);
    let mut write = |line: &[u8]| text.extend(line.iter().chain(b"\n"));
    while let Some(line) = lines.get(at) {
        let first = if line.may_fold { *firsts.entry(line.text).or_insert(at) } else { at };
        if let Some(count) = repeated(&lines[first..at], &lines[at..]) {
            write(line.text);
            write(format!("[and {} more lines, as the first time]", count - 1).as_bytes());
            at += count;
        } else if let Some((count, start)) = shared_start(&lines[at..]) {
            write(&[format!("[{count} lines start with \"").as_bytes(), start, b"\":]"].concat());
            for (line, position) in lines[at..at + count].iter().zip(at..) {
                firsts.entry(line.text).or_insert(position);
                write(&line.text[start.len()..]);
            }
            at += count;
        } else {
            write(line.text);
            at += 1;
        }
    }
    text
}

/// How many of the next lines are as the `earlier` ones. A block that starts indented is left,
/// since it is most likely source text.
fn repeated(earlier: &[Line], next: &[Line]) -> Option<usize> {
    let is_same = |(old, new): &(&Line, &Line)| new.may_fold && old.text == new.text;
    let count = earlier.iter().zip(next).take_while(is_same).count();
    let count = next[..count].iter().rposition(|line| !line.text.is_empty())? + 1;
    let saved: usize = next[1..count].iter().map(|line| line.text.len() + 1).sum();
    let is_outermost = next[0].text.first().is_some_and(|byte| !byte.is_ascii_whitespace());
    (is_outermost && count >= MIN_LINES && saved >= MIN_SAVED).then_some(count)
}

/// The start of the next lines that saves the most, and how many have it. It ends between the parts
/// of a path, a URL or a row, and holds nothing that looks like code.
fn shared_start<'a>(lines: &[Line<'a>]) -> Option<(usize, &'a [u8])> {
    let mut start = lines[0].text;
    start = &start[..start.find_byteset("\"'`=;{").unwrap_or(start.len())];
    let mut best = None;
    let mut most = MIN_SAVED;
    let neighbours = lines.iter().take(MAX_NEIGHBOURS);
    for (line, count) in neighbours.take_while(|line| line.may_fold).zip(1..) {
        let common = start.iter().zip(line.text).take_while(|(one, other)| one == other).count();
        // Each line keeps something of its own.
        let common = common.min(line.text.len().saturating_sub(1));
        let shared = &start[..common];
        let end = if line.is_finding { shared.find(":") } else { shared.rfind_byteset("/:(\t") };
        start = &start[..end.map_or(0, |end| end + 1)];
        let is_indented = start.starts_with(b"  ") || start.starts_with(b"\t");
        if start.len() < MIN_START || is_indented || start.find_byteset("/\t").is_none() {
            break;
        }
        if count >= MIN_LINES && (count - 1) * start.len() >= most {
            (most, best) = ((count - 1) * start.len(), Some((count, start)));
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use crate::engine::tests::{replay, setup};

    fn compact(input: &str) -> String {
        replay(&setup("./run.sh"), input, Some(0)).to_string()
    }

    #[test]
    fn a_block_is_folded_only_as_far_as_it_repeats() {
        let steps: String = (1..7).map(|n| format!("  applied migration number {n}\n")).collect();
        assert_eq!(
            compact(&format!("opening\n{steps}ready\nopening\n{steps}locked\n")),
            format!(
                "opening\n{steps}ready\nopening\n[and 6 more lines, as the first time]\nlocked\n"
            )
        );
        let source = format!("def a():\n{steps}def b():\n{steps}");
        assert_eq!(compact(&source), source);
    }

    #[test]
    fn diagnostics_share_only_a_whole_file_name() {
        let error =
            |file, n| format!("packages/shop/src/checkout/{file}.ts({n},1): error TS{n}: No.\n");
        let compact = |input: String| replay(&setup("tsc"), input, Some(1)).to_string();
        let one_file = compact((1..6).map(|n| error(0, n)).collect());
        assert!(
            one_file
                .starts_with("[5 lines start with \"packages/shop/src/checkout/0.ts:\":]\n1:1: ")
        );
        assert!(compact((1..6).map(|n| error(n, n)).collect()).starts_with("packages/"));
    }

    #[test]
    fn a_shared_start_is_written_once_unless_it_may_be_code() {
        let start = "https://files.example.com/releases/stable/";
        let lines = |before: &str| (1..6).map(|n| format!("{before}v{n}\n")).collect::<String>();
        assert_eq!(
            compact(&(lines(start) + "done\n")),
            format!("[5 lines start with \"{start}\":]\n{}done\n", lines(""))
        );
        for code in [format!("    {start}"), format!("url = {start}")] {
            assert_eq!(compact(&lines(&code)), lines(&code));
        }
    }
}
