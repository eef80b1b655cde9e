//! `locate`: finds an item's commits after a merge, a rebase or a squash.

use serde_json::json;

use crate::cli::ui::output::Reply;
use crate::cli::ui::table::table;
use crate::error::Result;
use crate::formats::humanize::counted;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::ops::locate;
use crate::ops::query;
use crate::rules::team::rewritten_history::{self, Trace};

/// Find an item's commits after a merge, a rebase or a squash
///
/// Exits 1 if some cannot be found, or if all were reverted.
#[derive(clap::Args)]
pub struct Args {
    /// The item's id
    item: ItemId,
    /// Where to look [default: the item's target, here and on origin]
    #[arg(value_name = "REV")]
    revision: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let id = &self.item;
        let item = query::item(&git, id)?;
        let (searched, map) = locate::find(&git, &item, self.revision.as_deref())?;
        let mut rows = Vec::new();
        for (task, commits) in &map {
            for found in commits {
                let new_commit = match &found.now {
                    Some(now) if now != found.commit => now.short(),
                    _ => "",
                };
                rows.push([
                    task.to_string(),
                    found.role.to_string(),
                    found.commit.short().to_owned(),
                    found.trace.to_string(),
                    new_commit.to_owned(),
                ]);
            }
        }
        let lost = rewritten_history::lost(&map);
        let is_reverted = match git.commit_named(&searched)? {
            Some(commit) if lost == 0 => locate::is_reverted(&git, &item, &commit)?,
            _ => false,
        };
        let verdict = if lost > 0 {
            format!(
                "Cannot find {} of {id} on {searched}: that work is not merged there, or it was changed and has lost its trailers.",
                counted(lost, "commit")
            )
        } else if is_reverted {
            format!(
                "{searched} has the commits of {id}, and later ones have undone all their work."
            )
        } else if map.values().flatten().any(|found| found.trace == Trace::Claimed) {
            format!(
                "{searched} has the work of {id} by its messages. Where it says `claimed`, the change is not the one that was tested."
            )
        } else {
            format!("{searched} has all the work of {id}.")
        };
        let json = json!({
            "item_id": id, "searched": searched, "found": lost == 0, "reverted": is_reverted,
            "commit_map": map,
        });
        Ok(Reply::new(&json, table(rows) + &verdict).exit(lost == 0 && !is_reverted))
    }
}
