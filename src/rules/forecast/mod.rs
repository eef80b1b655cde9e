//! How long an item still needs.
//!
//! The plan's estimates are corrected by how long work has really taken so far. The remaining
//! proofs are then played through in the order in which the scheduler would start them. Waiting
//! for a person counts as no time. Inside this module, times are seconds as `f64`.

mod calibration;
mod dry_run;
mod elapsed;
mod replay;
#[cfg(test)]
mod tests;
pub(super) mod unstarted_item;

use std::time::Duration;

use calibration::Calibration;
pub use elapsed::time_worked;
pub use replay::Replay;
use serde::Serialize;

use crate::model::item::Item;
use crate::model::plan::Task;
use crate::model::time::{Moment, Span};

/// The time left. The outcome should lie between `low` and `high` four times out of five.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Forecast {
    pub low: Span,
    pub likely: Span,
    pub high: Span,
}

/// The forecast with `jobs` proofs in flight at once. It counts from `now` or, if that is `None`,
/// from the run's last event.
pub fn time_left(item: &Item, jobs: usize, now: Option<Moment>) -> Forecast {
    let worked = time_worked(item, now);
    let calibration = Calibration::of(item, &worked);
    let mut left = Vec::with_capacity(item.proofs.len());
    for proof in item.proofs.values() {
        let worked = worked.get(&proof.id).copied().unwrap_or_default();
        left.push(calibration.time_left(item, proof, worked));
    }
    let for_proofs =
        dry_run::length(item, &left, jobs.max(1)).max(dry_run::busiest_member(item, &left));
    let likely = for_proofs + calibration::review_left(item, now);

    // The errors of proofs in a row even out, and those of proofs side by side do not.
    let longest = left.iter().copied().fold(0.0, f64::max);
    let in_a_row = if longest > 0.0 { for_proofs / longest } else { 1.0 };
    let spread = calibration.spread(in_a_row);
    Forecast { low: span(likely / spread), likely: span(likely), high: span(likely * spread) }
}

/// How long a plan's `tasks` take by their estimates alone, with `jobs` proofs in flight at once.
pub fn of_plan(tasks: &[Task], jobs: usize) -> Span {
    time_left(&unstarted_item::with_tasks(tasks.to_vec()), jobs, None).likely
}

/// Rounds up to whole seconds, and stays below the longest span that can be parsed again.
fn span(seconds: f64) -> Span {
    const LONGEST: f64 = 99.0 * 365.0 * 24.0 * 3600.0;
    Span(Duration::from_secs(seconds.min(LONGEST).ceil() as u64))
}
