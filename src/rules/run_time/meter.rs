//! Divides the time of a run, in which work overlaps, into parts that add up to its length.
//!
//! Each moment counts once, for the first [`Occupation`] that is going on. So a suite that runs
//! beside a member costs nothing here, and only a suite that no member covers does.

use std::collections::BTreeMap;

use crate::model::run_time::{Occupation, TimeSpent};
use crate::model::time::{Moment, Span};

/// What one of a run's threads is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doing {
    Work(Occupation),
    /// It has a suite to run, and `max_suites` are running already.
    WaitingForMaxSuites,
}

pub struct Meter {
    /// How many threads are doing each thing.
    threads: BTreeMap<Doing, u32>,
    /// The moment up to which the time has been divided.
    since: Moment,
    spent: TimeSpent,
}

impl Meter {
    pub fn start(now: Moment, jobs: usize) -> Self {
        Self {
            threads: BTreeMap::new(),
            since: now,
            spent: TimeSpent { jobs, ..Default::default() },
        }
    }

    pub fn begin(&mut self, doing: Doing, now: Moment) {
        self.advance(now);
        *self.threads.entry(doing).or_default() += 1;
    }

    pub fn end(&mut self, doing: Doing, now: Moment) {
        self.advance(now);
        self.threads.insert(doing, self.count(doing).saturating_sub(1));
    }

    /// The time since the last call, or since the start.
    pub fn take(&mut self, now: Moment) -> TimeSpent {
        self.advance(now);
        let next = TimeSpent { jobs: self.spent.jobs, ..Default::default() };
        std::mem::replace(&mut self.spent, next)
    }

    fn count(&self, doing: Doing) -> u32 {
        self.threads.get(&doing).copied().unwrap_or(0)
    }

    fn advance(&mut self, now: Moment) {
        let passed = now.since(self.since);
        self.since = self.since.max(now);
        let is_going_on = |it: &Occupation| self.count(Doing::Work(*it)) > 0;
        let first = Occupation::ALL.iter().copied().find(is_going_on).unwrap_or(Occupation::Lead);
        self.spent.charge(first, passed);

        // If the waiting suites had run too, all of them together would have taken no longer.
        let waiting = self.count(Doing::WaitingForMaxSuites);
        if waiting > 0 && matches!(first, Occupation::Suites | Occupation::Breaks) {
            let running = self.count(Doing::Work(Occupation::Suites))
                + self.count(Doing::Work(Occupation::Breaks));
            self.spent.lost_to_max_suites.0 +=
                Span::measured(passed * waiting / (waiting + running)).0;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use super::Doing::*;
    use super::Occupation::*;
    use super::*;

    fn at(second: u64) -> Moment {
        Moment(UNIX_EPOCH + Duration::from_secs(second))
    }

    /// Meters the first 100 seconds of a run. Each period is what a thread did, from when to when.
    fn metered(periods: &[(Doing, u64, u64)]) -> TimeSpent {
        let mut meter = Meter::start(at(0), 1);
        let mut spent = TimeSpent::default();
        for second in 0..=100 {
            for (doing, from, to) in periods {
                if *from == second {
                    meter.begin(*doing, at(second));
                }
                if *to == second {
                    meter.end(*doing, at(second));
                }
            }
            if second % 25 == 0 {
                spent.add(&meter.take(at(second)));
            }
        }
        spent
    }

    #[test]
    fn a_moment_counts_once_for_the_first_thing_that_goes_on() {
        let spent = metered(&[
            (Work(Setup), 0, 20),
            (Work(Members), 10, 40),
            (Work(Members), 30, 50),
            (Work(Suites), 45, 60),
            (Work(Breaks), 55, 63),
            (Work(Provider), 70, 99),
        ]);
        let seconds: Vec<_> = Occupation::ALL.iter().map(|it| spent.of(*it).as_secs()).collect();
        assert_eq!(seconds, [40, 10, 3, 10, 29, 8]);
    }

    #[test]
    fn the_parts_add_up_however_the_work_overlaps() {
        for seed in 0..50 {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut period = |_| {
                let from = random.u64(..100);
                let occupation = Occupation::ALL[random.usize(..Occupation::ALL.len())];
                (Work(occupation), from, random.u64(from..=100))
            };
            let periods: Vec<_> = (0..8).map(&mut period).collect();
            assert_eq!(metered(&periods).total().as_secs(), 100, "seed {seed}");
        }
    }

    #[test]
    fn a_suite_that_waits_for_another_loses_time_only_while_no_member_works() {
        let periods = [(Work(Suites), 0, 40), (WaitingForMaxSuites, 0, 40), (Work(Members), 0, 10)];
        assert_eq!(metered(&periods).lost_to_max_suites.0.as_secs(), 15);
    }

    #[test]
    fn a_clock_that_goes_back_adds_no_time() {
        let mut meter = Meter::start(at(10), 1);
        assert_eq!(meter.take(at(5)).total(), Duration::ZERO);
        assert_eq!(meter.take(at(12)).total().as_secs(), 2);
    }
}
