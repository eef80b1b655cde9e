//! One attempt: a worktree and a brief for the member, and then a commit of what it left.

use std::path::Path;

use super::member::{Launch, Launched};
use super::pool::{self, Lease, Pool};
use super::session::Session;
use super::{brief, prerequisites, queue};
use crate::error::{Error, Kind, Result};
use crate::formats;
use crate::git::refs::{self, Shelf};
use crate::git::worktree;
use crate::model::answer::Answer;
use crate::model::attempt::{End, Ending, Start};
use crate::model::event::Fact;
use crate::model::failure::Failure;
use crate::model::id::{Oid, ProofId};
use crate::model::item::Item;
use crate::model::member::Usage;
use crate::model::path::RepoPath;
use crate::model::plan::TestsKind;
use crate::model::proof::{Chain, Proof};
use crate::model::role::Role;
use crate::ops;
use crate::rules::authority::{self, Ruling};
use crate::rules::delivery::{self, Seen};
use crate::rules::{casting, message, routing};
use crate::store::local;
use crate::sys::process::{FLOOD_BYTES, Finished};
use crate::sys::stop::Stop;
use crate::sys::text;

/// With no proof, it is the review of the whole branch.
pub fn run(session: &Session, id: Option<&ProofId>, role: Role, stop: &Stop) -> Result<()> {
    let (git, item) = (session.git, session.item()?);
    let proof = id.and_then(|id| item.proofs.get(id));
    if id.is_some() && proof.is_none_or(|proof| proof.phase.role() != Some(role)) {
        return Ok(());
    }
    let Some(on) = footing(session, &item, proof)? else { return Ok(()) };
    let cast = casting::choose(&item, proof, role)
        .ok_or_else(|| Error::environment(format!("no member of {role} takes this task")))?;
    let attempt = item.next_attempt(proof.map(Proof::lead), role);
    let folder = local::attempt_dir(git, item.id(), &attempt);
    worktree::remove(&folder)?;

    let reserved: Vec<_> = item.open_attempts().map(|open| open.start.worktree).collect();
    let lease = Lease::take(&session.bench, Pool::Members, &reserved)?;
    let is_carried =
        furnish(session, &item, &lease, proof, on.head(), &folder.join("setup.log"), stop)?;
    let start = Start {
        id: attempt,
        proof: id.cloned(),
        on,
        member: cast.name.to_owned(),
        claim: None,
        slot: lease.slot,
        worktree: lease.number,
    };
    text::write(
        &folder.join("brief.md"),
        brief::write(&session.bench, &item, &start, is_carried)?,
    )?;
    let is_wanted = |now: &Item| {
        id.and_then(|id| now.proofs.get(id)).map(|now| (now.phase, &now.chain))
            == proof.map(|then| (then.phase, &then.chain))
    };
    if stop.is_set()
        || !session.record(|now| {
            Ok(is_wanted(now).then(|| Fact::AttemptStarted(start.clone())).into_iter().collect())
        })?
    {
        return Ok(());
    }

    let target =
        || item.package.target.as_ref().and_then(|target| git.resolve(&refs::branch(target)).ok());
    let target_before = target();
    let Launched { finished, usage } = Launch {
        session,
        item: &item,
        start: &start,
        member: cast.member,
        lease: &lease,
        folder: &folder,
    }
    .run(stop);
    let moved = item.package.target.as_deref().filter(|_| target() != target_before);
    conclude(session, &start, finished.as_ref().ok(), usage, moved)?;
    finished
        .map(drop)
        .or_else(|fault| if fault.kind == Kind::Interrupted { Ok(()) } else { Err(fault) })
}

/// Saves the work of attempts whose lead died, so that the next ones start from it.
pub fn recover(session: &Session) -> Result<()> {
    session
        .item()?
        .open_attempts()
        .try_for_each(|open| conclude(session, &open.start, None, Usage::default(), None))
}

/// The commits that the member starts on. `None` if the proof had to go back to its tests.
fn footing(session: &Session, item: &Item, proof: Option<&Proof>) -> Result<Option<Chain>> {
    let Some((proof, chain)) = proof.and_then(|proof| Some((proof, proof.chain.as_ref()?))) else {
        return Ok(Some(Chain::on(item.tip.clone())));
    };
    match queue::replayed(
        session.git,
        Some(chain),
        if proof.stale { &item.tip } else { &chain.tip },
    )? {
        Ok(moved) => {
            if let Some(tests) = moved.tests.as_ref().filter(|_| moved != *chain) {
                session.git.keep(
                    Shelf::Attempts,
                    item.id(),
                    &format!("{}/replayed", proof.lead()),
                    tests,
                )?;
            }
            Ok(Some(moved))
        }
        Err((role, setback)) => queue::send_back(session, proof, role, setback).map(|()| None),
    }
}

/// Makes the worktree ready. Returns whether it holds an earlier attempt's files.
fn furnish(
    session: &Session,
    item: &Item,
    lease: &Lease,
    proof: Option<&Proof>,
    head: &Oid,
    log: &Path,
    stop: &Stop,
) -> Result<bool> {
    let has_no_project = item.evidence.as_ref().is_some_and(|evidence| evidence.fault.is_some());
    if let Some(failure) = lease.prepare(head, log, stop)?.filter(|_| !has_no_project) {
        return Err(prerequisites::with_output(Error::environment(failure.summary), log));
    }
    let Some(carry) = proof.and_then(|proof| proof.carry.as_ref()) else { return Ok(false) };
    match session.git.replayed_tree(carry, head)? {
        Ok(tree) => lease.worktree.lay(&tree).map(|()| true),
        Err(_conflict) => Ok(false),
    }
}

/// What a member left in its worktree.
#[derive(Default)]
struct Left {
    commit: Option<Oid>,
    files: Vec<RepoPath>,
    breach: Option<Failure>,
}

/// Records the attempt's end. With no `finished`, the member was stopped.
fn conclude(
    session: &Session,
    start: &Start,
    finished: Option<&Finished>,
    usage: Usage,
    moved: Option<&str>,
) -> Result<()> {
    let item = session.item()?;
    let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
    let Left { commit, files, breach } = save(session, &item, proof, start)?;
    let answer =
        read_answer(&local::attempt_dir(session.git, item.id(), &start.id).join("result.yaml"));
    let breached = breach.is_some();
    let ending: Ending = delivery::ending(Seen {
        role: start.id.role,
        kind: proof.map_or(TestsKind::Check, |proof| proof.kind),
        exit: finished.map(|finished| finished.exit),
        timeout: item.config().run.attempt_timeout,
        flooded: finished.is_some_and(|finished| finished.printed >= FLOOD_BYTES),
        answer: &answer,
        breach,
        changed: commit.is_some(),
        moved,
    });
    let end = End {
        id: start.id.clone(),
        ending,
        commit,
        breached,
        files,
        answer: answer.ok().flatten(),
        usage,
    };
    session.record(|now| Ok(routing::after_attempt(now, end, &mut ops::desk(now)))).map(drop)
}

/// Commits the worktree's files under the attempt's ref. Commits that the member made itself are
/// folded into this one.
fn save(session: &Session, item: &Item, proof: Option<&Proof>, start: &Start) -> Result<Left> {
    let (git, bench, parent) = (session.git, &session.bench, start.on.head());
    let worktree = Pool::Members.worktree(bench, start.worktree);
    if !worktree.exists() {
        return Ok(Left::default());
    }
    let mut tree = worktree.snapshot(&pool::not_work(bench, &worktree))?;
    if tree == git.tree_of(parent)? {
        return Ok(Left::default());
    }

    let look = |tree: &Oid| {
        git.with_diff(parent, tree, |diff| {
            authority::rule(item, &bench.suites, proof, start.id.role, diff)
        })
    };
    let Ruling { dropped, mut files, mut breach } = look(&tree)?;
    if !dropped.is_empty() {
        tree = git.restored(&tree, parent, &dropped)?;
        Ruling { files, breach, .. } = look(&tree)?;
    }
    if files.is_empty() {
        return Ok(Left::default());
    }
    let commit = git.commit(&tree, parent, &message::commit(item, proof, start.id.role))?;
    let attempt = format!("{}-{}", start.id.role, start.id.number);
    let label = start.id.task.as_ref().map_or(attempt.clone(), |task| format!("{task}/{attempt}"));
    git.keep(Shelf::Attempts, item.id(), &label, &commit)?;
    Ok(Left { commit: Some(commit), files, breach })
}

fn read_answer(path: &Path) -> Result<Option<Answer>> {
    // The message enters the state, so it names the variable and no path of this machine.
    const NAME: &str = "$EXEC_LEAD_RESULT";
    if !path.exists() {
        return Ok(None);
    }
    formats::answer::read(NAME, &text::read(path, NAME, formats::answer::MAX_BYTES)?)
}
