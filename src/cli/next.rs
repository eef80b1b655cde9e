//! `next`.

use super::output::{Reply, table};
use crate::error::Result;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::ops::{look, next};
use crate::rules::standing;

/// List what can be claimed now, best first
#[derive(clap::Args)]
pub struct Args {
    item: ItemId,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let (git, id) = (Git::discover()?, &self.item);
        let item = look::item(&git, id)?;
        let next = next::of(&item);
        let rows = next.ready.iter().chain(&next.manual).map(|task| {
            [
                task.id.to_string(),
                task.role.map_or("manual check".to_owned(), |role| role.to_string()),
                task.title.to_owned(),
            ]
        });
        let command = match (next.ready.first(), next.manual.first()) {
            (Some(task), _) => format!("git exec-lead claim {id} {}", task.id),
            _ if next.review => format!("git exec-lead claim {id} --role validate-plan"),
            (None, Some(check)) => format!("git exec-lead task attest {id} {}", check.id),
            (None, None) => standing::next_command(&item, look::status(&git, &item)),
        };
        let rows = table(rows);
        Ok(Reply::new(
            &next,
            format!(
                "{}next: {command}",
                if rows.is_empty() { "No task is ready.\n" } else { &rows }
            ),
        ))
    }
}
