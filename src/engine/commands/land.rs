//! `land`: puts a complete item on its target branch. It never pushes.

use std::sync::Arc;

use super::refresh;
use crate::error::{Error, Kind, Result};
use crate::git::{Git, refs};
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;
use crate::model::oversight::Gate;
use crate::model::proof::Proof;
use crate::ops::delivery::{self, Delivery};
use crate::ops::locate;
use crate::ops::team::{owner, report};
use crate::ops::{Listener, foreign_commits, intake, keep_refs, landing, persons_commits};
use crate::rules::hint;
use crate::rules::oversight::{completion, gates, status};
use crate::store::{Journal, local};
use crate::sys::stop::Stop;

/// How often the work is tested on a target that keeps moving, before `land` gives up.
const MOST_REFRESHES: usize = 5;

/// Returns the item's state once its work is on the target, and where the target has it. With
/// `partial`, which says who allows that and why, the item need not be complete, as long as what it
/// has is tested.
pub fn run(
    git: &Git,
    id: &ItemId,
    partial: Option<(String, String)>,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<(Arc<Item>, Delivery)> {
    let mut journal = Journal::open_afresh(git, id)?;
    // An unknown item is refused before a lock is made for it.
    journal.item()?;
    let running = local::take_run_lock(git, id)?;
    for warning in owner::confirm(git, id)? {
        listener.note(&format!("warning: {warning}"));
    }
    if let Some(event) = persons_commits::take_in(git, &mut journal)? {
        listener.recorded(&*journal.item()?, &event);
    }
    landing::finish(git, &mut journal)?;

    let mut refreshes = 0;
    let delivery = loop {
        journal.catch_up()?;
        let item = journal.item()?;
        foreign_commits::ensure_none(git, &item)?;
        if partial.is_some() {
            ensure_green(&item)?;
        } else if !completion::is_delivered(&item) {
            ensure_complete(&item)?;
        }
        if let Some(delivery) = deliver(git, &mut journal, listener)? {
            break delivery;
        }
        if refreshes == MOST_REFRESHES {
            let message = format!("the target of {id} moved each time that the work was tested");
            return Err(Error::refused(message).hint(hint::command(&item, "land", &[])));
        }
        refreshes += 1;
        refresh::run(git, id, &running, listener, stop)?;
    };

    journal.record(|item| {
        let mut facts = Vec::from_iter(delivery::fact(item, &delivery));
        if let Some((by, reason)) = partial
            && !facts.is_empty()
        {
            facts.extend(gates::override_failures(item, Gate::Land, by, reason)?);
        }
        Ok(facts)
    })?;
    keep_refs::gather(git, &journal)?;
    Ok((journal.item()?, delivery))
}

/// Puts the item on its target, unless it is there already. Returns `None` if the target has moved
/// since the item's base, so that the work must first be tested on its new tip.
fn deliver(git: &Git, journal: &mut Journal, listener: &dyn Listener) -> Result<Option<Delivery>> {
    let item = journal.item()?;
    let id = item.id();
    let (target, tip) = intake::target_of(git, &item)?;
    match delivery::search(git, &item)? {
        Some(found) if found.is_edited => return Err(locate::edited(&item, &found.commit)),
        Some(found) if found.is_reverted => return Err(locate::reverted(&item, &found.branch)),
        Some(found) => return Ok(Some(found)),
        None => locate::ensure_not_edited(git, &item, &tip)?,
    }
    if let Some(event) = landing::restore_branch(git, journal)? {
        listener.recorded(&*journal.item()?, &event);
    }
    if intake::newest_of_target(git, &item, tip.clone()) != *item.package.pinned() {
        return Ok(None);
    }

    report::keep_current(git, id, listener)?;
    journal.catch_up()?;
    let head = journal.item()?.team.head(&item.tip).clone();
    let moved = fast_forward(git, journal, id, &target, &tip, &head);
    let (_, now) = intake::target_of(git, &item)?;
    if git.contains(&now, &item.tip)? {
        let commit = item.tip.clone();
        return Ok(Some(Delivery { branch: target, commit, is_edited: false, is_reverted: false }));
    }
    if now != tip {
        return Ok(None);
    }
    moved?;
    Err(Error::refused(format!("{target} does not hold the item after the merge"))
        .hint(hint::command(&item, "land", &[])))
}

/// Moves the branch `target` from `old` to `new`. If the branch is checked out somewhere, git
/// updates the files there too, and refuses if that would overwrite any of the user's changes.
fn fast_forward(
    git: &Git,
    journal: &mut Journal,
    id: &ItemId,
    target: &str,
    old: &Oid,
    new: &Oid,
) -> Result<()> {
    let refused = |fault: Error| {
        Error { kind: Kind::Refused, ..fault }.hint(format!(
            "nothing was changed; commit or stash what is in the way, then: git exec-lead land {id}"
        ))
    };
    if let Some(checkout) = git.checkout_of(target)? {
        return git.fast_forward(&checkout, new).map_err(refused);
    }
    // Nothing is recorded here. The journal is used for its lock, under which every ref is written.
    let swap = |_: &Item| {
        git.swap_ref(&refs::branch(target), Some(old), new, "exec-lead: land")?;
        Ok(Vec::new())
    };
    journal.record(swap).map_err(refused)?;
    Ok(())
}

fn ensure_complete(item: &Item) -> Result<()> {
    let lacks = completion::incomplete(item);
    if lacks.is_empty() {
        return Ok(());
    }
    let message =
        format!("{} is not complete, so it was not landed:\n  {}", item.id(), lacks.join("\n  "));
    Err(Error::refused(message).hint(status::next_command(item, status::status_at_rest(item))))
}

fn ensure_green(item: &Item) -> Result<()> {
    let next = || status::next_command(item, status::status_at_rest(item));
    if let Some(waiting) = item.proofs.values().find_map(Proof::waiting_commit) {
        let message =
            format!("{}'s commit {} has not landed", waiting.author, waiting.commit.short());
        return Err(Error::refused(message).hint(next()));
    }
    if completion::is_green(item) {
        return Ok(());
    }
    Err(Error::refused(format!("{} has no tested work on its target's tip to land", item.id()))
        .hint(next()))
}
