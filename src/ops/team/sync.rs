//! Exchanges the state, and the commits that it refers to, with a remote.

use std::thread::sleep;
use std::time::Duration;

use serde::Serialize;

use super::outgoing::{self, Extra, Outgoing};
use super::sharing::{Sharing, or_offline};
use super::{branches, needless_refs};
use crate::error::{Error, Result};
use crate::formats::humanize::counted;
use crate::git::Git;
use crate::git::refs::{self, KeepRefs};
use crate::git::remote::{Refs, Remote};
use crate::model::event::Fact;
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;
use crate::ops::discarded::PersonsBranch;
use crate::ops::{delivery, discarded};
use crate::store::{self, Journal, events, merge, notes, state_ref, this_clone};
use crate::sys::lock::Lock;

/// How often to fetch, merge and push. A round fails when another clone pushes first, so only a
/// very busy remote uses them all.
const MAX_ROUNDS: usize = 40;
/// How often a push may fail in a row while the remote stays unchanged. It gets more than one try
/// because it may only have met another push's lock.
const MAX_REFUSALS: u32 = 3;

#[derive(Default, Serialize)]
pub struct Exchanged {
    /// The items for which other clones had new events.
    pub received: Vec<ItemId>,
    pub sent: Vec<ItemId>,
    pub warnings: Vec<String>,
}

impl Exchanged {
    /// A push may take several rounds, each of which finds some of the same items and warnings.
    fn note_sent(&mut self, outgoing: Outgoing) {
        add_new(&mut self.sent, outgoing.items);
        add_new(&mut self.warnings, outgoing.warnings);
    }
}

fn add_new<T: PartialEq>(all: &mut Vec<T>, more: Vec<T>) {
    for one in more {
        if !all.contains(&one) {
            all.push(one);
        }
    }
}

/// Writes a commit of the state that counts only if the remote accepts it, or returns `None` if
/// there is nothing to propose. It is called again whenever the remote turns out to have newer
/// state.
pub type Proposal<'a> = &'a dyn Fn() -> Result<Option<Oid>>;

fn lock_exchange(git: &Git) -> Result<Lock> {
    // A state that this release cannot read is reported before anything is fetched.
    state_ref::current(git)?;
    Lock::wait_for("the lock on fetching and pushing", &git.lock_dir().join("sync"))
}

/// Fetches and merges the remote's state, and pushes nothing.
pub fn pull(git: &Git, remote: &Remote) -> Result<Exchanged> {
    let _lock = lock_exchange(git)?;
    let mut done = Exchanged::default();
    receive(git, remote, &remote.fetch(git)?, &mut done)?;
    Ok(done)
}

/// The exchange of the `sync` command. It also sends commits that the remote lacks from earlier,
/// winds up the items that have been delivered, and makes this remote one that later commands may use.
pub fn on_request(git: &Git, remote: &Remote) -> Result<Exchanged> {
    let mut done = exchange_with(git, remote, None, &Extra::Missing)?;
    this_clone::note_synced(git, &remote.name)?;
    if delivery::wind_up_all(git)? {
        let more = exchange_with(git, remote, None, &Extra::Missing)?;
        add_new(&mut done.sent, more.sent);
        add_new(&mut done.received, more.received);
        add_new(&mut done.warnings, more.warnings);
    }
    done.warnings.extend(finish_discards(git, remote)?);
    done.warnings.extend(delete_needless_refs(git, remote, None)?);
    Ok(done)
}

/// Puts away the refs that items still have here after they were thrown away. Returns warnings.
fn finish_discards(git: &Git, remote: &Remote) -> Result<Vec<String>> {
    let names = store::names(git)?;
    let lock = state_ref::lock(git)?;
    let state = git.resolve(refs::STATE)?;
    let theirs = remote.as_last_fetched(git)?;
    let mut warnings = Vec::new();
    for id in &names {
        if let Some(item) = store::item_at(git, state.as_ref(), id)? {
            warnings.extend(discarded::finish(git, &lock, &item, &theirs)?);
        }
    }
    Ok(warnings)
}

/// Deletes the needless refs that the remote had at the last fetch: those of the item `only`, or of
/// all. The remote must have been sent every gathered ref. Returns a warning if it refuses.
pub fn delete_needless_refs(
    git: &Git,
    remote: &Remote,
    only: Option<&Item>,
) -> Result<Option<String>> {
    let _lock = lock_exchange(git)?;
    let mut theirs = remote.as_last_fetched(git)?;
    theirs.retain(|name, _| only.is_none_or(|item| discarded::is_ref_of(item, name)));
    let refusal = remote.delete(git, &needless_refs::among(git, &theirs)?).err();
    Ok(refusal.map(|fault| format!("{remote} keeps refs that are no longer needed: {fault}")))
}

/// Fetches, merges and pushes until the remote has all of this clone's state, and the `proposal`.
pub fn exchange(git: &Git, remote: &Remote, proposal: Option<Proposal>) -> Result<Exchanged> {
    exchange_with(git, remote, proposal, &Extra::Nothing)
}

pub(super) fn exchange_with(
    git: &Git,
    remote: &Remote,
    proposal: Option<Proposal>,
    extra: &Extra,
) -> Result<Exchanged> {
    let _lock = lock_exchange(git)?;
    let mut done = Exchanged::default();
    let mut theirs = remote.fetch(git)?;
    let at_first = theirs.clone();
    let mut refusals = 0;
    for _ in 0..MAX_ROUNDS {
        receive(git, remote, &theirs, &mut done)?;
        let proposed = proposal.map(|propose| propose()).transpose()?.flatten();
        let Some(state) = proposed.clone().or(state_ref::current(git)?) else { return Ok(done) };
        let outgoing = outgoing::of(git, &theirs, &state, extra)?;
        if outgoing.push.is_empty() {
            return Ok(done);
        }

        let Err(fault) = remote.push(git, &theirs, &outgoing.push) else {
            if proposed.is_some() {
                merge_state(git, &state_ref::lock(git)?, remote, &state, &mut done.warnings)?;
            }
            done.note_sent(outgoing);
            return Ok(done);
        };
        // The push may have come too late, been refused, or in fact succeeded. Only a fetch can
        // tell.
        sleep(Duration::from_millis(100) * refusals);
        let now = remote.fetch(git)?;
        if now.get(refs::STATE).is_some_and(|arrived| git.is_known_to_contain(arrived, &state)) {
            done.note_sent(outgoing);
        }
        refusals = if now == theirs { refusals + 1 } else { 0 };
        if refusals == MAX_REFUSALS {
            let pushed = if now == at_first { "nothing was pushed" } else { "not all was pushed" };
            return Err(fault.hint(format!(
                "{pushed}, and nothing is lost; {remote} must take pushes to refs/exec-lead/*, {} and the branches exec-lead/*",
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

/// Takes in what was fetched: the state, the refs that keep its commits, and the notes.
fn receive(git: &Git, remote: &Remote, theirs: &Refs, done: &mut Exchanged) -> Result<()> {
    let Some(state) = theirs.get(refs::STATE) else { return Ok(()) };
    git.make_durable()?;
    let lock = state_ref::lock(git)?;
    add_new(&mut done.received, merge_state(git, &lock, remote, state, &mut done.warnings)?);
    let own = git.refs_below("refs/exec-lead/")?;
    let mut new = theirs.clone();
    new.retain(|name, _| KeepRefs::item_of(name).is_some() && !own.contains_key(name));
    let needless = needless_refs::among(git, &new)?;
    git.create_refs(new.into_iter().filter(|(name, _)| !needless.contains_key(name)))?;
    theirs.get(refs::NOTES).map_or(Ok(()), |theirs| notes::merge(git, &lock, theirs))
}

/// Merges `state` into this clone's, and moves branches to match. Returns the items that changed.
fn merge_state(
    git: &Git,
    lock: &Lock,
    remote: &Remote,
    state: &Oid,
    warnings: &mut Vec<String>,
) -> Result<Vec<ItemId>> {
    let before = git.resolve(refs::STATE)?;
    let after = git.retry_after_gc(|| {
        let after = merge::union(git, before.as_ref(), state, &remote.to_string())?;
        if before.as_ref() != Some(&after) {
            state_ref::advance(git, lock, before.as_ref(), &after)?;
        }
        Ok(after)
    })?;
    if before.as_ref() == Some(&after) {
        return Ok(Vec::new());
    }
    let changed = merge::changed_items(git, before.as_ref(), &after)?;
    for id in &changed {
        let mut old = store::item_at(git, before.as_ref(), id)?;
        let Some(new) = store::item_at(git, Some(&after), id)? else { continue };
        if let Some(earlier) = &old
            && is_replaced(git, earlier, before.as_ref(), &after)?
        {
            // What the remote has under this name belongs to the new item.
            if !discarded::refs_of(git, earlier)?.is_empty() {
                warnings.extend(discarded::put_away_replaced(git, lock, earlier)?);
            }
            old = None;
        }
        if new.oversight.discarded {
            if old.is_some_and(|old| !old.oversight.discarded) {
                let theirs = remote.as_last_fetched(git)?;
                warnings.extend(discarded::put_away(
                    git,
                    lock,
                    &new,
                    &theirs,
                    PersonsBranch::Stays,
                )?);
            }
            continue;
        }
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

/// Whether `old`, an item of the state `before`, was thrown away and has left its name to another
/// in the present state, `after`.
fn is_replaced(git: &Git, old: &Item, before: Option<&Oid>, after: &Oid) -> Result<bool> {
    let news = events::since(git, before, after, old.id())?;
    let mut facts = news.iter().flat_map(|event| &event.facts);
    if !old.oversight.discarded && !facts.any(|fact| matches!(fact, Fact::Discarded { .. })) {
        return Ok(false);
    }
    let history = Journal::open(git, old.id())?.history()?;
    Ok(history.first().is_some_and(|first| news.iter().any(|event| event.id == first.id)))
}

/// Moves the branches that an earlier exchange could not move. Returns a warning for each that
/// still cannot be moved.
pub fn follow_all(git: &Git) -> Result<Vec<String>> {
    let lock = state_ref::lock(git)?;
    let mut warnings = Vec::new();
    for id in store::items(git)? {
        let item = Journal::open(git, &id)?.item()?;
        warnings.extend(branches::follow(git, &lock, Some(&item), &item)?);
    }
    Ok(warnings)
}

/// Fetches and merges what other clones have shared, if there is a remote to ask. It pushes
/// nothing. Returns warnings for the user.
pub fn catch_up(git: &Git) -> Result<Vec<String>> {
    let Sharing::Online(remote) = Sharing::of(git)? else { return Ok(Vec::new()) };
    Ok(pull(git, &remote).map_err(or_offline)?.warnings)
}
