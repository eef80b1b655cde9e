//! Lets an agent that was interrupted go on in its own session.
//!
//! The session's id is read from the earlier attempt's log, so it is found after a killed lead too,
//! and never leaves this machine. Only the same member at the same task and role ever gets it.

use crate::engine::member::EarlierSession;
use crate::formats::agent;
use crate::git::Git;
use crate::model::attempt::{Attempt, AttemptId, Ending, Start};
use crate::model::item::Item;
use crate::model::member::Usage;
use crate::model::results::Exit;
use crate::rules::schedule::member_choice;
use crate::store::local;
use crate::sys::text;

/// A program names its session in one of its first events.
const SEARCHED_BYTES: u64 = 256 << 10;

/// The agents' attempts just before `next` that were interrupted, newest first.
fn interrupted_before<'a>(
    item: &'a Item,
    next: &'a AttemptId,
) -> impl Iterator<Item = &'a Attempt> {
    let is_earlier = |attempt: &&Attempt| {
        let id = &attempt.start.id;
        id.task == next.task && id.role == next.role && id.number < next.number
    };
    item.attempts.iter().rev().filter(is_earlier).take_while(|attempt| {
        attempt.end.as_ref().is_some_and(|end| end.ending == Ending::Interrupted)
            && member_choice::agent(item, &attempt.start).is_some()
    })
}

/// The worktrees that the attempt `next` is not to get. A session is full of its worktree's paths,
/// so each is kept for the attempt that may resume it.
pub fn worktrees_to_avoid(item: &Item, next: &AttemptId) -> Vec<u32> {
    let worktree = |id: &AttemptId| Some(interrupted_before(item, id).next()?.start.worktree);
    if let Some(own) = worktree(next) {
        return Vec::from_iter(0..own);
    }
    let begun = item.proofs.values().filter(|proof| proof.chain.is_some());
    let due = begun.filter_map(|proof| {
        Some(item.next_attempt(Some(proof.first_task()), proof.phase().awaited_role()?))
    });
    due.filter_map(|id| worktree(&id)).collect()
}

/// The session that `start` can resume.
pub fn to_resume(git: &Git, item: &Item, start: &Start) -> Option<EarlierSession> {
    let agent = member_choice::agent(item, start)?;
    let same =
        interrupted_before(item, &start.id).take_while(|Attempt { start: earlier, .. }| {
            earlier.member == start.member
                && earlier.worktree == start.worktree
                && earlier.on == start.on
        });
    let mut found: Option<EarlierSession> = None;
    for attempt in same {
        let log = local::attempt_dir(git, item.id(), &attempt.start.id).join("output.log");
        let output = text::head(&log, SEARCHED_BYTES).unwrap_or_default();
        let Some(id) = agent::read(agent, &output, Exit::TimedOut).session else { continue };
        let session =
            found.get_or_insert_with(|| EarlierSession { id: id.clone(), usage: Usage::default() });
        if session.id == id {
            session.usage = session.usage + attempt.usage();
        }
    }
    found
}
