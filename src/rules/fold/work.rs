//! Folds what happens to a proof between its first attempt and its landing, and to the review.

use super::{challenge, rebuild};
use crate::model::attempt::{Attempt, End, Ending, Start};
use crate::model::failure::FailureKind;
use crate::model::id::{Oid, ProofId};
use crate::model::item::{Item, Review, Verdict};
use crate::model::plan::TestsKind;
use crate::model::proof::{
    Chain, Challenge, GreenProof, OpenAttempt, Phase, Proof, ProofState, RedProof, Setback, Slot,
};
use crate::model::role::Role;
use crate::model::time::Moment;

pub fn start_attempt(item: &mut Item, start: &Start, at: Moment) {
    item.attempts.push(Attempt { start: start.clone(), started: at, end: None, ended: None });
    if let Some(proof) = start.proof.as_ref().and_then(|id| item.proofs.get_mut(id)) {
        proof.slot = Slot::Held;
        proof.chain = Some(start.on.clone());
        proof.ahead |= !start.ahead.is_empty();
        if let ProofState::Tests(open) | ProofState::Code(open) = &mut proof.state {
            *open = Some(OpenAttempt { by_hand: start.claim.is_some(), has_unread_message: false });
        }
    }
}

pub fn end_attempt(item: &mut Item, end: &End, at: Moment) -> Option<()> {
    let mut attempts = item.attempts.iter_mut();
    let attempt = attempts.rfind(|attempt| attempt.start.id == end.id && attempt.end.is_none())?;
    attempt.end = Some(end.clone());
    attempt.ended = Some(at);
    let Some(id) = &attempt.start.proof else {
        end_review(&mut item.review, end, &attempt.start.on.tip);
        return Some(());
    };
    let proof = item.proofs.get_mut(id).filter(|proof| proof.is_at(&attempt.start))?;
    end_work(proof, end)
}

fn end_review(review: &mut Review, end: &End, reviewed: &Oid) {
    if let Ending::Failed(failure) = &end.ending {
        review.failures += 1;
        review.setback =
            Some(Setback { failure: failure.clone(), commit: end.commit.clone(), tree: None });
    } else if end.ending == Ending::Delivered
        && let Some(answer) = &end.answer
    {
        let summary = answer.summary.clone();
        review.verdict = Some(Verdict { status: answer.status, summary, commit: reviewed.clone() });
    }
}

/// Folds the end of a test author's or an implementer's attempt.
fn end_work(proof: &mut Proof, end: &End) -> Option<()> {
    let role = end.id.role;
    proof.state = ProofState::waiting_for(role);
    if let Some(answer) = &end.answer {
        proof.unknowns = Some(answer.unknowns.clone());
        proof.stage = answer.step.or(proof.stage);
    }
    if proof.open_challenge().is_some() {
        challenge::end_turn(proof, end);
        return Some(());
    }
    if !end.breached {
        proof.files.insert(role, end.files.clone());
        // An attempt that was interrupted before it saved anything leaves the earlier work in place.
        if end.commit.is_some() || end.ending != Ending::Interrupted {
            proof.resume_from = end.commit.clone();
        }
    }
    match &end.ending {
        Ending::Delivered => {
            // The members of a reworded task may find that there is nothing to do.
            if proof.after_rewording && proof.red.is_none() && end.commit.is_none() {
                proof.kind = TestsKind::Auto;
            }
            if role != Role::Test {
                proof.state = ProofState::ProvingGreen;
                proof.chain.as_mut()?.code = end.commit.clone();
            } else if end.commit.is_none()
                && (proof.kind == TestsKind::Auto || !proof.repairs.is_empty())
            {
                // Such a proof need not have a test, and so there is no red to prove.
                proof.state = ProofState::Code(None);
                proof.setback = None;
            } else {
                proof.state = ProofState::ProvingRed { with_code: None };
                proof.chain.as_mut()?.tests = end.commit.clone();
            }
        }
        Ending::Failed(failure) => {
            *proof.failures.entry(role).or_default() += 1;
            let commit = end.commit.clone();
            proof.setback =
                Some(Box::new(Setback { failure: failure.clone(), commit, tree: None }));
        }
        Ending::Parked => proof.slot = Slot::GivenUp,
        Ending::Interrupted => {}
    }
    Some(())
}

pub fn prove_red(proof: &mut Proof, red: &RedProof) {
    let ProofState::ProvingRed { with_code } = &mut proof.state else { return };
    if let Some(chain) = with_code.take() {
        proof.chain = Some(*chain);
        proof.state = ProofState::ProvingGreen;
    } else {
        proof.state = ProofState::Code(None);
    }
    if proof.open_challenge().is_some() {
        proof.challenge = Challenge::Answered;
    }
    proof.red = Some(Box::new(red.clone()));
    proof.resume_from = None;
    proof.setback = None;
}

pub fn prove_green(item: &mut Item, id: &ProofId, green: &GreenProof) -> Option<()> {
    let proof = item.proofs.get_mut(id).filter(|proof| proof.state == ProofState::ProvingGreen)?;
    proof.state = ProofState::Queued { green: Some(Box::new(green.clone())), replay: None };
    proof.breaks = None;
    proof.resume_from = None;
    proof.setback = None;
    // No review has seen this work.
    item.review = Review::default();
    Some(())
}

/// Gives delivered work back to its role, and turns the attempt that delivered it into a failed one.
/// The proof keeps its slot.
pub fn refute(item: &mut Item, id: &ProofId, setback: &Setback) -> Option<()> {
    let proof = item.proofs.get_mut(id)?;
    let role = match proof.phase() {
        Phase::ProvingRed => Role::Test,
        Phase::ProvingGreen | Phase::Queued => Role::Implement,
        _ => return None,
    };
    proof.resume_from = setback.commit.clone();
    *proof.failures.entry(role).or_default() += 1;
    withdraw(proof, role, setback);
    let mut attempts = item.attempts.iter_mut();
    let attempt =
        attempts.rfind(|it| it.start.proof.as_ref() == Some(id) && it.start.id.role == role)?;
    attempt.end.as_mut()?.ending = Ending::Failed(setback.failure.clone());
    Some(())
}

pub fn requeue(proof: &mut Proof, role: Role, setback: &Setback) {
    if !proof.phase().is_settled() {
        proof.requeues += 1;
        send_back(proof, role, setback);
    }
}

/// Gives the proof to `role` again. It gives up its slot, and goes on from whatever the tip is when
/// it gets one back.
pub fn send_back(proof: &mut Proof, role: Role, setback: &Setback) {
    withdraw(proof, role, setback);
    proof.slot = Slot::GivenUp;
    // A commit that is in conflict with the tip cannot be put into the next attempt's worktree.
    let is_conflict = setback.failure.kind == FailureKind::Conflict;
    proof.resume_from = if is_conflict { None } else { setback.commit.clone() };
}

/// Takes `role`'s commit, and any commit on top of it, out of the proof.
fn withdraw(proof: &mut Proof, role: Role, setback: &Setback) {
    challenge::abandon(proof);
    proof.state = ProofState::waiting_for(role);
    proof.setback = Some(Box::new(setback.clone()));
    if role == Role::Test {
        proof.red = None;
    }
    if let Some(chain) = &mut proof.chain {
        chain.code = None;
        if role == Role::Test {
            chain.tests = None;
        }
    }
}

/// Takes a proof out of the queue, so that red and green are proved again on the commits of `chain`.
pub fn reprove(proof: &mut Proof, chain: &Chain) {
    if proof.phase() != Phase::Queued {
        return;
    }
    proof.red = None;
    if chain.tests.is_some() {
        proof.state = ProofState::ProvingRed { with_code: Some(Box::new(chain.clone())) };
        proof.chain = Some(Chain { code: None, ..chain.clone() });
    } else {
        proof.state = ProofState::ProvingGreen;
        proof.chain = Some(chain.clone());
    }
}

pub fn skip(item: &mut Item, id: &ProofId, reason: &str) -> Option<()> {
    let proof = item.proofs.get_mut(id).filter(|proof| !proof.phase().is_settled())?;
    let green = proof.state.take_green();
    proof.state = ProofState::Skipped { reason: Some(reason.to_owned()), green };
    proof.slot = Slot::None;
    proof.resume_from = None;
    rebuild::proofs(item);
    Some(())
}

/// Gives a proof all its attempts again. A proof that a person had skipped starts from the beginning,
/// and one that is hollow gets another challenge.
pub fn retry(item: &mut Item, id: &ProofId) -> Option<()> {
    let proof = item.proofs.get_mut(id)?;
    reset_attempts(proof);
    if proof.skip_reason().is_some() {
        proof.state = ProofState::first_for(proof.kind);
        proof.chain = None;
        proof.red = None;
        proof.challenge = Challenge::NotHeld;
        rebuild::proofs(item);
    } else if proof.is_hollow() {
        challenge::open(proof);
    }
    Some(())
}

/// Forgets a proof's failures and requeues, and makes its next attempt move to the item's tip.
pub fn reset_attempts(proof: &mut Proof) {
    proof.failures.clear();
    proof.requeues = 0;
    proof.slot = Slot::GivenUp;
}

/// Forgets the review's verdict, its failed attempts and the repairs that it has asked for.
pub fn retry_review(item: &mut Item) {
    item.review = Review::default();
    item.oversight.repair_rounds = 0;
}
