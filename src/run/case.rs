//! Replaying a recorded case.

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use super::Plan;
use crate::catalog::Catalog;
use crate::catalog::case::{CASE_CWD, Case};
use crate::language::Io;

impl Case {
    pub(crate) fn plan<'a>(&self, catalog: &'a Catalog) -> Result<Plan<'a>> {
        ensure!(shlex::split(&self.command).is_some(), "`command` has an unclosed quote");
        let mut plan = Plan::for_text(catalog, &self.command);
        if let Some(problem) = plan.problems.pop() {
            return Err(problem);
        }
        if self.view {
            plan = plan.for_person(true);
        }
        ensure!(plan.io != Io::Raw, "`{}` is run as it is, with no filter", self.command);
        plan.io = if self.pty { Io::Pty } else { Io::Pipe };
        plan.cwd = CASE_CWD.into();
        Ok(plan)
    }

    /// What the filter makes of the input now.
    pub(crate) fn compact(&self, catalog: &Catalog) -> Result<String> {
        let (output, _) = self.plan(catalog)?.replay(self.input.as_bytes(), self.status)?;
        Ok(output.to_str_lossy().into())
    }

    /// For tests that drive the engine themselves.
    #[cfg(test)]
    pub(crate) fn setup(&self, catalog: &Catalog) -> Result<crate::engine::Setup> {
        let plan = self.plan(catalog)?;
        Ok(plan.setup(plan.io, false))
    }
}
