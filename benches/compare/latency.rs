//! Time added to short commands, and the time of a rewrite or a hook call. The ledger is on.

use std::fs::{self, File};

use anyhow::Result;

use crate::lab::{Lab, median, seconds};

const ROUNDS: usize = 200;
const PROMPT: &str =
    r#"{"hook_event_name":"UserPromptSubmit","session_id":"a","prompt":"Fix the test."}"#;
const START: &str = r#"{"hook_event_name":"SessionStart","session_id":"a","source":"startup"}"#;
const SCRIPT: &str = "true && eval 'git status' < /dev/null && pwd -P >| /dev/null";

/// A command's words and its input.
type Call<'a> = (Vec<&'a str>, &'a str);

pub(crate) fn report(lab: &Lab) -> Result<()> {
    lab.shell(
        "git init -q; for n in $(seq 30); do echo $n >file$n; done; git add .
        git -c user.name=dev -c user.email=dev@example.com commit -qm first; echo more >>file1; touch new",
    )?;
    let names: String = lab.peers.iter().map(|peer| format!(" {} |", peer[0])).collect();
    println!(
        "| Milliseconds, median of {ROUNDS} | bare | tokcut |{names} Share of the faster peer's |"
    );
    println!("|---|--:|--:|{}--:|", "--:|".repeat(lab.peers.len()));
    for command in [&["git", "status"][..], &["ls"], &["ls", "-la"]] {
        let prefixes = [vec![], vec!["tokcut", "exec", "--"]].into_iter().chain(lab.peers.clone());
        let calls: Vec<Call> = prefixes.map(|prefix| ([&prefix, command].concat(), "")).collect();
        let times = medians(lab, &calls)?;
        let added: Vec<f64> = times[1..].iter().map(|time| time - times[0]).collect();
        row(&format!("added to `{}` | {:.1}", command.join(" "), times[0]), &added);
    }
    let own: [(&[&str], &str); 5] = [
        (&["rewrite", "git status"], ""),
        (&["hook", "claude-shell"], SCRIPT),
        (&["hook", "claude"], START),
        (&["hook", "claude"], PROMPT),
        (&["hook", "hermes"], PROMPT),
    ];
    for (args, input) in own {
        // A peer's hook is its rewrite and more.
        let rewrites = lab.peers.iter().map(|peer| (vec![peer[0], "rewrite", "git status"], ""));
        let calls: Vec<Call> =
            [([&["tokcut"], args].concat(), input)].into_iter().chain(rewrites).collect();
        let event = if input == START { " at session start" } else { "" };
        row(&format!("`{}`{event} |", args.join(" ")), &medians(lab, &calls)?);
    }
    Ok(())
}

/// The calls take turns, so that other load on the machine falls on all alike.
fn medians(lab: &Lab, calls: &[Call]) -> Result<Vec<f64>> {
    let mut times = vec![Vec::new(); calls.len()];
    for _ in 0..ROUNDS {
        for ((words, input), times) in calls.iter().zip(&mut times) {
            fs::write(lab.path("input"), input)?;
            times.push(1000.0 * seconds(lab.command(words).stdin(File::open(lab.path("input"))?))?);
        }
    }
    Ok(times.into_iter().map(median).collect())
}

/// tokcut's time comes first.
fn row(label: &str, times: &[f64]) {
    let cells: String = times.iter().map(|time| format!(" {time:.1} |")).collect();
    let faster_peer = times[1..].iter().copied().reduce(f64::min);
    let share = faster_peer.map(|peer| format!("{:.2}", times[0] / peer)).unwrap_or_default();
    println!("| {label} |{cells} {share} |");
}
