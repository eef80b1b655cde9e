//! `discard`: throws an item away, here and on the chosen remote. One local ref keeps its commits.

use std::path::PathBuf;

use serde::Serialize;

use crate::engine::attempt::finish;
use crate::engine::commands::clean;
use crate::engine::exec::{Executor, pool};
use crate::engine::session::Session;
use crate::error::{Error, Result};
use crate::git::remote::Refs;
use crate::git::{Git, refs};
use crate::model::event::Fact;
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::model::team::Holder;
use crate::ops::discarded::PersonsBranch;
use crate::ops::team::{Sharing, owner, sync};
use crate::ops::{Listener, discarded};
use crate::rules::team;
use crate::store::{Journal, local, state_ref};

/// What goes with an item.
#[derive(Serialize)]
pub struct Losses {
    /// This clone's refs, by their full names.
    pub refs: Refs,
    pub worktrees: Vec<PathBuf>,
    /// The chosen remote, if there is one.
    pub remote: Option<String>,
    pub remote_refs: Refs,
    /// The ref that keeps all their commits.
    pub way_back: String,
}

/// What [`run`] would remove. It refuses an item that is another clone's, or of which nothing is
/// left to throw away.
pub fn losses(git: &Git, id: &ItemId) -> Result<Losses> {
    let journal = Journal::open(git, id)?;
    let item = journal.discarded().cloned().map_or_else(|| journal.ensure_ours(), Ok)?;
    let sharing = Sharing::of(git)?;
    let remote = sharing.remote();
    let mut remote_refs = remote.map(|it| it.as_last_fetched(git)).transpose()?.unwrap_or_default();
    remote_refs.retain(|name, _| discarded::is_ref_of(&item, name));
    let executor = Executor::for_item(git, &item);
    let worktrees = pool::all_in(git, &executor.folder).into_iter();
    let losses = Losses {
        refs: discarded::refs_of(git, &item)?,
        worktrees: worktrees.map(|(pool, number)| pool.worktree(&executor, number).path).collect(),
        remote: remote.map(ToString::to_string),
        remote_refs,
        way_back: refs::discarded(id),
    };
    if losses.refs.is_empty() && losses.worktrees.is_empty() && losses.remote_refs.is_empty() {
        journal.item()?;
    }
    Ok(losses)
}

/// Throws the item away, or removes what is left of one that was thrown away already.
pub fn run(git: &Git, id: &ItemId, reason: &str, listener: &dyn Listener) -> Result<()> {
    let item = discarded::any_item(git, id)?;
    if let Some(checkout) = git.checkout_of(&item.branch_name())? {
        let message = format!("{} is checked out in {}", item.branch_name(), checkout.display());
        return Err(Error::refused(message).hint("switch to another branch there, and try again"));
    }
    // Ending an attempt and cleaning both put the files of a worktree on a ref, before it goes.
    let running = local::take_run_lock(git, id)?;
    if !item.oversight.discarded {
        for claim in item.open_attempts().filter(|open| open.start.claim.is_some()) {
            finish::interrupt(&Session::open(git, id, listener)?.without_commands(), &claim.start)?;
        }
    }
    drop(running);
    clean::run(git, Some(id), clean::Options { dry_run: false, logs: false }, listener)?;

    let _running = local::take_run_lock(git, id)?;
    let sharing = Sharing::of(git)?;
    if !item.oversight.discarded {
        record(git, &sharing, id, reason)?;
    }
    let mut theirs = Refs::new();
    if let Some(remote) = sharing.remote() {
        theirs = remote.as_last_fetched(git)?;
    } else {
        for tip in git.fetched_tips(&item.branch_name())? {
            theirs.insert(refs::branch(&item.branch_name()), tip);
        }
    }
    discarded::put_away(git, &state_ref::lock(git)?, &item, &theirs, PersonsBranch::Goes)?;
    for name in discarded::refs_of(git, &item)?.keys() {
        listener
            .note(&format!("warning: {name} stays, because it is checked out or being rebased"));
    }
    if let Some(remote) = sharing.remote()
        && let Some(warning) = sync::delete_needless_refs(git, remote, Some(&item))?
    {
        listener.note(&format!("warning: {warning}"));
    }
    if matches!(sharing, Sharing::Offline) {
        listener.note("offline: `git exec-lead sync` removes the item from the remote; run it before you use the name again");
    }
    Ok(())
}

fn record(git: &Git, sharing: &Sharing, id: &ItemId, reason: &str) -> Result<()> {
    let fact = Fact::Discarded { reason: reason.to_owned() };
    if sharing.remote().is_none() {
        return Journal::open(git, id)?.record(|_| Ok(vec![fact])).map(drop);
    }
    // A new epoch makes this win over work that another clone has not pushed.
    let decide =
        |item: &Item| Ok([team::pass(item, Holder::Nobody, None), vec![fact.clone()]].concat());
    owner::change(git, sharing, id, &decide).map(drop)
}
