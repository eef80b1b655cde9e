//! The small process that stands between the lead and each command that it runs.
//!
//! Its standard input is a pipe from the lead. When that closes, by the lead's wish or by its
//! death, the command and all its descendants are ended. The command's output goes to standard
//! output, and one line on standard error says how it ended.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use rustix::process::{WaitOptions, wait};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::{confine, descendants};
use crate::model::confinement::Access;

/// As the first argument, it makes the program a supervisor: `ARGUMENT MILLISECONDS ACCESS SCRIPT`.
/// `ACCESS` is JSON, and `null` for a command that is not confined.
pub const ARGUMENT: &str = "--supervise";

#[derive(Debug, Serialize, Deserialize)]
pub enum Ended {
    Code(i32),
    Signal(i32),
    TimedOut,
    Cancelled,
    NotStarted(String),
}

pub fn main(milliseconds: &str, access: &str, script: &str) {
    let timeout = Duration::from_millis(milliseconds.parse().unwrap_or_default());
    let ended = supervise(timeout, access, script)
        .unwrap_or_else(|fault| Ended::NotStarted(fault.to_string()));
    let _ = writeln!(io::stderr(), "{}", serde_json::json!(ended));
}

fn supervise(timeout: Duration, access: &str, script: &str) -> io::Result<Ended> {
    let access: Option<Access> = serde_json::from_str(access)?;
    let mark = std::env::var(descendants::MARK).map_err(io::Error::other)?;
    // With no terminal, a member cannot prompt, and Ctrl-C reaches only the lead.
    rustix::process::setsid()?;
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let mut signals = Signals::new([SIGTERM, SIGINT, SIGHUP])?;

    let child = start(script, access.as_ref())?.id();

    let (sender, receiver) = mpsc::channel();
    let (on_signal, on_close) = (sender.clone(), sender.clone());
    thread::spawn(move || {
        signals.forever().next().map(|_| on_signal.send((Ended::Cancelled, false)))
    });
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        on_close.send((Ended::Cancelled, false))
    });
    thread::spawn(move || reap(child, &sender));

    let (ended, childless) = receiver.recv_timeout(timeout).unwrap_or((Ended::TimedOut, false));
    // Only Linux hands orphans to the supervisor, so only there does "no children" mean "none left".
    if !(childless && cfg!(target_os = "linux")) {
        descendants::end(&mark, Some(std::process::id()));
        while let Ok(Some(_)) = wait(WaitOptions::NOHANG) {}
    }
    Ok(ended)
}

fn start(script: &str, access: Option<&Access>) -> io::Result<Child> {
    fn detach(command: &mut Command) {
        command.stdin(Stdio::null()).stderr(io::stdout()).process_group(0);
    }
    if let Some(access) = access {
        return confine::spawn(script, access, detach);
    }
    let mut command = Command::new("sh");
    detach(command.args(["-c", script]));
    command.spawn()
}

/// Collects every child that exits. Reports the end of `command`, and whether it was the last.
fn reap(command: u32, sender: &Sender<(Ended, bool)>) {
    while let Ok(Some((pid, status))) = rustix::io::retry_on_intr(|| wait(WaitOptions::empty())) {
        if pid.as_raw_nonzero().get().unsigned_abs() == command {
            let signal = Ended::Signal(status.terminating_signal().unwrap_or_default());
            let childless = wait(WaitOptions::NOHANG).is_err();
            let _ = sender.send((status.exit_status().map_or(signal, Ended::Code), childless));
        }
    }
}
