//! Decides what a proof of the kind `auto` must show, and what it has come to.
//!
//! Nobody says beforehand how such a task is proved. The members' work decides: red tests, tests
//! that pass at once, removed tests, no tests, or no change at all.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;
use serde::Serialize;

use crate::model::answer::Answer;
use crate::model::attempt::Ending;
use crate::model::handoff::Grade;
use crate::model::id::{ProofId, RequirementId, TaskId};
use crate::model::item::Item;
use crate::model::path::RepoPath;
use crate::model::plan::TestsKind;
use crate::model::proof::{Landed, Phase, Proof};
use crate::model::results::TestId;
use crate::model::role::Role;
use crate::model::string_enum::string_enum;

/// The kind that `proof` is held to. That is its own kind, unless it is `auto` and is the last chance
/// for a grade that the handoff demands. It must then earn that grade, as a stated kind must.
pub fn required_kind(item: &Item, proof: &Proof) -> TestsKind {
    if proof.kind != TestsKind::Auto {
        return proof.kind;
    }
    let covers = |proof: &Proof, id: &RequirementId| {
        item.tasks_of(proof).any(|task| task.covers.contains(id))
    };
    let mut kind = TestsKind::Auto;
    for requirement in &item.handoff().requirements {
        let Some(grade) = requirement.grade else { continue };
        if grade <= Grade::NoNewTest || !covers(proof, &requirement.id) {
            continue;
        }
        let mut others = item.proofs.values().filter(|other| other.id != proof.id);
        if !others.any(|other| covers(other, &requirement.id) && may_earn(other, grade)) {
            let needed =
                if grade == Grade::RedToGreen { TestsKind::New } else { TestsKind::Characterize };
            if kind != TestsKind::New {
                kind = needed;
            }
        }
    }
    kind
}

/// Whether `proof` has earned `grade`, or still can.
fn may_earn(proof: &Proof, grade: Grade) -> bool {
    if matches!(proof.phase(), Phase::Tests | Phase::ProvingRed) {
        return true;
    }
    if proof.phase() == Phase::Skipped {
        return false;
    }
    let Some(red) = &proof.red else {
        return proof.kind == TestsKind::Manual && grade <= Grade::Attested;
    };
    red.set.is_red() || (grade <= Grade::Characterized && !red.set.characterized.is_empty())
}

/// Why a member left no tests, or no code: its `untestable` or its `already_done`.
pub fn reason_for_no_change(role: Role, answer: &Answer) -> Option<&str> {
    let untestable = if role == Role::Test { &answer.untestable } else { &None };
    let reasons = [untestable, &answer.already_done].into_iter().flatten();
    reasons.map(|reason| reason.trim()).find(|reason| !reason.is_empty())
}

string_enum! {
    /// What a proof rests on if no test of it went from red to green.
    Basis {
        /// Its new or changed tests passed before its code.
        Characterized = "characterized",
        /// It removed tests, and added none.
        Removal = "removal",
        /// It changed files, and no test of its own ran.
        NoNewTest = "no-new-test",
        /// Neither member changed anything.
        AlreadyDone = "already-done",
    }
}

/// An `auto` proof that landed without a red. The validator and the report list these together,
/// since they are where a member may have taken the easy way out.
#[derive(Serialize)]
pub struct WithoutRed<'a> {
    pub tasks: &'a [TaskId],
    pub basis: Basis,
    /// What each member gave as its reason. These are the members' own words.
    pub reasons: BTreeMap<Role, &'a str>,
    pub removed_tests: &'a [TestId],
    /// The tests that it added, and that the runner skipped.
    pub skipped_tests: &'a [TestId],
}

/// In the order in which they landed.
pub fn without_red(item: &Item) -> Vec<WithoutRed<'_>> {
    let mut last_answers: HashMap<(&ProofId, Role), Option<&Answer>> = HashMap::new();
    for attempt in &item.attempts {
        if let Some(proof) = &attempt.start.proof
            && let Some(end) = &attempt.end
            && end.ending == Ending::Delivered
        {
            last_answers.insert((proof, end.id.role), end.answer.as_ref());
        }
    }
    let mut found = Vec::new();
    for proof in item.landed_proofs().filter(|proof| proof.kind == TestsKind::Auto) {
        let Some(landed) = proof.landed() else { continue };
        let Some(basis) = basis_of(landed) else { continue };
        let mut reasons = BTreeMap::new();
        for role in [Role::Test, Role::Implement] {
            let Some(Some(answer)) = last_answers.get(&(&proof.id, role)) else { continue };
            // A test author that changed tests says why in its summary.
            let summary = if role == Role::Test { answer.summary.as_deref() } else { None };
            if let Some(reason) = reason_for_no_change(role, answer).or(summary) {
                reasons.insert(role, reason);
            }
        }
        found.push(WithoutRed {
            tasks: &proof.tasks,
            basis,
            reasons,
            removed_tests: &landed.proven.removed,
            skipped_tests: proof.red.as_ref().map_or(&[], |red| &red.set.skipped),
        });
    }
    found
}

/// The files in which landed work has changed test settings without a grant.
pub fn changed_settings(item: &Item) -> IndexSet<&RepoPath> {
    let greens = item.landed_proofs().filter_map(Proof::green);
    greens.flat_map(|green| &green.side_effects.settings).collect()
}

/// `None` if a test of the proof went from red to green.
fn basis_of(Landed { chain, proven, .. }: &Landed) -> Option<Basis> {
    if !proven.red_to_green.is_empty() {
        None
    } else if !proven.characterized.is_empty() {
        Some(Basis::Characterized)
    } else if !proven.removed.is_empty() {
        Some(Basis::Removal)
    } else if chain.commits().next().is_some() {
        Some(Basis::NoNewTest)
    } else {
        Some(Basis::AlreadyDone)
    }
}
