use std::path::Path;

use proptest::prelude::*;

use super::*;
use crate::catalog::Catalog;
use crate::catalog::case::Case;
use crate::screen::columns;

/// A recorded case, as a terminal shows it.
fn shown(name: &str, columns: usize, in_colour: bool) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/cases/views/{name}.toml"));
    let (case, catalog) = (Case::read(&path).unwrap(), Catalog::default());
    let view = case.plan(&catalog).unwrap().view.unwrap();
    let mut originals = Originals::default();
    for line in case.input.as_bytes().lines() {
        originals.add(line);
    }
    let display = Display { columns, in_colour };
    String::from_utf8(render(case.output.as_bytes(), &view, &mut originals, display)).unwrap()
}

#[track_caller]
fn assert_has(shown: &str, parts: &[&str]) {
    for part in parts {
        assert!(shown.contains(part), "no {part:?} in\n{shown}");
    }
}

#[test]
fn a_list_wraps_in_its_column_between_names() {
    assert_has(
        &shown("git-status", 60, false),
        &[
            "\nstaged     renamed   old.txt -> new.txt\n",
            "\nunstaged   modified  src/module_alpha.py  src/module_beta.py\n",
            "\n                     src/module_delta.py\n",
            "\nuntracked            big.tar  docs/  hard.tar  my notes.md\n",
        ],
    );
}

#[test]
fn a_name_that_is_listed_twice_has_each_of_its_colours() {
    let shown = shown("git-status", 80, true);
    let (staged, unstaged) = shown.split_once("unstaged").unwrap();
    assert_has(staged, &["\x1b[32msrc/module_alpha.py"]);
    assert_has(unstaged, &["\x1b[31msrc/module_alpha.py"]);
}

#[test]
fn a_shared_column_moves_to_the_caption_and_any_other_stays() {
    assert_has(
        &shown("ls-long", 80, false),
        &[
            ", owner root, group root\n",
            "\n-rw-r--r--  2  123456  Dec ",
            "\n-rwxr-xr-x          2  ",
        ],
    );
    assert_has(&shown("ls-long-mixed", 80, false), &[", owner root\n", "\ndrwxrwsr-x  mail  "]);
}

#[test]
fn a_failure_is_coloured_and_wrapped() {
    assert_has(
        &shown("pytest", 80, true),
        &["\x1b[31mFAILED", "\x1b[32m+ tea and jam", "\x1b[32m2 passed", "\x1b[2m["],
    );
    assert_has(&shown("pytest", 60, false), &["has no shelf that is\n    labelled bravo"]);
}

#[test]
fn at_any_width_no_word_is_lost_or_broken_and_colour_changes_no_text() {
    for name in ["git-status", "git-status-rebase", "ls-long", "pytest"] {
        let whole = shown(name, usize::MAX, false);
        for width in [1, 9, 30, 47, 80] {
            let narrow = shown(name, width, false);
            assert!(narrow.split_whitespace().eq(whole.split_whitespace()), "{name}: {narrow}");
            let coloured = shown(name, width, true);
            assert_eq!(anstream::adapter::strip_str(&coloured).to_string(), narrow);
        }
    }
}

#[test]
fn a_colour_that_is_left_on_reaches_the_next_line() {
    let mut originals = Originals::default();
    for line in ["\x1b[31mone", "two\x1b[0m", "three"] {
        originals.add(line.as_bytes());
    }
    let display = Display { columns: 80, in_colour: true };
    let shown = render(b"two\nthree\n", &View::default(), &mut originals, display);
    assert_eq!(shown.as_bstr(), "\x1b[31mtwo\x1b[0m\nthree\n");
}

proptest! {
    #[test]
    fn a_wrapped_row_fits_unless_it_is_one_word(
        words in prop::collection::vec("[a-z日é]{1,12} {1,2}", 1..20),
        width in 10..60usize,
    ) {
        let view: View = toml::from_str("paint = [{ re = '' }]").unwrap();
        let (text, display) = (words.concat(), Display { columns: width, in_colour: false });
        let shown = render(text.as_bytes(), &view, &mut Originals::default(), display);
        let shown = String::from_utf8(shown).unwrap();
        prop_assert!(shown.split_whitespace().eq(text.split_whitespace()));
        for row in shown.lines() {
            prop_assert!(columns(row.as_bytes()) <= width || !row.trim().contains(' '), "{shown}");
        }
    }
}
