//! Raises defects, each with an id, an owner and an action, and closes them.

use super::schedule::blockers::is_blocking;
use crate::model::answer::Finding;
use crate::model::defect::{Class, Defect, DefectStatus, Origin, Proposal, Severity};
use crate::model::event::Fact;
use crate::model::failure::{Failure, FailureKind};
use crate::model::id::{ItemId, TaskId, digest};
use crate::model::item::Item;
use crate::model::proof::Proof;
use crate::model::role::Role;

/// Makes defects. Their ids follow from a seed. That is either unique to this clone, or the content
/// of an intake, so that two clones which take in the same handoff raise the same defects.
pub struct DefectFactory {
    item: ItemId,
    seed: String,
    count: usize,
}

impl DefectFactory {
    pub fn new(item: &ItemId, seed: String) -> Self {
        Self { item: item.clone(), seed, count: 0 }
    }

    pub fn next_id(&mut self) -> String {
        self.count += 1;
        format!("D{}", &digest([self.seed.clone(), self.count.to_string()])[..8])
    }

    /// Makes an open defect of `finding`. The owner follows from its class, and so do the action
    /// and the severity if `finding` gives none.
    pub fn defect(&mut self, finding: Finding, origin: Origin) -> Defect {
        let id = self.next_id();
        let resolve = format!("`git exec-lead defect resolve {} {id}`", self.item);
        let (owner, action, severity) = match finding.class {
            Class::Prep => (
                "preparation",
                format!("mend the sources or the plan and hand the item over again, or {resolve}"),
                Severity::High,
            ),
            Class::Execution => ("execution", format!("mend it, then {resolve}"), Severity::Medium),
            Class::Decision => {
                ("decision-maker", format!("decide it, then {resolve}"), Severity::High)
            }
        };
        Defect {
            id,
            class: finding.class,
            owner: owner.to_owned(),
            action: finding.action.filter(|action| !action.trim().is_empty()).unwrap_or(action),
            summary: finding.summary,
            severity: finding.severity.unwrap_or(severity),
            status: DefectStatus::Open,
            kind: finding.kind.unwrap_or_default(),
            origin,
            task: finding.task,
            failure: None,
            evidence: finding.evidence,
            tags: finding.tags,
            note: None,
            proposal: None,
            tracker: None,
        }
    }

    /// Makes a defect of the execution class that keeps the kind and the evidence of `failure`.
    pub fn of_failure(
        &mut self,
        origin: Origin,
        task: Option<&TaskId>,
        summary: String,
        failure: &Failure,
    ) -> Defect {
        let finding = Finding {
            task: task.cloned(),
            evidence: failure.evidence.clone(),
            ..Finding::new(Class::Execution, summary)
        };
        Defect { failure: Some(failure.kind), ..self.defect(finding, origin) }
    }

    /// Raises a defect that asks a person to approve or refuse `proposal`. One `task approve` can
    /// approve all that are waiting.
    pub fn proposal(&mut self, task: &TaskId, proposal: Proposal, summary: String) -> Fact {
        let refusal = if proposal == Proposal::Unplanned { "skip" } else { "retry" };
        let action = format!(
            "`git exec-lead task approve {0}`, or refuse it with `task {refusal} {0} {task}`",
            self.item
        );
        let finding = Finding {
            task: Some(task.clone()),
            action: Some(action),
            ..Finding::new(Class::Decision, summary)
        };
        raised(Defect { proposal: Some(proposal), ..self.defect(finding, Origin::Member) })
    }

    /// Raises the defect for a task, or for the review, that the lead will not try again by itself.
    /// `why` continues the sentence "task X …".
    pub fn exhausted(
        &mut self,
        task: Option<&TaskId>,
        role: Option<Role>,
        why: &str,
        failure: &Failure,
    ) -> Fact {
        let subject = task.map_or_else(|| "the review".to_owned(), |task| format!("task {task}"));
        let defect = self.of_failure(
            Origin::Exhausted,
            task,
            format!("{subject} {why}: {}", failure.summary),
            failure,
        );
        let again = match task {
            Some(task) => format!("task retry {} {task}", self.item),
            None => format!("defect resolve {} {}", self.item, defect.id),
        };
        let action = format!("{}, then `git exec-lead {again}`", recovery(failure.kind));
        let owner = role.map_or(defect.owner, |role| role.to_string());
        raised(Defect { owner, action, severity: Severity::High, ..defect })
    }
}

pub fn raised(defect: Defect) -> Fact {
    Fact::DefectRaised(Box::new(defect))
}

/// Resolves every unresolved defect for which `is_over` holds.
pub fn close(item: &Item, note: &str, is_over: impl Fn(&Defect) -> bool) -> Vec<Fact> {
    let over = item.defects.values().filter(|defect| defect.is_unresolved() && is_over(defect));
    over.map(|defect| changed(defect, DefectStatus::Resolved, note)).collect()
}

pub fn changed(defect: &Defect, status: DefectStatus, note: &str) -> Fact {
    Fact::DefectChanged { id: defect.id.clone(), status, note: note.to_owned() }
}

/// Whether `defect` names one of the tasks of `proof`.
pub fn is_about(defect: &Defect, proof: &Proof) -> bool {
    defect.task.as_ref().is_some_and(|task| proof.tasks.contains(task))
}

/// The landed proof of the task that the defect names. Failing that, the last proof that changed a
/// file which the defect cites, and failing that, the last proof that changed any file.
pub fn proof_to_repair<'a>(item: &'a Item, defect: &Defect) -> Option<&'a Proof> {
    let cites = |proof: &&Proof| {
        proof.changed().iter().any(|file| {
            defect.evidence.iter().any(|entry| entry.split(':').next() == Some(file.as_str()))
        })
    };
    let named = defect
        .task
        .as_ref()
        .and_then(|task| item.proof_for(task))
        .filter(|proof| proof.landed().is_some());
    named
        .or_else(|| item.landed_proofs().filter(cites).last())
        .or_else(|| item.landed_proofs().filter(|proof| !proof.files.is_empty()).last())
}

/// Skips `proof`, and defers its defects. They stay in the report, and no longer block any work.
pub fn skip(item: &Item, proof: &Proof, reason: &str) -> Vec<Fact> {
    let own = item.defects.values().filter(|defect| {
        (is_blocking(defect) && is_about(defect, proof))
            || (defect.is_live() && proof.repairs.contains(&defect.id))
    });
    let what = if proof.repairs.is_empty() { "task" } else { "repair" };
    let note = format!("its {what} is skipped: {reason}");
    let deferred = own.map(|defect| changed(defect, DefectStatus::Deferred, &note));
    [Fact::Skipped { proof: proof.id.clone(), reason: reason.to_owned() }]
        .into_iter()
        .chain(deferred)
        .collect()
}

/// Drops each open repair that has nothing left to mend once the defects `ended` are over.
pub fn drop_repairs(item: &Item, ended: &[&str]) -> Vec<Fact> {
    let is_ended = |id: &&String| ended.contains(&id.as_str());
    let is_over = |id| is_ended(&id) || item.defects.get(id).is_none_or(|it| !it.is_live());
    let mut facts = Vec::new();
    for repair in item.proofs.values().filter(|it| it.is_repair() && !it.phase().is_settled()) {
        if let Some(id) = repair.repairs.iter().find(is_ended)
            && repair.repairs.iter().all(is_over)
        {
            let reason = format!("defect {id} needs no repair any more");
            facts.push(Fact::Skipped { proof: repair.id.clone(), reason });
            facts.extend(close_attempts(item, repair, "its repair is dropped"));
        }
    }
    facts
}

/// Resolves the defects that keep `proof` from being tried again.
pub fn close_attempts(item: &Item, proof: &Proof, note: &str) -> Vec<Fact> {
    close(item, note, |defect| {
        matches!(
            defect.origin,
            Origin::Breach | Origin::Exhausted | Origin::Hollow | Origin::Parked
        ) && is_about(defect, proof)
    })
}

/// What a person should do about a failure that retries did not mend.
pub fn recovery(kind: FailureKind) -> &'static str {
    match kind {
        FailureKind::Syntax => "read the parser's or compiler's message in the log",
        FailureKind::TestFailure => {
            "see whether the tests ask for what the spec does, or split the task"
        }
        FailureKind::Dependency => "mend the set-up or the dependencies",
        FailureKind::Validation => {
            "see that the member and the suite write the files that the lead reads"
        }
        FailureKind::Permission => "grant the files with `may_change` if the task needs them",
        FailureKind::Regression => {
            "see whether the task contradicts earlier behaviour, whose tests must then change"
        }
        FailureKind::Timeout => "split the task, or raise the time limit",
        FailureKind::NoChange => {
            "read the member's log to see why it did nothing (if nothing needs doing, `task group --tests check` says so)"
        }
        FailureKind::Conflict => {
            "declare the task's `files`, or give it a dependency, so that it runs apart"
        }
        FailureKind::Unknown => "read the member's log",
    }
}
