//! Whether an item is complete, and what its status and its tasks' states are.

use super::holds::Holds;
use super::{coverage, decision, schedule};
use crate::model::answer::Claim;
use crate::model::defect::{Class, Defect, Origin};
use crate::model::failure::first_few;
use crate::model::handoff::Scope;
use crate::model::item::{Item, Status};
use crate::model::oversight::Gate;
use crate::model::proof::{Phase, Proof};
use crate::model::words::words;

/// What keeps the item from being complete. It is complete when this is empty.
pub fn incomplete(item: &Item) -> Vec<String> {
    let standing =
        objections(item).into_iter().filter(|check| !is_overridden(item, Gate::IsComplete, check));
    missing_evidence(item).into_iter().chain(standing).collect()
}

pub fn is_overridden(item: &Item, gate: Gate, check: &String) -> bool {
    item.oversight.overrides.iter().any(|given| given.gate == gate && given.checks.contains(check))
}

/// No override makes up for these.
pub fn missing_evidence(item: &Item) -> Vec<String> {
    if !item.is_accepted() {
        return vec!["the handoff was rejected".to_owned()];
    }
    let mut lacks = Vec::new();
    let is_open = |task: &_| item.proof_for(task).is_some_and(|proof| !proof.phase.is_settled());
    let open: Vec<_> = item.tasks.keys().filter(|task| is_open(task)).collect();
    if !open.is_empty() {
        lacks.push(format!("tasks have not landed: {}", first_few(&open)));
    }
    match item.evidence.as_ref().filter(|_| item.branch.as_ref() == Some(&item.tip)) {
        None => lacks.push("there is no passing evidence on the branch's tip".to_owned()),
        Some(evidence) => lacks.extend(
            evidence
                .fault
                .iter()
                .map(|fault| format!("the suite gives no report on the tip: {fault}")),
        ),
    }
    for (id, coverage) in coverage::of(item).iter().filter(|(id, coverage)| {
        coverage.scope == Scope::MustHave && !item.oversight.cut.contains(**id)
    }) {
        lacks.extend(
            coverage.lacks.iter().map(|reason| format!("must-have {id} is not covered: {reason}")),
        );
    }
    if item.review.verdict.is_none() {
        lacks.push("validate-plan has not reviewed the branch".to_owned());
    }
    lacks
}

/// What someone holds against the item.
pub fn objections(item: &Item) -> Vec<String> {
    let failed = item.review.verdict.iter().filter(|verdict| verdict.status == Claim::Fail);
    let failed = failed
        .map(|verdict| format!("validate-plan failed the branch at {}", verdict.commit.short()));
    let open = Holds::of(item)
        .defects
        .into_iter()
        .map(|defect| format!("defect {} is open: {}", defect.id, defect.summary));
    failed.chain(open).collect()
}

/// As the state has it. After `kill -9` that is `running`; see [`status_at_rest`].
pub fn status(item: &Item) -> Status {
    if item.running.is_some() && item.is_accepted() {
        Status::Running
    } else {
        status_at_rest(item)
    }
}

/// The status when no lead is running the item.
pub fn status_at_rest(item: &Item) -> Status {
    if !item.is_accepted() {
        return Status::Rejected;
    }
    if item.review.verdict.is_some() && incomplete(item).is_empty() {
        return Status::Complete;
    }
    if item.oversight.is_stopped() {
        return Status::Stopped;
    }
    if decision::question(item).is_some() {
        return Status::NeedsDecision;
    }
    if item.oversight.paused || has_work(item) {
        return if item.branch.is_none() && !item.oversight.paused {
            Status::Accepted
        } else {
            Status::Paused
        };
    }
    if waits_for_approval(item) || waits_for_hands(item) {
        Status::NeedsDecision
    } else {
        Status::Blocked
    }
}

/// A defect that asks for a decision, or a high one that a member or a person has raised.
fn waits_for_approval(item: &Item) -> bool {
    let asks = |defect: &&Defect| match defect.class {
        Class::Decision => true,
        Class::Execution => matches!(defect.origin, Origin::Member | Origin::Person),
        Class::Prep => false,
    };
    Holds::of(item).defects.iter().any(asks)
}

/// With nothing for the lead to do, whatever is due is a person's to do.
fn waits_for_hands(item: &Item) -> bool {
    let holds = Holds::of(item);
    schedule::manual_checks(item)
        .chain(schedule::ready(item, &holds).filter(|proof| schedule::is_by_hand(item, proof)))
        .next()
        .is_some()
        || schedule::is_review_due(item, &holds)
}

/// Whether `run` would do anything.
pub fn has_work(item: &Item) -> bool {
    let takes_up_base = item.evidence.is_none() || needs_anchor(item);
    !schedule::is_halted(item, &Holds::of(item))
        && (takes_up_base || !schedule::steps(item, &[], 1).is_empty())
}

/// Whether the branch must be put at the tip. While it holds landed work that the new base lacks,
/// it stays where it is until a landing replaces it.
pub fn needs_anchor(item: &Item) -> bool {
    let awaits_work = |proof: &Proof| !proof.phase.is_settled() && proof.was_landed;
    item.branch.as_ref() != Some(&item.tip) && !item.proofs.values().any(awaits_work)
}

words! {
    /// A task's state, as `status` and the report show it.
    TaskState {
        /// A dependency has not landed.
        Waiting = "waiting",
        Ready = "ready",
        Tests = "tests",
        Red = "red",
        Code = "code",
        Green = "green",
        Queued = "queued",
        Manual = "manual",
        /// A defect holds it.
        Blocked = "blocked",
        Landed = "landed",
        Claimed = "claimed",
        Skipped = "skipped",
    }
}

pub fn task_state(item: &Item, holds: &Holds, proof: &Proof) -> TaskState {
    match proof.phase {
        Phase::Landed => TaskState::Landed,
        Phase::Claimed => TaskState::Claimed,
        Phase::Skipped => TaskState::Skipped,
        _ if holds.holds(proof) => TaskState::Blocked,
        _ if schedule::waits_for(item, proof).next().is_some()
            && !super::queue::is_carried(item, proof) =>
        {
            TaskState::Waiting
        }
        Phase::Tests | Phase::Code if !proof.engaged => TaskState::Ready,
        Phase::Tests => TaskState::Tests,
        Phase::Red => TaskState::Red,
        Phase::Code => TaskState::Code,
        Phase::Green => TaskState::Green,
        Phase::Queued => TaskState::Queued,
        Phase::Manual => TaskState::Manual,
    }
}

/// The one command that moves the item on from `status`.
pub fn next_command(item: &Item, status: Status) -> String {
    let id = shlex::try_quote(item.id().as_str()).unwrap_or_default();
    let command = match status {
        Status::Rejected => {
            format!("run {}", shlex::try_quote(&item.handoff().file).unwrap_or_default())
        }
        Status::Accepted | Status::Paused => format!("run {id}"),
        Status::Running => format!("log {id}"),
        Status::NeedsDecision if decision::question(item).is_some() => format!("decide {id}"),
        Status::NeedsDecision if !waits_for_approval(item) => format!("next {id}"),
        Status::Blocked | Status::NeedsDecision if !Holds::of(item).nothing() => {
            format!("defect list {id}")
        }
        Status::Complete if item.delivered.as_ref() != Some(&item.tip) => format!("land {id}"),
        _ => format!("report {id}"),
    };
    format!("git exec-lead {command}")
}
