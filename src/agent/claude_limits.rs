//! Claude Code's limits, as the user has set them.

use std::env;
use std::path::{Path, PathBuf};

use jsonc_parser::cst::CstRootNode;

use super::CLAUDE;
use super::limit::{Limit, Limits};
use crate::sys::text_file;

const VARIABLE: &str = "BASH_MAX_OUTPUT_LENGTH";
const SETTING: &str = "bashOutputMaxChars";
const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

pub(super) fn configured() -> Limits {
    let variable = env::var(VARIABLE).ok().and_then(|value| value.trim().parse().ok());
    limits(settings_files().iter().find_map(|file| setting_in(file)), variable)
}

/// The setting wins, and can raise the limit. The variable can only lower it.
fn limits(setting: Option<usize>, variable: Option<usize>) -> Limits {
    let Limits { passed, failed } = CLAUDE.limits;
    let whole = match (setting, variable) {
        (Some(setting), _) => setting.clamp(4_000, 128_000),
        (None, Some(variable @ 1..)) => variable.min(passed.whole),
        _ => passed.whole,
    };
    Limits {
        passed: Limit::characters(whole).with_preview(passed.preview.min(whole)),
        failed: Limit::characters(whole.min(failed.whole)),
    }
}

/// The one that wins comes first. A command is not told the project, so the nearest one counts.
fn settings_files() -> Vec<PathBuf> {
    let mut files = vec![PathBuf::from(MANAGED_SETTINGS)];
    let (home, here) = (crate::sys::dirs::home(), env::current_dir().unwrap_or_default());
    let projects = here.ancestors().take_while(|folder| Some(*folder) != home.as_deref());
    if let Some(own) = projects.map(|folder| folder.join(".claude")).find(|own| own.is_dir()) {
        files.extend([own.join("settings.local.json"), own.join("settings.json")]);
    }
    files.extend(CLAUDE.folder().map(|folder| folder.join("settings.json")));
    files
}

/// This runs before every command, so only a file that names the setting is parsed.
fn setting_in(file: &Path) -> Option<usize> {
    let text = text_file::read(file).ok().filter(|text| text.contains(SETTING))?;
    let settings = CstRootNode::parse(&text, &Default::default()).ok()?.to_serde_value()?;
    settings[SETTING].as_u64()?.try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limits_follow_the_setting_and_then_the_variable() {
        for (setting, variable, wanted) in [
            (None, None, (30_000, 10_000)),
            (None, Some(0), (30_000, 10_000)),
            (None, Some(100_000), (30_000, 10_000)),
            (None, Some(5_000), (5_000, 5_000)),
            (Some(100_000), Some(5_000), (100_000, 10_000)),
            (Some(10), None, (4_000, 4_000)),
        ] {
            let Limits { passed, failed } = limits(setting, variable);
            assert_eq!((passed.whole, failed.whole), wanted, "{setting:?} {variable:?}");
        }
    }

    #[test]
    fn only_the_top_level_setting_counts() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (text, wanted) in [
            ("\u{feff}{// mine\r\n\"bashOutputMaxChars\": 4500,}", Some(4500)),
            (r#"{"env": {"bashOutputMaxChars": 4500}}"#, None),
            (r#"{"bashOutputMaxChars": "#, None),
        ] {
            std::fs::write(&file, text).unwrap();
            assert_eq!(setting_in(file.path()), wanted, "{text}");
        }
    }
}
