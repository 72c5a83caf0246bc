//! How many bytes a command may print: its budget, within what its reader is shown whole, less
//! what the other commands of its shell line need.

use std::str::FromStr;

use crate::agent::Reader;
use crate::store::Spent;
use crate::sys::settings::Budgets;

/// Agents add a few words of their own, such as the exit code, inside their limit.
const AGENT_WORDS_BYTES: usize = 200;
/// Room for a marker and a last line, whatever went before.
const MIN_BYTES: usize = 160;

/// A command's place among the wrapped commands of its line: `2/3`, or `2/3+` in a loop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Position {
    pub(super) number: usize,
    count: usize,
    repeats: bool,
}

impl FromStr for Position {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.strip_suffix('+').unwrap_or(text).split_once('/');
        match numbers.map(|(position, count)| (position.parse(), count.parse::<u16>())) {
            Some((Ok(position @ 1..), Ok(count))) if position <= count.into() => {
                Ok(Self { number: position, count: count.into(), repeats: text.ends_with('+') })
            }
            _ => Err("expected a position and a count, as in 2/3, and then + in a loop"),
        }
    }
}

impl Position {
    /// Whether it can come after what is recorded. If not, that is of an earlier line.
    pub(super) fn follows(self, spent: &Spent) -> bool {
        self.repeats || self.number > spent.position
    }

    pub(super) fn is_last(self) -> bool {
        !self.repeats && self.number == self.count
    }

    /// How much it may take of what is `left` of the line's `total`.
    fn share(self, left: usize, total: usize) -> usize {
        if self.repeats {
            // Nobody knows how many rounds follow. This takes half at first, then ever less.
            return (left.saturating_mul(left) / total.max(1) / 2).max(left / 4);
        }
        // Each later command is left half of an equal share.
        let later = self.count - self.number;
        left - left / (2 * (later + 1)) * later
    }
}

/// What is known of the shell line that a command is part of.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ShellLine {
    pub(super) part: Option<Position>,
    pub(super) spent: Spent,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Allowance {
    succeeding: usize,
    failing: usize,
}

/// The most bytes that the reader is shown whole.
pub(super) fn reader_limit(reader: &Reader, failed: bool) -> usize {
    reader.limit(failed).whole.saturating_sub(AGENT_WORDS_BYTES)
}

impl Allowance {
    pub(super) const UNBOUNDED: Self = Self { succeeding: usize::MAX, failing: usize::MAX };

    pub(super) fn new(budget: usize, reader: &Reader, line: ShellLine) -> Self {
        // The limit of an unknown reader is a guess, which must not overrule a setting.
        let is_known = !reader.agent.is_empty() || reader.limits != Reader::default().limits;
        let within_limit = |failed| {
            let limit = reader_limit(reader, failed);
            let left = limit.saturating_sub(line.spent.by_all);
            let room = match line.part {
                _ if !is_known => usize::MAX,
                // It is too late to fit. An agent shows the end of a failure even so.
                _ if failed && left < limit / 5 => limit * 2 / 5,
                Some(part) => part.share(left, limit),
                // Something came before, so something may follow.
                None if line.spent.by_all > 0 => left - left / 6,
                None => left,
            };
            budget.min(room.max(MIN_BYTES))
        };
        Self { succeeding: within_limit(false), failing: within_limit(true) }
    }

    /// All that the reader would be shown whole. If the rest of the line has taken most of that,
    /// the output is lost to the reader's own cut either way, and a report needs some room.
    pub(super) fn of_reader(reader: &Reader, line: ShellLine) -> Self {
        let [succeeding, failing] = [false, true].map(|failed| {
            let limit = reader_limit(reader, failed);
            limit.saturating_sub(line.spent.by_all).max(limit / 5)
        });
        Self { succeeding, failing }
    }

    /// A whole line prints a fifth more than one command may, and its builds likewise.
    pub(super) fn shared(self, line: ShellLine, budgets: Budgets, is_build: bool) -> Self {
        let Some(part) = line.part else { return self };
        let share = |budget: usize, spent| {
            let total = budget.saturating_add(budget / 5);
            part.share(total.saturating_sub(spent), total).max(MIN_BYTES)
        };
        let mut room = share(budgets.read.max(budgets.build), line.spent.by_all);
        if is_build {
            room = room.min(share(budgets.build, line.spent.by_builds));
        }
        Self { succeeding: self.succeeding.min(room), failing: self.failing.min(room) }
    }

    /// The bound for a command that ended with this status, or whose status is not known.
    pub(super) fn after(self, status: Option<i32>) -> usize {
        match status {
            None | Some(0) => self.succeeding,
            Some(_) => self.failing,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What each `read` command of a line prints, if it has this much to say.
    fn printed(agent: &str, commands: &[(&str, usize)]) -> Vec<usize> {
        let (mut spent, budgets) = (Spent::default(), Budgets::default());
        let print = |&(part, wanted): &(&str, usize)| {
            let line = ShellLine { part: part.parse().ok(), spent };
            let allowance = Allowance::new(budgets.read, &Reader::named(agent), line);
            let bytes = wanted.min(allowance.shared(line, budgets, false).after(Some(0)));
            spent.by_all += bytes;
            bytes
        };
        commands.iter().map(print).collect()
    }

    #[test]
    fn the_budget_stays_under_the_readers_limit_for_the_status() {
        let bounds = |agent| {
            let allowance = Allowance::new(24_000, &Reader::named(agent), ShellLine::default());
            [Some(0), None, Some(1)].map(|status| allowance.after(status))
        };
        assert_eq!(bounds("claude"), [24_000, 24_000, 9_800]);
        assert_eq!(bounds("cline"), [7_600; 3]);
        assert_eq!(bounds(""), [24_000; 3]);
    }

    #[test]
    fn a_short_command_leaves_its_share_to_the_next() {
        assert_eq!(printed("claude", &[("1/2", 300), ("2/2", 99_000)]), [300, 24_000]);
        assert_eq!(printed("", &[("1/2", 99_000), ("2/2", 99_000)]), [21_600, 7_200]);
    }

    #[test]
    fn a_loop_stays_within_the_limit_and_silences_no_round() {
        let rounds = printed("claude", &[("1/1+", 99_000); 20]);
        assert!(rounds.iter().sum::<usize>() < 30_000, "{rounds:?}");
        assert!(rounds.iter().all(|&bytes| bytes >= MIN_BYTES), "{rounds:?}");
    }

    #[test]
    fn a_part_is_a_position_within_a_count() {
        assert_eq!("2/3+".parse(), Ok(Position { number: 2, count: 3, repeats: true }));
        for text in ["", "2", "0/1", "3/2", "1/x", "1/2++"] {
            assert!(text.parse::<Position>().is_err(), "{text}");
        }
    }
}
