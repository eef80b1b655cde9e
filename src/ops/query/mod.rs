//! Reads items, their status and their log. Nothing here records an event.

mod log;
mod status;

use std::mem::ManuallyDrop;
use std::sync::Arc;

use crate::error::Result;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::store::{self, Journal};

pub use log::{AttemptFiles, LogLine, log};
pub use status::{StatusReport, TaskLine, revised_plan, status, status_report};

pub fn item(git: &Git, id: &ItemId) -> Result<Arc<Item>> {
    Journal::open(git, id)?.item()
}

/// As [`item`], for a process that is about to end. The item is never freed, because freeing a
/// large plan would take an eighth of the process's time.
pub fn last_item(git: &Git, id: &ItemId) -> Result<ManuallyDrop<Arc<Item>>> {
    item(git, id).map(ManuallyDrop::new)
}

pub fn all_items(git: &Git) -> Result<Vec<Arc<Item>>> {
    store::items(git)?.iter().map(|id| item(git, id)).collect()
}
