//! Stops jobs from another thread, or on Ctrl-C.

use std::process::ChildStdin;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use crate::error::{Context, Error, Kind, Result};

/// Git passes a signal on to its subcommand, so one Ctrl-C can arrive twice within this time.
const ECHO: Duration = Duration::from_secs(1);

/// Stops one job: the command that it is running, and any that it would start.
#[derive(Clone, Default)]
pub struct Stop(Arc<Mutex<Switch>>);

#[derive(Default)]
struct Switch {
    stopped: bool,
    /// The running supervisor's standard input. Closing it ends the command.
    pipe: Option<ChildStdin>,
    children: Vec<Stop>,
}

impl Stop {
    /// One that Ctrl-C and `SIGTERM` set. A later signal ends the program at once, which loses
    /// no more than `kill -9` does. A hang-up is left alone, so that `nohup` works.
    pub fn on_signal() -> Result<Self> {
        let mut signals = Signals::new([SIGINT, SIGTERM]).cannot("listen for Ctrl-C")?;
        let stop = Self::default();
        let listener = stop.clone();
        thread::spawn(move || {
            let mut first = None;
            for signal in signals.forever() {
                if first.get_or_insert_with(Instant::now).elapsed() > ECHO {
                    let _ = signal_hook::low_level::emulate_default_handler(signal);
                }
                listener.stop();
            }
        });
        Ok(stop)
    }

    /// One that can be set alone, and is set when this one is.
    pub fn child(&self) -> Self {
        let mut switch = self.0.lock();
        let child =
            Self(Arc::new(Mutex::new(Switch { stopped: switch.stopped, ..Switch::default() })));
        switch.children.retain(|child| Arc::strong_count(&child.0) > 1);
        switch.children.push(child.clone());
        child
    }

    pub fn stop(&self) {
        let was =
            std::mem::replace(&mut *self.0.lock(), Switch { stopped: true, ..Switch::default() });
        was.children.iter().for_each(Self::stop);
    }

    pub fn is_set(&self) -> bool {
        self.0.lock().stopped
    }

    pub(super) fn hold(&self, pipe: Option<ChildStdin>) {
        let mut switch = self.0.lock();
        switch.pipe = pipe.filter(|_| !switch.stopped);
    }
}

pub fn interrupted() -> Error {
    Error::new(Kind::Interrupted, "interrupted")
}
