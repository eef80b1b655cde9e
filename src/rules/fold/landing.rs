//! Folds a landing: the item's branch has moved, to add proofs or to roll some back.

use std::collections::HashSet;

use super::rebuild;
use crate::model::item::{Item, Review};
use crate::model::plan::Task;
use crate::model::proof::{ProofState, Rollback, Slot};

/// Carries out the landing whose intent was recorded last.
pub fn finish(item: &mut Item) -> Option<()> {
    let landing = item.pending_landing.take()?;
    let new_tip = landing.evidence.commit.clone();
    let ids = landing.proofs.iter().map(|landed| landed.proof.clone()).collect();
    item.oversight.checkpoints.push((new_tip.clone(), ids));
    if let Some(rollback) = &landing.rollback {
        roll_back(item, rollback);
    }
    for landed in landing.proofs {
        let Some(proof) = item.proofs.get_mut(&landed.proof) else { continue };
        item.landed.push(proof.id.clone());
        if proof.by_person.is_some() {
            item.oversight.persons_commits.extend(landed.chain.code.clone());
            // No review has seen this work.
            if !proof.was_landed {
                item.review = Review::default();
            }
        }
        let green = proof.state.take_green();
        proof.state = ProofState::Landed { green, landed: Box::new(landed) };
        // A task that it went on without may land later, and is then no part of what it stands on.
        if let Some(detour) = proof.detour.take() {
            let dependencies: Vec<_> = proof.dependencies().cloned().collect();
            proof.follows = detour.clone();
            proof.follows.retain(|id| !dependencies.contains(id));
            proof.needs = detour;
        }
        proof.slot = Slot::None;
        proof.was_landed = true;
        proof.ahead = false;
    }
    item.branch = Some(new_tip.clone());
    item.tip = new_tip;
    item.evidence = Some(landing.evidence);
    Some(())
}

/// Removes the proofs of `rollback`, so that their tasks are as if they had never been started.
fn roll_back(item: &mut Item, rollback: &Rollback) {
    let undone = rollback.proofs.iter().filter_map(|id| item.proofs.get(id));
    let of_persons = undone.filter(|proof| proof.by_person.is_some());
    let of_persons: Vec<_> = of_persons.map(|proof| proof.first_task().clone()).collect();
    item.tasks.retain(|id| !of_persons.contains(id));
    item.landed.retain(|id| !rollback.proofs.contains(id));
    item.proofs.retain(|id| !rollback.proofs.contains(id));
    // A task that loses only a repair goes back to its last proof that is still landed.
    for proof in item.landed.iter().filter_map(|id| item.proofs.get(id)) {
        for task in &proof.tasks {
            if rollback.tasks.contains(task) && proof.is_current_for(task) {
                item.proof_of.insert(task.clone(), proof.id.clone());
            }
        }
    }
    // A task that the plan no longer has was kept only for its landed work.
    let is_obsolete = |task: &&Task| task.retired && item.proof_for(&task.id).is_none();
    let obsolete: HashSet<_> =
        item.tasks.values().filter(is_obsolete).map(|task| task.id.clone()).collect();
    item.tasks.retain(|id| !obsolete.contains(id));

    item.review = Review::default();
    item.oversight.rollbacks.push(rollback.clone());
    rebuild::proofs(item);
}
