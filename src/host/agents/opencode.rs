//! OpenCode 1 and 2, and Kilo, which is built on it: one plugin file for all, which needs no setting.

use anyhow::Result;

use crate::agent::Agent;
use crate::host::doctor::trial;
use crate::host::hook::{Call, Event};
use crate::host::routes::agent_shell::{self, AgentShell};
use crate::host::{Description, Installation, Trial, Wiring, note};

const PLUGIN: &str = include_str!("../../../integrations/opencode/tokcut.js");

pub(crate) struct OpenCode(pub(crate) &'static Agent);

impl Description for OpenCode {
    fn agent(&self) -> Option<&'static Agent> {
        Some(self.0)
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let (root, shell) = (self.0.folder()?, AgentShell::new(self.0, "tokcut")?);
        let mut wiring = Wiring::new(self.name(), &root);
        shell.add_to(&mut wiring, installation);
        wiring.own(root.join("plugins/tokcut.js"), shell.fill_plugin(PLUGIN, installation)?);
        shell.add_zsh_twin_to(&mut wiring, agent_shell::uses_zsh())?;
        Ok(wiring)
    }

    fn try_out(&self, _: &Installation, trial: &Trial) -> Result<Option<String>> {
        let shell = AgentShell::new(self.0, "tokcut")?;
        for name in agent_shell::shells_in_use() {
            trial.compacts(shell.trial_shell(trial, name).args(["-c", trial::LINE]))?;
        }
        Ok(None)
    }

    fn answer(&self, call: &mut Call) -> Option<String> {
        Some(call.json::<Event>()?.instructions(note::for_hook()))
    }
}
