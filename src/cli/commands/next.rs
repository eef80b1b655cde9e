//! `next`: lists the tasks that can be claimed now.

use crate::cli::ui::output::Reply;
use crate::cli::ui::table::table;
use crate::error::Result;
use crate::git::Git;
use crate::model::failure::first_few;
use crate::model::id::ItemId;
use crate::ops::item_status;
use crate::ops::{next, query};

/// List the tasks that can be claimed now, best first
#[derive(clap::Args)]
pub struct Args {
    /// The item's id
    item: ItemId,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let id = &self.item;
        let item = query::last_item(&git, id)?;
        let next = next::of(&item);
        let rows = next.ready.iter().chain(&next.manual).map(|task| {
            let mut title = task.title.to_owned();
            if task.tasks.len() > 1 {
                title += &format!(" (with {})", first_few(&task.tasks[1..]));
            }
            [
                task.id.to_string(),
                task.role.map_or("manual task".to_owned(), |role| role.to_string()),
                title,
            ]
        });
        let command = if let Some(task) = next.ready.first() {
            format!("git exec-lead claim {id} {}", task.id)
        } else if next.review {
            format!("git exec-lead claim {id} --role validate-plan")
        } else if let Some(task) = next.manual.first() {
            format!("git exec-lead task attest {id} {}", task.id)
        } else {
            item_status::next_command(&git, &item)
        };
        let mut rows = table(rows);
        if rows.is_empty() {
            rows = format!(
                "No task is ready; the item's status is {}.\n",
                item_status::status(&git, &item)
            );
        }
        Ok(Reply::new(&next, format!("{rows}next: {command}")))
    }
}
