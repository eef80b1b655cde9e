//! `rollback`: reverts an item to a checkpoint, or lists its checkpoints.

use serde_json::json;

use crate::cli::flags::Reason;
use crate::cli::ui::output::Reply;
use crate::cli::ui::progress::Progress;
use crate::cli::ui::table::table;
use crate::error::Result;
use crate::git::Git;
use crate::model::failure::first_few;
use crate::model::id::ItemId;
use crate::model::item::Item;
use crate::model::proof::Rollback;
use crate::ops::item_status;
use crate::ops::query;
use crate::sys::stop::Stop;
use crate::{engine, rules};

/// Revert an item to a checkpoint, or list its checkpoints
///
/// The revert is tested before it lands.
#[derive(clap::Args)]
pub struct Args {
    /// The item's id
    item: ItemId,
    /// A checkpoint's commit, or `base`
    #[arg(long, value_name = "CHECKPOINT")]
    to: Option<String>,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Options {
    /// Show which tasks would be reverted, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    why: Reason,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        if let Some(checkpoint) = &self.to {
            return perform(&git, &self.item, &self.options, |item, reason| {
                rules::oversight::rollback::to_checkpoint(item, checkpoint, reason)
            });
        }
        let item = query::item(&git, &self.item)?;
        let checkpoints = &item.oversight.checkpoints;
        let rows = checkpoints.iter().map(|(commit, proofs)| match proofs[..] {
            [] if *commit == item.package.base => [commit.short().into(), "(the base)".into()],
            _ => [commit.short().to_owned(), first_few(proofs)],
        });
        let listed: Vec<_> = checkpoints
            .iter()
            .map(|(commit, proofs)| json!({"commit": commit, "landed": proofs}))
            .collect();
        let text = format!(
            "{}next: git exec-lead rollback {} --to CHECKPOINT --dry-run",
            table(rows),
            self.item
        );
        Ok(Reply::new(&json!({"item_id": self.item, "checkpoints": listed}), text))
    }
}

/// Carries out the rollback that `plan` returns for the item and the reason, or only shows it.
pub fn perform(
    git: &Git,
    id: &ItemId,
    options: &Options,
    plan: impl FnOnce(&Item, &str) -> Result<Rollback>,
) -> Result<Reply> {
    let plan = |item: &Item| plan(item, &options.why.reason);
    let dry_run = options.dry_run;
    let rollback = if dry_run {
        plan(&*query::item(git, id)?)?
    } else {
        engine::commands::rollback::run(git, id, plan, &Progress::start(), &Stop::on_signal()?)?
    };
    let tasks: Vec<_> = rollback.tasks.iter().map(ToString::to_string).collect();
    let list = tasks.join(", ");
    let text = if dry_run {
        format!("This would take back: {list}")
    } else {
        let next = item_status::next_command(git, &*query::item(git, id)?);
        format!("Took back: {list}\nThose that the plan has are open again.\nnext: {next}")
    };
    Ok(Reply::new(&json!({"item_id": id, "dry_run": dry_run, "tasks": tasks}), text))
}
