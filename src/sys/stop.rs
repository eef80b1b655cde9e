//! Stops jobs from another thread, or on Ctrl-C.

use std::process::ChildStdin;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::clock;
use crate::error::{Context, Error, Kind, Result};

/// Git passes a signal on to its subcommand, so one Ctrl-C can arrive twice. Signals within this
/// time of the first count as one.
const SAME_SIGNAL_WITHIN: Duration = Duration::from_secs(1);

/// Cancels one job. Once set, it ends the job's running command and keeps others from starting.
#[derive(Clone, Default)]
pub struct Stop(Arc<Mutex<Switch>>);

#[derive(Default)]
struct Switch {
    stopped: bool,
    /// The running supervisor's standard input. Closing it ends the command.
    pipe: Option<ChildStdin>,
    children: Vec<Stop>,
    /// It gets a message when the stop is set.
    waiting: Option<Sender<()>>,
}

impl Stop {
    /// A stop that Ctrl-C and `SIGTERM` set. A second signal ends the program at once, which loses
    /// no more than `kill -9` does. `SIGHUP` is not handled, so that `nohup` works.
    pub fn on_signal() -> Result<Self> {
        let mut signals = Signals::new([SIGINT, SIGTERM]).cannot("listen for Ctrl-C")?;
        let stop = Self::default();
        let listener = stop.clone();
        thread::spawn(move || {
            let mut first = None;
            for signal in signals.forever() {
                if first.get_or_insert_with(Instant::now).elapsed() > SAME_SIGNAL_WITHIN {
                    let _ = signal_hook::low_level::emulate_default_handler(signal);
                }
                listener.stop();
            }
        });
        Ok(stop)
    }

    /// A new stop that is set whenever this one is, and can also be set on its own.
    pub fn child(&self) -> Self {
        let mut switch = self.0.lock();
        let child =
            Self(Arc::new(Mutex::new(Switch { stopped: switch.stopped, ..Switch::default() })));
        // Children that nobody else refers to belong to jobs that have ended.
        switch.children.retain(|child| Arc::strong_count(&child.0) > 1);
        switch.children.push(child.clone());
        child
    }

    pub fn stop(&self) {
        let was =
            std::mem::replace(&mut *self.0.lock(), Switch { stopped: true, ..Switch::default() });
        for child in &was.children {
            child.stop();
        }
        if let Some(waiting) = was.waiting {
            let _ = waiting.send(());
        }
    }

    /// Has `waiting` get a message if the stop is set from now on.
    pub fn tell_when_set(&self, waiting: Sender<()>) {
        self.0.lock().waiting = Some(waiting);
    }

    pub fn is_set(&self) -> bool {
        self.0.lock().stopped
    }

    /// Waits for `time` to pass on the system's clock. It fails if the stop is set meanwhile.
    pub fn sleep(&self, time: Duration) -> Result<()> {
        let started = clock::wall();
        while !self.is_set() {
            let left = time.saturating_sub(clock::wall().since(started));
            if left.is_zero() {
                return Ok(());
            }
            thread::sleep(left.min(Duration::from_millis(100)));
        }
        Err(interrupted())
    }

    /// Keeps the supervisor's input open until the stop is set. `None` closes it.
    pub(super) fn set_pipe(&self, pipe: Option<ChildStdin>) {
        let mut switch = self.0.lock();
        switch.pipe = if switch.stopped { None } else { pipe };
    }
}

pub fn interrupted() -> Error {
    Error::new(Kind::Interrupted, "interrupted")
}
