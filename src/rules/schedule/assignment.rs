//! Hands out attempts to members, within the free slots and without overlapping files.

use std::collections::HashSet;

use super::blockers::Blockers;
use super::dependencies::waits_for;
use super::member_choice;
use super::overlap::Footprint;
use super::readiness::is_by_hand;
use super::step::Step;
use crate::model::id::ProofId;
use crate::model::item::Item;
use crate::model::plan::TestsKind;
use crate::model::proof::{Proof, Slot};
use crate::model::role::Role;

/// Keeps track of who is at work while the attempts of one scheduling pass are handed out.
pub struct Assigner<'a> {
    pub item: &'a Item,
    pub blockers: &'a Blockers<'a>,
    /// The proofs that a running step has.
    pub busy: &'a HashSet<&'a ProofId>,
    /// The queued proofs that new work may be built on. They take no slot and keep no files.
    pub can_be_built_on: HashSet<&'a ProofId>,
    /// The member's name for each attempt that is running or has just been handed out.
    pub members_at_work: Vec<&'a str>,
    pub jobs: usize,
}

impl Assigner<'_> {
    /// First the next attempt of each proof in flight, and then new proofs in the order of their
    /// rank, for as long as slots are free.
    pub fn attempts_at_proofs(&mut self) -> Vec<Step> {
        let item = self.item;
        let in_flight: Vec<&Proof> =
            item.proofs.values().filter(|proof| self.is_in_flight(proof)).collect();
        let mut steps: Vec<Step> =
            in_flight.iter().filter_map(|proof| self.attempt_at(proof)).collect();

        // A proof keeps others from its files, but takes no slot, while it is done by hand, waits for
        // a provider or has its breaks tried. With one job, though, it lands before the next one starts.
        let is_aside = |proof: &Proof| {
            is_by_hand(item, proof)
                || self.waits_for_provider(proof)
                || (proof.awaits_breaks() && self.jobs > 1)
        };
        let slots_taken = in_flight.iter().filter(|proof| !is_aside(proof)).count();
        let mut free_slots = self.jobs.saturating_sub(slots_taken);
        if free_slots == 0
            || self.waits_for_blocked_bootstrap()
            || in_flight.iter().any(|proof| is_bootstrap(proof))
        {
            return steps;
        }

        let mut files_taken: Vec<Footprint> =
            in_flight.iter().map(|proof| Footprint::of(item, proof)).collect();
        for proof in item.proofs.values() {
            let can_begin = proof.phase().awaited_role().is_some()
                && self.is_unhindered(proof)
                && !self.is_in_flight(proof);
            if !can_begin {
                continue;
            }
            if is_bootstrap(proof) {
                // A bootstrap ranks first and runs alone, so nothing else begins while it waits.
                if files_taken.is_empty() && self.can_be_built_on.is_empty() {
                    steps.extend(self.attempt_at(proof));
                }
                break;
            }
            let footprint = Footprint::of(item, proof);
            if !files_taken.iter().any(|other| other.overlaps(&footprint))
                && let Some(step) = self.attempt_at(proof)
            {
                steps.push(step);
                files_taken.push(footprint);
                free_slots -= 1;
            }
            if free_slots == 0 {
                break;
            }
        }
        steps
    }

    pub fn attempt_at_review(&mut self) -> Option<Step> {
        self.assign(None, Role::Validate)
    }

    /// The attempt that `proof` waits for, if it waits for one and its member is free.
    fn attempt_at(&mut self, proof: &Proof) -> Option<Step> {
        if proof.is_claimed() || self.busy.contains(&proof.id) {
            return None;
        }
        self.assign(Some(proof), proof.phase().awaited_role()?)
    }

    fn assign(&mut self, proof: Option<&Proof>, role: Role) -> Option<Step> {
        let chosen = member_choice::choose(self.item, proof, role)?;
        // A member with a territory works on one task at a time.
        let is_occupied =
            !chosen.member.territory.is_empty() && self.members_at_work.contains(&chosen.name);
        let is_away = chosen.member.manual || member_choice::is_out(self.item, chosen.member);
        if self.members_at_work.len() >= self.jobs || is_away || is_occupied {
            return None;
        }
        self.members_at_work.push(chosen.name);
        let proof = proof.map(|proof| proof.id.clone());
        Some(Step::Attempt { proof, role, member: chosen.name.to_owned() })
    }

    fn waits_for_provider(&self, proof: &Proof) -> bool {
        if self.item.oversight.outages.is_empty() || self.busy.contains(&proof.id) {
            return false;
        }
        let role = proof.phase().awaited_role();
        let chosen = role.and_then(|role| member_choice::choose(self.item, Some(proof), role));
        chosen.is_some_and(|chosen| member_choice::is_out(self.item, chosen.member))
    }

    /// Whether neither a dependency nor a defect keeps `proof` waiting.
    fn is_unhindered(&self, proof: &Proof) -> bool {
        waits_for(self.item, proof).all(|need| self.can_be_built_on.contains(&need.id))
            && !self.blockers.block(proof)
    }

    fn is_in_flight(&self, proof: &Proof) -> bool {
        let has_begun = proof.is_claimed()
            || (proof.slot == Slot::Held && self.is_unhindered(proof))
            || self.busy.contains(&proof.id);
        has_begun && !self.can_be_built_on.contains(&proof.id)
    }

    /// Whether the tip has no working suite, and a defect blocks the bootstrap that would give it
    /// one. No other task could be proved then.
    fn waits_for_blocked_bootstrap(&self) -> bool {
        let has_no_suite = self.item.evidence.as_ref().is_some_and(|tip| tip.fault.is_some());
        let mut proofs = self.item.proofs.values();
        has_no_suite && proofs.any(|proof| is_bootstrap(proof) && self.blockers.block(proof))
    }
}

fn is_bootstrap(proof: &Proof) -> bool {
    proof.kind == TestsKind::Bootstrap
}
