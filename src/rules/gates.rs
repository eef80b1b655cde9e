//! The three gates, each with its failed checks, and what an override may pass over.

use serde::Serialize;

use super::gate::{self, TaskState};
use super::holds::Holds;
use super::{breaker, decision};
use crate::error::{Error, Result};
use crate::model::defect::Severity;
use crate::model::event::Fact;
use crate::model::item::{Item, Status};
use crate::model::oversight::{Act, Gate, Override};

#[derive(Serialize)]
pub struct Answer {
    pub ok: bool,
    pub failed: Vec<String>,
    /// Failed checks that a person has passed over.
    pub overridden: Vec<String>,
}

pub fn ask(item: &Item, asked: Gate) -> Answer {
    let all = match asked {
        Gate::CanContinue => obstacles(item),
        Gate::IsComplete | Gate::Land => {
            [gate::missing_evidence(item), gate::objections(item)].concat()
        }
        Gate::ReadyForReview => unreadiness(item),
    };
    let (overridden, failed): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|check| gate::is_overridden(item, asked, check));
    Answer { ok: failed.is_empty(), failed, overridden }
}

fn obstacles(item: &Item) -> Vec<String> {
    let status = gate::status_at_rest(item);
    let spent = breaker::used_up(item, None)
        .into_iter()
        .filter(|_| item.oversight.tripped.is_none() && status != Status::Complete);
    let mut obstacles: Vec<_> = decision::question(item)
        .into_iter()
        .chain(spent.map(|(_, words)| format!("the appetite is spent: {words}")))
        .collect();
    if obstacles.is_empty()
        && matches!(
            status,
            Status::Rejected | Status::Stopped | Status::Blocked | Status::NeedsDecision
        )
    {
        obstacles.push(format!("the item is {status}, and no task can start"));
        obstacles.extend(gate::objections(item));
    }
    obstacles
}

fn unreadiness(item: &Item) -> Vec<String> {
    let (holds, limits) = (Holds::of(item), &item.config().ready_for_review);
    let states = item
        .tasks
        .keys()
        .filter_map(|task| item.proof_for(task))
        .map(|proof| gate::task_state(item, &holds, proof));
    let states: Vec<_> =
        states.filter(|state| !matches!(state, TaskState::Skipped | TaskState::Claimed)).collect();
    let count = |wanted| states.iter().filter(|state| **state == wanted).count();
    let (total, landed, blocked) =
        (states.len(), count(TaskState::Landed), count(TaskState::Blocked));
    let critical = item
        .defects
        .values()
        .filter(|defect| defect.is_live() && defect.severity == Severity::Critical)
        .count();
    let checks = [
        (!item.is_accepted(), "the handoff was rejected".to_owned()),
        (
            landed * 100 < total * limits.min_complete_percent as usize,
            format!(
                "{landed} of {total} tasks are complete, under {}%",
                limits.min_complete_percent
            ),
        ),
        (critical > limits.max_critical as usize, format!("critical defects are open: {critical}")),
        (
            blocked * 100 > total * limits.max_blocked_percent as usize,
            format!("{blocked} of {total} tasks are blocked, over {}%", limits.max_blocked_percent),
        ),
    ];
    checks.into_iter().filter(|(fails, _)| *fails).map(|(_, check)| check).collect()
}

/// Passes over the checks of `asked` that fail now. None makes up for evidence.
pub fn overrule(item: &Item, asked: Gate, by: String, reason: String) -> Result<Vec<Fact>> {
    let (id, missing) = (item.id(), gate::missing_evidence(item));
    if asked == Gate::CanContinue {
        return Err(Error::refused("whether an item goes on is a decision, not an override")
            .hint(format!("git exec-lead decide {id}")));
    }
    if asked == Gate::IsComplete && !missing.is_empty() {
        return Err(Error::refused(format!(
            "no override makes up for missing evidence: {}",
            missing.join("; ")
        ))
        .hint(format!("to land what there is: git exec-lead land {id} --partial --reason TEXT")));
    }
    let checks = ask(item, asked).failed;
    Ok((!checks.is_empty())
        .then(|| Act::Overridden(Override { gate: asked, by, reason, checks }).into())
        .into_iter()
        .collect())
}
