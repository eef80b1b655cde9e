//! Tells the user whom a command is waiting for, once that has taken a while.

use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::notice;
use crate::formats::template::{clipped, one_line};

pub const PATIENCE: Duration = Duration::from_secs(2);

/// What the user was last told. Several threads may be waiting for the same thing.
static TOLD: Mutex<String> = Mutex::new(String::new());

pub struct Wait {
    last_look: Instant,
    has_told: bool,
}

impl Wait {
    pub fn start() -> Self {
        Self { last_look: Instant::now(), has_told: false }
    }

    /// Call it for as long as the wait goes on. The user hears of it again only if `reason` changes.
    pub fn goes_on(&mut self, reason: impl FnOnce() -> Option<String>) {
        if self.last_look.elapsed() < PATIENCE {
            return;
        }
        self.last_look = Instant::now();
        let Some(reason) = reason() else { return };
        let mut told = TOLD.lock();
        if *told != reason {
            notice::tell(&reason);
            *told = reason;
            self.has_told = true;
        }
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        if self.has_told {
            TOLD.lock().clear();
        }
    }
}

/// A living process by its id and command line and, if it is stopped, with the remedy.
pub fn describe(process: u32) -> Option<String> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(process));
    let details = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, details);
    let found = system.process(pid)?;
    let (program, args) = found.cmd().split_first()?;
    let mut words = vec![std::path::Path::new(program).file_name()?.to_string_lossy()];
    words.extend(args.iter().map(|arg| arg.to_string_lossy()));
    let mut text = format!("process {process} (`{}`)", clipped(&one_line(&words.join(" ")), 100));
    if found.status() == ProcessStatus::Stop {
        text += &format!(", which is stopped; to let it go on: fg, or kill -CONT {process}");
    }
    Some(text)
}
