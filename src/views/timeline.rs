//! Who was busy when, where the time went, and which proofs determined the end.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use crate::model::attempt::{Attempt, Ending};
use crate::model::id::ProofId;
use crate::model::item::Item;
use crate::model::proof::{Phase, Proof};
use crate::model::role::Role;
use crate::model::string_enum::string_enum;
use crate::model::time::Moment;

string_enum! {
    /// A moment in which several of these go on counts for the first of them.
    Activity {
        Members = "members",
        /// Proving red and green.
        Suites = "suites",
        /// Replaying proofs on the tip, and the suite on the result.
        Queue = "queue",
        /// A run was going on, and none of the above.
        Lead = "lead",
        /// No run was going on.
        Waiting = "waiting",
    }
}

string_enum! {
    /// The steps of a proof, and the review.
    Step {
        Tests = "tests",
        Red = "red",
        Code = "code",
        Green = "green",
        Queue = "queue",
        Review = "review",
    }
}

/// A stretch of time in which one activity went on.
#[derive(Clone, Copy)]
pub struct Interval<'a> {
    pub activity: Activity,
    pub proof: Option<&'a ProofId>,
    /// The attempt, if the activity is a member's.
    pub attempt: Option<&'a Attempt>,
    /// The phase that the proof was in, if the activity is that of the suites or the queue.
    pub phase: Option<Phase>,
    pub from: Moment,
    pub to: Moment,
}

impl Interval<'_> {
    pub fn length(&self) -> Duration {
        self.to.since(self.from)
    }

    /// The step that it belongs to. `None` for the interval of a whole run.
    pub fn step(&self) -> Option<Step> {
        match (self.attempt.map(|attempt| attempt.start.id.role), self.phase) {
            (Some(Role::Test), _) => Some(Step::Tests),
            (Some(Role::Implement), _) => Some(Step::Code),
            (Some(Role::Validate), _) => Some(Step::Review),
            (_, Some(Phase::ProvingRed)) => Some(Step::Red),
            (_, Some(Phase::ProvingGreen)) => Some(Step::Green),
            _ => (self.activity == Activity::Queue).then_some(Step::Queue),
        }
    }
}

/// Every interval up to the last event, ordered by start. Each run is an interval of the lead's.
pub fn intervals(item: &Item) -> Vec<Interval<'_>> {
    let history = &item.history;
    let interval = |activity, proof, from: Moment, to: Moment| Interval {
        activity,
        proof,
        attempt: None,
        phase: None,
        from,
        to: to.max(from),
    };
    let run_at =
        |at: Moment| history.charged_periods.iter().rfind(|run| run.0 <= at && at <= run.1);
    let mut intervals: Vec<_> = history
        .charged_periods
        .iter()
        .map(|(from, to)| interval(Activity::Lead, None, *from, *to))
        .collect();
    for attempt in &item.attempts {
        let mut to = attempt.ended.or(history.last).unwrap_or(attempt.started);
        // A member ends with its run, although its end may be recorded only by the next run.
        let is_cut = attempt.end.as_ref().is_none_or(|end| end.ending == Ending::Interrupted);
        if is_cut && attempt.start.claim.is_none() {
            to = to.min(run_at(attempt.started).map_or(attempt.started, |run| run.1));
        }
        let work = interval(Activity::Members, attempt.start.proof.as_ref(), attempt.started, to);
        intervals.push(Interval { attempt: Some(attempt), ..work });
    }
    for (proof, changes) in &history.phase_changes {
        for (change, next) in changes.iter().zip(changes.iter().skip(1)) {
            let activity = match change.phase {
                Phase::ProvingRed | Phase::ProvingGreen => Activity::Suites,
                Phase::Queued => Activity::Queue,
                _ => continue,
            };
            // The proof may have waited in this phase. The work began no earlier than its suite did,
            // or than the run that finished it.
            let ran = next.suite.and_then(|took| next.at.0.checked_sub(took.0)).map(Moment);
            let from = [ran, run_at(next.at).map(|run| run.0)].into_iter().flatten();
            let work = interval(activity, Some(proof), from.fold(change.at, Moment::max), next.at);
            intervals.push(Interval { phase: Some(change.phase), ..work });
        }
    }
    intervals.sort_by_key(|interval| interval.from);
    intervals
}

/// Divides the time from the first interval to the last among the activities, counting each moment
/// once.
pub fn split(intervals: &[Interval]) -> BTreeMap<Activity, Duration> {
    let edges = |interval: &Interval| {
        [(interval.from, interval.activity, 1), (interval.to, interval.activity, -1)]
    };
    let mut edges: Vec<_> = intervals.iter().flat_map(edges).collect();
    edges.sort();
    let mut spent: BTreeMap<_, _> = Activity::ALL.iter().map(|it| (*it, Duration::ZERO)).collect();
    let mut going: BTreeMap<Activity, i64> = BTreeMap::new();
    for ((at, activity, step), (next, ..)) in edges.iter().zip(edges.iter().skip(1)) {
        *going.entry(*activity).or_default() += step;
        let first = going.iter().find(|(_, count)| **count > 0).map(|(activity, _)| *activity);
        *spent.entry(first.unwrap_or(Activity::Waiting)).or_default() += next.since(*at);
    }
    spent
}

/// The chain of landed proofs that determined when the last one landed. Each began when the one
/// before it had landed, which was its dependency or freed its slot or its files.
pub fn critical_path(item: &Item) -> Vec<&Proof> {
    let mut began: HashMap<&ProofId, Moment> = HashMap::new();
    for attempt in item.attempts.iter().rev() {
        began.extend(attempt.start.proof.as_ref().map(|proof| (proof, attempt.started)));
    }
    let landings = item.landed_proofs().filter_map(|proof| {
        let landed = item.history.landed_at(&proof.id)?;
        Some((landed, began.get(&proof.id).map_or(landed, |at| landed.min(*at)), proof))
    });
    let mut landings: Vec<_> = landings.collect();
    landings.sort_by_key(|(landed, ..)| *landed);

    let mut path = Vec::new();
    while let Some((_, began, proof)) = landings.pop() {
        path.push(proof);
        let before = landings.partition_point(|(landed, ..)| *landed <= began);
        // A proof that was built ahead of the queue began before its dependency had landed.
        let dependency = landings[before..].iter().rposition(|it| proof.needs.contains(&it.2.id));
        landings.truncate(before + dependency.map_or(0, |at| at + 1));
        // Among proofs that landed at the same moment, prefer a dependency.
        let last = landings.last().map(|(landed, ..)| *landed);
        let together = landings.iter().rev().take_while(|(landed, ..)| Some(*landed) == last);
        let behind = together.into_iter().position(|(.., other)| proof.needs.contains(&other.id));
        landings.truncate(landings.len() - behind.unwrap_or(0));
    }
    path.reverse();
    path
}

/// `time` as a number for JSON, to the millisecond.
pub fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}
