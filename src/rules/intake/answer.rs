//! Answers a handoff: the acknowledgment, a defect for each gap, and the defects that it closes.

use std::collections::HashSet;

use super::findings::Findings;
use super::{matching, revision};
use crate::model::answer::Finding;
use crate::model::defect::{Class, Defect, DefectStatus, DefectType, Origin, Proposal, Severity};
use crate::model::event::{Event, FORMAT, Fact, Round};
use crate::model::handoff::{Acknowledgment, Package};
use crate::model::id::{ProofId, TaskId, digest};
use crate::model::item::Item;
use crate::model::plan::{Task, TestsKind};
use crate::model::time::Moment;
use crate::rules::defects::{self, DefectFactory};
use crate::rules::schedule::blockers::is_blocking;
use crate::rules::{fold, schedule};

/// The id and the facts of the event that accepts or rejects `package`.
///
/// `before` is the item, if it has been handed over before. `contained` are its proofs that the new
/// base already holds. The id follows from the content, so two clones that take in the same handoff
/// write the same event.
pub fn answer(
    before: Option<&Item>,
    package: Package,
    found: Findings,
    contained: Vec<ProofId>,
    now: Moment,
) -> (String, Vec<Fact>) {
    let mut round =
        Round { acknowledgment: acknowledge(before, &package, found, now), package, contained };
    let answer = &round.acknowledgment;
    let id = digest([
        round.package.digest(&answer.blocking_gaps),
        answer.round.to_string(),
        answer.base.to_string(),
    ]);
    let mut factory = DefectFactory::new(&answer.item_id, id.clone());
    let mut facts = before.map(|item| close_superseded(item, &round)).unwrap_or_default();
    for gap in &answer.blocking_gaps {
        let finding = Finding {
            action: Some(gap.action.clone()),
            severity: Some(Severity::High),
            kind: Some(DefectType::Blocker),
            evidence: vec![format!("{}:{}", gap.file, gap.line)],
            ..Finding::new(gap.owner, &gap.summary)
        };
        facts.push(defects::raised(factory.defect(finding, Origin::Intake)));
    }
    facts.insert(0, Fact::Intake(Box::new(round.clone())));
    if answer.accepted() {
        // The acknowledgment names the first step, which is found by folding the event on trial.
        let trial = Event {
            format: FORMAT,
            id: id.clone(),
            seq: 0,
            after: Vec::new(),
            line: None,
            at: now,
            by: String::new(),
            facts,
        };
        round.acknowledgment.first_execution_step =
            fold::apply(before.cloned(), &trial).as_ref().map(first_step).unwrap_or_default();
        facts = trial.facts;
        facts[0] = Fact::Intake(Box::new(round));
    }
    (id, facts)
}

/// Whether handing `package` over again would change nothing. Once work has landed, a base that has
/// merely moved is no change, unless `follows_base` is set, as it is by `refresh`.
pub fn is_repeat(item: &Item, package: &Package, found: &Findings, follows_base: bool) -> bool {
    let last = item.acknowledgment();
    let has_moved = last.base != package.base || last.target != package.target;
    let takes_new_base =
        last.accepted() && (follows_base || !item.proofs.values().any(|proof| proof.was_landed));
    item.last_digest == package.digest(&found.gaps) && !(has_moved && takes_new_base)
}

fn acknowledge(
    before: Option<&Item>,
    package: &Package,
    found: Findings,
    now: Moment,
) -> Acknowledgment {
    let response_sla = package.config.run.response_sla;
    let mut changes = Vec::new();
    let mut revision = None;
    if let Some(item) = before.filter(|item| was_ever_accepted(item)) {
        let matches = matching::of(item, &package.plan);
        let revised = revision::of(item, package, &matches);
        changes = revision::describe(item, package, &matches, &revised);
        revision = Some(revised);
    }
    Acknowledgment {
        item_id: package.handoff.item_id.clone(),
        round: before.map_or(0, |item| item.rounds.len()) + 1,
        receipt_confirmed: true,
        sufficiency_for_execution: found.gaps.is_empty(),
        owner_of_each_gap: found.gaps.iter().map(|gap| gap.owner).collect(),
        blocking_gaps: found.gaps,
        first_execution_step: "none: mend the gaps, and hand the item over again".to_owned(),
        response_sla,
        next_update_due: Moment(now.0 + response_sla.0),
        base: package.base.clone(),
        target: package.target.clone(),
        warnings: found.warnings,
        handoff_uncommitted: found.handoff_uncommitted,
        changes,
        revision,
    }
}

/// Closes the defects that a new round of the handoff makes obsolete.
///
/// - Any round closes the gaps of the last one.
/// - An accepted round gives every task its attempts afresh, and lets a failed review be repeated.
/// - A round that revises the scope also answers the defects for preparation, and all the review's
///   findings.
/// - What members proposed or got wrong under a task's old text says nothing about its new text.
fn close_superseded(item: &Item, round: &Round) -> Vec<Fact> {
    let is_accepted = round.acknowledgment.accepted();
    let is_revised = is_accepted && item.package.scope_digest != round.package.scope_digest;
    let restarted = if is_accepted { restarted_tasks(item, round) } else { HashSet::new() };
    let is_outdated = |defect: &Defect| {
        let is_about_attempts =
            matches!(defect.origin, Origin::Breach | Origin::Dispute | Origin::Hollow)
                || matches!(defect.proposal, Some(Proposal::Untestable | Proposal::AlreadyDone));
        is_about_attempts && defect.task.as_ref().is_some_and(|task| restarted.contains(task))
    };
    let is_superseded = |defect: &Defect| match defect.origin {
        Origin::Intake => true,
        Origin::Exhausted => is_accepted,
        Origin::Validator => {
            let awaits_repair = defect.class == Class::Execution
                && defect.status == DefectStatus::Open
                && is_blocking(defect);
            is_revised || (is_accepted && awaits_repair)
        }
        Origin::Member | Origin::Person => is_revised && defect.class == Class::Prep,
        _ => false,
    };
    let note = format!("handoff round {} supersedes it", round.acknowledgment.round);
    defects::close(item, &note, |defect| is_outdated(defect) || is_superseded(defect))
}

/// The tasks of every unlanded proof of which `round` rewords or removes a task.
fn restarted_tasks<'a>(item: &'a Item, round: &Round) -> HashSet<&'a TaskId> {
    let Some(revision) = &round.acknowledgment.revision else { return HashSet::new() };
    let planned: HashSet<_> =
        round.package.plan.tasks.iter().map(|it| round.acknowledgment.id_of(&it.id)).collect();
    let is_revised = |task: &Task| {
        revision.reworded.contains_key(&task.id)
            || (task.place.is_some() && !planned.contains(&task.id))
    };
    let unlanded = item.proofs.values().filter(|proof| !proof.outlives_plan());
    let revised = unlanded.filter(|proof| item.tasks_of(proof).any(is_revised));
    revised.flat_map(|proof| &proof.tasks).collect()
}

/// Says in words what a run of `item` would do first.
fn first_step(item: &Item) -> String {
    let describe = |id: &ProofId| {
        item.proofs
            .get(id)
            .and_then(|proof| item.tasks.get(proof.first_task()))
            .map(|task| format!("{} ({})", task.id, task.title))
    };
    let step = schedule::steps(item, &[], 1).into_iter().next().and_then(|step| match step {
        schedule::Step::Attempt { proof: Some(id), role, .. } => {
            Some(format!("{role} starts task {}", describe(&id)?))
        }
        schedule::Step::Land(ids) if item.proofs.get(ids.first()?)?.kind != TestsKind::Check => {
            Some(format!("the queue replays task {}", describe(ids.first()?)?))
        }
        schedule::Step::Land(_) | schedule::Step::Judge(_) => {
            Some("the lead runs the suite".to_owned())
        }
        schedule::Step::Attempt { proof: None, .. } => {
            Some("validate-plan reviews the branch".to_owned())
        }
    });
    step.unwrap_or_else(|| {
        "none by the lead; `git exec-lead next` shows what a person can take up".to_owned()
    })
}

pub fn was_ever_accepted(item: &Item) -> bool {
    item.rounds.iter().any(Acknowledgment::accepted)
}
