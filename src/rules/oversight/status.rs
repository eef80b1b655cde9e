//! An item's status, the states of its tasks, and the command to type next.

use super::{completion, question, remedy};
use crate::model::attempt::{Attempt, Ending};
use crate::model::defect::{Class, Defect, Origin};
use crate::model::forge::PullState;
use crate::model::item::{Item, Status};
use crate::model::proof::{Phase, Proof, Slot};
use crate::model::string_enum::string_enum;
use crate::rules::schedule::blockers::Blockers;
use crate::rules::schedule::{self, queue};

/// The status by the state alone. A run that was killed recorded no end, so its item still counts
/// as running here. A caller that knows that no lead is running uses [`status_at_rest`].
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
    // An item without a review is never complete, and that test is much the cheaper one.
    if item.review.verdict.is_some() && completion::incomplete(item).is_empty() {
        return Status::Complete;
    }
    if item.oversight.is_stopped() {
        return Status::Stopped;
    }
    if question::pending(item).is_some() {
        return Status::NeedsDecision;
    }
    if item.oversight.paused {
        return Status::Paused;
    }
    if has_work(item) {
        return if is_worked_by_hand(item) {
            Status::ByHand
        } else if item.branch.is_none() {
            Status::Accepted
        } else {
            Status::Paused
        };
    }
    if waits_for_approval(item) || waits_for_work_by_hand(item) {
        Status::NeedsDecision
    } else {
        Status::Blocked
    }
}

fn open_claim(item: &Item) -> Option<&Attempt> {
    item.open_attempts().find(|attempt| attempt.start.claim.is_some())
}

/// Whether a claim is open, or the last work on the item was submitted by hand.
fn is_worked_by_hand(item: &Item) -> bool {
    let was_submitted = |attempt: &Attempt| {
        attempt.start.claim.is_some()
            && attempt.end.as_ref().is_some_and(|end| end.ending != Ending::Interrupted)
    };
    open_claim(item).is_some() || item.attempts.last().is_some_and(was_submitted)
}

/// Whether work is blocked by a defect that asks for a decision, or by a defect of execution that
/// a member or a person has raised.
fn waits_for_approval(item: &Item) -> bool {
    let needs_approval = |defect: &&Defect| match defect.class {
        Class::Decision => true,
        Class::Execution => matches!(defect.origin, Origin::Member | Origin::Person),
        Class::Prep => false,
    };
    Blockers::of(item).defects.iter().any(needs_approval)
}

/// Whether a person has a task to attest, a task to do or the review to give. This is asked only
/// when the lead has no work, so a review that is due must be a person's.
fn waits_for_work_by_hand(item: &Item) -> bool {
    let blockers = Blockers::of(item);
    schedule::attestable(item).next().is_some()
        || schedule::ready(item, &blockers).any(|proof| schedule::is_by_hand(item, proof))
        || schedule::is_review_due(item, &blockers)
}

fn has_something_to_claim(item: &Item) -> bool {
    let blockers = Blockers::of(item);
    schedule::ready(item, &blockers).next().is_some() || schedule::is_review_due(item, &blockers)
}

/// Whether `run` would do anything.
pub fn has_work(item: &Item) -> bool {
    let must_prepare_tip = item.evidence.is_none() || must_place_branch(item);
    (must_prepare_tip && !schedule::is_halted(item, &Blockers::of(item)))
        || !schedule::steps(item, &[], 1).is_empty()
        || !schedule::outages_holding_work(item).is_empty()
}

/// Whether the branch must be created at the tip, or moved there. A branch that holds landed work
/// which the new base lacks stays where it is, until the replay of that work lands.
pub fn must_place_branch(item: &Item) -> bool {
    !item.is_branch_at_tip() && completion::is_landed_work_in_place(item)
}

string_enum! {
    /// A task's state, as `status` and the report show it.
    TaskState {
        /// A dependency has not landed.
        Waiting = "waiting",
        /// It waits only for a member and a free slot.
        Ready = "ready",
        /// Its tests are being written, or have not been seen to fail yet.
        Tests = "tests",
        /// Its code is being written, or has not been seen to pass yet.
        Code = "code",
        /// It waits in the queue.
        Queued = "queued",
        /// It waits for a person's attestation.
        Manual = "manual",
        /// A defect blocks it.
        Blocked = "blocked",
        Landed = "landed",
        /// The plan at the base marks it as done, so the lead has proved nothing.
        Claimed = "claimed",
        Skipped = "skipped",
    }
}

/// The state of each of `proof`'s tasks.
pub fn task_state(item: &Item, blockers: &Blockers, proof: &Proof) -> TaskState {
    let phase = proof.phase();
    if !phase.is_settled() {
        if blockers.block(proof) {
            return TaskState::Blocked;
        }
        if schedule::waits_for(item, proof).next().is_some() && !queue::is_built_ahead(item, proof)
        {
            return TaskState::Waiting;
        }
    }
    match phase {
        Phase::Tests | Phase::Code if proof.slot != Slot::Held => TaskState::Ready,
        Phase::Tests | Phase::ProvingRed => TaskState::Tests,
        Phase::Code | Phase::ProvingGreen => TaskState::Code,
        Phase::Queued => TaskState::Queued,
        Phase::Manual => TaskState::Manual,
        Phase::Landed => TaskState::Landed,
        Phase::Ticked => TaskState::Claimed,
        Phase::Skipped => TaskState::Skipped,
    }
}

/// The one command that moves the item on from `status`, quoted for a shell.
pub fn next_command(item: &Item, status: Status) -> String {
    let quote = |word| shlex::try_quote(word).unwrap_or_default();
    let id = quote(item.id().as_str());
    let command = match status {
        Status::Rejected => return remedy::hand_over_again(item),
        Status::Accepted | Status::Paused => format!("run {id}"),
        Status::Running => format!("log {id}"),
        Status::ByHand => match open_claim(item) {
            Some(claim) => match &claim.start.id.task {
                Some(task) => format!("submit {id} {}", quote(task.as_str())),
                None => format!("submit {id} --status PASS"),
            },
            None if has_something_to_claim(item) => format!("next {id}"),
            None => format!("run {id}"),
        },
        Status::NeedsDecision if question::pending(item).is_some() => format!("decide {id}"),
        Status::Blocked | Status::NeedsDecision => {
            if let Some(command) = remedy::for_blockers(item, &Blockers::of(item)) {
                return command;
            }
            if status == Status::NeedsDecision {
                format!("next {id}")
            } else if let Some(command) = remedy::for_skipped_tasks(item) {
                return command;
            } else {
                format!("report {id}")
            }
        }
        Status::Complete => match item.forge.pull_request.as_ref().map(|it| it.state) {
            Some(PullState::Open) => format!("pr {id} --watch"),
            None if item.handoff().issue.is_some() => format!("pr {id}"),
            _ => format!("land {id}"),
        },
        Status::Delivered | Status::Stopped => format!("report {id}"),
    };
    format!("git exec-lead {command}")
}
