//! `run`: takes an item as far as it can go.
//!
//! It first finishes what a killed run left half done, then checks the `prerequisites`, and then
//! lets the `dispatcher` start steps until none is left. Several items can run at once, each on a
//! thread of its own: they share the `slots`, and `waits` has an item wait for one, or for a provider.

mod dispatcher;
mod health;
pub(super) mod prerequisites;
mod remote;
mod revisions;
pub mod slots;
mod waits;
mod warnings;

use std::sync::Arc;

use super::exec::unconfined;
use super::session::Session;
use super::{attempt, cleanup, queue};
use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::config::Config;
use crate::model::event::Fact;
use crate::model::id::ItemId;
use crate::model::item::{Item, Status};
use crate::model::oversight::Act;
use crate::model::proof::Proof;
use crate::model::run_time::Occupation;
use crate::ops::{Listener, landing, persons_commits};
use crate::rules::oversight::status;
use crate::store::state_ref;
use crate::sys::lock::Lock;
use crate::sys::stop::Stop;
use crate::sys::{clock, descendants};

/// The demo's repository has a name that starts so. It lies in the temporary folder on purpose.
pub(super) const DEMO_PREFIX: &str = "exec-lead-demo-";

#[derive(Clone, Copy)]
pub enum Reach {
    /// Start members too, on at most `jobs` proofs at once, or as many as the policy says.
    Everything { jobs: Option<usize>, fail_fast: bool },
    /// Only prove and land what has been delivered, and start no member.
    Queue,
}

impl Reach {
    fn starts_members(self) -> bool {
        matches!(self, Self::Everything { .. })
    }

    /// How many proofs members may work on at once.
    fn jobs(self, config: &Config) -> usize {
        match self {
            Self::Everything { jobs, .. } => jobs.unwrap_or(config.run.max_parallel.get() as usize),
            Self::Queue => 0,
        }
    }
}

/// Goes on from wherever the item stands, and returns its state at the end. Ctrl-C is no error.
/// The caller must hold the item's run lock.
pub fn run(
    git: &Git,
    id: &ItemId,
    reach: Reach,
    running: &Lock,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Arc<Item>> {
    clock::steady();
    if !reach.starts_members() {
        return git.retry_after_gc(|| resume(git, id, reach, listener, stop));
    }
    remote::as_holder(git, id, listener, stop, |listener| {
        loop {
            revisions::take_in(git, id, running, listener)?;
            let item = git.retry_after_gc(|| resume(git, id, reach, listener, stop))?;
            let has_news =
                revisions::is_due(git, &item)? || !persons_commits::news(git, &item)?.is_empty();
            if stop.is_set() || item.oversight.paused || !has_news {
                return Ok(item);
            }
        }
    })
}

fn resume(
    git: &Git,
    id: &ItemId,
    reach: Reach,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Arc<Item>> {
    let session = Session::open(git, id, listener)?;
    session.executor.timesheet.start(reach.jobs(&session.executor.config));
    descendants::end(&session.executor.owner, None);
    git.break_stale_locks();
    let _guard = state_ref::protect(git)?;
    // After a run that was killed, the clock starts again. Otherwise the time since would be charged.
    session.record_if(|item| item.running.is_some(), Fact::RunStarted)?;
    session.with_journal(|journal| persons_commits::take_in(git, journal))?;
    session.with_journal(|journal| landing::finish(git, journal))?;
    attempt::recover_abandoned(&session)?;
    if reach.starts_members() {
        let resumes = |item: &Item| item.oversight.paused && !item.oversight.is_stopped();
        session.record_if(resumes, Act::Resumed.into())?;
        health::Monitor::default().check(&session)?;
    }
    session.with_journal(|journal| landing::restore_branch(git, journal))?;

    let mut outcome = Ok(());
    if status::has_work(&*session.item()?) {
        outcome = work(&session, reach, stop).or_else(Error::unless_interrupted);
    }
    if outcome.is_ok() && reach.starts_members() {
        outcome = attempt::recall_from_nodes(&session);
    }
    // The end of the run is recorded after an error too, which then is the one to report.
    let ended = session.record_if(|item| item.running.is_some(), Fact::RunEnded);
    outcome?;
    ended?;
    if status::status(&*session.item()?) == Status::Complete {
        cleanup::remove_worktrees(&session)?;
    }
    session.item()
}

fn work(session: &Session, reach: Reach, stop: &Stop) -> Result<()> {
    let git = session.git;
    let item = session.item()?;
    // People's commits land where they are, so their author may still be on the branch.
    let moves_branch = |proof: &Proof| !proof.phase().is_settled() && proof.by_person.is_none();
    if !item.is_branch_at_tip() || item.proofs.values().any(moves_branch) {
        landing::ensure_movable(git, &item)?;
    }
    drop(item);
    let is_demo =
        git.root.file_name().is_some_and(|it| it.to_string_lossy().starts_with(DEMO_PREFIX));
    if reach.starts_members()
        && !is_demo
        && let Some(warning) = unconfined::exposure(&session.executor.config, git)
    {
        session.listener.note(&format!("warning: {warning}"));
    }
    // Other items that test their bases may have all the slots.
    let wait = || slots::FOR_STARTS.wait_for_one(stop);
    let slot = session.executor.timesheet.count(Occupation::Suites, wait)?;
    let evidence = prerequisites::check(session, reach.starts_members(), stop)?;
    drop(slot);
    session.record(|_| Ok(vec![Fact::RunStarted, Fact::Measured(evidence)]))?;
    queue::place_branch(session)?;
    dispatcher::run(session, reach, stop)?;
    queue::place_branch(session)?;
    session.with_journal(|journal| landing::restore_branch(git, journal))?;
    Ok(())
}
