//! Which proofs a rollback takes back, and whether the tree that is left may land.

use std::collections::HashSet;

use crate::error::{Error, Result};
use crate::model::failure::{Failure, FailureKind};
use crate::model::id::{Oid, ProofId, TaskId};
use crate::model::item::Item;
use crate::model::plan::TestsKind;
use crate::model::proof::{Landed, Proof, Rollback};
use crate::model::results::{Outcome, Results};
use crate::rules::schedule::dependencies;

/// The fewest digits that name a commit, as in git.
const SHORTEST_PREFIX: usize = 4;

/// Plans the rollback of every landed proof of `task`, and of all that depend on one of them.
pub fn of_task(item: &Item, task: &TaskId, reason: &str) -> Result<Rollback> {
    let own = item.landed_proofs().filter(|proof| proof.tasks.contains(task));
    let own: Vec<_> = own.map(|proof| &proof.id).collect();
    if own.is_empty() {
        let message = format!("task {task} has not landed, so there is nothing to take back");
        return Err(Error::refused(message));
    }
    Ok(with_dependents(item, own, reason))
}

/// Plans the rollback of all that landed after the checkpoint whose commit id starts with `prefix`.
/// The base counts as the first checkpoint, and may be given as `base`.
pub fn to_checkpoint(item: &Item, prefix: &str, reason: &str) -> Result<Rollback> {
    let checkpoints = &item.oversight.checkpoints;
    let is_named =
        |commit: &Oid| prefix.len() >= SHORTEST_PREFIX && commit.as_str().starts_with(prefix);
    let first_undone = match checkpoints.iter().rposition(|(commit, _)| is_named(commit)) {
        Some(index) => index + 1,
        None if prefix == "base" || is_named(&item.package.base) => 0,
        None => {
            return Err(Error::input(format!("{prefix} is no checkpoint of {}", item.id()))
                .hint(format!("to list them: git exec-lead rollback {}", item.id())));
        }
    };
    let later: Vec<_> = checkpoints[first_undone..]
        .iter()
        .flat_map(|(_, proofs)| proofs)
        .filter(|id| item.landed.contains(id))
        .collect();
    if later.is_empty() {
        return Err(Error::refused("nothing has landed since that checkpoint"));
    }
    Ok(with_dependents(item, later, reason))
}

/// `rollback` with the work that only follows it in the plan's list too, since that may have built
/// on it after all. `None` if there is no such work.
pub fn widened(item: &Item, rollback: &Rollback) -> Option<Rollback> {
    let affected = dependencies::with_followers(item, rollback.proofs.iter().collect());
    let wider = of_proofs(item, &affected, &rollback.reason);
    (wider != *rollback).then_some(wider)
}

fn with_dependents<'a>(item: &'a Item, roots: Vec<&'a ProofId>, reason: &str) -> Rollback {
    of_proofs(item, &dependencies::with_dependents(item, roots), reason)
}

/// The rollback lists the landed proofs, newest first, and then those that have only been started.
fn of_proofs(item: &Item, affected: &HashSet<&ProofId>, reason: &str) -> Rollback {
    let started = item.proofs.values().filter(|proof| {
        !proof.phase().is_settled() && (proof.chain.is_some() || !proof.repairs.is_empty())
    });
    let landed = item.landed.iter().rev().filter(|id| affected.contains(id));
    // Unfinished work is cheap to do again, and its proof may rest on what is taken back.
    let later = dependencies::with_followers(item, affected.iter().copied().collect());
    let started = started.map(|proof| &proof.id).filter(|id| later.contains(id));
    let proofs: Vec<ProofId> = landed.chain(started).cloned().collect();
    let loses_its_proof =
        |task: &&TaskId| item.proof_of.get(*task).is_some_and(|id| proofs.contains(id));
    let tasks = item.tasks.keys().filter(loses_its_proof).cloned().collect();
    Rollback { proofs, tasks, reason: reason.to_owned() }
}

/// The proofs of `rollback` whose commits are on the branch and must be reverted, newest first.
pub fn landed<'a>(
    item: &'a Item,
    rollback: &'a Rollback,
) -> impl Iterator<Item = (&'a Proof, &'a Landed)> {
    rollback
        .proofs
        .iter()
        .filter_map(|id| item.proofs.get(id))
        .filter_map(|proof| Some((proof, proof.landed()?)))
}

/// Judges the suite's results `after` the reverts against those `before` them. Only the tests that
/// the reverted proofs brought may be gone, and no test may newly fail.
pub fn judge(
    item: &Item,
    rollback: &Rollback,
    before: &Results,
    after: &Results,
) -> Result<(), Failure> {
    // Without its bootstrap a project has no test set-up, so the suite may give no report.
    let reverts_bootstrap =
        landed(item, rollback).any(|(proof, _)| proof.kind == TestsKind::Bootstrap);
    if !reverts_bootstrap && let Some(fault) = after.fault() {
        return Err(fault.clone());
    }
    let mut brought = HashSet::new();
    for (_, Landed { proven, .. }) in landed(item, rollback) {
        brought.extend(&proven.red_to_green);
        brought.extend(&proven.characterized);
        brought.extend(&proven.flaky);
    }
    let failed_at_base = item.baseline.iter().flat_map(|baseline| &baseline.failed);
    let failed_earlier: HashSet<_> = before.with(Outcome::Failed).chain(failed_at_base).collect();
    let lost = before
        .with(Outcome::Passed)
        .filter(|test| after.outcome(test) != Some(Outcome::Passed) && !brought.contains(test));
    let mut worse: Vec<_> = lost
        .chain(after.with(Outcome::Failed))
        .filter(|test| !failed_earlier.contains(test))
        .map(ToString::to_string)
        .collect();
    if worse.is_empty() {
        return Ok(());
    }
    worse.sort();
    worse.dedup();
    let summary = "tests of other work would fail or be gone";
    Err(Failure::naming(FailureKind::Regression, summary, worse))
}
