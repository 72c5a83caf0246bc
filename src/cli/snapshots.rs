//! What is made from the command line's definition: help texts, completion scripts and the man
//! page. After changing a flag, run `INSTA_UPDATE=always cargo test --lib snapshots`.

use std::path::Path;
use std::{env, fs};

use clap::{Command, CommandFactory, Subcommand};
use clap_complete::Shell;
use clap_mangen::Man;

use super::Cli;
use super::completions::{Program, script};
use crate::caveman::Level;

/// `tokcut` and every subcommand under it, each with the words that call it. Caveman's levels
/// have no help of their own.
fn commands() -> Vec<(String, Command)> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let is_level = |command: &Command| Level::has_subcommand(command.get_name());
    let (mut pending, mut all) = (vec![("tokcut".to_owned(), root)], Vec::new());
    while let Some((words, command)) = pending.pop() {
        let shown = command.get_subcommands().filter(|it| !it.is_hide_set() && !is_level(it));
        let below: Vec<_> = shown.map(|it| (format!("{words} {it}"), it.clone())).collect();
        pending.extend(below.into_iter().rev());
        all.push((words, command));
    }
    all
}

fn help(words: &str) -> String {
    let words = words.split(' ').chain(["--help"]);
    Cli::command().term_width(80).try_get_matches_from(words).unwrap_err().to_string()
}

#[track_caller]
fn assert_current(name: &str, text: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        fs::write(&path, text).unwrap();
    }
    assert!(
        fs::read_to_string(path).is_ok_and(|saved| saved == text),
        "{name} is stale; run `INSTA_UPDATE=always cargo test --lib snapshots`"
    );
}

#[test]
fn help_texts() {
    for (words, _) in commands() {
        let help = help(&words);
        assert!(help.contains("\nExample"), "{words} has no example");
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(words.replace(' ', "-"), help);
        });
    }
}

/// clap takes the doc comment of a struct of arguments for the description of its subcommand.
#[test]
fn no_help_opens_with_a_source_comment() {
    for listed in Cli::command().get_subcommands() {
        let summary = listed.get_about().unwrap().to_string();
        let help = help(&format!("tokcut {listed}"));
        assert!(help.replace('\n', " ").starts_with(&summary), "{listed}: {help}");
    }
}

#[test]
fn completion_scripts() {
    for (program, name) in [(Program::Tokcut, "tokcut"), (Program::Caveman, "caveman")] {
        assert_current(&format!("completions/{name}.bash"), &script(Shell::Bash, program));
        assert_current(&format!("completions/_{name}"), &script(Shell::Zsh, program));
        assert_current(&format!("completions/{name}.fish"), &script(Shell::Fish, program));
    }
}

/// One page, with a section for each subcommand.
#[test]
fn man_page() {
    let mut page = String::new();
    for (words, command) in commands() {
        let examples = command.get_after_help().unwrap().to_string();
        let has_options = command.get_arguments().any(|it| it.get_id() != "help");
        let (man, mut text) = (Man::new(command.bin_name(&words)), Vec::new());
        if words == "tokcut" {
            man.render_title(&mut text).unwrap();
            man.render_name_section(&mut text).unwrap();
        }
        let mut body = Vec::new();
        man.render_synopsis_section(&mut body).unwrap();
        man.render_description_section(&mut body).unwrap();
        if has_options {
            man.render_options_section(&mut body).unwrap();
        }
        page += str::from_utf8(&text).unwrap();
        for line in str::from_utf8(&body).unwrap().lines() {
            page += &match line.strip_prefix(".SH ").filter(|_| words != "tokcut") {
                Some("SYNOPSIS") => format!(".SH \"{}\"\n", words.to_uppercase()),
                Some("DESCRIPTION") => ".PP\n".to_owned(),
                Some(_) => String::new(),
                None => format!("{line}\n"),
            };
        }
        page += &format!(".PP\n.nf\n{}\n.fi\n", examples.replace('\\', r"\e").replace('-', r"\-"));
    }
    // Each rendered part defines the apostrophe anew.
    let mut lines: Vec<&str> = page.lines().collect();
    let definition: Vec<&str> = lines.drain(..2).collect();
    lines.retain(|line| !definition.contains(line));
    assert_current("man/tokcut.1", &([definition, lines].concat().join("\n") + "\n"));
}
