//! Whether an item is complete, and what it still lacks.
//!
//! Two things can stand in the way. An objection is someone's opinion, and a person may override
//! it. Missing evidence cannot be overridden.

use crate::model::answer::AnswerStatus;
use crate::model::failure::first_few;
use crate::model::handoff::{Requirement, Scope};
use crate::model::item::Item;
use crate::model::oversight::Gate;
use crate::model::proof::Proof;
use crate::rules::proof::coverage;
use crate::rules::schedule::blockers::Blockers;

/// Each reason why the item is not complete. The list is empty when it is.
pub fn incomplete(item: &Item) -> Vec<String> {
    let mut reasons = missing_evidence(item);
    for objection in objections(item) {
        if !item.oversight.is_overridden(Gate::IsComplete, &objection) {
            reasons.push(objection);
        }
    }
    reasons
}

/// The evidence that a complete item must have, and that this one lacks.
pub(super) fn missing_evidence(item: &Item) -> Vec<String> {
    if !item.is_accepted() {
        return vec!["the handoff was rejected".to_owned()];
    }
    let mut missing = Vec::new();
    let is_open = |task: &_| item.proof_for(task).is_some_and(|proof| !proof.phase().is_settled());
    let open: Vec<_> = item.tasks.keys().filter(|task| is_open(task)).collect();
    if !open.is_empty() {
        missing.push(format!("tasks have not landed: {}", first_few(&open)));
    }
    if let Some(evidence) = &item.evidence
        && item.is_branch_at_tip()
    {
        if let Some(fault) = &evidence.fault {
            missing.push(format!("the suite gives no report on the tip: {fault}"));
        }
    } else {
        missing.push("there is no passing evidence on the branch's tip".to_owned());
    }
    for (id, coverage) in coverage::of(item) {
        if coverage.scope == Scope::MustHave
            && !item.oversight.cut.contains(id)
            && let Some(reason) = &coverage.lacks
        {
            missing.push(format!("must-have {id} is not covered: {reason}"));
        }
    }
    if item.review.verdict.is_none() {
        missing.push("validate-plan has not reviewed the branch".to_owned());
    }
    missing
}

/// A failed review and each defect that blocks work, whether or not a person has overridden them.
pub(super) fn objections(item: &Item) -> Vec<String> {
    let mut objections = Vec::new();
    if let Some(verdict) = &item.review.verdict
        && verdict.status == AnswerStatus::Fail
    {
        objections.push(format!("validate-plan failed the branch at {}", verdict.commit.short()));
    }
    for defect in Blockers::of(item).defects {
        objections.push(format!("defect {} is open: {}", defect.id, defect.summary));
    }
    objections
}

/// Whether no proof that once landed is still on its way back to the branch after a new base.
pub fn is_landed_work_in_place(item: &Item) -> bool {
    item.proofs.values().all(|proof| !proof.was_landed || proof.phase().is_settled())
}

/// What `land --partial` requires: some work has landed, and the suite has passed on all of it.
pub fn is_green(item: &Item) -> bool {
    let has_report = item.evidence.as_ref().is_some_and(|evidence| evidence.fault.is_none());
    item.is_accepted()
        && has_report
        && item.is_branch_at_tip()
        && is_landed_work_in_place(item)
        && !item.landed.is_empty()
}

/// Whether the state has the item's work on its target, with nothing asked of it since.
pub fn is_delivered(item: &Item) -> bool {
    item.delivered.as_ref() == Some(&item.tip)
        && (item.oversight.closed || incomplete(item).is_empty())
}

/// The must-haves that stay uncovered for as long as `skipped` does not land.
pub fn left_uncovered<'a>(item: &'a Item, skipped: &Proof) -> Vec<&'a Requirement> {
    let is_left = |requirement: &&Requirement| {
        requirement.scope == Scope::MustHave
            && !item.oversight.cut.contains(&requirement.id)
            && item.tasks_of(skipped).any(|task| task.covers.contains(&requirement.id))
    };
    item.handoff().requirements.iter().filter(is_left).collect()
}
