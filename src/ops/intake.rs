//! Takes in a handoff: has it examined at a base, and records whether it is accepted.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::discarded;
use super::drafted_base::{self, Base};
use super::handoff_file::HandoffFile;
use super::landing;
use super::locate;
use super::new::Drafted;
use super::takeover::ownership;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::git::refs::{self, KeepRefs};
use crate::git::remote::Refs;
use crate::model::files::Files;
use crate::model::handoff::Package;
use crate::model::id::{ItemId, Oid, ProofId};
use crate::model::item::Item;
use crate::rules::hint;
use crate::rules::intake::{self, Findings};
use crate::store::{Journal, local, state_ref};
use crate::sys::lock::Lock;
use crate::sys::{clock, notice};

/// The result of an intake.
pub struct Answered {
    pub item: Arc<Item>,
    /// False if the same handoff had been handed over before, so that nothing was recorded.
    pub is_new: bool,
}

/// Hands `handoff_file` over at `HEAD`. A caller that holds the item's run lock passes it as
/// `running`. Otherwise the lock is taken here.
pub fn hand_over(git: &Git, handoff_file: HandoffFile, running: Option<&Lock>) -> Result<Answered> {
    let journal = Journal::open(git, handoff_file.item_id())?;
    let examined = handoff_file.examine_at_head(git, journal.state().map(Arc::as_ref))?;
    record(git, journal, examined, false, running)
}

/// Hands `drafted` over on a commit that the lead makes, so that the user's branch and checkout
/// stay as they are. Handing the same draft over again changes nothing.
pub fn hand_over_drafted(git: &Git, drafted: &Drafted, running: &Lock) -> Result<Answered> {
    drafted.ensure_no_conflict(git)?;
    let handoff_file = HandoffFile::parse(drafted.handoff.as_str(), &drafted.text)?;
    let id = handoff_file.item_id().clone();
    let journal = Journal::open(git, &id)?;
    if let Some(item) = journal.state().filter(|item| item.is_accepted()) {
        if item.package.text != drafted.text {
            return Err(Error::input(format!(
                "there is already an item called {id}, and it says something else"
            ))
            .hint("choose another name")
            .hint(hint::start_over(item)));
        }
        return Ok(Answered { item: journal.item()?, is_new: false });
    }
    let (head, target) = git.head()?;
    let Base { base, fork } = drafted_base::commit(git, &id, head, drafted.files())?;
    let mut uncommitted = handoff_file.uncommitted(git)?;
    uncommitted.retain(|path| drafted.files().all(|(own, _)| own != path));
    let (package, found) = handoff_file.examine(git, base, target, &uncommitted)?;
    record(git, journal, (Package { fork, ..package }, found), false, Some(running))
}

/// Hands the item over again, with the tip of its target as the new base.
pub fn follow_target(git: &Git, id: &ItemId, running: &Lock) -> Result<Answered> {
    let journal = Journal::open_afresh(git, id)?;
    let item = journal.item()?;
    let at = newest_of_target(git, &item, target_of(git, &item)?.1);
    let Base { base, fork } = drafted_base::follow_target(git, &item.package, at)?;
    let (package, found) = examine_again(git, &item, base.clone())?;
    let package = Package { fork, ..package };

    let is_delivered = !item.landed.is_empty()
        && item.proofs.values().all(|proof| proof.phase().is_settled())
        && locate::is_merged(git, &item, &base)?;
    record(git, journal, (package, found), !is_delivered, Some(running))
}

/// Examines the item's handoff on another `base`.
pub(super) fn examine_again(git: &Git, item: &Item, base: Oid) -> Result<(Package, Findings)> {
    let id = item.id();
    let file = &item.handoff().file;
    // The handoff that was taken in may differ from the committed file. So that file replaces it
    // only if the file has changed between the two bases.
    let committed = |commit| file.parse().ok().and_then(|path| git.tree(commit).text(&path));
    let revised =
        committed(&base).filter(|text| Some(text) != committed(&item.package.base).as_ref());
    let handoff_file = HandoffFile::parse(file, revised.as_ref().unwrap_or(&item.package.text))?;
    if handoff_file.item_id() != id {
        let other = handoff_file.item_id();
        return Err(Error::input(format!("{file} now describes another item, {other}"))
            .hint(format!("hand over a file with `item_id: {id}`: git exec-lead run FILE")));
    }
    handoff_file.continuing(&item.package).examine(
        git,
        base,
        item.package.target.clone(),
        &BTreeSet::new(),
    )
}

/// The item's target, and the commit that it is at.
pub fn target_of(git: &Git, item: &Item) -> Result<(String, Oid)> {
    let again = format!(
        "switch to the branch that it is meant for, then: git exec-lead intake {}",
        item.handoff().file
    );
    let target = item.package.target.clone();
    let target = target.ok_or_else(|| {
        Error::input(format!("{} has no target: HEAD was detached at its intake", item.id()))
            .hint(&again)
    })?;
    let commit = git.resolve(&refs::branch(&target))?;
    let commit = commit.ok_or_else(|| {
        Error::input(format!("the target of {}, {target}, no longer exists", item.id()))
            .hint(&again)
    })?;
    Ok((target, commit))
}

/// `own`, which is where this clone has the target, unless `pr` has followed the forge's target
/// beyond that. The user's branch is not moved for that, and the item must not fall back to it.
pub fn newest_of_target(git: &Git, item: &Item, own: Oid) -> Oid {
    match &item.forge.followed {
        Some(followed) if git.is_known_to_contain(&followed.commit, &own) => {
            followed.commit.clone()
        }
        _ => own,
    }
}

/// Records the intake of an examined package, unless it repeats the last one. With `follows_base`,
/// a new base alone makes it a new intake.
fn record(
    git: &Git,
    mut journal: Journal,
    (package, mut found): (Package, Findings),
    follows_base: bool,
    running: Option<&Lock>,
) -> Result<Answered> {
    ownership::admit(git, &package.handoff.item_id)?;
    intake::note_uncommitted(&package, &git.tree(&package.base), &mut found);
    if let Some(item) = journal.state() {
        intake::examine_against(item, &package, &mut found);
    }
    let has_target = |item: &Item| {
        item.package
            .target
            .as_ref()
            .is_some_and(|target| matches!(git.resolve(&refs::branch(target)), Ok(Some(_))))
    };
    let is_repeat = |item: &Item, package: &Package, found: &Findings| {
        intake::is_repeat(
            item,
            package,
            found,
            follows_base || (package.target.is_some() && !has_target(item)),
        )
    };
    if journal.state().is_some_and(|item| is_repeat(item, &package, &found)) {
        return Ok(Answered { item: journal.item()?, is_new: false });
    }
    git.identity()?;
    let id = package.handoff.item_id.clone();
    let _lock = if running.is_none() { Some(local::take_run_lock(git, &id)?) } else { None };
    if journal.state().is_some() {
        landing::finish(git, &mut journal)?;
    }
    if let Some(earlier) = journal.discarded() {
        for warning in discarded::finish(git, &state_ref::lock(git)?, earlier, &Refs::new())? {
            notice::tell(&format!("warning: {warning}"));
        }
    }
    let event = journal.record_intake(|before| {
        // Another process may have recorded the same intake before this one got the lock.
        if before.is_some_and(|item| is_repeat(item, &package, &found)) {
            return Ok(Default::default());
        }
        git.keep(KeepRefs::Tips, &id, "base", &package.base)?;
        let contained = before
            .map(|item| proofs_in_base(git, item, &package.base))
            .transpose()?
            .unwrap_or_default();
        Ok(intake::answer(before, package, found, contained, clock::now()))
    })?;
    Ok(Answered { item: journal.item()?, is_new: event.is_some() })
}

/// The landed proofs that `base` already contains. They landed one after another, so these are the
/// first ones, up to the last whose commits `base` has. A proof without commits counts if a later
/// one does.
fn proofs_in_base(git: &Git, item: &Item, base: &Oid) -> Result<Vec<ProofId>> {
    let mut count = 0;
    let chains = item.landed_proofs().filter_map(|proof| Some(&proof.landed()?.chain));
    for (index, chain) in chains.enumerate().filter(|(_, chain)| chain.commits().next().is_some()) {
        if !git.contains(base, chain.head())? {
            break;
        }
        count = index + 1;
    }
    Ok(item.landed[..count].to_vec())
}
