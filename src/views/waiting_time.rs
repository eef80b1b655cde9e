//! How long runs have had nothing to do but wait for a provider.

use std::time::Duration;

use crate::model::item::Item;
use crate::model::member::provider::Awaited;
use crate::model::time::Moment;

/// The periods in which `item` waited. `now` is given if a run is going on.
pub fn periods(item: &Item, now: Option<Moment>) -> Vec<(Moment, Moment)> {
    let mut periods = item.history.provider_waits.clone();
    if item.oversight.awaited == Some(Awaited::Provider) {
        periods.extend(item.running.zip(now));
    }
    periods
}

/// The length of `periods` together. Items of one run wait at the same time, and that counts once.
pub fn total(mut periods: Vec<(Moment, Moment)>) -> Duration {
    periods.sort();
    let mut total = Duration::ZERO;
    let mut counted_up_to = None;
    for (from, to) in periods {
        total += to.since(counted_up_to.map_or(from, |end| from.max(end)));
        counted_up_to = counted_up_to.max(Some(to));
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waits_at_the_same_time_count_once() {
        let at = |seconds| Moment(std::time::UNIX_EPOCH + Duration::from_secs(seconds));
        let periods = [(5, 12), (0, 10), (6, 7), (20, 21)].map(|(from, to)| (at(from), at(to)));
        assert_eq!(total(periods.into()).as_secs(), 13);
    }
}
