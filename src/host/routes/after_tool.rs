//! The route of an agent that shows its hook a command's output once the command has ended.

use crate::agent::Reader;
use crate::catalog::Catalog;
use crate::run::{Plan, Split};
use crate::sys::settings::Settings;

/// `None` if the agent's own text should stay. A hook has neither the command's folder nor its
/// variables, so it is told the `cwd` and the `reader`.
pub(crate) fn compact(
    line: &str,
    output: &[u8],
    status: Option<i32>,
    cwd: &str,
    reader: &Reader,
) -> Option<String> {
    let settings = Settings::load_quietly();
    let catalog = Catalog::load(&settings);
    let (split, mut compact) = (Split::of_line(&catalog, line)?, Vec::new());
    split
        .compact(output, status, &settings, |plan| placed(plan, cwd, reader), &mut compact)
        .ok()?;
    // Commands with no filter can leave more than fits, and then the agent's own preview stays.
    (compact.len() <= reader.limit(false).whole).then(|| String::from_utf8_lossy(&compact).into())
}

fn placed<'a>(mut plan: Plan<'a>, cwd: &str, reader: &Reader) -> Plan<'a> {
    (plan.cwd, plan.reader) = (cwd.into(), reader.clone());
    plan
}
