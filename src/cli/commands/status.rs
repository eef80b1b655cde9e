//! `status`: shows where one item stands, or lists all items.

use std::sync::Arc;

use crate::cli::ui::output::Reply;
use crate::cli::ui::overview::{ItemStatus, Overview};
use crate::cli::ui::screen::Stream;
use crate::cli::ui::status::{describe, heading};
use crate::cli::ui::{events, follow};
use crate::error::Result;
use crate::formats::one_line::one_line;
use crate::git::Git;
use crate::model::config::CONFIG_PATH;
use crate::model::id::ItemId;
use crate::model::item::{Item, Status};
use crate::ops::item_status;
use crate::ops::{query, team};

/// Show where an item stands, or list all items
#[derive(clap::Args)]
pub struct Args {
    /// The item's id; leave it out to list all items
    item: Option<ItemId>,
    /// Follow the run live; Ctrl-C leaves it running (--events implies this)
    #[arg(short, long)]
    watch: bool,
    /// List the delivered and archived items too
    #[arg(long, conflicts_with = "item")]
    all: bool,
    #[command(flatten)]
    stream: events::Flags,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        self.stream.start();
        let git = Git::discover()?;
        let mut ids = Vec::from_iter(self.item);
        if self.watch || self.stream.events {
            if ids.is_empty() {
                ids = query::running_items(&git)?;
            }
            let stream = if self.stream.json { Stream::Err } else { Stream::Out };
            follow::run(&git, &ids, stream, |item| {
                heading(&item_status::status_report(&git, item))
            })?;
        }
        let [id] = &ids[..] else { return overview(&git, self.all) };
        let item = query::last_item(&git, id)?;
        let status = ItemStatus::of(&git, &item)?;
        let mut text = describe(&status.report);
        if let Some(elsewhere) = &status.elsewhere {
            // It goes at the end of the heading.
            text = text.replacen('\n', &format!(", {}\n", one_line(elsewhere)), 1);
        }
        Ok(Reply::new(&status, text))
    }
}

fn overview(git: &Git, with_archived: bool) -> Result<Reply> {
    let mut items = query::all_items(git)?;
    let archived = items.extract_if(.., |item| item.oversight.archived && !with_archived).count();
    let is_delivered = |item: &mut Arc<Item>| item_status::status(git, item) == Status::Delivered;
    let delivered = if with_archived { 0 } else { items.extract_if(.., is_delivered).count() };
    let overview = Overview::of(git, &items)?;
    let sync_hint = team::hint_at_sync(git)?;
    let next = match overview.next() {
        Some(next) => next,
        None if archived + delivered > 0 => "git exec-lead status --all".to_owned(),
        None if git.root.join(CONFIG_PATH).exists() => {
            "git exec-lead run .exec-lead/handoffs/ITEM.yaml".to_owned()
        }
        None => "git exec-lead init".to_owned(),
    };
    let mut text = overview.text();
    if archived + delivered > 0 {
        let counts = [(delivered, "delivered"), (archived, "archived")];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(count, what)| format!("{count} {what}")).collect();
        text += &format!("  {}, which --all shows\n", counts.join(" and "));
    } else if items.is_empty() {
        text = match sync_hint {
            Some(hint) => format!("This clone has no items.\n{hint}\n"),
            None => "This repository has no items.\n".to_owned(),
        };
    }
    Ok(Reply::new(&overview, format!("{text}next: {next}")).with("next", next))
}
