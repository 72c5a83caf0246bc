//! Whole shell lines: the ends of pipes, and output that is compacted afterwards.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, TOKCUT, run};

fn rewritten(sandbox: &Sandbox, line: &str) -> String {
    sandbox.bash(&sandbox.tokcut(&["rewrite", line]).succeeded()).succeeded()
}

#[test]
fn tee_gives_its_file_the_real_bytes_and_the_reader_compact_text() {
    let sandbox = Sandbox::new();
    sandbox.bash("mkdir src; touch src/{a,b,c,d,e}.py").succeeded();
    let shown = rewritten(&sandbox, "find src -type f | sort | tee list");
    assert_eq!(shown.trim_end(), "src/: a.py b.py c.py d.py e.py");
    assert_eq!(sandbox.read("work/list"), "src/a.py\nsrc/b.py\nsrc/c.py\nsrc/d.py\nsrc/e.py\n");
}

#[test]
fn a_numbered_file_loses_only_the_padding_of_its_gutter() {
    let sandbox = Sandbox::new();
    let odd = ["", "  \tx = 1  ", "     7\tnested", "crlf\r", "a\rb", "\x1b[31mé", "same", "same"];
    let mut lines: Vec<String> =
        odd.iter().cycle().take(8000).map(|line| line.to_string()).collect();
    lines.push("long ".repeat(9000));
    sandbox.write("work/a.py", lines.join("\n"));
    let numbered = lines.iter().enumerate().map(|(at, line)| format!("{}\t{line}", at + 1));
    let expected = numbered.collect::<Vec<_>>().join("\n");
    assert!(rewritten(&sandbox, "cat -n a.py") == expected);
    assert!(rewritten(&sandbox, "nl -ba a.py | sed -n '1,$p'") == expected + "\n");
}

#[test]
fn an_unknown_programs_json_is_folded_without_loss() {
    let sandbox = Sandbox::new();
    let rows: Vec<_> = (0..2000).map(|id| json!({"id": id, "name": format!("n{id}")})).collect();
    sandbox.write("work/rows", format!("{:#}\n", json!(rows)));
    sandbox.program("shipments", "cat rows");
    let shown = rewritten(&sandbox, "shipments list --json");
    assert!(shown.contains("2000 rows of") && !shown.contains("tokcut raw"));
    assert!((0..2000).all(|id| shown.contains(&format!("\n{id},\"n{id}\"\n"))));
}

#[test]
fn the_include_setting_gives_a_program_the_generic_filter() {
    let sandbox = Sandbox::new();
    sandbox.program("shipments", "yes 'still waiting' | head -n 40");
    assert_eq!(rewritten(&sandbox, "shipments today"), "still waiting\n".repeat(40));
    sandbox.write("home/.config/tokcut/config.toml", "include = ['shipments']");
    assert_eq!(rewritten(&sandbox, "shipments today"), "still waiting [x40]\n");
}

#[test]
fn each_command_of_a_line_gets_its_own_filter_afterwards() {
    let sandbox = Sandbox::new();
    let paths: String = ["a", "b", "c", "d", "e"].map(|name| format!("src/{name}.py\n")).concat();
    let filter = |input: &str| {
        let args = ["filter", "--if-known", "--as", "cat list; echo '== now =='; find src"];
        run(sandbox.command(TOKCUT).args(args), input).succeeded()
    };
    let shown = filter(&format!("{paths}== now ==\n{paths}"));
    assert_eq!(shown.trim_end(), format!("{paths}== now ==\nsrc/: a.py b.py c.py d.py e.py"));

    let too_large = format!("== now ==\n{}", paths.repeat(100_000));
    assert!(filter(&too_large) == too_large);
}

#[test]
fn discover_suggests_including_a_program_whose_output_would_shrink() {
    let sandbox = Sandbox::new();
    let record = |role: &str, content: Value| {
        json!({
            "type": role, "sessionId": "s", "cwd": "/shop", "timestamp": "2026-01-05T10:00:00Z",
            "message": {"role": role, "content": [content]},
        })
    };
    let mut transcript = String::new();
    for (id, line) in ["shipments today", "sudo shipments today"].into_iter().enumerate() {
        let (id, output) = (id.to_string(), "still waiting for the depot\n".repeat(400));
        let call =
            json!({"type": "tool_use", "id": id, "name": "Bash", "input": {"command": line}});
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
        transcript += &format!("{}\n{}\n", record("assistant", call), record("user", result));
    }
    sandbox.write("home/.claude/projects/-shop/a.jsonl", transcript);
    let text = sandbox.tokcut(&["discover", "--all"]).succeeded();
    assert!(text.contains("\ninclude = [\"shipments\"]\n"), "{text}");
}

#[test]
fn an_unknown_programs_text_is_exact_up_to_the_readers_limit_however_slowly_it_comes() {
    let sandbox = Sandbox::new();
    let text = "\tx = 1  \r\n\tx = 1  \r\n\nerror: a\rb\n".repeat(450) + "end";
    sandbox.write("work/a.py", &text);
    sandbox.program("show", "cat a.py; sleep 0.3; cat a.py");
    assert!(rewritten(&sandbox, "export CLAUDECODE=1; show") == text.repeat(2));
}

#[test]
fn an_unknown_programs_flood_gets_a_report_as_it_runs_and_afterwards() {
    let sandbox = Sandbox::new();
    let rows = "seq -f 'copied row %g' 5000";
    sandbox.program("migrate", &format!("{rows}; echo 'error: no owner'; {rows}"));
    let afterwards = "migrate | tokcut filter --if-known --as 'migrate up; migrate check'";
    for shown in [rewritten(&sandbox, "migrate"), sandbox.bash(afterwards).succeeded()] {
        assert!(shown.len() < 2000 && shown.contains("error: no owner\n"), "{shown}");
        let recall = shown.rsplit_once("cut: ").unwrap().1.trim_end_matches("]\n");
        assert_eq!(sandbox.bash(&format!("{recall} | grep -c 'row 2345'")).succeeded(), "2\n");
    }
}

#[test]
fn the_lists_of_several_commands_are_folded_afterwards() {
    let sandbox = Sandbox::new();
    let line = "git status --short; grep -rn x src/shop/a.py /dev/null; find src -type f | sort";
    sandbox.bash("git init -q; mkdir -p src/shop; touch src/shop/{b,c}.py").succeeded();
    sandbox.write("work/src/shop/a.py", "x = 1\n\tx  = 2\n");
    assert_eq!(
        sandbox.bash(&format!("({line}) | tokcut filter --if-known --as '{line}'")).succeeded(),
        "?? src/\nsrc/shop/a.py:\n1:x = 1\n2:\tx  = 2\n\nsrc/shop/: a.py b.py c.py\n"
    );
}

#[test]
fn lines_that_grep_picks_from_a_script_are_folded_and_those_from_a_file_are_not() {
    let sandbox = Sandbox::new();
    let line = |n| format!("\x1b[31mpackages/shop/src/checkout/cart.ts({n},1): error\n");
    let text: String = (1..7).map(line).collect();
    sandbox.write("work/errors", &text);
    sandbox.program("check.sh", "cat errors; echo done");
    let folded = rewritten(&sandbox, "check.sh | grep error | head");
    assert!(
        folded.starts_with("[6 lines start with \"packages/shop/src/checkout/cart.ts(\":]\n1,1)")
    );
    assert_eq!(rewritten(&sandbox, "cat errors | grep error | head"), text);
}
