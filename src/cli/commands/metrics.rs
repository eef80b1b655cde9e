//! `metrics`: shows how well items went, taken together.

use std::sync::Arc;

use serde_json::json;

use crate::cli::ui::output::Reply;
use crate::cli::ui::table::table;
use crate::error::Result;
use crate::formats::template;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::ops::item_status;
use crate::ops::{query, team};
use crate::rules::oversight::completion;
use crate::views::metrics;

/// Show how well items went, and where the time was spent
#[derive(clap::Args)]
pub struct Args {
    /// The items to include [default: all]
    #[arg(value_name = "ITEM")]
    items: Vec<ItemId>,
}

impl Args {
    pub fn run(mut self) -> Result<Reply> {
        let git = Git::discover()?;
        self.items.sort();
        self.items.dedup();
        let items = match &self.items[..] {
            [] => query::all_items(&git)?,
            named => named.iter().map(|id| query::item(&git, id)).collect::<Result<_>>()?,
        };
        let mut rows = Vec::new();
        let mut entries = Vec::new();
        for item in &items {
            let status = item_status::status(&git, item);
            let reasons = completion::incomplete(item);
            let reason = reasons.first().cloned().unwrap_or_default();
            rows.push([item.id().to_string(), status.to_string(), reason]);
            let metrics = metrics::of([item.as_ref()]);
            entries.push(
                json!({"item_id": item.id(), "status": status, "reasons": reasons, "metrics": metrics}),
            );
        }
        let all = json!({"items": entries, "metrics": metrics::of(items.iter().map(Arc::as_ref))});
        if items.is_empty() {
            let hint = team::hint_at_sync(&git)?.unwrap_or_default();
            return Ok(Reply::new(&all, format!("This repository has no items.\n{hint}")));
        }
        Ok(Reply::new(&all, format!("{}\n{}", table(rows), template::render("metrics.txt", &all)?)))
    }
}
