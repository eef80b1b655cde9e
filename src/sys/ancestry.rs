//! The processes that this one was started by.

use std::ffi::OsString;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// A hook manager puts a few processes between git and its hook, and never many.
const DEPTH: usize = 10;

/// The command lines of the parent, the parent's parent and so on, read as they are asked for.
pub fn command_lines() -> impl Iterator<Item = Vec<OsString>> {
    let mut system = System::new().ok();
    let mut next = Some(Pid::from_u32(std::os::unix::process::parent_id()));
    let details = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    let parent = move || {
        let (system, pid) = (system.as_mut()?, next?);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, details);
        let process = system.process(pid)?;
        next = process.parent();
        Some(process.cmd().to_vec())
    };
    std::iter::from_fn(parent).take(DEPTH)
}
