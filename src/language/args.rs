//! Conditions on a command's arguments.

/// Whether any of `patterns` is among `args`.
///
/// `-l` also matches `-la`; `--tb` also matches `--tb=long`; `--tb=long` also matches `--tb long`.
/// A pattern without a dash is a glob on the arguments that have none.
pub(crate) fn any_given(patterns: &[String], args: &[String]) -> bool {
    let flags = args.split(|arg| arg == "--").next().unwrap_or_default();
    patterns.iter().any(|pattern| {
        if pattern == "--" {
            flags.len() < args.len()
        } else if pattern.starts_with('-') {
            (0..flags.len()).any(|at| flag_matches(pattern, &flags[at], flags.get(at + 1)))
        } else {
            args.iter().any(|arg| !arg.starts_with('-') && glob(pattern, arg))
        }
    })
}

/// The `if` and `unless` keys. An empty `if` always holds.
pub(crate) fn allow(wanted: &[String], unwanted: &[String], args: &[String]) -> bool {
    (wanted.is_empty() || any_given(wanted, args)) && !any_given(unwanted, args)
}

fn flag_matches(pattern: &str, arg: &str, next: Option<&String>) -> bool {
    if let Some((flag, value)) = pattern.split_once('=') {
        let given = match arg.strip_prefix(flag) {
            Some("") => next.map(String::as_str),
            Some(rest) if !flag.starts_with("--") => Some(rest.trim_start_matches('=')),
            rest => rest.and_then(|rest| rest.strip_prefix('=')),
        };
        return given.is_some_and(|given| glob(value, given));
    }
    let name = arg.split('=').next().unwrap_or(arg);
    match (pattern.as_bytes(), name.as_bytes()) {
        ([b'-', letter], [b'-', cluster @ ..])
            if letter.is_ascii_alphabetic() && !name.starts_with("--") =>
        {
            cluster.iter().take_while(|byte| byte.is_ascii_alphanumeric()).any(|b| b == letter)
        }
        _ => glob(pattern, name),
    }
}

/// `*` stands for any text, slashes included. Nothing else is special.
pub(crate) fn glob(pattern: &str, text: &str) -> bool {
    let Some((first, others)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let inside = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inside
        .and_then(|inside| {
            middle.split('*').try_fold(inside, |rest, part| Some(rest.split_once(part)?.1))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_are_found_in_each_spelling() {
        for (pattern, line, expected) in [
            ("-l", "-la src", true),
            ("-l", "--all", false),
            ("-1", "-15", false),
            ("-l", "-I/usr/lib", false),
            ("-l", "-- -l", false),
            ("--", "-l -- a", true),
            ("--tb", "--tb=long", true),
            ("--tb", "--tbx", false),
            ("--tb=long", "--tb long", true),
            ("--tb=long", "--tb=short", false),
            ("-o=json*", "-ojsonpath={.a}", true),
            ("-exec", ". -executable", false),
            ("*:*", "HEAD:src/a.rs", true),
            ("*:*", "--format=a:b", false),
            ("*.log.*", "app.log", false),
        ] {
            let args: Vec<String> = line.split(' ').map(String::from).collect();
            assert_eq!(any_given(&[pattern.into()], &args), expected, "{pattern} in {line}");
        }
    }
}
