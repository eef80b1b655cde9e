//! An item's report. It depends on the state alone, so the same state gives the same bytes.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use serde::Serialize;

use super::coverage::{self, Coverage};
use super::gate::{self, TaskState};
use super::holds::Holds;
use super::overlap;
use crate::model::answer::Claim;
use crate::model::attempt::{Attempt, Ending};
use crate::model::defect::Defect;
use crate::model::evidence::Evidence;
use crate::model::handoff::Acknowledgment;
use crate::model::id::{ItemId, Oid, ProofId, RequirementId, TaskId};
use crate::model::item::{Item, Status, Verdict};
use crate::model::path::{Pattern, RepoPath};
use crate::model::plan::{Task, TestsKind};
use crate::model::proof::Proof;
use crate::model::results::TestId;
use crate::model::role::Role;

#[derive(Serialize)]
pub struct Report<'a> {
    pub item_id: &'a ItemId,
    pub status: Status,
    /// What keeps it from being complete.
    pub incomplete: Vec<String>,
    pub branch: String,
    pub target: Option<&'a str>,
    pub base: &'a Oid,
    pub tip: &'a Oid,
    pub baseline: Option<&'a Evidence>,
    pub evidence: Option<&'a Evidence>,
    pub validation: Option<&'a Verdict>,
    pub coverage_map: IndexMap<&'a RequirementId, Coverage<'a>>,
    pub commit_map: IndexMap<&'a TaskId, Vec<Commit<'a>>>,
    pub tasks: Vec<TaskReport<'a>>,
    pub unresolved_defects: Vec<&'a Defect>,
    pub resolved_defects: Vec<&'a Defect>,
    pub unresolved_decisions: Vec<Decision<'a>>,
    pub escalation_decisions: Vec<()>,
    pub accepted_risks: &'a [String],
    pub handoff_rounds: &'a [Acknowledgment],
    pub next: String,
}

#[derive(Serialize)]
pub struct Commit<'a> {
    pub role: Role,
    pub commit: &'a Oid,
}

#[derive(Serialize)]
pub struct Decision<'a> {
    pub id: &'a str,
    pub text: &'a str,
    pub status: &'a str,
}

#[derive(Serialize)]
pub struct TaskReport<'a> {
    pub id: &'a TaskId,
    pub title: &'a str,
    pub state: TaskState,
    pub tests: TestsKind,
    pub group: Option<&'a str>,
    /// Those that delivered or failed. An interrupted or parked attempt does not count.
    pub attempts: usize,
    pub requeues: u32,
    /// A member called its own landed work partial.
    pub partial: bool,
    pub skipped: Option<&'a str>,
    pub undeclared_files: Vec<RepoPath>,
    pub may_change: &'a [Pattern],
    pub removed_tests: &'a [TestId],
    pub flaky_tests: BTreeSet<&'a TestId>,
}

pub fn of(item: &Item) -> Report<'_> {
    let status = gate::status(item);
    let (unresolved_defects, resolved_defects) =
        item.defects.values().partition(|defect| defect.is_unresolved());
    Report {
        item_id: item.id(),
        status,
        incomplete: gate::incomplete(item),
        branch: item.branch_name(),
        target: item.package.target.as_deref(),
        base: &item.package.base,
        tip: &item.tip,
        baseline: item.baseline.as_ref(),
        evidence: item.evidence.as_ref(),
        validation: item.review.verdict.as_ref(),
        coverage_map: coverage::of(item),
        commit_map: commit_map(item),
        tasks: tasks(item),
        unresolved_defects,
        resolved_defects,
        unresolved_decisions: decisions(item),
        escalation_decisions: Vec::new(),
        accepted_risks: &item.handoff().risks,
        handoff_rounds: &item.rounds,
        next: gate::next_command(item, status),
    }
}

fn commit_map(item: &Item) -> IndexMap<&TaskId, Vec<Commit<'_>>> {
    let mut map: IndexMap<_, Vec<_>> = IndexMap::new();
    for proof in item.landed_proofs() {
        for task in &proof.tasks {
            let commits = proof.landed.iter().flat_map(|landed| landed.chain.commits());
            map.entry(task)
                .or_default()
                .extend(commits.map(|(role, commit)| Commit { role, commit }));
        }
    }
    map
}

/// Each has a stated status: the handoff's word for it, or what its acceptance implies.
fn decisions(item: &Item) -> Vec<Decision<'_>> {
    let decisions = item.handoff().decisions.iter().map(|decision| {
        let implied = if decision.blocking { "open, blocking" } else { "open, not blocking" };
        Decision {
            id: &decision.id,
            text: &decision.text,
            status: decision.status.as_deref().unwrap_or(implied),
        }
    });
    decisions.collect()
}

fn tasks(item: &Item) -> Vec<TaskReport<'_>> {
    let holds = Holds::of(item);
    let mut attempts: HashMap<&ProofId, Vec<&Attempt>> = HashMap::new();
    for attempt in &item.attempts {
        attempt
            .start
            .proof
            .iter()
            .for_each(|proof| attempts.entry(proof).or_default().push(attempt));
    }
    let report = |task| {
        let proof = item.proof_for(&(task as &Task).id)?;
        Some(task_report(
            item,
            &holds,
            task,
            proof,
            attempts.get(&proof.id).map_or(&[], Vec::as_slice),
        ))
    };
    item.tasks.values().filter_map(report).collect()
}

fn task_report<'a>(
    item: &Item,
    holds: &Holds,
    task: &'a Task,
    proof: &'a Proof,
    attempts: &[&Attempt],
) -> TaskReport<'a> {
    let endings = || attempts.iter().filter_map(|attempt| attempt.end.as_ref());
    let is_partial = |role| {
        let last = endings().rfind(|end| end.id.role == role && end.ending == Ending::Delivered);
        last.and_then(|end| end.answer.as_ref())
            .is_some_and(|answer| answer.status == Claim::Partial)
    };
    TaskReport {
        id: &task.id,
        title: &task.title,
        state: gate::task_state(item, holds, proof),
        tests: proof.kind,
        group: task.group.as_deref(),
        attempts: endings()
            .filter(|end| matches!(end.ending, Ending::Delivered | Ending::Failed(_)))
            .count(),
        requeues: proof.requeues,
        partial: is_partial(Role::Test) || is_partial(Role::Implement),
        skipped: proof.skipped.as_deref(),
        undeclared_files: overlap::undeclared(item, proof),
        may_change: &task.may_change,
        removed_tests: proof.landed.as_ref().map_or(&[], |landed| &landed.proven.removed),
        flaky_tests: proof
            .green
            .iter()
            .map(|green| &green.proven)
            .chain(proof.landed.iter().map(|landed| &landed.proven))
            .flat_map(|proven| &proven.flaky)
            .collect(),
    }
}
