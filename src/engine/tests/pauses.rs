//! Runs that are slow, or that stop short.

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

#[test]
fn every_case_keeps_its_facts_under_pauses_and_never_grows() {
    let pauses = |recorded: &Recorded| prop::collection::vec(any_pause(), recorded.lines().len());
    for_every_case(2, pauses, |recorded, pauses| {
        let (Recorded { case, setup, .. }, lines) = (recorded, recorded.lines());
        let output = run(setup, lines.iter().zip(pauses), case.status);
        let input = lines.concat();
        prop_assert!(output.len() <= input.len().min(setup.budget), "{output}");
        // A pause may split a fold, so a fact is its words, less those that the filter wrote.
        let printed: Vec<_> = words(&input).collect();
        let facts = case.keep.iter().flat_map(|fact| words(fact.as_bytes()));
        let is_count = |word: &[u8]| word.iter().all(u8::is_ascii_digit) && word.len() <= 2;
        let fits = case.output.len() < setup.budget / 2;
        for word in facts.filter(|word| printed.contains(word) && !is_count(word)) {
            let is_recallable = !fits && has_marker(&output);
            prop_assert!(
                output.contains_str(word) || is_recallable,
                "{} is lost:\n{output}",
                word.as_bstr()
            );
        }
        Ok(())
    });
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
                let is_shown = words(&last.text).any(|word| output.contains_str(word));
                prop_assert!(
                    is_shown || has_marker(&output),
                    "{} is not in:\n{output}",
                    last.text.as_bstr()
                );
                prop_assert_ne!(last.fate, explain::Fate::Dropped, "{}", output);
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
fn a_stall_brings_the_last_dropped_lines_back_once() {
    let setup = custom("[[stage]]\ndo = 'match'\nrules = [{ re = '^step \\d+$', drop = true }]");
    let steps: String = (1..=9).map(|step| format!("step {step}\n")).collect();
    let printed =
        live(&setup, &[(&steps, Pause::LongQuiet), ("", Pause::Stalled), ("", Pause::Stalled)]);
    assert_eq!(printed, ["", "step 6\nstep 7\nstep 8\nstep 9\n", ""]);
}

#[test]
fn a_cut_is_marked_at_the_first_long_pause() {
    let setup = custom("[[stage]]\ndo = 'match'\nrules = [{ re = '^  source ', cut = true }]");
    let input = format!("oops\n{}", "  source line of some length\n".repeat(9));
    let printed = live(&setup, &[(&input, Pause::Quiet), ("", Pause::LongQuiet)]);
    assert_eq!(printed, ["oops\n", "[9 lines cut: tokcut raw 7f3]\n"]);
}

#[test]
fn a_busy_server_shows_that_it_listens_and_its_later_errors() {
    let requests = |count| (0..count).map(|id| format!("GET /cart/{id} 200\n")).collect::<String>();
    let (start, error) = (
        requests(900) + "listening on :80\n",
        "TypeError: cart is null\n    at total (cart.js:7:3)\n",
    );
    let later = requests(900) + error + &requests(900);
    let printed = live(
        &setup("serve"),
        &[
            (&start, Pause::Quiet),
            (&requests(900), Pause::Busy),
            (&later, Pause::Busy),
            (&later, Pause::Busy),
        ],
    );
    assert!(printed[0].ends_with("listening on :80\n"), "{printed:?}");
    assert!(
        printed[1].is_empty() && printed[2].contains(error) && printed[3].is_empty(),
        "{printed:?}"
    );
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
