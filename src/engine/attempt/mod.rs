//! One attempt: a member works on a task in a worktree, and the lead records what came of it.
//!
//! [`run`] goes through it from top to bottom: `start` prepares the worktree and the `brief`,
//! the member works, and `finish` commits its files and records the outcome.

mod agent_session;
mod audit;
pub mod brief;
mod challenge;
mod commit;
pub(super) mod finish;
mod formatter;
pub(super) mod start;

use super::exec::pool::{self, Lease, Pool};
use super::member::{self, Assignment, Launch, Launched, providers, work};
use super::queue::Queue;
use super::session::Session;
use crate::error::{Error, Result};
use crate::model::attempt::Start;
use crate::model::id::ProofId;
use crate::model::role::Role;
use crate::model::run_time::Occupation;
use crate::rules::schedule::member_choice;
use crate::store::local;
use crate::sys::stop::Stop;
use crate::sys::{clock, disk};
use finish::Outcome;

/// Runs one attempt of `role` at a proof. With no proof, it is the review of the whole branch.
pub(super) fn run(
    session: &Session,
    queue: &Queue,
    proof: Option<&ProofId>,
    role: Role,
    stop: &Stop,
) -> Result<()> {
    if let Some(start) = on_a_node(session, proof)? {
        return rejoin(session, &start, stop);
    }
    match start::for_member(session, queue, proof, role, stop)? {
        Some((start, lease)) => work_and_finish(session, &start, &lease, stop),
        None => Ok(()),
    }
}

fn work_and_finish(session: &Session, start: &Start, lease: &Lease, stop: &Stop) -> Result<()> {
    let executor = &*session.executor;
    let launch = Launch {
        executor,
        listener: session.listener,
        assignment: &assignment(session, start)?,
        lease,
        folder: &local::attempt_dir(session.git, &executor.item, &start.id),
    };
    let started = clock::wall();
    let work = || match session.cluster_for_attempts() {
        Some(cluster) => cluster.attempt(&launch, start.on.head(), stop),
        None => member::run(&launch, stop),
    };
    let Launched { finished, usage } = executor.timesheet.count(Occupation::Members, work);
    if let Ok(finished) = &finished {
        providers::learn(&launch, started, finished.provider_fault.as_ref());
    }
    // A member that failed on a full disk is not to blame.
    let finished = finished.and_then(|ended| disk::ensure_room(&executor.folder).map(|()| ended));
    // If a job's outcome could not be fetched, the attempt stays open, and the next run fetches it.
    if !session.is_on_a_node(start) {
        // An attempt that its provider has cut short counts as interrupted.
        let by_itself = finished.as_ref().ok().filter(|it| it.provider_fault.is_none());
        let outcome = Outcome { finished: by_itself, usage, result: None };
        finish::record(session, start, &outcome, stop)?;
        audit::report_moved_state(session, &start.id)?;
    }
    finished?;
    Ok(())
}

fn assignment(session: &Session, start: &Start) -> Result<Assignment> {
    let item = session.item()?;
    let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
    // A node has none of this machine's sessions.
    let mut earlier = None;
    if session.cluster_for_attempts().is_none() {
        earlier = agent_session::to_resume(session.git, &item, start);
    }
    Ok(Assignment {
        id: start.id.clone(),
        member: member_choice::member_of(&item, start).cloned().unwrap_or_default(),
        tasks: proof.map(|proof| proof.tasks.clone()).unwrap_or_default(),
        session: earlier,
        named_files: work::named_files(&item, proof),
        has_project: start::has_project(&item),
    })
}

/// The open attempt at `proof`, if a job on another machine has it. Such a job outlives the run that sent it.
fn on_a_node(session: &Session, proof: Option<&ProofId>) -> Result<Option<Start>> {
    let item = session.item()?;
    let mut starts = item.open_attempts().map(|open| &open.start);
    Ok(starts.find(|start| start.proof.as_ref() == proof && session.is_on_a_node(start)).cloned())
}

/// Waits for an attempt that an earlier run sent to a node. If `stop` is set, its job is cancelled.
fn rejoin(session: &Session, start: &Start, stop: &Stop) -> Result<()> {
    let lower_numbers = Vec::from_iter(0..start.worktree);
    let lease = Lease::take(&session.executor, Pool::Members, &lower_numbers)?;
    if !lease.worktree.exists() || pool::holds_other_work(&lease.worktree, start) {
        lease.worktree.reset(start.on.head(), &[])?;
        pool::assign(&lease.worktree, start)?;
    }
    work_and_finish(session, start, &lease, stop)
}

/// Ends the attempts of a lead that was killed, and saves their files for the next attempts to
/// start from. Claims, and attempts on other machines, go on.
pub(super) fn recover_abandoned(session: &Session) -> Result<()> {
    let item = session.item()?;
    if let Some(cluster) = &session.cluster {
        cluster.cancel_stray_jobs(|id| item.open_attempts().any(|open| open.start.id == *id))?;
    }
    for start in item.open_attempts().map(|open| &open.start) {
        if start.claim.is_none() && !session.is_on_a_node(start) {
            finish::interrupt(session, start)?;
        }
    }
    Ok(())
}

/// At the end of a run, cancels the attempts that are still on other machines, and saves their files.
pub(super) fn recall_from_nodes(session: &Session) -> Result<()> {
    let stopped = Stop::default();
    stopped.stop();
    for open in session.item()?.open_attempts() {
        if session.is_on_a_node(&open.start) {
            rejoin(session, &open.start, &stopped).or_else(Error::unless_interrupted)?;
        }
    }
    Ok(())
}
