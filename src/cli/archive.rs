//! `archive`.

use serde_json::json;

use super::output::Reply;
use super::progress::Progress;
use crate::error::Result;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::runner;

/// Take a finished item off the list, and remove its worktrees; its record and branch stay
#[derive(clap::Args)]
pub struct Args {
    item: ItemId,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        runner::archive(&Git::discover()?, &self.item, &Progress::start())?;
        Ok(Reply::new(
            &json!({"item_id": self.item, "archived": true}),
            format!("{} is archived.", self.item),
        ))
    }
}
