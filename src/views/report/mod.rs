//! An item's report. It depends on the state alone, so the same state gives the same bytes.

mod deviations;
mod next_steps;
mod spending;
mod tasks;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::breaks::{self, ProofBreaks};
use super::counts::{self, TaskCounts};
use super::metrics::{self, Metrics};
use super::progress::{self, Progress};
use super::run_time::{self, RunTime};
use super::timeline::{self, Step};
use crate::model::config::Appetite;
use crate::model::defect::Defect;
use crate::model::evidence::Evidence;
use crate::model::handoff::Acknowledgment;
use crate::model::id::{ItemId, Oid, RequirementId, TaskId};
use crate::model::item::{Item, Status, Verdict};
use crate::model::oversight::{self, Gate, Override, Symptom};
use crate::model::path::RepoPath;
use crate::model::proof::Rollback;
use crate::model::role::Role;
use crate::rules::oversight::breaker::{self, Spent};
use crate::rules::oversight::status::TaskState;
use crate::rules::oversight::{completion, gates, question, status};
use crate::rules::proof::auto::{self, WithoutRed};
use crate::rules::proof::commit_map::{self, CommitMap};
use crate::rules::proof::coverage::{self, Coverage};
use deviations::Deviation;
use spending::{PlanPhase, Spending};
pub use tasks::remarks;
use tasks::{MembersByRole, TaskReport};

#[derive(Serialize)]
pub struct Report<'a> {
    pub item_id: &'a ItemId,
    pub status: Status,
    /// What keeps the item from being complete.
    pub incomplete: Vec<String>,
    pub branch: String,
    pub target: Option<&'a str>,
    pub base: &'a Oid,
    pub tip: &'a Oid,
    /// The target's commit that holds the work, once the item is delivered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivered_as: Option<&'a Oid>,
    pub baseline: Option<&'a Evidence>,
    pub evidence: Option<&'a Evidence>,
    pub suite_runs: spending::SuiteRuns,
    /// Why members or suites ran with all the rights of the user. It is empty if none did.
    pub unconfined: &'a BTreeSet<String>,
    pub validation: Option<&'a Verdict>,
    pub coverage_map: IndexMap<&'a RequirementId, Coverage<'a>>,
    pub commit_map: CommitMap<'a>,
    pub tasks: Vec<TaskReport<'a>>,
    pub unresolved_defects: Vec<&'a Defect>,
    pub resolved_defects: Vec<&'a Defect>,
    pub unresolved_decisions: Vec<Decision<'a>>,
    pub escalation_decisions: &'a [oversight::Decision],
    pub accepted_risks: &'a [String],
    pub handoff_rounds: &'a [Acknowledgment],
    pub progress: TaskCounts,
    /// The tasks that were ticked in the plan at the base. The lead has proved nothing about them.
    pub claimed: Vec<&'a TaskId>,
    /// The files that landed work has changed, each with the tasks that changed it.
    pub files_changed: BTreeMap<&'a RepoPath, IndexSet<&'a TaskId>>,
    /// The `auto` proofs in which no test went from red to green, with the members' reasons.
    pub without_red: Vec<WithoutRed<'a>>,
    /// What the breaks of each proof's code have shown.
    pub breaks: Vec<ProofBreaks<'a>>,
    pub deviations: Vec<Deviation<'a>>,
    pub appetite: Appetite,
    pub spent: Spent,
    pub usage: Spending,
    pub usage_by_role: BTreeMap<Role, Spending>,
    /// Who had an attempt in each role.
    pub filled_by: MembersByRole,
    pub phases: IndexMap<&'a str, PlanPhase>,
    pub run_time: RunTime,
    pub seconds_by_step: BTreeMap<Step, f64>,
    pub critical_path: Vec<&'a TaskId>,
    pub metrics: Metrics,
    /// Why the whole item waits for `decide`.
    pub decision_needed: Option<String>,
    pub ready_for_review: gates::GateResult,
    pub overrides: &'a [Override],
    pub rollbacks: &'a [Rollback],
    pub cut_scope: &'a BTreeSet<RequirementId>,
    pub p0_discoveries: Vec<&'a str>,
    pub oversight: Progress<'a>,
    pub next_steps: Vec<String>,
    pub next: String,
}

#[derive(Serialize)]
pub struct Decision<'a> {
    pub id: &'a str,
    pub text: &'a str,
    pub status: &'a str,
}

pub fn of(item: &Item) -> Report<'_> {
    let status = status::status(item);
    let is_delivered = completion::is_delivered(item);
    let (unresolved_defects, resolved_defects) =
        item.defects.values().partition(|defect| defect.is_unresolved());
    let intervals = timeline::intervals(item);
    let oversight = progress::of(item, None);
    let tasks = tasks::of(item, &intervals, &oversight);
    let urgent = item.oversight.reactions.iter().filter(|seen| seen.symptom == Symptom::P0);
    let report = Report {
        item_id: item.id(),
        status,
        incomplete: completion::incomplete(item),
        branch: item.branch_name(),
        target: item.package.target.as_deref(),
        base: &item.package.base,
        tip: &item.tip,
        delivered_as: if is_delivered { item.oversight.delivered_as.as_ref() } else { None },
        baseline: item.baseline.as_ref(),
        evidence: item.evidence.as_ref(),
        suite_runs: spending::suite_runs(item),
        unconfined: &item.history.unconfined,
        validation: item.review.verdict.as_ref(),
        coverage_map: coverage::of(item),
        commit_map: commit_map::of(item),
        claimed: tasks.iter().filter(|it| it.state == TaskState::Claimed).map(|it| it.id).collect(),
        filled_by: tasks::members_by_role(item, item.attempts.iter()),
        without_red: auto::without_red(item),
        breaks: breaks::of_item(item),
        deviations: deviations::of(item, &tasks, &oversight),
        tasks,
        unresolved_defects,
        resolved_defects,
        unresolved_decisions: decisions(item),
        escalation_decisions: &item.oversight.decisions,
        accepted_risks: &item.handoff().risks,
        handoff_rounds: &item.rounds,
        progress: counts::of(item).overall,
        files_changed: files_changed(item),
        appetite: breaker::appetite(item),
        spent: breaker::spent(item, None),
        usage: spending::total(intervals.iter()),
        usage_by_role: spending::by_role(intervals.iter()),
        phases: spending::by_phase(item, &intervals),
        run_time: run_time::of(item, &intervals),
        seconds_by_step: spending::by_step(&intervals),
        critical_path: timeline::critical_path(item).into_iter().flat_map(|it| &it.tasks).collect(),
        metrics: metrics::of([item]),
        decision_needed: question::pending(item),
        ready_for_review: gates::ask(item, Gate::ReadyForReview),
        overrides: &item.oversight.overrides,
        rollbacks: &item.oversight.rollbacks,
        cut_scope: &item.oversight.cut,
        p0_discoveries: urgent.map(|seen| seen.diagnosis.as_str()).collect(),
        oversight,
        next_steps: Vec::new(),
        next: status::next_command(item, if is_delivered { Status::Delivered } else { status }),
    };
    Report { next_steps: next_steps::of(&report), ..report }
}

fn files_changed(item: &Item) -> BTreeMap<&RepoPath, IndexSet<&TaskId>> {
    let mut files: BTreeMap<_, IndexSet<_>> = BTreeMap::new();
    for proof in item.landed_proofs() {
        for path in proof.changed() {
            files.entry(path).or_default().extend(&proof.tasks);
        }
    }
    files
}

/// The handoff's unresolved decisions. One that states no status is shown as open.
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
