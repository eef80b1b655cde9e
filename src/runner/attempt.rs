//! Starts an attempt: the commits that it stands on, its worktree and its brief.

use std::path::{Path, PathBuf};

use super::conclusion::{self, Outcome};
use super::member::{Launch, Launched};
use super::pool::{Lease, Pool};
use super::session::Session;
use super::{brief, prerequisites, queue};
use crate::error::{Error, Result};
use crate::git::refs::{self, Shelf};
use crate::git::worktree::{self, Worktree};
use crate::model::attempt::Start;
use crate::model::event::Fact;
use crate::model::id::{Oid, ProofId};
use crate::model::item::Item;
use crate::model::proof::{Chain, Proof};
use crate::model::role::Role;
use crate::rules::{breaker, casting, schedule};
use crate::store::local;
use crate::sys::stop::Stop;
use crate::sys::{clock, text};

/// With no proof, it is the review of the whole branch.
pub fn run(session: &Session, id: Option<&ProofId>, role: Role, stop: &Stop) -> Result<()> {
    let (git, item) = (session.git, session.item()?);
    let proof = id.and_then(|id| item.proofs.get(id));
    let Some(cast) =
        casting::choose(&item, proof, role).filter(|_| schedule::may_start(&item, id, role))
    else {
        return Ok(());
    };
    let Some(on) = footing(session, &item, proof)? else { return Ok(()) };

    let unsaved = item.open_attempts().filter(|open| open.start.claim.is_none());
    let lease = Lease::take(
        &session.bench,
        Pool::Members,
        &unsaved.map(|open| open.start.worktree).collect::<Vec<_>>(),
    )?;
    let is_carried = furnish(session, &item, &lease, proof, on.head(), stop)?;
    let start = Start {
        id: item.next_attempt(proof.map(Proof::lead), role),
        proof: id.cloned(),
        on,
        member: cast.name.to_owned(),
        claim: None,
        slot: lease.slot,
        worktree: lease.number,
    };
    if stop.is_set() || !begin(session, proof, &start)? {
        return Ok(());
    }
    let folder = write_brief(session, &start, is_carried)?;

    let target =
        || item.package.target.as_ref().and_then(|target| git.resolve(&refs::branch(target)).ok());
    let target_before = target();
    let launch = Launch {
        session,
        item: &item,
        start: &start,
        member: cast.member,
        lease: &lease,
        folder: &folder,
    };
    let Launched { finished, usage } = launch.run(stop);
    let moved = item.package.target.as_deref().filter(|_| target() != target_before);
    conclusion::conclude(
        session,
        &start,
        &Outcome { finished: finished.as_ref().ok(), usage, moved, result: None },
        stop,
    )?;
    finished.map(drop)
}

/// Records the start, and says whether it did. It does not if the proof has moved on since it was
/// `seen`, and trips the breaker instead if the appetite is spent.
pub fn begin(session: &Session, seen: Option<&Proof>, start: &Start) -> Result<bool> {
    let mut has_begun = false;
    session.record(|now| {
        let current = start.proof.as_ref().and_then(|id| now.proofs.get(id));
        let is_as_seen = current.map(|proof| &proof.chain) == seen.map(|proof| &proof.chain)
            && now.next_attempt(start.id.task.as_ref(), start.id.role) == start.id
            // A claim's worktree is numbered by its place among the attempts.
            && (start.claim.is_none() || start.worktree as usize == now.attempts.len());
        if !is_as_seen || !schedule::may_start(now, start.proof.as_ref(), start.id.role) {
            return Ok(Vec::new());
        }
        let trip = breaker::refusal(now, clock::now());
        has_begun = trip.is_none();
        Ok(vec![trip.unwrap_or_else(|| Fact::AttemptStarted(start.clone()))])
    })?;
    Ok(has_begun)
}

/// Returns the attempt's folder, which holds nothing but the brief.
pub fn write_brief(session: &Session, start: &Start, is_carried: bool) -> Result<PathBuf> {
    let folder = local::attempt_dir(session.git, &session.bench.item, &start.id);
    worktree::remove(&folder)?;
    text::write(
        &folder.join("brief.md"),
        brief::write(&session.bench, &*session.item()?, start, is_carried)?,
    )?;
    Ok(folder)
}

/// The commits that the member starts on. `None` if the proof had to go back to its tests.
pub fn footing(session: &Session, item: &Item, proof: Option<&Proof>) -> Result<Option<Chain>> {
    let Some((proof, chain)) = proof.and_then(|proof| Some((proof, proof.chain.as_ref()?))) else {
        return Ok(Some(Chain::on(item.tip.clone())));
    };
    let tip = if proof.stale { &item.tip } else { &chain.tip };
    match queue::replayed(session.git, Some(chain), tip)? {
        Ok(moved) => {
            if let Some(tests) = moved.tests.as_ref().filter(|_| moved != *chain) {
                let label = format!("{}/replayed", proof.lead());
                session.git.keep(Shelf::Attempts, item.id(), &label, tests)?;
            }
            Ok(Some(moved))
        }
        Err((role, setback)) => queue::send_back(session, proof, role, setback).map(|()| None),
    }
}

/// Makes the worktree ready. Returns whether it holds an earlier attempt's files.
fn furnish(
    session: &Session,
    item: &Item,
    lease: &Lease,
    proof: Option<&Proof>,
    head: &Oid,
    stop: &Stop,
) -> Result<bool> {
    let log: &Path =
        &local::item_dir(session.git, item.id()).join(format!("setup-{}.log", lease.number));
    worktree::remove(log)?;
    let has_no_project = item.evidence.as_ref().is_some_and(|evidence| evidence.fault.is_some());
    if let Some(failure) = lease.prepare(head, log, stop)?.filter(|_| !has_no_project) {
        return Err(prerequisites::with_output(Error::environment(failure.summary), log));
    }
    carry_over(session, &lease.worktree, proof, head)
}

/// Lays the last attempt's files over `head`, if there are some and they still apply.
pub fn carry_over(
    session: &Session,
    worktree: &Worktree,
    proof: Option<&Proof>,
    head: &Oid,
) -> Result<bool> {
    let Some(carry) = proof.and_then(|proof| proof.carry.as_ref()) else { return Ok(false) };
    match session.git.replayed_tree(carry, head)? {
        Ok(tree) => worktree.lay(&tree).map(|()| true),
        Err(_conflict) => Ok(false),
    }
}
