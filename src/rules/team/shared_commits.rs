//! Decides which of an item's commits are pushed, and what a clone does about those that were not.
//!
//! Work can still be refused until it has landed, and a push cannot be taken back. So such work
//! stays in the clone that made it.

use std::collections::{HashMap, HashSet};

use crate::model::event::{Event, Fact};
use crate::model::id::{Oid, ProofId};
use crate::model::item::Item;
use crate::model::proof::{Phase, Proof, ProofState};
use crate::model::role::Role;
use crate::model::team::{LeftBehind, TeamFact};

/// The commits that `events` put on the item's branch, and those that `verify` runs again.
pub fn landed<'a>(item: &'a Item, events: &'a [Event]) -> HashSet<&'a Oid> {
    let mut commits = HashSet::new();
    for fact in events.iter().flat_map(|event| &event.facts) {
        commits.extend(match fact {
            Fact::Intake(round) if round.acknowledgment.accepted() => Some(&round.package.base),
            Fact::LandingIntended(landing) => Some(&landing.evidence.commit),
            Fact::Team(TeamFact::Reported(report)) => Some(&report.commit),
            _ => None,
        });
    }
    let is_landing = |proof: &Proof| {
        item.pending_landing
            .iter()
            .flat_map(|landing| &landing.proofs)
            .any(|it| it.proof == proof.id)
    };
    let replays = replays_of_tests(item);
    for proof in item.proofs.values() {
        if proof.phase() == Phase::Landed || proof.replay().is_some() || is_landing(proof) {
            commits.extend(evidence(proof));
            commits.extend(replays.get(&proof.id).into_iter().flatten());
        }
    }
    commits
}

/// The commits that are proved and have not landed yet. They are pushed only when the item is given
/// to another clone.
pub fn proved(item: &Item) -> HashSet<&Oid> {
    let mut commits = HashSet::new();
    // Work that was built ahead of the queue lies on commits that may have been refused since.
    for proof in item.proofs.values().filter(|proof| !proof.phase().is_settled() && !proof.ahead) {
        commits.extend(evidence(proof));
        if proof.red.is_some() {
            commits.extend(proof.chain.iter().flat_map(|chain| &chain.tests));
        }
    }
    commits
}

/// The commits on which the proof's red and green were seen.
fn evidence(proof: &Proof) -> impl Iterator<Item = &Oid> {
    let red = proof.red.iter().map(|red| &red.evidence.commit);
    red.chain(proof.green().into_iter().map(|green| &green.evidence.commit))
}

/// For each proof, the copies of its final test commit: one on each tip that an implementer started
/// from.
fn replays_of_tests(item: &Item) -> HashMap<&ProofId, Vec<&Oid>> {
    let mut replays: HashMap<_, Vec<_>> = HashMap::new();
    for start in item.attempts.iter().map(|attempt| &attempt.start) {
        let Some(proof) = &start.proof else { continue };
        // A challenge starts on the code, and may leave the test commit as it is.
        if start.id.role == Role::Test && start.on.code.is_none() {
            replays.remove(proof);
        } else if start.ahead.is_empty() {
            replays.entry(proof).or_default().extend(&start.on.tests);
        }
    }
    replays
}

/// A fact for each open proof that names commits which this clone does not have. It says which role
/// must do its work again.
pub fn left_behind(item: &Item, is_here: impl Fn(&Oid) -> bool) -> Vec<Fact> {
    let mut facts = Vec::new();
    // No member can make a person's commit again. If it is not here, it counts as taken away.
    let is_members = |proof: &&Proof| !proof.phase().is_settled() && proof.by_person.is_none();
    for proof in item.proofs.values().filter(is_members) {
        let with_code = match &proof.state {
            ProofState::ProvingRed { with_code } => with_code.as_deref(),
            _ => None,
        };
        let chains = || proof.chain.iter().chain(with_code);
        let mut tests = chains()
            .flat_map(|chain| [&chain.tip].into_iter().chain(&chain.tests))
            .chain(proof.red.iter().map(|red| &red.evidence.commit));
        let mut code = chains()
            .flat_map(|chain| &chain.code)
            .chain(proof.green().into_iter().map(|green| &green.evidence.commit));
        let redo = if !tests.all(&is_here) {
            ProofState::first_for(proof.kind).phase().role()
        } else if !code.all(&is_here) {
            Some(Role::Implement)
        } else {
            None
        };
        if redo.is_some() || !proof.resume_from.iter().all(&is_here) {
            let left = LeftBehind { proof: proof.id.clone(), redo };
            facts.push(Fact::Team(TeamFact::LeftBehind(left)));
        }
    }
    facts
}
