//! The report's entry for each task.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use indexmap::IndexSet;
use serde::Serialize;

use super::spending::{self, Spending};
use crate::model::answer::AnswerStatus;
use crate::model::attempt::{Attempt, Ending};
use crate::model::failure::{FailureKind, first_few};
use crate::model::id::TaskId;
use crate::model::item::Item;
use crate::model::path::{PathSet, Pattern, RepoPath};
use crate::model::plan::{Task, TestsKind};
use crate::model::proof::{Phase, Proof};
use crate::model::results::TestId;
use crate::model::role::Role;
use crate::model::time::Span;
use crate::rules::oversight::status::{self, TaskState};
use crate::rules::schedule::blockers::Blockers;
use crate::rules::schedule::{member_choice, overlap};
use crate::views::progress::Progress;
use crate::views::timeline::Interval;

pub type MembersByRole = BTreeMap<Role, IndexSet<String>>;

pub fn members_by_role<'a>(
    item: &Item,
    attempts: impl Iterator<Item = &'a Attempt>,
) -> MembersByRole {
    let mut members = MembersByRole::new();
    for Attempt { start, .. } in attempts {
        members.entry(start.id.role).or_default().insert(member_choice::who(item, start));
    }
    members
}

#[derive(Serialize)]
pub struct TaskReport<'a> {
    pub id: &'a TaskId,
    pub title: &'a str,
    pub state: TaskState,
    pub tests: TestsKind,
    pub group: Option<&'a str>,
    pub phase: Option<&'a str>,
    pub needs: &'a [TaskId],
    pub estimate: Option<Span>,
    /// The attempts that delivered or failed. An interrupted or parked attempt does not count.
    pub attempts: usize,
    pub requeues: u32,
    /// A member called its own landed work partial.
    pub partial: bool,
    pub skipped: Option<&'a str>,
    pub undeclared_files: BTreeSet<RepoPath>,
    /// Files that the task declared, and landed without changing.
    pub untouched_files: Vec<&'a Pattern>,
    pub may_change: &'a [Pattern],
    /// The files in which its implementer changed test settings without a grant.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub changed_settings: BTreeSet<&'a RepoPath>,
    pub removed_tests: Vec<&'a TestId>,
    pub flaky_tests: BTreeSet<&'a TestId>,
    /// Its unknowns, who did or attested it, and what its tracker says.
    pub remarks: Vec<String>,
    pub filled_by: MembersByRole,
    pub test_first: TestFirst,
    /// A group's usage is given on its first task, so that the tasks add up to the whole.
    pub usage: Spending,
    pub usage_by_role: BTreeMap<Role, Spending>,
}

/// What the lead itself saw of the order of tests and code.
#[derive(Serialize)]
pub struct TestFirst {
    pub red_seen: bool,
    pub green_seen: bool,
    /// No attempt crossed its role's boundary. `None` until an attempt has ended.
    pub boundary_kept: Option<bool>,
    /// The attempts that crossed it. None of their work landed.
    pub breaches: usize,
    pub tests_added: usize,
    pub tests_removed: usize,
}

pub fn of<'a>(
    item: &'a Item,
    intervals: &[Interval<'a>],
    progress: &Progress,
) -> Vec<TaskReport<'a>> {
    let blockers = Blockers::of(item);
    // A task that is repaired has several proofs.
    let mut proofs: HashMap<&TaskId, Vec<&Proof>> = HashMap::new();
    for proof in item.proofs.values() {
        for task in &proof.tasks {
            proofs.entry(task).or_default().push(proof);
        }
    }
    // Work is kept by task and not by proof, since a proof is gone once it is regrouped or its
    // repair is dropped.
    let mut work: HashMap<&TaskId, Vec<&Interval>> = HashMap::new();
    for interval in intervals {
        if let Some(task) = interval.attempt.and_then(|attempt| attempt.start.id.task.as_ref()) {
            work.entry(task).or_default().push(interval);
        }
    }
    let report = |task: &'a Task| {
        let proofs = proofs.get(&task.id)?;
        let first_tasks: BTreeSet<_> =
            proofs.iter().map(|it| it.first_task()).chain([&task.id]).collect();
        let work = first_tasks.into_iter().filter_map(|first| work.get(first)).flatten();
        let mut work: Vec<&Interval> = work.copied().collect();
        work.sort_by_key(|interval| interval.from);
        of_task(item, &blockers, task, proofs, &work, progress)
    };
    item.tasks.values().filter_map(report).collect()
}

fn of_task<'a>(
    item: &'a Item,
    blockers: &Blockers,
    task: &'a Task,
    proofs: &[&'a Proof],
    work: &[&Interval],
    progress: &Progress,
) -> Option<TaskReport<'a>> {
    let proof = item.proof_for(&task.id)?;
    let attempts: Vec<&Attempt> = work.iter().filter_map(|interval| interval.attempt).collect();
    let endings = || attempts.iter().filter_map(|attempt| attempt.end.as_ref());
    let is_partial = |role| {
        let last = endings().rfind(|end| end.id.role == role && end.ending == Ending::Delivered);
        last.and_then(|end| end.answer.as_ref())
            .is_some_and(|answer| answer.status == AnswerStatus::Partial)
    };
    let own = || {
        let is_own = |attempt: &Attempt| attempt.start.id.task.as_ref() == Some(&task.id);
        work.iter().copied().filter(move |interval| interval.attempt.is_some_and(is_own))
    };
    let landed = || proofs.iter().flat_map(|proof| proof.landed()).map(|landed| &landed.proven);
    let current: Vec<_> = proofs.iter().copied().filter(|it| it.is_current_for(&task.id)).collect();
    Some(TaskReport {
        id: &task.id,
        title: &task.title,
        state: status::task_state(item, blockers, proof),
        tests: proof.kind,
        group: task.group.as_deref(),
        phase: task.phase.as_deref(),
        needs: &task.needs,
        estimate: task.estimate,
        attempts: endings()
            .filter(|end| matches!(end.ending, Ending::Delivered | Ending::Failed(_)))
            .count(),
        requeues: proof.requeues,
        partial: is_partial(Role::Test) || is_partial(Role::Implement),
        skipped: proof.skip_reason(),
        undeclared_files: proofs.iter().flat_map(|it| overlap::undeclared(item, it)).collect(),
        untouched_files: task
            .files
            .iter()
            .filter(|file| proof.phase() == Phase::Landed && !is_touched(item, proofs, file))
            .collect(),
        may_change: &task.may_change,
        changed_settings: proofs
            .iter()
            .filter_map(|proof| proof.green())
            .flat_map(|green| &green.side_effects.settings)
            .collect(),
        removed_tests: landed().flat_map(|proven| &proven.removed).collect(),
        flaky_tests: (proofs.iter().flat_map(|proof| proof.green()))
            .map(|green| &green.proven)
            .chain(landed())
            .flat_map(|proven| &proven.flaky)
            .collect(),
        remarks: remarks(item, progress, task),
        filled_by: members_by_role(item, attempts.iter().copied()),
        test_first: test_first(&current, &attempts),
        usage: spending::total(own()),
        usage_by_role: spending::by_role(own()),
    })
}

fn is_touched(item: &Item, proofs: &[&Proof], declared: &Pattern) -> bool {
    let declared = PathSet::of([declared]);
    let mut changed = proofs.iter().flat_map(|proof| proof.files.values().flatten());
    changed.any(|path| declared.matches_in(path, &item.handoff().workspace))
}

fn test_first(proofs: &[&Proof], attempts: &[&Attempt]) -> TestFirst {
    let ends = || attempts.iter().filter_map(|attempt| attempt.end.as_ref());
    let proven = || {
        proofs.iter().filter_map(|proof| {
            let landed = proof.landed().map(|landed| &landed.proven);
            landed.or(proof.green().map(|green| &green.proven))
        })
    };
    let breaches = ends().filter(|end| end.breached).count();
    TestFirst {
        red_seen: proofs.iter().any(|proof| proof.red.as_ref().is_some_and(|red| red.set.is_red())),
        green_seen: proofs.iter().any(|proof| {
            proof.green().is_some() || (proof.landed().is_some() && proof.kind != TestsKind::Manual)
        }),
        boundary_kept: ends().next().map(|_| breaches == 0),
        breaches,
        tests_added: proven().map(|it| it.red_to_green.len() + it.characterized.len()).sum(),
        tests_removed: proven().map(|it| it.removed.len()).sum(),
    }
}

/// Short notes on `task`, for the report and for `status`.
pub fn remarks(item: &Item, progress: &Progress, task: &Task) -> Vec<String> {
    let proof = item.proof_for(&task.id);
    if let Some(commit) = proof.and_then(|proof| proof.by_person.as_ref()) {
        return vec![format!("a person's commit, by {}", commit.author)];
    }
    let mut remarks = remarks_on_progress(progress, &task.id);
    if let Some(proof) = proof
        && let Some(setback) = &proof.setback
        && setback.failure.kind == FailureKind::Conflict
        && !proof.phase().is_settled()
    {
        remarks.push(format!("a conflict to resolve, in {}", first_few(&setback.failure.evidence)));
    }
    if task.retired {
        remarks.push("no longer in the plan".to_owned());
    } else if let Some(id) = &task.planned_as {
        remarks.push(format!("{id} in the plan"));
    }
    remarks
}

fn remarks_on_progress(progress: &Progress, task: &TaskId) -> Vec<String> {
    let uphill =
        progress.uphill.get(task).map(|unknowns| format!("uphill: {}", unknowns.join("; ")));
    let Some(notes) = progress.tasks.get(task) else { return uphill.into_iter().collect() };
    let after =
        |text: &Option<String>| text.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
    let tracker = notes.tracker.map(|it| {
        let stale = if notes.tracker_is_stale {
            format!(" (stale, of {})", it.synced)
        } else {
            String::new()
        };
        format!("{} is {} in its tracker{stale}{}", it.id, it.status, after(&it.blocker))
    });
    let attested = notes.attestation.map(|it| format!("attested by {}{}", it.by, after(&it.note)));
    let unplanned = notes.unplanned.map(|_| "unplanned".to_owned());
    let stage = notes.stage.map(|stage| format!("its member's step: {stage}"));
    let by_hand = notes.by_hand.iter().map(|(role, person)| format!("{role} by {person}"));
    [uphill, tracker, attested, unplanned, stage].into_iter().flatten().chain(by_hand).collect()
}
