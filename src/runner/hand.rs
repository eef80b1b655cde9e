//! Working by hand: a person, or an interactive agent, fills a role under the same rules.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::conclusion::{self, Outcome};
use super::pool::{self, Pool};
use super::session::Session;
use super::{Reach, attempt, clean};
use crate::error::{Error, Kind, Result};
use crate::git::{Git, refs};
use crate::model::answer::Answer;
use crate::model::attempt::{AttemptId, Ending, Start};
use crate::model::id::{ItemId, TaskId};
use crate::model::item::Item;
use crate::model::proof::{Phase, Proof};
use crate::model::results::Exit;
use crate::model::role::Role;
use crate::ops::team::{Link, owner, report};
use crate::ops::{Listener, look, next, steer};
use crate::rules::holds::Holds;
use crate::rules::schedule;
use crate::rules::standing::{self, TaskState};
use crate::store::local;
use crate::sys::process::Finished;
use crate::sys::stop::{Stop, interrupted};
use crate::sys::wait::Wait;

#[derive(Serialize)]
pub struct Claim {
    pub item_id: ItemId,
    pub task: Option<TaskId>,
    /// All the tasks of its proof.
    pub tasks: Vec<TaskId>,
    pub role: Role,
    pub attempt: u32,
    pub by: String,
    pub branch: String,
    pub worktree: PathBuf,
    pub brief: PathBuf,
    /// Where a result may be written before `submit`.
    pub result: PathBuf,
}

impl Claim {
    fn of(session: &Session, item: &Item, start: &Start) -> Self {
        let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
        let folder = local::attempt_dir(session.git, &session.bench.item, &start.id);
        Self {
            item_id: session.bench.item.clone(),
            task: start.id.task.clone(),
            tasks: proof.map(|proof| proof.tasks.clone()).unwrap_or_default(),
            role: start.id.role,
            attempt: start.id.number,
            by: start.member.clone(),
            branch: start.claim.clone().unwrap_or_default(),
            worktree: Pool::Claims.worktree(&session.bench, start.worktree).path,
            brief: folder.join("brief.md"),
            result: folder.join("result.yaml"),
        }
    }
}

/// With no task it is the review, and with no role the one whose turn it is. No configured
/// command runs, so `setup` is the claimant's to do.
pub fn claim(
    git: &Git,
    id: &ItemId,
    task: Option<&TaskId>,
    role: Option<Role>,
    by: String,
    listener: &dyn Listener,
) -> Result<Claim> {
    owner::hold(git, &Link::of(git)?, id)?.iter().for_each(|warning| listener.note(warning));
    let session = Session::open(git, id, listener)?.without_commands();
    let (item, start) = loop {
        let item = session.item()?;
        let proof = task
            .filter(|_| role != Some(Role::Validate))
            .map(|task| steer::proof_of(&item, task))
            .transpose()?;
        let role = next::claimable(&item, proof, role, local::is_running(git, id))?;
        let Some(on) = attempt::footing(&session, &item, proof, &item.tip)? else { continue };
        let attempt = item.next_attempt(proof.map(Proof::lead), role);
        let name = attempt.task.as_ref().map_or("review", TaskId::as_str);
        let claim = Some(format!("exec-lead-task/{id}/{name}-{role}-{}", attempt.number));
        let worktree = item.attempts.len() as u32;
        let start = Start {
            id: attempt,
            proof: proof.map(|proof| proof.id.clone()),
            on,
            ahead: Vec::new(),
            member: by.clone(),
            claim,
            slot: 0,
            worktree,
        };
        if attempt::begin(&session, proof, &start)? {
            break (item.clone(), start);
        }
    };
    let furnish = || {
        let (worktree, head) =
            (Pool::Claims.worktree(&session.bench, start.worktree), start.on.head());
        // A claim that another clone's work has set aside had this number too.
        if let Some(saved) = clean::rescue(&session.bench, &item, Pool::Claims, start.worktree)? {
            listener.note(&format!("the files of an earlier claim are kept as {saved}"));
        }
        worktree.link(&refs::branch(start.claim.as_deref().unwrap_or_default()), head)?;
        pool::assign(&worktree, &start)?;
        let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
        attempt::write_brief(
            &session,
            &start,
            attempt::carry_over(&session, &worktree, proof, head)?,
        )
    };
    furnish().or_else(|fault| conclusion::interrupt(&session, &start).and(Err(fault)))?;
    Ok(Claim::of(&session, &item, &start))
}

/// The claim on `task`, or the one whose worktree or branch this is, or the item's only one.
pub fn find(git: &Git, id: Option<&ItemId>, task: Option<&TaskId>) -> Result<(ItemId, Start)> {
    let items = id.map_or_else(|| look::all_items(git), |id| Ok(vec![look::item(git, id)?]))?;
    let branch = git.head().ok().and_then(|(_, branch)| branch);
    let is_here = |item: &Item, start: &Start| {
        start.claim == branch || git.root == Pool::Claims.path(git, item.id(), start.worktree)
    };
    let claims = items
        .iter()
        .flat_map(|item| item.attempts.iter().map(move |attempt| (item, attempt)))
        .filter(|(_, attempt)| attempt.start.claim.is_some());
    let is_for = |item: &Item, start: &Start| {
        task.is_none_or(|task| item.proof_for(task).map(Proof::lead) == start.id.task.as_ref())
    };
    let claims: Vec<_> = claims.filter(|(item, attempt)| is_for(item, &attempt.start)).collect();
    let open: Vec<_> = claims.iter().filter(|(_, attempt)| attempt.end.is_none()).collect();
    match (claims.iter().rfind(|(item, attempt)| is_here(item, &attempt.start)), &open[..]) {
        (Some((item, attempt)), _) if attempt.end.is_some() => Err(stale(item, &attempt.start.id)),
        (Some((item, attempt)), _) | (None, [(item, attempt)]) => {
            Ok((item.id().clone(), attempt.start.clone()))
        }
        (None, []) => Err(Error::refused("there is no open claim")
            .hint("git exec-lead claim ITEM TASK --role ROLE")),
        (None, _) => Err(Error::input("several claims are open")
            .hint("run this in the claim's worktree, or name the item and the task")),
    }
}

fn stale(item: &Item, attempt: &AttemptId) -> Error {
    Error::refused(format!(
        "the claim is stale: {attempt} is over, or its task has moved on; nothing was landed"
    ))
    .hint(format!(
        "your files stay where they are; to see what is open: git exec-lead next {}",
        item.id()
    ))
}

/// Gives a claim up. Its files are saved, and the next attempt starts from them.
pub fn release(git: &Git, id: &ItemId, start: &Start, listener: &dyn Listener) -> Result<()> {
    conclusion::interrupt(&Session::open(git, id, listener)?.without_commands(), start)?;
    local::ring(git, id);
    Ok(())
}

#[derive(Serialize)]
pub struct Submitted {
    pub item_id: ItemId,
    pub task: Option<TaskId>,
    pub role: Role,
    /// The tests are red, the code has landed, or the review is recorded.
    pub accepted: bool,
    pub state: Option<TaskState>,
    /// Why not.
    pub reason: Option<String>,
    /// The attempt that is open in the same worktree, after one that failed.
    pub again: Option<Claim>,
}

/// Takes the claim's files through the proof and the queue, or has a running lead do so.
pub fn submit(
    git: &Git,
    id: &ItemId,
    start: &Start,
    result: Option<Answer>,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Submitted> {
    owner::confirm(git, id)?;
    let session = Session::open(git, id, listener)?;
    let item = session.item()?;
    let proof = |item: &Item| start.proof.as_ref().and_then(|id| item.proofs.get(id)).cloned();
    let is_current = proof(&item)
        .map_or(start.proof.is_none() && start.on.tip == item.tip, |proof| proof.is_at(start));
    if !is_current || item.oversight.is_stopped() {
        conclusion::interrupt(&session, start)?;
        return Err(stale(&item, &start.id));
    }
    let finished = Finished { exit: Exit::Code(0), printed: 0, denials: Vec::new(), hint: None };
    conclusion::conclude(
        &session,
        start,
        &Outcome { finished: Some(&finished), result, ..Outcome::default() },
        stop,
    )?;
    local::ring(git, id);

    let is_pending = |item: &Item| {
        let steps = schedule::steps(item, &[], 0);
        start.proof.as_ref().is_some_and(|id| steps.iter().any(|step| step.proofs().contains(id)))
    };
    let mut wait = Wait::start();
    while is_pending(&*session.item()?) {
        match local::take_run_lock(git, id) {
            _ if stop.is_set() => {
                return Err(interrupted()
                    .hint(format!("the work is saved; git exec-lead run {id} judges it")));
            }
            Ok(running) => drop(super::run(git, id, Reach::Queue, &running, listener, stop)?),
            Err(busy) if busy.kind == Kind::Busy => {
                wait.goes_on(|| Some(format!("waiting for the verdict, since {busy}")));
                std::thread::sleep(Duration::from_millis(100));
            }
            Err(fault) => return Err(fault),
        }
    }
    // A lead that is running commits the report itself, when it ends.
    match local::take_run_lock(git, id) {
        Ok(_running) => report::keep_current(git, id, listener)?,
        Err(busy) if busy.kind == Kind::Busy => {}
        Err(fault) => return Err(fault),
    }
    verdict(&session, start)
}

fn verdict(session: &Session, start: &Start) -> Result<Submitted> {
    let item = session.item()?;
    let (holds, proof) =
        (Holds::of(&item), start.proof.as_ref().and_then(|id| item.proofs.get(id)));
    let ending = item
        .attempts
        .iter()
        .rfind(|attempt| attempt.start.id == start.id)
        .and_then(|attempt| Some(&attempt.end.as_ref()?.ending));
    let has_passed = |proof: &Proof| {
        proof.phase == Phase::Landed
            || (start.id.role == Role::Test && proof.phase.role() != Some(Role::Test))
    };
    let reason = match (ending, proof) {
        (Some(Ending::Failed(failure)), _) => Some(failure.summary.clone()),
        (Some(Ending::Delivered), None) => None,
        (Some(Ending::Delivered), Some(proof)) if has_passed(proof) => None,
        (_, proof) => {
            let setback = proof
                .and_then(|proof| proof.setback.as_ref())
                .filter(|_| !proof.is_some_and(|proof| holds.holds(proof)));
            Some(setback.map_or("it waits for a defect or a dependency".to_owned(), |setback| {
                setback.failure.summary.clone()
            }))
        }
    };
    let again =
        item.open_attempts().find(|open| open.start.claim == start.claim).map(|open| &open.start);
    again.map(|again| attempt::write_brief(session, again, true)).transpose()?;
    Ok(Submitted {
        item_id: item.id().clone(),
        task: start.id.task.clone(),
        role: start.id.role,
        accepted: reason.is_none(),
        state: proof.map(|proof| standing::task_state(&item, &holds, proof)),
        reason,
        again: again.map(|again| Claim::of(session, &item, again)),
    })
}

/// Removes the worktrees and branches of claims that are over, after giving all that they hold a ref.
pub fn clear(session: &Session) -> Result<()> {
    let (git, item) = (session.git, session.item()?);
    for start in item.attempts.iter().map(|attempt| &attempt.start) {
        let Some(branch) = &start.claim else { continue };
        let worktree = Pool::Claims.worktree(&session.bench, start.worktree);
        if !worktree.exists()
            || worktree.path == git.root
            || item.open_attempts().any(|open| open.start.claim == start.claim)
        {
            continue;
        }
        let tree = worktree.snapshot(&pool::not_work(&session.bench, &worktree))?;
        let own = git.resolve(&refs::branch(branch))?;
        let left = git.commit(
            &tree,
            own.as_ref().unwrap_or(start.on.head()),
            "Keep what a claim left behind\n",
        )?;
        git.keep(refs::Shelf::Attempts, item.id(), "claim", &left)?;
        pool::remove(&session.bench, Pool::Claims, start.worktree)?;
        // Git keeps a branch that someone has checked out elsewhere, and so it should.
        let _ = git.call(&["branch", "--delete", "--force", branch]).run();
    }
    Ok(())
}
