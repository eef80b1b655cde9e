//! The order of the queue, and which work may be built ahead of it.
//!
//! Where the suite is slow, a proof that waits in the queue gives up its slot and its files, and
//! work that needs it starts on top of it. That work still lands after it, or not at all.

use std::collections::HashSet;

use super::Step;
use super::blockers::{Blockers, is_halted};
use super::dependencies::waits_for;
use super::overlap::Footprint;
use crate::model::id::ProofId;
use crate::model::item::Item;
use crate::model::plan::TestsKind;
use crate::model::proof::{Phase, Proof, Slot};

/// Work is built on at most this many queued proofs, which bounds what one failure can undo.
const FURTHEST_AHEAD: usize = 32;

/// The queued proofs that can land now, in the order in which they land.
///
/// Replays of work that had landed on an earlier base go first, and then people's commits, which
/// keep their ids that way. The rest follow in the order of
/// their layers, but none waits for an earlier layer to be finished. A proof is left out unless
/// each of its dependencies has landed or comes before it.
///
/// A slow suite runs on a proof while its breaks are tried. A quick one is not worth running early,
/// so there the proof joins the batch only afterwards, and others may pass it.
pub fn batch<'a>(item: &'a Item, blockers: &Blockers) -> Vec<&'a Proof> {
    let is_held_back = |proof: &'a Proof| {
        is_halted(item, blockers)
            || blockers.block(proof)
            || (proof.awaits_breaks() && !has_slow_suite(item))
    };
    // Nothing keeps work that had already landed from being replayed on a new base.
    let may_land = |proof: &&'a Proof| {
        proof.phase() == Phase::Queued && (proof.replay().is_some() || !is_held_back(proof))
    };
    let mut queued: Vec<&Proof> = item.proofs.values().filter(may_land).collect();
    queued.sort_by_key(|proof| {
        let layer = first_layer(item, proof).unwrap_or(usize::MAX);
        (proof.replay().unwrap_or(usize::MAX), proof.by_person.is_none(), layer)
    });

    let mut batch = Vec::new();
    let mut included = HashSet::new();
    for proof in queued {
        if waits_for(item, proof).all(|need| included.contains(&need.id)) {
            included.insert(&proof.id);
            batch.push(proof);
        }
    }
    batch
}

/// The position, among the policy's layers, of the earliest one that a task of `proof` is in.
fn first_layer(item: &Item, proof: &Proof) -> Option<usize> {
    let layers = &item.config().run.layers;
    item.tasks_of(proof)
        .filter_map(|task| task.layer.as_ref())
        .filter_map(|layer| layers.iter().position(|known| known.eq_ignore_ascii_case(layer)))
        .min()
}

/// Whether landed work is waiting to be replayed on a new base. Until it is back, the tip lacks
/// that work, so nothing new may start from there.
pub(super) fn has_replays(batch: &[&Proof]) -> bool {
    batch.iter().any(|proof| proof.replay().is_some())
}

/// Whether `proof` lands only if every test passes, as a task of the kind `check` does.
///
/// Two such proofs require only that nothing gets worse: one that a person has waived as already
/// done, and one that has already passed on an earlier base.
pub fn requires_all_to_pass(item: &Item, proof: &Proof) -> bool {
    let is_waived = item.oversight.waivers.iter().any(|(waived, ..)| *waived == proof.id);
    proof.kind == TestsKind::Check && proof.replay().is_none() && !is_waived
}

fn has_slow_suite(item: &Item) -> bool {
    let slow = item.config().run.build_ahead;
    item.evidence.as_ref().is_some_and(|tip| tip.fault.is_none() && tip.took >= slow)
}

/// The waiting proofs, if a slow suite should run on them now although the queue's round has not ended.
///
/// That is so once nothing but the queue is at work. No proof will join them then, so this is the very
/// run that the next round needs, and it takes no processor from a member.
pub fn to_test_ahead(item: &Item, active: &[&Step]) -> Option<Vec<ProofId>> {
    let [Step::Land(under_test)] = active else { return None };
    if !has_slow_suite(item) || item.config().run.max_suites.is_some_and(|most| most.get() == 1) {
        return None;
    }
    let batch = batch(item, &Blockers::of(item));
    let has_more = batch.iter().any(|proof| !under_test.contains(&proof.id));
    // People's commits are tested apart from members' work.
    if !has_more || batch.iter().any(|proof| proof.by_person.is_some()) {
        return None;
    }
    Some(batch.iter().map(|proof| proof.id.clone()).collect())
}

/// Whether a run on `proofs` together can still be of use.
pub fn may_all_land(item: &Item, proofs: &[ProofId]) -> bool {
    let may_land = |proof: &Proof| matches!(proof.phase(), Phase::Queued | Phase::Landed);
    proofs.iter().all(|id| item.proofs.get(id).is_some_and(may_land))
}

/// The proofs of `batch` that new work may be built on before they land. There are none unless the
/// suite works, and is slow enough to make the risk worth it.
pub(super) fn can_be_built_on<'a>(item: &Item, batch: &[&'a Proof]) -> HashSet<&'a ProofId> {
    let mut usable = HashSet::new();
    if !has_slow_suite(item) {
        return usable;
    }
    for proof in batch.iter().take(FURTHEST_AHEAD) {
        // A bootstrap runs alone, and the dependents of the other two must wait for the outcome.
        let must_land_first =
            matches!(proof.kind, TestsKind::Bootstrap | TestsKind::Check | TestsKind::Manual);
        let must_land_first = must_land_first || proof.by_person.is_some();
        if !must_land_first && waits_for(item, proof).all(|need| usable.contains(&need.id)) {
            usable.insert(&proof.id);
        }
    }
    usable
}

/// The queued proofs whose commits an attempt at `proof` must find in its worktree: those that it
/// depends on, and those whose files it may change too.
pub fn proofs_to_build_on(item: &Item, batch: &[&Proof], proof: &Proof) -> Vec<ProofId> {
    let usable = can_be_built_on(item, batch);
    let footprint = Footprint::of(item, proof);
    let is_needed = |other: &Proof| {
        proof.awaited().contains(&other.id) || footprint.overlaps(&Footprint::of(item, other))
    };
    batch
        .iter()
        .filter(|other| usable.contains(&other.id) && is_needed(other))
        .map(|other| other.id.clone())
        .collect()
}

/// Whether `proof` is in flight on top of dependencies that are all still in the queue. It is
/// `false` once one of them has been sent back, and once all of them have landed.
pub fn is_built_ahead(item: &Item, proof: &Proof) -> bool {
    if !proof.ahead || proof.slot != Slot::Held {
        return false;
    }
    let mut pending = vec![proof];
    let mut seen = HashSet::new();
    while let Some(next) = pending.pop() {
        for need in waits_for(item, next) {
            if need.phase() != Phase::Queued {
                return false;
            }
            if seen.insert(&need.id) {
                pending.push(need);
            }
        }
    }
    !seen.is_empty()
}
