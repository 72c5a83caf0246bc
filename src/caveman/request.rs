//! Recognising a request to switch in a user's prompt. Pure, and free of regexes: hooks run it.

use super::Mode;
use super::texts::{is_listed, list};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Request {
    /// On, with no level named.
    On,
    Switch(Mode),
    Status,
    /// `/caveman` with an argument that means nothing.
    Unknown,
    /// No phrase that is known, but words with which people ask for normal prose.
    Doubtful,
}

const MAX_SENTENCE_BYTES: usize = 2000;

impl Request {
    pub(crate) fn find(prompt: &str) -> Option<Self> {
        let prompt = prompt.trim();
        if let Some(arguments) = command_arguments(prompt) {
            return Some(Self::from_arguments(&arguments.to_lowercase()));
        }
        let prompt = prompt.to_lowercase().replace('’', "'");
        // A request opens or closes a prompt. The lines between are often pasted, and so is a last
        // line that is indented, or that a colon has led up to with no blank line since.
        let opening = prompt.lines().next()?;
        let closing = prompt.rsplit_once('\n').filter(|(above, line)| {
            let is_apart = above.trim_end_matches('\r').ends_with('\n');
            !line.starts_with([' ', '\t']) && (is_apart || !opening.trim_end().ends_with(':'))
        });
        let lines = [opening].into_iter().chain(closing.map(|(_, line)| line));
        let in_doubt = || list("signs of doubt").any(|sign| prompt.contains(sign));
        let request = lines.flat_map(sentences).filter_map(Self::from_sentence).last();
        request.or_else(|| in_doubt().then_some(Self::Doubtful))
    }

    fn from_arguments(arguments: &str) -> Self {
        let mut words = arguments.split_whitespace().skip_while(|&word| word == "on");
        match words.next().map(|word| word.trim_end_matches(['.', ',', ':', '!'])) {
            None => Self::On,
            Some("stop" | "disable") => Self::Switch(Mode::Off),
            Some("status") => Self::Status,
            Some(word) => word.parse().map_or(Self::Unknown, Self::Switch),
        }
    }

    fn from_sentence(sentence: &str) -> Option<Self> {
        let is_relevant = sentence.contains("caveman") || sentence.contains("normal");
        if !is_relevant || sentence.len() > MAX_SENTENCE_BYTES {
            return None;
        }
        let unquoted: Vec<_> = sentence.trim().split(['"', '“', '”', '`']).step_by(2).collect();
        let sentence = unquoted.join("\"").replace(" - ", ",").replace(" -- ", ",");
        let mut clauses: Vec<_> = sentence
            .trim_end_matches(['.', '!', '?'])
            .split([',', ';', ':', '(', ')', '—', '–'])
            .filter(|clause| phrase(clause) != (String::new(), None))
            .collect();
        if sentence.ends_with('?') && !list("polite questions").any(|it| sentence.contains(it)) {
            clauses.pop();
        }
        let mut ends = [clauses.first()?, clauses.last()?].into_iter();
        let leads = |part| is_listed("stops that lead a clause", &phrase(part).0);
        // "Normal mode, insert mode and so on" is about an editor.
        if ends.any(|clause| joined_parts(clause).next().is_some_and(leads))
            && sentence.matches("mode").count() < 2
        {
            return Some(Self::Switch(Mode::Off));
        }
        let is_alone = clauses.len() == 1;
        clauses.iter().rev().find_map(|clause| Self::from_clause(clause, is_alone))
    }

    /// It takes less to stop than to start, since a mistake then costs only tokens.
    fn from_clause(clause: &str, is_alone: bool) -> Option<Self> {
        if joined_parts(clause).any(|part| is_listed("orders to stop", &phrase(part).0)) {
            return Some(Self::Switch(Mode::Off));
        }
        let (words, mode) = phrase(joined_parts(clause).next()?);
        // With no verb, the name is a request only as a whole sentence, and with a level or "mode".
        let is_named = words == "caveman on"
            || (words == "caveman" && (mode.is_some() || clause.contains("mode")));
        let starts = is_listed("orders to start", &words)
            || (is_named && is_alone && joined_parts(clause).count() == 1);
        starts.then(|| mode.map_or(Self::On, Self::Switch))
    }
}

/// What follows `/caveman`, as typed or in the envelope that Claude Code puts around a command.
fn command_arguments(prompt: &str) -> Option<&str> {
    let tag = |name| prompt.split_once(&format!("<{name}>"))?.1.split('<').next();
    let (command, arguments) = if prompt.starts_with("<command-") {
        (tag("command-name")?.trim(), tag("command-args").unwrap_or(""))
    } else {
        let line = prompt.lines().next()?;
        line.split_once(char::is_whitespace).unwrap_or((line, ""))
    };
    let name = command.strip_prefix('/')?.rsplit(':').next()?;
    name.eq_ignore_ascii_case("caveman").then_some(arguments)
}

/// A stop ends a sentence only before a space, so `caveman.py` stays one word.
fn sentences(line: &str) -> impl Iterator<Item = &str> {
    line.split_inclusive(". ")
        .flat_map(|part| part.split_inclusive("! "))
        .flat_map(|part| part.split_inclusive("? "))
}

fn joined_parts(clause: &str) -> impl Iterator<Item = &str> {
    let parts = clause.trim().split(" and ").flat_map(|part| part.split(" but "));
    parts.flat_map(|part| part.split(" then ")).filter(|part| !phrase(part).0.is_empty())
}

/// The words that matter, and the level named among them.
fn phrase(text: &str) -> (String, Option<Mode>) {
    let (mut words, mut mode) = (Vec::new(), None);
    let text = text.replace("from now on", "").replace("for now", "");
    for word in text.split_whitespace() {
        let is_suffix =
            words.contains(&"caveman") && is_listed("ignored words after caveman", word);
        if is_suffix || is_listed("ignored words", word) {
            continue;
        }
        match word.parse() {
            Ok(level @ Mode::On(_)) => mode = Some(level),
            _ => words.push(word),
        }
    }
    (words.join(" "), mode)
}
