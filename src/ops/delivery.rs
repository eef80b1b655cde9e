//! Finds out whether an item has reached its target, by `land` or on a forge, and records that.

use serde::Serialize;

use super::keep_refs;
use super::locate::{self, Merge};
use crate::error::Result;
use crate::git::{Git, refs};
use crate::model::event::Fact;
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::rules::oversight::completion;
use crate::store::{self, Journal, local};

#[derive(Clone, Serialize)]
pub struct Delivery {
    /// The branch that has the work: the target, or only its copy on a remote so far.
    pub branch: String,
    /// That branch's commit that holds the work.
    pub commit: Oid,
    /// It was merged with edits, so the branch does not have quite what was tested.
    pub is_edited: bool,
    /// Later commits have undone all of it.
    pub is_reverted: bool,
}

/// The names and tips of the item's target, of the branch that it tracks, and of its copy on `origin`.
fn branches(git: &Git, item: &Item) -> Result<Vec<(String, Oid)>> {
    let Some(target) = &item.package.target else { return Ok(Vec::new()) };
    let mut copies = Vec::from_iter(git.upstream_of(target));
    copies.push(format!("origin/{target}"));
    copies.dedup();
    let mut found = Vec::new();
    found.extend(git.resolve(&refs::branch(target))?.map(|tip| (target.clone(), tip)));
    for copy in copies {
        found.extend(git.resolve(&format!("refs/remotes/{copy}"))?.map(|tip| (copy, tip)));
    }
    Ok(found)
}

/// Where a finished item's work is. `None` for an item that has work left, or that no branch has.
pub fn find(git: &Git, item: &Item) -> Result<Option<Delivery>> {
    if !completion::is_delivered(item) {
        let is_finished = item.review.verdict.is_some()
            && item.tip != item.package.base
            && completion::incomplete(item).is_empty();
        return if is_finished { search(git, item) } else { Ok(None) };
    }
    // The record is only a shortcut, since the target may have been reset or rewritten since.
    let commit = item.oversight.delivered_as.as_ref().unwrap_or(&item.tip);
    let is_edited = item.oversight.delivered_with_edits;
    let recorded =
        |branch| Delivery { branch, commit: commit.clone(), is_edited, is_reverted: false };
    let branches = branches(git, item)?;
    if branches.is_empty() {
        return Ok(item.package.target.clone().map(recorded));
    }
    match branches.into_iter().find(|(_, tip)| git.is_known_to_contain(tip, commit)) {
        Some((branch, tip)) => {
            let can_tell = !is_edited && tip != *commit && git.has_commit(&item.tip);
            let is_reverted = can_tell && locate::is_reverted(git, item, &tip)?;
            Ok(Some(Delivery { is_reverted, ..recorded(branch) }))
        }
        None => search(git, item),
    }
}

/// Looks for all the item's landed work in the history of its target.
pub fn search(git: &Git, item: &Item) -> Result<Option<Delivery>> {
    let mut branches = branches(git, item)?;
    branches.dedup_by(|one, other| one.1 == other.1);
    for (branch, tip) in branches {
        if let Some(Merge { commit, is_edited }) = locate::merge_in(git, item, &tip)? {
            let is_reverted = !is_edited && locate::is_reverted(git, item, &tip)?;
            return Ok(Some(Delivery { branch, commit, is_edited, is_reverted }));
        }
    }
    Ok(None)
}

/// The fact that `item` is delivered, unless the state says so already.
pub fn fact(item: &Item, delivery: &Delivery) -> Option<Fact> {
    if completion::is_delivered(item)
        && item.oversight.delivered_as.as_ref() == Some(&delivery.commit)
    {
        return None;
    }
    let rewritten_as = (delivery.commit != item.tip).then(|| delivery.commit.clone());
    Some(Fact::Delivered {
        target: delivery.branch.clone(),
        commit: item.tip.clone(),
        rewritten_as,
        is_edited: delivery.is_edited,
    })
}

/// If the item has reached its target, records that and gathers its refs. The caller holds the run
/// lock. Returns whether there is anything new to push.
pub fn wind_up(git: &Git, journal: &mut Journal) -> Result<bool> {
    let item = journal.item()?;
    let Some(delivery) = find(git, &item)?.filter(|it| !it.is_reverted) else { return Ok(false) };
    let mut is_recorded = false;
    if fact(&item, &delivery).is_some() && journal.ensure_ours().is_ok() && git.identity().is_ok() {
        is_recorded = journal.record(|now| Ok(Vec::from_iter(fact(now, &delivery))))?.is_some();
    }
    Ok(keep_refs::gather(git, journal)? || is_recorded)
}

/// [`wind_up`] for every item that is not running.
pub fn wind_up_all(git: &Git) -> Result<bool> {
    let mut has_news = false;
    let loose = keep_refs::items_with_loose_refs(git)?;
    for id in store::names(git)?.iter().filter(|id| loose.contains(*id)) {
        let mut journal = Journal::open(git, id)?;
        if journal.state().is_some()
            && let Ok(_running) = local::take_run_lock(git, id)
        {
            has_news |= wind_up(git, &mut journal)?;
        }
    }
    Ok(has_news)
}
