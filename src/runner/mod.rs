//! Everything that runs configured commands: members, suites, and the loop that starts them.

mod agent;
mod attempt;
mod bench;
pub mod brief;
pub mod clean;
pub mod cluster;
mod conclusion;
mod copies;
pub mod deliver;
pub mod demo;
mod denied;
mod dispatcher;
pub mod doctor;
mod exec;
pub mod hand;
mod judge;
pub mod lease;
mod member;
mod notify;
mod pool;
mod prerequisites;
mod queue;
mod repair;
pub mod rollback;
mod session;
mod setup;
mod sitting;
mod train;
mod trial;
mod verdict;
pub mod verify;
mod vigil;
mod watch;
mod work;

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::event::Fact;
use crate::model::id::ItemId;
use crate::model::item::{Item, Status};
use crate::model::oversight::Act;
use crate::ops::{Listener, landing};
use crate::rules::standing;
use crate::store::{head, local};
use crate::sys::clock;
use crate::sys::descendants;
use crate::sys::lock::Lock;
use crate::sys::stop::Stop;
use session::Session;

#[derive(Clone, Copy)]
pub enum Reach {
    /// Members too, with at most this many proofs in flight, or as many as the policy says.
    Everything { jobs: Option<usize>, fail_fast: bool },
    /// Only the queue, which starts no member.
    Queue,
}

/// Takes the item as far as it can go, from the phase that it has reached. Ctrl-C is no error:
/// the state that comes back says how far it got.
pub fn run(
    git: &Git,
    id: &ItemId,
    reach: Reach,
    _running: &Lock,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Arc<Item>> {
    clock::steady();
    let go =
        |listener: &dyn Listener| git.outlasting_gc(|| advance(git, id, reach, listener, stop));
    match reach {
        Reach::Everything { .. } => lease::holding(git, id, listener, stop, go),
        Reach::Queue => go(listener),
    }
}

fn advance(
    git: &Git,
    id: &ItemId,
    reach: Reach,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Arc<Item>> {
    let session = Session::open(git, id, listener)?;
    descendants::end(&session.bench.owner, None);
    git.break_stale_locks();
    let _guard = head::guard(git)?;
    // After a run that was killed, the clock starts anew, or the time since would be charged.
    session.record(|item| Ok(item.running.map(|_| Fact::RunStarted).into_iter().collect()))?;
    session.with_journal(|journal| landing::finish(git, journal))?;
    conclusion::recover(&session)?;
    if let Reach::Everything { .. } = reach {
        let is_resting = |item: &Item| item.oversight.paused;
        session.record(|item| {
            Ok(is_resting(item).then(|| Act::Resumed.into()).into_iter().collect())
        })?;
        watch::Watch::default().look(&session)?;
    }
    session.with_journal(|journal| landing::reclaim(git, journal))?;

    let outcome =
        if standing::has_work(&*session.item()?) { work(&session, reach, stop) } else { Ok(()) };
    let outcome = outcome.or_else(Error::unless_interrupted).and_then(|()| match reach {
        Reach::Everything { .. } => conclusion::recall(&session),
        Reach::Queue => Ok(()),
    });
    let ended =
        session.record(|item| Ok(item.running.map(|_| Fact::RunEnded).into_iter().collect()));
    outcome?;
    ended?;
    if standing::status(&*session.item()?) == Status::Complete {
        clear(&session)?;
    }
    session.item()
}

fn work(session: &Session, reach: Reach, stop: &Stop) -> Result<()> {
    landing::ensure_movable(session.git, &*session.item()?)?;
    if matches!(reach, Reach::Everything { .. })
        && !demo::is_demo(session.git)
        && let Some(warning) = exec::exposure(&session.bench.config, session.git)
    {
        session.listener.note(&format!("warning: {warning}"));
    }
    let evidence = prerequisites::of_item(session, reach, stop)?;
    session.record(|_| Ok(vec![Fact::RunStarted, Fact::Measured(evidence)]))?;
    queue::anchor(session)?;
    dispatcher::run(session, reach, stop)?;
    queue::anchor(session)?;
    session.with_journal(|journal| landing::reclaim(session.git, journal)).map(drop)
}

/// Takes a finished item off the list of items.
pub fn archive(git: &Git, id: &ItemId, listener: &dyn Listener) -> Result<()> {
    let session = Session::open(git, id, listener)?.without_commands();
    let _running = local::take_run_lock(git, id)?;
    let item = session.item()?;
    let status = standing::status_at_rest(&item);
    if !matches!(status, Status::Complete | Status::Stopped | Status::Rejected) {
        return Err(Error::refused(format!(
            "{id} is {status}, and only a finished item is archived"
        ))
        .hint(format!("to give it up: git exec-lead decide {id} stop --by WHO --reason TEXT")));
    }
    item.open_attempts().try_for_each(|open| conclusion::interrupt(&session, &open.start))?;
    session.record(|item| {
        Ok((!item.oversight.archived).then(|| Act::Archived.into()).into_iter().collect())
    })?;
    clear(&session)
}

fn clear(session: &Session) -> Result<()> {
    hand::clear(session)?;
    session.bench.clear()
}
