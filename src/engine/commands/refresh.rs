//! `refresh`: makes the target's tip the item's new base, and tests the landed work again on it.

use crate::engine::run::{self, Reach};
use crate::error::Result;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::ops::intake::{self, Answered};
use crate::ops::team::report;
use crate::ops::{Listener, foreign_commits, persons_commits};
use crate::store::Journal;
use crate::sys::lock::Lock;
use crate::sys::stop::Stop;

/// No member starts here. A proof that no longer fits the base is sent back, and waits for the next `run`.
pub fn run(
    git: &Git,
    id: &ItemId,
    running: &Lock,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Answered> {
    let mut journal = Journal::open(git, id)?;
    if let Some(event) = persons_commits::take_in(git, &mut journal)? {
        listener.recorded(&*journal.item()?, &event);
    }
    foreign_commits::ensure_none(git, &*journal.item()?)?;
    let Answered { item, is_new } = intake::follow_target(git, id, running)?;
    let has_replays = item.proofs.values().any(|proof| proof.was_landed)
        && item.branch.as_ref() != Some(&item.tip);
    if has_replays {
        run::run(git, id, Reach::Queue, running, listener, stop)?;
    }
    report::keep_current(git, id, listener)?;
    Ok(Answered { item: Journal::open_afresh(git, id)?.item()?, is_new })
}
