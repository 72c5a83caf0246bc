//! The route of an agent that shows its hook a command's output once the command has ended.

use crate::agent::{Agent, Reader};
use crate::catalog::Catalog;
use crate::run::{Plan, Split};
use crate::sys::settings::{self, Settings};

/// What `doctor` says of this route.
pub(crate) const CONDITION: &str = "after each command has run, with no PTY";

/// A hook has neither the command's folder nor its variables, so it is told of them.
pub(crate) struct Ended<'a> {
    pub(crate) line: &'a str,
    pub(crate) output: &'a [u8],
    pub(crate) status: Option<i32>,
    pub(crate) cwd: &'a str,
    pub(crate) session: &'a str,
}

impl Ended<'_> {
    /// `None` if the agent's own text should stay.
    pub(crate) fn compact_for(&self, agent: &Agent) -> Option<String> {
        let reader = Reader { session: self.session.into(), ..Reader::named(agent.name) };
        let settings = Settings::load_quietly();
        let catalog = Catalog::load(&settings);
        let split = Split::of_line(&catalog, self.line).filter(|_| !settings::switched_off())?;
        let (placed, mut compact) = (|plan| placed(plan, self.cwd, &reader), Vec::new());
        split.compact(self.output, self.status, &settings, placed, &mut compact).ok()?;
        // Commands with no filter can leave more than fits, and then the agent's own preview stays.
        (compact.len() <= reader.limit(false).whole)
            .then(|| String::from_utf8_lossy(&compact).into())
    }
}

fn placed<'a>(mut plan: Plan<'a>, cwd: &str, reader: &Reader) -> Plan<'a> {
    (plan.cwd, plan.reader) = (cwd.into(), reader.clone());
    plan
}
