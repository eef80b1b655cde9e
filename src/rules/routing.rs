//! Sends each problem to whoever can solve it: back to the member, or on as a defect.

use super::holds::is_blocking;
use crate::model::answer::{Claim, Finding};
use crate::model::attempt::{End, Ending};
use crate::model::defect::{Class, Defect, DefectStatus, Origin, Severity};
use crate::model::event::Fact;
use crate::model::failure::{Failure, FailureKind};
use crate::model::id::{ItemId, TaskId, digest};
use crate::model::item::Item;
use crate::model::proof::{Proof, Setback};
use crate::model::role::Role;

/// Makes defects. Their ids follow from a seed that no other clone has, or from an intake's content.
pub struct Desk {
    item: ItemId,
    seed: String,
    count: usize,
}

impl Desk {
    pub fn new(item: &ItemId, seed: String) -> Self {
        Self { item: item.clone(), seed, count: 0 }
    }

    /// Supplies the owner, and whatever `finding` leaves out.
    pub fn defect(&mut self, finding: Finding, origin: Origin) -> Defect {
        self.count += 1;
        let id = format!("D{}", &digest([self.seed.clone(), self.count.to_string()])[..8]);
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
            action: finding.action.unwrap_or(action),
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
        }
    }

    fn of_failure(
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

    /// The lead will not try this again by itself. `lead` says why.
    pub fn exhausted(
        &mut self,
        task: Option<&TaskId>,
        role: Option<Role>,
        lead: &str,
        failure: &Failure,
    ) -> Fact {
        let subject = task.map_or_else(|| "the review".to_owned(), |task| format!("task {task}"));
        let defect = self.of_failure(
            Origin::Exhausted,
            task,
            format!("{subject} {lead}: {}", failure.summary),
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
        FailureKind::NoChange => "read the member's log to see why it did nothing",
        FailureKind::Conflict => {
            "declare the task's `files`, or give it a dependency, so that it runs apart"
        }
        FailureKind::Unknown => "read the member's log",
    }
}

/// Everything that follows from an attempt's end.
pub fn after_attempt(item: &Item, mut end: End, desk: &mut Desk) -> Vec<Fact> {
    let (task, role) = (end.id.task.clone(), end.id.role);
    let mut defects = stated_defects(item, &end, desk);
    let waits_elsewhere = |defect: &Defect| {
        defect.class != Class::Execution && is_blocking(defect) && defect.task == task
    };
    if role != Role::Validate && !end.breached && defects.iter().any(waits_elsewhere) {
        end.ending = Ending::Parked;
    }
    if role == Role::Validate && end.ending == Ending::Delivered {
        uphold_verdict(&end, &mut defects, desk);
    }
    let mut facts: Vec<Fact> =
        defects.into_iter().filter(|defect| !is_known(item, defect)).map(raised).collect();
    if let Ending::Failed(failure) = &end.ending {
        if failure.kind == FailureKind::Permission {
            let defect = desk.of_failure(
                Origin::Breach,
                task.as_ref(),
                format!("{}: {}", end.id, failure.summary),
                failure,
            );
            let action =
                "keep to the role; the retry is told, and starts without these changes".to_owned();
            facts.push(raised(Defect { owner: role.to_string(), action, ..defect }));
        }
        facts.extend(out_of_attempts(item, task.as_ref(), role, failure, desk));
    }
    if role == Role::Validate && end.ending == Ending::Delivered {
        facts.extend(close(item, "a later review kept to its role", |defect| {
            defect.origin == Origin::Breach && defect.task.is_none()
        }));
    }
    facts.insert(0, Fact::AttemptEnded(Box::new(end)));
    facts
}

fn stated_defects(item: &Item, end: &End, desk: &mut Desk) -> Vec<Defect> {
    let origin = if end.id.role == Role::Validate { Origin::Validator } else { Origin::Member };
    let findings = end.answer.iter().flat_map(|answer| answer.defects.iter().cloned());
    let place = |finding: Finding| {
        let task = finding.task.clone().filter(|task| item.tasks.contains_key(task));
        Finding { task: task.or_else(|| end.id.task.clone()), ..finding }
    };
    findings.map(|finding| desk.defect(place(finding), origin)).collect()
}

/// FAIL is believed: it leaves something that holds the item, whatever the findings say.
fn uphold_verdict(end: &End, defects: &mut Vec<Defect>, desk: &mut Desk) {
    let Some(answer) = end.answer.as_ref().filter(|answer| answer.status == Claim::Fail) else {
        return;
    };
    if defects.iter().any(is_blocking) {
        return;
    }
    if defects.is_empty() {
        let summary = format!(
            "the review failed: {}",
            answer.summary.as_deref().unwrap_or("it gave no reason")
        );
        defects.push(desk.defect(Finding::new(Class::Execution, summary), Origin::Validator));
    }
    let worst = defects.iter().map(|defect| defect.severity).max();
    defects
        .iter_mut()
        .filter(|defect| Some(defect.severity) == worst)
        .for_each(|defect| defect.severity = Severity::High);
}

/// A member that says the same thing on each attempt raises one defect.
fn is_known(item: &Item, new: &Defect) -> bool {
    let facets = |defect: &Defect| (defect.class, defect.severity, defect.task.clone());
    item.defects
        .values()
        .any(|old| old.is_live() && old.summary == new.summary && facets(old) == facets(new))
}

/// The defect to raise if the failure that is being recorded is the last one allowed.
fn out_of_attempts(
    item: &Item,
    task: Option<&TaskId>,
    role: Role,
    failure: &Failure,
    desk: &mut Desk,
) -> Option<Fact> {
    let earlier = match task {
        Some(task) => item
            .proof_for(task)
            .filter(|proof| !proof.phase.is_settled())?
            .failures
            .get(&role)
            .copied()
            .unwrap_or(0),
        None => item.review.failures,
    };
    let allowed = item.config().run.max_attempts.get();
    let lead = format!("is out of attempts ({} of {allowed} by {role})", earlier + 1);
    (earlier + 1 >= allowed).then(|| desk.exhausted(task, Some(role), &lead, failure))
}

/// The suite showed that what `role` delivered does not hold.
pub fn after_refusal(
    item: &Item,
    proof: &Proof,
    role: Role,
    setback: Setback,
    desk: &mut Desk,
) -> Vec<Fact> {
    let last = out_of_attempts(item, Some(proof.lead()), role, &setback.failure, desk);
    [Fact::Refuted { proof: proof.id.clone(), setback }].into_iter().chain(last).collect()
}

/// The proof does not fit on the tip as it is now.
pub fn after_collision(
    item: &Item,
    proof: &Proof,
    role: Role,
    setback: Setback,
    desk: &mut Desk,
) -> Vec<Fact> {
    let allowed = item.config().run.max_requeues;
    let lead = format!("was sent back more often than max_requeues = {allowed} allows");
    let last = (proof.requeues >= allowed)
        .then(|| desk.exhausted(Some(proof.lead()), Some(role), &lead, &setback.failure));
    [Fact::Requeued { proof: proof.id.clone(), role, setback }].into_iter().chain(last).collect()
}

/// Resolves every unresolved defect that `is_over`.
pub fn close(item: &Item, note: &str, is_over: impl Fn(&Defect) -> bool) -> Vec<Fact> {
    let over = item.defects.values().filter(|defect| defect.is_unresolved() && is_over(defect));
    over.map(|defect| Fact::DefectChanged {
        id: defect.id.clone(),
        status: DefectStatus::Resolved,
        note: note.to_owned(),
    })
    .collect()
}

/// Resolves what the lead raised against `proof`'s attempts.
pub fn close_attempts(item: &Item, proof: &Proof, note: &str) -> Vec<Fact> {
    close(item, note, |defect| {
        matches!(defect.origin, Origin::Breach | Origin::Exhausted)
            && defect.task.as_ref().is_some_and(|task| proof.tasks.contains(task))
    })
}
