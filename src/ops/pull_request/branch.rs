//! Pushes an item's branch for its pull request, and never over what a person has put there.

use serde::Serialize;

use super::link::Link;
use crate::error::{Error, Result};
use crate::formats::humanize::counted;
use crate::git::push::Push;
use crate::git::refs;
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::ops::{foreign_commits, intake};
use crate::rules::hint;
use crate::rules::oversight::completion;

/// How the remote's branch stands to the item's.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Standing {
    /// It has all the item's work, and no other.
    Current,
    /// It has commits of a person's that have not landed.
    HasCommits,
    /// It lacks some of the item's work, and a person has brought it up to a newer target.
    OnNewerTarget,
    /// It has work that the queue cannot take, such as a merge with changes of its own, or reworded commits.
    Diverged,
}

/// The item's branch and its target, as the remotes have them.
pub struct Pushed {
    pub standing: Standing,
    pub commit: Oid,
    pub target: Oid,
}

/// Fetches the branch and the target, and pushes the item's work if that drops nobody's.
pub fn push(link: &Link) -> Result<Pushed> {
    let git = link.git;
    let item = link.item()?;
    let Some(head) = head_to_push(&item) else {
        return Err(Error::refused(format!(
            "nothing of {} has landed, so there is nothing to review",
            link.id
        ))
        .hint(hint::command(&item, "run", &[])));
    };
    let target = link.upstream.fetch_branch(git, &link.target).map_err(|fault| {
        fault.hint(format!(
            "if {0} lacks the target: git push {0} {1}",
            link.upstream,
            hint::quoted(&link.target)
        ))
    })?;
    let name = refs::branch(&item.branch_name());
    let theirs = link.push_remote.fetch(git)?;
    if let Some(found) = theirs.get(&name)
        && let Some(standing) = reason_to_leave(link, &item, (found, head), &target)?
    {
        return Ok(Pushed { standing, commit: found.clone(), target });
    }
    let push = Push { moves: [(name, head.clone())].into(), ..Push::default() };
    link.push_remote.push(git, &theirs, &push)?;
    link.listener.note(&format!(
        "pushed {} to {} ({})",
        item.branch_name(),
        link.push_remote,
        head.short()
    ));

    let unpushed = git.list_commits(&[item.package.pinned().as_str(), "--not", target.as_str()])?;
    if !unpushed.is_empty() {
        link.tell(&format!(
            "warning: the pull request also has {} of your {} that {} lacks",
            counted(unpushed.len(), "commit"),
            link.target,
            link.upstream
        ));
    }
    Ok(Pushed { standing: Standing::Current, commit: head.clone(), target })
}

/// Where the lead last left the branch, if it has any work.
fn head_to_push(item: &Item) -> Option<&Oid> {
    let tip = item.branch.as_ref().filter(|tip| **tip != item.package.base)?;
    Some(item.team.head(tip))
}

/// Why the remote's branch, which is at `found`, is not moved to `head`. `None` if it may be.
fn reason_to_leave(
    link: &Link,
    item: &Item,
    (found, head): (&Oid, &Oid),
    target: &Oid,
) -> Result<Option<Standing>> {
    let git = link.git;
    if found == head {
        return Ok(Some(Standing::Current));
    }
    let foreign = foreign_commits::find(git, item, found)?;
    if !foreign.iter().all(foreign_commits::is_plain) {
        return Ok(Some(Standing::Diverged));
    }
    if !foreign.is_empty() || foreign_commits::would_drop_waiting(git, item, found, head)? {
        return Ok(Some(Standing::HasCommits));
    }
    // A commit of a person's that is known, and is only on the remote, has been skipped.
    let extra = git.list_commits(&[found.as_str(), "--not", head.as_str()])?;
    let has_skipped = extra.iter().any(|it| item.oversight.persons_commits.contains(&it.id));
    if git.contains(found, head)? && !has_skipped {
        return Ok(Some(Standing::Current));
    }
    if has_newer_target(link, found, head, target) {
        return Ok(Some(Standing::OnNewerTarget));
    }
    // Copies of the lead's commits make no other change, but a person has reworded or signed them.
    let has_copies =
        foreign_commits::unknown(git, item, found)?.iter().any(|it| it.parents.len() < 2);
    if has_copies && !item.forge.has_followed(found) {
        return Ok(Some(Standing::Diverged));
    }
    Ok(None)
}

/// Whether `found` has commits of the `target` that `head` lacks.
fn has_newer_target(link: &Link, found: &Oid, head: &Oid, target: &Oid) -> bool {
    link.git.merge_base(found, target).is_some_and(|it| !link.git.is_known_to_contain(head, &it))
}

/// The commit to refresh the item on, if it is in conflict with the forge's target, or a person has
/// brought the remote's branch up to that. A target that has merely moved is no reason to rewrite
/// a branch that is under review.
pub fn commit_to_follow(link: &Link, pushed: &Pushed, has_work: bool) -> Result<Option<Oid>> {
    let git = link.git;
    let item = link.item()?;
    let base = item.package.pinned();
    if git.contains(base, &pushed.target)? || !completion::is_landed_work_in_place(&item) {
        return Ok(None);
    }
    let must_push = has_work || pushed.standing != Standing::Current;
    let is_updated = must_push && has_newer_target(link, &pushed.commit, &item.tip, &pushed.target);
    let fork = git.merge_base(base, &pushed.target).unwrap_or_else(|| base.clone());
    if !is_updated && git.conflicts(&fork, &item.tip, &pushed.target)?.is_empty() {
        return Ok(None);
    }
    // The item may stand on commits that only this clone's target has, such as its handoff's.
    let (_, own) = intake::target_of(git, &item)?;
    if git.contains(&own, &pushed.target)? || git.contains(&pushed.target, &own)? {
        return Ok(Some(pushed.target.clone()));
    }
    link.tell(&format!(
        "warning: {0} must be refreshed, but your {1} and that of {2} have diverged; bring yours up to date: git pull {2} {1}",
        link.id, link.target, link.upstream
    ));
    Ok(None)
}
