//! A command, usually the lead, that runs in the background while a story acts on it.

use std::io::{Read, Seek};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Output};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::Outcome;

pub struct Running {
    child: Child,
    /// Standard output and standard error.
    output: [std::fs::File; 2],
}

impl Running {
    pub fn start(mut command: Command) -> Self {
        let output = [(); 2].map(|()| tempfile::tempfile().unwrap());
        command.stdout(output[0].try_clone().unwrap()).stderr(output[1].try_clone().unwrap());
        Self { child: command.process_group(0).spawn().unwrap(), output }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Waits until the command has printed something, and so is ready for a signal.
    pub fn wait_for_output(&self) {
        wait_until("output", || self.output.iter().any(|file| file.metadata().unwrap().len() > 0));
    }

    /// Wakes a sleeping lead, with the signal that its other commands use for that.
    pub fn wake(&self) {
        self.send(Signal::URG);
    }

    /// Sends `signal` to the command's whole process group, as a terminal does with Ctrl-C.
    pub fn send(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.child), signal).unwrap();
    }

    /// Sends `signal`, and waits for the command to end.
    pub fn signal(self, signal: Signal) -> Outcome {
        self.send(signal);
        self.finish()
    }

    pub fn finish(mut self) -> Outcome {
        wait_until("the lead's exit", || self.child.try_wait().unwrap().is_some());
        let [stdout, stderr] = self.output.each_mut().map(|file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
            bytes
        });
        Output { status: self.child.wait().unwrap(), stdout, stderr }.into()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Polls until `is_so`. The time limit only keeps a broken story from hanging.
#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    loop {
        let asked = Instant::now();
        if is_so() {
            return;
        }
        assert!(started.elapsed() < Duration::from_secs(180), "waited in vain for {what}");
        // A costly question is asked less often, or it would slow down the work that it waits for.
        let pause = asked.elapsed() * 10;
        std::thread::sleep(pause.clamp(Duration::from_millis(20), Duration::from_secs(1)));
    }
}

/// Whether a process exists and is not a zombie.
pub fn is_alive(pid: &str) -> bool {
    let pid = pid.trim().parse().unwrap();
    let mut system = System::new().unwrap();
    let only = ProcessesToUpdate::Some(&[pid]);
    system.refresh_processes_specifics(only, true, ProcessRefreshKind::nothing());
    system.process(pid).is_some_and(|process| process.status() != ProcessStatus::Zombie)
}
