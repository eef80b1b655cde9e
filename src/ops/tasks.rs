//! What a person can do about a task. Each action returns the facts to record.

use super::defects::{defect_factory, waiver};
use super::lookup::proof_of;
use crate::error::{Error, Result};
use crate::formats::tracker::Entry;
use crate::model::answer::{Finding, Stage};
use crate::model::defect::{Class, Defect, DefectStatus, DefectType, Origin, Proposal, Severity};
use crate::model::event::Fact;
use crate::model::failure::first_few;
use crate::model::id::TaskId;
use crate::model::item::Item;
use crate::model::oversight::{Act, Mirror};
use crate::model::plan::Task;
use crate::model::proof::{Attestation, Phase, Proof};
use crate::model::time::Moment;
use crate::rules::oversight::remedy;
use crate::rules::{defects, routing, schedule};

/// The proof of `task`. It refuses a task that is done, but accepts one that was skipped.
fn unfinished_proof<'a>(item: &'a Item, task: &TaskId) -> Result<&'a Proof> {
    let proof = proof_of(item, task)?;
    if proof.phase().is_settled() && proof.skip_reason().is_none() {
        return Err(Error::refused(format!(
            "task {task} is {}, so there is nothing left to do for it",
            proof.phase()
        )));
    }
    Ok(proof)
}

/// Gives the task a new set of attempts. That also ends a `park`, and rejects what its member has
/// proposed.
pub fn retry(item: &Item, task: &TaskId) -> Result<Vec<Fact>> {
    let proof = unfinished_proof(item, task)?;
    let id = proof.id.clone();
    let is_refused = |defect: &Defect| {
        defects::is_about(defect, proof)
            && matches!(defect.proposal, Some(Proposal::Untestable | Proposal::AlreadyDone))
    };
    let mut facts = vec![Fact::Retried { proof: Some(id) }];
    facts.extend(defects::close_attempts(item, proof, remedy::RETRIED));
    facts.extend(defects::close(item, "refused: do the task as it is planned", is_refused));
    Ok(facts)
}

/// Drops the task. The tasks that need it go on without it, and a requirement that it covers stays
/// uncovered.
pub fn skip(item: &Item, task: &TaskId, reason: &str) -> Result<Vec<Fact>> {
    let proof = unfinished_proof(item, task)?;
    Ok(if proof.skip_reason().is_some() { Vec::new() } else { defects::skip(item, proof, reason) })
}

/// Holds the task back until it is retried. A member that is at work on it is ended, and its files
/// are kept.
pub fn park(item: &Item, task: &TaskId, by: &str, reason: &str) -> Result<Vec<Fact>> {
    let finding = Finding {
        task: Some(unfinished_proof(item, task)?.first_task().clone()),
        severity: Some(Severity::High),
        kind: Some(DefectType::Blocker),
        action: Some(format!("`git exec-lead task retry {} {task}` when it may go on", item.id())),
        ..Finding::new(Class::Decision, format!("task {task} is parked: {reason}"))
    };
    Ok(vec![defects::raised(Defect {
        owner: by.to_owned(),
        ..defect_factory(item).defect(finding, Origin::Parked)
    })])
}

pub fn add(item: &Item, task: Task, reason: String) -> Result<Vec<Fact>> {
    if item.tasks.contains_key(&task.id) {
        return Err(Error::input(format!("{} has a task {} already", item.id(), task.id))
            .hint("choose another id"));
    }
    for need in &task.needs {
        proof_of(item, need)?;
    }
    if let Some(unknown) = task
        .covers
        .iter()
        .find(|id| item.handoff().requirements.iter().all(|wanted| wanted.id != **id))
    {
        return Err(Error::input(format!("{} has no requirement {unknown}", item.id()))
            .hint("a new requirement takes a revised handoff"));
    }
    Ok(routing::discovery::add(item, task, reason, true, &mut defect_factory(item)))
}

/// Approves the proposals that wait for `tasks` or, if that is empty, all that wait.
pub fn approve(item: &Item, tasks: &[TaskId], by: &str) -> Result<Vec<Fact>> {
    let first_tasks = tasks
        .iter()
        .map(|task| Ok(proof_of(item, task)?.first_task()))
        .collect::<Result<Vec<_>>>()?;
    let is_meant = |defect: &&Defect| {
        let is_named = first_tasks.is_empty()
            || defect.task.as_ref().is_some_and(|task| first_tasks.contains(&task));
        defect.is_live() && defect.proposal.is_some() && is_named
    };
    let waiting: Vec<_> = item.defects.values().filter(is_meant).collect();
    if waiting.is_empty() {
        return Err(Error::refused("nothing waits for approval")
            .hint(format!("git exec-lead defect list {}", item.id())));
    }
    let mut facts = Vec::new();
    for defect in waiting {
        facts.push(defects::changed(defect, DefectStatus::Resolved, &format!("approved by {by}")));
        facts.extend(waiver(item, defect, by));
    }
    Ok(facts)
}

/// Records a person's word that a manual task is done.
pub fn attest(item: &Item, task: &TaskId, by: String, note: Option<String>) -> Result<Vec<Fact>> {
    let proof = unfinished_proof(item, task)?;
    if proof.phase() != Phase::Manual {
        return Err(Error::refused(format!(
            "task {task} is no manual task, and a person's word is no evidence for it"
        ))
        .hint(format!("to do it yourself: git exec-lead claim {} {task}", item.id())));
    }
    let waiting: Vec<_> = schedule::waits_for(item, proof).map(Proof::first_task).collect();
    if !waiting.is_empty() {
        return Err(Error::refused(format!(
            "task {task} checks work that has not landed: {}",
            first_few(&waiting)
        )));
    }
    let attestation = Attestation { by, note, commit: item.tip.clone() };
    Ok(vec![Act::Attested { proof: proof.id.clone(), attestation }.into()])
}

/// Leaves a message for the task's members.
pub fn message(item: &Item, task: &TaskId, by: &str, text: &str) -> Result<Vec<Fact>> {
    Ok(vec![
        Act::Messaged {
            proof: unfinished_proof(item, task)?.id.clone(),
            text: format!("From {by}: {text}"),
        }
        .into(),
    ])
}

pub fn stage(item: &Item, task: &TaskId, stage: Stage) -> Result<Vec<Fact>> {
    let proof = unfinished_proof(item, task)?;
    if proof.stage == Some(stage) {
        return Ok(Vec::new());
    }
    Ok(vec![Act::Staged { proof: proof.id.clone(), stage }.into()])
}

/// Records what an issue tracker says about the tasks.
pub fn mirror(item: &Item, entries: Vec<Entry>, now: Moment) -> Result<Vec<Fact>> {
    let mirrored = |Entry { task, id, status, blocker }| {
        proof_of(item, &task)?;
        Ok(Act::Mirrored { task, mirror: Mirror { id, status, blocker, synced: now } }.into())
    };
    entries.into_iter().map(mirrored).collect()
}
