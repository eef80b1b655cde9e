//! The merge queue: runs the whole suite on the waiting proofs together, and lands the tree that passed.

mod batch;
mod refusal;
pub mod replay;

use std::sync::mpsc::{self, Sender};

use parking_lot::Mutex;

use super::exec::suite_run::Extent;
use super::proof::baseline;
use super::session::Session;
use crate::error::Result;
use crate::model::evidence::Evidence;
use crate::model::id::{Oid, ProofId};
use crate::model::item::Item;
use crate::model::proof::{Chain, Landed, Landing, Phase, Proof};
use crate::model::results::Results;
use crate::model::scope::Scope;
use crate::ops::{landing, persons_commits};
use crate::rules::oversight::status;
use crate::rules::proof::{KnownTests, batch as rule};
use crate::rules::schedule::{self, blockers::Blockers};
use crate::sys::stop::{self, Stop};
use batch::{Batch, Entry};

/// What the queue remembers between its rounds. The state says which proofs wait.
#[derive(Default)]
pub struct Queue {
    entries: Mutex<Vec<Entry>>,
    /// Locked for as long as a round takes.
    round: Mutex<()>,
    /// Wakes the last round that waited for breaks.
    waiting: Mutex<Option<Sender<()>>>,
}

impl Queue {
    /// Lands the waiting proofs if they pass together. If they do not, it tries the first half, and
    /// so on down to one proof, which it sends back. The others wait for the next round.
    pub fn run_round(&self, session: &Session, stop: &Stop) -> Result<()> {
        let _round = self.round.lock();
        let Batch { item, entries, has_lost_a_proof } = self.update(session)?;
        // A proof that left the queue may let other steps start. They should not wait for a slow suite.
        if has_lost_a_proof || entries.is_empty() {
            return Ok(());
        }
        let with_proof = |entry: Entry| Some((item.proofs.get(&entry.proof)?, entry.chain));
        let mut batch: Vec<(&Proof, Chain)> = entries.into_iter().filter_map(with_proof).collect();

        // People's commits are tested apart from members' work, and land all together or not at all.
        let are_persons = batch.first().is_some_and(|(proof, _)| proof.by_person.is_some());
        let alike = batch.iter().take_while(|(it, _)| it.by_person.is_some() == are_persons);
        batch.truncate(alike.count());
        let before = baseline::on_tip(&session.results, &item, &item.tip, stop)?.results;
        while let Some((last, chain)) = batch.last() {
            let proofs: Vec<&Proof> = batch.iter().map(|(proof, _)| *proof).collect();
            let known = known_tests(&item, &proofs, &before);
            let passes = |after: &Results| rule::passes(&item, &proofs, &before, after);
            let (after, verdict) =
                session.results.expect_green(chain.head(), &known, stop, passes)?;
            match verdict {
                Ok(proven) => {
                    let cleared = self.wait_for_breaks(session, &proofs, stop)?;
                    if cleared < batch.len() {
                        batch.truncate(cleared);
                        continue;
                    }
                    let mut landed = Vec::new();
                    for ((proof, chain), proven) in batch.into_iter().zip(proven) {
                        landed.push(Landed { proof: proof.id.clone(), chain, proven });
                    }
                    return land(session, &item, landed, after.evidence);
                }
                Err(failure) if are_persons => {
                    return refusal::record_for_persons(session, &proofs, failure, after);
                }
                Err(failure) if batch.len() == 1 => {
                    let refused = refusal::Refused { proof: last, chain, failure, after };
                    return refusal::record(session, &item, refused, &before, stop);
                }
                Err(_) => batch.truncate(batch.len() / 2),
            }
        }
        Ok(())
    }

    /// Runs the whole suite on all the waiting proofs, so that a later round finds the results.
    pub fn test_ahead(&self, session: &Session, stop: &Stop) -> Result<()> {
        if let Some(last) = self.update(session)?.entries.last() {
            session.results.measure(
                last.chain.head(),
                &Scope::Whole,
                Extent::SuitesAndChecks,
                stop,
            )?;
        }
        Ok(())
    }

    /// The commit that holds the item's tip and the queued proofs `ahead`, for an attempt to build
    /// on. Returns `None`, once the queue's current round is over, if one of them is not in the batch.
    pub fn tip_with(
        &self,
        session: &Session,
        item: &Item,
        ahead: &[ProofId],
    ) -> Result<Option<Oid>> {
        if ahead.is_empty() {
            return Ok(Some(item.tip.clone()));
        }
        let Batch { item, entries, .. } = self.update(session)?;
        let is_there = |id: &ProofId| {
            entries.iter().any(|entry| entry.proof == *id)
                || item.proofs.get(id).is_some_and(|proof| proof.phase() == Phase::Landed)
        };
        if !ahead.iter().all(is_there) {
            drop(self.round.lock());
            return Ok(None);
        }
        let last = entries.iter().rfind(|entry| ahead.contains(&entry.proof));
        Ok(Some(last.map_or(&item.tip, |entry| entry.chain.head()).clone()))
    }

    /// Has a round that waits for breaks read the state again. Call it whenever that may have changed.
    pub fn wake(&self) {
        if let Some(waiting) = &*self.waiting.lock() {
            let _ = waiting.send(());
        }
    }

    /// Waits until no proof of the batch awaits its breaks. Returns how many of them, from the first on,
    /// may still land: a challenge or a defect may have taken one out of the queue.
    fn wait_for_breaks(&self, session: &Session, batch: &[&Proof], stop: &Stop) -> Result<usize> {
        if !batch.iter().any(|proof| proof.awaits_breaks()) {
            return Ok(batch.len());
        }
        let (waker, woken) = mpsc::channel();
        stop.tell_when_set(waker.clone());
        *self.waiting.lock() = Some(waker);
        loop {
            let item = session.item()?;
            let waiting = schedule::queue::batch(&item, &Blockers::of(&item));
            let now =
                |seen: &&Proof| waiting.iter().find(|it| it.id == seen.id && it.is_still(seen));
            let left: Vec<_> = batch.iter().map_while(now).collect();
            if !left.iter().any(|proof| proof.awaits_breaks()) {
                return Ok(left.len());
            }
            if stop.is_set() {
                return Err(stop::interrupted());
            }
            let _ = woken.recv();
        }
    }

    fn update(&self, session: &Session) -> Result<Batch> {
        batch::update(session, &mut self.entries.lock())
    }
}

/// The tests of the tip and of each proof's red, all of which must be found again in the batch.
fn known_tests(item: &Item, proofs: &[&Proof], on_tip: &Results) -> KnownTests {
    KnownTests::at(&item.tip, on_tip)
        .and_reds(proofs.iter().filter_map(|proof| proof.red.as_deref()))
        .and_moves(proofs.iter().flat_map(|proof| proof.moved_tests()).cloned())
        .granting(proofs.iter().flat_map(|proof| item.tasks_of(proof)))
}

fn land(session: &Session, item: &Item, proofs: Vec<Landed>, evidence: Evidence) -> Result<()> {
    session.with_journal(|journal| persons_commits::take_in(session.git, journal))?;
    let landing = Landing { old: item.branch.clone(), proofs, rollback: None, evidence };
    session.with_journal(|journal| landing::land(session.git, journal, &item.tip, landing))?;
    Ok(())
}

/// Creates the item's branch at its tip, or moves it there after a new base. A landing does that
/// too, so this is for the times when there is nothing to land.
pub fn place_branch(session: &Session) -> Result<()> {
    let item = session.item()?;
    if status::must_place_branch(&item)
        && let Some(evidence) = item.evidence.clone()
    {
        land(session, &item, Vec::new(), evidence)?;
    }
    Ok(())
}
