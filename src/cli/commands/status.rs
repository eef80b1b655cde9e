//! `status`: shows where one item stands, or lists all items.

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;

use crate::cli::ui::output::Reply;
use crate::cli::ui::screen::Stream;
use crate::cli::ui::status::{describe, heading, landed_count};
use crate::cli::ui::table::table;
use crate::cli::ui::{events, follow};
use crate::error::{Error, Result};
use crate::formats::one_line::one_line;
use crate::git::Git;
use crate::model::config::CONFIG_PATH;
use crate::model::failure::first_few;
use crate::model::id::ItemId;
use crate::model::item::{Item, Status};
use crate::ops::query::{self, StatusReport};
use crate::ops::team::{
    self,
    owner::{self, Elsewhere},
};
use crate::store::{self, local};

/// Show where an item stands, or list all items
#[derive(clap::Args)]
pub struct Args {
    /// The item's id; leave it out to list all items
    item: Option<ItemId>,
    /// Follow the run live until it ends (--events implies this)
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
        let watches = self.watch || self.stream.events;
        let id = match self.item {
            None if watches => only_running(&git)?,
            named => named,
        };
        let Some(id) = id else { return overview(&git, self.all) };
        if watches {
            let stream = if self.stream.json { Stream::Err } else { Stream::Out };
            follow::run(&git, &id, stream, |item| heading(&query::status_report(&git, item)))?;
        }
        let item = query::last_item(&git, &id)?;
        let status = ItemStatus::of(&git, &item)?;
        let mut text = describe(&status.report);
        if let Some(elsewhere) = &status.elsewhere {
            // It goes at the end of the heading.
            text = text.replacen('\n', &format!(", {}\n", one_line(elsewhere)), 1);
        }
        Ok(Reply::new(&status, text))
    }
}

/// An item's status, corrected for an item that another clone or orchestrator has.
#[derive(Serialize)]
struct ItemStatus<'a> {
    #[serde(flatten)]
    report: StatusReport<'a>,
    /// Who has it, if this clone may not work on it.
    elsewhere: Option<String>,
}

impl<'a> ItemStatus<'a> {
    fn of(git: &Git, item: &'a Item) -> Result<Self> {
        let mut report = query::status_report(git, item);
        let elsewhere = owner::elsewhere(git, item)?;
        let waits_for_holder = !report.is_delivered
            && matches!(
                report.status,
                Status::Accepted | Status::ByHand | Status::Paused | Status::Complete
            );
        match elsewhere {
            Some(Elsewhere::Orchestrator(_)) => report.next = "git exec-lead shadow".to_owned(),
            // Only the holder's machine knows whether a run that has not ended is alive.
            Some(Elsewhere::Clone(_)) if item.running.is_some() => {
                report.status = Status::Running;
                report.next = "git exec-lead sync".to_owned();
            }
            Some(Elsewhere::Clone(_)) if waits_for_holder => {
                let id = shlex::try_quote(item.id().as_str()).unwrap_or_default();
                report.next = format!("git exec-lead owner show {id}");
            }
            _ => {}
        }
        Ok(Self { report, elsewhere: elsewhere.map(|it| it.to_string()) })
    }
}

/// The item that is running, if any is. Several are an error.
fn only_running(git: &Git) -> Result<Option<ItemId>> {
    let mut running = store::items(git)?;
    running.retain(|id| local::is_running(git, id));
    match &running[..] {
        [first, _, ..] => Err(Error::input(format!("{} are running", first_few(&running)))
            .hint(format!("name one: git exec-lead status --watch {first}"))),
        _ => Ok(running.pop()),
    }
}

/// Lists all items, with those that need a person first.
fn overview(git: &Git, with_archived: bool) -> Result<Reply> {
    let mut items = query::all_items(git)?;
    let archived = items.extract_if(.., |item| item.oversight.archived && !with_archived).count();
    let is_delivered = |item: &mut Arc<Item>| query::status(git, item) == Status::Delivered;
    let delivered = if with_archived { 0 } else { items.extract_if(.., is_delivered).count() };
    let mut statuses =
        items.iter().map(|item| ItemStatus::of(git, item)).collect::<Result<Vec<_>>>()?;
    statuses.sort_by_key(|status| list_order(&status.report));
    let sync_hint = team::hint_at_sync(git)?;
    let next = match statuses.first() {
        Some(first) => first.report.next.clone(),
        None if git.root.join(CONFIG_PATH).exists() => {
            "git exec-lead run .exec-lead/handoffs/ITEM.yaml".to_owned()
        }
        None => "git exec-lead init".to_owned(),
    };
    let mut text = table(statuses.iter().map(overview_row));
    if archived + delivered > 0 {
        let counts = [(delivered, "delivered"), (archived, "archived")];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(count, what)| format!("{count} {what}")).collect();
        text += &format!("  {}, which --all shows\n", counts.join(" and "));
    } else if statuses.is_empty() {
        text = match sync_hint {
            Some(hint) => format!("This clone has no items.\n{hint}\n"),
            None => "This repository has no items.\n".to_owned(),
        };
    }
    Ok(Reply::new(&json!({"items": statuses, "next": next}), format!("{text}next: {next}")))
}

/// Items that need a person come first, then the more urgent, then those not yet on their target.
fn list_order(report: &StatusReport) -> (bool, usize, bool) {
    let urgency = match report.status {
        Status::NeedsDecision => 0,
        Status::Blocked => 1,
        Status::Rejected => 2,
        Status::Paused => 3,
        Status::Accepted => 4,
        Status::ByHand => 5,
        Status::Running => 6,
        Status::Complete => 7,
        Status::Stopped => 8,
        Status::Delivered => 9,
    };
    let needs_person = match report.status {
        Status::NeedsDecision | Status::Blocked | Status::Rejected => true,
        Status::Stopped | Status::Delivered => false,
        _ => !report.needs_person.is_empty(),
    };
    (!needs_person, urgency, report.is_delivered)
}

fn overview_row(ItemStatus { report, elsewhere }: &ItemStatus) -> [String; 4] {
    let remark = elsewhere.as_ref().or(report.needs_person.first());
    let remark = remark.map(|remark| one_line(remark)).unwrap_or_default();
    let remark = console::truncate_str(&remark, 60, "…").into_owned();
    [report.item_id.to_string(), report.status.to_string(), landed_count(report), remark]
}
