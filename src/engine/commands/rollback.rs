//! `rollback`: takes landed work back with revert commits, which are tested. No history is rewritten.

use crate::engine::session::Session;
use crate::error::{Error, Kind, Result};
use crate::git::Git;
use crate::model::evidence::Evidence;
use crate::model::failure::first_few;
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;
use crate::model::proof::{Landing, Rollback};
use crate::model::results::MovedTest;
use crate::ops::locate;
use crate::ops::team::report;
use crate::ops::{Listener, foreign_commits, intake, landing, persons_commits};
use crate::rules::oversight::rollback;
use crate::rules::proof::KnownTests;
use crate::rules::roles::commit_message;
use crate::store::local;
use crate::sys::stop::Stop;

/// `choose` says which work is taken back. Its tasks are then as if they had never been started.
pub fn run(
    git: &Git,
    id: &ItemId,
    choose: impl FnOnce(&Item) -> Result<Rollback>,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Rollback> {
    let session = Session::open(git, id, listener)?;
    let _running = local::take_run_lock(git, id)?;
    session.with_journal(|journal| persons_commits::take_in(git, journal))?;
    session.with_journal(|journal| landing::finish(git, journal))?;
    let item = session.item()?;
    foreign_commits::ensure_none(git, &item)?;
    let mut chosen = choose(&item)?;
    let mut tested = revert_and_test(&session, &item, &chosen, stop);
    if let Err(refusal) = &tested
        && refusal.kind == Kind::Refused
        && let Some(wider) = rollback::widened(&item, &chosen)
    {
        tested = revert_and_test(&session, &item, &wider, stop);
        if tested.is_ok() {
            listener.note("later tasks of the plan have built on that work, so they go with it");
        }
        chosen = wider;
    }
    let landing = Landing {
        old: item.branch.clone(),
        proofs: Vec::new(),
        rollback: Some(chosen.clone()),
        evidence: tested?,
    };
    if !session.with_journal(|journal| landing::land(git, journal, &item.tip, landing))? {
        return Err(Error::refused("the item changed meanwhile, and nothing was rolled back")
            .hint("try again"));
    }
    report::keep_current(git, id, listener)?;
    Ok(chosen)
}

/// Returns the suite's result on the reverts, or refuses if they do not apply or break other work.
fn revert_and_test(
    session: &Session,
    item: &Item,
    chosen: &Rollback,
    stop: &Stop,
) -> Result<Evidence> {
    let reverted = revert(session.git, item, chosen)?;
    let before = session.results.baseline(&item.tip, stop)?.results;
    let undone = rollback::landed(item, chosen).flat_map(|(proof, _)| proof.moved_tests());
    let known = KnownTests::at(&item.tip, &before)
        .and_moves(undone.map(MovedTest::reversed))
        .granting(item.tasks.values());
    let (measured, verdict) = session.results.expect_green(&reverted, &known, stop, |after| {
        rollback::judge(item, chosen, &before, after)
    })?;
    verdict.map_err(|failure| refused(item.id(), &failure.summary))?;
    Ok(measured.evidence)
}

/// Makes a revert of each chosen commit on top of the item's tip, and returns the last.
fn revert(git: &Git, item: &Item, chosen: &Rollback) -> Result<Oid> {
    let on_target = commits_on_target(git, item)?;
    let mut head = item.tip.clone();
    for (proof, landed) in rollback::landed(item, chosen) {
        let task = proof.first_task();
        for commit in [&landed.chain.code, &landed.chain.tests].into_iter().flatten() {
            for tip in &on_target {
                if git.contains(tip, commit)? {
                    let message = format!("task {task} is on the item's target already");
                    return Err(Error::refused(message).hint("revert it there"));
                }
            }
            let tree = git.reverted_tree(commit, &head)?.map_err(|files| {
                refused(
                    item.id(),
                    &format!("later work builds on task {task}, in {}", first_few(&files)),
                )
            })?;
            head = git.commit(&tree, &head, &commit_message::revert(item, proof, commit))?;
        }
    }
    Ok(head)
}

fn refused(id: &ItemId, why: &str) -> Error {
    Error::refused(format!("nothing was rolled back: {why}"))
        .hint(format!("roll back to a checkpoint instead: git exec-lead rollback {id}"))
}

/// Commits whose whole history the target has. A revert on the item's branch would not take that
/// work off the target.
fn commits_on_target(git: &Git, item: &Item) -> Result<Vec<Oid>> {
    let mut commits = vec![item.package.base.clone()];
    commits.extend(item.delivered.clone());
    if let Ok((_, target)) = intake::target_of(git, item) {
        let is_merged = !item.landed.is_empty() && locate::is_merged(git, item, &target)?;
        commits.push(if is_merged { item.tip.clone() } else { target });
    }
    Ok(commits)
}
