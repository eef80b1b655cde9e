//! Runs a configured command under a supervisor.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use super::stop::{Stop, interrupted};
use super::supervisor::{self, Ended};
use super::{bounded_log, clock, descendants, text};
use crate::error::{Context, Result};
use crate::model::confinement::{Access, Denial};
use crate::model::member::provider::ProviderFault;
use crate::model::results::Exit;
use crate::model::time::Span;

/// Git sets these for hooks and aliases. A child that inherited them would use the user's own
/// checkout, whichever folder it ran in.
pub const REPOSITORY_VARIABLES: [&str; 6] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE"];

/// A command to run, with its environment and its limits.
pub struct Process<'a> {
    /// The argument of `sh -c`.
    pub script: &'a str,
    pub dir: &'a Path,
    /// Its whole environment. Nothing is inherited.
    pub env: &'a BTreeMap<OsString, OsString>,
    /// The files that it may reach. `None` leaves it unconfined.
    pub access: Option<&'a Access>,
    pub timeout: Span,
    /// The first `log_limit` bytes of output, and the end of the rest, are appended to this file.
    pub log: &'a Path,
    pub log_limit: u64,
    /// The prefix of its [mark](descendants::MARK), by which a later run finds surviving processes.
    pub owner: &'a str,
}

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Finished {
    pub exit: Exit,
    /// How many bytes the command printed. A command is ended when it reaches [`FLOOD_BYTES`].
    pub printed: u64,
    /// The accesses that confinement denied, as far as the output shows. The caller fills this in.
    pub denials: Vec<Denial>,
    /// What confinement may have withheld from a command that failed without showing a denial. It
    /// names the user's variables, so it is never stored in the state.
    pub hint: Option<String>,
    /// Why an agent could not reach its model. The caller fills this in.
    pub provider_fault: Option<ProviderFault>,
}

impl Finished {
    /// The end of a command that printed nothing.
    pub fn with(exit: Exit) -> Self {
        Self { exit, printed: 0, denials: Vec::new(), hint: None, provider_fault: None }
    }
}

impl Process<'_> {
    /// Runs the command to its end. When this returns, none of the command's processes is left.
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
        stop.set_pipe(child.stdin.take());
        let (output, end_report) = child
            .stdout
            .take()
            .zip(child.stderr.take())
            .ok_or("no pipes")
            .cannot("start a command")?;

        let (ended, printed) = thread::scope(|scope| {
            let watcher = scope.spawn(|| {
                let ended: Option<Ended> = serde_json::from_reader(end_report.take(4096)).ok();
                // A supervisor that reports nothing was killed, and has not cleaned up.
                if ended.is_none() {
                    descendants::end(&mark, None);
                }
                ended
            });
            let printed = bounded_log::copy(output, &mut log_file, self.log_limit);
            // The supervisor keeps the output open, so it has exited by now, unless the copy gave
            // up early. In that case, closing its input ends the command.
            stop.set_pipe(None);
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
        Ok(Finished { printed, ..Finished::with(exit) })
    }
}

/// The path by which to start this program again. On Linux it leads to the running version even
/// after an upgrade has replaced the file.
pub fn own_program() -> Result<PathBuf> {
    if cfg!(target_os = "linux") {
        return Ok("/proc/self/exe".into());
    }
    std::env::current_exe().cannot("find the lead's own program")
}
