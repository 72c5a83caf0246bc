//! The `tokcut` command. Its interface is the command line; `docs/architecture.md` maps the modules.

mod agent;
mod catalog;
mod caveman;
mod cli;
mod engine;
mod exec;
#[cfg(any(fuzzing, test))]
pub mod fuzz;
mod host;
mod language;
mod person;
mod rewrite;
mod run;
mod savings;
mod screen;
mod store;
mod sys;
mod text;

pub use cli::main;
