//! Changes which clone holds an item.
//!
//! Where there is a remote, a change counts only once the remote has accepted it, so two clones
//! cannot both take an item.

use std::fmt;
use std::sync::Arc;

use super::outgoing::Extra;
use super::sharing::{Sharing, or_offline};
use super::sync;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::event::Fact;
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::model::team::Holder;
use crate::rules::team::{ensure_free_for, pass, shared_commits};
use crate::store::{Journal, local, state_ref, takeover, this_clone};
use crate::views::narration;

fn own_holder(git: &Git) -> Result<Holder> {
    let (user, _) = git.identity()?;
    let name =
        sysinfo::System::host_name().map_or(user.clone(), |host| format!("{user} on {host}"));
    Ok(Holder::Clone { id: this_clone::id(git)?, name: Some(name) })
}

/// Refuses an item that another orchestrator owns, which no clone may hold.
fn ensure_no_other_orchestrator(git: &Git, id: &ItemId) -> Result<()> {
    takeover::of_item(git, state_ref::current(git)?.as_ref(), id)?.ensure_not_others(id)
}

/// Who has the item, if this clone may not work on it.
pub fn elsewhere(git: &Git, item: &Item) -> Result<Option<Elsewhere>> {
    let id = item.id();
    let holder = item.team.holder();
    if let Some(other) =
        takeover::of_item(git, state_ref::current(git)?.as_ref(), id)?.other_owner(id)
    {
        return Ok(Some(Elsewhere::Orchestrator(other.to_owned())));
    }
    let is_free =
        *holder == Holder::Nobody || git.remotes().is_empty() || holder.is(&this_clone::id(git)?);
    Ok((!is_free).then(|| Elsewhere::Clone(holder.clone())))
}

pub enum Elsewhere {
    Orchestrator(String),
    Clone(Holder),
}

impl fmt::Display for Elsewhere {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Orchestrator(name) => write!(f, "owned by {name}"),
            Self::Clone(holder) => write!(f, "held by {holder}"),
        }
    }
}

/// Records the change of holder that `decide` returns. Returns warnings for the user.
pub fn change(
    git: &Git,
    sharing: &Sharing,
    id: &ItemId,
    decide: &dyn Fn(&Item) -> Result<Vec<Fact>>,
) -> Result<Vec<String>> {
    change_with(git, sharing, id, &Extra::Nothing, decide)
}

fn change_with(
    git: &Git,
    sharing: &Sharing,
    id: &ItemId,
    extra: &Extra,
    decide: &dyn Fn(&Item) -> Result<Vec<Fact>>,
) -> Result<Vec<String>> {
    match sharing {
        Sharing::Online(remote) => {
            let propose = || Journal::open(git, id)?.propose(decide);
            Ok(sync::exchange_with(git, remote, Some(&propose), extra)?.warnings)
        }
        Sharing::Alone => Journal::open(git, id)?.record(decide).map(|_| Vec::new()),
        Sharing::Offline => Err(Error::input(format!(
            "only the remote can say who holds {id}, so that cannot change offline"
        ))),
    }
}

/// Makes this clone the item's holder, or fails if another has it. Call it before any member
/// starts. Returns warnings for the user.
pub fn hold(git: &Git, sharing: &Sharing, id: &ItemId) -> Result<Vec<String>> {
    let mut warnings = take_lease(git, sharing, id)?;
    warnings.extend(redo_missing_work(git, id)?);
    Ok(warnings)
}

/// Work that had not landed may have stayed in the clone that did it. This records that such work
/// is to be done again, and returns a line for each fact.
fn redo_missing_work(git: &Git, id: &ItemId) -> Result<Vec<String>> {
    let missing = |item: &Item| shared_commits::left_behind(item, |commit| git.has_commit(commit));
    let mut journal = Journal::open(git, id)?;
    if missing(&*journal.item()?).is_empty() {
        return Ok(Vec::new());
    }
    let event = journal.record(|item| Ok(missing(item)))?;
    Ok(event.iter().flat_map(|event| &event.facts).map(narration::line).collect())
}

fn take_lease(git: &Git, sharing: &Sharing, id: &ItemId) -> Result<Vec<String>> {
    match sharing {
        Sharing::Alone => Journal::open(git, id)?.ensure_ours().map(|_| Vec::new()),
        Sharing::Offline => {
            Journal::open(git, id)?.ensure_ours()?;
            Ok(vec![format!(
                "offline: no remote was asked who holds {id}; if another clone works on it too, the work of one will be set aside at the next sync"
            )])
        }
        Sharing::Online(_) => {
            let own = this_clone::id(git)?;
            let holder = own_holder(git)?;
            let decide = |item: &Item| {
                ensure_no_other_orchestrator(git, id)?;
                ensure_free_for(item, &own)?;
                let is_due = item.is_accepted() && !item.team.holder().is(&own);
                Ok(if is_due { pass(item, holder.clone(), None) } else { Vec::new() })
            };
            change(git, sharing, id, &decide).map_err(or_offline)
        }
    }
}

/// Fetches, and fails if someone else has taken the item meanwhile. It pushes nothing. Returns
/// warnings for the user.
pub fn confirm(git: &Git, id: &ItemId) -> Result<Vec<String>> {
    let warnings = sync::catch_up(git)?;
    let with_warnings = |fault: Error| warnings.iter().fold(fault, |all, it| all.hint(it.clone()));
    Journal::open(git, id)?.ensure_ours().map_err(with_warnings)?;
    redo_missing_work(git, id)?;
    Ok(warnings)
}

pub struct Changed {
    pub item: Arc<Item>,
    pub warnings: Vec<String>,
}

/// Changes the holder under the run lock, so it fails if the item is running in this clone.
fn change_while_idle(
    git: &Git,
    id: &ItemId,
    extra: &Extra,
    decide: &dyn Fn(&Item) -> Result<Vec<Fact>>,
) -> Result<Changed> {
    let _running = local::take_run_lock(git, id)?;
    let warnings = change_with(git, &Sharing::of(git)?, id, extra, decide)?;
    Ok(Changed { item: Journal::open(git, id)?.item()?, warnings })
}

/// Takes the item from whoever has it. Whatever they have not pushed will be set aside.
pub fn take(git: &Git, id: &ItemId, reason: &str) -> Result<Changed> {
    let own = this_clone::id(git)?;
    let holder = own_holder(git)?;
    change_while_idle(git, id, &Extra::Nothing, &|item| {
        ensure_no_other_orchestrator(git, id)?;
        let reason = format!("taken from {}: {reason}", item.team.holder());
        Ok(if item.team.holder().is(&own) {
            Vec::new()
        } else {
            pass(item, holder.clone(), Some(&reason))
        })
    })
}

/// Gives the item to `to`, and pushes all the work that this clone has proved.
pub fn give(git: &Git, id: &ItemId, to: &Holder, reason: Option<&str>) -> Result<Changed> {
    let own = this_clone::id(git)?;
    change_while_idle(git, id, &Extra::Handover(id.clone()), &|item| {
        let holder = item.team.holder();
        if holder == to || matches!(to, Holder::Clone { id, .. } if holder.is(id)) {
            return Ok(Vec::new());
        }
        ensure_free_for(item, &own)?;
        Ok(pass(item, to.clone(), reason))
    })
}
