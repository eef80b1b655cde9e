//! Records a change that a person makes to an item, which may be running.

use std::sync::Arc;

use crate::error::Result;
use crate::git::Git;
use crate::model::event::{Event, Fact};
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::store::{Journal, local};

pub struct Recorded {
    /// The item after the change.
    pub item: Arc<Item>,
    /// `None` if there was nothing to change.
    pub event: Option<Event>,
}

/// Records the facts that `decide` returns, and wakes the lead that is running the item.
pub fn record(
    git: &Git,
    id: &ItemId,
    decide: impl FnOnce(&Item) -> Result<Vec<Fact>>,
) -> Result<Recorded> {
    let mut journal = Journal::open_to_write(git, id)?;
    let event = journal.record(decide)?;
    local::wake_run(git, id);
    Ok(Recorded { item: journal.item()?, event })
}
