//! The screen under pauses, and against a terminal emulator. A module of the screen's unit tests.

use std::num::NonZeroU16;

use fastrand::Rng;

use crate::screen::{Mode, Screen};

/// The rows and columns of the terminal: enough for no drawing to scroll or wrap.
const SIZE: NonZeroU16 = NonZeroU16::new(200).unwrap();

/// The writes of a program that prints rows and goes back to change them.
fn drawing(random: &mut Rng, reach: usize, in_part: bool) -> Vec<String> {
    let (mut writes, mut row, mut last) = (Vec::new(), 0_usize, 0);
    for step in 0..random.usize(1..usize::from(SIZE.get())) {
        let text = format!("{}{step}", "text".repeat(random.usize(1..5)));
        let goes_back = random.u8(..3) == 0;
        let target = if goes_back { last - random.usize(..=reach.min(last)) } else { last };
        let (distance, letters) =
            (row.abs_diff(target), if target < row { ["A", "F"] } else { ["B", "E"] });
        if distance > 0 {
            writes.push(format!("\x1b[{distance}{}", random.choice(letters).unwrap()));
        }
        row = target;
        match random.u8(..if in_part { 7 } else { 3 }) {
            0 => writes.extend(["\x1b[2K\x1b[0G".into(), text]),
            1 => writes.extend(["\r\x1b[K".into(), text]),
            2 => writes.extend(["\x1b[G".into(), text, "\x1b[K".into()]),
            3 => writes.extend([format!("\x1b[{}G", random.u8(1..20)), text]),
            4 => writes.push(format!("\x1b[{}G\x1b[K", random.u8(1..9))),
            5 => writes.push(format!("\x1b7\x1b[{}G✓\x1b8", random.u8(1..9))),
            _ => {
                writes.extend(["\r\x1b[J".into(), text]);
                last = row;
            }
        }
        if random.u8(..4) > 0 {
            writes.push("\r\n".into());
            row += 1;
            last = last.max(row);
        }
    }
    writes
}

fn emulated(writes: &[String]) -> Vec<String> {
    let mut terminal = vt100::Parser::new(SIZE, SIZE, 0);
    terminal.process(writes.concat().as_bytes());
    with_text(terminal.screen().rows(0, SIZE.get()))
}

/// The screen's lines, with a pause after `pauses` in 100 of the writes.
fn printed(writes: &[String], pauses: u8, random: &mut Rng) -> Vec<String> {
    let mut screen = Screen::new(Mode::WideTerminal);
    for write in writes {
        screen.feed(write.as_bytes());
        while random.u8(..100) < pauses {
            if random.bool() { screen.settle_still() } else { screen.settle_all() }
        }
    }
    screen.finish();
    with_text(screen.lines().map(|line| String::from_utf8(line.text).unwrap()))
}

fn with_text(rows: impl Iterator<Item = String>) -> Vec<String> {
    rows.map(|row| row.trim_end().to_owned()).filter(|row| !row.is_empty()).collect()
}

#[test]
fn without_pauses_the_lines_are_the_rows_of_a_terminal() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let writes = drawing(&mut random, 6, true);
        assert_eq!(printed(&writes, 0, &mut random), emulated(&writes), "seed {seed}");
    }
}

#[test]
fn under_any_pauses_each_rows_last_text_is_printed_whole() {
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        // A row that has left the window is forgotten, so only a whole one can be drawn there.
        let (reach, in_part) = if seed % 4 == 0 { (120, false) } else { (6, true) };
        let writes = drawing(&mut random, reach, in_part);
        let lines = printed(&writes, random.u8(1..70), &mut random);
        for row in emulated(&writes) {
            assert!(lines.contains(&row), "seed {seed}: {row:?} is not in {lines:#?}");
        }
    }
}

#[test]
fn a_pause_repeats_only_the_rows_that_change_after_it() {
    let mut screen = Screen::new(Mode::Terminal);
    screen.feed(b"  1 opens\n  2 pays\n  3 prints\n");
    screen.settle_all();
    screen.feed(b"\x1b[2A\x1b[2K\x1b[0Gx 2 pays\x1b[2E");
    screen.finish();
    let lines = with_text(screen.lines().map(|line| String::from_utf8(line.text).unwrap()));
    assert_eq!(lines, ["  1 opens", "  2 pays", "  3 prints", "x 2 pays"]);
    assert!(screen.unpaused(3..4).contains(&1));
}

#[test]
fn rows_that_are_being_redrawn_wait_out_a_pause() {
    let mut screen = Screen::new(Mode::Terminal);
    screen.feed(b"log\nbar 1\n\x1b[Abar 2\n");
    screen.settle_still();
    assert_eq!(screen.lines().map(|line| line.text).collect::<Vec<_>>(), [b"log"]);
}
