//! `pause`: tells a run to finish what it has started, and to start nothing more.

use serde_json::json;

use crate::cli::steering::record;
use crate::cli::ui::output::Reply;
use crate::error::Result;
use crate::git::Git;
use crate::model::event::Fact;
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::model::oversight::Act;
use crate::ops::{manual_change, query};
use crate::views::narration;

/// Let running attempts finish, and start no more
///
/// The next `run` resumes the item.
#[derive(clap::Args)]
pub struct Args {
    /// The item's id; leave it out to pause every item that is running
    item: Option<ItemId>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        if let Some(id) = &self.item {
            return record(&git, id, pause);
        }
        let running = query::running_items(&git)?;
        let mut text = String::new();
        for id in &running {
            manual_change::record(&git, id, pause)?;
            text += &format!("{id}: {}\n", narration::line(&Act::Paused.into()));
        }
        let mut next = "git exec-lead status --watch";
        if running.is_empty() {
            text += "No item is running.\n";
            next = "git exec-lead status";
        }
        Ok(Reply::new(&json!({"paused": running, "next": next}), format!("{text}next: {next}")))
    }
}

fn pause(item: &Item) -> Result<Vec<Fact>> {
    Ok(if item.oversight.paused { Vec::new() } else { vec![Act::Paused.into()] })
}
