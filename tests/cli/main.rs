//! Tests that run the real binary, each in a home directory of its own.

mod aliases;
mod budget;
mod caveman;
mod caveman_prompts;
mod compress;
mod custom;
mod exec;
mod gain;
mod history;
mod hook;
mod init;
mod install;
mod layout;
mod lines;
mod peers;
mod recall;
mod released;
mod reports;
mod rewrite;
mod sandbox;
mod since;
mod ssh;
mod terminal;
mod usage;
