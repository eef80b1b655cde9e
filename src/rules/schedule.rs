//! What may happen next. There are no waves: a proof starts as soon as its dependencies have
//! landed, a slot is free and its files overlap those of no proof in flight.

use std::collections::HashSet;

use super::holds::Holds;
use super::overlap::Footprint;
use crate::model::id::ProofId;
use crate::model::item::Item;
use crate::model::plan::TestsKind;
use crate::model::proof::{Phase, Proof};
use crate::model::role::Role;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Attempt(ProofId, Role),
    /// Run the suite on what a member has delivered.
    Judge(ProofId),
    /// Replay these on the tip, in this order.
    Land(Vec<ProofId>),
    Review,
}

impl Step {
    pub fn starts_a_member(&self) -> bool {
        matches!(self, Self::Attempt(..) | Self::Review)
    }

    pub fn proofs(&self) -> &[ProofId] {
        match self {
            Self::Attempt(id, _) | Self::Judge(id) => std::slice::from_ref(id),
            Self::Land(ids) => ids,
            Self::Review => &[],
        }
    }
}

/// The steps to start now, beside those that are `active`. At most `jobs` proofs are in flight,
/// each from its first attempt to its landing, so one job means one task after another.
pub fn steps(item: &Item, active: &[&Step], jobs: usize) -> Vec<Step> {
    let holds = Holds::of(item);
    if !item.is_accepted() || holds.everything() {
        return Vec::new();
    }
    let busy: HashSet<&ProofId> = active.iter().flat_map(|step| step.proofs()).collect();
    let is_free = |proof: &&Proof| !busy.contains(&proof.id) && !holds.holds(proof);
    let mut steps = Vec::new();

    let batch = batch(item, &holds);
    let is_replaying = batch.iter().any(|proof| proof.replay.is_some());
    if !batch.is_empty() && !active.iter().any(|step| matches!(step, Step::Land(_))) {
        steps.push(Step::Land(batch.iter().map(|proof| proof.id.clone()).collect()));
    }
    // Until landed work is back on a new base, the tip is no place to start from.
    if is_replaying {
        return steps;
    }

    let delivered =
        item.proofs.values().filter(|proof| matches!(proof.phase, Phase::Red | Phase::Green));
    steps.extend(delivered.filter(is_free).map(|proof| Step::Judge(proof.id.clone())));

    let in_flight = item
        .proofs
        .values()
        .filter(|proof| busy.contains(&proof.id) || (proof.engaged && !holds.holds(proof)));
    let in_flight: Vec<&Proof> = in_flight.collect();
    let members = jobs.saturating_sub(active.iter().filter(|step| step.starts_a_member()).count());
    let going_on = in_flight.iter().copied().filter(is_free).filter_map(attempt);
    let beginning = beginners(item, &holds, &in_flight, jobs).into_iter().filter_map(attempt);
    steps.extend(going_on.chain(beginning).take(members));

    let all_settled = item.proofs.values().all(|proof| proof.phase.is_settled());
    if all_settled && active.is_empty() && holds.nothing() && item.review.verdict.is_none() {
        steps.push(Step::Review);
    }
    steps
}

fn attempt(proof: &Proof) -> Option<Step> {
    let role = proof.phase.role().filter(|_| matches!(proof.phase, Phase::Tests | Phase::Code))?;
    Some(Step::Attempt(proof.id.clone(), role))
}

/// The dependencies of `proof` that have not landed.
pub fn waits_for<'a>(item: &'a Item, proof: &'a Proof) -> impl Iterator<Item = &'a Proof> {
    proof.needs.iter().filter_map(|id| item.proofs.get(id)).filter(|need| !need.phase.is_settled())
}

/// Proofs that wait for nothing but a member, best first.
pub fn ready<'a>(item: &'a Item, holds: &Holds) -> impl Iterator<Item = &'a Proof> {
    item.proofs.values().filter(move |proof| {
        matches!(proof.phase, Phase::Tests | Phase::Code)
            && waits_for(item, proof).next().is_none()
            && !holds.holds(proof)
    })
}

fn beginners<'a>(
    item: &'a Item,
    holds: &Holds,
    in_flight: &[&Proof],
    jobs: usize,
) -> Vec<&'a Proof> {
    let is_bootstrap = |proof: &Proof| proof.kind == TestsKind::Bootstrap;
    let has_no_runner = item.evidence.as_ref().is_some_and(|evidence| evidence.fault.is_some());
    let bootstrap_is_stuck = has_no_runner
        && item.proofs.values().any(|proof| is_bootstrap(proof) && holds.holds(proof));
    if in_flight.len() >= jobs
        || bootstrap_is_stuck
        || in_flight.iter().any(|proof| is_bootstrap(proof))
    {
        return Vec::new();
    }
    let mut taken: Vec<Footprint> =
        in_flight.iter().map(|proof| Footprint::of(item, proof)).collect();
    let mut beginners = Vec::new();
    for proof in
        ready(item, holds).filter(|proof| in_flight.iter().all(|other| other.id != proof.id))
    {
        if is_bootstrap(proof) {
            // It ranks first and runs alone, so nothing else begins while it waits.
            beginners.extend(taken.is_empty().then_some(proof));
            break;
        }
        let footprint = Footprint::of(item, proof);
        if !taken.iter().any(|other| other.overlaps(&footprint)) {
            taken.push(footprint);
            beginners.push(proof);
        }
        if taken.len() >= jobs {
            break;
        }
    }
    beginners
}

/// The waiting proofs whose dependencies have landed or stand before them. Replays go first.
fn batch<'a>(item: &'a Item, holds: &Holds) -> Vec<&'a Proof> {
    let is_waiting = |proof: &&Proof| {
        proof.phase == Phase::Queued && (proof.replay.is_some() || !holds.holds(proof))
    };
    let mut waiting: Vec<&Proof> = item.proofs.values().filter(is_waiting).collect();
    waiting.sort_by_key(|proof| proof.replay.unwrap_or(usize::MAX));
    let mut taken = HashSet::new();
    waiting.retain(|proof| {
        waits_for(item, proof).all(|need| taken.contains(&need.id)) && taken.insert(&proof.id)
    });
    waiting
}
