use super::review::review;

const FILE: &str = "\
---
owner: core team
---
# Build

Please always run `make test` before you push (see https://example.com/ci?a=1&b=2), e.g. daily.
Please edit **src/api.py**, __init__.py and/or .env.example, then `make test` again. @docs/style

- Please keep at most 12 workers, as [the guide](docs/guide.md) and [the spec][s] say.

  ```sh
  make  all
  ```

Indented:

    rm -r build

| Job | Time |
|---|---|
| lint | fast |

<!-- keep this -->

## Last

Never force a push.

[s]: https://example.com/spec 'Spec'
";

/// Every passage of `FILE` that can be shorter.
fn shorter() -> String {
    FILE.replace("Please ", "")
}

/// The text that is written unasked, and how many proposals there are.
#[track_caller]
fn outcome(original: &str, reply: &str) -> (String, usize) {
    let rewrite = review(original, reply).expect(reply);
    assert_eq!(rewrite.rejected, [""; 0], "{reply}");
    (rewrite.text().unwrap(), rewrite.proposals().count())
}

#[test]
fn a_passage_that_only_lost_filler_is_written() {
    for (original, reply) in [
        (FILE, &*shorter()),
        (
            "You should always make sure to run the tests before you commit.",
            "Always run tests before commit.",
        ),
        ("You must never push directly to the main branch.", "Never push directly to main branch"),
        (
            "Please do not commit a secret. Note that the CI checks.",
            "Don’t commit secret. CI checks.",
        ),
        ("Retry three times in order to pass.", "Retry 3 times to pass."),
        ("Make sure to make the user's `a b` file in the root.", "Make user's `a b` file in root."),
        (
            "1. [ ] Please lint\n   the code.\n   - Ship the app.",
            "1. [ ] Lint code.\n   - Ship app.",
        ),
        ("> \\* marks the required fields.", "> \\* marks required fields."),
    ] {
        assert_eq!(outcome(original, reply), (reply.into(), 0));
    }
}

#[test]
fn any_other_change_is_only_a_proposal() {
    for (original, reply) in [
        ("Only delete branches that have already been merged.", "Delete branches."),
        ("Set the timeout to 30 seconds.", "Set timeout to 30 ms."),
        (
            "Use `make test` here and use `make deploy` in CI.",
            "Use `make deploy` here and `make test` in CI.",
        ),
        ("Take a backup before you run the migration.", "Run migration before take backup."),
        ("You must never push to the main branch.", "Push to main branch."),
        ("You may squash the commits.", "Squash commits."),
        ("Squash the commits.", "You squash commits"),
        ("Delete just your branches.", "Delete branches."),
        ("Ask when it is important to ask.", "Ask when ask."),
        ("Write a few tests.", "Write few tests."),
        ("Follow plan A today.", "Follow plan today."),
        ("Answer \"see the log file\" to it.", "Answer \"see log file\" to it."),
        ("NEVER edit the **old** files.", "Never edit **old** files."),
        ("Keep ~~the old~~ new names.", "Keep old new names."),
        ("No, push the branch.", "No push branch."),
        ("Run the tests first. Sign the commits.", "Run tests first."),
        ("Bitte niemals auf main pushen.", "Auf main pushen."),
        ("请不要直接推送到主分支。", "直接推送到主分支。"),
    ] {
        assert_eq!(outcome(original, reply), (original.into(), 1), "{reply}");
    }
}

#[test]
fn proposals_are_accepted_by_numbers_that_stay() {
    let file = "- Only lint code.\n- Sign the commits.\n- Rarely skip hooks.\n";
    let mut rewrite = review(file, "- Lint code.\n- Sign commits.\n- Skip hooks.").unwrap();
    rewrite.accept(1).unwrap();
    assert_eq!(rewrite.text().unwrap(), "- Lint code.\n- Sign commits.\n- Rarely skip hooks.\n");
    let open: Vec<_> = rewrite.proposals().map(|it| (it.number, it.old, it.new)).collect();
    assert_eq!(open, [(2, "Rarely skip hooks.", "Skip hooks.")]);
    assert!(rewrite.accept(3).is_err());
}

#[test]
fn chat_around_the_reply_is_not_used() {
    let reply = "Here is the shorter file:\n\nRun tests.\n\nLet me know if you want more!\n";
    let result = review("Please run the tests.\n", reply).unwrap();
    assert_eq!(result.text().unwrap(), "Run tests.\n");
    assert_eq!(result.rejected[0], "it added \"Here is the shorter file:\"");
}

#[test]
fn a_passage_that_lost_a_literal_stays_as_it_was() {
    for (from, to, fault) in [
        ("`make test`", "`make`", "lost the inline code make test"),
        ("b=2", "b=3", "lost the URL https://example.com/ci?a=1&b=2"),
        ("docs/guide.md", "guide.md", "lost the URL docs/guide.md"),
        ("[s]: https://example.com/spec 'Spec'", "", "lost the URL https://example.com/spec"),
        ("daily", "http://x.example", "added the URL"),
        ("daily", "`sudo`", "added the inline code sudo"),
        ("src/api.py", "api.py", "lost the path src/api.py"),
        ("__init__.py", "init.py", "lost the path __init__.py"),
        (".env.example", "env.example", "lost the path .env.example"),
        ("@docs/style", "docs/style", "lost the path @docs/style"),
        ("12", "120", "lost the number 12"),
        ("daily", "3x", "added the number 3"),
        ("Never force a push.", "", "left this out"),
    ] {
        let result = review(FILE, &shorter().replace(from, to)).unwrap();
        assert!(result.rejected.concat().contains(fault), "{fault}: {:?}", result.rejected);
        let text = result.text().unwrap();
        assert!(text.contains(from) && text.len() < FILE.len(), "{fault}");
    }
}

#[test]
fn a_reply_that_changes_a_block_is_rejected_whole() {
    for (from, to, fault) in [
        ("core team", "core", "changed the front matter"),
        ("## Last", "### Last", "changed the heading ## Last"),
        ("make  all", "make all", "changed the code block"),
        ("    rm", "     rm", "changed the code block"),
        ("| fast |", "|fast|", "changed the table"),
        ("keep this", "keep", "changed the HTML block"),
        ("a push.", "a push.\n# More", "added the heading # More"),
    ] {
        let error = review(FILE, &shorter().replacen(from, to, 1)).expect_err(fault).to_string();
        assert!(error.contains(fault), "{fault}: {error}");
    }
}

#[test]
fn a_reply_with_nothing_to_use_is_rejected() {
    let file = "Please make sure that you never skip the tests.";
    for (reply, fault) in [
        ("", "it has no prose"),
        ("Sorry, I cannot help with that.", "at line 1, it left this out"),
        (file, "it is not shorter"),
    ] {
        assert_eq!(review(file, reply).unwrap_err().to_string(), fault);
    }
}

#[test]
fn a_file_with_crlf_reads_like_one_without_and_keeps_its_endings() {
    let [file, wanted] = [FILE, &shorter()].map(|text| text.replace('\n', "\r\n"));
    assert_eq!(outcome(&file, &shorter()), (wanted, 0));
}
