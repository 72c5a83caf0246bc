//! Splits a short JavaScript program into tokens, nested by their brackets. Pure.

const LONG_SIGNS: [&str; 8] = ["===", "!==", "...", "=>", "==", "!=", "??", "||"];
const MAX_DEPTH: usize = 50;

#[derive(PartialEq)]
pub(super) enum Token<'a> {
    /// A name, a keyword or a number.
    Word(&'a str),
    Sign(&'a str),
    /// A string as it is written, less its quotes.
    Quoted(&'a str),
    /// By the character that closes it. A template holds its parts with `+` between them.
    Group(char, Vec<Token<'a>>),
}

/// `None` if in any doubt. A slash is one: only a whole parser can tell a division from a regex.
pub(super) fn of(mut script: &str) -> Option<Vec<Token<'_>>> {
    up_to(None, &mut script, 0)
}

fn up_to<'a>(closer: Option<char>, rest: &mut &'a str, depth: usize) -> Option<Vec<Token<'a>>> {
    let is_of_word = |it: char| it.is_alphanumeric() || "_$".contains(it);
    let mut tokens = Vec::new();
    loop {
        let text = rest.trim_start();
        let Some(first) = text.chars().next() else { return closer.is_none().then_some(tokens) };
        *rest = &text[first.len_utf8()..];
        let mut take = |length| {
            *rest = &text[length..];
            &text[..length]
        };
        match first {
            _ if Some(first) == closer => return Some(tokens),
            '/' if text.starts_with("//") => {
                _ = take(text.find(['\n', '\r']).unwrap_or(text.len()))
            }
            '/' if text.starts_with("/*") => *rest = text[2..].split_once("*/")?.1,
            '(' | '[' | '{' | '`' if depth == MAX_DEPTH => return None,
            '/' | '\\' | ')' | ']' | '}' => return None,
            '(' => tokens.push(Token::Group(')', up_to(Some(')'), rest, depth + 1)?)),
            '[' => tokens.push(Token::Group(']', up_to(Some(']'), rest, depth + 1)?)),
            '{' => tokens.push(Token::Group('}', up_to(Some('}'), rest, depth + 1)?)),
            '`' => tokens.push(Token::Group('`', template(rest, depth + 1)?)),
            '"' | '\'' => tokens.push(quoted(rest, &[&text[..1]])?.0),
            // To its reader, `a?.b` is `a.b`.
            '?' if text.starts_with("?.") => {}
            _ if is_of_word(first) => {
                tokens
                    .push(Token::Word(take(text.find(|it| !is_of_word(it)).unwrap_or(text.len()))));
            }
            _ => {
                let long = LONG_SIGNS.iter().find(|sign| text.starts_with(*sign));
                tokens.push(Token::Sign(take(long.map_or(first.len_utf8(), |sign| sign.len()))));
            }
        }
    }
}

fn template<'a>(rest: &mut &'a str, depth: usize) -> Option<Vec<Token<'a>>> {
    let mut parts = Vec::new();
    loop {
        let (text, end) = quoted(rest, &["`", "${"])?;
        parts.push(text);
        if end == "`" {
            return Some(parts);
        }
        let value = Token::Group(')', up_to(Some('}'), rest, depth)?);
        parts.extend([Token::Sign("+"), value, Token::Sign("+")]);
    }
}

/// The text before the first of `ends` that is not escaped, and that end.
fn quoted<'a, 'e>(rest: &mut &'a str, ends: &[&'e str]) -> Option<(Token<'a>, &'e str)> {
    let text = *rest;
    let mut characters = text.char_indices();
    loop {
        let (at, character) = characters.next()?;
        if character == '\\' {
            characters.next();
        } else if let Some(end) = ends.iter().find(|end| text[at..].starts_with(*end)) {
            *rest = &text[at + end.len()..];
            return Some((Token::Quoted(&text[..at]), end));
        }
    }
}
