//! Pi: one extension, which needs no setting.

use anyhow::Result;

use crate::agent::{Agent, PI};
use crate::host::doctor::trial;
use crate::host::hook::{Call, Event};
use crate::host::routes::agent_shell::AgentShell;
use crate::host::{Description, Installation, Trial, Wiring, note};

const EXTENSION: &str = include_str!("../../../integrations/pi/index.js");
const FOLDER: &str = "extensions/tokcut";

pub(crate) struct Pi;

impl Description for Pi {
    fn agent(&self) -> Option<&'static Agent> {
        Some(&PI)
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let (root, shell) = (PI.folder()?, AgentShell::new(&PI, FOLDER)?);
        let mut wiring = Wiring::new(self.name(), &root);
        shell.add_to(&mut wiring, installation);
        wiring.own(root.join(FOLDER).join("index.js"), shell.fill_plugin(EXTENSION, installation)?);
        // Pi runs bash unless this setting names another shell.
        shell.add_zsh_twin_to(&mut wiring, shell_path()?.ends_with("zsh"))?;
        Ok(wiring)
    }

    fn try_out(&self, _: &Installation, trial: &Trial) -> Result<Option<String>> {
        let mut shell = AgentShell::new(&PI, FOLDER)?.trial_shell(trial, shell_path()?);
        trial.compacts(shell.args(["-c", trial::LINE])).map(|()| None)
    }

    fn answer(&self, call: &mut Call) -> Option<String> {
        Some(call.json::<Event>()?.instructions(note::for_hook()))
    }
}

fn shell_path() -> Result<String> {
    let settings = crate::host::read_settings(&PI.folder()?.join("settings.json"));
    Ok(settings["shellPath"].as_str().unwrap_or("bash").to_owned())
}
