//! Folds one round of intake: a first handoff, a revised one, or the same one on a new base.

use std::collections::HashSet;
use std::time::Duration;

use indexmap::IndexMap;

use super::{rebuild, revision, work};
use crate::model::answer::AnswerStatus;
use crate::model::event::Round;
use crate::model::handoff::Package;
use crate::model::id::TaskId;
use crate::model::item::{Item, Review};
use crate::model::plan::Task;
use crate::model::proof::{Proof, ProofState};
use crate::model::table::Table;

/// The state after `round`. A first round creates the item.
pub fn apply(item: Option<Item>, round: &Round) -> Item {
    let mut item = item.unwrap_or_else(|| empty(round));
    // The epochs of an item's holders go on, so that other clones let the new item's work win.
    if item.oversight.discarded {
        let holds = item.team.holds;
        item = empty(round);
        item.team.holds = holds;
    }
    let was_ever_accepted = item.rounds.iter().any(|earlier| earlier.accepted());
    item.rounds.push(round.acknowledgment.clone());
    item.last_digest = round.package.digest(&round.acknowledgment.blocking_gaps);
    item.running = None;
    // A rejected round does not replace a package that was accepted, and never brings tasks.
    if was_ever_accepted && !round.acknowledgment.accepted() {
        return item;
    }
    let old = std::mem::replace(&mut item.package, round.package.clone());
    let planned = std::mem::take(&mut item.package.plan.tasks);
    if !round.acknowledgment.accepted() {
        return item;
    }

    let has_same_scope = old.scope_digest == item.package.scope_digest;
    item.oversight.closed &= has_same_scope;
    let has_passed_review =
        item.review.verdict.as_ref().is_some_and(|verdict| verdict.status != AnswerStatus::Fail);
    if !has_passed_review || !has_same_scope {
        work::retry_review(&mut item);
    }
    // A new appetite in the handoff or the policy replaces the limits that decisions have set.
    let appetite = |package: &Package| package.handoff.appetite.or(&package.config.appetite);
    if appetite(&old) != appetite(&item.package) {
        item.oversight.decided_appetite = Default::default();
    }
    if old.base != item.package.base || item.landed.is_empty() {
        move_base(&mut item, round);
    }
    for proof in item.proofs.values_mut() {
        work::reset_attempts(proof);
        // The new plan may list the tasks in another order, in which this would make a cycle.
        proof.found_needs.clear();
    }
    let restarted = match &round.acknowledgment.revision {
        Some(revised) => revision::apply(&mut item, planned, revised, has_same_scope),
        None => replace_tasks(&mut item, planned, has_same_scope),
    };
    rebuild::proofs_restarting(&mut item, &restarted);
    item
}

fn empty(round: &Round) -> Item {
    Item {
        rounds: Vec::new(),
        package: round.package.clone(),
        last_digest: String::new(),
        team: Default::default(),
        forge: Default::default(),
        tasks: Table::default(),
        proofs: Table::default(),
        proof_of: IndexMap::default(),
        earlier_work: IndexMap::new(),
        landed: Vec::new(),
        tip: round.package.base.clone(),
        branch: None,
        evidence: None,
        baseline: None,
        pending_landing: None,
        review: Review::default(),
        oversight: Default::default(),
        attempts: Vec::new(),
        defects: IndexMap::new(),
        running: None,
        time_spent: Duration::ZERO,
        history: Default::default(),
        delivered: None,
    }
}

/// Makes the new base the tip. Landed proofs that the base does not contain go back to the queue in
/// their order, ahead of any that still wait for a replay from an earlier move.
fn move_base(item: &mut Item, round: &Round) {
    item.tip = item.package.base.clone();
    item.evidence = None;
    item.baseline = None;
    item.oversight.checkpoints.clear();
    let contained: HashSet<_> = round.contained.iter().collect();
    let (kept, replayed): (Vec<_>, Vec<_>) =
        item.landed.drain(..).partition(|id| contained.contains(id));
    item.landed = kept;
    for proof in item.proofs.values_mut() {
        if let ProofState::Queued { replay: Some(position), .. } = &mut proof.state {
            *position += replayed.len();
        }
    }
    for (position, id) in replayed.iter().enumerate() {
        let Some(proof) = item.proofs.get_mut(id) else { continue };
        proof.chain = proof.landed().map(|landed| landed.chain.clone());
        let green = proof.state.take_green();
        proof.state = ProofState::Queued { green, replay: Some(position) };
    }
}

/// Replaces the item's tasks with the `planned` ones, matching them by id alone, and returns those
/// that have changed. This is for rounds without a revision: the first plan, and those of format 1.
///
/// A task that the plan does not have stays if its work has landed, or if it never came from a plan.
fn replace_tasks(item: &mut Item, mut planned: Vec<Task>, has_same_scope: bool) -> HashSet<TaskId> {
    if has_same_scope {
        for task in &mut planned {
            if let Some(known) = item.tasks.get(&task.id) {
                task.group = known.group.clone();
                task.tests = known.tests;
            }
        }
    }
    let planned = planned.into_iter().map(|task| (task.id.clone(), task)).collect();
    let old_tasks = std::mem::replace(&mut item.tasks, planned);
    let mut changed = HashSet::new();
    for (id, old) in old_tasks.into_entries() {
        if let Some(new) = item.tasks.get(&id) {
            let only_moved = Task { place: new.place.clone(), ..old };
            if *new != only_moved {
                changed.insert(id);
            }
        } else if old.place.is_none() || item.proof_for(&id).is_some_and(Proof::outlives_plan) {
            item.tasks.insert(id, old);
        }
    }
    changed
}
