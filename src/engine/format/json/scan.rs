//! Walking JSON text without building a tree, which would take many times its size and would
//! respell its numbers.

#[derive(Default)]
pub(super) struct Scanner {
    depth: usize,
    in_string: bool,
    escaped: bool,
}

impl Scanner {
    /// Says whether the byte is outside every string.
    fn step(&mut self, byte: u8) -> bool {
        if self.in_string {
            self.in_string = self.escaped || byte != b'"';
            self.escaped = !self.escaped && byte == b'\\';
            return false;
        }
        match byte {
            b'"' => self.in_string = true,
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        !self.in_string
    }

    pub(super) fn is_at_top(&self) -> bool {
        self.depth == 0
    }

    /// Appends the line without its white space, up to the end of a top-level value, and returns
    /// the rest. `None` if it cannot be JSON.
    pub(super) fn compact_value<'a>(
        &mut self,
        line: &'a [u8],
        compact: &mut Vec<u8>,
    ) -> Option<&'a [u8]> {
        let is_literal = |byte: &u8| b"0123456789+-.Etruefalsn".contains(byte);
        let mut spaced = true;
        for (at, &byte) in line.iter().enumerate() {
            let is_outside = self.step(byte);
            if is_outside {
                if byte.is_ascii_whitespace() {
                    spaced = true;
                    continue;
                }
                // `[1 2]` must not become `[12]`.
                let glued = spaced && compact.last().is_some_and(is_literal);
                if !(b"{}[],:".contains(&byte) || (is_literal(&byte) && !glued)) {
                    return None;
                }
            }
            spaced = false;
            compact.push(byte);
            if is_outside && matches!(byte, b'}' | b']') && self.is_at_top() {
                return Some(&line[at + 1..]);
            }
        }
        (!self.in_string).then_some(&[])
    }
}

/// Appends JSON text with `<`, `>` and `&` written as themselves.
pub(super) fn write_unescaped(mut text: &str, out: &mut String) {
    while let Some(at) = text.find('\\') {
        let (before, escape) = text.split_at(at);
        let (plain, length) = match escape.get(..6) {
            Some("\\u003c") => ("<", 6),
            Some("\\u003e") => (">", 6),
            Some("\\u0026") => ("&", 6),
            // In valid JSON, an ASCII character follows.
            _ => (&escape[..2], 2),
        };
        out.push_str(before);
        out.push_str(plain);
        text = &escape[length..];
    }
    out.push_str(text);
}

/// Splits compact, valid JSON at the commas or colons of its top level.
fn split(mut rest: &str, separator: u8) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let mut scanner = Scanner::default();
        let end = rest
            .bytes()
            .position(|byte| scanner.step(byte) && byte == separator && scanner.is_at_top());
        let part = &rest[..end.unwrap_or(rest.len())];
        rest = end.map_or("", |end| &rest[end + 1..]);
        (!part.is_empty()).then_some(part)
    })
}

/// The values of an array's inside, or the `"key":value` entries of an object's.
pub(super) fn items(inside: &str) -> impl Iterator<Item = &str> + Clone {
    split(inside, b',')
}

/// What stands between the brackets or braces, if the value has them.
pub(super) fn inside(value: &str) -> Option<&str> {
    value.strip_prefix(['[', '{']).map(|open| &open[..open.len() - 1])
}

/// A key in its quotes, and its value.
pub(super) fn entry(text: &str) -> (&str, &str) {
    let key = split(text, b':').next().unwrap_or_default();
    (key, text.get(key.len() + 1..).unwrap_or_default())
}

/// The entries of an object; none for any other value.
pub(super) fn entries(value: &str) -> impl Iterator<Item = (&str, &str)> {
    items(inside(value).filter(|_| value.starts_with('{')).unwrap_or_default()).map(entry)
}
