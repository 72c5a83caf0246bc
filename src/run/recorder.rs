//! What a run leaves on disk: saved output, the line's spending, and the ledger.

use std::rc::Rc;
use std::time::Instant;

use super::Plan;
use super::allowance::{Allowance, ShellLine, reader_limit};
use super::saved::conditions_met;
use crate::agent::Reader;
use crate::engine::{Results, Setup, Tally};
use crate::store::{ConversationKey, LastRun, Outlet, Provenance, Spent, Spool, ledger};
use crate::sys::settings::{self, Settings};

pub(super) struct Recorder {
    started: Instant,
    filter: String,
    typed: String,
    program: String,
    reader: Reader,
    conversation: ConversationKey,
    /// Why no output can be saved, if none can.
    obstacle: Option<String>,
    is_build: bool,
    /// Where its test results go, if its runs can be compared, and those that were there.
    last_run: Option<LastRun>,
    last_results: Option<Rc<Results>>,
    outlet: Option<Outlet>,
    line: ShellLine,
    recall: settings::RecallLimits,
    ledger: settings::Ledger,
}

impl Recorder {
    pub(super) fn new(plan: &Plan, settings: &Settings) -> Self {
        // Any other file may be a log that many lines add to.
        let is_one_call = plan.part.is_some() || !plan.reader.agent.is_empty();
        let outlet = if is_one_call { Outlet::of_this_process() } else { None };
        let recorded =
            plan.part.and_then(|part| outlet.as_ref()?.spent().filter(|spent| part.follows(spent)));
        let mut spent = recorded.unwrap_or_default();
        // Past the limit, printing less would help nobody.
        let in_file = outlet.as_ref().and_then(Outlet::file_bytes);
        let in_file = in_file.filter(|&bytes| bytes < reader_limit(&plan.reader, false));
        spent.by_all = spent.by_all.max(in_file.unwrap_or(0)).max(plan.printed_before);
        let secret = plan.choice.secret.then(|| "it may hold secrets".into());
        let obstacle = secret.or_else(|| Spool::obstacle(settings.recall));
        let conversation = ConversationKey::of(&plan.reader);
        let is_comparable = obstacle.is_none()
            && plan.choice.is_build()
            && !plan.choice.is_partial
            && !plan.choice.is_exact
            && !plan.command.is_empty()
            && !plan.is_for_person(settings);
        let last_run = is_comparable.then(|| LastRun::of(&conversation, &plan.cwd, &plan.command));
        Self {
            started: Instant::now(),
            filter: plan.choice.filter.clone(),
            typed: plan.choice.typed.clone(),
            program: plan.program.clone(),
            reader: plan.reader.clone(),
            conversation,
            obstacle,
            last_results: last_run.as_ref().and_then(LastRun::take).map(Rc::new),
            last_run,
            is_build: plan.choice.is_build() && !plan.choice.is_window(),
            outlet,
            line: ShellLine { part: plan.part, spent },
            recall: settings.recall,
            ledger: settings.ledger,
        }
    }

    /// What is cut and not saved is lost, so such a run may print all that its reader is shown.
    pub(super) fn allowance(&self, plan: &Plan) -> Allowance {
        match self.obstacle {
            Some(_) => Allowance::new(usize::MAX, &self.reader, ShellLine::default()),
            None => plan.allowance(self.line),
        }
    }

    /// The setup, with what depends on the store.
    pub(super) fn complete(&self, setup: Setup) -> Setup {
        Setup { may_cut: self.obstacle.is_none(), last_run: self.last_results.clone(), ..setup }
    }

    /// For the stream that is compacted this way.
    pub(super) fn spool(&self, setup: &Setup) -> Spool {
        if let Some(obstacle) = &self.obstacle {
            return Spool::off(obstacle);
        }
        let origin = Provenance {
            mode: setup.mode,
            filter: setup.filter.clone(),
            program: self.program.clone(),
            args: conditions_met(setup),
            cwd: String::from_utf8_lossy(&setup.cwd).into(),
            budget: Some(setup.budget),
            conversation: self.conversation.0.clone(),
        };
        Spool::new(self.recall, &origin)
    }

    /// Takes each stream's spool, stdout's first, with its tally unless its filter failed.
    pub(super) fn record(self, status: Option<i32>, streams: Vec<(Spool, Option<Tally>)>) {
        let (mut spools, mut tallies) = (Vec::new(), Vec::new());
        for (mut spool, tally) in streams {
            let saved_as = spool.close(status, tally.as_ref().map(|tally| tally.left_out.clone()));
            tallies.extend(tally.map(|tally| Tally { saved_as, ..tally }));
            spools.push(spool);
        }
        self.conversation.replace_last(&spools);
        let results = tallies.iter().find_map(|tally| tally.results.as_ref());
        self.last_run.iter().zip(results).for_each(|(last_run, results)| last_run.store(results));
        self.record_spending(tallies.iter().map(|tally| tally.printed.bytes).sum());
        let (status, duration) = (status.unwrap_or(0), self.started.elapsed());
        let names = (&*self.filter, &*self.typed);
        ledger::add_run(self.ledger, names, &self.reader, status, duration, &tallies);
    }

    fn record_spending(&self, printed: usize) {
        let (Some(part), Some(outlet)) = (self.line.part, &self.outlet) else { return };
        let spent = Spent {
            position: part.number,
            by_builds: self.line.spent.by_builds + if self.is_build { printed } else { 0 },
            by_all: self.line.spent.by_all + printed,
        };
        outlet.record(Some(spent).filter(|_| !part.is_last()));
    }
}
