//! The command that answers what an item is held up by.

use super::completion;
use crate::model::defect::{Class, Defect, DefectStatus, Origin};
use crate::model::id::TaskId;
use crate::model::item::Item;
use crate::rules::defects;
use crate::rules::hint::{self, command};
use crate::rules::schedule::blockers::Blockers;

/// The command for the first blocking defect that no repair is under way for.
pub fn for_blockers(item: &Item, blockers: &Blockers) -> Option<String> {
    let is_in_repair = |defect: &Defect| {
        let mut open = item.proofs.values().filter(|proof| !proof.phase().is_settled());
        open.any(|proof| proof.repairs.contains(&defect.id))
    };
    // A request on the pull request may only be waiting for its turn, behind another defect.
    let unattended = blockers.defects.iter().filter(|defect| !is_in_repair(defect));
    let unattended = unattended.min_by_key(|defect| defect.origin == Origin::Forge);
    Some(for_defect(item, unattended.or(blockers.defects.first())?))
}

/// The command that lets the blocked work go on, once a person has done what `defect` asks.
pub fn for_defect(item: &Item, defect: &Defect) -> String {
    if defect.proposal.is_some() {
        return command(item, "task approve", &[]);
    }
    if let Some(task) = &defect.task
        && matches!(defect.origin, Origin::Exhausted | Origin::Hollow | Origin::Parked)
    {
        let is_hopeless = defect.origin != Origin::Parked && is_beyond_retries(item, task);
        let words = if is_hopeless { "task skip" } else { "task retry" };
        return command(item, words, &[task.as_str()]);
    }
    if defect.class == Class::Prep {
        return hand_over_again(item);
    }
    if defect.origin == Origin::Forge
        && item.forge.is_open()
        && task_to_reopen(item, defect).is_some()
    {
        return command(item, "pr", &["--review"]);
    }
    let is_a_finding = matches!(defect.origin, Origin::Person | Origin::Member | Origin::Validator);
    if defect.class == Class::Execution && is_a_finding && task_to_reopen(item, defect).is_some() {
        return command(item, "defect reopen", &[&defect.id]);
    }
    command(item, "defect resolve", &[&defect.id])
}

/// Whether another try would most likely end as the last did: a retry has failed already, or the
/// task is a person's commit, which stays what it is.
fn is_beyond_retries(item: &Item, task: &TaskId) -> bool {
    let was_retried = item.defects.values().any(|defect| {
        matches!(defect.origin, Origin::Exhausted | Origin::Hollow)
            && defect.task.as_ref() == Some(task)
            && defect.status == DefectStatus::Resolved
            && defect.note.as_deref() == Some(RETRIED)
    });
    was_retried || item.proof_for(task).is_some_and(|proof| proof.by_person.is_some())
}

/// The note with which `task retry` resolves a task's defects.
pub const RETRIED: &str = "the task is retried";

/// The landed task that a repair of `defect` belongs to: the one that it names, or else the
/// likeliest. `None` if it names a task that has not landed, or if nothing has.
pub fn task_to_reopen<'a>(item: &'a Item, defect: &'a Defect) -> Option<&'a TaskId> {
    let task = match &defect.task {
        Some(task) => task,
        None => defects::proof_to_repair(item, defect)?.first_task(),
    };
    let proof = item.proof_for(task)?;
    (proof.landed().is_some() || !proof.repairs.is_empty()).then_some(task)
}

/// The command that takes in mended sources. The handoff that `new --run` drafted is in no checkout.
pub fn hand_over_again(item: &Item) -> String {
    if item.package.fork.is_some() {
        return command(item, "run", &[]);
    }
    format!("git exec-lead run {}", hint::quoted(&item.handoff().file))
}

/// The way out for an item that cannot be complete because people have skipped tasks.
pub fn for_skipped_tasks(item: &Item) -> Option<String> {
    let skipped = item.proofs.values().find(|proof| {
        proof.skip_reason().is_some() && !completion::left_uncovered(item, proof).is_empty()
    })?;
    if completion::is_green(item) {
        let reason = format!("task {} is skipped", skipped.first_task());
        return Some(command(item, "land", &["--partial", "--reason", &reason]));
    }
    item.landed.is_empty().then(|| command(item, "discard", &[]))
}
