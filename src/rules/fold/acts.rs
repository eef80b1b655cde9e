//! Folds the acts by which people and the lead steer an item.

use super::{rebuild, repair, work};
use crate::model::id::ProofId;
use crate::model::item::Item;
use crate::model::oversight::{Act, Decision, Reaction};
use crate::model::plan::{Task, TestsKind};
use crate::model::proof::{Attestation, Challenge, Phase, ProofState};
use crate::model::role::Role;

pub fn apply(item: &mut Item, act: &Act) -> Option<()> {
    match act {
        Act::Tripped { reason } => item.oversight.tripped = Some(reason.clone()),
        Act::Decided(decision) => decide(item, decision),
        Act::Overridden(given) => item.oversight.overrides.push(given.clone()),
        Act::Paused => item.oversight.paused = true,
        Act::Resumed => {
            item.oversight.paused = false;
            item.oversight.archived = false;
        }
        Act::Archived => item.oversight.archived = true,
        Act::Added { task, reason } => add_task(item, task, reason),
        Act::Disputed { proof, setback, free } => {
            let proof = item.proofs.get_mut(proof).filter(|proof| proof.phase() == Phase::Code)?;
            if !free {
                *proof.failures.entry(Role::Test).or_default() += 1;
            }
            // The test author gets a turn, which a proof of this kind does not have.
            if proof.kind == TestsKind::Existing {
                proof.kind = TestsKind::Auto;
            }
            work::send_back(proof, Role::Test, setback);
        }
        Act::Needed { proof, tasks } => {
            item.proofs.get_mut(proof)?.found_needs.extend(tasks.iter().cloned());
            rebuild::proofs(item);
        }
        Act::Waived { proof, kind, by } => waive(item, proof, *kind, by)?,
        Act::Attested { proof, attestation } => attest(item, proof, attestation)?,
        Act::Reopened { task, defects } => repair::open(item, task, defects)?,
        Act::Messaged { proof, text } => {
            let proof = item.proofs.get_mut(proof)?;
            proof.messages.push(text.clone());
            if let ProofState::Tests(Some(open)) | ProofState::Code(Some(open)) = &mut proof.state {
                open.has_unread_message = true;
            }
        }
        Act::Reacted(reaction) => react(item, reaction)?,
        Act::Staged { proof, stage } => item.proofs.get_mut(proof)?.stage = Some(*stage),
        Act::Mirrored { task, mirror } => {
            item.oversight.mirrors.insert(task.clone(), mirror.clone());
        }
    }
    Some(())
}

fn decide(item: &mut Item, decision: &Decision) {
    let oversight = &mut item.oversight;
    oversight.tripped = None;
    oversight.decided_appetite = decision.appetite.or(&oversight.decided_appetite);
    oversight.cut.extend(decision.cut.iter().cloned());
    oversight.defects_at_last_decision = item.defects.keys().cloned().collect();
    oversight.decisions.push(decision.clone());
}

fn add_task(item: &mut Item, task: &Task, reason: &str) {
    item.oversight.unplanned.entry(task.id.clone()).or_insert_with(|| reason.to_owned());
    if !item.tasks.contains_key(&task.id) {
        item.tasks.insert(task.id.clone(), task.clone());
    }
    rebuild::proofs(item);
}

/// Starts a proof again as one of another `kind`.
fn waive(item: &mut Item, id: &ProofId, kind: TestsKind, by: &str) -> Option<()> {
    let proof = item.proofs.get_mut(id).filter(|proof| !proof.phase().is_settled())?;
    proof.kind = kind;
    proof.state = ProofState::first_for(kind);
    proof.chain = None;
    proof.red = None;
    proof.challenge = Challenge::NotHeld;
    proof.setback = None;
    // The files of the last attempt are kept only if the test author goes on with them.
    if proof.phase() != Phase::Tests {
        proof.resume_from = None;
        proof.files.clear();
    }
    for task in &proof.tasks {
        let task = item.tasks.get_mut(task)?;
        task.tests = kind;
        task.steered = true;
    }
    item.oversight.waivers.push((id.clone(), kind, by.to_owned()));
    Some(())
}

fn attest(item: &mut Item, id: &ProofId, attestation: &Attestation) -> Option<()> {
    let proof = item.proofs.get_mut(id).filter(|proof| proof.phase() == Phase::Manual)?;
    proof.state = ProofState::landed_without_commits(&proof.id, &item.tip);
    proof.attestation = Some(Box::new(attestation.clone()));
    item.landed.push(proof.id.clone());
    Some(())
}

/// Records a reaction, and passes its message on to the task's next brief.
fn react(item: &mut Item, reaction: &Reaction) -> Option<()> {
    item.oversight.reactions.push(reaction.clone());
    let task = reaction.attempt.task.as_ref()?;
    let proof = item.proofs.get_mut(item.proof_of.get(task)?)?;
    if !reaction.message.is_empty() && !proof.messages.contains(&reaction.message) {
        proof.messages.push(reaction.message.clone());
    }
    Some(())
}
