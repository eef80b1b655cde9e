//! `discard`: throws an item away, or brings it back.

use serde_json::json;

use crate::cli::flags::Reason;
use crate::cli::ui::output::{self, Reply};
use crate::cli::ui::progress::Progress;
use crate::engine::commands::discard::{self, Losses};
use crate::error::Result;
use crate::formats::humanize::counted;
use crate::git::Git;
use crate::git::remote::Refs;
use crate::model::id::ItemId;
use crate::ops::item_status;
use crate::ops::{discarded, query, team};
use crate::rules::hint;

/// Throw an item away, so that its name can be used afresh
///
/// Removes its branch, worktrees and refs, on the chosen remote too. One local ref keeps every
/// commit. Your checkout, and what is already on the target, stay as they are.
#[derive(clap::Args)]
pub struct Args {
    /// The item's id
    item: ItemId,
    /// Show what would go, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Bring the item back, if its name has not been used since
    #[arg(long, conflicts_with_all = ["dry_run", "reason"])]
    undo: bool,
    #[command(flatten)]
    why: Reason,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let id = &self.item;
        output::warn(&team::catch_up(&git)?);
        if self.undo {
            output::warn(&discarded::restore(&git, id)?);
            let next = item_status::next_command(&git, &*query::item(&git, id)?);
            let json = json!({"item_id": id, "discarded": false, "next": next});
            return Ok(Reply::new(&json, format!("{id} is back.\nnext: {next}")));
        }

        let losses = discard::losses(&git, id)?;
        let item = discarded::any_item(&git, id)?;
        let list = describe(&losses);
        let text = if self.dry_run {
            format!("These would go:\n{list}next: {}", hint::command(&item, "discard", &[]))
        } else {
            discard::run(&git, id, &self.why.reason, &Progress::start())?;
            format!(
                "{id} is thrown away, with:\n{list}Every commit is kept on {}, and the name is free.\n\
                 To bring it back: {}",
                losses.way_back,
                hint::command(&item, "discard", &["--undo"])
            )
        };
        Ok(Reply::new(&losses, text).with("item_id", id).with("discarded", !self.dry_run))
    }
}

fn describe(losses: &Losses) -> String {
    let mut text = "  its record of tasks, attempts and defects\n".to_owned();
    text += &describe_refs(&losses.refs, "");
    if !losses.worktrees.is_empty() {
        text += &format!("  {}\n", counted(losses.worktrees.len(), "worktree"));
    }
    if let Some(remote) = &losses.remote {
        text += &describe_refs(&losses.remote_refs, &format!("on {remote}: "));
    }
    text
}

/// A line for each branch among `refs`, and one for all the others.
fn describe_refs(refs: &Refs, place: &str) -> String {
    let mut text = String::new();
    let mut others = 0;
    for (name, commit) in refs {
        match name.strip_prefix("refs/heads/") {
            Some(branch) => {
                text += &format!("  {place}the branch {branch}, at {}\n", commit.short())
            }
            None => others += 1,
        }
    }
    if others > 0 {
        text += &format!("  {place}{} under refs/exec-lead/\n", counted(others, "ref"));
    }
    text
}
