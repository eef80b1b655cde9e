//! Decides what follows from the validator's verdict.

use indexmap::IndexMap;

use crate::model::answer::{AnswerStatus, Finding, Judgment};
use crate::model::attempt::{End, Ending, Start};
use crate::model::defect::{Class, Defect, DefectStatus, Origin, Severity};
use crate::model::event::Fact;
use crate::model::handoff::Scope;
use crate::model::id::TaskId;
use crate::model::item::Item;
use crate::model::oversight::Act;
use crate::model::proof::{Phase, Proof};
use crate::model::role::Role;
use crate::rules::defects::{DefectFactory, close, proof_to_repair};
use crate::rules::schedule::blockers::is_blocking;

/// Whether work that this review has not seen has landed, or is about to.
pub fn is_outdated(item: &Item, review: &Start) -> bool {
    let brings_work = |proof: &Proof| proof.phase() == Phase::Queued && proof.green().is_some();
    review.on.tip != item.tip || item.proofs.values().any(brings_work)
}

/// Reopens the tasks that have serious findings about their implementation. A finding about the
/// plan or the sources waits for preparation, as any `prep` defect does.
pub fn after_verdict(
    item: &Item,
    end: &End,
    defects: &mut Vec<Defect>,
    factory: &mut DefectFactory,
) -> Vec<Fact> {
    let (Some(answer), Ending::Delivered) = (&end.answer, &end.ending) else {
        // If the review failed as an attempt, its findings are not believed.
        defects.clear();
        return Vec::new();
    };
    let mut facts = close(item, "a later review kept to its role", |defect| {
        defect.origin == Origin::Breach && defect.task.is_none()
    });
    if answer.status == AnswerStatus::Fail && defects.is_empty() {
        let summary = format!(
            "the review failed: {}",
            answer.summary.as_deref().unwrap_or("it gave no reason")
        );
        defects.push(factory.defect(
            Finding { severity: Some(Severity::High), ..Finding::new(Class::Execution, summary) },
            Origin::Validator,
        ));
        return facts;
    }
    // A FAIL must block the item. If no finding is serious enough for that, the worst ones become
    // so.
    if answer.status == AnswerStatus::Fail && !defects.iter().any(is_blocking) {
        let worst = defects.iter().map(|defect| defect.severity).max();
        for defect in defects.iter_mut().filter(|defect| Some(defect.severity) == worst) {
            defect.id = factory.next_id();
            defect.severity = Severity::High;
        }
    }
    // After too many rounds of repairs, the findings wait for a person.
    if item.oversight.repair_rounds + 1 >= item.config().run.max_attempts.get() {
        return facts;
    }
    let mut repairs: IndexMap<TaskId, Vec<String>> = IndexMap::new();
    for defect in defects
        .iter_mut()
        .filter(|defect| defect.class == Class::Execution && defect.severity == Severity::High)
    {
        let Some(proof) = proof_to_repair(item, defect) else { continue };
        defect.task = Some(proof.first_task().clone());
        defect.status = DefectStatus::InProgress;
        repairs.entry(proof.first_task().clone()).or_default().push(defect.id.clone());
    }
    facts.extend(repairs.into_iter().map(|(task, defects)| Act::Reopened { task, defects }.into()));
    facts
}

/// A finding for each must-have that the validator says is not met. There are none if it fails the
/// review with findings of its own.
pub fn unmet_requirements(item: &Item, end: &End) -> Vec<Finding> {
    let Some(answer) = &end.answer else { return Vec::new() };
    let has_own_findings = answer.status == AnswerStatus::Fail && !answer.defects.is_empty();
    if end.id.role != Role::Validate || has_own_findings {
        return Vec::new();
    }
    let failed = answer.verdicts.iter().filter(|verdict| verdict.status == AnswerStatus::Fail);
    let finding = |verdict: &Judgment| {
        let mut all = item.handoff().requirements.iter();
        let id = &all.find(|it| it.id.as_str() == verdict.id && it.scope == Scope::MustHave)?.id;
        let reason = verdict.summary.as_deref().unwrap_or("the review gave no reason");
        Some(Finding {
            severity: Some(Severity::High),
            task: item
                .tasks
                .values()
                .rfind(|task| task.covers.contains(id))
                .map(|it| it.id.clone()),
            evidence: verdict.evidence.clone(),
            ..Finding::new(Class::Execution, format!("{id} is not met: {reason}"))
        })
    };
    failed.filter_map(finding).collect()
}
