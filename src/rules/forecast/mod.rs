//! How long an item still needs: the plan's estimates, corrected by the pace seen so far, and
//! played through as the scheduler would start them. Waiting for a person counts as no time.

mod pace;
mod rehearsal;
mod stand_in;
#[cfg(test)]
mod tests;

use std::time::Duration;

use serde::Serialize;

use crate::model::item::Item;
use crate::model::plan::Task;
use crate::model::time::{Moment, Span};
use pace::Pace;
pub use pace::worked;

/// The time left. The outcome should lie between `low` and `high` four times out of five.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Forecast {
    pub low: Span,
    pub likely: Span,
    pub high: Span,
}

/// With `jobs` proofs at once, from `now` or, with none, from the run's last event.
pub fn time_left(item: &Item, jobs: usize, now: Option<Moment>) -> Forecast {
    let worked = worked(item, now);
    let pace = Pace::of(item, &worked);
    let left: Vec<f64> = item
        .proofs
        .values()
        .map(|proof| pace.left(item, proof, worked.get(&proof.id).copied().unwrap_or_default()))
        .collect();
    let tasks = rehearsal::length(item, &left, jobs.max(1)).max(rehearsal::busiest(item, &left));
    let likely = tasks + pace::review_left(item, now);

    // Tasks in a row even out each other's noise, and tasks side by side do not.
    let longest = left.iter().copied().fold(0.0, f64::max);
    let spread = pace.spread(if longest > 0.0 { tasks / longest } else { 1.0 });
    Forecast { low: span(likely / spread), likely: span(likely), high: span(likely * spread) }
}

/// How long `tasks` take by their estimates, if they are handed over as they are.
pub fn of_plan(tasks: &[Task], jobs: usize) -> Span {
    time_left(&stand_in::item(tasks.to_vec()), jobs, None).likely
}

/// Whole seconds, and no more than a span can be read back with.
fn span(seconds: f64) -> Span {
    const LONGEST: f64 = 99.0 * 365.0 * 24.0 * 3600.0;
    Span(Duration::from_secs(seconds.min(LONGEST).ceil() as u64))
}
