use bstr::ByteSlice;
use serde_json::{Value, json};

use super::*;

/// The text that comes out, and the number of lines cut.
fn compact(input: &str, budget: usize) -> (String, usize) {
    through(Box::new(Json::default()), input, budget)
}

fn through(mut stage: Box<dyn Stage>, input: &str, budget: usize) -> (String, usize) {
    let (run, mut out) = (RunState { budget, ..RunState::default() }, Sink::default());
    for (number, line) in (0..).zip(input.lines()) {
        stage.push(Record::line(number, line.into()).into(), &run, &mut out);
    }
    stage.finish(&run, &mut out);
    let shown: u64 = out.records.iter().map(|record| record.lines.count()).sum();
    let texts = out.records.iter().map(|record| &record.text);
    (bstr::join("\n", texts).to_str_lossy().into(), input.lines().count() - shown as usize)
}

fn pretty(items: impl Iterator<Item = Value>) -> String {
    format!("{:#}", json!({ "jobs": items.collect::<Vec<_>>() }))
}

#[test]
fn small_documents_stay_valid_and_keep_their_spelling() {
    let input = "{\n  \"b\": 1.50,\n  \"a\": [ \"x  \\\" y\", 1e400 ]\n}\n[1 2]\n[info] text";
    assert_eq!(
        compact(input, 8000),
        ("{\"b\":1.50,\"a\":[\"x  \\\" y\",1e400]}\n[1 2]\n[info] text".into(), 0)
    );
}

#[test]
fn like_objects_become_rows_without_loss() {
    let job = |id: u32| match id {
        1 => {
            json!({ "id": id, "state": "failed", "on": { "os": "linux", "cpu": id }, "why": "no memory" })
        }
        2 => json!({ "id": id, "state": "passed", "on": { "os": "linux" } }),
        _ => json!({ "id": id, "state": "passed", "on": { "os": "linux", "cpu": id } }),
    };
    let (text, cut) = compact(&pretty((0..60).map(job)), 8000);
    let start = r#"{"jobs":[
60 rows of "id","on"."cpu"; unless noted: "state":"passed","on"."os":"linux"
0,0
1,1,"state":"failed","why":"no memory"
2,
3,3
"#;
    assert!(text.starts_with(start) && text.ends_with("\n59,59\n]}") && cut == 0, "{text}");
}

#[test]
fn long_strings_are_clipped_before_any_item_goes() {
    let (text, cut) = compact(
        &pretty((0..30).map(|id| json!({ "id": id, "body": format!("{id} ").repeat(900) }))),
        8000,
    );
    assert!((0..30).all(|id| text.contains(&format!("\n{id},\"{id} "))) && cut > 0, "{text}");
}

#[test]
fn a_sample_keeps_errors_outliers_the_ends_and_the_counts() {
    let job = |id: u32| {
        let failure = (id % 100 == 50)
            .then(|| format!("error: {} broke", char::from(b'g' + (id / 100) as u8)));
        json!({ "id": id, "ms": if id == 777 { 99_999 } else { 10 + id % 80 }, "ok": failure.is_none(), "note": failure })
    };
    let (text, cut) = compact(&pretty((0..2000).map(job)), 8000);
    for wanted in [
        r#"{"id":0,"#,
        r#""id":777,"ms":99999"#,
        r#""id":1999,"#,
        r#"more of 2000; "ok" false x20, true x1980"#,
    ] {
        assert!(text.contains(wanted), "{wanted} in {text}");
    }
    assert!(text.matches(" broke").count() == 20 && text.len() < 8000 && cut > 0, "{text}");
}

#[test]
fn a_document_without_its_start_or_end_still_loses_its_white_space() {
    let whole = pretty((0..4).map(|id| json!({ "id": id })));
    let lines: Vec<&str> = whole.lines().collect();
    assert_eq!(compact(&lines[..9].join("\n"), 8000).0, r#"{"jobs":[{"id":0},{"id":1},{"#);
    assert_eq!(compact(&lines[6..].join("\n"), 8000).0, r#""id":1},{"id":2},{"id":3}]}"#);
}

#[test]
fn deep_nesting_is_copied() {
    let deep = "[".repeat(3000) + &"]".repeat(3000);
    assert_eq!(compact(&deep, 8000), (deep, 0));
}

#[test]
fn documents_in_a_row_and_before_a_message_are_still_json() {
    let input =
        "{\"a\": 1}{\"a\": 2}\n[{\"b\": 1}] [\n  {\"b\": 2}\n]gh: Not Found\n[1][2]\n[3] done";
    let expected =
        "{\"a\":1}\n{\"a\":2}\n[{\"b\":1}]\n[{\"b\":2}]\ngh: Not Found\n[1][2]\n[3] done";
    assert_eq!(compact(input, 8000), (expected.into(), 0));
}

const PRUNING: &str = r#"
unescape = true
[prune]
within = "node_id"
query_flags = "--jq"
drop = ['^"\w+":null$', '^"node_id":']
keep = "payload"
hunk = { key = "hunk", first_line = "from", last_line = "to" }
summary = { if = "-f", id = "id", keep = ["id", "state"] }
"#;

/// What is left of `input` for a command with these arguments, and whether that is marked.
fn pruned(args: &str, input: Value) -> (Value, bool) {
    let args = Some(args.split(' ').map(String::from).collect());
    let stage =
        toml::from_str::<Keys>(PRUNING).unwrap().stage(&Context { args, ..Context::default() });
    let (text, cut) = through(stage, &input.to_string(), 8000);
    (serde_json::from_str(&text).unwrap(), cut > 0)
}

#[test]
fn noise_goes_only_from_the_apis_own_objects() {
    let own = json!({"node_id": "x", "a": null, "b": [null, {"c": null}], "payload": {"d": null}});
    let left = json!({"b": [null, {}], "payload": {"d": null}});
    assert_eq!(
        pruned("", json!({"e": null, "items": [own]})),
        (json!({"e": null, "items": [left]}), false)
    );
}

#[test]
fn a_field_that_a_query_names_stays_whole() {
    let input = json!({"node_id": "x", "user": {"bio": null}, "owner": {"bio": null}});
    for args in ["repos/{owner}/x --jq {node_id,user}", "--jq={node_id,user}"] {
        let left = json!({"node_id": "x", "user": {"bio": null}, "owner": {}});
        assert_eq!(pruned(args, input.clone()), (left, false));
    }
}

#[test]
fn a_hunk_keeps_the_lines_that_are_pointed_at_and_three_above() {
    let start = format!("@@ -1,90 +1,90 @@\n{}", " filler\n".repeat(80));
    let hunk_left = |end: &str, from: Value| {
        let input = json!({"node_id": "x", "hunk": start.clone() + end, "from": from, "to": 85});
        let (left, is_marked) = pruned("", input);
        (left["hunk"].as_str().unwrap().replace("@@ -1,90 +1,90 @@\n", ""), is_marked)
    };
    assert_eq!(hunk_left(" a\n b\n c\n+d", Value::Null), ("...\n a\n b\n c\n+d".into(), true));
    assert_eq!(hunk_left(" a\n b\n c\n+d\n-e\n+f", json!(84)).0, "...\n a\n b\n c\n+d\n-e\n+f");
    assert_eq!(hunk_left(" a\n b\n c\n d\n+e\n-f", json!(84)).0, "...\n a\n b\n c\n d\n+e\n-f");
    assert!(!hunk_left("+a", json!(1)).1);
}

#[test]
fn the_answer_to_a_write_is_cut_to_its_summary_but_an_error_is_not() {
    let answer = json!({"id": 7, "node_id": "x", "state": "open", "body": "word ".repeat(90)});
    assert_eq!(pruned("-f body=x", answer.clone()), (json!({"id": 7, "state": "open"}), true));
    assert_eq!(pruned("", answer.clone()).0["body"], answer["body"]);
    let error = json!({"id": 7, "message": "word ".repeat(90), "field": null});
    assert_eq!(pruned("-f body=x", error.clone()), (error, false));
}

#[test]
fn unescaping_keeps_the_value() {
    let stage = Box::new(Json { unescape: true, ..Json::default() });
    let (text, _) = through(stage, r#"["\u003ca\u003e \u0026 \\u003c \u0022"]"#, 8000);
    assert_eq!(text, r#"["<a> & \\u003c \u0022"]"#);
}

#[test]
fn a_scripts_log_lines_become_rows_and_its_other_json_keeps_its_characters() {
    use crate::engine::tests::{replay, setup};
    let line = |id| format!("{{\"level\": \"info\", \"service\": \"cart\", \"id\": {id}}}\n");
    let rest = format!("{{\n  \"a\": [1, 2]\n}}\n{}{{\"broken\": \n", line(9));
    let input = (1..6).map(line).collect::<String>() + &rest;
    let rows =
        "5 rows of \"id\"; unless noted: \"level\":\"info\",\"service\":\"cart\"\n1\n2\n3\n4\n5\n";
    assert_eq!(replay(&setup("./serve.sh"), input, Some(0)), rows.to_owned() + &rest);
}
