//! How well execution goes, for one item or for many. `docs/report.md` defines each figure.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use serde::Serialize;

use super::counts;
use super::run_time::{self, Parts};
use super::timeline::{self, Activity, seconds};
use crate::model::answer::AnswerStatus;
use crate::model::attempt::Ending;
use crate::model::failure::FailureKind;
use crate::model::id::{ProofId, TaskId};
use crate::model::item::Item;
use crate::model::proof::Phase;
use crate::model::run_time::TimeSpent;
use crate::rules::forecast;
use crate::rules::oversight::status::TaskState;
use crate::rules::schedule::ranking;

const FIRST_ATTEMPT_TARGET: f64 = 0.9;
const ROLLBACK_TARGET: f64 = 0.1;

/// A ratio is `None` while there is nothing to divide by.
#[derive(Serialize)]
pub struct Metrics {
    /// Tasks by their state.
    pub outcomes: BTreeMap<TaskState, usize>,
    /// Failed attempts by their reason.
    pub failures: BTreeMap<FailureKind, usize>,
    /// The times that the queue sent a proof back, by their reason.
    pub requeues: BTreeMap<FailureKind, usize>,
    pub first_attempt_success: Goal,
    pub rollback_rate: Goal,
    pub regressions_caught: usize,
    pub validations_passed: Share,
    pub parallel_ratio: Option<f64>,
    pub estimate_accuracy: Accuracy,
    pub tasks_per_hour: Option<f64>,
    pub seconds: BTreeMap<Activity, f64>,
    pub run_seconds: Parts,
}

#[derive(Serialize)]
pub struct Share {
    pub count: usize,
    pub of: usize,
    pub rate: Option<f64>,
}

/// A share, beside the rate that it should reach or stay under.
#[derive(Serialize)]
pub struct Goal {
    #[serde(flatten)]
    pub share: Share,
    pub target: f64,
    pub met: Option<bool>,
}

/// Estimated and actual time, over the landed tasks that had an estimate.
#[derive(Serialize)]
pub struct Accuracy {
    pub tasks: usize,
    pub estimated_seconds: f64,
    pub actual_seconds: f64,
    /// Actual over estimated.
    pub ratio: Option<f64>,
}

/// The running totals over several items.
#[derive(Default)]
struct Sums {
    outcomes: BTreeMap<TaskState, usize>,
    failures: BTreeMap<FailureKind, usize>,
    requeues: BTreeMap<FailureKind, usize>,
    /// Tasks that have landed after an attempt, or have had a failure or a repair.
    judged: usize,
    /// Those of `judged` that had neither a failure nor a repair.
    landed_first_time: usize,
    ever_landed: usize,
    rolled_back: usize,
    reviews: usize,
    reviews_passed: usize,
    /// Landed tasks that had an estimate. `estimated` and `actual` are their times.
    with_estimate: usize,
    estimated: Duration,
    actual: Duration,
    member_time: Duration,
    time: BTreeMap<Activity, Duration>,
    run_time: TimeSpent,
}

pub fn of<'a>(items: impl IntoIterator<Item = &'a Item>) -> Metrics {
    let mut sums = Sums::default();
    for item in items {
        sums.add_work(item);
        sums.add_time(item);
    }
    let time = |activity| sums.time.get(activity).copied().unwrap_or_default();
    let at_work = Activity::ALL.iter().filter(|activity| **activity != Activity::Waiting);
    let hours = at_work.map(time).sum::<Duration>().as_secs_f64() / 3600.0;
    let landed = sums.outcomes.get(&TaskState::Landed).copied().unwrap_or(0);
    let goal = |count: usize, of: usize, target, is_met: fn(&f64, &f64) -> bool| {
        let met = (of > 0).then(|| is_met(&(count as f64 / of as f64), &target));
        Goal { share: share(count, of), target, met }
    };
    let Sums { estimated, actual, .. } = sums;
    Metrics {
        first_attempt_success: goal(
            sums.landed_first_time,
            sums.judged,
            FIRST_ATTEMPT_TARGET,
            f64::ge,
        ),
        rollback_rate: goal(sums.rolled_back, sums.ever_landed, ROLLBACK_TARGET, f64::lt),
        regressions_caught: [&sums.failures, &sums.requeues]
            .iter()
            .filter_map(|kinds| kinds.get(&FailureKind::Regression))
            .sum(),
        validations_passed: share(sums.reviews_passed, sums.reviews),
        parallel_ratio: ratio(seconds(sums.member_time), seconds(time(&Activity::Members))),
        estimate_accuracy: Accuracy {
            tasks: sums.with_estimate,
            estimated_seconds: seconds(estimated),
            actual_seconds: seconds(actual),
            ratio: ratio(seconds(actual), seconds(estimated)),
        },
        tasks_per_hour: ratio(landed as f64, hours),
        seconds: Activity::ALL.iter().map(|it| (*it, seconds(time(it)))).collect(),
        run_seconds: run_time::parts(&sums.run_time),
        outcomes: sums.outcomes,
        failures: sums.failures,
        requeues: sums.requeues,
    }
}

impl Sums {
    fn add_work(&mut self, item: &Item) {
        for (state, count) in counts::of(item).overall.states {
            *self.outcomes.entry(state).or_default() += count;
        }
        for kind in &item.history.requeues {
            *self.requeues.entry(*kind).or_default() += 1;
        }
        let mut attempted = HashSet::new();
        let mut failed = HashSet::new();
        for attempt in &item.attempts {
            let Some(end) = &attempt.end else { continue };
            let proof = attempt.start.proof.as_ref();
            attempted.extend(proof);
            if let Ending::Failed(failure) = &end.ending {
                *self.failures.entry(failure.kind).or_default() += 1;
                failed.extend(proof);
            } else if let (None, Ending::Delivered, Some(said)) = (proof, &end.ending, &end.answer)
            {
                self.reviews += 1;
                self.reviews_passed += usize::from(said.status == AnswerStatus::Pass);
            }
        }
        // Count tasks and not proofs: a repaired task has several proofs, and one that was rolled
        // back has lost its own.
        let tasks_of = |proofs: HashSet<&ProofId>| -> HashSet<&TaskId> {
            proofs.iter().filter_map(|id| item.proofs.get(*id)).flat_map(|it| &it.tasks).collect()
        };
        let repairs = item.proofs.values().filter(|proof| !proof.repairs.is_empty());
        failed.extend(repairs.map(|proof| &proof.id));
        let attempted = tasks_of(attempted);
        let failed = tasks_of(failed);
        let rolled_back: HashSet<_> =
            item.oversight.rollbacks.iter().flat_map(|it| &it.tasks).collect();
        let landed =
            item.history.phase_changes.keys().filter(|id| item.history.landed_at(id).is_some());
        let mut landed = tasks_of(landed.collect());
        landed.extend(&rolled_back);
        let landed_first_time =
            landed.intersection(&attempted).filter(|task| !failed.contains(*task)).count();
        self.landed_first_time += landed_first_time;
        self.judged += landed_first_time + failed.len();
        self.ever_landed += landed.len();
        self.rolled_back += rolled_back.len();
    }

    fn add_time(&mut self, item: &Item) {
        let intervals = timeline::intervals(item);
        let of_members = intervals.iter().filter(|interval| interval.activity == Activity::Members);
        self.member_time += of_members.map(|interval| interval.length()).sum();
        for (activity, time) in timeline::split(&intervals) {
            *self.time.entry(activity).or_default() += time;
        }
        self.run_time.add(&run_time::spent(item, &intervals));
        let worked = forecast::time_worked(item, None);
        for proof in item.proofs.values().filter(|proof| proof.phase() == Phase::Landed) {
            let is_estimated = item.tasks_of(proof).all(|task| task.estimate.is_some());
            if is_estimated && let Some(actual) = worked.get(&proof.id) {
                self.with_estimate += proof.tasks.len();
                self.estimated += ranking::estimate(item, proof);
                self.actual += *actual;
            }
        }
    }
}

fn share(count: usize, of: usize) -> Share {
    Share { count, of, rate: ratio(count as f64, of as f64) }
}

fn ratio(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| (part / whole * 10_000.0).round() / 10_000.0)
}
