use bstr::BString;

use super::*;

#[path = "../../tests/screen/emulator.rs"]
mod emulator;

fn render_in_chunks(mode: Mode, bytes: &[u8], size: usize) -> BString {
    let mut screen = Screen::new(mode);
    bytes.chunks(size).for_each(|chunk| screen.feed(chunk));
    screen.finish();
    let ending = |ended: bool| ended.then_some(b'\n');
    screen.lines().flat_map(|line| line.text.into_iter().chain(ending(line.ended))).collect()
}

#[track_caller]
fn check(mode: Mode, input: impl AsRef<[u8]>, expected: impl AsRef<[u8]>) {
    for size in [1, 2, 7, usize::MAX] {
        let rendered = render_in_chunks(mode, input.as_ref(), size);
        assert_eq!(rendered, BString::from(expected.as_ref()), "in chunks of {size}");
    }
}

#[test]
fn escapes_go() {
    check(Mode::Terminal, "\x1b]0;title\x07\x1b[1;31mred\x1b(B\x1b[m\ttext \n", "red\ttext \n");
    check(Mode::Terminal, "\x1b]8;;file:///é\x1b\\link\x1b]8;;\x1b\\\n", "link\n");
}

#[test]
fn redraws_settle_to_their_last_frame() {
    check(Mode::Terminal, "10%\r50%\r100%\n", "100%\n");
    check(Mode::Terminal, "[ 1/2] a.txt\r[ 2/2]\r[done]\n", "[done] a.txt\n");
    check(Mode::Terminal, "working...\rdone      \n", "done\n");
    check(Mode::Terminal, "下载中 1%\r完成了 2%\n", "完成了 2%\n");
    check(Mode::Terminal, "|\x08/\x08é\x08ok\n", "ok\n");
    check(Mode::Terminal, "a 1\nb 1\n\x1b[2A\x1b[2Ka 2\n\x1b[2Kb 2\n", "a 2\nb 2\n");
    check(Mode::Terminal, "kept\nx\ny\n\x1b[2F\x1b[Jend", "kept\nend");
    check(Mode::Terminal, "x\ny\n\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[Gz\n", "z\n");
    check(Mode::WideTerminal, "stopped\n⠙\x1b[1G\x1b[0K⠹", "stopped\n");
    check(Mode::Terminal, "n=\x1b71\x1b82\n", "n=2\n");
}

#[test]
fn a_wiped_screen_keeps_what_it_showed() {
    check(Mode::Terminal, "error: one\x1b[2J\x1b[Htwo\n", "error: one\ntwo\n");
}

#[test]
fn bad_bytes_lose_no_text() {
    check(Mode::Terminal, b"caf\xe9 \xff\r\nnext\r\r\n", b"caf\xe9 \xff\nnext\n");
    check(Mode::Terminal, "a\x1b]error: x\nb\x1b\nc\x1berror\n", "a]error: x\nb\ncerror\n");
    check(Mode::Terminal, "\x1bPerror: x\x1b[0m\n\x1b日本\n\x1b]end", "Perror: x\n日本\n]end");
}

#[test]
fn verbatim_text_keeps_every_byte() {
    let text = "+\tx  \r\n\x1b[31m\x08\n";
    check(Mode::Verbatim, text, text);
}

#[test]
fn only_lines_that_fill_the_width_are_squeezed() {
    check(Mode::WideTerminal, format!("{:=^1000}\n", " title "), "=== title ===\n");
    check(Mode::WideTerminal, format!("{:<994}[ 50%]\n", "a.py .."), "a.py ..   [ 50%]\n");
    check(Mode::WideTerminal, "_ ".repeat(500) + "\n", "_ _\n");
    let rule = "=".repeat(79) + "\n";
    check(Mode::WideTerminal, &rule, &rule);
}

#[test]
fn lines_that_end_by_wrapping_are_not_erased_with_the_bar_below() {
    let text =
        format!("{:<1000}{:<1000}bar 1\r\x1b[2K{:<1000}end\n", "PASS é", "FAIL b", "Summary");
    check(Mode::WideTerminal, text, "PASS é\nFAIL b\nSummary\nend\n");
    let long = "word ".repeat(500);
    check(Mode::WideTerminal, format!("{long}\x1b[K\r\n"), format!("{long}\n"));
}

#[test]
fn a_display_of_several_wrapped_rows_erases_only_itself() {
    let rows =
        |texts: &[&str]| texts.iter().map(|text| format!("{text:<1000}")).collect::<String>();
    let erase = "\x1b[1A\r\x1b[2K\x1b[1B\r\x1b[2K\x1b[1A";
    let frames = [rows(&["bar", "job"]), rows(&["FAIL a", "why", "bar", "job"]), "end\n".into()];
    check(Mode::WideTerminal, frames.join(erase), "FAIL a\nwhy\nend\n");
}

#[test]
fn an_error_that_a_display_erases_comes_back_unless_it_is_drawn_again() {
    for erase in ["\x1b[A\x1b[2K", "\x1b[A\x1b[J", "\x1b[A"] {
        let input = format!("KeyError: 'id'\n{erase}uploaded 9 of 9 files\n");
        check(Mode::Terminal, input, "KeyError: 'id'\nuploaded 9 of 9 files\n");
    }
    let frames = ["error: 1 test\nbar 1\n", "error: 2 test\nbar 2\n"];
    check(Mode::Terminal, frames.join("\x1b[2A\x1b[J"), frames[1]);
}

#[test]
fn an_overlong_line_comes_out_whole_in_pieces() {
    let line = "x".repeat(LONGEST_LINE * 2 + 5) + "\nend\n";
    assert!(render_in_chunks(Mode::Terminal, line.as_bytes(), 70_000) == line);
}

#[test]
fn a_carriage_return_erases_frames_of_progress() {
    for (frames, last) in [
        ("\r  0%|    | 0/9 [00:00<?, ?it/s]\r", "100%|████| 9/9 [00:01<00:00, 8it/s]"),
        ("\r0it [00:00, ?it/s]\r", "57it [00:01, 56.2it/s]"),
        ("Receiving objects:  50% (1/2)\r", "Receiving objects: 100% (2/2), done."),
        ("    Building [=>  ] 1/9: thiserror\r\x1b[K", "   Compiling app"),
        ("  0     0    0 --:--:-- --:--:--     0\r", "100  1256  100 --:--:--  0:00:01  122k"),
        ("   ━━╸━━ 0.1/1.2 MB eta 0:00:09\r", "   ━━━━━ 1.2/1.2 MB 9.1 MB/s 0:00:00"),
        ("| Resolving\r/ Resolving\r", "Resolved 3 packages"),
        ("Resolving -\rResolving \\\r", "Resolved 3 packages"),
        ("⠋ thinking\r⠙ thinking\r", "the answer is 4"),
        ("Copying b.txt\rCopying a\r", "Copying the-last.txt"),
        ("frame=    9 fps=0.0\r", "frame=  120 fps= 59"),
        ("3/9 tests, 1 failed\r", "9/9 tests, 2 failed"),
        ("[ 10%] errors.rst\r", "[100%] the-index.rst"),
        ("    Building [     ] 0/1: semver   \r", "error: 1/0"),
        ("Downloading 50%\r", "Done"),
        ("any text at all\r               \r", "wiped"),
    ] {
        check(Mode::Terminal, format!("{frames}{last}\n"), format!("{last}\n"));
    }
}

#[test]
fn a_carriage_return_keeps_what_is_no_frame() {
    for text in [
        "ERROR disk full\rretrying the upload now\n",
        "ERROR disk 100% full\rretrying\n",
        "error 1\rerror 2\n",
        "before\nupload failed: timeout\r 50% done\n",
        "2026-03-02 10:00:01 INFO started\r2026-03-02 10:00:02 INFO listening on 80\rbye",
        "name,total\rAda,3\rGrace,5\n",
    ] {
        check(Mode::Terminal, text, text.replace('\r', "\n"));
    }
}

#[test]
fn columns_are_counted_by_width() {
    check(Mode::Terminal, "下载 10%\r[ok]\n", "[ok] 10%\n");
    check(Mode::Terminal, "load 10%\r完成\n", "完成 10%\n");
    check(Mode::Terminal, "日本 1\x1b[6G2\n", "日本 2\n");
    check(Mode::Terminal, "a日\x08\x08bc\n", "abc\n");
    check(Mode::Terminal, "e\u{301}x\x1b[2Gy\n", "e\u{301}y\n");
    check(
        Mode::WideTerminal,
        format!("{} {}\n", "日".repeat(99), "=".repeat(801)),
        "日".repeat(99) + " ===\n",
    );
}

#[test]
fn spelt_colours_go_only_from_logs() {
    let text = "^[[1m^[[31mFAIL^[[0m^[[K /^[[:alpha:]]/\n";
    check(Mode::Log, text, "FAIL /^[[:alpha:]]/\n");
    check(Mode::Terminal, text, text);
    check(Mode::Verbatim, text, text);
}

#[test]
fn a_tools_colours_go_and_a_files_escapes_stay() {
    let escaped = |text: &str| text.replace('~', "\x1b[");
    for (mode, painted, plain) in [
        (
            Mode::Verbatim,
            "subject\n~1mdiff --git a/n b/n~m\n~36m@@ -1,2 +1,2 @@~m ~mfn~m\n ~1mkept~0m~m\n\
             ~31m-~31mold~m x~m\n~32m+~m~32m~31mnew~0m~m~41m ~m\n~32m+~m\t~32mend~m~m\n",
            "subject\ndiff --git a/n b/n\n@@ -1,2 +1,2 @@ fn\n ~1mkept~0m\n\
             -~31mold~m x\n+~31mnew~0m \n+\tend~m\n",
        ),
        (Mode::Verbatim, "~35mf~m~36m:~m~4mu~0m ~1;31mhit~m\n", "f:~4mu~0m hit\n"),
        (Mode::Verbatim, "~0m~35mf~0m:~0m~32m7~0m:a ~0m~1m~31mhit~0m\n", "f:7:a hit\n"),
        (Mode::Painted, "a ~01;31m~Khit~m~K\n", "a hit\n"),
        (Mode::Verbatim, "~32mok~0m\n~35mf~m\n+~31mred~m\n", "~32mok~0m\n~35mf~m\n+~31mred~m\n"),
    ] {
        check(mode, escaped(painted), escaped(plain));
    }
}

#[test]
fn binary_is_told_from_text() {
    assert!(is_binary(b"\x7fELF\x02\x01\x00"));
    assert!(is_binary(b"\x1f\x8b\x08\x9c\xf3\xff\x12\x81"));
    assert!(is_binary(b"./a file\0./another\nfile\0"));
    let mut random = fastrand::Rng::with_seed(1);
    for length in 200..400 {
        assert!(is_binary(&(0..length).map(|_| random.u8(..)).collect::<Vec<_>>()));
    }
    assert!(!is_binary(b"error: caf\xe9 broke\n"));
    assert!(!is_binary(&"日本語".as_bytes()[..5]));
    assert!(!is_binary(&b"\xda\xc1\xc4\xc1\xde\xc1 7 \xd7\xd9\xd0\xcf\xcc\n".repeat(99)));
    assert!(!is_binary(b"running\n ok \0javascript:\n"));
}

#[test]
fn exact_text_loses_only_escapes_and_redraws() {
    let file = b"dos\r\n\r\ntwice\r\r\nold\rmac\r\rend \t\n\x0c\x07\0\x0e caf\xe9 ^[[31m\nlast\r";
    check(Mode::Exact, file, file);
    for table in ["1,bob\r2,bob\r", "a\t1\ra\t2\r", "1.5\r2.5\r"] {
        check(Mode::Exact, table, table);
    }
    check(Mode::Exact, "\x1b[1m10%\r100%\x1b[m\r\n|\x08/\x08ok", "100%\r\nok");
}
