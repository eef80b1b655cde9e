//! Folds a proof's breaks, and the steps of its challenge.

use crate::model::attempt::{End, Ending};
use crate::model::breaks::Breaks;
use crate::model::proof::{
    Chain, Challenge, ChallengeStep, OpenChallenge, Phase, Proof, ProofState,
};
use crate::model::role::Role;

pub fn record_breaks(proof: &mut Proof, breaks: &Breaks) {
    if proof.phase() == Phase::Queued {
        proof.breaks = Some(Box::new(breaks.clone()));
    }
}

pub fn apply(proof: &mut Proof, step: &ChallengeStep) -> Option<()> {
    if *step == ChallengeStep::Opened {
        return open(proof);
    }
    let Challenge::Open(open) = &mut proof.challenge else { return None };
    if proof.state.phase().is_settled() {
        return None;
    }
    match step {
        ChallengeStep::Opened => {}
        ChallengeStep::TestsAdded { chain } => {
            proof.state = ProofState::ProvingRed { with_code: Some(Box::new(chain.clone())) };
            proof.chain = Some(Chain { code: None, ..chain.clone() });
        }
        ChallengeStep::Refused { setback } => {
            open.failures += 1;
            proof.state = ProofState::Tests(None);
            proof.chain = Some(open.chain.clone());
            proof.resume_from = setback.commit.clone();
            proof.setback = Some(Box::new(setback.clone()));
        }
        ChallengeStep::Closed => {
            proof.state = ProofState::Queued { green: open.green.take(), replay: None };
            proof.chain = Some(open.chain.clone());
            proof.red = open.red.take();
            proof.resume_from = None;
            proof.setback = None;
            proof.challenge = Challenge::Unanswered;
        }
    }
    Some(())
}

/// Takes the proof out of the queue, and gives it to the test author with its code in place.
pub fn open(proof: &mut Proof) -> Option<()> {
    if proof.phase() != Phase::Queued {
        return None;
    }
    proof.challenge = Challenge::Open(Box::new(OpenChallenge {
        chain: proof.chain.clone()?,
        red: proof.red.clone(),
        breaks: proof.breaks.clone()?,
        green: proof.state.take_green(),
        failures: 0,
    }));
    proof.state = ProofState::Tests(None);
    Some(())
}

/// Folds the end of the test author's turn. It counts as no attempt, and the step of the challenge
/// that is recorded with it says how the proof goes on.
pub fn end_turn(proof: &mut Proof, end: &End) {
    if end.breached || end.commit.is_none() {
        return;
    }
    proof.resume_from = end.commit.clone();
    if end.ending == Ending::Delivered {
        let files = proof.files.entry(Role::Test).or_default();
        files.extend(end.files.iter().cloned());
        files.sort();
        files.dedup();
    }
}

/// Forgets a challenge that something else has cut short, so that it can still be held.
pub fn abandon(proof: &mut Proof) {
    if proof.open_challenge().is_some() {
        proof.challenge = Challenge::NotHeld;
    }
}
