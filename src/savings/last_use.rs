//! When each agent last went through tokcut, by the ledger.

use std::collections::BTreeMap;

use super::scope::local_time;
use crate::store::ledger;

pub(crate) struct LastUse(BTreeMap<String, i64>);

impl LastUse {
    /// A ledger that cannot be read shows no use.
    pub(crate) fn read() -> Self {
        let mut times = BTreeMap::new();
        let _ = ledger::read(|record| {
            if !record.recall {
                let time = times.entry(record.agent.to_string()).or_default();
                *time = record.time.max(*time);
            }
        });
        Self(times)
    }

    /// In Unix milliseconds.
    pub(crate) fn of(&self, agent: &str) -> Option<i64> {
        self.0.get(agent).copied()
    }

    pub(crate) fn describe(&self, agent: &str) -> Option<String> {
        self.of(agent).map(|time| format!("last went through tokcut {}", local_time(time)))
    }
}
