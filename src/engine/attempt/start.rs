//! Starts an attempt: chooses its commits and its member, prepares its worktree, records the start
//! and writes the brief.

use super::agent_session;
use super::brief::Brief;
use crate::engine::exec::pool::{self, Lease, Pool};
use crate::engine::exec::setup;
use crate::engine::queue::{Queue, replay};
use crate::engine::session::Session;
use crate::error::Result;
use crate::git::worktree::Worktree;
use crate::model::attempt::Start;
use crate::model::event::Fact;
use crate::model::id::{Oid, ProofId};
use crate::model::item::Item;
use crate::model::proof::{Chain, Proof, Slot};
use crate::model::role::Role;
use crate::model::run_time::Occupation;
use crate::rules::oversight::breaker;
use crate::rules::schedule::blockers::Blockers;
use crate::rules::schedule::{self, member_choice};
use crate::store::local;
use crate::sys::stop::Stop;
use crate::sys::{clock, files, text};

/// Starts the attempt of a configured member. Returns `None` if it is no longer due.
pub(super) fn for_member<'a>(
    session: &'a Session,
    queue: &Queue,
    id: Option<&ProofId>,
    role: Role,
    stop: &Stop,
) -> Result<Option<(Start, Lease<'a>)>> {
    let executor = &*session.executor;
    let item = session.item()?;
    let proof = id.and_then(|id| item.proofs.get(id));
    let batch = schedule::queue::batch(&item, &Blockers::of(&item));
    let ahead =
        proof.map_or(Vec::new(), |proof| schedule::queue::proofs_to_build_on(&item, &batch, proof));
    if !schedule::may_start_on(&item, id, role, &ahead) {
        return Ok(None);
    }
    let Some(chosen) = member_choice::choose(&item, proof, role) else { return Ok(None) };
    let Some(tip) = queue.tip_with(session, &item, &ahead)? else { return Ok(None) };
    let Some(on) = starting_commits(session, proof, &tip)? else { return Ok(None) };

    let of_members = item.open_attempts().filter(|open| open.start.claim.is_none());
    let attempt = item.next_attempt(proof.map(Proof::first_task), role);
    let mut reserved = agent_session::worktrees_to_avoid(&item, &attempt);
    // These may hold work that is not saved yet.
    reserved.extend(of_members.map(|open| open.start.worktree));
    let lease = Lease::take(executor, Pool::Members, &reserved)?;
    let start = Start {
        id: attempt,
        proof: id.cloned(),
        on,
        ahead,
        member: chosen.name.to_owned(),
        claim: None,
        slot: lease.slot,
        worktree: lease.number,
    };
    // Setup may take minutes, and a thread that held the item so long would keep an old copy of it alive.
    let proof = proof.cloned();
    let has_project = has_project(&item);
    drop(item);

    // If the member runs on a node, only the formatter could need `setup` here.
    if session.cluster_for_attempts().is_some() && executor.config.commit.format.is_none() {
        lease.worktree.reset(start.on.head(), &[])?;
    } else {
        let prepare = || setup::prepare_for_member(&lease, start.on.head(), has_project, stop);
        executor.timesheet.count(Occupation::Setup, prepare)?;
    }
    pool::assign(&lease.worktree, &start)?;
    let has_earlier_files =
        restore_earlier_files(session, &lease.worktree, proof.as_ref(), &start)?;
    if stop.is_set() || !record(session, proof.as_ref(), &start)? {
        return Ok(None);
    }
    write_brief(session, &start, has_earlier_files)?;
    Ok(Some((start, lease)))
}

/// False until a bootstrap task has created the project, which shows in a suite that gives no report.
pub(super) fn has_project(item: &Item) -> bool {
    item.evidence.as_ref().is_none_or(|evidence| evidence.fault.is_none())
}

/// The commits that the member finds checked out. A first attempt starts on `tip`. A later one
/// starts on the proof's own commits, which are moved to `tip` if their parent is out of date.
///
/// Returns `None` if they are in conflict with `tip`. The proof has then been sent back.
pub fn starting_commits(
    session: &Session,
    proof: Option<&Proof>,
    tip: &Oid,
) -> Result<Option<Chain>> {
    let Some((proof, chain)) = proof.and_then(|proof| Some((proof, proof.chain.as_ref()?))) else {
        return Ok(Some(Chain::on(tip.clone())));
    };
    let must_move = proof.slot == Slot::GivenUp
        || (proof.ahead && !session.git.is_known_to_contain(tip, &chain.tip));
    let onto = if must_move { tip } else { &chain.tip };
    match replay::chain_onto(session.git, Some(chain), onto)? {
        Ok(moved) => {
            if moved != *chain
                && let Some(tests) = &moved.tests
            {
                replay::keep(session, proof, tests)?;
            }
            Ok(Some(moved))
        }
        Err(conflict) => {
            replay::send_back(session, proof, conflict.role, conflict.setback)?;
            Ok(None)
        }
    }
}

/// Puts the files of the proof's last attempt into the worktree, so that this one goes on from
/// them. Returns false if there are none, or if they no longer apply.
pub fn restore_earlier_files(
    session: &Session,
    worktree: &Worktree,
    proof: Option<&Proof>,
    start: &Start,
) -> Result<bool> {
    let Some(earlier) = proof.and_then(|proof| proof.resume_from.as_ref()) else {
        return Ok(false);
    };
    let Ok(tree) = session.git.replayed_tree(earlier, start.on.head())? else { return Ok(false) };
    worktree.check_out(&tree)?;
    Ok(true)
}

/// Records the start of the attempt, and returns whether it did. It does not if the proof has
/// changed since it was read as `seen`. If the appetite is spent, it trips the breaker instead.
pub fn record(session: &Session, seen: Option<&Proof>, start: &Start) -> Result<bool> {
    let mut has_started = false;
    let mut decide = |item: &Item| {
        if !is_still_due(item, start) {
            return Ok(Vec::new());
        }
        if let Some(trip) = breaker::trip_if_spent(item, clock::now()) {
            return Ok(vec![trip]);
        }
        has_started = true;
        Ok(vec![Fact::AttemptStarted(start.clone())])
    };
    match seen {
        Some(seen) => session.record_if_unchanged(seen, |item, _| decide(item))?,
        None => session.record(decide)?,
    }
    Ok(has_started)
}

fn is_still_due(item: &Item, start: &Start) -> bool {
    let has_next_number = item.next_attempt(start.id.task.as_ref(), start.id.role) == start.id;
    // A claim's worktree is numbered by the claim's position among the item's attempts.
    let has_own_worktree = start.claim.is_none() || start.worktree as usize == item.attempts.len();
    has_next_number
        && has_own_worktree
        && !member_choice::member_of(item, start).is_some_and(|it| member_choice::is_out(item, it))
        && schedule::may_start_on(item, start.proof.as_ref(), start.id.role, &start.ahead)
}

/// Empties the attempt's folder, and writes `brief.md` there.
pub fn write_brief(session: &Session, start: &Start, has_earlier_files: bool) -> Result<()> {
    let item = session.item()?;
    let folder = local::attempt_dir(session.git, item.id(), &start.id);
    files::remove(&folder)?;
    let brief = Brief::of(session.git, &item, start, has_earlier_files).fill(None)?;
    text::write(&folder.join("brief.md"), brief)
}
