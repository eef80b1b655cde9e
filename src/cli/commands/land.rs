//! `land`: moves the target branch to a complete item's tip.

use serde_json::json;

use crate::cli::flags::{By, non_blank};
use crate::cli::ui::output::Reply;
use crate::cli::ui::progress::Progress;
use crate::engine::commands::land;
use crate::error::Result;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::ops::delivery::Delivery;
use crate::rules::oversight::status;
use crate::sys::stop::Stop;

/// Put a complete item on its target branch
///
/// Refreshes the item if the target has moved, and then fast-forwards the target. It never pushes.
#[derive(clap::Args)]
pub struct Args {
    /// The item's id
    item: ItemId,
    /// Land an item that passes its suite but is not complete; the report will say so
    #[arg(long, requires = "reason")]
    partial: bool,
    /// Why it lands incomplete, for the record
    #[arg(long, value_name = "TEXT", value_parser = non_blank, requires = "partial")]
    reason: Option<String>,
    #[command(flatten)]
    by: By,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let partial = match self.reason {
            Some(reason) => Some((self.by.name(&git)?, reason)),
            None => None,
        };
        let (item, Delivery { branch, commit, .. }) =
            land::run(&git, &self.item, partial, &Progress::start(), &Stop::on_signal()?)?;
        let json = json!({
            "item_id": item.id(), "status": status::status(&item), "landed": true,
            "target": branch, "commit": commit,
        });
        let text = format!(
            "{} is landed on {branch} ({}). Nothing was pushed.",
            item.id(),
            commit.short()
        );
        Ok(Reply::new(&json, text))
    }
}
