//! The small process that stands between the lead and each command that it runs.
//!
//! The supervisor's standard input is a pipe from the lead. When the lead closes that pipe, or
//! dies, the supervisor ends the command and all its descendants. The command's output goes to
//! standard output, and one line of JSON on standard error says how the command ended.

use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, WaitOptions, kill_process, wait};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::clock::AwakeClock;
use super::{confine, descendants};
use crate::model::confinement::Access;

/// Given as the first argument, this makes the program a supervisor. The whole command line is
/// `ARGUMENT MILLISECONDS ACCESS SCRIPT`. `ACCESS` is JSON, and `null` for an unconfined command.
pub const ARGUMENT: &str = "--supervise";

/// If this variable is set, a command that must end gets `SIGTERM` before its descendants do, and has
/// [`HEAD_START`] to end them in its own way.
pub const ENDS_ITSELF: &str = "EXEC_LEAD_ENDS_ITSELF";
const HEAD_START: Duration = Duration::from_secs(3);

/// How the command ended, as the supervisor reports it to the lead.
#[derive(Debug, Serialize, Deserialize)]
pub enum Ended {
    Code(i32),
    Signal(i32),
    TimedOut,
    Cancelled,
    NotStarted(String),
}

/// Why the supervisor stops waiting. The first of these to arrive counts.
struct Ending {
    ended: Ended,
    /// False also if that is not known.
    has_no_children: bool,
}

impl Ending {
    const CANCELLED: Self = Self { ended: Ended::Cancelled, has_no_children: false };
    const TIMED_OUT: Self = Self { ended: Ended::TimedOut, has_no_children: false };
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
    // A new session has no terminal, so a member cannot prompt, and Ctrl-C reaches only the lead.
    rustix::process::setsid()?;
    #[cfg(target_os = "linux")]
    rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    let mut signals = Signals::new([SIGTERM, SIGINT, SIGHUP])?;

    let child = Pid::from_child(&start(script, access.as_ref())?);

    let (sender, receiver) = mpsc::channel();
    let on_signal = sender.clone();
    thread::spawn(move || {
        if signals.forever().next().is_some() {
            let _ = on_signal.send(Ending::CANCELLED);
        }
    });
    let on_close = sender.clone();
    thread::spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        let _ = on_close.send(Ending::CANCELLED);
    });
    thread::spawn(move || reap(child, &sender));

    let Ending { ended, has_no_children } = first_ending(&receiver, timeout);
    if matches!(ended, Ended::Cancelled | Ended::TimedOut)
        && std::env::var_os(ENDS_ITSELF).is_some()
        && kill_process(child, Signal::TERM).is_ok()
    {
        let _ = receiver.recv_timeout(HEAD_START);
    }
    // Only Linux hands orphans to the supervisor, so only there does having no children prove that
    // no descendant is left.
    let is_all_gone = has_no_children && cfg!(target_os = "linux");
    if !is_all_gone {
        descendants::end(&mark, Some(std::process::id()));
        while let Ok(Some(_)) = wait(WaitOptions::NOHANG) {}
    }
    Ok(ended)
}

/// Only the time in which the machine is awake counts towards `timeout`.
fn first_ending(receiver: &Receiver<Ending>, timeout: Duration) -> Ending {
    let mut clock = AwakeClock::start();
    loop {
        let left = timeout.saturating_sub(clock.read());
        match receiver.recv_timeout(left.min(AwakeClock::TICK)) {
            Ok(ending) => return ending,
            Err(RecvTimeoutError::Timeout) if !left.is_zero() => {}
            Err(_) => return Ending::TIMED_OUT,
        }
    }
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

/// Collects every child that exits, and reports the end of the one whose id is `command`.
fn reap(command: Pid, sender: &Sender<Ending>) {
    while let Ok(Some((pid, status))) = rustix::io::retry_on_intr(|| wait(WaitOptions::empty())) {
        if pid == command {
            let signal = Ended::Signal(status.terminating_signal().unwrap_or_default());
            let ended = status.exit_status().map_or(signal, Ended::Code);
            let has_no_children = wait(WaitOptions::NOHANG).is_err();
            let _ = sender.send(Ending { ended, has_no_children });
        }
    }
}
