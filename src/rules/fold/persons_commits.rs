//! Folds the commits that people make on the item's branch. Each is a task whose proof starts in the
//! queue.

use super::rebuild;
use crate::model::id::ProofId;
use crate::model::item::Item;
use crate::model::plan::{Task, TestsKind};
use crate::model::proof::{Chain, Joined, PersonsCommit, Phase, Proof, ProofState};
use crate::model::role::Role;

pub fn join(item: &mut Item, joined: &Joined) {
    for task in &joined.withdrawn {
        if let Some(commit) = item.proof_for(task).and_then(Proof::waiting_commit).cloned() {
            item.oversight.persons_commits.remove(&commit.commit);
            item.tasks.retain(|id| id != task);
        }
    }
    for commit in &joined.commits {
        add(item, commit);
    }
    rebuild::proofs(item);
}

fn add(item: &mut Item, commit: &PersonsCommit) {
    let id = commit.task_id();
    let waiting = item.proofs.values().filter_map(Proof::waiting_commit);
    let under = waiting.filter(|other| other.commit == commit.parent);
    let task = Task {
        // Members read this only if the commit stops fitting the branch, and is given to them.
        description: format!(
            "{} made this change by hand, and it no longer fits the branch. `git show {}` shows it. \
             Make the same change on the branch as it is now.",
            commit.author, commit.commit
        ),
        needs: under.map(PersonsCommit::task_id).collect(),
        tests: TestsKind::Auto,
        ..Task::new(id.clone(), commit.subject.clone())
    };
    let mut proof =
        Proof::new(ProofId::of(&id, 1), vec![id.clone()], TestsKind::Existing, ProofState::Manual);
    enqueue(&mut proof, commit);
    proof.files.insert(Role::Implement, commit.files.clone());
    proof.by_person = Some(Box::new(commit.clone()));

    let reason = format!("{} committed it as {}", commit.author, commit.commit.short());
    item.oversight.unplanned.insert(id.clone(), reason);
    item.oversight.persons_commits.insert(commit.commit.clone());
    item.proofs.insert(proof.id.clone(), proof);
    item.tasks.insert(id, task);
}

fn enqueue(proof: &mut Proof, commit: &PersonsCommit) {
    proof.state = ProofState::Queued { green: None, replay: None };
    let code = Some(commit.commit.clone());
    proof.chain = Some(Chain { tip: commit.parent.clone(), tests: None, code });
}

/// A person's commit that was skipped and is retried goes to the queue again, and to no member.
pub fn after_retry(proof: &mut Proof) {
    if let Some(commit) = proof.by_person.clone()
        && proof.phase() == Phase::Code
    {
        enqueue(proof, &commit);
    }
}

/// A person's commit that does not fit the branch becomes an ordinary task, since what members make
/// of it is no longer the person's work. It may hold both tests and code.
pub fn after_requeue(proof: &mut Proof) {
    if proof.phase().is_settled() || proof.by_person.take().is_none() {
        return;
    }
    proof.kind = TestsKind::Auto;
    proof.state = ProofState::first_for(proof.kind);
    proof.chain = None;
    proof.resume_from = None;
    proof.files.clear();
}
