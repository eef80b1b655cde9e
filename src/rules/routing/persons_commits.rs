//! Decides what follows when people commit on the item's branch, and when the suite refuses that.

use crate::model::defect::{Defect, Origin, Severity};
use crate::model::event::Fact;
use crate::model::failure::Failure;
use crate::model::id::Oid;
use crate::model::item::Item;
use crate::model::proof::{Joined, PersonsCommit, Proof};
use crate::rules::defects::{self, DefectFactory};
use crate::rules::hint;

/// What has changed, given the `commits` that are new. `is_on_branch` says whether the branch holds
/// a commit, and `is_here` whether this clone has it.
pub fn compare(
    item: &Item,
    commits: Vec<PersonsCommit>,
    is_on_branch: impl Fn(&Oid) -> bool,
    is_here: impl Fn(&Oid) -> bool,
) -> Joined {
    // Once the lead has moved the branch itself, a commit's absence says nothing of what its author
    // wants. Only a new version of it then does.
    let is_withdrawn = |old: &&PersonsCommit| {
        let is_replaced = commits.iter().any(|new| new.subject == old.subject);
        let has_stood_still = item.branch.as_ref() == Some(&old.over);
        !is_on_branch(&old.commit) && (has_stood_still || is_replaced || !is_here(&old.commit))
    };
    let waiting = item.proofs.values().filter_map(Proof::waiting_commit);
    let withdrawn = waiting.filter(is_withdrawn).map(PersonsCommit::task_id).collect();
    Joined { commits, withdrawn }
}

/// Records `joined`. Commits that the suite has refused are tested again, since this may mend them.
pub fn after_joining(item: &Item, joined: Joined) -> Vec<Fact> {
    if joined.is_empty() {
        return Vec::new();
    }
    let mut facts = vec![Fact::Joined(joined)];
    for proof in item.proofs.values().filter(|proof| proof.waiting_commit().is_some()) {
        facts.extend(defects::close_attempts(item, proof, "the branch has changed since"));
    }
    facts
}

/// The defect for commits that fail the suite together. `first` is the proof of the oldest, `last`
/// is the newest, and `kept` is the ref that keeps them.
pub fn refused(
    item: &Item,
    first: &Proof,
    (last, kept): (&PersonsCommit, &str),
    failure: &Failure,
    factory: &mut DefectFactory,
) -> Fact {
    let task = first.first_task();
    let commit = last.commit.short();
    let summary =
        format!("{}'s commit {commit} breaks the suite: {}", last.author, failure.summary);
    let action = format!(
        "amend it or commit a fix on {}, then `{}`; or go on without it: `{}`; it is kept on {kept}",
        item.branch_name(),
        hint::command(item, "run", &[]),
        hint::command(item, "task skip", &[task.as_str()]),
    );
    let defect = factory.of_failure(Origin::Exhausted, Some(task), summary, failure);
    defects::raised(Defect {
        owner: last.author.clone(),
        action,
        severity: Severity::High,
        ..defect
    })
}
