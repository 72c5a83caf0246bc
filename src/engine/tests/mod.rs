//! The engine's promises, checked for every built-in filter on every recorded case.
//!
//! The random tests are seeded. `PROPTEST_CASES=50 cargo test --lib engine::tests` tries more.

mod catalog;
mod fates;
mod lookalikes;
mod patterns;
mod pauses;
mod values;

use std::path::Path;
use std::rc::Rc;
use std::sync::LazyLock;
use std::time::Duration;

use bstr::{BString, ByteSlice};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};

use super::account::explain::Trace;
use super::account::{explain, marker};
use super::pipeline::Pipeline;
use super::record::Record;
use super::stage::{RunState, Sink, Stage};
use super::*;
use crate::catalog::Catalog;
use crate::catalog::case::Case;
use crate::language::library::Origin;
use crate::language::{GENERIC, Io, Library, Purpose, Source, load, typos};
use crate::text::{pattern, shape};

const RECALL: &str = "tokcut raw 7f3";

impl Compactor {
    /// Compacts a whole output, as if it had come without a pause.
    pub(crate) fn replay(mut self, bytes: &[u8]) -> (Vec<u8>, Tally) {
        self.feed(bytes);
        self.finish(None, &mut { RECALL });
        (self.take_ready(), self.into_tally())
    }

    pub(crate) fn panicking_at(line: &'static str) -> Self {
        struct Bomb(&'static str);

        impl Stage for Bomb {
            fn push(&mut self, record: Box<Record>, _: &RunState, out: &mut Sink) {
                assert_ne!(record.text, self.0.as_bytes());
                out.emit(record);
            }
        }

        let mut pipeline = Pipeline::default();
        pipeline.stages.push((Box::new(Bomb(line)), Origin::default()));
        Self::with(pipeline, setup(""))
    }
}

pub(in crate::engine) fn setup(command: &str) -> Setup {
    let catalog = Catalog::default();
    catalog.setup(&catalog.choose(&shlex::split(command).unwrap()), Io::Pipe, Vec::new())
}

/// A setup for a filter with this text.
fn custom(text: &str) -> Setup {
    let source = Source::custom("own.toml".into(), text.into()).unwrap();
    let library = Library::new(vec![source]);
    check(&library.custom[0], &library).unwrap();
    Setup { library: Rc::new(library), filter: "own".into(), ..setup("") }
}

struct Recorded {
    name: &'static str,
    case: &'static Case,
    setup: Setup,
}

impl Recorded {
    /// Reads the files once for all tests. A setup cannot be shared between their threads.
    fn all() -> impl Iterator<Item = Self> {
        static CASES: LazyLock<Vec<(String, Case)>> = LazyLock::new(|| {
            let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
            let name = |path: &Path| path.strip_prefix(&root).unwrap().display().to_string();
            let paths = Case::find(&root).unwrap();
            paths.iter().map(|path| (name(path), Case::read(path).unwrap())).collect()
        });
        let setup = |case: &Case| case.setup(&Catalog::default()).unwrap();
        CASES.iter().map(move |(name, case)| Self { name, setup: setup(case), case })
    }

    /// Its lines as a screen settles them, each with its newline.
    fn lines(&self) -> Vec<Vec<u8>> {
        let mut screen = crate::screen::Screen::new(self.setup.mode);
        screen.feed(self.case.input.as_bytes());
        screen.finish();
        screen.lines().map(|line| [&line.text[..], b"\n"].concat()).collect()
    }
}

/// Tries `test` on each recorded case, with `tries` values that `values` gives for that case.
fn for_every_case<S: Strategy>(
    tries: u32,
    values: impl Fn(&Recorded) -> S,
    test: impl Fn(&Recorded, S::Value) -> TestCaseResult,
) {
    let mut failures = Vec::new();
    for recorded in Recorded::all() {
        let seed = shape::exact(recorded.name.as_bytes());
        let outcome = runner(tries, seed).run(&values(&recorded), |value| test(&recorded, value));
        failures.extend(outcome.err().map(|error| format!("{}: {error}", recorded.name)));
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

fn runner(tries: u32, seed: u64) -> TestRunner {
    let wanted = std::env::var("PROPTEST_CASES").ok().and_then(|cases| cases.parse().ok());
    TestRunner::new(Config {
        cases: wanted.unwrap_or(tries),
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        max_shrink_iters: 40,
        ..Config::default()
    })
}

/// Feeds each part, with its pause after it.
fn run<T: AsRef<[u8]>>(
    setup: &Setup,
    parts: impl IntoIterator<Item = (T, Option<Pause>)>,
    status: Option<i32>,
) -> BString {
    let mut compactor = Compactor::new(setup.clone()).unwrap();
    for (part, pause) in parts {
        compactor.feed(part.as_ref());
        if let Some(pause) = pause {
            compactor.release(pause, Duration::ZERO, &mut { RECALL });
        }
    }
    compactor.finish(status, &mut { RECALL });
    compactor.take_ready().into()
}

pub(in crate::engine) fn replay(
    setup: &Setup,
    input: impl AsRef<[u8]>,
    status: Option<i32>,
) -> BString {
    run(setup, [(input, None)], status)
}

fn trace(setup: &Setup, input: impl AsRef<[u8]>, status: Option<i32>) -> Trace {
    Compactor::new(setup.clone()).unwrap().trace(input.as_ref(), status, &mut { RECALL })
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn has_marker(output: &[u8]) -> bool {
    output.lines().any(|line| marker::recall_in(&line.to_str_lossy()).is_some())
}
