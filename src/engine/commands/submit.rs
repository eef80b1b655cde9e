//! `submit`: ends a claim as a member's attempt would end, and waits for the verdict on its files.

use std::time::Duration;

use serde::Serialize;

use super::claim::{self, Claim};
use crate::engine::attempt::finish::{self, Outcome};
use crate::engine::attempt::start;
use crate::engine::run::{self, Reach};
use crate::engine::session::Session;
use crate::error::{Kind, Result};
use crate::git::Git;
use crate::model::answer::Answer;
use crate::model::attempt::{Ending, Start};
use crate::model::id::{ItemId, ProofId, TaskId};
use crate::model::item::Item;
use crate::model::proof::{Phase, Proof};
use crate::model::results::Exit;
use crate::model::role::Role;
use crate::ops::Listener;
use crate::ops::team::{owner, report};
use crate::rules::oversight::status::{self, TaskState};
use crate::rules::schedule;
use crate::rules::schedule::blockers::Blockers;
use crate::store::local;
use crate::sys::process::Finished;
use crate::sys::stop::{Stop, interrupted};
use crate::sys::wait::Wait;
use crate::views::breaks;

#[derive(Serialize)]
pub struct Submitted {
    pub item_id: ItemId,
    pub task: Option<TaskId>,
    pub role: Role,
    /// The tests are red, the code has landed, or the review is recorded.
    pub accepted: bool,
    pub state: Option<TaskState>,
    /// Why the work was not accepted.
    pub reason: Option<String>,
    /// After a failed attempt, the next one, which is open in the same worktree.
    pub again: Option<Claim>,
}

pub fn run(
    git: &Git,
    id: &ItemId,
    start: &Start,
    result: Option<Answer>,
    listener: &dyn Listener,
    stop: &Stop,
) -> Result<Submitted> {
    for warning in owner::confirm(git, id)? {
        listener.note(&format!("warning: {warning}"));
    }
    let session = Session::open(git, id, listener)?;
    let item = session.item()?;
    let is_current = match &start.proof {
        Some(proof) => item.proofs.get(proof).is_some_and(|proof| proof.is_at(start)),
        None => start.on.tip == item.tip,
    };
    if !is_current || item.oversight.is_stopped() {
        finish::interrupt(&session, start)?;
        return Err(claim::stale(&item, &start.id));
    }
    let finished = Finished::with(Exit::Code(0));
    let outcome = Outcome { finished: Some(&finished), result, ..Outcome::default() };
    finish::record(&session, start, &outcome, stop)?;
    local::wake_run(git, id);

    if let Some(proof) = &start.proof {
        wait_for_verdict(&session, proof, stop)?;
    }
    // If a lead is running, it commits the report itself when it ends.
    match local::take_run_lock(git, id) {
        Ok(_running) => report::keep_current(git, id, listener)?,
        Err(busy) if busy.kind == Kind::Busy => {}
        Err(fault) => return Err(fault),
    }
    describe(&session, start)
}

/// Takes the proof through red or green and through the queue. If a lead is running, that one does
/// it, and this only waits.
fn wait_for_verdict(session: &Session, proof: &ProofId, stop: &Stop) -> Result<()> {
    let git = session.git;
    let id = &session.executor.item;
    let is_pending = |item: &Item| {
        schedule::steps(item, &[], 0).iter().any(|step| step.proofs().contains(proof))
    };
    let mut wait = Wait::start();
    while is_pending(&*session.item()?) {
        if stop.is_set() {
            let hint = format!("the work is saved; git exec-lead run {id} judges it");
            return Err(interrupted().hint(hint));
        }
        match local::take_run_lock(git, id) {
            Ok(running) => {
                run::run(git, id, Reach::Queue, &running, session.listener, stop)?;
            }
            Err(busy) if busy.kind == Kind::Busy => {
                wait.still_waiting(|| Some(format!("waiting for the verdict, since {busy}")));
                std::thread::sleep(Duration::from_millis(100));
            }
            Err(fault) => return Err(fault),
        }
    }
    Ok(())
}

fn describe(session: &Session, submitted: &Start) -> Result<Submitted> {
    let item = session.item()?;
    let blockers = Blockers::of(&item);
    let proof = submitted.proof.as_ref().and_then(|id| item.proofs.get(id));
    let reason = why_not_accepted(&item, &blockers, proof, submitted);
    let again = item.open_attempts().map(|open| &open.start).find(|it| it.claim == submitted.claim);
    if let Some(again) = again {
        start::write_brief(session, again, true)?;
    }
    Ok(Submitted {
        item_id: item.id().clone(),
        task: submitted.id.task.clone(),
        role: submitted.id.role,
        accepted: reason.is_none(),
        state: proof.map(|proof| status::task_state(&item, &blockers, proof)),
        reason,
        again: again.map(|again| Claim::of(session, &item, again)),
    })
}

fn why_not_accepted(
    item: &Item,
    blockers: &Blockers,
    proof: Option<&Proof>,
    submitted: &Start,
) -> Option<String> {
    let has_passed = |proof: &Proof| {
        let is_red_proved =
            submitted.id.role == Role::Test && proof.phase().role() != Some(Role::Test);
        is_red_proved || proof.phase() == Phase::Landed
    };
    let attempt = item.attempts.iter().rfind(|attempt| attempt.start.id == submitted.id);
    match attempt.and_then(|attempt| attempt.end.as_ref()).map(|end| &end.ending) {
        Some(Ending::Failed(failure)) => return Some(failure.summary.clone()),
        Some(Ending::Delivered) if proof.is_none_or(has_passed) => return None,
        _ => {}
    }
    if let Some(open) = proof.and_then(Proof::open_challenge)
        && open.failures == 0
    {
        return Some(format!(
            "{}, so test-implementer is challenged to add tests",
            breaks::summary(&open.breaks)
        ));
    }
    if let Some(proof) = proof
        && let Some(setback) = &proof.setback
        && !blockers.block(proof)
    {
        return Some(setback.failure.summary.clone());
    }
    Some("it waits for a defect or a dependency".to_owned())
}
