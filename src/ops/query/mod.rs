//! Reads items and their logs. Nothing here records an event.

mod log;

use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::error::Result;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::store::{self, Journal};

pub use log::{AttemptFiles, LogLine, log};

pub fn item(git: &Git, id: &ItemId) -> Result<Arc<Item>> {
    Journal::open(git, id)?.item()
}

/// As [`item`], for a process that is about to end. The item is never freed, because freeing a
/// large plan would take an eighth of the process's time.
pub fn last_item(git: &Git, id: &ItemId) -> Result<ManuallyDrop<Arc<Item>>> {
    item(git, id).map(ManuallyDrop::new)
}

pub fn running_items(git: &Git) -> Result<Vec<ItemId>> {
    let mut running = store::items(git)?;
    running.retain(|id| store::local::is_running(git, id));
    Ok(running)
}

pub fn all_items(git: &Git) -> Result<Vec<Arc<Item>>> {
    let mut items = Vec::new();
    for id in store::names(git)? {
        items.extend(Journal::open(git, &id)?.state().cloned());
    }
    Ok(items)
}
