//! A scratch home for every contestant, and the recorded cases.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Result, ensure};
use serde::Deserialize;

pub(crate) struct Lab {
    root: tempfile::TempDir,
    /// Each peer that is on PATH, with the words that make it run a command.
    pub(crate) peers: Vec<Vec<&'static str>>,
}

impl Lab {
    pub(crate) fn new() -> Result<Self> {
        let mut lab = Self { root: tempfile::tempdir()?, peers: Vec::new() };
        for folder in ["home", "bin", "work"] {
            fs::create_dir(lab.path(folder))?;
        }
        std::os::unix::fs::symlink(build_as_users_do()?, lab.path("bin/tokcut"))?;
        let is_installed = |peer: &Vec<&str>| lab.command(&[peer[0], "--version"]).output().is_ok();
        lab.peers = [vec!["rtk"], vec!["tokf", "run"]].into_iter().filter(is_installed).collect();
        Ok(lab)
    }

    pub(crate) fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    /// As an agent runs it: no input, and its output read through pipes.
    pub(crate) fn command(&self, words: &[&str]) -> Command {
        let path =
            format!("{}:{}", self.path("bin").display(), env::var("PATH").unwrap_or_default());
        // Given a path, std spawns without a fork, which would add its own time to every figure.
        let found =
            env::split_paths(&path).map(|folder| folder.join(words[0])).find(|file| file.is_file());
        let mut command = Command::new(found.unwrap_or(words[0].into()));
        command.args(&words[1..]).current_dir(self.path("work")).stdin(Stdio::null()).env_clear();
        command.env("HOME", self.path("home")).env("PATH", path).env("LANG", "C.UTF-8");
        command.env("RTK_TELEMETRY_DISABLED", "1").env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    pub(crate) fn shell(&self, script: &str) -> Result<()> {
        ensure!(self.command(&["sh", "-ec", script]).status()?.success(), "failed: {script}");
        Ok(())
    }
}

/// `cargo bench` builds the program with the features that the tests' crates ask for, such as more
/// regex engines. That is not the program that users get.
fn build_as_users_do() -> Result<PathBuf> {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--locked", "--target-dir"]).arg(&target);
    let status = cargo.current_dir(env!("CARGO_MANIFEST_DIR")).status()?;
    ensure!(status.success(), "the release build failed");
    Ok(target.join("release/tokcut"))
}

pub(crate) fn seconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    command.output()?;
    Ok(start.elapsed().as_secs_f64())
}

pub(crate) fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

#[derive(Deserialize)]
pub(crate) struct Case {
    pub(crate) command: String,
    pub(crate) source: String,
    pub(crate) pty: bool,
    pub(crate) piped_bytes: Option<usize>,
    pub(crate) input: String,
    pub(crate) output: String,
}

pub(crate) fn cases_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")
}

pub(crate) fn read_case(path: &Path) -> Result<Case> {
    Ok(toml::from_str(&fs::read_to_string(path)?)?)
}
