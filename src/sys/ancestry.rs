//! The command lines of other processes.

use std::ffi::OsString;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// A hook manager puts a few processes between git and its hook, and never many.
const DEPTH: usize = 10;

/// The command lines of the parent, the parent's parent and so on, read as they are asked for.
pub fn command_lines() -> impl Iterator<Item = Vec<OsString>> {
    upwards_from(std::os::unix::process::parent_id()).take(DEPTH)
}

pub fn upwards_from(process: u32) -> impl Iterator<Item = Vec<OsString>> {
    let (mut system, mut next) = (System::new().ok(), Some(Pid::from_u32(process)));
    let details = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    std::iter::from_fn(move || {
        let (system, pid) = (system.as_mut()?, next?);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, details);
        let process = system.process(pid)?;
        next = process.parent();
        Some(process.cmd().to_vec())
    })
}
