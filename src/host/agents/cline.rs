//! Cline: one plugin file, which needs no setting. It hands each result to `tokcut filter`.

use anyhow::Result;

use crate::agent::{Agent, CLINE};
use crate::host::doctor::trial;
use crate::host::hook::{Call, Event};
use crate::host::routes::after_tool;
use crate::host::{Description, Installation, Trial, Wiring, note};

const PLUGIN: &str = include_str!("../../../integrations/cline/tokcut.js");

pub(crate) struct Cline;

impl Description for Cline {
    fn agent(&self) -> Option<&'static Agent> {
        Some(&CLINE)
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let root = CLINE.folder()?;
        let mut wiring = Wiring::new(self.name(), &root);
        wiring.own(root.join("plugins/tokcut.js"), installation.fill_plugin(PLUGIN)?);
        Ok(wiring)
    }

    fn try_out(&self, installation: &Installation, trial: &Trial) -> Result<Option<String>> {
        let args = ["filter", "--if-known", "--as", trial::LINE];
        trial::ensure_compact(&trial.answer(&installation.binary, &args, trial::RAW)?)?;
        Ok(Some(after_tool::CONDITION.into()))
    }

    fn answer(&self, call: &mut Call) -> Option<String> {
        Some(call.json::<Event>()?.instructions(note::for_hook()))
    }
}
