//! Runs the programs through which forges and logins are reached.

use std::io::Write;
use std::process::{Command, Output, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use crate::error::{Context, Error, Result};

const TIMEOUT: Duration = Duration::from_secs(120);

/// Runs `command` with `input`, whatever its exit code. Secrets pass only through its pipes, so
/// neither they nor its output are ever logged.
pub fn run(command: &mut Command, input: &str) -> Result<Output> {
    let name = command.get_program().to_string_lossy().into_owned();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|cause| {
        Error::input(format!("cannot run {name}: {cause}")).hint(format!("install {name}, on PATH"))
    })?;
    let pid = Pid::from_child(&child);
    if let Some(mut pipe) = child.stdin.take() {
        let input = input.to_owned();
        thread::spawn(move || pipe.write_all(input.as_bytes()));
    }
    let (sender, ended) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output()));
    let Ok(output) = ended.recv_timeout(TIMEOUT) else {
        let _ = kill_process(pid, Signal::KILL);
        return Err(Error::environment(format!("{name} gave no answer within two minutes")));
    };
    output.cannot(format_args!("run {name}"))
}

/// What `command` prints. Empty if it fails or is not installed.
pub fn ask(command: &mut Command, input: &str) -> String {
    match run(command, input) {
        Ok(output) if output.status.success() => String::from_utf8_lossy(&output.stdout).into(),
        _ => String::new(),
    }
}

/// `curl`, ready for a request whose secret options come on its standard input. It reads no
/// settings of the user's and follows no redirect, so a token goes only to `url`.
pub fn curl(url: &str) -> Command {
    let mut command = Command::new("curl");
    command.args(["--disable", "--silent", "--show-error", "--include", "--globoff"]);
    command.args(["--suppress-connect-headers", "--connect-timeout", "15", "--config", "-"]);
    command.args(["--proto", "=http,https", "--url", url]);
    command
}
