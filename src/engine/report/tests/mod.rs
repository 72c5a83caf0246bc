//! Logs, listings and diffs past their budget.

mod causes;

use bstr::ByteSlice;

use crate::engine::Setup;
use crate::engine::tests::{replay, setup};

fn compact(command: &str, lines: impl IntoIterator<Item = String>) -> String {
    ended(&setup(command), lines, None)
}

fn failed(command: &str, lines: impl IntoIterator<Item = String>) -> String {
    ended(&setup(command), lines, Some(1))
}

/// Also checks that the budget holds.
fn ended(setup: &Setup, lines: impl IntoIterator<Item = String>, status: Option<i32>) -> String {
    let input: String = lines.into_iter().map(|line| line + "\n").collect();
    let output = replay(setup, input, status);
    assert!(output.len() <= setup.budget, "{} bytes: {output}", output.len());
    output.to_str_lossy().into()
}

/// Distinct lines that say nothing of note.
fn chatter(count: usize) -> impl Iterator<Item = String> + Clone {
    (0..count).map(|number| format!("rendered the page on {} and its index", word(number)))
}

fn lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().map(String::from)
}

/// A word of letters only, different for each number.
fn word(number: usize) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'm')).collect()
}

#[test]
fn lines_that_differ_in_numbers_stay_while_they_fit() {
    let lines = || (0..300).map(|epoch| format!("epoch {epoch} loss 0.{epoch}"));
    assert_eq!(compact("train", lines()), lines().map(|line| line + "\n").collect::<String>());
}

#[test]
fn past_the_budget_shapes_fold_and_the_unusual_survives() {
    let line = |number: usize| match number {
        700 => "pool resized 50 -> 5".into(),
        900 => {
            "Traceback (most recent call last):\n  File \"a.py\", line 4\n    pay()\nKeyError: 'id'"
                .into()
        }
        1200 => "GET /cart 503 9ms".into(),
        _ => format!("GET /cart 200 {}ms", number + 1),
    };
    let output = compact("serve", (0..2000).map(line));
    for part in [
        "GET /cart 200 1ms [1997 alike]\n...\npool resized 50 -> 5\n...\n",
        "Traceback (most recent call last):\n  File \"a.py\", line 4\n    pay()\nKeyError: 'id'\n",
        "...\nGET /cart 503 9ms\n...\n",
    ] {
        assert!(output.contains(part) && output.len() < 500, "{output}");
    }
}

#[test]
fn lines_that_differ_in_a_name_are_routine_too() {
    let downloads =
        || (0..900).map(|number| format!("Downloading lib-{} from the mirror", word(number)));
    let output = failed("ci", downloads().chain(lines("error: no space left on device")));
    assert!(output.contains("error: no space") && output.len() < 400, "{output}");
    let output = ended(&setup("ci"), downloads(), Some(0));
    assert!(output.contains(" [900 alike]\n") && output.len() < 400, "{output}");
}

#[test]
fn each_of_a_few_values_has_a_sample_and_a_count() {
    let version = |number: usize| if number % 40 == 20 { "2.3.9" } else { "2.4.1" };
    let output =
        compact("hosts", (0..600).map(|it| format!("host web-{it} version {}", version(it))));
    assert!(
        output.contains("2.3.9 [15 alike]\n") && output.contains("2.4.1 [585 alike]\n"),
        "{output}"
    );
}

#[test]
fn what_cannot_be_recalled_fills_the_room() {
    let output =
        ended(&Setup { may_cut: false, ..setup("ci") }, (0..9000).map(|it| it.to_string()), None);
    assert!(output.len() > 6000, "{output}");
}

#[test]
fn a_long_listing_keeps_its_largest_items_and_its_end() {
    let size = |number: usize| if number == 2000 { "2.9G" } else { "4.0K" };
    let output = compact("du -h", (0..4000).map(|it| format!("{}\t./{}/src", size(it), word(it))));
    assert!(output.contains("2.9G ") && output.contains(&word(3999)), "{output}");
}

#[test]
fn floods_of_distinct_lines_and_of_warnings_hide_no_error_or_one_off() {
    let line = |number: usize| match number {
        20_000 => "error: disk full".into(),
        21_000 => "switched to the spare volume".into(),
        _ if number % 2 == 1 => format!("warning: {} is old", word(number)),
        _ => format!("building {}", word(number)),
    };
    let output = compact("build", (0..30_000).map(line));
    assert!(output.contains("error: disk full\n") && output.contains("spare volume\n"), "{output}");
    assert!(output.len() <= 8000, "{} bytes", output.len());
}

#[test]
fn every_file_past_the_budget_is_named_with_its_count() {
    let hit = |number: usize| {
        format!("src/f{}.rs:{}:{}", number / 3, number % 3 + 1, "match ".repeat(9) + &word(number))
    };
    let output = compact("grep -rn match", (0..2700).map(hit));
    assert!(output.starts_with("src/f0.rs:\n1:match "));
    assert!((0..900).all(|file| output.contains(&format!("f{file}.rs"))));
    assert!(output.contains(", f899.rs 3\n") && output.len() <= 24_000, "{} bytes", output.len());
}

#[test]
fn too_many_files_to_name_are_counted_by_folder() {
    let hit = |number: usize| format!("pkg{}/lib/f{number}.rs:1:match", number / 5000);
    assert!(compact("grep -rn match", (0..20_000).map(hit)).contains("pkg3/lib/ 5000\n"));
}

#[test]
fn one_huge_line_is_clipped_and_announced() {
    let output = compact("dump", ["x".repeat(100_000), "after".into()]);
    assert!(
        output.ends_with("xx\nafter\n[98020 bytes cut: tokcut raw 7f3]\n")
            && output.matches('x').count() == 100_000 - 98_020,
        "{output}"
    );
}

#[test]
fn a_failure_far_from_the_end_comes_with_its_explanation() {
    for failure in [
        "Failure:\nTaxTest#test_rounding [test/tax_test.rb:9]:\nExpected: 13\n  Actual: 12\n",
        "  1) Cart rounds half up:\n\n      AssertionError: expected 12 to equal 13\n      + expected - actual\n",
        "lib/tax.ml:4:2: this expression has type int\nbut a float was wanted\nmake: *** [all] Error 2\n",
    ] {
        let output = failed("ci", chatter(900).chain(lines(failure)).chain(chatter(900)));
        assert!(failure.lines().all(|line| output.contains(line)), "{output}");
    }
}

#[test]
fn an_unknown_runners_explanations_are_whole_and_come_once() {
    let failure = |number: usize| {
        let message = if number == 30 { "Expected 7 to be 8." } else { "Cart is not open." };
        format!(
            "{number}) cart {}\n  Message:\n    {message}\n  Stack:\n    in setup\n",
            word(number)
        )
    };
    let output = failed("specs", (1..200).map(failure));
    assert!(output.contains(&failure(1)) && output.contains(&failure(30)), "{output}");
    assert_eq!(output.matches("Message:").count(), 2, "{output}");
}

#[test]
fn lines_that_are_all_shown_get_no_count() {
    let errors = (0..20).map(|number| format!("error: {} is gone", word(number)));
    let output = failed("ci", chatter(400).chain(errors));
    assert!(output.contains("error: m is gone\nerror: n is gone\n"), "{output}");
}

#[test]
fn a_long_trace_keeps_its_innermost_frame_of_the_project() {
    let frame = |path: String| format!("  File \"{path}\", line 3, in run\n    step()");
    let own = (0..90).map(|depth| frame(format!("/app/{}.py", word(depth))));
    let library = (0..9).map(|depth| frame(format!("/usr/lib/python3.11/{}.py", word(depth))));
    let trace = lines("Traceback (most recent call last):").chain(own).chain(library);
    let output = failed("ci", trace.chain(lines("KeyError: 'id'")).chain(chatter(900)));
    assert!(
        output.contains(&format!("{}.py", word(89))) && output.contains("KeyError"),
        "{output}"
    );
}

#[test]
fn passing_tests_that_speak_of_failure_take_no_room() {
    let passing = |number| format!("  ✓ fails with an error on {}", word(number));
    let failure = "  ✗ rounds half up\n      expected 13, got 12";
    let output =
        failed("ci", (0..900).map(passing).chain(lines(failure)).chain((0..900).map(passing)));
    assert!(output.contains("expected 13, got 12") && output.matches('✓').count() < 60, "{output}");
}

#[test]
fn the_end_of_a_failing_step_outweighs_the_clean_up_after_it() {
    for end in
        ["##[error]Process completed with exit code 1.", "The command \"make\" exited with 2."]
    {
        let step = (0..300).map(|number| format!("the {} file is out of date", word(number)));
        let log = chatter(300).chain(step).chain(lines(end)).chain(chatter(3000));
        let output =
            failed("./ci.sh", log.map(|line| format!("2025-03-04T10:20:30.1234567Z {line}")));
        assert!(
            output.contains(&format!("{} file is out of date\n{end}", word(299)))
                && !output.contains(&word(2999)),
            "{output}"
        );
    }
}

#[test]
fn a_kept_line_brings_its_heading() {
    let file = |number| {
        let rows = (0..20).map(move |row| match (number, row) {
            (70, 9) => "    9: error: no such unit".into(),
            _ => format!("    {row}: checked {}", word(number * 20 + row)),
        });
        lines("").chain([format!("in {}.conf", word(number))]).chain(rows)
    };
    let output = failed("ci", (0..200).flat_map(file));
    let above = output.split("no such unit").next().unwrap().rsplit("\nin ").next().unwrap();
    assert!(above.starts_with(&word(70)), "{output}");
}

#[test]
fn a_number_far_from_its_like_lines_is_kept() {
    let time = |number: usize| if number == 170 { 9000 } else { 20 + number % 5 };
    let line = |number| format!("10:20:{:02} export {number} took {}ms", number % 60, time(number));
    let output = compact("cat app.log", (0..900).map(line));
    assert!(output.contains("9000ms"), "{output}");
    assert!(output.lines().count() < 30, "{output}");
}

#[test]
fn in_a_long_diff_deleted_files_give_way_and_every_other_has_a_share() {
    let file = |name: &str, note: &str, range: &str, sign: char| {
        let header = format!("diff --git a/{name} b/{name}\n{note}@@ {range} @@");
        [header]
            .into_iter()
            .chain((0..3000).map(|number| format!("{sign}{name} {}", word(number))))
            .collect::<Vec<_>>()
    };
    let gone = file("old", "deleted file mode 100644\n", "-1,3000 +0,0", '-');
    let new = ["one", "two", "three"].map(|name| file(name, "", "-0,0 +1,3000", '+'));
    let output = compact("git diff", gone.into_iter().chain(new.concat()));
    assert!(
        ["+one ", "+two ", "+three "].iter().all(|line| output.matches(line).count() > 500),
        "{output}"
    );
    assert!(output.starts_with("diff old (deleted file)\n") && output.matches("-old ").count() < 9);
}

#[test]
fn any_budget_and_any_limit_on_lines_holds() {
    let errors = (0..400).map(|number| format!("error: {} is broken", word(number)));
    let hits = (0..4000).map(|number| format!("src/{}/a.rs:1:hit", word(number)));
    for budget in [150, 400, 1000, 3000] {
        let output = ended(
            &Setup { budget, ..setup("ci") },
            errors.clone().chain(lines("the end")),
            Some(1),
        );
        assert!(output.contains("the end\n"), "{output}");
        ended(&Setup { budget, ..setup("grep -rn hit") }, hits.clone(), None);
    }
    let output = ended(&Setup { max_lines: 2000, ..setup("jq -r .") }, (0..4000).map(word), None);
    assert!((1000..2000).contains(&output.lines().count()));
}

#[test]
fn a_line_that_is_too_long_keeps_both_ends() {
    let output = failed("build", [format!("cc {}: out of shards", "-Ilib ".repeat(30_000))]);
    assert!(output.starts_with("cc -Ilib ") && output.contains(" : out of shards\n"), "{output}");
}

#[test]
fn a_commit_too_large_to_show_gives_its_message_and_its_files_first() {
    let file = |number: usize| {
        let count = if number == 30 { 2 } else { 200 };
        let header = format!("diff --git a/src/f{number} b/src/f{number}\n@@ -0,0 +1,{count} @@");
        [header].into_iter().chain(chatter(count).map(|line| format!("+{line}")))
    };
    let message = format!("commit {}\nAuthor: Dev\n\n    Split it\n\n    Why.\n", "a".repeat(40));
    let output = compact("git show", [message].into_iter().chain((0..40).flat_map(file)));
    let start = " Split it\n Why.\n[files, with their lines of diff:]\n src/: f0 202, f1 202, ";
    assert!(output.contains(start) && output.contains("f39 202\n"), "{output}");
    assert!(output.contains("diff src/f30\n@@ +1\n+") && output.len() < 1000, "{output}");
}
