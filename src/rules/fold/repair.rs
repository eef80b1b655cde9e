//! Folds repairs. A repair is a further proof for tasks that have landed, made to answer defects.

use super::rebuild;
use crate::model::defect::Origin;
use crate::model::id::{ProofId, TaskId};
use crate::model::item::{Item, Review};
use crate::model::plan::TestsKind;
use crate::model::proof::{Proof, ProofState};

/// Adds a repair of `task`'s latest proof. If that proof is still open, it takes on the `defects`
/// itself.
pub fn open(item: &mut Item, task: &TaskId, defects: &[String]) -> Option<()> {
    let latest = item.proof_for(task)?.clone();
    if !latest.phase().is_settled() {
        item.proofs.get_mut(&latest.id)?.repairs.extend(defects.iter().cloned());
        return Some(());
    }
    let tasks: Vec<_> =
        latest.tasks.iter().filter(|it| latest.is_current_for(it)).cloned().collect();
    let first = tasks.first()?;
    let id = (2..).map(|nth| ProofId::of(first, nth)).find(|id| !item.proofs.contains_key(id))?;
    // Not every finding can be turned into a failing test, so a repair needs no red.
    let origins: Vec<_> = defects.iter().map(|id| Some(item.defects.get(id)?.origin)).collect();
    let kind = match latest.kind {
        // A reviewer may ask for code, for tests or for docs.
        _ if origins.contains(&Some(Origin::Forge)) => TestsKind::Auto,
        TestsKind::New | TestsKind::Characterize => TestsKind::Characterize,
        TestsKind::Auto => TestsKind::Auto,
        _ => TestsKind::Existing,
    };
    for task in &tasks {
        item.proof_of.insert(task.clone(), id.clone());
    }
    let mut repair = Proof::new(id.clone(), tasks, kind, ProofState::first_for(kind));
    repair.needs = vec![latest.id];
    repair.repairs = defects.to_vec();
    item.proofs.insert(id, repair);

    // A person may take their defect back, so the verdict stands until the repair has brought work.
    if !origins.iter().all(|origin| matches!(origin, Some(Origin::Person | Origin::Forge))) {
        if item.review.verdict.is_some() {
            item.oversight.repair_rounds += 1;
        }
        item.review = Review::default();
    }
    rebuild::proofs(item);
    Some(())
}

/// Removes the open repair `id`, and gives its tasks back to the proof that it was to repair.
/// Returns `false`, and changes nothing, if `id` is not an open repair.
pub fn abandon(item: &mut Item, id: &ProofId) -> bool {
    let Some(repair) = item.proofs.get(id) else { return false };
    if repair.phase().is_settled() || !repair.is_repair() {
        return false;
    }
    let Some(repaired) = repair.needs.first() else { return false };
    for task in repair.tasks.iter().filter(|task| repair.is_current_for(task)) {
        item.proof_of.insert(task.clone(), repaired.clone());
    }
    item.proofs.shift_remove(id);
    rebuild::proofs(item);
    true
}
