//! Puts the refs of an item that was thrown away under one local ref, and takes them out again.
//!
//! That ref's commit has their commits as its parents, and lists the refs in its message.

use std::collections::BTreeSet;

use super::keep_refs;
use crate::error::{Error, Result};
use crate::git::remote::Refs;
use crate::git::{Git, refs};
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;
use crate::store::{Journal, local, state_ref};
use crate::sys::lock::Lock;

/// This clone's refs of the item: its branch, those of its claims, and those that keep its commits.
pub fn refs_of(git: &Git, item: &Item) -> Result<Refs> {
    let mut found = keep_refs::of(git, item.id())?;
    found.extend(git.refs_below(&refs::branch(&format!("exec-lead-task/{}/", item.id())))?);
    // A branch of that name which the lead never made is somebody else's.
    if item.branch.is_some() {
        let name = refs::branch(&item.branch_name());
        found.extend(git.resolve(&name)?.map(|tip| (name, tip)));
    }
    Ok(found)
}

/// Whether `name`, a ref on a remote, belongs to `item`.
pub fn is_ref_of(item: &Item, name: &str) -> bool {
    refs::KeepRefs::item_of(name).as_ref() == Some(item.id())
        || name == refs::lease(item.id())
        || (item.branch.is_some() && name == refs::branch(&item.branch_name()))
}

/// Deletes the item's refs, except a branch that is checked out. Their commits stay on the way
/// back, together with those of the refs `theirs` that a remote has of the item.
pub fn put_away(git: &Git, _lock: &Lock, item: &Item, theirs: &Refs) -> Result<()> {
    let id = item.id();
    let mut own = refs_of(git, item)?;
    let mut commits: BTreeSet<Oid> = own.values().cloned().collect();
    let theirs = theirs.iter().filter(|(name, _)| is_ref_of(item, name));
    commits.extend(theirs.map(|(_, commit)| commit.clone()));
    let way_back = refs::discarded(id);
    let before = git.resolve(&way_back)?;
    commits.extend(before.clone());

    let list: String = own.iter().map(|(name, commit)| format!("{commit} {name}\n")).collect();
    git.make_durable()?;
    let keeper = git.keeper(&commits, &format!("Keep {id}, which was thrown away\n\n{list}"))?;
    git.swap_ref(&way_back, before.as_ref(), &keeper, "discard")?;
    own.retain(|name, _| match name.strip_prefix(&refs::branch("")) {
        Some(branch) => matches!(git.checkout_of(branch), Ok(None)),
        None => true,
    });
    git.delete_refs(&own)
}

/// Brings the item back with its refs, as they were in this clone when it was thrown away.
pub fn restore(git: &Git, id: &ItemId) -> Result<()> {
    let mut journal = Journal::open(git, id)?;
    let way_back = refs::discarded(id);
    let keeper = git.resolve(&way_back)?;
    let Some(item) = journal.discarded().cloned() else {
        journal.item()?;
        let refusal =
            Error::refused(format!("the item that is called {id} now was not thrown away"));
        return Err(match keeper {
            Some(_) => {
                refusal.hint(format!("for the commits of the earlier one: git show {way_back}"))
            }
            None => refusal,
        });
    };
    let (Some(keeper), true) = (keeper, git.has_commit(&item.tip)) else {
        return Err(Error::refused(format!("this clone does not have the commits of {id}"))
            .hint("bring it back in the clone that threw it away"));
    };
    let _running = local::take_run_lock(git, id)?;
    let message = git.message_of(&keeper)?;
    let mut missing = Vec::new();
    for (commit, name) in message.lines().filter_map(|line| line.split_once(' ')) {
        if let Ok(commit) = commit.parse::<Oid>()
            && git.resolve(name)?.is_none()
        {
            missing.push((name.to_owned(), commit));
        }
    }
    git.create_refs(missing.into_iter())?;
    journal.restore()?;
    // The way back may also keep what only a remote had, and earlier items of this name.
    let _lock = state_ref::lock(git)?;
    keep_refs::keep_locally(git, id, BTreeSet::from([keeper.clone()]))?;
    git.delete_refs(&Refs::from([(way_back, keeper)]))
}
