//! Lets one process wake another, so that a lead need not poll the state.
//!
//! The signal is `SIGURG`, which any process that does not listen for it ignores.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::SIGURG;
use signal_hook::iterator::{Handle, Signals};

use super::text;
use crate::error::{Context, Result};

pub struct Bell {
    file: PathBuf,
    handle: Handle,
}

/// Calls `rung` whenever someone rings `file`, until the bell is dropped.
pub fn listen(file: &Path, rung: impl Fn() + Send + 'static) -> Result<Bell> {
    let mut signals = Signals::new([SIGURG]).cannot("listen for other processes")?;
    text::write(file, std::process::id().to_string())?;
    let handle = signals.handle();
    thread::spawn(move || signals.forever().for_each(|_| rung()));
    Ok(Bell { file: file.to_owned(), handle })
}

pub fn ring(file: &Path) {
    signal(file, Signal::URG);
}

/// To the process whose id is in `file`. The caller knows that it is still that process.
pub fn signal(file: &Path, signal: Signal) {
    if let Some(pid) = fs::read_to_string(file)
        .ok()
        .and_then(|text| Pid::from_raw(text.parse::<i32>().ok()?.max(0)))
    {
        let _ = kill_process(pid, signal);
    }
}

impl Drop for Bell {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.file);
        self.handle.close();
    }
}
