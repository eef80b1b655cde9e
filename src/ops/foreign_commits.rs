//! Finds commits that a person made on an item's branch, so that the lead drops none when it moves
//! the branch.

use std::collections::{HashMap, HashSet};

use super::keep_refs;
use crate::error::{Error, Result};
use crate::formats::humanize::counted;
use crate::git::Git;
use crate::git::history::ListedCommit;
use crate::git::refs::{self, KeepRefs};
use crate::model::failure::first_few;
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::proof::PersonsCommit;
use crate::rules::guard::trailers::{Commit, CommitKind};
use crate::rules::hint;

/// Refuses if the item's branch holds work that the lead has neither made nor taken in, and that
/// is not on the target.
pub fn ensure_none(git: &Git, item: &Item) -> Result<()> {
    match git.resolve(&refs::branch(&item.branch_name()))? {
        Some(found) => ensure_none_at(git, item, &found),
        None => Ok(()),
    }
}

/// As [`ensure_none`], for a caller that has seen the branch at `found` and is about to move it.
pub fn ensure_none_at(git: &Git, item: &Item, found: &Oid) -> Result<()> {
    let foreign = find(git, item, found)?;
    if foreign.is_empty() {
        return Ok(());
    }
    let is_on_top = item.branch.as_ref().is_some_and(|own| git.is_known_to_contain(found, own));
    if is_on_top && foreign.iter().all(is_plain) {
        let commits = counted(foreign.len(), "commit");
        let message = format!("{} has {commits} that the lead has yet to test", item.branch_name());
        return Err(Error::refused(message).hint(hint::command(item, "run", &[])));
    }
    Err(refusal(item, found, &foreign))
}

/// Whether the queue can take `commit` as a person's: it is no merge, and claims to be no role's.
pub(super) fn is_plain(commit: &ListedCommit) -> bool {
    let read = Commit::new(commit.id.clone(), commit.parents.clone(), &commit.trailers);
    commit.parents.len() == 1 && matches!(read.kind, CommitKind::Plain)
}

/// Whether moving the branch away from `found` would drop someone's work.
pub fn any_at(git: &Git, item: &Item, found: &Oid) -> Result<bool> {
    Ok(!find(git, item, found)?.is_empty())
}

/// Whether moving the branch from `found` to `tip` would drop a person's commit that the lead has
/// taken in, and that has neither landed nor been skipped.
pub fn would_drop_waiting(git: &Git, item: &Item, found: &Oid, tip: &Oid) -> Result<bool> {
    let is_waiting = |commit: &ListedCommit| {
        let proof = item.proof_for(&PersonsCommit::task_id_of(&commit.id));
        proof.is_some_and(|proof| !proof.was_landed && !proof.phase().is_settled())
    };
    Ok(git.list_commits(&[found.as_str(), "--not", tip.as_str()])?.iter().any(is_waiting))
}

/// The commits at which the lead itself may have left the branch, including the one that an
/// unfinished landing is moving it to.
fn own_tips(item: &Item) -> Vec<&Oid> {
    let mut tips = vec![&item.tip];
    if let Some(tip) = &item.branch {
        tips.extend([tip, item.team.head(tip)]);
    }
    tips.extend(item.pending_landing.iter().map(|landing| &landing.evidence.commit));
    tips
}

/// The tips of the item's target, here and on the remotes as last fetched.
fn target_tips(git: &Git, item: &Item) -> Result<Vec<Oid>> {
    let Some(target) = &item.package.target else { return Ok(Vec::new()) };
    let mut tips = git.branch_tips(target);
    // In a fork, the commits that a forge merges into the branch come from another remote.
    for remote in git.remotes().iter().filter(|remote| *remote != "origin") {
        tips.extend(git.resolve(&format!("refs/remotes/{remote}/{target}"))?);
    }
    Ok(tips)
}

/// The commits of `found` that the lead has neither made nor taken in, and that are not on the
/// target, oldest first. They may be mere merges, or copies of the lead's.
pub(super) fn unknown(git: &Git, item: &Item, found: &Oid) -> Result<Vec<ListedCommit>> {
    let own = own_tips(item);
    let was_own = |(tip, _): &(Oid, _)| tip == found;
    if own.contains(&found) || item.oversight.checkpoints.iter().any(was_own) {
        return Ok(Vec::new());
    }
    let targets = target_tips(git, item)?;
    let earlier_tips = ["tip", keep_refs::EVIDENCE]
        .map(|label| format!("--glob={}{}/{label}-*", KeepRefs::Tips.prefix(), item.id()));
    let mut range = vec![found.as_str(), "--not", &earlier_tips[0], &earlier_tips[1]];
    range.extend(own.iter().copied().chain(&targets).map(Oid::as_str));
    let mut commits = git.list_commits(&range)?;
    commits.retain(|commit| !item.oversight.persons_commits.contains(&commit.id));
    Ok(commits)
}

/// The commits whose changes would be lost if the branch were moved away from `found`, oldest
/// first.
pub(super) fn find(git: &Git, item: &Item, found: &Oid) -> Result<Vec<ListedCommit>> {
    let candidates = unknown(git, item, found)?;
    if candidates.is_empty() {
        return Ok(candidates);
    }
    let targets = target_tips(git, item)?;
    // A squash merge brings the changes to the target without their commits.
    for target in &targets {
        if git.merged_tree(target, found)? == Some(git.tree_of(target)?) {
            return Ok(Vec::new());
        }
    }

    // A rebase leaves copies of the lead's commits, which hold nothing new.
    let mut range: Vec<_> = own_tips(item).into_iter().map(Oid::as_str).collect();
    range.extend(["--not", item.package.pinned().as_str()]);
    let mut kept_changes: HashSet<_> =
        patch_ids(git, &git.list_commits(&range)?)?.into_values().collect();
    // A commit that someone has cherry-picked to the target is not lost either.
    for target in &targets {
        let since = git.list_commits(&[target.as_str(), "--not", found.as_str()])?;
        kept_changes.extend(patch_ids(git, &since)?.into_values());
    }
    let changes = patch_ids(git, &candidates)?;
    let mut foreign = Vec::new();
    for commit in candidates {
        let adds_nothing = match &commit.parents[..] {
            [ours, theirs] => git.merged_tree(ours, theirs)? == Some(git.tree_of(&commit.id)?),
            _ => changes.get(&commit.id).is_some_and(|change| kept_changes.contains(change)),
        };
        if !adds_nothing {
            foreign.push(commit);
        }
    }
    Ok(foreign)
}

fn patch_ids(git: &Git, commits: &[ListedCommit]) -> Result<HashMap<Oid, String>> {
    let changes: Vec<_> = commits.iter().map(|commit| (&commit.id, None)).collect();
    Ok(git.patch_ids(&changes)?.into_iter().collect())
}

fn refusal(item: &Item, found: &Oid, foreign: &[ListedCommit]) -> Error {
    let branch = item.branch_name();
    let ids: Vec<_> = foreign.iter().map(|commit| commit.id.short()).collect();
    let refusal = Error::refused(format!(
        "{branch} holds {} that the lead did not make, and the queue takes no merge and no edit of its own commits: {}; the branch was left as it is",
        counted(ids.len(), "commit"),
        first_few(&ids)
    ));
    let kept = format!("{}-{}", item.id(), found.short());
    let [branch, kept] = [&branch, &kept].map(|name| shlex::try_quote(name).unwrap_or_default());
    let refusal = refusal.hint(format!(
        "keep your work under another name, then repeat this command, which makes the item's branch again: git branch -m {branch} {kept}"
    ));
    let target = item.package.target.as_deref().unwrap_or("the target");
    if foreign.iter().any(|commit| commit.parents.len() > 1) {
        return refusal.hint(format!("once the item has landed, merge {kept} into {target}"));
    }
    refusal.hint(format!(
        "once the item has landed, add your work on {target}: git cherry-pick {}",
        ids.join(" ")
    ))
}
