//! Reads the state as a whole, or as it was at some commit.

use std::sync::Arc;

use super::snapshot::{self, Folded};
use super::{events, state_ref};
use crate::error::Result;
use crate::git::Git;
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;

/// The ids of all items that have not been thrown away, sorted.
pub fn items(git: &Git) -> Result<Vec<ItemId>> {
    let state = state_ref::current(git)?;
    let mut ids = names(git)?;
    // An item that cannot be read is listed, so that whoever opens it says why.
    ids.retain(|id| {
        !matches!(item_at(git, state.as_ref(), id), Ok(Some(item)) if item.oversight.discarded)
    });
    Ok(ids)
}

/// Every id that an item has had, sorted. Unlike [`items`], this reads no item.
pub fn names(git: &Git) -> Result<Vec<ItemId>> {
    events::items(git, state_ref::current(git)?.as_ref())
        .inspect_err(|_| state_ref::rescue_last_written(git))
}

/// Whether every event in a commit of the state can be read.
pub fn is_sound(git: &Git, commit: &Oid) -> bool {
    let read_all = || -> Result<()> {
        for id in events::items(git, Some(commit))? {
            if let Some(tree) = events::tree(git, Some(commit), &id)? {
                events::read(git, &id, None, &tree)?;
            }
        }
        Ok(())
    };
    read_all().is_ok()
}

/// The item as it is in the state's `commit`, or `None` if that does not have it.
pub fn item_at(git: &Git, commit: Option<&Oid>, id: &ItemId) -> Result<Option<Arc<Item>>> {
    let Some(tree) = events::tree(git, commit, id)? else { return Ok(None) };
    Ok(Folded::up_to(git, id, snapshot::load(git, id), tree)?.map(|folded| folded.item))
}
