//! `land`.

use serde_json::json;

use super::output::Reply;
use super::progress::Progress;
use super::steering::{By, words};
use crate::error::Result;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::rules::standing;
use crate::runner::deliver;
use crate::sys::stop::Stop;

/// Put a complete item on its target: refresh, then fast-forward; never pushes
#[derive(clap::Args)]
pub struct Args {
    item: ItemId,
    /// Land an item that is green and not complete; the report shows it
    #[arg(long, requires = "reason")]
    partial: bool,
    #[arg(long, value_name = "TEXT", value_parser = words, requires = "partial")]
    reason: Option<String>,
    #[command(flatten)]
    by: By,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let partial =
            self.reason.map(|reason| self.by.name(&git).map(|by| (by, reason))).transpose()?;
        let item =
            deliver::land(&git, &self.item, partial, &Progress::start(), &Stop::on_signal()?)?;
        let target = item.package.target.as_deref().unwrap_or_default();
        let json = json!({"item_id": item.id(), "status": standing::status(&item), "landed": true, "target": target, "commit": item.tip});
        Ok(Reply::new(
            &json,
            format!(
                "{} is landed on {target} ({}). Nothing was pushed.",
                item.id(),
                item.tip.short()
            ),
        ))
    }
}
