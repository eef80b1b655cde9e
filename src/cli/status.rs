//! `status`.

use serde_json::json;

use super::defect;
use super::output::{Reply, table};
use crate::error::Result;
use crate::formats::template::one_line;
use crate::git::Git;
use crate::model::config::CONFIG_PATH;
use crate::model::failure::first_few;
use crate::model::id::ItemId;
use crate::model::item::Status;
use crate::ops::look::{self, Standing};
use crate::rules::gate::TaskState;

/// Show where an item stands, or list all items, and what to do next
#[derive(clap::Args)]
pub struct Args {
    item: Option<ItemId>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let Some(id) = self.item else { return overview(&git) };
        let item = look::item(&git, &id)?;
        let standing = look::standing(&git, &item);
        Ok(Reply::new(&standing, describe(&standing)))
    }
}

fn progress(standing: &Standing) -> String {
    let count = |wanted: &[TaskState]| {
        standing.tasks.iter().filter(|task| wanted.contains(&task.state)).count()
    };
    match standing.tasks.len() - count(&[TaskState::Claimed, TaskState::Skipped]) {
        0 => "no task to run".to_owned(),
        total => format!("{} of {total} landed", count(&[TaskState::Landed])),
    }
}

pub fn describe(standing: &Standing) -> String {
    let rows = standing.tasks.iter().map(|task| {
        let waits = if task.waits_for.is_empty() {
            String::new()
        } else {
            format!(" (after {})", first_few(&task.waits_for))
        };
        [task.id.to_string(), task.state.to_string(), format!("{}{waits}", task.title)]
    });
    let defects: String =
        standing.unresolved_defects.iter().map(|found| defect::describe(found)).collect();
    let is_unexplained = standing.status == Status::Blocked && defects.is_empty();
    let lacks = standing.incomplete.iter().filter(|_| is_unexplained);
    let lacks: String = lacks.map(|lack| format!("not complete: {}\n", one_line(lack))).collect();
    let Standing { item_id, status, branch, next, .. } = standing;
    let place = if matches!(status, Status::Rejected | Status::Accepted) {
        String::new()
    } else {
        format!(" on {branch}")
    };
    format!(
        "{item_id}: {status}, {}{place}\n{}{defects}{lacks}next: {next}",
        progress(standing),
        table(rows)
    )
}

/// Those that need a person come first.
fn overview(git: &Git) -> Result<Reply> {
    let items = look::all_items(git)?;
    let mut standings: Vec<_> = items.iter().map(|item| look::standing(git, item)).collect();
    let urgency = [
        Status::NeedsDecision,
        Status::Blocked,
        Status::Rejected,
        Status::Paused,
        Status::Accepted,
        Status::Running,
        Status::Complete,
    ];
    standings.sort_by_key(|standing| {
        urgency.iter().position(|status| *status == standing.status).unwrap_or(urgency.len())
    });
    let next = match standings.first() {
        Some(first) => first.next.clone(),
        None if git.root.join(CONFIG_PATH).exists() => {
            "git exec-lead run .exec-lead/handoffs/ITEM.yaml".to_owned()
        }
        None => "git exec-lead init".to_owned(),
    };
    let rows = table(standings.iter().map(|standing| {
        [standing.item_id.to_string(), standing.status.to_string(), progress(standing)]
    }));
    let rows = if rows.is_empty() { "This repository has no items.\n" } else { &rows };
    Ok(Reply::new(&json!({"items": standings, "next": next}), format!("{rows}next: {next}")))
}
