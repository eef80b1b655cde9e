//! Works out what a push sends.

use std::collections::{BTreeSet, HashSet};

use super::branches;
use crate::error::Result;
use crate::git::Git;
use crate::git::push::Push;
use crate::git::refs::{self, KeepRefs};
use crate::git::remote::Refs;
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;
use crate::ops::{foreign_commits, keep_refs};
use crate::rules::oversight::completion;
use crate::rules::team::shared_commits;
use crate::store::{self, events, merge};

/// Which commits are sent besides those that the new events refer to.
pub enum Extra {
    Nothing,
    /// Any that the remote should have had already, and lacks.
    Missing,
    /// The proved work of an item that is being given to another holder.
    Handover(ItemId),
}

#[derive(Default)]
pub struct Outgoing {
    pub push: Push,
    /// The items for which the remote gets new events.
    pub items: Vec<ItemId>,
    pub warnings: Vec<String>,
}

/// What to push so that the remote, whose refs are `theirs`, has `state`.
pub fn of(git: &Git, theirs: &Refs, state: &Oid, extra: &Extra) -> Result<Outgoing> {
    let their_state = theirs.get(refs::STATE);
    let mut outgoing =
        Outgoing { items: merge::changed_items(git, their_state, state)?, ..Outgoing::default() };
    outgoing.push.moves.insert(refs::STATE.to_owned(), state.clone());
    if let Some(notes) = git.resolve(refs::NOTES)? {
        outgoing.push.moves.insert(refs::NOTES.to_owned(), notes);
    }
    let (ids, since) = match extra {
        Extra::Missing => (events::items(git, Some(state))?, None),
        _ => (outgoing.items.clone(), their_state),
    };
    for id in &ids {
        let Some(item) = store::item_at(git, Some(state), id)? else { continue };
        if item.oversight.discarded {
            continue;
        }
        let news = events::since(git, since, state, id)?;
        let mut commits = shared_commits::landed(&item, &news);
        if matches!(extra, Extra::Handover(handed) if handed == id) {
            commits.extend(shared_commits::proved(&item));
        }
        outgoing.push.keep_refs.extend(refs_to(git, id, commits)?);
        add_lease(git, &item, &mut outgoing)?;
        if outgoing.items.contains(id) {
            add_branch(git, theirs, &item, &mut outgoing)?;
        }
    }
    for id in with_other_branch(git, theirs)? {
        if !outgoing.items.contains(&id)
            && let Some(item) = store::item_at(git, Some(state), &id)?
            && is_branch_left_behind(git, theirs, &item)?
        {
            add_branch(git, theirs, &item, &mut outgoing)?;
        }
    }
    outgoing.push.moves.retain(|name, oid| theirs.get(name) != Some(oid));
    outgoing.push.keep_refs.retain(|name, _| !theirs.contains_key(name));
    Ok(outgoing)
}

/// The item's gathered ref, and its refs that point at one of `commits`. An attempt's ref is used
/// only for a commit that no other ref keeps.
fn refs_to(git: &Git, id: &ItemId, mut commits: HashSet<&Oid>) -> Result<Refs> {
    let refs_in = |namespace: KeepRefs| git.refs_below(&format!("{}{id}/", namespace.prefix()));
    let mut found = refs_in(KeepRefs::Tips)?;
    found.extend(refs_in(KeepRefs::Proofs)?);
    found.retain(|_, commit| commits.contains(commit));
    for commit in found.values() {
        commits.remove(commit);
    }
    if !commits.is_empty() {
        found.extend(
            refs_in(KeepRefs::Attempts)?.into_iter().filter(|(_, it)| commits.contains(it)),
        );
    }
    found.extend(keep_refs::evidence(git, id)?);
    Ok(found)
}

/// The items for which the remote has a promise, or a branch that differs from this clone's.
fn with_other_branch(git: &Git, theirs: &Refs) -> Result<BTreeSet<ItemId>> {
    let mut items = BTreeSet::new();
    for (name, commit) in theirs {
        items.extend(refs::item_of_promise(name));
        if let Some(id) = refs::item_of_branch(name)
            && git.resolve(name)?.as_ref() != Some(commit)
        {
            items.insert(id);
        }
    }
    Ok(items)
}

/// Whether the remote's branch is as an interrupted push may have left it: promised, or at a commit
/// that the lead has made or taken in.
fn is_branch_left_behind(git: &Git, theirs: &Refs, item: &Item) -> Result<bool> {
    match theirs.get(&refs::branch(&item.branch_name())) {
        None => Ok(theirs.contains_key(&refs::promise(item.id()))),
        Some(found) => Ok(item.oversight.persons_commits.contains(found)
            || branches::head(item).is_some_and(|tip| git.is_known_to_contain(tip, found))
            || branches::is_the_leads(git, item, found)?),
    }
}

fn add_lease(git: &Git, item: &Item, outgoing: &mut Outgoing) -> Result<()> {
    let id = item.id();
    if let Some(hold) = item.team.holds.last()
        && !completion::is_delivered(item)
    {
        outgoing.push.moves.insert(refs::lease(id), store::lease::write_commit(git, id, hold)?);
    }
    Ok(())
}

/// Whether the remote's branch, which is at `found`, has a person's commit that waits to land. Under
/// review, a mere merge or rebase stays too, and `pr` decides what becomes of it.
fn must_stay(git: &Git, item: &Item, found: &Oid, tip: &Oid) -> Result<bool> {
    let is_left_to_pr = item.forge.is_open()
        && !item.forge.has_followed(found)
        && !foreign_commits::unknown(git, item, found)?.is_empty();
    Ok(is_left_to_pr || foreign_commits::would_drop_waiting(git, item, found, tip)?)
}

fn add_branch(git: &Git, theirs: &Refs, item: &Item, outgoing: &mut Outgoing) -> Result<()> {
    let id = item.id();
    let known = store::item_at(git, theirs.get(refs::STATE), id)?;
    let known = known.as_deref().and_then(branches::head);
    let Some(tip) = branches::head(item) else { return Ok(()) };
    let name = refs::branch(&item.branch_name());
    let found = theirs.get(&name);
    // If nothing has landed since the last push, a branch that someone has deleted or added to is
    // left as it is.
    let is_persons_doing = match found {
        None => !theirs.contains_key(&refs::promise(id)),
        Some(found) => git.is_known_to_contain(found, tip),
    };
    if (known == Some(tip) && is_persons_doing) || !git.has_commit(tip) {
        return Ok(());
    }
    if let Some(found) = found
        && must_stay(git, item, found, tip)?
    {
        outgoing.warnings.push(format!(
            "{} on the remote has a person's work that the item lacks, so it was left behind",
            item.branch_name()
        ));
        return Ok(());
    }
    if let Some(found) = found
        && known != Some(found)
        && let Some(saved) = branches::rescue(git, item, found, tip)?
    {
        let branch = item.branch_name();
        if foreign_commits::any_at(git, item, found)? {
            outgoing.warnings.push(format!(
                "someone pushed commits to {branch} that the lead has not tested, so the remote's branch was left behind; \
                 the next run takes in those that are no merges (they are {saved} here)"
            ));
            return Ok(());
        }
        if !item.oversight.persons_commits.contains(found) {
            outgoing.warnings.push(format!(
                "someone merged or rebased {branch} on the remote; it was put back, and what it held is on {saved}"
            ));
        }
        outgoing.push.keep_refs.insert(saved, found.clone());
    }
    outgoing.push.moves.insert(name, tip.clone());
    Ok(())
}
