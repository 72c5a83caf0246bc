//! What the engine makes of the stages' decisions, on small filters written for the purpose.

use super::*;
use crate::engine::account::explain::Fate::*;

const PADDING: &str = " and some words to make the line worth removing from the output of a run";

/// A user's filter that is guessed from `tool v1`.
fn guessing(keys: &str, rules: &str) -> Setup {
    let text = format!("detect = '^tool v1'\n{keys}\n[[stage]]\ndo = 'match'\nrules = [{rules}]");
    Setup { filter: GENERIC.into(), ..custom(&text) }
}

#[test]
fn each_line_has_a_fate_and_a_rule() {
    let setup = custom(
        "[[stage]]\ndo = 'match'\nrules = [\n{ re = '^banner', drop = true },\n{ re = '^frame', cut = true },\n]\n\
         [[stage]]\ndo = 'dedup'",
    );
    let input = format!("banner\nframe{PADDING}{PADDING}\nagain{PADDING}\nagain{PADDING}\nnews\n");
    let lines = trace(&setup, input, Some(0)).lines;
    let place = |line: &explain::TracedLine| match line.reason {
        explain::Reason::Rule(origin) => setup.library.locate(origin),
        _ => String::new(),
    };
    let found: Vec<_> = lines.iter().map(|line| (line.fate, place(line))).collect();
    let expected = [
        (Dropped, "own.toml:4"),
        (Cut, "own.toml:5"),
        (Folded, "own.toml:7"),
        (Folded, "own.toml:7"),
        (Kept, ""),
    ];
    assert_eq!(found, expected.map(|(fate, place)| (fate, place.to_owned())));
}

#[test]
fn a_guess_cuts_what_its_filter_drops_but_for_decoration() {
    let setup = guessing("", "{ re = '^(noise.*|=+)$', drop = true }");
    let input = format!("tool v1\n=====\nnoise{PADDING}{PADDING}\nend\n");
    assert_eq!(replay(&setup, input, Some(0)), "tool v1\nend\n[1 line cut: tokcut raw 7f3]\n");
}

#[test]
fn a_guess_ends_with_its_tool() {
    let noise = format!("noise{PADDING}\n");
    let rule = "{ re = '^noise.*', drop = true }";
    for (keys, last) in [("until = '^bye$'", "bye\n"), ("", "one\ntwo\nthree\n")] {
        let input = format!("tool v1\n{noise}{noise}{last}{noise}");
        let expected = format!("tool v1\n{last}{noise}[2 lines cut: tokcut raw 7f3]\n");
        assert_eq!(replay(&guessing(keys, rule), input, Some(0)), expected);
    }
}

#[test]
fn a_guessed_diff_keeps_the_carriage_returns_of_its_source() {
    let input = "title\r\ndiff --git a/a b/a\nindex 1..2\n@@ -1 +1 @@\n-one\r\n+one\n";
    assert_eq!(replay(&setup("./show.sh"), input, Some(0)), "title\ndiff a\n@@ +1\n-one\r\n+one\n");
}

#[test]
fn a_guess_may_count_lines_only_if_the_count_comes() {
    let setup =
        guessing("", "{ re = '^ok .*', counted = true }, { re = '^2 passed$', pin = true }");
    let start = format!("tool v1\nok a{PADDING}\nok b{PADDING}\n");
    assert_eq!(replay(&setup, start.clone() + "2 passed\n", Some(0)), "tool v1\n2 passed\n");
    assert_eq!(
        replay(&setup, start + "end\n", Some(0)),
        "tool v1\nend\n[2 lines cut: tokcut raw 7f3]\n"
    );
}

#[test]
fn no_footer_or_sum_is_printed_for_an_unfinished_run() {
    let footer = "[[stage]]\ndo = 'match'\nfooter = '{n} ok'\nrules = [{ re = '^fine: .*', add = { n = '1' }, drop = true }]";
    assert_eq!(replay(&custom(footer), "fine: a\nfine: b\n", Some(0)), "2 ok\n");
    assert_eq!(replay(&custom(footer), "fine: a\nfine: b\n", Some(124)), "fine: a\nfine: b\n");
    let sum = "[[stage]]\ndo = 'match'\nrunning = 'busy'\nrules = [\n\
        { re = '^(?<n>\\d) ok$', tag = 'total', goto = 'start' }, { re = '^begin$', drop = true, goto = 'busy' }]\n\
        [[stage]]\ndo = 'group'\non = 'total'\nsum = 'n'\ntext = '{n} ok'";
    assert_eq!(replay(&custom(sum), "begin\n2 ok\nbegin\n3 ok\n", None), "5 ok\n");
    assert_eq!(replay(&custom(sum), "2 ok\nbegin\n3 ok\nbegin\n", None), "2 ok\n3 ok\nbegin\n");
}

#[test]
fn a_failure_with_nothing_else_to_show_gets_its_dropped_lines_back() {
    let setup = custom("[[stage]]\ndo = 'match'\nrules = [{ re = '^step .$', drop = true }]");
    assert_eq!(replay(&setup, "step 1\nstep 2\n", Some(1)), "step 1\nstep 2\n");
    assert_eq!(replay(&setup, "step 1\nstep 2\n", Some(0)), "step 2\n");
    assert_eq!(replay(&setup, "step 1\nhello\nstep 2\n", Some(1)), "hello\nstep 2\n");
    assert_eq!(replay(&setup, "error: no\nstep 2\n", Some(1)), "error: no\n");
}

#[test]
fn a_few_records_are_named_and_many_are_counted() {
    let setup = custom(
        "[[stage]]\ndo = 'match'\nrules = [{ re = '^(?<name>\\w+) is fine$', tag = 'ok' }]\n\
         [[stage]]\ndo = 'count'\non = 'ok'\nfew = 2\nitem = '{name}'\ntext = ['ok {items}', 'ok [x{count}]']",
    );
    assert_eq!(replay(&setup, "a is fine\nb is fine\n", Some(0)), "ok a, b\n");
    assert_eq!(replay(&setup, "a is fine\nb is fine\nc is fine\n", Some(0)), "ok [x3]\n");
}

#[test]
fn no_stage_removes_an_unknown_line_with_neither_a_count_nor_a_marker() {
    let input = format!("error: sealed{PADDING}{PADDING}\ncopied 0{PADDING}{PADDING}\nend\n");
    let tagging = "[[stage]]\ndo = 'match'\nrules = [{ re = '^end$', tag = 'end', pin = true }, { tag = 'row' }]";
    for stage in [
        "do = 'count'",
        "do = 'count'\ntext = 'done'",
        "do = 'retold'\nwhen = 'end'",
        "do = 'group'\nmin = 1\ntext = 'done'",
        "do = 'group'\nmin = 1\nsum = 'count'\ntext = 'done'",
        "do = 'match'\nrules = [{ text = '' }]",
        "do = 'match'\nrules = [{ equal = ['a', 'a'], drop = true }]",
        "do = 'match'\nrules = [{ equal = ['a', 'a'], counted = true }]",
    ] {
        let setup = custom(&format!("{tagging}\n[[stage]]\non = 'row'\n{stage}"));
        let output = replay(&setup, &input, Some(0));
        assert!(output.ends_with(b"end\n[2 lines cut: tokcut raw 7f3]\n"), "{stage}: {output}");
    }
}

#[test]
fn a_count_that_prints_nothing_needs_the_tools_own() {
    let setup = custom(
        "[[stage]]\ndo = 'match'\nrules = [{ re = '^ok ', tag = 'ok' }, { re = '^2 passed$', pin = true }]\n\
         [[stage]]\ndo = 'count'\non = 'ok'",
    );
    let start = format!("ok a{PADDING}\nok b{PADDING}\n");
    assert_eq!(replay(&setup, start.clone() + "2 passed\n", Some(0)), "2 passed\n");
    assert_eq!(replay(&setup, start + "end\n", Some(0)), "end\n[2 lines cut: tokcut raw 7f3]\n");
}

#[test]
fn early_lines_go_only_if_they_are_retold_even_after_a_pause() {
    let setup = custom(
        "[[stage]]\ndo = 'match'\nrules = [{ re = '^F ', tag = 'early' }, { re = '^report$', tag = 'report' }]\n\
         [[stage]]\ndo = 'retold'\non = 'early'\nwhen = 'report'",
    );
    for pause in [None, Some(Pause::LongBusy)] {
        assert_eq!(run(&setup, [("F a\n", pause), ("report\n", None)], Some(1)), "report\n");
        assert_eq!(run(&setup, [("F a\n", pause)], Some(1)), "F a\n");
    }
}

#[test]
fn a_prefix_is_written_once_and_ends_before_a_line_without_it() {
    let setup = custom(
        "[[stage]]\ndo = 'prefix'\nstamp = '^\\d\\d:\\d\\d '\nname = '^\\w+:test: '\nregroup = true",
    );
    let input = "10:20 api:test: one\nweb:test: two\napi:test:   three\nweb:test: four\nend\n";
    assert_eq!(
        replay(&setup, input, Some(0)),
        "> api:test\none\n  three\n> web:test\ntwo\nfour\n\nend\n"
    );
}

#[test]
fn dedent_keeps_columns_and_fragments_are_expanded() {
    let setup = custom(
        "[fragments]\nmark = 'E|F'\n[[stage]]\ndo = 'match'\nrules = [{ re = '^%{mark} ', tag = 'error' }]\n\
         [[stage]]\ndo = 'dedent'\non = 'error'\nafter = 'E'",
    );
    assert_eq!(replay(&setup, "E      abc\nE        ^\n", Some(0)), "E abc\nE   ^\n");
}

#[test]
fn where_nothing_can_be_saved_nothing_is_cut() {
    let rules = "[[stage]]\ndo = 'match'\nrules = [{ re = '^noise$', drop = true }, { re = '^frame', cut = true }]\n\
        [[stage]]\ndo = 'truncate'\nwidth = 9";
    let setup = Setup { may_cut: false, budget: usize::MAX, ..custom(rules) };
    let frames: String = (0..900).map(|depth| format!("frame {depth}{PADDING}\n")).collect();
    assert_eq!(replay(&setup, format!("noise\n{frames}"), Some(1)), frames);
}

#[test]
fn a_rule_that_would_remove_most_ordinary_lines_is_refused() {
    for stage in
        ["do = 'match'\nrules = [{ re = '^[^eQ]', drop = true }]", "do = 'prefix'\nstamp = '.*'"]
    {
        let text = format!("[[stage]]\n{stage}");
        let library = Library::new(vec![Source::custom("own.toml".into(), text).unwrap()]);
        let error = check(&library.custom[0], &library).unwrap_err().to_string();
        assert!(error.starts_with("own.toml:") && error.contains("would remove lines"), "{error}");
    }
}

#[test]
fn a_mistyped_state_or_tag_gets_a_warning() {
    let Setup { library, .. } = custom(
        "commands = 'x'\nunread = 'bodyy'\n[[stage]]\ndo = 'match'\nrules = [\n{ re = 'a', goto = 'body', tag = 'aside' },\n\
         { in = 'body', goto = 'boyd', tag = 'other' }, { goto = 'bodyy' }]",
    );
    let typo = "own.toml:7: nothing reads the state `boyd`; is `body` meant?";
    assert_eq!(typos::warnings(&library.custom[0], &library), [typo]);
}
