//! Keeps an item's branch where the merged state says that it is, without losing a commit.

use crate::error::Result;
use crate::git::Git;
use crate::git::refs::{self, KeepRefs};
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::ops::keep_refs;
use crate::sys::lock::Lock;

/// The commit at which the item's branch belongs, or `None` if it has no branch.
pub fn head(item: &Item) -> Option<&Oid> {
    if item.oversight.discarded {
        return None;
    }
    item.branch.as_ref().map(|tip| item.team.head(tip))
}

/// Whether the lead, in some clone, put the branch there.
pub fn is_the_leads(git: &Git, item: &Item, commit: &Oid) -> Result<bool> {
    let tips = git.refs_below(&format!("{}{}/tip-", KeepRefs::Tips.prefix(), item.id()))?;
    let gathered = keep_refs::evidence(git, item.id())?;
    Ok(tips.values().any(|tip| tip == commit)
        || gathered.values().any(|keeper| git.is_known_to_contain(keeper, commit)))
}

/// Moves this clone's branch after the item went from `old` to `new`. If the branch cannot be
/// moved, it returns a warning that says why.
pub fn follow(git: &Git, _lock: &Lock, old: Option<&Item>, new: &Item) -> Result<Option<String>> {
    let name = new.branch_name();
    let full_name = refs::branch(&name);
    let found = git.resolve(&full_name)?;
    let was = old.and_then(head);
    // If all the item's work was set aside, the state has no branch any more. The branch then goes
    // back to the base, where it is in no run's way.
    let Some(tip) = head(new).or(was.and(Some(&new.tip))) else { return Ok(None) };
    let is_landing = new
        .pending_landing
        .as_ref()
        .is_some_and(|intent| found.as_ref() == Some(&intent.evidence.commit));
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
        // A person's commits on top of the tip wait there for the next run.
        if was == Some(tip)
            && git.is_known_to_contain(found, tip)
            && !is_the_leads(git, new, found)?
        {
            return stays("it has commits on top, which the next run tests".into());
        }
        if was != Some(found)
            && !git.is_known_to_contain(tip, found)
            && !is_the_leads(git, new, found)?
        {
            return stays("it holds commits that the lead did not make".into());
        }
        if let Some(checkout) = git.checkout_of(&name)? {
            return stays(format!(
                "it is checked out in {}; switch away there, and sync again",
                checkout.display()
            ));
        }
    }
    match git.swap_ref(&full_name, found.as_ref(), tip, "exec-lead: sync") {
        Ok(()) => Ok(None),
        Err(fault) => stays(fault.message),
    }
}

/// Saves what someone else put on the remote's branch, before that is moved from `found` to `tip`.
/// Returns the ref that keeps it, or `None` if nothing would be lost.
pub fn rescue(git: &Git, item: &Item, found: &Oid, tip: &Oid) -> Result<Option<String>> {
    if git.is_known_to_contain(tip, found) || is_the_leads(git, item, found)? {
        return Ok(None);
    }
    git.keep(KeepRefs::Tips, item.id(), "stray", found).map(Some)
}
