//! What the targets in `fuzz/` check. Each takes any bytes, and panics only on a fault.

use std::rc::Rc;
use std::time::Duration;

use crate::catalog::Catalog;
use crate::caveman::request::Request;
use crate::engine::{self, Compactor, Pause, Setup, Tally};
use crate::host;
use crate::host::agents::claude::script;
use crate::language::{Io, Library, Source};
use crate::rewrite::insertions;
use crate::run::Split;
use crate::screen::{Mode, Screen};

/// The lines do not depend on how the bytes are split, and no escape is left in them.
pub fn screen(bytes: &[u8]) {
    let render = |size: usize| {
        let mut screen = Screen::new(Mode::WideTerminal);
        bytes.chunks(size).for_each(|chunk| screen.feed(chunk));
        screen.finish();
        screen.lines().map(|line| line.text).collect::<Vec<_>>()
    };
    let lines = render(usize::MAX);
    assert_eq!(render(1 + bytes.len() % 7), lines);
    assert!(!lines.concat().contains(&0x1b));
}

/// The bytes are a filter file, then a NUL and some output. A filter that passes its check runs.
pub fn loader(bytes: &[u8]) {
    let (text, output) = split(bytes);
    let Ok(source) = Source::custom("fuzzed.toml".into(), text) else { return };
    let library = Library::new(vec![source]);
    if engine::check(&library.custom[0], &library).is_ok() {
        compact(Setup { library: Rc::new(library), filter: "fuzzed".into(), ..setup("") }, output);
    }
}

/// The bytes are a command, then a NUL and its output.
pub fn stages(bytes: &[u8]) {
    let (command, output) = split(bytes);
    // A small budget brings the code past it within reach.
    let budget = if output.len() % 2 == 0 { 300 } else { 8000 };
    compact(Setup { budget, ..setup(&command) }, output);
}

/// Each insertion stands right before the name of its command.
pub fn rewriter(bytes: &[u8]) {
    let Ok(line) = str::from_utf8(bytes) else { return };
    let insertions = insertions(line, &Catalog::default(), "tokcut");
    assert!(insertions.is_sorted_by(|first, second| first.offset < second.offset));
    for insertion in insertions {
        assert!(line[insertion.offset..].starts_with(&insertion.typed_name));
    }
}

/// The bytes are a shell line, then a NUL and its output. The parts leave nothing out.
pub fn splitter(bytes: &[u8]) {
    let ((line, output), catalog) = (split(bytes), Catalog::default());
    let Some(commands) = Split::of_line(&catalog, &line) else { return };
    let mut end = 0;
    for part in commands.parts(output, Some(1)) {
        assert_eq!(part.bytes.start, end);
        end = part.bytes.end;
    }
    assert_eq!(end, output.len());
}

/// A prompt, or the script that Claude Code gives its shell.
pub fn hook(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    Request::find(&text);
    let setup = host::Installation { binary: "/bin/tokcut".into(), aliases: true, caveman: true };
    let rewrite = |line: &str, program: &str| insertions(line, &Catalog::default(), program);
    script::wrapping(&format!("{}\n{text}", script::loader(&setup)), &setup, &rewrite, Vec::new);
}

fn split(bytes: &[u8]) -> (String, &[u8]) {
    let (text, rest) = bytes.split_at(memchr::memchr(0, bytes).unwrap_or(bytes.len()));
    (String::from_utf8_lossy(text).into(), rest.get(1..).unwrap_or_default())
}

fn setup(command: &str) -> Setup {
    let catalog = Catalog::default();
    let words: Vec<String> = command.split(' ').map(String::from).collect();
    catalog.setup(&catalog.choose(&words), Io::Pipe, "/project".into())
}

/// A form feed after a line stands for a pause. What is printed is never longer than the text,
/// and any cut is announced.
fn compact(setup: Setup, output: &[u8]) {
    const PAUSES: [Pause; 6] = [
        Pause::Busy,
        Pause::Quiet,
        Pause::LongQuiet,
        Pause::Stalled,
        Pause::Idle,
        Pause::Signalled,
    ];
    let budget = setup.budget;
    let mut compactor = Compactor::new(setup).expect("the filter was checked");
    for part in output.split_inclusive(|&byte| byte == 0x0c) {
        compactor.feed(part.strip_suffix(b"\x0c").unwrap_or(part));
        if part.ends_with(b"\n\x0c") {
            compactor.release(PAUSES[part.len() % PAUSES.len()], Duration::ZERO, &mut "RECALL");
        }
    }
    compactor.finish([None, Some(0), Some(1), Some(137)][output.len() / 2 % 4], &mut "RECALL");
    let Tally { printed, baseline, cut, .. } = compactor.into_tally();
    let redraws = output.contains(&0x1b);
    assert!(printed.bytes <= baseline.bytes || redraws, "{printed:?} from {baseline:?}");
    assert!(printed.bytes <= budget || output.contains(&0x0c), "{printed:?}");
    let is_marked = bstr::ByteSlice::contains_str(&printed.start[..], " cut: RECALL]\n");
    assert!(cut.is_empty() || is_marked || printed.bytes > printed.start.len(), "{printed:?}");
}

#[cfg(test)]
mod tests {
    use std::path::Path;
    use std::{fs, panic};

    /// `fuzz/seeds/TARGET/` holds a first corpus, and every input that once showed a fault.
    #[test]
    fn the_seeds_show_no_fault() {
        let targets = [
            ("screen", super::screen as fn(&[u8])),
            ("loader", super::loader),
            ("stages", super::stages),
            ("rewriter", super::rewriter),
            ("splitter", super::splitter),
            ("hook", super::hook),
        ];
        for (name, target) in targets {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name);
            for seed in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
                let bytes = fs::read(&seed).unwrap();
                assert!(panic::catch_unwind(|| target(&bytes)).is_ok(), "{}", seed.display());
            }
        }
    }
}
