//! Estimating o200k tokens without a vocabulary, which takes over 100 ms to load. Pure.
//!
//! Text is split where the tokenizer splits it, and each piece is given the mean cost of pieces
//! of its shape. Costs are in hundredths of a token.

const TOKEN: usize = 100;

/// Reads at most about 32 KB: longer text is sampled at even steps.
pub(crate) fn estimate(text: &[u8]) -> u64 {
    const SAMPLE: usize = 1024;
    const SAMPLES: usize = 32;
    let step = text.len().div_ceil(SAMPLES).max(SAMPLE);
    let samples = text.chunks(step).map(|part| {
        let sample = &part[..part.len().min(SAMPLE)];
        (cost(sample) * part.len() / sample.len()) as u64
    });
    samples.sum::<u64>().div_ceil(TOKEN as u64)
}

fn cost(mut text: &[u8]) -> usize {
    let mut total = 0;
    while !text.is_empty() {
        let (length, cost) = piece(text);
        total += cost;
        text = &text[length..];
    }
    total
}

/// The length and cost of the piece that `text` starts with.
fn piece(text: &[u8]) -> (usize, usize) {
    let after_lead = |(length, cost)| (1 + length, cost);
    match *text {
        [b'a'..=b'z' | b'A'..=b'Z', ..] => word(text, 2, 8),
        [b'0'..=b'9', ..] => {
            let length = run(text, u8::is_ascii_digit);
            (length, length.div_ceil(3) * TOKEN)
        }
        [0x80..=0xff, ..] => beyond_ascii(text),
        // A word takes in one character before it, and some merge with it better than others.
        [lead, b'a'..=b'z' | b'A'..=b'Z', ..] if lead != b'\n' => after_lead(match lead {
            b' ' => word(&text[1..], 4, 5),
            b'.' | b'_' | b'(' => word(&text[1..], 3, 8),
            _ => word(&text[1..], 0, 13),
        }),
        [b' ', 0x80..=0xff, ..] => after_lead(beyond_ascii(&text[1..])),
        [b' ', next, ..] if next.is_ascii_punctuation() => after_lead(punctuation(&text[1..])),
        [first, ..] if first.is_ascii_punctuation() => punctuation(text),
        _ => blank(text),
    }
}

/// One token covers `free` letters, and each further one costs `per_letter`.
fn word(text: &[u8], free: usize, per_letter: usize) -> (usize, usize) {
    let capitals = run(text, u8::is_ascii_uppercase);
    let length = capitals + run(&text[capitals..], u8::is_ascii_lowercase);
    let has_vowel = text[..length].iter().any(|letter| b"aeiouy".contains(&(letter | 0x20)));
    // Capitals, hashes and permission strings are rare in the vocabulary.
    let per_letter = if capitals > 1 || !has_vowel { per_letter + 25 } else { per_letter };
    (length, TOKEN + length.saturating_sub(free) * per_letter)
}

/// Pairs such as `);` are one token, and so is much of a rule such as `=====`.
fn punctuation(text: &[u8]) -> (usize, usize) {
    let length = run(text, u8::is_ascii_punctuation);
    let changes = text[..length].windows(2).filter(|pair| pair[0] != pair[1]).count();
    let rule = if length > 8 { TOKEN + length } else { 0 };
    let newlines = run(&text[length..], |&byte| byte == b'\n');
    (length + newlines, TOKEN + changes.saturating_sub(1) * 55 + rule)
}

/// Up to the last newline, or else up to the last space, which goes with what follows.
fn blank(text: &[u8]) -> (usize, usize) {
    let blanks = &text[..run(text, u8::is_ascii_whitespace)];
    let newline = blanks.iter().rposition(|&byte| byte == b'\n');
    let length = newline.map_or(blanks.len().saturating_sub(1).max(1), |index| index + 1);
    (length, TOKEN + length / 64 * TOKEN)
}

fn beyond_ascii(text: &[u8]) -> (usize, usize) {
    let length = run(text, |byte| !byte.is_ascii());
    let starts = (0..length).filter(|&index| text[index] >= 0xc0);
    let cost = starts.map(|index| match text[index..] {
        // Box drawing, where one character repeats.
        [0xe2, 0x94 | 0x95, ..] if text[..index].ends_with(&text[index..length.min(index + 3)]) => {
            8
        }
        [..0xe2, ..] => 25,
        [0xe2, ..] => 130,
        [..0xf0, ..] => 65,
        _ => 170,
    });
    (length, cost.sum::<usize>().max(TOKEN))
}

fn run(text: &[u8], belongs: impl Fn(&u8) -> bool) -> usize {
    text.iter().take_while(|byte| belongs(byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;
    use crate::catalog::case::Case;
    use crate::engine::Compactor;

    fn exact(text: &str) -> u64 {
        tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len() as u64
    }

    #[test]
    fn recorded_cases_are_estimated_within_a_tenth() {
        let (catalog, folder) =
            (Catalog::default(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases"));
        let mut totals = [("raw", 0, 0), ("baseline", 0, 0), ("compact", 0, 0)];
        for path in Case::find(folder.as_ref()).unwrap() {
            let case = Case::read(&path).unwrap();
            let compactor = Compactor::new(case.setup(&catalog).unwrap()).unwrap();
            let baseline = compactor.replay(case.input.as_bytes()).1.baseline.start;
            let texts = [&*case.input, &String::from_utf8_lossy(&baseline), &case.output];
            for (total, text) in totals.iter_mut().zip(texts) {
                *total = (total.0, total.1 + estimate(text.as_bytes()), total.2 + exact(text));
            }
        }
        println!("(text, estimated, exact): {totals:?}");
        assert!(
            totals.iter().all(|&(_, guess, real)| real > 0 && guess.abs_diff(real) * 10 <= real)
        );
    }

    #[test]
    fn other_scripts_and_sampled_text_are_not_far_off() {
        for text in [
            "Не удалось открыть файл конфигурации, проверьте права доступа.\n".repeat(9),
            "无法打开配置文件，请检查访问权限是否正确。\n".repeat(9),
            format!("┌{}┐\n", "─".repeat(70)).repeat(9),
            (0..9000).map(|line| format!("test_{line} passed\n")).collect(),
        ] {
            let (guess, real) = (estimate(text.as_bytes()), exact(&text));
            assert!(guess.abs_diff(real) * 3 <= real, "{guess} for {real}: {text:.20}");
        }
    }

    #[test]
    fn any_bytes_cost_something() {
        assert_eq!(estimate(b""), 0);
        let mut random = fastrand::Rng::with_seed(1);
        for length in 1..2000 {
            let bytes = (0..length).map(|_| *random.choice(b"\xe2\x94\x80\xff\0 \naZ1.").unwrap());
            assert!(estimate(&bytes.collect::<Vec<u8>>()) > 0);
        }
    }
}
