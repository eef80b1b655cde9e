//! Watches what an agent prints, to notice when it or its provider hangs.

use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::formats::agent::{self, Transcript};
use crate::model::member::Agent;
use crate::model::results::Exit;
use crate::sys::text;

/// How often the log is looked at. A program that has reported the end of its work gets at least
/// this long to exit.
const TICK: Duration = Duration::from_secs(4);

/// What one start of an agent prints: its log from the byte `start` on.
pub struct Output<'a> {
    agent: Agent,
    log: &'a Path,
    start: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Hang {
    /// The program has reported the end of its work, and does not exit.
    AfterTheEnd,
    /// The program has sent its model the result of a tool, and gets no answer.
    OfTheProvider,
}

impl<'a> Output<'a> {
    /// What is added to `log` from now on.
    pub fn from_now(agent: Agent, log: &'a Path) -> Self {
        Self { agent, log, start: length_of(log) }
    }

    pub fn read(&self, exit: Exit) -> Transcript {
        let text = text::tail(self.log, length_of(self.log).saturating_sub(self.start));
        agent::read(self.agent, &text.unwrap_or_default(), exit)
    }

    /// Waits for a hang, or until the sender of `ended` is dropped. A model gets `patience` to answer.
    pub fn wait_for_hang(&self, ended: &Receiver<()>, patience: Duration) -> Option<Hang> {
        let mut seen = self.start;
        // It is counted in ticks, so that a machine's sleep adds only one.
        let mut silence = Duration::ZERO;
        let mut awaits_model = false;
        while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            let length = length_of(self.log);
            silence = if length == seen { silence + TICK } else { Duration::ZERO };
            seen = length;
            if silence == TICK {
                let transcript = self.read(Exit::TimedOut);
                if transcript.has_ended {
                    return Some(Hang::AfterTheEnd);
                }
                awaits_model = transcript.awaits_model;
            }
            if awaits_model && silence >= patience.max(TICK) {
                return Some(Hang::OfTheProvider);
            }
        }
        None
    }
}

fn length_of(log: &Path) -> u64 {
    log.metadata().map_or(0, |log| log.len())
}
