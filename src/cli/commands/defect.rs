//! `defect`: raises, lists and closes an item's defects.

use serde_json::json;

use crate::cli::flags::{By, Reason, non_blank};
use crate::cli::steering::record;
use crate::cli::ui::defect::describe;
use crate::cli::ui::output::Reply;
use crate::error::Result;
use crate::git::Git;
use crate::model::answer::Finding;
use crate::model::defect::{Class, DefectStatus, DefectType, Severity};
use crate::model::id::{ItemId, TaskId};
use crate::ops::{defects, query};

/// Raise, list and close an item's defects
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Raise a defect; on a finished item, the next run repairs one in the code
    Add(NewDefect),
    /// List the unresolved defects
    List {
        /// The item's id
        item: ItemId,
        /// List the resolved ones too
        #[arg(long)]
        all: bool,
    },
    /// Record that a defect is mended, decided or approved, so that the work it blocked goes on
    Resolve(StatusChange),
    /// Put a defect off; it stays in the report, and the work it blocked goes on
    Defer(StatusChange),
    /// Give a defect another status: open, in-progress or blocked
    Mark {
        #[command(flatten)]
        change: StatusChange,
        /// The new status
        status: DefectStatus,
    },
    /// Reopen the landed task that caused a defect, so that a member repairs it
    Reopen {
        /// The item's id
        item: ItemId,
        /// The defect's id
        defect: String,
        /// The task to reopen [default: the one that the defect names, or whose files it cites]
        #[arg(long)]
        task: Option<TaskId>,
    },
}

#[derive(clap::Args)]
struct NewDefect {
    /// The item's id
    item: ItemId,
    /// prep (the spec or the plan), execution (the code) or decision (a person must choose)
    #[arg(long, default_value = "execution")]
    class: Class,
    /// What is wrong
    #[arg(long, value_parser = non_blank)]
    summary: String,
    /// low, medium, high or critical [default: medium for execution, otherwise high]
    #[arg(long)]
    severity: Option<Severity>,
    /// bug, blocker, tech-debt, risk or dependency
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<DefectType>,
    /// The task that it concerns
    #[arg(long)]
    task: Option<TaskId>,
    /// Who must act on it [default: by its class]
    #[arg(long, value_parser = non_blank)]
    owner: Option<String>,
    /// What would mend it
    #[arg(long, value_parser = non_blank)]
    action: Option<String>,
    /// A place that shows it, such as docs/spec.md:14; can be repeated
    #[arg(long)]
    evidence: Vec<String>,
    /// A label of your own; can be repeated
    #[arg(long = "tag", value_name = "TAG")]
    tags: Vec<String>,
    /// Its id in an outside tracker
    #[arg(long, value_name = "ID")]
    tracker: Option<String>,
}

#[derive(clap::Args)]
struct StatusChange {
    /// The item's id
    item: ItemId,
    /// The defect's id
    defect: String,
    #[command(flatten)]
    by: By,
    #[command(flatten)]
    why: Reason,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        match self.action {
            Action::Add(defect) => defect.raise(&git),
            Action::List { item, all } => list(&git, &item, all),
            Action::Resolve(change) => change.set(&git, DefectStatus::Resolved),
            Action::Defer(change) => change.set(&git, DefectStatus::Deferred),
            Action::Mark { change, status } => change.set(&git, status),
            Action::Reopen { item, defect, task } => {
                record(&git, &item, |item| defects::reopen(item, &defect, task))
            }
        }
    }
}

impl NewDefect {
    fn raise(self, git: &Git) -> Result<Reply> {
        let finding = Finding {
            class: self.class,
            summary: self.summary,
            severity: self.severity,
            kind: self.kind,
            action: self.action,
            task: self.task,
            evidence: self.evidence,
            tags: self.tags,
        };
        record(git, &self.item, |item| defects::raise(item, finding, self.owner, self.tracker))
    }
}

impl StatusChange {
    fn set(self, git: &Git, status: DefectStatus) -> Result<Reply> {
        record(git, &self.item, |item| {
            defects::set_status(item, &self.defect, status, &self.by.name(git)?, &self.why.reason)
        })
    }
}

fn list(git: &Git, id: &ItemId, all: bool) -> Result<Reply> {
    let item = query::item(git, id)?;
    let defects: Vec<_> =
        item.defects.values().filter(|defect| all || defect.is_unresolved()).collect();
    let text: String = defects.iter().map(|defect| describe(defect)).collect();
    Ok(Reply::new(
        &json!({"item_id": id, "defects": defects}),
        if text.is_empty() { "There are none." } else { &text },
    ))
}
