//! `task`.

use serde_json::json;

use super::output::Reply;
use crate::error::Result;
use crate::git::Git;
use crate::model::event::Fact;
use crate::model::id::{ItemId, TaskId};
use crate::model::item::{Item, Status};
use crate::model::plan::TestsKind;
use crate::ops::regroup;
use crate::ops::{look, steer};
use crate::rules::{gate, narration};

/// Steer one task
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Give tasks one proof, or another kind of tests; they start again
    Group {
        item: ItemId,
        /// They leave the groups that they were in; one task alone gets a proof of its own
        #[arg(required = true, value_name = "TASK")]
        tasks: Vec<TaskId>,
        /// Give each of them a proof of its own instead
        #[arg(long)]
        apart: bool,
        /// How they are proved: new, characterize, existing, bootstrap, check or manual
        #[arg(long, value_name = "KIND")]
        tests: Option<TestsKind>,
    },
    /// Give a task its attempts afresh, or bring back one that was skipped
    Retry { item: ItemId, task: TaskId },
    /// Go on without a task; a requirement that it covers stays uncovered
    Skip {
        item: ItemId,
        task: TaskId,
        /// Why, for the report
        #[arg(long, default_value = "no reason given")]
        reason: String,
    },
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        match self.action {
            Action::Group { item, tasks, apart, tests } => {
                let git = Git::discover()?;
                let is_running = look::status(&git, &*look::item(&git, &item)?) == Status::Running;
                change(&item, |item| regroup::regroup(item, &tasks, !apart, tests, is_running))
            }
            Action::Retry { item, task } => change(&item, |item| steer::retry(item, &task)),
            Action::Skip { item, task, reason } => {
                change(&item, |item| steer::skip(item, &task, &reason))
            }
        }
    }
}

/// Records what `decide` gives, and says what that did.
pub fn change(id: &ItemId, decide: impl FnOnce(&Item) -> Result<Vec<Fact>>) -> Result<Reply> {
    let git = Git::discover()?;
    let steered = steer::change(&git, id, decide)?;
    let recorded: Vec<_> =
        steered.event.iter().flat_map(|event| &event.facts).map(narration::line).collect();
    let status = look::status(&git, &steered.item);
    let next = gate::next_command(&steered.item, status);
    let text =
        if recorded.is_empty() { "It is so already.".to_owned() } else { recorded.join("\n") };
    Ok(Reply::new(
        &json!({"item_id": id, "status": status, "recorded": recorded, "next": next}),
        format!("{text}\nnext: {next}"),
    ))
}
