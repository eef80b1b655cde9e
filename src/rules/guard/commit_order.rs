//! Groups an item's commits into proofs, and checks that tests come before code as the plan
//! demands.

use std::collections::{HashMap, HashSet};

use super::finding::{Finding, Rule};
use super::task_lookup::Planned;
use super::trailers::{Commit, Work};
use crate::model::failure::first_few;
use crate::model::id::{Oid, TaskId};
use crate::model::plan::{Mark, Task, TestsKind};
use crate::model::proof::ProofState;
use crate::model::role::Role;

/// The hint for a branch that somebody has edited by hand.
pub const RESTORE_HINT: &str =
    "take the branch as the lead left it, and let a role make the change";

/// The proofs that an item's commits have shown so far. Commits are entered oldest first.
#[derive(Default)]
pub struct CommitOrder<'a> {
    proofs: Vec<ProofCommits<'a>>,
    /// For each commit, the index of its proof in `proofs`.
    proof_of: HashMap<&'a Oid, usize>,
    /// For each task, the number of its proofs that have not been rolled back.
    live_proofs: HashMap<&'a TaskId, usize>,
    reverted: HashSet<&'a Oid>,
}

struct ProofCommits<'a> {
    work: &'a Work,
    tests: Option<&'a Oid>,
    code: Option<&'a Oid>,
    /// Each of its tasks already has a proof, or is ticked or skipped in the plan.
    is_repair: bool,
}

impl<'a> CommitOrder<'a> {
    /// Enters the commit of a role. Returns the kind of tests by which to judge its boundary, and
    /// the findings on its order and its trailers.
    pub fn enter(
        &mut self,
        commit: &'a Commit,
        work: &'a Work,
        planned_tasks: &Planned,
    ) -> (TestsKind, Vec<Finding>) {
        let is_its_tests = |entry: &ProofCommits| {
            entry.tests == commit.parents.first() && entry.work.tasks == work.tasks
        };
        if work.role == Role::Test || !self.proofs.last().is_some_and(is_its_tests) {
            let has_earlier_work = |(task, planned): (&TaskId, &Option<&Task>)| {
                let is_closed_in_plan = planned.is_some_and(|it| it.mark != Mark::Open);
                is_closed_in_plan || self.live_proofs.get(task) > Some(&0)
            };
            let is_repair = work.tasks.iter().zip(&planned_tasks.tasks).all(has_earlier_work);
            for task in &work.tasks {
                *self.live_proofs.entry(task).or_default() += 1;
            }
            self.proofs.push(ProofCommits { work, tests: None, code: None, is_repair });
        }
        let index = self.proofs.len() - 1;
        self.proof_of.insert(&commit.id, index);
        let entry = &mut self.proofs[index];
        if work.role == Role::Test {
            entry.tests = Some(&commit.id);
        } else {
            entry.code = Some(&commit.id);
        }

        let planned: Vec<_> = planned_tasks.tasks.iter().flatten().copied().collect();
        // A bootstrap may change nearly anything, so the trailer alone is not believed.
        let may_bootstrap =
            !entry.is_repair && planned.iter().any(|task| task.tests == TestsKind::Bootstrap);
        let kind = match work.kind {
            TestsKind::Bootstrap if !may_bootstrap => TestsKind::Existing,
            kind => kind,
        };
        let findings = [
            check_order(entry, work),
            check_against_plan(entry, work, &planned, planned_tasks.is_revised),
        ];
        (kind, findings.into_iter().flatten().map(|finding| finding.of(&commit.id)).collect())
    }

    /// Enters a rollback. It may revert only a role's commit of this item, and each only once.
    pub fn revert(&mut self, commit: &'a Commit) -> Option<Finding> {
        for undone in commit.reverts() {
            let Some(&index) = self.proof_of.get(undone) else {
                return Some(cannot_revert(commit, undone));
            };
            if !self.reverted.insert(undone) {
                return Some(cannot_revert(commit, undone));
            }
            let entry = &self.proofs[index];
            if entry.tests.iter().chain(&entry.code).all(|id| self.reverted.contains(id)) {
                for task in &entry.work.tasks {
                    self.live_proofs.entry(task).and_modify(|count| *count -= 1);
                }
            }
        }
        None
    }

    /// A finding for each commit of new tests that no code commit follows.
    pub fn owed(&self) -> impl Iterator<Item = Finding> {
        self.proofs.iter().filter_map(|entry| {
            let tests = entry.tests.filter(|tests| !self.reverted.contains(tests))?;
            let message = format!(
                "the new tests of task {} are not followed by their code",
                first_few(&entry.work.tasks)
            );
            (entry.work.kind == TestsKind::New && entry.code.is_none())
                .then(|| Finding::error(Rule::TestsFirst, message).hint(RESTORE_HINT).of(tests))
        })
    }

    /// A finding if `commit` reverts one commit of a proof, and the other is not reverted.
    pub fn undoes_half(&self, commit: &Commit) -> Option<Finding> {
        let entries = commit.reverts().iter().filter_map(|id| self.proof_of.get(id));
        let half = entries.map(|index| &self.proofs[*index]).find(|entry| {
            entry.tests.iter().chain(&entry.code).any(|id| !self.reverted.contains(id))
        })?;
        let message = format!(
            "it reverts only half of the proof of task {}: tests and code go together",
            first_few(&half.work.tasks)
        );
        Some(Finding::error(Rule::Lead, message).hint(RESTORE_HINT).of(&commit.id))
    }
}

fn cannot_revert(commit: &Commit, undone: &Oid) -> Finding {
    let message = format!(
        "it claims to revert {}, which is no standing commit of one of the item's roles",
        undone.short()
    );
    Finding::error(Rule::Lead, message).hint(RESTORE_HINT).of(&commit.id)
}

/// Checks that the commit has a place in a proof of its kind, and that code follows its tests.
fn check_order(entry: &ProofCommits, work: &Work) -> Option<Finding> {
    let tasks = first_few(&work.tasks);
    let kind = work.kind;
    let has_tests = ProofState::first_for(kind).phase().role() == Some(Role::Test);
    // A repair may have no test commit, since not every finding of a review can be made a test.
    let needs_tests =
        kind == TestsKind::New || (kind == TestsKind::Characterize && !entry.is_repair);
    let message = match work.role {
        Role::Implement if needs_tests && entry.tests.is_none() => format!(
            "the code of task {tasks} does not follow a {} commit, as `tests: {kind}` demands",
            Role::Test
        ),
        Role::Test if !has_tests => {
            format!("task {tasks} has `tests: {kind}`, so it adds no tests")
        }
        _ if kind == TestsKind::Check => {
            format!("task {tasks} has `tests: check`, so it has no commits")
        }
        _ => return None,
    };
    Some(Finding::error(Rule::TestsFirst, message).hint(RESTORE_HINT))
}

/// Checks the commit's tasks, group and kind of tests against the committed plan.
///
/// During a run, members discover tasks and people regroup them. Only the state records that, so
/// here such a difference is a warning for the reviewer, and grants the commit nothing.
fn check_against_plan(
    entry: &ProofCommits,
    work: &Work,
    planned: &[&Task],
    is_revised: bool,
) -> Option<Finding> {
    let tasks = first_few(&work.tasks);
    let kind = work.kind;
    let warn = |message| Some(Finding::warning(Rule::Trailers, message));
    let Some(demanded) = planned.iter().map(|task| task.tests).min() else {
        return warn(format!("task {tasks} is in no committed plan, so it is granted nothing"));
    };
    let group = &planned[0].group;
    let is_one_group =
        planned.len() == 1 || (group.is_some() && planned.iter().all(|task| task.group == *group));
    // An earlier release may have proposed other groups and kinds for a plan's `auto` tasks.
    let is_proposed = planned.iter().any(|task| task.tests == TestsKind::Auto);
    let is_as_demanded = match demanded {
        TestsKind::Auto => {
            matches!(kind, TestsKind::Auto | TestsKind::Characterize | TestsKind::Existing)
        }
        // A dispute gives the test author a turn.
        TestsKind::Existing => matches!(kind, TestsKind::Existing | TestsKind::Auto),
        _ => kind == demanded,
    };
    let message = if !is_one_group {
        format!("tasks {tasks} share a commit, and are not one group in the plan")
    } else if !is_as_demanded && kind != TestsKind::New {
        format!("task {tasks} is proved with `tests: {kind}`, and the plan says `{demanded}`")
    } else {
        return None;
    };
    let may_be_existing = matches!(kind, TestsKind::Existing | TestsKind::Auto);
    let is_repair = match demanded {
        TestsKind::New | TestsKind::Characterize => {
            entry.is_repair && matches!(kind, TestsKind::Characterize | TestsKind::Auto)
        }
        TestsKind::Check | TestsKind::Manual => may_be_existing,
        _ => entry.is_repair && may_be_existing,
    };
    if is_one_group && is_repair {
        warn(format!("it repairs task {tasks}, and a repair needs no red test"))
    } else if work.is_steered {
        warn(format!("{message}; the commit says that a person decided so"))
    } else if is_proposed && !is_one_group {
        warn(message)
    } else if is_revised {
        warn(format!("{message}; the plan has been revised since"))
    } else {
        let hint = "if the plan was revised, merge that revision into the base first";
        Some(Finding::error(Rule::Trailers, message).hint(hint))
    }
}
