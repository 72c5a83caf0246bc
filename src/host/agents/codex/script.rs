//! Whether a script of Codex's code mode does nothing with a command's output but print it. Pure.
//!
//! A command's result is an object, so a script gets at the text only by naming the field `output`,
//! or by a means that needs no name. The latter are refused, but for `JSON.stringify`. Each
//! mention of those two is then followed outwards, and must end in a call of `text`.

use super::tokens::Token::{Group, Quoted, Sign, Word};
use super::tokens::{self, Token};

/// These reach a field without naming it, or hand a whole result to another script.
const REFLECTIVE: [&str; 10] = [
    "Object",
    "Reflect",
    "Proxy",
    "Function",
    "constructor",
    "globalThis",
    "eval",
    "import",
    "in",
    "store",
];
/// Any other tool could be given a whole result.
const TOOLS: [&str; 5] =
    ["exec_command", "write_stdin", "apply_patch", "update_plan", "view_image"];
/// A bracket after one of these is neither a call nor an index.
const KEYWORDS: [&str; 6] = ["const", "let", "var", "of", "return", "await"];
/// Any other index could be the field's name.
const COUNTERS: [&str; 4] = ["i", "j", "idx", "index"];
/// What stands on either side of these is passed on whole, or not at all.
const SEPARATORS: [Token; 5] = [Sign(","), Sign(";"), Sign(":"), Sign("??"), Sign("||")];

pub(super) fn only_prints(script: &str) -> bool {
    tokens::of(script).is_some_and(|tokens| holds_output(&tokens) == Some(false))
}

/// Whether the value of these tokens may hold a command's text. `None` if they may read it.
fn holds_output(tokens: &[Token]) -> Option<bool> {
    let mut holds = false;
    for (at, token) in tokens.iter().enumerate() {
        let (before, after) = (&tokens[..at], &tokens[at + 1..]);
        let is_output = match (token, after) {
            (Word("output"), _) => true,
            (Word("tools"), [Sign("."), Word(tool), ..]) if TOOLS.contains(tool) => false,
            (Word("text" | "stringify"), [Group(')', _), ..]) if !is_definition(before) => false,
            (Word("tools" | "text" | "stringify") | Quoted("output"), _) => return None,
            (Word(word), _) if REFLECTIVE.contains(word) => return None,
            (Group(closer, inner), _) => group_holds_output(before, *closer, inner)?,
            _ => false,
        };
        if is_output && !is_passed_on(before, after) {
            return None;
        }
        holds |= is_output;
    }
    (!holds || !tokens.contains(&Sign("="))).then_some(holds)
}

fn is_definition(before: &[Token]) -> bool {
    before.last() == Some(&Word("function"))
}

fn group_holds_output(before: &[Token], closer: char, inner: &[Token]) -> Option<bool> {
    let items = || inner.split(|token| *token == Sign(","));
    if closer == '}' {
        // `{output}` moves the text between a field and a variable of that same name.
        let mut others = items().filter(|item| *item != [Word("output")]);
        return others.try_fold(false, |any, item| Some(any | holds_output(item)?));
    }
    let follows_value = match before.last() {
        Some(Word(word)) => !KEYWORDS.contains(word),
        Some(Sign(sign)) => *sign == ".",
        other => other.is_some(),
    };
    match (before, closer, inner) {
        _ if !follows_value => holds_output(inner),
        (_, ']', [Word(index)]) if COUNTERS.contains(index) || index.parse::<u32>().is_ok() => {
            Some(false)
        }
        (_, ']', _) => None,
        ([.., Word("forEach")], _, [Word("text")]) => Some(false),
        ([.., Word("text")], ..) if !before.ends_with(&[Sign("."), Word("text")]) => {
            holds_output(inner).and(Some(false))
        }
        ([.., Word("stringify")], ..) => {
            let has_replacer = items().nth(1).is_some_and(|item| item != [Word("null")]);
            holds_output(inner).and((!has_replacer).then_some(true))
        }
        ([.., Word("String" | "map")], ..) => holds_output(inner),
        _ => holds_output(inner).filter(|holds| !holds),
    }
}

/// Whether the value between these tokens is at most trimmed, or joined to other text.
fn is_passed_on(before: &[Token], mut after: &[Token]) -> bool {
    while let [Sign("."), Word("trim" | "trimEnd" | "join"), Group(')', _), rest @ ..] = after {
        after = rest;
    }
    let begins = |it: &&Token| SEPARATORS.contains(it) || matches!(it, Sign("?" | "=>"));
    let left: Vec<_> = before.iter().rev().take_while(|token| !begins(token)).collect();
    let right: Vec<_> = after.iter().take_while(|token| !SEPARATORS.contains(token)).collect();
    let is_operator = |token: &&Token| matches!(token, Sign(sign) if !["+", "."].contains(sign));
    // A leading `+` makes a number of the text.
    left.last() != Some(&&Sign("+"))
        && right.first().is_none_or(|next| **next == Sign("+"))
        && !left.iter().chain(&right).any(is_operator)
}

#[cfg(test)]
mod tests {
    use super::*;

    const RUN: &str = r#"const r = await tools.exec_command({cmd: "grep \"a)\" 'b/c'"}); // it's"#;

    #[test]
    fn a_script_may_label_join_and_print_what_it_ran() {
        for rest in [
            "text(r)",
            "text(r.output); if (r.session_id) text(`session ${r.session_id}`)",
            "text('exit ' + r.exit_code + '\\n' + r?.output.trim() ?? '')",
            "text(JSON.stringify({code: r.exit_code, output: r.output}, null, 2))",
            "const {output, exit_code} = r; /* both */ text(`${output}\n[${exit_code}]`)",
            "for (const [i, it] of [r].entries()) { text(`--- ${names[i][0]}\n${it.output}`); }",
            "for (let i = 0; i < all.length; i++) text({i, ...all[i]})",
            "text(it.status === 'fulfilled' ? it.value.output : String(it.reason))",
            "text(all.map((it, i) => `${i + 1}: ${it.output}`).join('\\n'))",
            "(await Promise.all(lines.map(cmd => tools.exec_command({cmd})))).forEach(text)",
        ] {
            assert!(only_prints(&format!("{RUN}\n{rest}")), "{rest}");
        }
    }

    #[test]
    fn any_other_use_of_the_text_is_seen() {
        for rest in [
            "text(r.output.split('\\n').length)",
            "text(r.output.trim().slice(0, 90))",
            "text(r.output[0])",
            "text(`${r.output}`.length)",
            "text(JSON.parse(r.output))",
            "text(+r.output)",
            "text('a' + r.output + 'b' === 'ab')",
            "text('ab' === 'a' + r.output)",
            "text(r.output ? 1 : 2)",
            "text([...r.output])",
            "text(tag`${r.output}`)",
            "text(kept = a ? r.output : '')",
            "text(all.map(it => it.output).map(parse))",
            "text(all.map(({output: it}) => it.length))",
            "text(all.map(it => { let a, b = it.output; return b.length }))",
            "text(all.map(it => { b = 1 ? it.output : 2; return b.length }))",
            "text(JSON.stringify(r).length)",
            "text(JSON.stringify(r, shorten))",
            "text(all.map(JSON.stringify)[0].length)",
            "text(Object.values(r)[4].length)",
            "text(r['out' + 'put'].length)",
            "text(r?.[field].length)",
            "const {'output': it} = r",
            "const {output: it} = r",
            "const {output} = r; text(output.length)",
            "const it = r.output; text(it.length)",
            "const text = parse; text(r.output)",
            "function text(it) { parse(it) } text(r.output)",
            "parser.text(r.output)",
            "if (r.output) text(1)",
            "for (const i in r) parse(r[i])",
            "await tools.exec_command({cmd: `rm ${r.output}`})",
            "await tools.mcp__notes__save({r})",
            "store('last', r)",
            "/'/.test(r.output) // '",
            "text(r.\\u006futput.length)",
            "text(r.output",
            &"(".repeat(100_000),
        ] {
            assert!(!only_prints(&format!("{RUN}\n{rest}")), "{rest}");
        }
    }
}
