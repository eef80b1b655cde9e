//! Decides which requirements are covered, by which tasks and tests, and with what grade.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::breaks;
use crate::model::handoff::{Grade, Requirement, Scope};
use crate::model::id::{Oid, ProofId, RequirementId, TaskId};
use crate::model::item::Item;
use crate::model::plan::TestsKind;
use crate::model::proof::{Landed, Phase, Proof};
use crate::model::results::{MovedTest, TestId};

#[derive(Serialize)]
pub struct Coverage<'a> {
    pub text: &'a str,
    pub scope: Scope,
    /// The requirement is only a task's title, and no source document states it.
    pub derived: bool,
    pub covered: bool,
    /// The best grade that any of its tasks has reached so far.
    pub grade: Option<Grade>,
    /// Why the requirement is not covered. `None` if it is.
    pub lacks: Option<String>,
    pub tasks: Vec<&'a TaskId>,
    /// The tests that its landed proofs brought, and that no later proof has removed.
    pub tests: BTreeSet<&'a TestId>,
    /// Those of `tests` that were never seen to fail.
    pub never_red: BTreeSet<&'a TestId>,
    /// How many breaks of its landed code were tried, and how many of those the tests noticed.
    pub breaks_tried: usize,
    pub breaks_noticed: usize,
    /// Other tasks that share a proof with the requirement's tasks. Some of `tests` may be theirs.
    pub proved_with: Vec<&'a TaskId>,
    pub commits: Vec<&'a Oid>,
}

/// The tests that a landed proof brought, without those that a later proof removed.
pub struct RemainingTests<'a> {
    pub red_to_green: Vec<&'a TestId>,
    pub characterized: Vec<&'a TestId>,
}

pub fn remaining_tests(item: &Item) -> HashMap<&ProofId, RemainingTests<'_>> {
    let mut remaining = HashMap::new();
    let mut removed = HashSet::new();
    // For each test that has been moved, the name that it has now.
    let mut names_now: HashMap<&TestId, &TestId> = HashMap::new();
    for proof in item.landed.iter().rev().filter_map(|id| item.proofs.get(id)) {
        let Some(Landed { proven, .. }) = proof.landed() else { continue };
        for MovedTest { from, to } in proof.moved_tests() {
            let now = names_now.get(to).copied().unwrap_or(to);
            names_now.insert(from, now);
        }
        let name_now = |test| names_now.get(test).copied().unwrap_or(test);
        let left = |tests| {
            <[TestId]>::iter(tests).map(name_now).filter(|test| !removed.contains(test)).collect()
        };
        let tests = RemainingTests {
            red_to_green: left(&proven.red_to_green),
            characterized: left(&proven.characterized),
        };
        remaining.insert(&proof.id, tests);
        removed.extend(proven.removed.iter().map(name_now));
    }
    remaining
}

pub fn of(item: &Item) -> IndexMap<&RequirementId, Coverage<'_>> {
    let remaining = remaining_tests(item);
    let mut covering: HashMap<&RequirementId, Vec<(&TaskId, &Proof)>> = HashMap::new();
    let unlanded = item.proofs.values().filter(|proof| proof.phase() != Phase::Landed);
    for proof in item.landed_proofs().chain(unlanded) {
        for task in item.tasks_of(proof) {
            for id in &task.covers {
                covering.entry(id).or_default().push((&task.id, proof));
            }
        }
    }
    let mut all = IndexMap::new();
    for requirement in &item.handoff().requirements {
        let covering = covering.remove(&requirement.id).unwrap_or_default();
        all.insert(&requirement.id, of_requirement(requirement, &covering, &remaining));
    }
    all
}

/// `covering` are the tasks that cover the requirement, once for each of their proofs.
fn of_requirement<'a>(
    requirement: &'a Requirement,
    covering: &[(&'a TaskId, &'a Proof)],
    remaining: &HashMap<&ProofId, RemainingTests<'a>>,
) -> Coverage<'a> {
    let tasks: IndexSet<&TaskId> = covering.iter().map(|(task, _)| *task).collect();
    let mut tests = BTreeSet::new();
    let mut never_red = BTreeSet::new();
    let mut proved_with = Vec::new();
    let mut commits = Vec::new();
    let mut grade = None;
    let mut breaks_noticed = 0;
    let mut survivors = 0;
    let mut seen = HashSet::new();
    for (_, proof) in covering.iter().filter(|(_, proof)| seen.insert(&proof.id)) {
        if let Some(left) = remaining.get(&proof.id) {
            tests.extend(left.red_to_green.iter().chain(&left.characterized));
            never_red.extend(&left.characterized);
            proved_with.extend(proof.tasks.iter().filter(|task| !tasks.contains(task)));
            grade = grade.max(Some(grade_of(proof, left)));
        } else if proof.phase() == Phase::Ticked {
            grade = grade.max(Some(Grade::Claimed));
        }
        if let Some(landed) = proof.landed() {
            commits.extend(landed.chain.commits().map(|(_, commit)| commit));
            if let Some(tried) = &proof.breaks {
                breaks_noticed += breaks::noticed(tried);
                survivors += breaks::survivors(tried).count();
            }
        }
    }
    // A task that a person skipped is still owed. One that the plan leaves out never was.
    let owed = covering
        .iter()
        .find(|(_, proof)| !proof.phase().is_settled() || proof.skip_reason().is_some());
    let lacks = match (owed, grade, requirement.grade) {
        (Some((task, _)), ..) => Some(format!("task {task} has not landed")),
        (None, None, _) if covering.is_empty() => Some("no task covers it".to_owned()),
        (None, None, _) => Some("the plan leaves out every task that covers it".to_owned()),
        (None, Some(grade), Some(demanded)) if grade < demanded => {
            Some(format!("its grade is {grade}, and the handoff demands {demanded}"))
        }
        _ => None,
    };

    Coverage {
        text: &requirement.text,
        scope: requirement.scope,
        derived: requirement.derived,
        covered: lacks.is_none(),
        grade,
        lacks,
        tasks: tasks.into_iter().collect(),
        tests,
        never_red,
        breaks_tried: breaks_noticed + survivors,
        breaks_noticed,
        proved_with,
        commits,
    }
}

fn grade_of(proof: &Proof, left: &RemainingTests) -> Grade {
    if proof.is_hollow() {
        Grade::NoNewTest
    } else if !left.red_to_green.is_empty() {
        Grade::RedToGreen
    } else if !left.characterized.is_empty() {
        Grade::Characterized
    } else if proof.kind == TestsKind::Manual {
        Grade::Attested
    } else {
        Grade::NoNewTest
    }
}
