//! Failing tests and diagnostics, told by their causes.

use super::*;

/// A run of pytest in which each test fails with the error and at the place that `failure` gives.
fn pytest(count: usize, failure: impl Fn(usize) -> (String, String)) -> Vec<String> {
    let (mut report, mut list) = (vec!["=== FAILURES ===".to_owned()], Vec::new());
    for number in 0..count {
        let ((place, error), name) = (failure(number), word(number));
        let file = format!("tests/test_{}.py", word(number % 7));
        let frames: String =
            (0..6).map(|depth| format!("lib/step.py:{depth}: in go\n    go()\n")).collect();
        report.push(format!(
            "___ test_{name} ___\n{file}:{number}: in test_{name}\n    pay()\n{frames}{place}: in get\n    get()\nE   {error}"
        ));
        list.push(format!("FAILED {file}::test_{name} - {error}"));
    }
    let list = lines("=== short test summary info ===").chain(list);
    report.into_iter().chain(list).chain([format!("{count} failed in 1.00s")]).collect()
}

/// The numbers that follow or precede `words` in the output.
fn counts(output: &str, pattern: &str) -> Vec<usize> {
    let pattern = regex::Regex::new(pattern).unwrap();
    pattern.captures_iter(output).map(|found| found[1].parse().unwrap()).collect()
}

#[test]
fn each_cause_has_one_example_and_the_counts_add_up_however_long_the_run() {
    for total in [60, 3000] {
        let output = failed(
            "pytest",
            pytest(total, |number| match number {
                40 => ("lib/tax.py:9".into(), "AttributeError: no pk".into()),
                _ => ("lib/managers.py:502".into(), format!("KeyError: '{}'", word(number))),
            }),
        );
        let common = "FAILED tests/test_m.py::test_m\n tests/test_m.py:0 in test_m: pay()\n ...\n \
            lib/step.py:5 in go: go()\n lib/managers.py:502 in get: get()\nE KeyError: 'm'\n";
        assert!(output.contains(common), "{output}");
        assert!(
            output.contains("::test_qm\n") && output.contains("lib/tax.py:9 in get"),
            "{output}"
        );
        assert_eq!(counts(&output, r"\[(\d+) like this"), [total - 1], "{output}");
        let by_file = counts(&output, r"test_\w\.py (\d+)");
        assert_eq!((by_file.len(), by_file.iter().sum()), (7, total), "{output}");
        assert!(output.len() < 1000, "{output}");
    }
}

#[test]
fn causes_are_taken_by_how_different_they_are_and_the_rest_is_counted() {
    let output = failed(
        "pytest",
        pytest(200, |number| match number {
            150 => ("tests/test_a.py:1".into(), "OSError: the disk is gone".into()),
            _ => (
                "tests/test_a.py:1".into(),
                format!("AssertionError: assert total == '{}'", word(number)),
            ),
        })
        .into_iter()
        .map(|text| text.replace("lib/", "tests/")),
    );
    assert!(output.contains("get()\nE OSError: the disk is gone\n"), "{output}");
    let shown = output.matches("FAILED ").count();
    assert_eq!(counts(&output, r"\[(\d+) more failed"), [200 - shown], "{output}");
    assert!(shown > 4 && output.len() < 2500, "{output}");
}

#[test]
fn a_new_place_in_the_source_outranks_new_words() {
    let run = pytest(200, |number| match number {
        150 => ("src/tax.py:9".into(), "mError: m".into()),
        _ => ("tests/test_a.py:1".into(), format!("{0}Error: {0}", word(number))),
    });
    let output = failed("pytest", run.into_iter().map(|text| text.replace("lib/", "tests/")));
    assert!(output.contains("src/tax.py:9 in get"), "{output}");
}

#[test]
fn the_legend_of_a_diff_is_no_part_of_a_message() {
    let failure = |number| {
        let name = word(number);
        format!(
            "not ok {number} {name}\n  ---\n  Error: unequal\n  - Expected - 1\n  + Received + 1\n  - {name}\n  + 0\n  ..."
        )
    };
    let output = failed("qunit", (0..200).map(failure));
    assert!(output.contains("; + 0\n") && !output.contains("; + Received"), "{output}");
}

#[test]
fn what_a_test_printed_is_no_part_of_its_message() {
    let failure = |n: usize| {
        let error = format!("E   {}Error: {}", word(n), word(n * 77));
        let printed = format!("--- Captured stdout call ---\n{}", "noise ".repeat(90));
        format!("{0} test_{n} {0}\n{error}\n{printed}", "_".repeat(30))
    };
    let output = failed("pytest", (0..30).map(failure));
    assert!(output.contains("FAILED test_") && !output.contains("; stdout call"), "{output}");
}

#[test]
fn a_bare_assertion_is_the_message_and_what_explains_it_is_not() {
    let error =
        |name| format!("assert 1 == 0\nE    +  where 1 = {name}()\nE    +  and   0 = len([])");
    let run = pytest(40, |it| ("tests/test_a.py:1".into(), error(word(it))));
    let output = failed("pytest", run.into_iter().map(|text| text.replace("lib/", "tests/")));
    assert!(output.contains(" - assert 1 == 0; +  where 1 = "), "{output}");
    assert!(!output.contains(" - +"), "{output}");
}

#[test]
fn a_frame_within_a_message_goes_or_stays_with_its_source_line() {
    let frame = |it| format!("E     File \"app/{it}.py\", line 1, in go\nE       step{it}()\n");
    let error = format!("RuntimeError: it died:\n{}E   Bye", String::from_iter((0..9).map(frame)));
    let output = failed("pytest", pytest(40, |_| ("lib/a.py:1".into(), error.clone())));
    assert!(
        output.contains("\nE   File \"app/8.py\", line 1, in go\nE     step8()\nE Bye"),
        "{output}"
    );
    assert!(!output.contains("step2()"), "{output}");
}

/// A test of `go test` that fails so many checks.
fn go_failure(name: &str, checks: usize) -> String {
    let check = |it| format!("\n    a_test.go:{it}: {name}({it}):\n        got  1\n        want 2");
    format!("--- FAIL: Test{name} (0.00s){}", String::from_iter((0..checks).map(check)))
}

#[test]
fn a_causes_one_line_has_the_values_under_its_message() {
    let output = failed("go test", (0..200).map(|number| go_failure(&word(number), 20)));
    assert!(output.contains("(0):; got  1; want 2 at a_test.go:"), "{output}");
}

#[test]
fn the_rest_of_a_huge_failure_is_no_log_but_for_its_error() {
    let end = lines("panic: it broke\nFAIL\tshop\t0.01s");
    let output = failed("go test", [go_failure("Pay", 2000)].into_iter().chain(end));
    assert!(output.contains("FAIL: TestPay\n") && output.contains("panic: it broke"), "{output}");
    assert!(!output.contains("Pay(1999)") && !output.contains("alike]"), "{output}");
}

#[test]
fn many_diagnostics_leave_room_for_the_error_that_ended_the_run() {
    let errors = (0..900).map(|n| format!("src/{0}.c:7:1: error: {0} {1}", word(n), word(n * 7)));
    let input = errors.chain(chatter(9)).chain(lines("error: could not flush the journal"));
    let output = ended(&Setup { budget: 1500, ..setup("./ci.sh") }, input, Some(1));
    assert!(output.contains("error: could not flush the journal\n"), "{output}");
}

#[test]
fn a_few_failures_are_shown_whole() {
    let output = failed("pytest", pytest(5, |it| (format!("lib/a.py:{it}"), "KeyError: 1".into())));
    assert_eq!(output.matches("lib/step.py").count(), 30, "{output}");
}

#[test]
fn a_chain_is_grouped_by_its_first_cause_and_titles_that_share_an_error_each_count() {
    let failure = |number: usize| {
        let frames = " ❯ read src/read.ts:1:1\n".repeat(9);
        format!(
            " FAIL  a.test.ts > {number} a\n FAIL  a.test.ts > {number} b\nLoadError: no {}\n ❯ wrap src/errors.ts:9:3\n{frames}\
             Caused by: SyntaxError: bad quote\n ❯ unquote src/strings.ts:7{}:9\n{frames}",
            word(number),
            number % 2,
        )
    };
    let output = failed("vitest", (0..40).map(failure));
    assert_eq!(counts(&output, r"\[(\d+) like this"), [40, 40], "{output}");
    assert_eq!(
        counts(&output, r"bad quote\n ❯ unquote src/strings.ts:(\d+)"),
        [70, 71],
        "{output}"
    );
}

#[test]
fn diagnostics_past_the_budget_have_an_example_of_each_kind_and_every_file() {
    let problem = |number: usize| match number {
        300 => "src/m.py:7: error: Missing return statement  [return]".into(),
        _ => format!(
            "src/{}.py:{number}: error: Name \"{}\" is not defined  [name-defined]",
            word(number % 9),
            word(number)
        ),
    };
    let output = failed("mypy", (0..500).map(problem));
    assert!(output.contains("src/m.py:7: error: Missing return") && output.len() < 800, "{output}");
    assert_eq!(counts(&output, r"\[(\d+) like this"), [499], "{output}");
    assert_eq!(counts(&output, r"\.py (\d+)").iter().sum::<usize>(), 500, "{output}");
}
