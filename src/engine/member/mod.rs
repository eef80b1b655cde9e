//! Runs a member in its worktree: a script, or a coding agent.

pub mod acp_client;
mod agent;
mod agent_output;
mod launch;
pub mod left_out;
pub mod providers;
pub mod work;

use std::fs;

pub use launch::{Assignment, EarlierSession, Launch, Launched};

use crate::engine::exec::agent_folders;
use crate::error::{Context, Error, Result};
use crate::model::member::Usage;
use crate::sys::process::Finished;
use crate::sys::stop::Stop;
use crate::sys::{files, text};

/// Gives the member its brief, waits for it to end, and fetches its result file.
pub fn run(launch: &Launch, stop: &Stop) -> Launched {
    if let Err(fault) = forget_earlier_attempts(launch).and_then(|()| copy_brief(launch)) {
        return Launched { finished: Err(fault), usage: Usage::default() };
    }
    let mut launched = match launch.assignment.member.agent {
        Some(kind) => agent::run(launch, kind, stop),
        None => Launched { finished: run_script(launch, stop), usage: Usage::default() },
    };
    if let Err(fault) = fetch_result(launch)
        && launched.finished.is_ok()
    {
        launched.finished = Err(fault);
    }
    launched
}

fn forget_earlier_attempts(launch: &Launch) -> Result<()> {
    if launch.assignment.session.is_some() {
        return Ok(());
    }
    agent_folders::forget(&launch.lease.worktree)
}

/// The member gets a copy in a folder of its own, since it may not write among the lead's files.
fn copy_brief(launch: &Launch) -> Result<()> {
    files::remove(&launch.exchange())?;
    let brief = fs::read(launch.folder.join("brief.md")).cannot("read the brief")?;
    text::write(&launch.exchange().join("brief.md"), brief)
}

fn run_script(launch: &Launch, stop: &Stop) -> Result<Finished> {
    let Assignment { id, member, .. } = launch.assignment;
    let Some(script) = member.program() else {
        return Err(Error::environment(format!("{id} has no command")));
    };
    launch.execute(script, Vec::new(), launch.executor.config.run.attempt_timeout, stop)
}

/// A symbolic link is not followed, since it could lead to a file that the member may not read.
/// Anything but an ordinary file is kept as an empty folder, which later fails as an unreadable result.
fn fetch_result(launch: &Launch) -> Result<()> {
    let written = launch.exchange().join("result.yaml");
    let kept = launch.folder.join("result.yaml");
    if let Ok(metadata) = fs::symlink_metadata(&written) {
        if metadata.is_file() {
            fs::copy(written, kept).cannot("keep the member's result")?;
        } else {
            fs::create_dir_all(kept).cannot("keep the member's result")?;
        }
    }
    files::remove(&launch.exchange())
}
