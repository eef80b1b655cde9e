//! `clean`: removes the lead's worktrees and caches.

use crate::cli::ui::output::Reply;
use crate::cli::ui::progress::Progress;
use crate::engine::commands::clean::{self, Options};
use crate::error::Result;
use crate::formats::humanize;
use crate::git::Git;
use crate::model::id::ItemId;

/// Remove the lead's worktrees and caches
///
/// Unsaved work in them is first saved under a ref.
#[derive(clap::Args)]
pub struct Args {
    /// Clean up after this item only
    item: Option<ItemId>,
    /// Show what would be removed, and remove nothing
    #[arg(short = 'n', long)]
    dry_run: bool,
    /// Also remove briefs, and the output of members and suites
    #[arg(long)]
    logs: bool,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let options = Options { dry_run: self.dry_run, logs: self.logs };
        let cleaned =
            clean::run(&Git::discover()?, self.item.as_ref(), options, &Progress::start())?;
        let saved = if self.dry_run { "would save" } else { "saved" };
        let removed = if self.dry_run { "would remove" } else { "removed" };
        let mut text = String::new();
        for name in &cleaned.saved {
            text += &format!("{saved} work as {name}\n");
        }
        for path in &cleaned.removed {
            text += &format!("{removed} {}\n", path.display());
        }
        for kept in &cleaned.kept {
            text += &format!("kept {}: {}\n", kept.path.display(), kept.reason);
        }
        for copy in &cleaned.warm_copies {
            text += &format!(
                "{} the warm copy that new worktrees start from: {} of at most {}, in {}\n",
                if copy.is_removed { removed } else { "kept" },
                humanize::bytes(copy.bytes),
                humanize::bytes(copy.max_bytes),
                copy.path.display()
            );
        }
        let text = if text.is_empty() { "The lead has no worktree here." } else { &text };
        Ok(Reply::new(&cleaned, text).with("dry_run", self.dry_run))
    }
}
