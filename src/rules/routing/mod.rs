//! Decides what follows from an attempt, a refused proof or a landing.
//!
//! Each problem goes to whoever can solve it: back to the member for another attempt, or to
//! somebody else as a defect.
//!
//! - [`retry`]: whether a failed attempt gets another.
//! - [`objection`]: what follows when a member disputes a test or says that it cannot go on.
//! - [`challenge`]: what follows from the breaks of a proof's code.
//! - [`review`]: what follows from the validator's verdict.
//! - [`discovery`]: tasks that are added during a run.
//! - [`persons_commits`]: commits that people make on the item's branch.

pub mod challenge;
pub mod discovery;
mod objection;
pub mod persons_commits;
mod retry;
mod review;

use super::defects::{DefectFactory, close, is_about, raised};
use super::oversight::health;
use crate::model::answer::Finding;
use crate::model::attempt::{End, Ending};
use crate::model::defect::{Class, Defect, Origin, Severity};
use crate::model::event::Fact;
use crate::model::failure::{Failure, FailureKind};
use crate::model::item::Item;
use crate::model::oversight::Symptom;
use crate::model::proof::{Chain, Proof, Setback};
use crate::model::role::Role;

/// The facts that follow from the end of an attempt. There are none if its end is already recorded.
/// If it was a challenge and has added tests, `with_tests` holds the proof's commits with those in them.
pub fn after_attempt(
    item: &Item,
    mut end: End,
    with_tests: Option<Chain>,
    factory: &mut DefectFactory,
) -> Vec<Fact> {
    let Some(attempt) = item.open_attempts().find(|open| open.start.id == end.id) else {
        return Vec::new();
    };
    let is_review = end.id.role == Role::Validate;
    let proof = attempt.start.proof.as_ref().and_then(|id| item.proofs.get(id));
    let proof = proof.filter(|proof| proof.is_at(&attempt.start));
    // The item has moved on since the attempt started, so its work no longer applies.
    let is_outdated =
        if is_review { review::is_outdated(item, &attempt.start) } else { proof.is_none() };
    if is_outdated {
        return vec![Fact::AttemptEnded(Box::new(End { ending: Ending::Interrupted, ..end }))];
    }
    if end.ending == Ending::Interrupted
        && attempt.start.claim.is_none()
        && item.oversight.has_shown(&end.id, Symptom::Abandoned)
    {
        end.ending = Ending::Failed(Failure::new(
            FailureKind::Timeout,
            "the member showed no sign of life, and was ended",
        ));
    }

    let mut defects = stated_defects(item, &end, factory);
    let challenged = proof.filter(|proof| proof.open_challenge().is_some());
    let mut facts = match proof {
        Some(proof) if challenged.is_some() => {
            // The added tests say what is wrong with the code. A defect would only hold it up.
            defects.retain(|defect| defect.class != Class::Execution);
            challenge::after_turn(item, proof, &end, with_tests, factory)
        }
        Some(proof) => {
            objection::park_if_objected(item, proof, attempt, &mut end, &mut defects, factory)
        }
        None => review::after_verdict(item, &end, &mut defects, factory),
    };
    let critical = defects.iter().filter(|defect| defect.severity == Severity::Critical);
    facts.extend(critical.map(|defect| health::react(Symptom::P0, &end.id, &defect.summary)));
    let new_defects = defects.into_iter().filter(|defect| !item.defects.contains_key(&defect.id));
    facts.splice(..0, new_defects.map(raised));
    facts.extend(discovery::by_member(item, &end, factory));
    if let Ending::Failed(failure) = &end.ending {
        if failure.kind == FailureKind::Permission {
            facts.push(raised(breach(&end, failure, factory)));
        }
        if challenged.is_none() {
            let tree = end.tree.as_ref();
            facts.extend(retry::after_failure(item, proof, attempt, tree, failure, factory));
        }
    }
    facts.insert(0, Fact::AttemptEnded(Box::new(end)));
    facts
}

/// The defect for an attempt that crossed its role's boundary.
fn breach(end: &End, failure: &Failure, factory: &mut DefectFactory) -> Defect {
    let summary = format!("{}: {}", end.id, failure.summary);
    let defect = factory.of_failure(Origin::Breach, end.id.task.as_ref(), summary, failure);
    let action = "keep to the role; the retry is told, and starts without these changes".to_owned();
    Defect { owner: end.id.role.to_string(), action, ..defect }
}

/// The defects that the member's result states. One that repeats a live defect gets the id of that
/// defect, so saying the same thing on each attempt raises it only once.
fn stated_defects(item: &Item, end: &End, factory: &mut DefectFactory) -> Vec<Defect> {
    let origin = if end.id.role == Role::Validate { Origin::Validator } else { Origin::Member };
    let findings = end.answer.iter().flat_map(|answer| answer.defects.iter().cloned());
    let findings = findings.chain(review::unmet_requirements(item, end));
    let with_task = |finding: Finding| {
        let task = finding.task.clone().filter(|task| item.tasks.contains_key(task));
        Finding { task: task.or_else(|| end.id.task.clone()), ..finding }
    };
    let mut defects: Vec<_> =
        findings.map(|finding| factory.defect(with_task(finding), origin)).collect();
    for defect in &mut defects {
        let is_same = |old: &&Defect| {
            old.is_live()
                && (old.class, old.severity, &old.task, &old.summary)
                    == (defect.class, defect.severity, &defect.task, &defect.summary)
        };
        if let Some(old) = item.defects.values().find(is_same) {
            defect.id.clone_from(&old.id);
        }
    }
    defects
}

/// The facts that follow when the suite refutes the work of `role`: it is not red, or not green.
/// The attempt counts as failed.
pub fn after_refusal(
    item: &Item,
    proof: &Proof,
    role: Role,
    setback: Setback,
    factory: &mut DefectFactory,
) -> Vec<Fact> {
    if proof.open_challenge().is_some() {
        return challenge::after_refusal(item, proof, setback, factory);
    }
    let mut facts = Vec::new();
    if let Some(attempt) = item.last_attempt(Some(proof.first_task()), role) {
        let tree = attempt.end.as_ref().and_then(|end| end.tree.as_ref());
        facts = retry::after_failure(item, Some(proof), attempt, tree, &setback.failure, factory);
    }
    facts.insert(0, Fact::Refuted { proof: proof.id.clone(), setback });
    facts
}

/// The facts that follow when a proof conflicts with the new tip, or fails on it. The proof goes
/// back to `role`, and that counts against `max_requeues` and not as a failed attempt.
pub fn after_collision(
    item: &Item,
    proof: &Proof,
    role: Role,
    setback: Setback,
    factory: &mut DefectFactory,
) -> Vec<Fact> {
    let task = Some(proof.first_task());
    let failure = &setback.failure;
    let mut facts = Vec::new();
    if proof.requeues > 0
        && let Some(attempt) = item.last_attempt(task, role)
    {
        facts.push(health::react(Symptom::RepeatedConflicts, &attempt.start.id, &failure.summary));
    }
    let allowed = item.config().run.max_requeues;
    if proof.requeues >= allowed {
        let why = format!("was sent back more often than max_requeues = {allowed} allows");
        facts.push(factory.exhausted(task, Some(role), &why, failure));
    }
    facts.insert(0, Fact::Requeued { proof: proof.id.clone(), role, setback });
    facts
}

/// Resolves the defects that were raised against the attempts at `proof`, and those that it
/// repairs.
pub fn after_landing(item: &Item, proof: &Proof) -> Vec<Fact> {
    close(item, "the task has landed", |defect| {
        let is_of_attempts =
            matches!(defect.origin, Origin::Breach | Origin::Exhausted | Origin::Dispute);
        proof.repairs.contains(&defect.id) || (is_of_attempts && is_about(defect, proof))
    })
}
