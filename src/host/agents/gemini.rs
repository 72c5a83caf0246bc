//! Gemini CLI: an extension for the rules, and `BASH_ENV` in its `.env` for the commands.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use bstr::ByteSlice;
use serde_json::json;

use crate::agent::{Agent, GEMINI};
use crate::host::doctor::trial;
use crate::host::hook::{Call, Event};
use crate::host::install::edit::{Edit, MarkedLines};
use crate::host::install::wiring;
use crate::host::routes::agent_shell::{self, AgentShell};
use crate::host::{Description, Installation, Trial, Wiring, embed, note};

const EXTENSION: [(&str, &str); 2] = embed!("gemini": "gemini-extension.json", "hooks/hooks.json");
const FOLDER: &str = "extensions/tokcut";

pub(crate) struct Gemini;

impl Description for Gemini {
    fn agent(&self) -> Option<&'static Agent> {
        Some(&GEMINI)
    }

    fn wiring(&self, installation: &Installation) -> Result<Wiring> {
        let (root, shell) = (GEMINI.folder()?, AgentShell::new(&GEMINI, FOLDER)?);
        let mut wiring = Wiring::new(self.name(), &root);
        // Backticks are the one kind of quote that the path cannot hold.
        let body = format!("BASH_ENV=`{}`\n", shell.path);
        let block = MarkedLines { owner: "", body, purpose: "BASH_ENV" };
        wiring.obstacle = obstacle(&root, &block).err();
        for (path, text) in EXTENSION {
            wiring.own(root.join(FOLDER).join(path), installation.fill_hooks(text, self.name())?);
        }
        shell.add_to(&mut wiring, installation);
        wiring.edit(root.join(".env"), block);
        wiring.notes.push("Output stays raw in a project that has a .env of its own.".into());
        Ok(wiring)
    }

    fn try_out(&self, _: &Installation, trial: &Trial) -> Result<Option<String>> {
        agent_shell::ensure_no_bash_env()?;
        let script = format!("shopt -u promptvars ; ({})", trial::LINE);
        let mut bash = AgentShell::new(&GEMINI, FOLDER)?.trial_shell(trial, "bash");
        trial.compacts(bash.args(["-c", &script]))?;
        Ok(Some("in a trusted project with no .env of its own".into()))
    }

    fn answer(&self, call: &mut Call) -> Option<String> {
        let event: Event = call.json()?;
        let compacts = AgentShell::new(&GEMINI, FOLDER).ok()?.is_in_force();
        let text = match event.name.as_str() {
            "SessionStart" => event.opening(&event.conversation(), compacts),
            "BeforeAgent" => event.conversation().prompt(event.prompt.as_deref()?),
            // No hook can tell a subagent from its parent, so the note goes with its task.
            "BeforeTool" if compacts => {
                let (mut input, note) = (event.tool_input, note::for_hook()?);
                input["prompt"] = format!("{}\n\n{note}", input["prompt"].as_str()?).into();
                let reply = json!({"hookEventName": event.name, "tool_input": input});
                return Some(json!({"hookSpecificOutput": reply}).to_string());
            }
            _ => None,
        };
        Some(event.context(text)?.to_string())
    }
}

/// Fails if the variable would take the place of something of the user's.
fn obstacle(root: &Path, block: &MarkedLines) -> Result<()> {
    let (ours, general) = (root.join(".env"), root.with_file_name(".env"));
    let theirs = block.remove(&wiring::read(&ours)?.unwrap_or_default())?;
    ensure!(!theirs.contains_str("BASH_ENV"), "{} has a BASH_ENV of your own", ours.display());
    if theirs.trim_ascii().is_empty() && general.exists() {
        let (ours, general) = (ours.display(), general.display());
        bail!("{ours} would hide {general} from it; copy the variables it needs into the first");
    }
    Ok(())
}
