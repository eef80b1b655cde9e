//! Gives each item to the lead or to the other orchestrator, and never to both. Each change returns
//! warnings for the user.

use std::sync::Arc;

use super::log::{change, current, history};
use crate::error::{Error, Kind, Result};
use crate::git::Git;
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::model::oversight::Choice;
use crate::model::takeover::{Entry, Side, Stage, Step};
use crate::model::team::Holder;
use crate::ops::manual_change;
use crate::ops::team::{self, Sharing, owner};
use crate::rules::oversight::decision::{self, Request};
use crate::rules::takeover::Takeover;
use crate::rules::team::pass;
use crate::store::{self, Journal, local, state_ref, takeover};
use crate::sys::clock;
use crate::sys::lock::Lock;

/// The lead's item of that id, or `None` if the lead has never taken it in.
pub fn item(git: &Git, id: &ItemId) -> Result<Option<Arc<Item>>> {
    store::item_at(git, state_ref::current(git)?.as_ref(), id)
}

pub(super) fn owner_of(git: &Git, takeover: &Takeover, id: &ItemId) -> Result<Option<Side>> {
    Ok(takeover.owner(id, item(git, id)?.as_deref()))
}

/// The step that gives the item to the other. There is none if the item has an owner, or if
/// `allows` rejects the takeover's stage.
fn give_if_unowned(
    git: &Git,
    history: &[Entry],
    id: &ItemId,
    allows: fn(&Takeover) -> bool,
) -> Result<Vec<Step>> {
    if history.is_empty() || owner_of(git, &Takeover::of(history), id)?.is_some() {
        return Ok(Vec::new());
    }
    let takeover = current(git, history)?;
    if !allows(&takeover) {
        return Ok(Vec::new());
    }
    Ok(vec![Step::Claimed { item: id.clone(), other: takeover.other }])
}

fn other_gets_new_items(takeover: &Takeover) -> bool {
    takeover.next_owner() == Side::Other
}

/// Fails if the item is the other's, or becomes so now. Call it before an intake.
///
/// The refusal is recorded, so that the item stays the other's after a cutover: the other may have
/// started on it by then. The remote is asked only when there is a refusal to record.
pub fn admit(git: &Git, id: &ItemId) -> Result<()> {
    let decide = |history: &[Entry]| give_if_unowned(git, history, id, other_gets_new_items);
    if !decide(&history(git)?)?.is_empty() {
        change(git, &git.identity()?.0, &decide)?;
    }
    takeover::of_item(git, state_ref::current(git)?.as_ref(), id)?.ensure_not_others(id)
}

/// Gives an unowned item to the other because it was seen to work on it, even though it did not
/// ask.
pub(super) fn concede(git: &Git, id: &ItemId, by: &str) -> Result<Vec<String>> {
    let may_own = |now: &Takeover| other_gets_new_items(now) || now.stage == Stage::CutOver;
    let decide = |history: &[Entry]| give_if_unowned(git, history, id, may_own);
    if decide(&history(git)?)?.is_empty() { Ok(Vec::new()) } else { change(git, by, &decide) }
}

/// Answers the other orchestrator, which asks before it starts on an item. This fails unless the
/// item is the other's afterwards.
pub fn claim(git: &Git, id: &ItemId, by: &str) -> Result<Vec<String>> {
    change(git, by, &|history| {
        let steps = give_if_unowned(git, history, id, other_gets_new_items)?;
        let takeover = Takeover::of(history);
        let owner = owner_of(git, &takeover, id)?;
        if !steps.is_empty() {
            return Ok(steps);
        }
        match owner {
            Some(Side::Other) => Ok(Vec::new()),
            None if takeover.stage == Stage::None => Err(no_takeover()),
            Some(Side::Lead) | None => {
                let message = format!("{id} is the lead's, and not for {}", takeover.other);
                Err(Error::new(Kind::Busy, message).hint(format!(
                    "to change that: git exec-lead shadow give-back {id} --reason TEXT"
                )))
            }
        }
    })
}

fn no_takeover() -> Error {
    Error::refused("no takeover is under way").hint("git exec-lead shadow start NAME")
}

/// The step that passes the item to the side `to`, or none if that side has it.
fn steps_to_pass(takeover: &Takeover, id: &ItemId, to: Side, reason: &str) -> Result<Vec<Step>> {
    let owner = takeover.items.get(id).and_then(|known| known.owner.clone());
    let other = match (owner, takeover.stage, to) {
        (Some((side, _)), ..) if side == to => return Ok(Vec::new()),
        (Some((_, name)), _, Side::Lead) => name,
        (_, Stage::None, _) => return Err(no_takeover()),
        (_, Stage::Retired, Side::Other) => {
            return Err(Error::refused(format!("{} is retired, and gets no item", takeover.other))
                .hint("to bring it back: git exec-lead shadow start NAME"));
        }
        _ => takeover.other.clone(),
    };
    Ok(vec![Step::Passed { item: id.clone(), to, other, reason: reason.to_owned() }])
}

/// Makes the item the lead's, at any stage: for a pilot, or once the other has let go of it.
pub fn take(git: &Git, id: &ItemId, by: &str, reason: &str) -> Result<Vec<String>> {
    change(git, by, &|history| steps_to_pass(&Takeover::of(history), id, Side::Lead, reason))
}

/// Stops the lead's work on the item, wherever that runs, and makes it the other's.
pub fn give_back(git: &Git, id: &ItemId, by: &str, reason: &str) -> Result<Vec<String>> {
    let mut warnings = team::catch_up(git)?;
    warnings.extend(stop_and_pass(git, id, by, reason)?);
    Ok(warnings)
}

fn stop_and_pass(git: &Git, id: &ItemId, by: &str, reason: &str) -> Result<Vec<String>> {
    let decide = |history: &[Entry]| steps_to_pass(&Takeover::of(history), id, Side::Other, reason);
    // If the item cannot be passed, fail before its work is stopped.
    decide(&history(git)?)?;
    let Some(item) = item(git, id)? else { return change(git, by, &decide) };
    let reason = format!("given back to {}: {reason}", Takeover::of(&history(git)?).other);
    if item.is_accepted() && !item.oversight.is_stopped() {
        let stop = Request {
            choice: Choice::Stop,
            by: by.to_owned(),
            reason: reason.clone(),
            appetite: Default::default(),
            cut: Default::default(),
        };
        manual_change::record(git, id, |item| decision::decide(item, stop, clock::now()))?;
    }
    // A run in this clone reacts to that decision by ending its members and saving their work. Wait
    // until it has.
    let _running = Lock::wait_for(&format!("the lock of {id}"), &local::run_lock(git, id))?;
    let mut warnings = change(git, by, &decide)?;

    // Releasing the item starts a new epoch. That sets aside whatever a holder on another machine
    // does before it hears of this.
    let sharing = Sharing::of(git)?;
    let is_held = *Journal::open(git, id)?.item()?.team.holder() != Holder::Nobody;
    if is_held && sharing.remote().is_some() {
        let release = |item: &Item| Ok(pass(item, Holder::Nobody, Some(&reason)));
        warnings.extend(owner::change(git, &sharing, id, &release)?);
    }
    Ok(warnings)
}
