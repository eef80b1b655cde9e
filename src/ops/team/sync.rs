//! Exchanges the state, and everything that it speaks of, with a remote.

use std::thread::sleep;
use std::time::Duration;

use serde::Serialize;

use super::branches;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::git::refs::{self, Shelf};
use crate::git::remote::{Refs, Remote};
use crate::model::id::{ItemId, Oid};
use crate::rules::narration::counted;
use crate::store::{self, Journal, head, merge, notes};
use crate::sys::lock::Lock;

/// Each round that is lost is another clone's success, so this many take a very busy remote.
const MAX_ROUNDS: usize = 40;
/// A push that fails with the remote unchanged may still have met another's lock there.
const MAX_REFUSALS: u32 = 3;

#[derive(Default, Serialize)]
pub struct Exchanged {
    /// The items that other clones had news of.
    pub received: Vec<ItemId>,
    pub sent: Vec<ItemId>,
    pub warnings: Vec<String>,
}

/// Makes a commit of the state that counts only if the remote takes it. It is asked anew on each
/// state that the remote turns out to have.
pub type Proposal<'a> = &'a dyn Fn() -> Result<Option<Oid>>;

fn one_at_a_time(git: &Git) -> Result<Lock> {
    // A state that this release cannot read is reported before anything is fetched.
    head::current(git)?;
    Lock::wait(&git.local_dir().join("sync.lock"))
}

pub fn pull(git: &Git, remote: &Remote) -> Result<Exchanged> {
    let (_lock, mut done) = (one_at_a_time(git)?, Exchanged::default());
    receive(git, remote, &remote.fetch(git)?, &mut done)?;
    Ok(done)
}

pub fn exchange(git: &Git, remote: &Remote, proposal: Option<Proposal>) -> Result<Exchanged> {
    let (_lock, mut done) = (one_at_a_time(git)?, Exchanged::default());
    let (mut theirs, mut refusals) = (remote.fetch(git)?, 0);
    for _ in 0..MAX_ROUNDS {
        receive(git, remote, &theirs, &mut done)?;
        let proposed = proposal.map(|propose| propose()).transpose()?.flatten();
        let Some(state) = proposed.clone().or(head::current(git)?) else { return Ok(done) };
        let mut outgoing = Exchanged::default();
        let Some(updates) = updates(git, &theirs, &state, &mut outgoing)? else { return Ok(done) };

        let Err(fault) = remote.push(git, &theirs, &updates) else {
            if proposed.is_some() {
                absorb(git, &head::lock(git)?, remote, &state, &mut done.warnings)?;
            }
            done.sent = outgoing.sent;
            done.warnings.extend(outgoing.warnings);
            return Ok(done);
        };
        // Only the remote can say whether the push was too late, refused, or in fact taken.
        sleep(Duration::from_millis(100) * refusals);
        let now = remote.fetch(git)?;
        refusals = if now == theirs { refusals + 1 } else { 0 };
        if refusals == MAX_REFUSALS {
            return Err(fault.hint(format!(
                "nothing was pushed, and nothing is lost; {remote} must take atomic pushes to refs/exec-lead/*, {} and the branches exec-lead/*",
                refs::NOTES
            )));
        }
        theirs = now;
    }
    Err(Error::environment(format!(
        "other clones were quicker to push to {remote}, {MAX_ROUNDS} times running"
    ))
    .hint("try again"))
}

fn shelved(refs: Refs) -> impl Iterator<Item = (String, Oid)> {
    refs.into_iter()
        .filter(|(name, _)| Shelf::ALL.iter().any(|shelf| name.starts_with(shelf.prefix())))
}

fn receive(git: &Git, remote: &Remote, theirs: &Refs, done: &mut Exchanged) -> Result<()> {
    let Some(state) = theirs.get(refs::STATE) else { return Ok(()) };
    git.make_durable()?;
    let lock = head::lock(git)?;
    for id in absorb(git, &lock, remote, state, &mut done.warnings)? {
        if !done.received.contains(&id) {
            done.received.push(id);
        }
    }
    let own = git.refs_below("refs/exec-lead/")?;
    git.create_all(shelved(theirs.clone()).filter(|(name, _)| !own.contains_key(name)))?;
    theirs.get(refs::NOTES).map_or(Ok(()), |theirs| notes::merge(git, &lock, theirs))
}

/// Merges `state` into this clone's, and moves branches to match. Returns the items that changed.
fn absorb(
    git: &Git,
    lock: &Lock,
    remote: &Remote,
    state: &Oid,
    warnings: &mut Vec<String>,
) -> Result<Vec<ItemId>> {
    let before = git.resolve(refs::STATE)?;
    let after = merge::union(git, before.as_ref(), state, &remote.to_string())?;
    if before.as_ref() == Some(&after) {
        return Ok(Vec::new());
    }
    head::advance(git, lock, before.as_ref(), &after)?;
    let changed = merge::changed_items(git, before.as_ref(), &after)?;
    for id in &changed {
        let old = store::item_at(git, before.as_ref(), id)?;
        let Some(new) = store::item_at(git, Some(&after), id)? else { continue };
        let lost = new.team.set_aside.len();
        if lost > old.as_ref().map_or(0, |old| old.team.set_aside.len()) {
            warnings.push(format!(
                "{id}: two clones worked on it, and the work of one is set aside ({}); see `git exec-lead owner show {id}`",
                counted(lost, "event")
            ));
        }
        warnings.extend(branches::follow(git, lock, old.as_deref(), &new)?);
    }
    Ok(changed)
}

/// The refs to move on the remote so that it has `state`, or `None` if it lacks nothing.
fn updates(git: &Git, theirs: &Refs, state: &Oid, done: &mut Exchanged) -> Result<Option<Refs>> {
    let their_state = theirs.get(refs::STATE);
    let mut updates = Refs::from([(refs::STATE.to_owned(), state.clone())]);
    updates.extend(git.resolve(refs::NOTES)?.map(|notes| (refs::NOTES.to_owned(), notes)));
    done.sent = merge::changed_items(git, their_state, state)?;
    for id in &done.sent {
        let Some(item) = store::item_at(git, Some(state), id)? else { continue };
        if let Some(hold) = item.team.holds.last() {
            updates.insert(refs::lease(id), store::lease(git, id, hold)?);
        }
        let known = store::item_at(git, their_state, id)?;
        let known = known.as_deref().and_then(branches::head).cloned();
        let Some(tip) = branches::head(&item).filter(|tip| known.as_ref() != Some(tip)) else {
            continue;
        };
        if git.has_commit(tip) {
            let name = refs::branch(&item.branch_name());
            let found = theirs.get(&name).filter(|found| known.as_ref() != Some(found));
            done.warnings.extend(
                found.map(|found| branches::rescue(git, &item, found, tip)).transpose()?.flatten(),
            );
            updates.insert(name, tip.clone());
        }
    }
    updates.retain(|name, oid| theirs.get(name) != Some(oid));
    let has_shelved =
        shelved(git.refs_below("refs/exec-lead/")?).any(|(name, _)| !theirs.contains_key(&name));
    Ok((has_shelved || !updates.is_empty()).then_some(updates))
}

/// Moves the branches that an earlier exchange had to leave behind.
pub fn follow_all(git: &Git) -> Result<Vec<String>> {
    let (lock, mut warnings) = (head::lock(git)?, Vec::new());
    for id in store::items(git)? {
        let item = Journal::open(git, &id)?.item()?;
        warnings.extend(branches::follow(git, &lock, Some(&item), &item)?);
    }
    Ok(warnings)
}
