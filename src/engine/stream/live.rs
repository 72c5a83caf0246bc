//! How much may be printed while a command still runs. Time must not spend the budget, or a slow
//! run would have none left for the failures at its end.

use std::time::Duration;

use crate::language::definition::Purpose;

/// Why held text may be released. Time enters the engine in no other way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pause {
    /// Output keeps coming, but some has been held for a while.
    Busy,
    /// The command has just gone quiet.
    Quiet,
    /// As `Busy`, but for so long that even an open group is released.
    LongBusy,
    /// As `Quiet`, and long enough for the same.
    LongQuiet,
    /// It has been quiet for so long that it may hang.
    Stalled,
    /// It was sent a signal, and may be killed at any moment.
    Signalled,
}

impl Pause {
    pub(crate) fn is_quiet(self) -> bool {
        !matches!(self, Self::Busy | Self::LongBusy)
    }
}

/// Most commands have ended by now. One that has not may be a server, whose later errors must
/// show, so from here on its limits grow a little every second.
const LONG_RUN: Duration = Duration::from_secs(60);
const SECONDS_PER_BUDGET: usize = 1200;

/// Limits on the total that has been printed, in bytes.
pub(crate) struct Shares {
    /// Up to here, everything is printed as it comes.
    pub(crate) any: usize,
    /// Up to here, everything held is printed if something in it is new in kind, or at a stall.
    pub(crate) with_news: usize,
    /// Up to here, the new things alone are printed.
    pub(crate) news_alone: usize,
}

impl Shares {
    pub(crate) fn of(budget: usize, purpose: Purpose, elapsed: Duration) -> Self {
        let seconds = elapsed.saturating_sub(LONG_RUN).as_secs().try_into().unwrap_or(usize::MAX);
        let growth = budget.saturating_mul(seconds) / SECONDS_PER_BUDGET;
        Self {
            any: budget / if purpose == Purpose::Read { 2 } else { 4 },
            with_news: budget / 2,
            news_alone: (budget / 8 * 5).saturating_add(growth),
        }
    }

    /// What the end of a run gets however much went before, since the verdict is there.
    pub(crate) fn for_the_end(budget: usize, after_signal: bool) -> usize {
        budget / 8 * if after_signal { 1 } else { 3 }
    }
}
