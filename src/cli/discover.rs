use std::process::ExitCode;

use anyhow::Result;

use crate::catalog::Catalog;
use crate::savings::{self, Discovery, Survey};
use crate::sys::settings::Settings;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  tokcut discover --since 7d")]
pub(super) struct Args {
    #[command(flatten)]
    survey: Survey,
}

pub(super) fn run(Args { survey }: Args) -> Result<ExitCode> {
    let catalog = Catalog::load(&Settings::load_or_warn());
    savings::print(&Discovery::read(&catalog, survey.scope()?, survey.all)?, survey.format)?;
    Ok(ExitCode::SUCCESS)
}
