//! The slots that the items of one run share. With one item, its own `jobs` is the only limit.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::sleep;
use std::time::Duration;

use crate::error::Result;
use crate::sys::stop::{Stop, interrupted};

const POLL: Duration = Duration::from_millis(50);

/// The number of slots that are free.
pub struct Slots(AtomicUsize);

/// Each member at work has one of these.
pub(super) static FOR_MEMBERS: Slots = Slots(AtomicUsize::new(usize::MAX));
/// Each item has one of these while it tests its base.
pub(super) static FOR_STARTS: Slots = Slots(AtomicUsize::new(usize::MAX));

/// Lets all the items of this process have `jobs` members at work together.
pub fn share(jobs: usize) {
    FOR_MEMBERS.0.store(jobs, Ordering::SeqCst);
    FOR_STARTS.0.store(jobs, Ordering::SeqCst);
}

/// A slot, which is given back when this is dropped.
pub struct Taken(&'static Slots);

impl Slots {
    pub fn try_take(&'static self) -> Option<Taken> {
        let take = |free: usize| free.checked_sub(1);
        self.0.fetch_update(Ordering::SeqCst, Ordering::SeqCst, take).ok().map(|_| Taken(self))
    }

    pub fn wait_for_one(&'static self, stop: &Stop) -> Result<Taken> {
        while !stop.is_set() {
            if let Some(taken) = self.try_take() {
                return Ok(taken);
            }
            sleep(POLL);
        }
        Err(interrupted())
    }

    pub fn has_free(&self) -> bool {
        self.0.load(Ordering::SeqCst) > 0
    }
}

impl Drop for Taken {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, Ordering::SeqCst);
    }
}
