//! `plan`: shows how a plan is read, as text or as a flowchart.

mod mermaid;
mod text;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::cli::ui::output::Reply;
use crate::cli::ui::plan::print_warnings;
use crate::error::Result;
use crate::model::config::Config;
use crate::model::plan::{Mark, Task};
use crate::ops;
use crate::rules::drafting::Wishes;
use crate::views::plan_summary;

/// Show the tasks that a plan holds, and their order
///
/// Also shows which tasks are grouped, which files they share, and an estimate of the time.
#[derive(clap::Args)]
pub struct Args {
    /// The plan's file or folder; it need not be in a repository
    path: PathBuf,
    /// How to print the plan
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Show it as if only these tasks ran, by id, parent, phase, tag or requirement
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Take the tasks from the section with this heading; may be repeated
    #[arg(long, value_name = "HEADING")]
    section: Vec<String>,
    /// Show it as if tasks with different files ran side by side
    #[arg(long)]
    side_by_side: bool,
    /// Estimate the time for this many tasks at once [default: the default of max_parallel]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Mermaid,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let wishes = Wishes {
            select: self.only,
            plan_sections: self.section,
            side_by_side: self.side_by_side,
        };
        let plan = ops::plan::read(&self.path, &wishes)?;
        let jobs = self.jobs.or(Config::default().run.max_parallel.try_into().ok());
        let outlook = plan_summary::of(&plan, jobs.unwrap_or(NonZeroUsize::MIN));
        let mut json = json!({
            "format": plan.format, "tasks": plan.tasks.iter().map(task_json).collect::<Vec<_>>(),
            "warnings": plan.warnings, "goal": plan.goal, "constraints": plan.constraints,
            "out_of_scope": plan.out_of_scope, "criteria": plan.criteria, "verify": plan.verify,
            "found": plan.reading.found, "left_out": plan.reading.left_out,
            "waves": outlook.waves, "critical_path": outlook.critical_path,
            "overlapping_files": outlook.overlapping_files, "estimate": outlook.estimate,
        });
        let text = match self.format {
            Format::Text => text::draw(&plan, &outlook),
            Format::Mermaid => {
                print_warnings(&plan);
                let drawing = mermaid::draw(&plan, &outlook);
                json["mermaid"] = json!(drawing);
                drawing
            }
        };
        Ok(Reply::new(&json, text))
    }
}

/// Has every key, whereas the stored form of a task leaves out those with default values.
fn task_json(task: &Task) -> Value {
    json!({
        "id": task.id, "title": task.title, "done": task.mark == Mark::Done, "mark": task.mark,
        "needs": task.needs, "declared_needs": task.declared_needs, "files": task.files,
        "tests": task.tests, "group": task.group, "phase": task.phase, "tags": task.tags,
        "covers": task.covers, "may_change": task.may_change, "priority": task.priority,
        "estimate": task.estimate, "description": task.description, "criteria": task.criteria,
        "verify": task.verify, "place": task.place,
    })
}
