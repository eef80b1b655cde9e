//! Turns what is asked for on a pull request into defects, and gives each its repair.
//!
//! A request waits as an open defect that names no task. So it holds up only the review, until the
//! task that it concerns is free to be reopened.

use std::collections::HashSet;

use crate::model::answer::Finding;
use crate::model::defect::{Class, Defect, DefectStatus, Origin, Severity};
use crate::model::event::Fact;
use crate::model::forge::record::{ForgeFact, Outcome, Request, Source};
use crate::model::item::Item;
use crate::model::oversight::Act;
use crate::model::proof::Proof;
use crate::rules::defects::{self, DefectFactory};
use crate::rules::hint;

/// A request that has no defect yet.
#[derive(Debug)]
pub struct Asked {
    /// What the defect's id is made from. Whoever reads the same request gets the same id.
    pub seed: String,
    pub source: Source,
    /// It holds no text from outside but names, since briefs and reports show it unquoted.
    pub summary: String,
    pub evidence: Vec<String>,
    pub url: String,
    pub quoted: String,
}

pub(super) fn defect_id(item: &Item, seed: &str) -> String {
    DefectFactory::new(item.id(), seed.to_owned()).next_id()
}

/// Raises a defect for each request that has none.
pub fn raise(item: &Item, asked: Vec<Asked>) -> Vec<Fact> {
    let mut facts = Vec::new();
    for Asked { seed, source, summary, evidence, url, quoted } in asked {
        let command = hint::command(item, "pr", &["--review"]);
        let finding = Finding {
            severity: Some(Severity::High),
            action: Some(format!("`{command}` has the members see to it, and answers")),
            evidence,
            ..Finding::new(Class::Execution, summary)
        };
        let mut defect = DefectFactory::new(item.id(), seed).defect(finding, Origin::Forge);
        if item.defects.contains_key(&defect.id) {
            continue;
        }
        defect.tracker = Some(url).filter(|url| !url.is_empty());
        let request = Request { defect: defect.id.clone(), source, quoted };
        facts.extend([defects::raised(defect), Fact::Forge(ForgeFact::Requested(request))]);
    }
    facts
}

fn with_defects(item: &Item) -> impl Iterator<Item = (&Request, &Defect)> {
    item.forge.requests.values().filter_map(|it| Some((it, item.defects.get(&it.defect)?)))
}

/// The proof that repairs the defect `id`, or has repaired it.
pub fn repair_of<'a>(item: &'a Item, id: &String) -> Option<&'a Proof> {
    item.proofs.values().find(|proof| proof.repairs.contains(id))
}

/// Reopens a task for each waiting request whose task has no other work under way.
///
/// A comment gets a repair of its own, so that the commit in its answer is its fix and no other's.
/// Failing jobs share one, since they mostly have one cause, and the next run of each tells.
pub fn start_repairs(item: &Item) -> Vec<Fact> {
    let is_waiting = |(_, defect): &(&Request, &Defect)| {
        defect.is_live() && repair_of(item, &defect.id).is_none()
    };
    let (jobs, comments): (Vec<_>, Vec<_>) =
        with_defects(item).filter(is_waiting).partition(|(request, _)| request.job().is_some());
    let mut reopened = HashSet::new();
    let mut facts = Vec::new();
    for group in comments.chunks(1).chain(jobs.chunks(usize::MAX)) {
        let Some(cause) = defects::proof_to_repair(item, group[0].1) else { continue };
        let task = cause.first_task();
        let is_free = item.proof_for(task).is_some_and(|latest| latest.phase().is_settled());
        if !is_free || !reopened.insert(task) {
            continue;
        }
        let ids = group.iter().map(|(_, defect)| defect.id.clone()).collect();
        facts.push(Act::Reopened { task: task.clone(), defects: ids }.into());
        let note = format!("task {task} is reopened");
        let started =
            |(_, defect): &(_, &Defect)| defects::changed(defect, DefectStatus::InProgress, &note);
        facts.extend(group.iter().map(started));
    }
    facts
}

/// Resolves the unresolved requests for which `is_over` holds, and drops their repairs.
pub fn withdraw(item: &Item, note: &str, is_over: impl Fn(&Request) -> bool) -> Vec<Fact> {
    let over = with_defects(item).filter(|(request, it)| it.is_unresolved() && is_over(request));
    let mut facts = Vec::new();
    let mut ids = Vec::new();
    for (_, defect) in over {
        facts.push(defects::changed(defect, DefectStatus::Resolved, note));
        let answered =
            ForgeFact::Answered { defect: defect.id.clone(), outcome: Outcome::Withdrawn };
        facts.push(Fact::Forge(answered));
        ids.push(defect.id.as_str());
    }
    facts.extend(defects::drop_repairs(item, &ids));
    facts
}

/// Ends the repair `proof`, whose members see nothing to change, if only requests asked for it. No
/// person has to approve that, since whoever asked is told the reason and can reply.
pub fn decline(item: &Item, proof: &Proof, reason: &str) -> Option<Vec<Fact>> {
    let asked: Vec<_> =
        with_defects(item).filter(|(_, it)| proof.repairs.contains(&it.id)).collect();
    if asked.is_empty() || asked.len() < proof.repairs.len() {
        return None;
    }
    let note = format!("the implementer says: {reason}");
    let mut facts = Vec::new();
    for (request, defect) in &asked {
        // A job that still fails stays in the report.
        let status =
            if request.job().is_some() { DefectStatus::Deferred } else { DefectStatus::Resolved };
        facts.push(defects::changed(defect, status, &note));
    }
    let ids: Vec<_> = proof.repairs.iter().map(String::as_str).collect();
    facts.extend(defects::drop_repairs(item, &ids));
    Some(facts)
}
