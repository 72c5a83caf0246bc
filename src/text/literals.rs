//! Text that every match of a regular expression must hold, read off its source.
//!
//! `regex-syntax` could tell exactly, but parsing is much of the cost that this is to avoid.
//! On any doubt nothing is required, which is slower and never wrong.

use std::cell::OnceCell;
use std::mem;

use memchr::memmem::Finder;

#[derive(Debug, Default)]
pub(crate) struct Literals {
    prefix: String,
    longest: String,
    finder: OnceCell<Box<Finder<'static>>>,
    /// The source is plain text but for its anchors; `true` if it ends with `$`.
    whole: Option<bool>,
}

impl Literals {
    pub(crate) fn of(source: &str) -> Self {
        let unanchored = source.strip_prefix('^').unwrap_or(source);
        let Some(mut runs) = top_level_runs(unanchored) else { return Self::default() };
        let prefix = if source.starts_with('^') { mem::take(&mut runs[0]) } else { String::new() };
        let longest = runs.into_iter().max_by_key(String::len).unwrap_or_default();
        let text = unanchored.strip_suffix('$').filter(|_| source.starts_with('^'));
        let is_plain = text.unwrap_or(unanchored) == [&*prefix, &longest].concat();
        Self {
            whole: (is_plain && !source.contains('\\')).then_some(text.is_some()),
            prefix,
            longest,
            finder: OnceCell::new(),
        }
    }

    /// Whether they are all that the expression asks for.
    pub(crate) fn are_all(&self) -> bool {
        self.whole.is_some()
    }

    /// Whether so little is required that some line will need the expression itself.
    pub(crate) fn are_weak(&self) -> bool {
        self.prefix.len().max(self.longest.len()) < 3
    }

    /// Whether the expression matches, if that can be told without it.
    pub(crate) fn verdict(&self, text: &[u8]) -> Option<bool> {
        let finder = || Box::new(Finder::new(&self.longest).into_owned());
        let are_there = (self.prefix.is_empty() || text.starts_with(self.prefix.as_bytes()))
            && (self.longest.is_empty() || self.finder.get_or_init(finder).find(text).is_some());
        match self.whole {
            _ if !are_there => Some(false),
            Some(to_the_end) => Some(!to_the_end || text.len() == self.prefix.len()),
            None => None,
        }
    }
}

/// The stretches of plain characters outside all groups. The first starts where the source does.
fn top_level_runs(source: &str) -> Option<Vec<String>> {
    let (mut runs, mut run) = (Vec::new(), String::new());
    let mut depth = 0_usize;
    let mut characters = source.chars();
    while let Some(character) = characters.next() {
        let mut literal = None;
        match character {
            '\\' => match characters.next()? {
                't' => literal = Some('\t'),
                escaped if r"\.+*?()|[]{}^$-".contains(escaped) => literal = Some(escaped),
                class if "dDsSwWbBnr".contains(class) => {}
                _ => return None,
            },
            '[' => skip_class(&mut characters)?,
            '(' => {
                let options = characters.as_str().strip_prefix('?');
                if options.is_some_and(|rest| !rest.starts_with(['<', ':', 'P'])) {
                    return None;
                }
                depth += 1;
            }
            ')' => depth = depth.checked_sub(1)?,
            '|' if depth == 0 => return None,
            '+' if !characters.as_str().starts_with(['*', '{', '?', '+']) => {}
            '?' | '*' | '+' => drop(run.pop()),
            '{' => {
                run.pop();
                characters.find(|&next| next == '}')?;
            }
            '.' | '^' | '$' | '|' => {}
            plain => literal = Some(plain),
        }
        match literal.filter(|_| depth == 0) {
            Some(literal) => run.push(literal),
            None if runs.is_empty() || !run.is_empty() => runs.push(mem::take(&mut run)),
            None => {}
        }
    }
    runs.push(run);
    Some(runs)
}

fn skip_class(characters: &mut std::str::Chars) -> Option<()> {
    // A leading `]` is a member of the class.
    if characters.as_str().trim_start_matches('^').starts_with(']') {
        return None;
    }
    loop {
        match characters.next()? {
            '\\' => drop(characters.next()),
            '[' => return None,
            ']' => return Some(()),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_every_match_holds_is_required() {
        for (source, prefix, longest) in [
            (r"^On branch (?<name>.+)", "On branch ", ""),
            (r"^\t\(use", "\t(use", ""),
            (r"^errors?: \d+ found", "error", " found"),
            (r"^ +at ", " ", "at "),
            (r"^-{3} a", "", " a"),
            (r"^(a long one|b)✓? ok", "", " ok"),
            (r"\d+ passed", "", " passed"),
            (r"^a|b", "", ""),
            (r"^a[(]|b", "", ""),
            (r"^a[](]|b", "", ""),
            (r"^a(?i)bcd", "", ""),
            (r"^\x41bc", "", ""),
        ] {
            let found = Literals::of(source);
            assert_eq!((&*found.prefix, &*found.longest), (prefix, longest), "{source}");
        }
    }

    #[test]
    fn a_verdict_is_that_of_the_expression() {
        let mut random = fastrand::Rng::with_seed(1);
        let parts = [
            "a", "b", "é", "^", "$", "?", "*", "+", "|", ".", "(", ")", "[", "]", "{2}", "\\",
            "\\$",
        ];
        for _ in 0..5000 {
            let mut text = |parts: &[&str]| {
                (0..random.usize(..5))
                    .map(|_| parts[random.usize(..parts.len())])
                    .collect::<String>()
            };
            let (source, line) = (text(&parts), text(&parts[..5]));
            if let (Ok(regex), Some(verdict)) = (
                crate::text::pattern::compile(&source),
                Literals::of(&source).verdict(line.as_bytes()),
            ) {
                assert_eq!(verdict, regex.is_match(line.as_bytes()), "{source} on {line}");
            }
        }
    }
}
