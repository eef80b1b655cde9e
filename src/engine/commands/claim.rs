//! `claim`: gives a person, or an interactive agent, a worktree in which to fill a role by hand.

use std::path::PathBuf;

use serde::Serialize;

use crate::engine::attempt::{finish, start};
use crate::engine::cleanup;
use crate::engine::exec::pool::{self, Pool};
use crate::engine::exec::{copies, siblings};
use crate::engine::session::Session;
use crate::error::{Error, Result};
use crate::git::{Git, refs};
use crate::model::attempt::{AttemptId, Start};
use crate::model::id::{ItemId, TaskId};
use crate::model::item::Item;
use crate::model::proof::Proof;
use crate::model::role::Role;
use crate::ops::team::{Sharing, owner};
use crate::ops::{Listener, lookup, next, query};
use crate::store::local;

#[derive(Serialize)]
pub struct Claim {
    pub item_id: ItemId,
    pub task: Option<TaskId>,
    /// All the tasks that share its proof.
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
    pub(super) fn of(session: &Session, item: &Item, start: &Start) -> Self {
        let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
        let folder = local::attempt_dir(session.git, item.id(), &start.id);
        Self {
            item_id: item.id().clone(),
            task: start.id.task.clone(),
            tasks: proof.map(|proof| proof.tasks.clone()).unwrap_or_default(),
            role: start.id.role,
            attempt: start.id.number,
            by: start.member.clone(),
            branch: start.claim.clone().unwrap_or_default(),
            worktree: Pool::Claims.worktree(&session.executor, start.worktree).path,
            brief: folder.join("brief.md"),
            result: folder.join("result.yaml"),
        }
    }
}

/// With no task, it claims the review. With no role, it claims the one whose turn it is. No
/// configured command runs, so whoever claims must run `setup` themselves.
pub fn claim(
    git: &Git,
    id: &ItemId,
    task: Option<&TaskId>,
    role: Option<Role>,
    by: String,
    listener: &dyn Listener,
) -> Result<Claim> {
    for warning in owner::hold(git, &Sharing::of(git)?, id)? {
        listener.note(&warning);
    }
    let session = Session::open(git, id, listener)?.without_commands();
    // A run or another claim may change the item between reading it and recording the start.
    loop {
        let item = session.item()?;
        let Some(start) = try_start(&session, &item, task, role, &by)? else { continue };
        if let Err(fault) = prepare_worktree(&session, &item, &start) {
            finish::interrupt(&session, &start)?;
            return Err(fault);
        }
        return Ok(Claim::of(&session, &item, &start));
    }
}

/// Records the start of the claim. Returns `None` if `item` turned out not to be current.
fn try_start(
    session: &Session,
    item: &Item,
    task: Option<&TaskId>,
    role: Option<Role>,
    by: &str,
) -> Result<Option<Start>> {
    let proof = match task {
        Some(task) if role != Some(Role::Validate) => Some(lookup::proof_of(item, task)?),
        _ => None,
    };
    let role = next::claimable(item, proof, role, local::is_running(session.git, item.id()))?;
    let Some(on) = start::starting_commits(session, proof, &item.tip)? else { return Ok(None) };
    let id = item.next_attempt(proof.map(Proof::first_task), role);
    let name = id.task.as_ref().map_or("review", TaskId::as_str);
    let start = Start {
        claim: Some(format!("exec-lead-task/{}/{name}-{role}-{}", item.id(), id.number)),
        id,
        proof: proof.map(|proof| proof.id.clone()),
        on,
        ahead: Vec::new(),
        member: by.to_owned(),
        slot: 0,
        worktree: item.attempts.len() as u32,
    };
    Ok(start::record(session, proof, &start)?.then_some(start))
}

fn prepare_worktree(session: &Session, item: &Item, start: &Start) -> Result<()> {
    // An earlier claim had the same number if another clone's work has since set it aside.
    if let Some(saved) = cleanup::rescue(&session.executor, item, Pool::Claims, start.worktree)? {
        session.listener.note(&format!("the files of an earlier claim are kept as {saved}"));
    }
    let worktree = Pool::Claims.worktree(&session.executor, start.worktree);
    worktree.link(&refs::branch(start.claim.as_deref().unwrap_or_default()), start.on.head())?;
    pool::assign(&worktree, start)?;
    copies::bring_for_claim(&session.executor, &worktree, start.on.head())?;
    siblings::link(&session.executor, start.on.head())?;
    let proof = start.proof.as_ref().and_then(|id| item.proofs.get(id));
    let has_earlier_files = start::restore_earlier_files(session, &worktree, proof, start)?;
    start::write_brief(session, start, has_earlier_files)
}

/// Finds the claim that a command is about. Among the claims on `id` and `task`, where those are
/// given, it is the one whose worktree or branch the user is in, or else the only one that is open.
pub fn find(git: &Git, id: Option<&ItemId>, task: Option<&TaskId>) -> Result<(ItemId, Start)> {
    let items = match id {
        Some(id) => vec![query::item(git, id)?],
        None => query::all_items(git)?,
    };
    let mut claims = Vec::new();
    for item in &items {
        for attempt in item.attempts.iter().filter(|attempt| attempt.start.claim.is_some()) {
            let claimed = attempt.start.id.task.as_ref();
            if task.is_none_or(|task| item.proof_for(task).map(Proof::first_task) == claimed) {
                claims.push((item, attempt));
            }
        }
    }

    let branch = git.head().ok().and_then(|(_, branch)| branch);
    let here = claims.iter().rfind(|(item, attempt)| {
        attempt.start.claim == branch
            || git.root == Pool::Claims.path(git, item.id(), attempt.start.worktree)
    });
    if let Some((item, attempt)) = here {
        if attempt.end.is_some() {
            return Err(stale(item, &attempt.start.id));
        }
        return Ok((item.id().clone(), attempt.start.clone()));
    }
    claims.retain(|(_, attempt)| attempt.end.is_none());
    match &claims[..] {
        [(item, attempt)] => Ok((item.id().clone(), attempt.start.clone())),
        [] => Err(Error::refused("there is no open claim")
            .hint("git exec-lead claim ITEM TASK --role ROLE")),
        _ => Err(Error::input("several claims are open")
            .hint("run this in the claim's worktree, or name the item and the task")),
    }
}

pub(super) fn stale(item: &Item, attempt: &AttemptId) -> Error {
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
    finish::interrupt(&Session::open(git, id, listener)?.without_commands(), start)?;
    local::wake_run(git, id);
    Ok(())
}
