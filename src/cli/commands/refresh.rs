//! `refresh`: moves an item onto its target's newest commit.

use crate::cli::ui::output::{Reply, message};
use crate::cli::ui::progress::Progress;
use crate::cli::ui::{intake, status};
use crate::engine::commands::refresh;
use crate::error::Result;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::ops::item_status;
use crate::ops::query;
use crate::rules::oversight::completion;
use crate::store::local;
use crate::sys::stop::Stop;
use crate::views::report;

/// Catch an item up with its target or a changed configuration
///
/// Replays what has landed on the target's newest commit, and tests it again. It starts no member.
#[derive(clap::Args)]
pub struct Args {
    /// The item's id
    item: ItemId,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        // An unknown item is refused before a lock is made for it.
        query::item(&git, &self.item)?;
        let running = local::take_run_lock(&git, &self.item)?;
        let answered =
            refresh::run(&git, &self.item, &running, &Progress::start(), &Stop::on_signal()?)?;
        message(intake::describe(&answered).trim_end());
        let item = &answered.item;
        let text = status::describe(&item_status::status_report(&git, item));
        Ok(Reply::new(&report::of(item), text)
            .exit(item.is_accepted() && completion::is_landed_work_in_place(item)))
    }
}
