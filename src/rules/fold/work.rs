//! Folds what happens to a proof between its first attempt and its landing.

use crate::model::attempt::{Attempt, End, Ending, Start};
use crate::model::failure::FailureKind;
use crate::model::id::ProofId;
use crate::model::item::{Item, Verdict};
use crate::model::proof::{Chain, Phase, Proof, Setback};
use crate::model::role::Role;
use crate::model::time::Moment;

pub fn start(item: &mut Item, start: &Start, at: Moment) {
    item.attempts.push(Attempt { start: start.clone(), started: at, end: None, ended: None });
    if let Some(proof) = start.proof.as_ref().and_then(|id| item.proofs.get_mut(id)) {
        (proof.engaged, proof.stale, proof.chain) = (true, false, Some(start.on.clone()));
        (proof.at_work, proof.claimed, proof.unread) = (true, start.claim.is_some(), false);
        (proof.ahead, proof.kept) = (proof.ahead || !start.ahead.is_empty(), None);
    }
}

pub fn end(item: &mut Item, end: &End, at: Moment) -> Option<()> {
    let attempt = item
        .attempts
        .iter_mut()
        .rev()
        .find(|attempt| attempt.start.id == end.id && attempt.end.is_none())?;
    (attempt.end, attempt.ended) = (Some(end.clone()), Some(at));
    let setback = match &end.ending {
        Ending::Failed(failure) => {
            Some(Setback { failure: failure.clone(), commit: end.commit.clone(), tree: None })
        }
        _ => None,
    };
    let Some(id) = &attempt.start.proof else {
        item.review.failures += u32::from(setback.is_some());
        item.review.setback = setback.or(item.review.setback.take());
        let answer = end.answer.as_ref().filter(|_| end.ending == Ending::Delivered)?;
        let commit = attempt.start.on.tip.clone();
        item.review.verdict =
            Some(Verdict { status: answer.status, summary: answer.summary.clone(), commit });
        return Some(());
    };

    let role = end.id.role;
    let proof = item.proofs.get_mut(id).filter(|proof| proof.is_at(&attempt.start))?;
    (proof.at_work, proof.claimed) = (false, false);
    if let Some(answer) = &end.answer {
        (proof.unknowns, proof.stage) =
            (Some(answer.unknowns.clone()), answer.step.or(proof.stage));
    }
    if !end.breached {
        proof.files.insert(role, end.files.clone());
        if end.commit.is_some() || end.ending != Ending::Interrupted {
            proof.carry = end.commit.clone();
        }
    }
    match end.ending {
        // A repair need not have a test.
        Ending::Delivered
            if role == Role::Test && end.commit.is_none() && !proof.repairs.is_empty() =>
        {
            proof.phase = Phase::Code
        }
        Ending::Delivered if role == Role::Test => {
            (proof.phase, proof.chain.as_mut()?.tests) = (Phase::Red, end.commit.clone())
        }
        Ending::Delivered => {
            (proof.phase, proof.chain.as_mut()?.code) = (Phase::Green, end.commit.clone())
        }
        Ending::Failed(_) => {
            *proof.failures.entry(role).or_default() += 1;
            proof.setback = setback.map(Box::new);
        }
        Ending::Parked => (proof.engaged, proof.stale) = (false, true),
        Ending::Interrupted => {}
    }
    Some(())
}

pub fn refute(item: &mut Item, id: &ProofId, setback: &Setback) -> Option<()> {
    let proof = item.proofs.get_mut(id)?;
    let role = match proof.phase {
        Phase::Red => Role::Test,
        Phase::Green | Phase::Queued => Role::Implement,
        _ => return None,
    };
    proof.carry = setback.commit.clone();
    *proof.failures.entry(role).or_default() += 1;
    withdraw(proof, role, setback);
    let is_it = |attempt: &&mut Attempt| attempt.start.proof.as_ref() == Some(id);
    item.attempts.iter_mut().rev().find(is_it)?.end.as_mut()?.ending =
        Ending::Failed(setback.failure.clone());
    Some(())
}

pub fn reprove(proof: &mut Proof, chain: &Chain) {
    if proof.phase != Phase::Queued {
        return;
    }
    (proof.green, proof.red) = (None, None);
    (proof.phase, proof.chain, proof.kept) = match chain.tests {
        Some(_) => {
            (Phase::Red, Some(Chain { code: None, ..chain.clone() }), Some(chain.clone().into()))
        }
        None => (Phase::Green, Some(chain.clone()), None),
    };
}

/// Gives the proof to `role` again, on the tip as it will be when a slot is free.
pub fn send_back(proof: &mut Proof, role: Role, setback: &Setback) {
    withdraw(proof, role, setback);
    (proof.engaged, proof.stale, proof.replay) = (false, true, None);
    proof.carry = setback.commit.clone().filter(|_| setback.failure.kind != FailureKind::Conflict);
}

/// Takes `role`'s commit, and whatever stands on it, out of the proof.
fn withdraw(proof: &mut Proof, role: Role, setback: &Setback) {
    (proof.phase, proof.green, proof.setback) =
        (Phase::waiting_for(role), None, Some(setback.clone().into()));
    if role == Role::Test {
        proof.red = None;
    }
    if let Some(chain) = &mut proof.chain {
        chain.code = None;
        chain.tests = chain.tests.take().filter(|_| role != Role::Test);
    }
}

pub fn afresh(proof: &mut Proof) {
    proof.failures.clear();
    (proof.requeues, proof.engaged, proof.stale) = (0, false, true);
}

pub fn land(item: &mut Item) -> Option<()> {
    let landing = item.intent.take()?;
    let brought = landing.proofs.iter().map(|landed| landed.proof.clone()).collect();
    item.oversight.checkpoints.push((landing.evidence.commit.clone(), brought));
    if let Some(rollback) = &landing.rollback {
        super::acts::roll_back(item, rollback);
    }
    for landed in landing.proofs {
        let Some(proof) = item.proofs.get_mut(&landed.proof) else { continue };
        item.landed.push(proof.id.clone());
        (proof.phase, proof.landed, proof.was_landed) = (Phase::Landed, Some(landed.into()), true);
        (proof.engaged, proof.ahead, proof.replay, proof.skipped) = (false, false, None, None);
    }
    item.tip = landing.evidence.commit.clone();
    (item.branch, item.evidence) = (Some(item.tip.clone()), Some(landing.evidence));
    Some(())
}
