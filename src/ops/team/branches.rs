//! Keeps an item's branch where the merged state says that it is, and loses no commit on the way.

use crate::error::Result;
use crate::git::Git;
use crate::git::refs::{self, Shelf};
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::sys::lock::Lock;

/// Where the item's branch belongs, if it has one.
pub fn head(item: &Item) -> Option<&Oid> {
    item.branch.as_ref().map(|tip| item.team.head(tip))
}

/// Whether the lead, in some clone, put the branch there.
fn is_the_leads(git: &Git, item: &Item, commit: &Oid) -> Result<bool> {
    let tips = git.refs_below(&format!("{}{}/tip-", Shelf::Tips.prefix(), item.id()))?;
    Ok(tips.values().any(|tip| tip == commit))
}

/// Moves this clone's branch after its state went from `old` to `new`, or says why it stays.
pub fn follow(git: &Git, _lock: &Lock, old: Option<&Item>, new: &Item) -> Result<Option<String>> {
    let (name, full_name) = (new.branch_name(), refs::branch(&new.branch_name()));
    let (found, was) = (git.resolve(&full_name)?, old.and_then(head));
    // A branch whose work was all set aside goes back to the base, where a run expects none.
    let Some(tip) = head(new).or(was.and(Some(&new.tip))) else { return Ok(None) };
    let is_landing =
        new.intent.as_ref().is_some_and(|intent| found.as_ref() == Some(&intent.evidence.commit));
    let was_deleted = found.is_none() && was == Some(tip);
    if found.as_ref() == Some(tip) || is_landing || was_deleted {
        return Ok(None);
    }
    let stays = |why: String| {
        Ok(Some(format!("{name} is not at {}, where the state has it: {why}", tip.short())))
    };
    if !git.has_commit(tip) {
        return stays(
            "that commit was not pushed; run `git exec-lead sync` in the clone that made it".into(),
        );
    }
    if let Some(found) = &found {
        if was != Some(found) && !git.descends(tip, found) && !is_the_leads(git, new, found)? {
            return stays("it holds commits that the lead did not make".into());
        }
        if let Some(checkout) = git.checkout_of(&name)? {
            return stays(format!(
                "it is checked out in {}; switch away there, and sync again",
                checkout.display()
            ));
        }
    }
    git.swap(&full_name, found.as_ref(), tip, "exec-lead: sync")
        .map(|()| None)
        .or_else(|fault| stays(fault.message))
}

/// Before the remote's branch goes from `found` to `tip`, shelves what someone else put on it.
/// Returns the ref that keeps it.
pub fn rescue(git: &Git, item: &Item, found: &Oid, tip: &Oid) -> Result<Option<String>> {
    if git.descends(tip, found) || is_the_leads(git, item, found)? {
        return Ok(None);
    }
    git.keep(Shelf::Tips, item.id(), "stray", found).map(Some)
}
