//! Puts the refs of an item that was thrown away under one local ref, and takes them out again.
//!
//! That ref's commit has their commits as its parents, and lists the refs in its message.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::keep_refs;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::git::refs::{self, KeepRefs};
use crate::git::remote::Refs;
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;
use crate::store::{Journal, local, state_ref};
use crate::sys::lock::Lock;

/// Ends the line of a remote's ref, in the list of what was put away.
const ON_REMOTE: &str = " on the remote";

/// What becomes of a branch that has commits which the lead did not make.
#[derive(Clone, Copy, PartialEq)]
pub enum PersonsBranch {
    /// The user has asked for that, in this clone.
    Goes,
    Stays,
}

/// The item, even if it has been thrown away.
pub fn any_item(git: &Git, id: &ItemId) -> Result<Arc<Item>> {
    let journal = Journal::open(git, id)?;
    journal.discarded().cloned().map_or_else(|| journal.item(), Ok)
}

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
    KeepRefs::item_of(name).as_ref() == Some(item.id())
        || name == refs::lease(item.id())
        || name == refs::promise(item.id())
        || (item.branch.is_some() && name == refs::branch(&item.branch_name()))
}

/// Deletes the item's refs, except branches that are in use. Their commits stay on the way back,
/// together with those of the refs `theirs` that a remote has of the item. A second call finishes
/// what the first left. Returns warnings, which say where the commits are and which branches stay.
pub fn put_away(
    git: &Git,
    _lock: &Lock,
    item: &Item,
    theirs: &Refs,
    persons: PersonsBranch,
) -> Result<Vec<String>> {
    put_under(git, &heading(git, item.id())?, item, theirs, persons)
}

/// Puts away the refs that `item` still has here if it was thrown away, as after a `discard` that
/// was interrupted. Returns warnings.
pub fn finish(git: &Git, lock: &Lock, item: &Item, theirs: &Refs) -> Result<Vec<String>> {
    if !item.oversight.discarded || refs_of(git, item)?.is_empty() {
        return Ok(Vec::new());
    }
    put_away(git, lock, item, theirs, PersonsBranch::Stays)
}

/// As [`put_away`], for an item whose name another has taken, so that it cannot come back.
pub fn put_away_replaced(git: &Git, _lock: &Lock, item: &Item) -> Result<Vec<String>> {
    let heading = format!("Keep an earlier {}, which was thrown away", item.id());
    put_under(git, &heading, item, &Refs::new(), PersonsBranch::Stays)
}

fn put_under(
    git: &Git,
    heading: &str,
    item: &Item,
    theirs: &Refs,
    persons: PersonsBranch,
) -> Result<Vec<String>> {
    let id = item.id();
    let own = refs_of(git, item)?;
    let way_back = refs::discarded(id);
    let mut warnings = vec![format!("{id} was thrown away; its commits are kept on {way_back}")];
    let mut going = Refs::new();
    for (name, commit) in &own {
        if let Some(branch) = name.strip_prefix(&refs::branch(""))
            && let Some(why) = why_it_stays(git, item, &own, branch, persons)?
        {
            warnings.push(format!("the branch {branch} stays, because {why}"));
        } else {
            going.insert(name.clone(), commit.clone());
        }
    }
    let before = git.resolve(&way_back)?;
    let earlier = list_under(git, before.as_ref(), heading)?;
    if earlier.is_some() && going.is_empty() {
        return Ok(Vec::new());
    }

    let mut list = earlier.unwrap_or_default();
    let mut commits: BTreeSet<Oid> = own.values().cloned().chain(before.clone()).collect();
    list.extend(own.iter().map(|(name, commit)| format!("{commit} {name}")));
    for (name, commit) in theirs.iter().filter(|(name, _)| is_ref_of(item, name)) {
        commits.insert(commit.clone());
        if own.get(name) != Some(commit) && ![refs::lease(id), refs::promise(id)].contains(name) {
            list.push(format!("{commit} {name}{ON_REMOTE}"));
        }
    }
    git.make_durable()?;
    let keeper = git.keeper(&commits, &format!("{heading}\n\n{}\n", list.join("\n")))?;
    git.swap_ref(&way_back, before.as_ref(), &keeper, "discard")?;
    git.delete_refs(&going)?;
    Ok(warnings)
}

fn why_it_stays(
    git: &Git,
    item: &Item,
    own: &Refs,
    branch: &str,
    persons: PersonsBranch,
) -> Result<Option<&'static str>> {
    if git.checkout_of(branch)?.is_some() {
        return Ok(Some("it is checked out"));
    }
    if git.is_being_rebased(branch) {
        return Ok(Some("it is being rebased"));
    }
    let Some(tip) = own.get(&refs::branch(branch)) else { return Ok(None) };
    let tips = format!("{}{}/tip-", KeepRefs::Tips.prefix(), item.id());
    let leads =
        own.iter().filter(|(name, _)| name.starts_with(&tips) || keep_refs::is_evidence(name));
    let mut leads = leads.map(|(_, commit)| commit).chain([item.team.head(&item.tip)]);
    if persons == PersonsBranch::Stays && !leads.any(|it| git.is_known_to_contain(it, tip)) {
        return Ok(Some("it has commits that the lead did not make"));
    }
    Ok(None)
}

/// The first line of the way back's message. It names the item's first event, which tells the item
/// from others that have had its name.
fn heading(git: &Git, id: &ItemId) -> Result<String> {
    let history = Journal::open(git, id)?.history()?;
    let first = history.first().map_or("", |event| event.id.as_str());
    Ok(format!("Keep {id}, which began with event {first} and was thrown away"))
}

/// The lines that `keeper` lists, if its message has that `heading`.
fn list_under(git: &Git, keeper: Option<&Oid>, heading: &str) -> Result<Option<Vec<String>>> {
    let Some(keeper) = keeper else { return Ok(None) };
    let message = git.message_of(keeper)?;
    let lines = |list: &str| list.trim().lines().map(str::to_owned).collect();
    Ok(message.strip_prefix(heading).map(lines))
}

/// Makes the refs of `list` that are missing. Of a ref that a remote had too, the later commit
/// counts. Returns a warning for each of the remote's commits that needed a ref of its own.
fn take_out(git: &Git, id: &ItemId, list: &[String]) -> Result<Vec<String>> {
    let mut wanted = Refs::new();
    let mut theirs = Refs::new();
    for (commit, name) in list.iter().filter_map(|line| line.split_once(' ')) {
        let Ok(commit) = commit.parse::<Oid>() else { continue };
        match name.strip_suffix(ON_REMOTE) {
            Some(name) => theirs.insert(name.to_owned(), commit),
            None => wanted.insert(name.to_owned(), commit),
        };
    }
    for (name, commit) in &theirs {
        if wanted.get(name).is_none_or(|own| git.is_known_to_contain(commit, own)) {
            wanted.insert(name.clone(), commit.clone());
        }
    }
    let mut missing = Vec::new();
    for (name, commit) in wanted {
        if git.resolve(&name)?.is_none() {
            missing.push((name, commit));
        }
    }
    git.create_refs(missing.into_iter())?;

    let mut warnings = Vec::new();
    for (name, commit) in &theirs {
        if !git.resolve(name)?.is_some_and(|now| git.is_known_to_contain(&now, commit)) {
            let saved = git.keep(KeepRefs::Tips, id, "stray", commit)?;
            warnings.push(format!("the remote had other commits on {name}; they are on {saved}"));
        }
    }
    Ok(warnings)
}

/// Brings the item back with the refs that it had here and on the remote. Returns warnings.
pub fn restore(git: &Git, id: &ItemId) -> Result<Vec<String>> {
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
    let list = list_under(git, keeper.as_ref(), &heading(git, id)?)?;
    // A `discard` that was killed may have put nothing away.
    let has_refs = list.is_some() || item.branch.is_none() || !refs_of(git, &item)?.is_empty();
    if !has_refs || !git.has_commit(&item.tip) {
        return Err(Error::refused(format!("this clone does not have the commits of {id}"))
            .hint("bring it back in the clone that threw it away"));
    }
    let _running = local::take_run_lock(git, id)?;
    let warnings = take_out(git, id, &list.unwrap_or_default())?;
    journal.restore()?;
    if let Some(keeper) = keeper {
        // The way back may also keep earlier items of this name.
        let _lock = state_ref::lock(git)?;
        keep_refs::keep_locally(git, id, BTreeSet::from([keeper.clone()]))?;
        git.delete_refs(&Refs::from([(way_back, keeper)]))?;
    }
    Ok(warnings)
}
