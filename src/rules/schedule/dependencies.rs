//! Which proofs wait for which.

use std::collections::HashSet;

use crate::model::id::ProofId;
use crate::model::item::Item;
use crate::model::plan::Task;
use crate::model::proof::Proof;
use crate::rules::planning::graph::{self, Graph};

/// The proofs that `proof` waits for directly, and that are not settled yet.
pub fn waits_for<'a>(item: &'a Item, proof: &'a Proof) -> impl Iterator<Item = &'a Proof> {
    proof
        .awaited()
        .iter()
        .filter_map(|id| item.proofs.get(id))
        .filter(|need| !need.phase().is_settled())
}

/// The dependencies among an item's proofs. A node is an index into `item.proofs`.
pub fn of_item(item: &Item) -> Graph {
    let needs =
        |proof: &Proof| proof.needs.iter().filter_map(|id| item.proofs.get_index_of(id)).collect();
    Graph { needs: item.proofs.values().map(needs).collect() }
}

/// The dependencies among the proofs that a plan's `tasks` would get. The second value lists the
/// tasks of each of those proofs, as indices into `tasks`.
pub fn of_plan(tasks: &[&Task]) -> (Graph, Vec<Vec<usize>>) {
    let groups = graph::units(tasks, |index| !tasks[index].can_share_a_proof());
    let among_tasks = Graph::of_tasks(tasks).bypassing(|index| !tasks[index].is_open());
    (among_tasks.contracted(&groups), groups)
}

/// `roots`, and every proof that depends on one of them, directly or not. A proof that only follows
/// one in the plan's list is not among them.
pub fn with_dependents<'a>(item: &'a Item, roots: Vec<&'a ProofId>) -> HashSet<&'a ProofId> {
    reached_from(item, roots, |proof| proof.dependencies().collect())
}

/// As [`with_dependents`], with the proofs that only follow them in the plan's list too.
pub fn with_followers<'a>(item: &'a Item, roots: Vec<&'a ProofId>) -> HashSet<&'a ProofId> {
    reached_from(item, roots, |proof| proof.needs.iter().collect())
}

fn reached_from<'a>(
    item: &'a Item,
    roots: Vec<&'a ProofId>,
    needs_of: fn(&Proof) -> Vec<&ProofId>,
) -> HashSet<&'a ProofId> {
    let mut reached: HashSet<_> = roots.into_iter().collect();
    for index in of_item(item).order() {
        let proof = &item.proofs[index];
        if needs_of(proof).iter().any(|need| reached.contains(need)) {
            reached.insert(&proof.id);
        }
    }
    reached
}
