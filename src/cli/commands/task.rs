//! `task`: adds, approves, parks, retries and otherwise steers single tasks.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::rollback::{self, Options};
use crate::cli::flags::{By, Reason};
use crate::cli::steering::record;
use crate::cli::ui::output::Reply;
use crate::cli::ui::progress::Progress;
use crate::engine::commands::claim;
use crate::error::{Error, Result};
use crate::formats::tracker;
use crate::git::Git;
use crate::model::answer::Stage;
use crate::model::id::{ItemId, RequirementId, TaskId};
use crate::model::item::Status;
use crate::model::path::Pattern;
use crate::model::plan::{Priority, Task, TestsKind};
use crate::ops::item_status;
use crate::ops::{lookup, query, regroup, tasks};
use crate::sys::{clock, text};

/// Add, approve, retry, skip or otherwise steer a task
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Args)]
struct ItemAndTask {
    /// The item's id
    item: ItemId,
    /// The task's id
    task: TaskId,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a task that the plan does not have
    Add(NewTask),
    /// Approve unplanned tasks, and what members have proposed for their tasks
    Approve {
        /// The item's id
        item: ItemId,
        /// Approve only for these tasks [default: all that wait]
        tasks: Vec<TaskId>,
        #[command(flatten)]
        by: By,
    },
    /// Record that a manual task is done, with your name
    Attest {
        #[command(flatten)]
        named: ItemAndTask,
        #[command(flatten)]
        by: By,
        /// What you saw
        #[arg(long, alias = "reason")]
        note: Option<String>,
    },
    /// Make tasks share one proof, or change their kind of tests; they start again
    Group {
        /// The item's id
        item: ItemId,
        /// The tasks, which leave their present groups; a single task gets a proof of its own
        #[arg(required = true, value_name = "TASK")]
        tasks: Vec<TaskId>,
        /// Give each of them a proof of its own instead
        #[arg(long)]
        apart: bool,
        /// How they are proved: new, auto, characterize, existing, bootstrap, check or manual
        #[arg(long, value_name = "KIND")]
        tests: Option<TestsKind>,
    },
    /// Send a message to a task's member; a running member restarts and keeps its files
    Message {
        #[command(flatten)]
        named: ItemAndTask,
        /// The message
        text: String,
        #[command(flatten)]
        by: By,
    },
    /// Import the status of tasks from an outside tracker; it is shown, and is never evidence
    Mirror {
        /// The item's id
        item: ItemId,
        /// A JSON list of {task, id, status, blocker}; `-` reads standard input
        file: PathBuf,
    },
    /// Block a task and its dependents until `task retry`
    Park {
        #[command(flatten)]
        named: ItemAndTask,
        #[command(flatten)]
        by: By,
        #[command(flatten)]
        why: Reason,
    },
    /// End a claim, yours or someone else's; the next attempt starts from its files
    Release {
        /// The item's id
        item: ItemId,
        /// The task's id; needed only if several are claimed
        task: Option<TaskId>,
    },
    /// Reset a task's attempts, or bring back a task that was parked or skipped
    Retry(ItemAndTask),
    /// Revert a landed task and its dependents; the revert is tested before it lands
    Rollback {
        #[command(flatten)]
        named: ItemAndTask,
        #[command(flatten)]
        options: Options,
    },
    /// Go on without a task; a requirement that it covers stays uncovered
    Skip {
        #[command(flatten)]
        named: ItemAndTask,
        #[command(flatten)]
        why: Reason,
    },
    /// For members: say where you are in a task
    Step {
        #[command(flatten)]
        named: ItemAndTask,
        /// queued, tracing, diagnosing, fixing, verifying, documenting, complete or parked
        step: Stage,
    },
}

#[derive(clap::Args)]
struct NewTask {
    #[command(flatten)]
    named: ItemAndTask,
    /// What to achieve, in one line
    #[arg(long)]
    title: String,
    /// More detail, for the member's brief
    #[arg(long, default_value = "")]
    description: String,
    /// Why the plan did not have it
    #[arg(long)]
    reason: String,
    /// The tasks that must land before it
    #[arg(long, value_name = "TASK", value_delimiter = ',')]
    needs: Vec<TaskId>,
    /// The requirements that it serves; with none, the task waits for approval
    #[arg(long, value_name = "REQUIREMENT", value_delimiter = ',')]
    covers: Vec<RequirementId>,
    /// The files that it is expected to change; can be repeated
    #[arg(long, value_name = "GLOB")]
    files: Vec<Pattern>,
    /// How it is proved: new, auto, characterize, existing, bootstrap, check or manual
    #[arg(long, value_name = "KIND", default_value_t)]
    tests: TestsKind,
    /// From P0, the most urgent, to P3
    #[arg(long, default_value_t)]
    priority: Priority,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        match self.action {
            Action::Add(task) => task.add(&git),
            Action::Approve { item, tasks, by } => {
                record(&git, &item, |item| tasks::approve(item, &tasks, &by.name(&git)?))
            }
            Action::Attest { named, by, note } => record(&git, &named.item, |item| {
                tasks::attest(item, &named.task, by.name(&git)?, note)
            }),
            Action::Group { item, tasks, apart, tests } => {
                let is_running =
                    item_status::status(&git, &*query::item(&git, &item)?) == Status::Running;
                record(&git, &item, |item| {
                    regroup::regroup(item, &tasks, !apart, tests, is_running)
                })
            }
            Action::Message { named, text, by } => record(&git, &named.item, |item| {
                tasks::message(item, &named.task, &by.name(&git)?, &text)
            }),
            Action::Mirror { item, file } => {
                let entries = tracker::read(&file.to_string_lossy(), &read_file_or_stdin(&file)?)?;
                record(&git, &item, |item| tasks::mirror(item, entries, clock::now()))
            }
            Action::Park { named, by, why } => record(&git, &named.item, |item| {
                tasks::park(item, &named.task, &by.name(&git)?, &why.reason)
            }),
            Action::Release { item, task } => {
                let (item, start) = claim::find(&git, Some(&item), task.as_ref())?;
                claim::release(&git, &item, &start, &Progress::start())?;
                Ok(Reply::new(
                    &serde_json::json!({"item_id": item, "released": start.id}),
                    format!("{} is released.", start.id),
                ))
            }
            Action::Retry(named) => {
                record(&git, &named.item, |item| tasks::retry(item, &named.task))
            }
            Action::Rollback { named, options } => {
                rollback::perform(&git, &named.item, &options, |item, reason| {
                    lookup::proof_of(item, &named.task)?;
                    crate::rules::oversight::rollback::of_task(item, &named.task, reason)
                })
            }
            Action::Skip { named, why } => {
                record(&git, &named.item, |item| tasks::skip(item, &named.task, &why.reason))
            }
            Action::Step { named, step } => {
                record(&git, &named.item, |item| tasks::stage(item, &named.task, step))
            }
        }
    }
}

impl NewTask {
    fn add(self, git: &Git) -> Result<Reply> {
        let task = Task {
            description: self.description,
            needs: self.needs,
            covers: self.covers,
            files: self.files,
            tests: self.tests,
            priority: self.priority,
            ..Task::new(self.named.task, self.title)
        };
        record(git, &self.named.item, |item| tasks::add(item, task, self.reason))
    }
}

/// The text of `file`, or of standard input if `file` is `-`.
fn read_file_or_stdin(file: &Path) -> Result<String> {
    if file != "-" {
        return text::read(file, &file.to_string_lossy(), text::MAX_FILE_BYTES);
    }
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(text::MAX_FILE_BYTES)
        .read_to_end(&mut bytes)
        .map_err(|cause| Error::input(format!("cannot read standard input: {cause}")))?;
    text::decode_exactly("standard input", &bytes)
}
