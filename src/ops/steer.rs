//! What a person can do about a task or a defect. Each is on the record.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::formats::lenient::suggestion;
use crate::git::Git;
use crate::model::defect::{Defect, DefectStatus, Origin};
use crate::model::event::{Event, Fact};
use crate::model::id::{ItemId, TaskId};
use crate::model::item::Item;
use crate::model::proof::Proof;
use crate::rules::{holds, routing};
use crate::store::Journal;

pub struct Steered {
    pub item: Arc<Item>,
    /// `None` if things were so already.
    pub event: Option<Event>,
}

pub fn change(
    git: &Git,
    id: &ItemId,
    decide: impl FnOnce(&Item) -> Result<Vec<Fact>>,
) -> Result<Steered> {
    let mut journal = Journal::open(git, id)?;
    let event = journal.record(decide)?;
    Ok(Steered { item: journal.item()?, event })
}

pub fn proof_of<'a>(item: &'a Item, task: &TaskId) -> Result<&'a Proof> {
    item.proof_for(task).ok_or_else(|| {
        let known: Vec<_> = item.tasks.keys().map(TaskId::as_str).collect();
        Error::input(format!("{} has no task `{task}`", item.id()))
            .hint(suggestion(task.as_str(), &known))
    })
}

pub fn defect_of<'a>(item: &'a Item, id: &str) -> Result<&'a Defect> {
    item.defects.get(id).ok_or_else(|| {
        Error::input(format!("{} has no defect `{id}`", item.id()))
            .hint(format!("git exec-lead defect list {}", item.id()))
    })
}

fn unsettled<'a>(item: &'a Item, task: &TaskId) -> Result<&'a Proof> {
    let proof = proof_of(item, task)?;
    if proof.phase.is_settled() && proof.skipped.is_none() {
        return Err(Error::refused(format!(
            "task {task} is {}, so there is nothing left to do for it",
            proof.phase
        )));
    }
    Ok(proof)
}

pub fn retry(item: &Item, task: &TaskId) -> Result<Vec<Fact>> {
    let proof = unsettled(item, task)?;
    let closed = routing::close_attempts(item, proof, "the task is retried");
    Ok([Fact::Retried { proof: Some(proof.id.clone()) }].into_iter().chain(closed).collect())
}

/// Its dependents go on without it. A requirement that it covers stays uncovered.
pub fn skip(item: &Item, task: &TaskId, reason: &str) -> Result<Vec<Fact>> {
    let proof = unsettled(item, task)?;
    if proof.skipped.is_some() {
        return Ok(Vec::new());
    }
    let is_its_own = |defect: &&Defect| {
        defect.is_live() && defect.task.as_ref().is_some_and(|task| proof.tasks.contains(task))
    };
    let deferred = item.defects.values().filter(is_its_own).map(|defect| Fact::DefectChanged {
        id: defect.id.clone(),
        status: DefectStatus::Deferred,
        note: "its task is skipped".to_owned(),
    });
    Ok([Fact::Skipped { proof: proof.id.clone(), reason: reason.to_owned() }]
        .into_iter()
        .chain(deferred)
        .collect())
}

/// Whatever the defect held goes on: a task gets its attempts afresh, and a review is done again.
pub fn set_status(item: &Item, id: &str, status: DefectStatus, note: &str) -> Result<Vec<Fact>> {
    let defect = defect_of(item, id)?;
    if defect.origin == Origin::Intake && defect.is_unresolved() {
        return Err(Error::refused(format!(
            "defect {id} is a gap in the handoff, and only a mended handoff closes it"
        ))
        .hint(&defect.action)
        .hint(format!("then: git exec-lead intake {}", item.handoff().file)));
    }
    if defect.status == status {
        return Ok(Vec::new());
    }
    let mut facts = vec![Fact::DefectChanged { id: id.to_owned(), status, note: note.to_owned() }];
    let frees = holds::is_blocking(defect) && !Defect { status, ..defect.clone() }.is_live();
    match defect.origin {
        Origin::Exhausted if frees => {
            facts.push(Fact::Retried {
                proof: defect.task.as_ref().and_then(|task| item.proof_of.get(task)).cloned(),
            });
        }
        Origin::Validator if frees => facts.push(Fact::Retried { proof: None }),
        _ => {}
    }
    Ok(facts)
}
