//! Runs this program without its terminal, and keeps the machine awake meanwhile.

use std::ffi::OsString;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use super::process::own_program;
use crate::error::{Context, Result};

/// The programs that keep a machine awake while the command that they are given runs.
const INHIBITORS: [(&str, &[&str]); 2] = [
    ("caffeinate", &["-i", "-s"]),
    ("systemd-inhibit", &["--what=idle:sleep", "--who=git exec-lead", "--why=An item is running"]),
];
const TIME_TO_EXIT: Duration = Duration::from_secs(1);

/// Starts this program again, with its output going to `log`. It must call [`leave_terminal`].
pub fn start(arguments: impl Iterator<Item = OsString>, log: &Path) -> Result<Child> {
    let open = || File::options().append(true).open(log).cannot("open the run's log");
    let mut command = Command::new(own_program()?);
    command.arg0("git-exec-lead").args(arguments).stdin(Stdio::null());
    command.stdout(open()?).stderr(open()?).spawn().cannot("start the run in the background")
}

/// Starts a session of its own, so that closing the terminal sends this process no signal.
pub fn leave_terminal() -> Result<()> {
    rustix::process::setsid().cannot("leave the terminal")?;
    Ok(())
}

/// The program with which this system can be kept awake.
pub fn inhibitor() -> Option<&'static str> {
    INHIBITORS.iter().map(|(program, _)| *program).find(|program| which::which(program).is_ok())
}

/// Keeps the machine awake until it is dropped, or this process dies.
pub struct Awake(Child);

impl Awake {
    /// If the system refuses, the inhibitor says so on standard error.
    pub fn keep() -> Option<Self> {
        let (program, arguments) = INHIBITORS.iter().find(|it| Some(it.0) == inhibitor())?;
        // `cat` ends when its input is closed, which the system does for a process that is killed.
        let mut command = Command::new(program);
        command.args(*arguments).arg("cat").stdin(Stdio::piped()).spawn().ok().map(Self)
    }
}

impl Drop for Awake {
    fn drop(&mut self) {
        self.0.stdin = None;
        let closed = Instant::now();
        while matches!(self.0.try_wait(), Ok(None)) && closed.elapsed() < TIME_TO_EXIT {
            std::thread::sleep(Duration::from_millis(10));
        }
        let _ = self.0.kill();
    }
}
