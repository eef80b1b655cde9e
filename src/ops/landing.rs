//! Lands proofs on the item's branch.
//!
//! A landing is three writes: an event that states the intent, a compare-and-swap of the branch,
//! and an event that says it is done. After a crash between them, the intent lets the next process
//! finish.

use std::collections::HashSet;

use super::defects::defect_factory;
use super::{foreign_commits, persons_commits};
use crate::error::{Error, Result};
use crate::git::Git;
use crate::git::refs::{self, KeepRefs};
use crate::model::answer::Finding;
use crate::model::defect::{Class, Origin};
use crate::model::event::{Event, Fact};
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::proof::Landing;
use crate::rules::schedule::blockers::Blockers;
use crate::rules::schedule::queue;
use crate::rules::{defects, routing};
use crate::store::{Journal, notes};

/// Lands what was tested on top of `tip`. If the item's tip or its queue has changed since the
/// test, `landing` is not recorded.
pub fn land(
    git: &Git,
    journal: &mut Journal,
    tip: &Oid,
    landing: Landing,
) -> Result<Option<Event>> {
    journal.record(|item| {
        let batch = queue::batch(item, &Blockers::of(item));
        let waiting: HashSet<_> = batch.iter().map(|proof| &proof.id).collect();
        if item.tip != *tip
            || item.pending_landing.is_some()
            || !landing.proofs.iter().all(|landed| waiting.contains(&landed.proof))
        {
            return Ok(Vec::new());
        }
        // A person's commit may land where it is, even in their checkout.
        let found = git.resolve(&refs::branch(&item.branch_name()))?;
        if item.branch.is_none() || found.as_ref() != Some(&landing.evidence.commit) {
            ensure_movable(git, item)?;
        }
        git.keep(KeepRefs::Tips, item.id(), "tip", &landing.evidence.commit)?;
        Ok(vec![Fact::LandingIntended(landing)])
    })?;
    finish(git, journal)
}

/// Makes the second and third write of a landing whose intent is recorded, if there is one. After a
/// crash the branch is at the old tip or at the new one, and this finishes from either.
pub fn finish(git: &Git, journal: &mut Journal) -> Result<Option<Event>> {
    journal.record(|item| {
        let Some(landing) = &item.pending_landing else { return Ok(Vec::new()) };
        let defect = move_branch(git, item, landing.old.as_ref(), &landing.evidence.commit)?;
        notes::write(git, item, landing)?;
        let proofs: Vec<_> = landing.proofs.iter().map(|landed| landed.proof.clone()).collect();
        let landed = proofs.iter().filter_map(|id| item.proofs.get(id));
        let closed: Vec<_> = landed.flat_map(|proof| routing::after_landing(item, proof)).collect();
        Ok([Fact::LandingDone { proofs }].into_iter().chain(closed).chain(defect).collect())
    })
}

/// Puts the branch back where the lead left it, if someone else has moved or deleted it. A person's
/// commits that have yet to land stay on it, and it refuses to drop any other work.
pub fn restore_branch(git: &Git, journal: &mut Journal) -> Result<Option<Event>> {
    journal.record(|item| {
        let Some(own) = item.branch.as_ref().filter(|own| item.delivered.as_ref() != Some(own))
        else {
            return Ok(Vec::new());
        };
        let head = item.team.head(own);
        if let Some(found) = git.resolve(&refs::branch(&item.branch_name()))?
            && found != *head
        {
            if persons_commits::wait_at(git, item, &found)? {
                return Ok(Vec::new());
            }
            ensure_movable(git, item)?;
        }
        Ok(move_branch(git, item, Some(own), head)?.into_iter().collect())
    })
}

/// Moves the item's branch from `old` to `new`.
///
/// If the branch is at neither, nor at a committed report, someone else has moved it, and the lead
/// never builds on that. If it holds work that is not in the queue, this refuses. Otherwise, as after a reset or
/// a rebase, the commit is saved under a ref, and the defect that reports it is returned.
fn move_branch(git: &Git, item: &Item, old: Option<&Oid>, new: &Oid) -> Result<Option<Fact>> {
    let full_name = refs::branch(&item.branch_name());
    let found = git.resolve(&full_name)?;
    if found.as_ref() == Some(new) {
        return Ok(None);
    }
    let defect = match &found {
        Some(found) if Some(found) != old && !item.team.is_report(found) => {
            if old == Some(new) && persons_commits::wait_at(git, item, found)? {
                return Ok(None);
            }
            foreign_commits::ensure_none_at(git, item, found)?;
            if item.oversight.persons_commits.contains(found) {
                None
            } else {
                Some(save_foreign_tip(git, item, found)?)
            }
        }
        _ => None,
    };
    git.swap_ref(&full_name, found.as_ref(), new, "exec-lead: land")?;
    Ok(defect)
}

/// Keeps the commit that someone moved the branch to, and returns the defect that says so.
fn save_foreign_tip(git: &Git, item: &Item, found: &Oid) -> Result<Fact> {
    let saved = git.keep(KeepRefs::Tips, item.id(), "stray", found)?;
    let summary = format!(
        "someone moved {} to {}, which the lead has not tested; the branch was put back",
        item.branch_name(),
        found.short()
    );
    let action = format!(
        "use `refresh` to catch up with the target, and `rollback` to take work back; what the branch held is on {saved}"
    );
    let finding = Finding {
        action: Some(action),
        evidence: vec![saved],
        ..Finding::new(Class::Execution, summary)
    };
    Ok(defects::raised(defect_factory(item).defect(finding, Origin::Lead)))
}

/// Fails if the lead may not move the item's branch: because it did not make the branch, because
/// the branch holds a person's work, or because the user has it checked out.
pub fn ensure_movable(git: &Git, item: &Item) -> Result<()> {
    let name = item.branch_name();
    let is_foreign = |found: Oid| item.branch.is_none() && found != item.tip;
    // Git cannot have a branch `exec-lead` beside branches named `exec-lead/…`.
    let clashes = git.resolve(&refs::branch("exec-lead"))?.map(|_| "exec-lead");
    if let Some(taken) =
        clashes.or(git.resolve(&refs::branch(&name))?.is_some_and(is_foreign).then_some(&name))
    {
        return Err(Error::environment(format!(
            "the branch {taken} is in the way: the lead did not make it"
        ))
        .hint(format!("rename it: git branch -m {taken} {}-kept", taken.replace('/', "-"))));
    }
    foreign_commits::ensure_none(git, item)?;
    match git.checkout_of(&name)? {
        Some(checkout) => Err(Error::environment(format!(
            "{name} is checked out in {}, so the lead cannot move it",
            checkout.display()
        ))
        .hint("switch to another branch there, or look at it with `git switch --detach`")),
        None => Ok(()),
    }
}
