//! Notes what a run's threads are busy with, for the report's account of where the time went.

use parking_lot::Mutex;

use crate::model::event::Fact;
use crate::model::run_time::Occupation;
use crate::rules::run_time::meter::{Doing, Meter};
use crate::sys::clock;

/// It notes nothing until it is started, and only a run starts it.
#[derive(Default)]
pub struct Timesheet(Mutex<Option<Meter>>);

impl Timesheet {
    pub fn start(&self, jobs: usize) {
        *self.0.lock() = Some(Meter::start(clock::now(), jobs));
    }

    /// Does `work`, and counts its time for `occupation`.
    pub fn count<T>(&self, occupation: Occupation, work: impl FnOnce() -> T) -> T {
        self.during(Doing::Work(occupation), work)
    }

    pub fn during<T>(&self, doing: Doing, work: impl FnOnce() -> T) -> T {
        if let Some(meter) = &mut *self.0.lock() {
            meter.begin(doing, clock::now());
        }
        let outcome = work();
        if let Some(meter) = &mut *self.0.lock() {
            meter.end(doing, clock::now());
        }
        outcome
    }

    /// A fact with the time since the last such fact, if it is to be recorded together with `facts`.
    /// It joins the end of every long stretch, so a run that is killed loses little of its account.
    pub fn take(&self, facts: &[Fact]) -> Option<Fact> {
        let ends_a_stretch = |fact: &Fact| {
            matches!(
                fact,
                Fact::Measured(_) | Fact::AttemptEnded(_) | Fact::Outages(_) | Fact::RunEnded
            )
        };
        if !facts.iter().any(ends_a_stretch) {
            return None;
        }
        let spent = self.0.lock().as_mut()?.take(clock::now());
        if spent.on.is_empty() { None } else { Some(Fact::TimeSpent(spent)) }
    }
}
