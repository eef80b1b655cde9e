//! Runs a configured command under a supervisor.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

pub use super::log::FLOOD_BYTES;
use super::stop::{Stop, interrupted};
use super::supervisor::{self, Ended};
use super::{clock, descendants, log, text};
use crate::error::{Context, Result};
use crate::model::confinement::{Access, Denial};
use crate::model::results::Exit;
use crate::model::time::Span;

/// Hooks and aliases get these. Left set, they would point git at the user's own checkout.
pub const REPOSITORY_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE"];

pub struct Process<'a> {
    /// For `sh -c`.
    pub script: &'a str,
    pub dir: &'a Path,
    /// All of its variables.
    pub env: &'a BTreeMap<OsString, OsString>,
    /// With none, it is not confined.
    pub access: Option<&'a Access>,
    pub timeout: Span,
    /// Output is added to this file, up to `log_limit` bytes and then its tail.
    pub log: &'a Path,
    pub log_limit: u64,
    /// The start of its processes' mark, by which a later run finds them.
    pub owner: &'a str,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Finished {
    pub exit: Exit,
    /// How many bytes it printed. At [`FLOOD_BYTES`] it was ended.
    pub printed: u64,
    /// What its output shows that it was denied. Whoever confined it fills this in.
    pub denials: Vec<Denial>,
    /// What it may have missed, if it failed and shows no denial. This names variables of the
    /// user's, so it never enters the state.
    pub hint: Option<String>,
}

impl Process<'_> {
    /// When this returns, none of the command's processes is left.
    pub fn run(self, stop: &Stop) -> Result<Finished> {
        if stop.is_set() {
            return Err(interrupted());
        }
        text::make_parent(self.log)?;
        let writing = format!("write {}", self.log.display());
        let mut log_file =
            File::options().create(true).append(true).open(self.log).cannot(&writing)?;
        let mark = format!("{}/{}", self.owner, clock::random_id());

        let mut command = Command::new(own_program()?);
        let access = serde_json::to_string(&self.access).cannot("confine a command")?;
        let timeout = self.timeout.0.as_millis().to_string();
        command.args([supervisor::ARGUMENT, &timeout, &access, self.script]);
        command.env_clear().envs(self.env);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command.current_dir(self.dir).env("PWD", self.dir).env(descendants::MARK, &mark);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            command.spawn().cannot(format_args!("start a command in {}", self.dir.display()))?;
        stop.hold(child.stdin.take());
        let (output, verdict) = child
            .stdout
            .take()
            .zip(child.stderr.take())
            .ok_or("no pipes")
            .cannot("start a command")?;

        let (ended, printed) = thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                let ended: Option<Ended> = serde_json::from_reader(verdict.take(4096)).ok();
                if ended.is_none() {
                    descendants::end(&mark, None);
                }
                ended
            });
            let printed = log::copy(output, &mut log_file, self.log_limit);
            // The supervisor holds the output open, so here it has gone unless the copy gave up.
            stop.hold(None);
            (watcher.join().ok().flatten(), printed)
        });
        let _ = child.wait();
        let printed = printed.cannot(&writing)?;
        let exit = match ended {
            Some(Ended::Code(code)) => Exit::Code(code),
            Some(Ended::Signal(signal)) => Exit::Signal(signal),
            Some(Ended::TimedOut) => Exit::TimedOut,
            Some(Ended::NotStarted(cause)) => return Err(cause).cannot("start `sh`"),
            Some(Ended::Cancelled) | None if stop.is_set() => return Err(interrupted()),
            Some(Ended::Cancelled) | None => Exit::Signal(signal_hook::consts::SIGTERM),
        };
        Ok(Finished { exit, printed, denials: Vec::new(), hint: None })
    }
}

/// On Linux this still names the running program after an upgrade has replaced its file.
pub fn own_program() -> Result<PathBuf> {
    if cfg!(target_os = "linux") {
        return Ok("/proc/self/exe".into());
    }
    std::env::current_exe().cannot("find the lead's own program")
}
