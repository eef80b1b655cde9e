//! What a person can do about a defect. Each action returns the facts to record.

use super::lookup::{defect_of, proof_of};
use crate::error::{Error, Result};
use crate::model::answer::Finding;
use crate::model::defect::{Class, Defect, DefectStatus, Origin, Proposal};
use crate::model::event::Fact;
use crate::model::id::TaskId;
use crate::model::item::Item;
use crate::model::oversight::Act;
use crate::model::plan::TestsKind;
use crate::model::proof::Phase;
use crate::rules::defects::{self, DefectFactory};
use crate::rules::hint;
use crate::rules::oversight::remedy;
use crate::rules::schedule::blockers;
use crate::sys::clock;

/// Makes the defects that one operation raises, with ids that no other clone will generate.
pub fn defect_factory(item: &Item) -> DefectFactory {
    DefectFactory::new(item.id(), clock::random_id())
}

/// A defect of the code in an item that has been reviewed or delivered reopens a task at once, since
/// nothing else would ever come back to it.
pub fn raise(
    item: &Item,
    finding: Finding,
    owner: Option<String>,
    tracker: Option<String>,
) -> Result<Vec<Fact>> {
    if let Some(task) = &finding.task {
        proof_of(item, task)?;
    }
    let has_action = finding.action.is_some();
    let mut defect = defect_factory(item).defect(finding, Origin::Person);
    defect.owner = owner.unwrap_or(defect.owner);
    defect.tracker = tracker;

    let mut repair = Vec::new();
    if defect.class == Class::Execution
        && let Some(task) = remedy::task_to_reopen(item, &defect).cloned()
    {
        let is_finished = item.review.verdict.is_some() || item.delivered.is_some();
        let remedy = if is_finished && !item.oversight.is_stopped() {
            repair = reopened(&defect, task);
            hint::command(item, "run", &[])
        } else {
            hint::command(item, "defect reopen", &[&defect.id])
        };
        if !has_action {
            defect.action = format!("`{remedy}` has a member repair it; or {}", defect.action);
        }
    }
    Ok([defects::raised(defect)].into_iter().chain(repair).collect())
}

/// Reopens a landed task, so that it repairs the defect `id`. A `task` of `None` means the one that
/// the defect names, or else the likeliest.
pub fn reopen(item: &Item, id: &str, task: Option<TaskId>) -> Result<Vec<Fact>> {
    let defect = defect_of(item, id)?;
    let task = task.or(defect.task.clone()).or(remedy::task_to_reopen(item, defect).cloned());
    let task = task.ok_or_else(|| {
        Error::input(format!("defect {id} names no task"))
            .hint("name the one that caused it with --task")
    })?;
    let proof = proof_of(item, &task)?;
    if proof.landed().is_none() && proof.repairs.is_empty() {
        return Err(Error::refused(format!(
            "task {task} has not landed, so there is nothing to repair"
        )));
    }
    Ok(reopened(defect, task))
}

fn reopened(defect: &Defect, task: TaskId) -> Vec<Fact> {
    let in_progress =
        defects::changed(defect, DefectStatus::InProgress, &format!("task {task} is reopened"));
    vec![Act::Reopened { task, defects: vec![defect.id.clone()] }.into(), in_progress]
}

/// Changes a defect's status. If that ends a blocking defect, the blocked work goes on: a task gets
/// a new set of attempts, a review is done again, and a proposal that is resolved counts as
/// approved.
pub fn set_status(
    item: &Item,
    id: &str,
    status: DefectStatus,
    by: &str,
    reason: &str,
) -> Result<Vec<Fact>> {
    let defect = defect_of(item, id)?;
    let is_over = !Defect { status, ..defect.clone() }.is_live();
    if defect.origin == Origin::Intake && (is_over || !defect.is_live()) && defect.status != status
    {
        return Err(Error::refused(format!(
            "defect {id} is a gap in the handoff, and only a mended handoff closes it"
        ))
        .hint(&defect.action)
        .hint(format!("then: git exec-lead intake {}", item.handoff().file)));
    }
    if defect.status == status {
        return Ok(Vec::new());
    }
    let mut facts = vec![defects::changed(defect, status, &format!("{by}: {reason}"))];
    if is_over && matches!(defect.origin, Origin::Person | Origin::Forge) {
        facts.extend(defects::drop_repairs(item, &[id]));
    }
    if is_over && blockers::is_blocking(defect) {
        facts.extend(match defect.origin {
            Origin::Exhausted => Some(Fact::Retried {
                proof: defect.task.as_ref().and_then(|task| item.proof_of.get(task)).cloned(),
            }),
            Origin::Validator => Some(Fact::Retried { proof: None }),
            _ if status == DefectStatus::Resolved => waiver(item, defect, by),
            _ => None,
        });
    }
    Ok(facts)
}

/// The fact that changes how a task is proved, once `by` has approved what `defect` proposes.
/// `None` if the proposal changes no proof.
pub fn waiver(item: &Item, defect: &Defect, by: &str) -> Option<Fact> {
    let proof = item.proof_for(defect.task.as_ref()?)?;
    let kind = match defect.proposal? {
        Proposal::Unplanned => return None,
        Proposal::Untestable => TestsKind::Existing,
        // If the member wrote tests to show that it is done, they are worth keeping.
        Proposal::AlreadyDone if proof.phase() == Phase::Tests && proof.resume_from.is_some() => {
            TestsKind::Characterize
        }
        Proposal::AlreadyDone => TestsKind::Check,
    };
    Some(Act::Waived { proof: proof.id.clone(), kind, by: by.to_owned() }.into())
}
