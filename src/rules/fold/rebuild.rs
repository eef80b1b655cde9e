//! Turns an item's tasks into proofs, whenever the tasks or their groups have changed.

use std::collections::HashSet;

use indexmap::IndexMap;

use crate::model::id::{ProofId, TaskId};
use crate::model::item::Item;
use crate::model::plan::{Mark, Task, TestsKind};
use crate::model::proof::{Phase, Proof, ProofState};
use crate::model::table::Table;
use crate::rules::planning::graph::{self, Graph};
use crate::rules::schedule::{list_order, ranking};

/// Gives every task a proof, works out what each proof depends on, and ranks the proofs.
/// A proof keeps its work unless its group now consists of other tasks.
pub fn proofs(item: &mut Item) {
    proofs_restarting(item, &HashSet::new());
}

/// As [`proofs`], but a proof also starts again if one of its tasks is among the `restarted`.
/// A proof that [outlives the plan](Proof::outlives_plan) is never touched.
pub fn proofs_restarting(item: &mut Item, restarted: &HashSet<TaskId>) {
    let (lasting, mut replaceable): (IndexMap<_, _>, IndexMap<_, _>) =
        std::mem::take(&mut item.proofs).into_entries().partition(|(_, it)| it.outlives_plan());
    item.proofs = lasting.into_iter().collect();
    item.proof_of.retain(|_, proof| item.proofs.contains_key(proof));

    // The proofs that a replay depends on keep their own dependencies, however the plan is ordered
    // now, since the commits were made in the old order.
    let replays = item.proofs.values().filter(|proof| proof.replay().is_some());
    let needed_by_replays: HashSet<ProofId> = replays.flat_map(|it| it.needs.clone()).collect();

    let tasks: Vec<&Task> = item.tasks.values().collect();
    let groups = graph::units(&tasks, |index| {
        !tasks[index].can_share_a_proof() || item.proof_of.contains_key(&tasks[index].id)
    });
    let mut without_needs = Vec::new();
    for group in groups {
        let first = tasks[group[0]];
        if item.proof_of.contains_key(&first.id) {
            continue;
        }
        let (id, nth) = unused_id(&item.proofs, &first.id);
        let task_ids: Vec<_> = group.iter().map(|index| tasks[*index].id.clone()).collect();
        for task in &task_ids {
            item.proof_of.insert(task.clone(), id.clone());
        }

        let old = replaceable.swap_remove(&id);
        let old_needs = old.as_ref().map(|old| old.needs.clone());
        let is_restarted = task_ids.iter().any(|task| restarted.contains(task));
        let mut proof = match old {
            Some(old) if old.tasks == task_ids && !is_restarted => old,
            _ => {
                let kind = group.iter().map(|index| tasks[*index].tests).min().unwrap_or_default();
                let new = Proof::new(id.clone(), task_ids, kind, first_state(first.mark, kind));
                Proof { after_rewording: nth > 1, ..new }
            }
        };
        match old_needs {
            Some(needs) if needed_by_replays.contains(&id) => proof.needs = needs,
            _ => without_needs.push((id.clone(), group)),
        }
        item.proofs.insert(id, proof);
    }

    let among_tasks = Graph::of_tasks(&tasks).bypassing(|index| is_passed_over(item, tasks[index]));
    let stated = Graph::of_needs(&tasks, |task, need| !list_order::is_only_order(task, need))
        .bypassing(|index| is_passed_over(item, tasks[index]));
    for (id, group) in without_needs {
        let proof = &item.proofs[&id];
        let mut needs = needs_of(item, proof, &group, &among_tasks);
        let dependencies = needs_of(item, proof, &group, &stated);
        needs.retain(|need| *need != id);
        let mut follows = needs.clone();
        follows.retain(|need| {
            dependencies.binary_search(need).is_err()
                && list_order::may_pass(proof.kind, item.proofs[need].kind)
        });
        let proof = &mut item.proofs[&id];
        // A detour was worked out for the old order.
        if proof.needs != needs {
            proof.detour = None;
        }
        proof.needs = needs;
        proof.follows = follows;
    }
    ranking::rank(item);
    detours(item);
}

/// Works out anew which proofs go on without a stuck one.
pub fn detours(item: &mut Item) {
    let detours = list_order::detours(item);
    for (proof, detour) in item.proofs.values_mut().zip(detours) {
        proof.detour = detour;
    }
}

/// The first id for a proof of `task` that is not taken, and its number, counted from 1.
fn unused_id(proofs: &Table<ProofId, Proof>, task: &TaskId) -> (ProofId, usize) {
    let mut nth = 1;
    loop {
        let id = ProofId::of(task, nth);
        if !proofs.contains_key(&id) {
            return (id, nth);
        }
        nth += 1;
    }
}

fn first_state(mark: Mark, kind: TestsKind) -> ProofState {
    match mark {
        Mark::Open => ProofState::first_for(kind),
        Mark::Done => ProofState::Ticked,
        Mark::Skipped => ProofState::Skipped { reason: None, green: None },
    }
}

/// Whether the dependents of `task` do not wait for it, but only for its own dependencies.
fn is_passed_over(item: &Item, task: &Task) -> bool {
    let is_left_for_the_end = task.tests == TestsKind::Manual && !task.pause;
    let phase = item.proof_for(&task.id).map(Proof::phase);
    is_left_for_the_end || matches!(phase, Some(Phase::Ticked | Phase::Skipped))
}

/// The proofs that `proof`, which has the tasks of `group`, comes after, sorted. Among them are those
/// that its members found it to need, and for a reworded task the proof of its earlier wording.
/// `group` and `among_tasks` hold indices into `item.tasks`.
fn needs_of(item: &Item, proof: &Proof, group: &[usize], among_tasks: &Graph) -> Vec<ProofId> {
    let found = proof.found_needs.iter().filter_map(|task| item.proof_of.get(task));
    let mut needs: Vec<_> = found.cloned().collect();
    for &index in group {
        for &need in &among_tasks.needs[index] {
            needs.extend(item.proof_of.get(&item.tasks[need].id).cloned());
        }
        if let Some(earlier) = item.earlier_work.get(&item.tasks[index].id)
            && item.proofs.contains_key(&earlier.proof)
        {
            needs.push(earlier.proof.clone());
        }
    }
    needs.sort();
    needs.dedup();
    needs
}
