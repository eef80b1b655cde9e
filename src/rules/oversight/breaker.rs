//! The circuit breaker: an item's appetite, how much of it is spent, and when the breaker trips.

use std::collections::BTreeSet;
use std::fmt;
use std::time::Duration;

use serde::Serialize;

use crate::formats::humanize::length;
use crate::model::attempt::{Attempt, Ending};
use crate::model::config::{Appetite, Config};
use crate::model::defect::{Defect, Origin};
use crate::model::event::Fact;
use crate::model::failure::first_few;
use crate::model::handoff::Handoff;
use crate::model::item::Item;
use crate::model::oversight::Act;
use crate::model::proof::{Phase, Proof};
use crate::model::time::{Moment, Span};

/// The limit on time where neither the handoff nor the policy sets one: one night.
const DEFAULT_TIME: Span = Span::minutes(8 * 60);

/// The limits that hold now, after any decisions. There is always one on time.
pub fn appetite(item: &Item) -> Appetite {
    item.oversight.decided_appetite.or(&original_appetite(item))
}

/// The limits that held before any decision.
pub(super) fn original_appetite(item: &Item) -> Appetite {
    stated_appetite(item.handoff(), item.config())
}

/// The handoff's limits, with the policy's in place of any that it leaves out.
pub fn stated_appetite(handoff: &Handoff, config: &Config) -> Appetite {
    let fallback = Appetite { time: Some(DEFAULT_TIME), ..Appetite::default() };
    handoff.appetite.or(&config.appetite).or(&fallback)
}

/// How much of each limit is spent. Tokens and cost are `None` until some member has reported them.
#[derive(Clone, Debug, Serialize)]
pub struct Spent {
    pub time: Span,
    /// Attempts that were parked or interrupted are not counted.
    pub attempts: u64,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

/// What is spent up to `now` or, if that is `None`, up to the last event.
pub fn spent(item: &Item, now: Option<Moment>) -> Spent {
    let uncharged = now.map_or(Duration::ZERO, |now| uncharged_time(item, now));
    let counts = |attempt: &&Attempt| match &attempt.end {
        Some(end) => matches!(end.ending, Ending::Delivered | Ending::Failed(_)),
        None => true,
    };
    let usages = || item.attempts.iter().map(Attempt::usage);
    Spent {
        time: Span::measured(item.time_spent + uncharged),
        attempts: item.attempts.iter().filter(counts).count() as u64,
        tokens: usages().filter_map(|usage| usage.tokens).reduce(u64::saturating_add),
        cost: usages().filter_map(|usage| usage.cost).reduce(add_costs),
    }
}

/// How much of the appetite's time is left.
pub fn time_left(item: &Item, now: Moment) -> Duration {
    let limit = appetite(item).time.unwrap_or(DEFAULT_TIME).0;
    limit.saturating_sub(item.time_spent + uncharged_time(item, now))
}

/// The time that a run has taken since the last fact that was charged.
fn uncharged_time(item: &Item, now: Moment) -> Duration {
    match (item.running, item.oversight.awaited) {
        (Some(since), None) => now.since(since),
        _ => Duration::ZERO,
    }
}

/// The sum of two costs, rounded so that `0.1 + 0.2` is `0.3`.
pub fn add_costs(one: f64, other: f64) -> f64 {
    ((one + other) * 1e6).round() / 1e6
}

/// One of the limits of an appetite.
#[derive(Clone, Copy)]
pub enum Limit {
    Time,
    Attempts,
    Tokens,
    Cost,
}

/// A limit that is used up. It is shown as `attempts (12 of 10)`.
pub struct UsedUp {
    pub limit: Limit,
    spent: String,
    allowed: String,
}

impl fmt::Display for UsedUp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.limit {
            Limit::Time => "time",
            Limit::Attempts => "attempts",
            Limit::Tokens => "tokens",
            Limit::Cost => "cost",
        };
        write!(f, "{name} ({} of {})", self.spent, self.allowed)
    }
}

/// Each limit that is used up at `now` or, if that is `None`, at the last event.
pub fn used_up(item: &Item, now: Option<Moment>) -> Vec<UsedUp> {
    let spent = spent(item, now);
    let tokens = spent.tokens.unwrap_or(0);
    // The cost is compared as it is shown, to four places.
    let cost = spent.cost.map_or(0.0, |cost| (cost * 1e4).round() / 1e4);
    let limits = appetite(item);

    let mut used_up = Vec::new();
    let mut add = |limit, spent, allowed| used_up.push(UsedUp { limit, spent, allowed });
    if let Some(allowed) = limits.time.filter(|allowed| spent.time >= *allowed) {
        add(Limit::Time, length(spent.time.0), length(allowed.0));
    }
    if let Some(allowed) = limits.attempts.filter(|allowed| spent.attempts >= *allowed) {
        add(Limit::Attempts, spent.attempts.to_string(), allowed.to_string());
    }
    if let Some(allowed) = limits.tokens.filter(|allowed| tokens >= *allowed) {
        add(Limit::Tokens, tokens.to_string(), allowed.to_string());
    }
    if let Some(allowed) = limits.cost.filter(|allowed| cost >= *allowed) {
        add(Limit::Cost, cost.to_string(), allowed.to_string());
    }
    used_up
}

/// The fact that trips the breaker if the appetite is spent. It is recorded in place of the start
/// of an attempt.
pub fn trip_if_spent(item: &Item, now: Moment) -> Option<Fact> {
    let limits: Vec<_> = used_up(item, Some(now)).iter().map(UsedUp::to_string).collect();
    if limits.is_empty() {
        return None;
    }
    Some(Act::Tripped { reason: format!("the appetite is spent: {}", limits.join(", ")) }.into())
}

/// The fact that trips the breaker if too many tasks have run out of attempts since the last
/// decision. With `fail_fast`, one such task is too many.
pub fn trip_on_mass_failure(item: &Item, fail_fast: bool) -> Option<Fact> {
    let is_new_failure = |defect: &&Defect| {
        defect.origin == Origin::Exhausted
            && defect.is_live()
            && !item.oversight.defects_at_last_decision.contains(&defect.id)
    };
    let defects = item.defects.values().filter(is_new_failure);
    let failed_tasks: BTreeSet<_> = defects.filter_map(|defect| defect.task.as_ref()).collect();
    if failed_tasks.is_empty() || item.oversight.tripped.is_some() {
        return None;
    }
    let mut tried_tasks = failed_tasks.clone();
    tried_tasks.extend(item.attempts.iter().filter_map(|attempt| attempt.start.id.task.as_ref()));

    let failed = failed_tasks.len();
    let tried = tried_tasks.len();
    let limits = &item.config().breaker;
    let is_mass_failure = failed >= limits.failed_tasks as usize
        && failed * 100 > tried * limits.failed_percent as usize;
    let cause = if is_mass_failure {
        "mass failure"
    } else if fail_fast {
        "--fail-fast"
    } else {
        return None;
    };
    let names = first_few(&Vec::from_iter(failed_tasks));
    let reason =
        format!("{cause}: {failed} of the {tried} tasks tried ran out of attempts ({names})");
    Some(Act::Tripped { reason }.into())
}

/// The names of the limits that the lead cannot fully enforce, because some member has finished
/// without reporting what it used.
pub fn unenforced(item: &Item) -> Vec<&'static str> {
    let is_finished_by_member = |attempt: &&Attempt| {
        attempt.start.claim.is_none()
            && attempt.end.as_ref().is_some_and(|end| end.ending != Ending::Interrupted)
    };
    let usages = || item.attempts.iter().filter(is_finished_by_member).map(Attempt::usage);
    let limits = appetite(item);
    let mut names = Vec::new();
    if limits.tokens.is_some() && usages().any(|usage| usage.tokens.is_none()) {
        names.push("tokens");
    }
    if limits.cost.is_some() && usages().any(|usage| usage.cost.is_none()) {
        names.push("cost");
    }
    names
}

/// How much work is left.
#[derive(Clone, Debug, Default, Serialize)]
pub struct WorkLeft {
    /// The attempts that it takes if none fails.
    pub attempts: u64,
    /// The attempts that it takes if each role needs all of `max_attempts`.
    pub most_attempts: u64,
    /// The runs of the suite that it takes if no attempt fails.
    pub suite_runs: u64,
}

/// The work that is left in `proofs`, and in the review if that is still to come.
pub fn work_left<'a>(item: &Item, proofs: impl Iterator<Item = &'a Proof>) -> WorkLeft {
    let mut attempts = u64::from(item.review.verdict.is_none());
    let mut suite_runs = 0;
    for proof in proofs {
        // The suite runs once for red, once for green and once in the queue.
        let (more_attempts, more_runs) = match proof.phase() {
            Phase::Tests => (2, 3),
            Phase::ProvingRed => (1, 3),
            Phase::Code => (1, 2),
            Phase::ProvingGreen => (0, 2),
            Phase::Queued => (0, 1),
            Phase::Manual | Phase::Landed | Phase::Ticked | Phase::Skipped => (0, 0),
        };
        attempts += more_attempts;
        suite_runs += more_runs;
    }
    let most_attempts = attempts * u64::from(item.config().run.max_attempts.get());
    WorkLeft { attempts, most_attempts, suite_runs }
}

/// Names each limit that the work that is `left` is expected to exceed, if it takes `time`. Its
/// tokens and its cost are projected from the average attempt so far.
pub fn expected_overruns(
    item: &Item,
    left: &WorkLeft,
    time: Span,
    now: Moment,
) -> Vec<&'static str> {
    let spent = spent(item, Some(now));
    let limits = appetite(item);
    let total_attempts = spent.attempts + left.attempts;
    let growth = total_attempts as f64 / spent.attempts.max(1) as f64;

    let mut names = Vec::new();
    if time.0 > time_left(item, now) {
        names.push("time forecast");
    }
    if limits.attempts.is_some_and(|limit| total_attempts > limit) {
        names.push("attempts forecast");
    }
    if spent.tokens.zip(limits.tokens).is_some_and(|(used, max)| used as f64 * growth > max as f64)
    {
        names.push("tokens forecast");
    }
    if spent.cost.zip(limits.cost).is_some_and(|(used, max)| used * growth > max) {
        names.push("cost forecast");
    }
    names
}
