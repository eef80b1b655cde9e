//! Takes the commits that people make on an item's branch into its queue.

use super::defects::defect_factory;
use super::foreign_commits;
use crate::error::Result;
use crate::formats::one_line::one_line;
use crate::git::Git;
use crate::git::refs::{self, KeepRefs};
use crate::model::event::{Event, Fact};
use crate::model::failure::Failure;
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::proof::{Joined, PersonsCommit, Proof};
use crate::rules::routing::persons_commits as rule;
use crate::store::Journal;

/// Records what people have done on the branch, here and on the remotes as last fetched.
pub fn take_in(git: &Git, journal: &mut Journal) -> Result<Option<Event>> {
    journal.catch_up()?;
    if news(git, &*journal.item()?)?.is_empty() {
        return Ok(None);
    }
    journal.record(|item| {
        let joined = news(git, item)?;
        for new in &joined.commits {
            git.keep(KeepRefs::Attempts, item.id(), "commit", &new.commit)?;
        }
        Ok(rule::after_joining(item, joined))
    })
}

/// What [`take_in`] would record. Work that cannot go through the queue is left out, and whoever
/// moves the branch refuses to drop it.
pub fn news(git: &Git, item: &Item) -> Result<Joined> {
    let Some(over) = &item.branch else { return Ok(Joined::default()) };
    let local = git.resolve(&refs::branch(&item.branch_name()))?;
    let heads: Vec<Oid> =
        local.iter().cloned().chain(git.fetched_tips(&item.branch_name())?).collect();

    let mut commits: Vec<PersonsCommit> = Vec::new();
    for head in &heads {
        let foreign = foreign_commits::find(git, item, head)?;
        // Only a remote's branch may be behind the lead's, which pushes after it has landed.
        let is_rewritten = Some(head) == local.as_ref() && !git.is_known_to_contain(head, over);
        if is_rewritten || !foreign.iter().all(foreign_commits::is_plain) {
            continue;
        }
        for commit in foreign {
            if commits.iter().all(|known| known.commit != commit.id) {
                commits.push(read(git, commit.id, over)?);
            }
        }
    }
    let is_on_branch = |commit: &Oid| heads.iter().any(|it| git.is_known_to_contain(it, commit));
    Ok(rule::compare(item, commits, is_on_branch, |commit| git.has_commit(commit)))
}

fn read(git: &Git, commit: Oid, over: &Oid) -> Result<PersonsCommit> {
    let parent = git.parent_of(&commit)?;
    let message = git.message_of(&commit)?;
    Ok(PersonsCommit {
        author: one_line(&git.author_of(&commit)?.0),
        subject: one_line(message.lines().next().unwrap_or("A commit without a message")),
        files: git.changes(&parent, &commit)?.into_iter().map(|change| change.path).collect(),
        over: over.clone(),
        parent,
        commit,
    })
}

/// Whether the branch, which is at `found`, holds a commit of a person's that has yet to land.
pub fn wait_at(git: &Git, item: &Item, found: &Oid) -> Result<bool> {
    let mut waiting = item.proofs.values().filter_map(Proof::waiting_commit);
    let is_there = |it: &PersonsCommit| git.is_known_to_contain(found, &it.commit);
    Ok(waiting.any(is_there) || news(git, item)?.commits.iter().any(is_there))
}

/// The defect for `proofs`, which are people's commits and fail the suite together.
pub fn refused(git: &Git, item: &Item, proofs: &[&Proof], failure: &Failure) -> Result<Vec<Fact>> {
    let newest = proofs.last().and_then(|proof| proof.by_person.as_deref());
    let Some((first, newest)) = proofs.first().zip(newest) else { return Ok(Vec::new()) };
    let kept = git.rescue(&newest.commit)?;
    Ok(vec![rule::refused(item, first, (newest, &kept), failure, &mut defect_factory(item))])
}
