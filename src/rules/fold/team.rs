//! Folds the facts about clones that share an item.

use super::challenge;
use crate::model::item::Item;
use crate::model::proof::{Proof, ProofState, Slot};
use crate::model::role::Role;
use crate::model::team::TeamFact;

pub fn apply(item: &mut Item, fact: &TeamFact) {
    match fact {
        TeamFact::Held(hold) => {
            item.team.holds.push(hold.clone());
            item.running = None;
        }
        TeamFact::Reported(report) => item.team.reports.push(report.clone()),
        TeamFact::LeftBehind(left) => {
            if let Some(proof) = item.proofs.get_mut(&left.proof) {
                forget_missing_commits(proof, left.redo);
            }
        }
        TeamFact::SetAside(lost) => item.team.set_aside.push(lost.clone()),
    }
}

/// Takes the commits that stayed in another clone out of `proof`, and gives the work to the role
/// `redo` again. The loss is nobody's fault, so it does not count as a failed attempt.
fn forget_missing_commits(proof: &mut Proof, redo: Option<Role>) {
    proof.resume_from = None;
    let Some(role) = redo else { return };
    challenge::abandon(proof);
    proof.state = ProofState::waiting_for(role);
    proof.slot = Slot::GivenUp;
    proof.files.remove(&Role::Implement);
    if proof.state == ProofState::first_for(proof.kind) {
        proof.chain = None;
        proof.red = None;
        proof.setback = None;
        proof.ahead = false;
        proof.files.clear();
    } else if let Some(chain) = &mut proof.chain {
        chain.code = None;
    }
}
