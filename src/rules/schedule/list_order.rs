//! The order that only comes from a plan's list. It is a preference, and not a dependency.
//!
//! A task waits for the one above it for as long as that one is on its way. If that one is *stuck*,
//! because a defect holds it or something that it depends on, the task goes on without it.

use std::collections::{BTreeSet, HashSet};

use super::blockers::Blockers;
use super::dependencies;
use crate::model::id::{ProofId, TaskId};
use crate::model::item::Item;
use crate::model::plan::{Task, TestsKind};
use crate::model::proof::{Phase, Proof, Slot};

/// Whether `task` waits for `need` only because of where the plan lists the two.
pub fn is_only_order(task: &Task, need: &TaskId) -> bool {
    task.place.is_some()
        && !task.declared_needs.contains(need)
        && !task.inherited_needs.contains(need)
}

/// Whether `later` may go on without `earlier`, which it only follows in the list. A check and a
/// manual task have no member who could say that they need it. A bootstrap and a manual task are
/// there to be waited for.
pub fn may_pass(later: TestsKind, earlier: TestsKind) -> bool {
    !matches!(later, TestsKind::Check | TestsKind::Manual)
        && !matches!(earlier, TestsKind::Bootstrap | TestsKind::Manual)
}

/// For each of `item.proofs`, its [`Proof::detour`] with the defects that stand now.
pub fn detours(item: &Item) -> Vec<Option<Vec<ProofId>>> {
    let mut detours = vec![None; item.proofs.len()];
    let blockers = Blockers::of(item);
    // Work that has begun is not made to wait again when the stuck task is retried.
    for (detour, proof) in detours.iter_mut().zip(item.proofs.values()) {
        if proof.slot == Slot::Held {
            detour.clone_from(&proof.detour);
        }
    }
    if blockers.is_empty() {
        return detours;
    }

    let mut stuck: HashSet<&ProofId> = HashSet::new();
    for index in dependencies::of_item(item).order() {
        let proof = &item.proofs[index];
        if proof.phase().is_settled() {
            continue;
        }
        let is_held = blockers.block(proof) && proof.replay().is_none();
        if is_held || proof.dependencies().any(|need| stuck.contains(need)) {
            stuck.insert(&proof.id);
        }
        if proof.follows.iter().any(|before| stuck.contains(before)) {
            detours[index] = Some(way_around(item, proof, &stuck));
        }
    }
    detours
}

/// The needs of `proof`, with each stuck one that it only follows replaced by what that one follows.
fn way_around(item: &Item, proof: &Proof, stuck: &HashSet<&ProofId>) -> Vec<ProofId> {
    let mut needs: BTreeSet<&ProofId> = proof.dependencies().collect();
    let mut seen = HashSet::new();
    let mut pending: Vec<&ProofId> = proof.follows.iter().collect();
    while let Some(id) = pending.pop() {
        let Some(before) = item.proofs.get(id) else { continue };
        if !stuck.contains(id) || !may_pass(proof.kind, before.kind) {
            needs.insert(id);
        } else if seen.insert(id) {
            pending.extend(&before.needs);
        }
    }
    needs.into_iter().cloned().collect()
}

/// The tasks that come before those of `proof` in the plan, and whose work its members do not find.
/// They are in the plan's order.
pub fn missing<'a>(item: &'a Item, proof: &Proof) -> Vec<&'a Task> {
    let mut earlier: HashSet<&TaskId> = HashSet::new();
    let mut pending: Vec<&TaskId> = proof.tasks.iter().collect();
    while let Some(id) = pending.pop() {
        let needs = item.tasks.get(id).into_iter().flat_map(|task| &task.needs);
        pending.extend(needs.filter(|need| earlier.insert(need)));
    }
    // A dependency that is still in the queue is in the worktree, since the work is built on it.
    let is_missing = |other: &Proof| {
        let is_on_its_way = other.phase() == Phase::Queued && other.green().is_some();
        other.id != proof.id
            && !other.phase().is_settled()
            && !other.is_repair()
            && !is_on_its_way
            && !matches!(other.kind, TestsKind::Check | TestsKind::Manual)
    };
    let tasks = item.tasks.values().filter(|task| earlier.contains(&task.id));
    tasks.filter(|task| item.proof_for(&task.id).is_some_and(is_missing)).collect()
}
