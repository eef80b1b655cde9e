//! Decides how long a provider is left alone after it has refused an agent.

use std::time::Duration;

use crate::model::member::Member;
use crate::model::member::provider::{Cause, Outage, ProviderFault};
use crate::model::time::Moment;

/// The pauses of a member without a `backoff`: these, and then [`LONG_PAUSES`].
const FIRST_PAUSES_SECONDS: [u64; 5] = [2, 10, 30, 120, 300];
/// Ten minutes each, for one night.
const LONG_PAUSES: [u64; 48] = [600; 48];

/// What is known of one provider.
#[derive(Default)]
pub struct Availability {
    /// How many pauses there have been since it last served an attempt to its end.
    pauses: usize,
    /// How many resets it has stated since then.
    resets: usize,
    /// The last fault that was counted in either number.
    last_fault: Option<Moment>,
    outage: Option<Outage>,
}

impl Availability {
    pub fn outage_at(&self, now: Moment) -> Option<Outage> {
        self.outage.clone().filter(|outage| outage.until.is_none_or(|until| now < until))
    }

    pub fn after_success(&mut self, started: Moment) {
        if self.last_fault <= Some(started) {
            self.pauses = 0;
            self.resets = 0;
        }
    }

    /// Returns the outage that `fault` starts or lengthens, if it does. Attempts that ran side by
    /// side meet the same outage, and only the first of them uses up a pause.
    pub fn after_fault(
        &mut self,
        member: &Member,
        fault: &ProviderFault,
        started: Moment,
        now: Moment,
    ) -> Option<Outage> {
        let is_counted = self.last_fault > Some(started);
        let (cause, until) = match fault.reset.filter(|reset| *reset > now) {
            _ if fault.cause == Cause::Login => (Cause::Login, None),
            Some(reset) if is_counted => (Cause::Limit, Some(reset)),
            Some(reset) => (Cause::Limit, self.count_reset(member, reset, now)),
            None if is_counted => return None,
            None => (Cause::Outage, self.take_pause(member, now)),
        };
        if !is_counted {
            self.last_fault = Some(now);
        }
        let lasts_as_long = |known: Outage| match (known.until, until) {
            (Some(known), Some(new)) => known >= new,
            (known, _) => known.is_none(),
        };
        if self.outage_at(now).is_some_and(lasts_as_long) {
            return None;
        }
        self.outage = Some(Outage { provider: member.provider()?, cause, until });
        self.outage.clone()
    }

    /// When to try again, if at all. Each reset in a row after the first uses up a pause, or a
    /// provider that always says "in 30 seconds" would be tried for ever.
    fn count_reset(&mut self, member: &Member, reset: Moment, now: Moment) -> Option<Moment> {
        self.resets += 1;
        if self.resets == 1 {
            return Some(reset);
        }
        match self.take_pause(member, now) {
            Some(end) => Some(end.max(reset)),
            // A weekly limit can follow that of a few hours, however short the `backoff` is.
            None if self.resets == 2 => Some(reset),
            None => None,
        }
    }

    /// The end of the next pause, if one is left.
    fn take_pause(&mut self, member: &Member, now: Moment) -> Option<Moment> {
        let pause = pause_number(self.pauses, member)?;
        self.pauses += 1;
        Some(Moment(now.0 + pause))
    }
}

fn pause_number(number: usize, member: &Member) -> Option<Duration> {
    match &member.backoff {
        Some(pauses) => pauses.get(number).map(|pause| pause.0),
        None => {
            let mut usual = FIRST_PAUSES_SECONDS.into_iter().chain(LONG_PAUSES);
            usual.nth(number).map(Duration::from_secs)
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::UNIX_EPOCH;

    use super::*;

    fn at(seconds: u64) -> Moment {
        Moment(UNIX_EPOCH + Duration::from_secs(seconds))
    }

    /// The end of the outage that a fault at `now` starts, in an attempt that began at `started`.
    fn fail(
        known: &mut Availability,
        started: u64,
        now: u64,
        reset: Option<u64>,
    ) -> Option<Option<Moment>> {
        let member = toml::from_str("agent = 'claude'\nbackoff = ['5s', '50s']").unwrap();
        let fault =
            ProviderFault { cause: Cause::Outage, message: String::new(), reset: reset.map(at) };
        known.after_fault(&member, &fault, at(started), at(now)).map(|outage| outage.until)
    }

    #[test]
    fn attempts_side_by_side_use_one_pause_and_a_success_gives_all_back() {
        let known = &mut Availability::default();
        assert_eq!(fail(known, 0, 10, None), Some(Some(at(15))));
        assert_eq!(fail(known, 0, 11, None), None);
        assert_eq!(fail(known, 15, 16, None), Some(Some(at(66))));
        known.after_success(at(66));
        assert_eq!(fail(known, 70, 71, None), Some(Some(at(76))));
        fail(known, 76, 77, None);
        assert_eq!(fail(known, 127, 128, None), Some(None));
    }

    #[test]
    fn a_stated_reset_counts_in_place_of_the_pauses_unless_it_has_passed() {
        let known = &mut Availability::default();
        assert_eq!(fail(known, 0, 10, Some(9000)), Some(Some(at(9000))));
        assert!(known.outage_at(at(8999)).is_some() && known.outage_at(at(9000)).is_none());
        assert_eq!(fail(known, 9000, 9001, Some(9000)), Some(Some(at(9006))));
    }

    #[test]
    fn resets_in_a_row_use_up_the_pauses_and_the_later_end_counts() {
        let known = &mut Availability::default();
        assert_eq!(fail(known, 0, 0, Some(30)), Some(Some(at(30))));
        assert_eq!(fail(known, 30, 30, Some(60)), Some(Some(at(60))));
        assert_eq!(fail(known, 60, 60, Some(90)), Some(Some(at(110))));
        assert_eq!(fail(known, 110, 110, Some(140)), Some(None));
    }

    #[test]
    fn attempts_that_always_overlap_use_up_the_pauses_too() {
        let known = &mut Availability::default();
        let mut ends = (0..10).map(|n| fail(known, n * 100, n * 100 + 150, Some(n * 100 + 180)));
        assert!(ends.any(|end| end == Some(None)));
    }

    #[test]
    fn two_limits_in_a_row_are_waited_out_even_with_no_pause_left() {
        let known = &mut Availability::default();
        fail(known, 0, 0, None);
        fail(known, 5, 5, None);
        assert_eq!(fail(known, 55, 60, Some(9000)), Some(Some(at(9000))));
        assert_eq!(fail(known, 55, 61, Some(9000)), None);
        assert_eq!(fail(known, 9000, 9001, Some(90_000)), Some(Some(at(90_000))));
        known.after_success(at(90_000));
        assert_eq!(fail(known, 90_100, 90_101, Some(90_102)), Some(Some(at(90_102))));
    }
}
