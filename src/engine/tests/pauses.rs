//! Runs that are slow, or that stop short.

use std::cell::Cell;

use regex::bytes::Regex;

use super::*;

fn any_pause() -> impl Strategy<Value = Option<Pause>> {
    use Pause::*;
    prop::option::weighted(
        0.3,
        prop::sample::select(&[Busy, Quiet, LongBusy, LongQuiet, Stalled][..]),
    )
}

#[test]
fn output_does_not_depend_on_how_reads_are_split() {
    for_every_case(
        1,
        |_| 1..200_usize,
        |Recorded { case, setup, .. }, size| {
            let parts = case.input.as_bytes().chunks(size).map(|part| (part, None));
            prop_assert_eq!(
                run(setup, parts, case.status),
                replay(setup, &case.input, case.status)
            );
            Ok(())
        },
    );
}

/// The lines that are neither signs of life nor markers.
fn report_of(output: &[u8]) -> BString {
    let is_own = |line: &&[u8]| {
        line.starts_with(b"[running")
            || marker::recall_in(line.trim_end().to_str_lossy().as_ref()).is_some()
    };
    output.lines_with_terminator().filter(|line| !is_own(line)).flatten().copied().collect()
}

/// Time can change the text in one way: where a sign of life would be longer than what has been
/// saved so far, or a log has only begun, the lines so far are printed as they stand.
#[test]
fn under_any_pauses_a_case_gives_the_same_text_unless_its_start_was_printed_early() {
    let (compared, early) = (Cell::new(0), Cell::new(0));
    let pauses = |recorded: &Recorded| prop::collection::vec(any_pause(), recorded.lines().len());
    for_every_case(2, pauses, |recorded, pauses| {
        let (Recorded { case, setup, .. }, lines) = (recorded, recorded.lines());
        let parts: Vec<_> = lines.iter().zip(pauses).collect();
        let (input, output) = (lines.concat(), run(setup, parts.clone(), case.status));
        prop_assert!(output.len() <= input.len().min(setup.budget), "{output}");
        // Each pause that printed text is taken away, until none does.
        let (mut parts, mut was_early) = (parts, false);
        let mut compactor = Compactor::new(setup.clone()).unwrap();
        for at in 0..parts.len() {
            compactor.feed(parts[at].0);
            parts[at].1.inspect(|&pause| compactor.release(pause, Duration::ZERO, &mut { RECALL }));
            if !report_of(&compactor.take_ready()).is_empty() {
                let so_far = lines[..=at].concat().len();
                prop_assert!(so_far <= setup.budget || setup.budget == usize::MAX);
                (parts[at].1, was_early) = (None, true);
                compactor = Compactor::new(setup.clone()).unwrap();
                parts[..=at].iter_mut().for_each(|part| part.1 = None);
                compactor.feed(&lines[..=at].concat());
            }
        }
        if setup.budget < usize::MAX {
            let (paused, instant) =
                (run(setup, parts, case.status), replay(setup, &input, case.status));
            prop_assert_eq!(report_of(&paused), report_of(&instant));
        }
        (if was_early { &early } else { &compared }).update(|count| count + 1);
        // An early part may split a fold, so a fact is its words, less those that the filter wrote.
        let printed: Vec<_> = words(&input).collect();
        let facts = case.keep.iter().flat_map(|fact| words(fact.as_bytes()));
        let is_count = |word: &[u8]| word.iter().all(u8::is_ascii_digit) && word.len() <= 2;
        let is_recallable = case.output.len() >= setup.budget / 4 && has_marker(&output);
        for word in facts.filter(|word| printed.contains(word) && !is_count(word)) {
            prop_assert!(
                output.contains_str(word) || is_recallable,
                "{} is lost:\n{output}",
                word.as_bstr()
            );
        }
        Ok(())
    });
    assert!(compared > early, "{compared:?} runs had no early text, {early:?} had");
}

#[test]
fn a_run_that_is_killed_shows_where_it_stopped_and_no_verdict() {
    let verdict = Regex::new(r"(?i)\b\d+ (passed|failed|passing|failing)\b").unwrap();
    for_every_case(
        3,
        |_| any::<prop::sample::Index>(),
        |recorded, end| {
            let lines = recorded.lines();
            let input = lines[..end.index(lines.len() + 1)].concat();
            let output = replay(&recorded.setup, &input, Some(137));
            prop_assert!(output.len() <= input.len());
            for total in verdict.find_iter(&output) {
                let is_given = input.to_lowercase().contains_str(total.as_bytes().to_lowercase());
                // A case may hold several runs, and the earlier ones have finished.
                let times_in = |text: &[u8]| text.find_iter(total.as_bytes()).count();
                let is_earlier = times_in(&output) < times_in(recorded.case.output.as_bytes());
                prop_assert!(is_given || is_earlier, "{output}");
            }
            let traced = trace(&recorded.setup, &input, Some(137)).lines;
            let last = traced.iter().rfind(|line| {
                !line.text.trim().is_empty()
                    && line.reason != explain::Reason::Rule(Origin::TERMINAL)
            });
            // Neither decoration nor a meter has words to look for.
            if let Some(last) = last
                && words(&last.text).next().is_some()
                && !last.text.contains(&b'\r')
            {
                // It is shown, or counted, or among the lines that the marker's `raw --cut` gives.
                let is_shown = match last.fate {
                    explain::Fate::Kept => words(&last.text.to_lowercase())
                        .any(|word| output.to_lowercase().contains_str(&word[..word.len().min(7)])),
                    explain::Fate::Folded => !report_of(&output).is_empty(),
                    explain::Fate::Cut => has_marker(&output),
                    explain::Fate::Dropped => false,
                };
                prop_assert!(is_shown, "{} is {} in:\n{output}", last.text.as_bstr(), last.fate);
            }
            Ok(())
        },
    );
}

/// What has been printed after each part and its pause.
fn live(setup: &Setup, parts: &[(&str, Pause)]) -> Vec<String> {
    let mut compactor = Compactor::new(setup.clone()).unwrap();
    let step = |(part, pause): &(&str, Pause)| {
        compactor.feed(part.as_bytes());
        compactor.release(*pause, Duration::ZERO, &mut { RECALL });
        compactor.take_ready().to_str_lossy().into_owned()
    };
    parts.iter().map(step).collect()
}

#[test]
fn a_stall_shows_the_last_line_once() {
    let setup = custom("[[stage]]\ndo = 'match'\nrules = [{ re = '^step \\d+$', drop = true }]");
    let steps: String = (1..=9).map(|step| format!("step {step}\n")).collect();
    let printed =
        live(&setup, &[(&steps, Pause::LongQuiet), ("", Pause::Stalled), ("", Pause::Stalled)]);
    assert_eq!(printed, ["", "[running: step 9]\n", ""]);
    // A sign would be longer than all that has been printed.
    assert_eq!(live(&setup, &[("step 1\n", Pause::Stalled)]), ["step 1\n"]);
}

#[test]
fn a_sign_does_not_take_the_room_of_a_short_failure() {
    let start =
        "a.tftest.hcl... in progress\n  run \"named\"... fail\n\nError: No value\n\nSet it.\n";
    let parts = [
        (format!("{start}a.tftest.hcl... tearing down\n"), Some(Pause::Stalled)),
        ("a.tftest.hcl... fail\n\nFailure! 0 passed, 1 failed.\n".into(), None),
    ];
    let output = run(&setup("terraform test"), parts, Some(1));
    assert!(output.contains_str("Set it.\n") && !output.contains_str("[running"), "{output}");
}

#[test]
fn the_first_long_pause_says_where_held_output_is_saved() {
    let setup = custom("[[stage]]\ndo = 'match'\nrules = [{ re = '^  source ', cut = true }]");
    let input = format!("oops\n{}", "  source line of some length\n".repeat(40));
    let printed =
        live(&setup, &[(&input, Pause::Quiet), ("", Pause::LongQuiet), (&input, Pause::LongQuiet)]);
    assert_eq!(printed, ["", "[running, 41 lines so far: tokcut raw 7f3]\n", ""]);
}

#[test]
fn a_watcher_reports_each_round_once_it_is_idle() {
    let round =
        |name: &str| format!("{name}.ts(1,1): error TS1: no\n").repeat(400) + "Found 400 errors.\n";
    let printed = live(&setup("tsc -w"), &[(&round("a"), Pause::Idle), (&round("b"), Pause::Idle)]);
    assert!(
        printed[0].starts_with("a.ts:1:1") && printed[1].starts_with("b.ts:1:1"),
        "{printed:?}"
    );
}

#[test]
fn a_busy_server_shows_that_it_listens_and_its_later_errors() {
    let requests = |count| (0..count).map(|id| format!("GET /cart/{id} 200\n")).collect::<String>();
    let later =
        requests(900) + "TypeError: cart is null\n    at total (cart.js:7:3)\n" + &requests(900);
    let parts = [
        ("listening on :80\n", Pause::Quiet),
        (&requests(900), Pause::Busy),
        (&later, Pause::Busy),
        (&later, Pause::Busy),
    ];
    let error = "[running: TypeError: cart is null]\n[running: at total (cart.js:7:3)]\n";
    assert_eq!(live(&setup("serve"), &parts), ["listening on :80\n", "", error, ""]);
}

#[test]
fn a_slow_run_ends_with_the_causes_of_an_instant_one() {
    let chatter = (0..600).map(|step| format!("fetched part {step} of the fixture archive\n"));
    let causes: Vec<_> = ('a'..='z')
        .map(|name| format!("src/{name}.c:7:1: error: no member named {name}_total\n"))
        .collect();
    let lines: Vec<_> = chatter.chain(causes.iter().cloned()).collect();
    for pause in [Pause::Busy, Pause::LongQuiet, Pause::Stalled] {
        let output = run(&setup("build"), lines.iter().map(|line| (line, Some(pause))), Some(1));
        let lost = ('a'..='z').find(|name| !output.contains_str(format!("named {name}_total")));
        assert!(
            lost.is_none() && output.len() <= 8000,
            "{pause:?}, {} bytes: {output}",
            output.len()
        );
    }
}

#[test]
fn a_slow_run_that_fits_is_printed_whole_and_in_order() {
    let lines: Vec<_> = (0..280).map(|epoch| format!("epoch {epoch} loss 0.{epoch}\n")).collect();
    let output =
        run(&setup("train"), lines.iter().map(|line| (line, Some(Pause::LongQuiet))), Some(0));
    assert_eq!(output, lines.concat());
}

#[test]
fn a_line_that_was_shown_unfinished_is_not_shown_again() {
    for rest in ["Ada\n".into(), "x".repeat(5000) + "\n"] {
        let parts = ["Name? ", &rest].map(|part| (part, Some(Pause::Quiet)));
        assert_eq!(run(&setup(""), parts, None), format!("Name? {rest}"));
    }
}

#[test]
fn binary_that_follows_a_pause_in_mid_line_stays_in_order() {
    let parts: [&[u8]; 3] = [b"P6", b"\0\r\x1b\x01\x02\0\x03\x04\0\x05", b"\xff"];
    let paused = parts.map(|part| (part, Some(Pause::LongQuiet)));
    assert_eq!(run(&setup("ls"), paused, None), parts.concat());
}
