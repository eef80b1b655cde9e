//! Everything that runs configured commands: members, suites, and the loop that starts them.

mod attempt;
mod bench;
mod brief;
pub mod deliver;
pub mod demo;
mod dispatcher;
pub mod doctor;
mod judge;
mod member;
mod pool;
mod prerequisites;
mod queue;
mod session;
mod verdict;

use std::sync::Arc;

use crate::error::{Kind, Result};
use crate::git::Git;
use crate::model::event::Fact;
use crate::model::id::ItemId;
use crate::model::item::{Item, Status};
use crate::ops::{Listener, landing};
use crate::rules::gate;
use crate::sys::descendants;
use crate::sys::lock::Lock;
use crate::sys::stop::Stop;
use session::Session;

#[derive(Clone, Copy)]
pub enum Reach {
    /// Members too, with at most this many proofs in flight, or as many as the policy says.
    Everything { jobs: Option<usize> },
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
    let session = Session::open(git, id, listener)?;
    descendants::end(&session.bench.owner, None);
    session.with_journal(|journal| landing::finish(git, journal))?;
    attempt::recover(&session)?;
    session.with_journal(|journal| landing::reclaim(git, journal))?;

    let outcome =
        if gate::has_work(&*session.item()?) { work(&session, reach, stop) } else { Ok(()) };
    let ended =
        session.record(|item| Ok(item.running.map(|_| Fact::RunEnded).into_iter().collect()));
    outcome.or_else(|fault| if fault.kind == Kind::Interrupted { Ok(()) } else { Err(fault) })?;
    ended?;
    if gate::status(&*session.item()?) == Status::Complete {
        session.bench.clear()?;
    }
    session.item()
}

fn work(session: &Session, reach: Reach, stop: &Stop) -> Result<()> {
    landing::ensure_movable(session.git, &*session.item()?)?;
    let evidence = prerequisites::of_item(session, reach, stop)?;
    session.record(|_| Ok(vec![Fact::RunStarted, Fact::Measured(evidence)]))?;
    queue::anchor(session)?;
    dispatcher::run(session, reach, stop)?;
    queue::anchor(session)?;
    session.with_journal(|journal| landing::reclaim(session.git, journal)).map(drop)
}
