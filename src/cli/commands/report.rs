//! `report`: prints an item's report, or commits it on the item's branch.

use clap::ValueEnum;
use serde::Serialize;
use serde_json::json;

use crate::cli::ui::escape::printable_json;
use crate::cli::ui::output::{Reply, warn};
use crate::error::Result;
use crate::formats::template;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::ops::{query, team};
use crate::rules::guard::item_documents::report_of;
use crate::store::to_yaml;
use crate::views::report::{self, Report};
use crate::views::{charts, pull_request};

/// Print an item's report: coverage, commits, defects and cost
#[derive(clap::Args)]
pub struct Args {
    /// The item's id
    item: ItemId,
    /// How to print the report
    #[arg(long, value_enum, default_value_t = Format::Markdown)]
    format: Format,
    /// Commit the pull-request format on the item's branch, so that reviewers see it in the diff
    #[arg(long, conflicts_with = "format")]
    commit: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(alias = "md")]
    Markdown,
    /// One page with charts, which needs no network and no JavaScript
    Html,
    /// Short and folded, for a pull request's description or a job summary
    PullRequest,
    Yaml,
    Json,
}

/// What the templates get. Each uses the report, and one of the others.
#[derive(Serialize)]
struct Values<'a, M, C> {
    report: &'a Report<'a>,
    mermaid: M,
    charts: C,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let id = &self.item;
        if self.commit {
            let commit = team::report::commit(&git, id, warn)?;
            let file = report_of(id);
            let text =
                format!("{file} is on the item's branch ({}). Nothing was pushed.", commit.short());
            return Ok(Reply::new(&json!({"item_id": id, "file": file, "commit": commit}), text));
        }
        let item = query::last_item(&git, id)?;
        let report = &report::of(&item);
        let text = match self.format {
            Format::Markdown => {
                let values = Values { report, mermaid: charts::mermaid(&item), charts: () };
                template::render("report.md", &values)?
            }
            Format::Html => {
                let values = Values { report, mermaid: (), charts: charts::of(&item) };
                template::render("report/page.html", &values)?
            }
            Format::PullRequest => pull_request::render(&item)?,
            Format::Yaml => to_yaml(&json!(report))?,
            Format::Json => printable_json(&format!("{:#}", json!(report))),
        };
        Ok(Reply::new(report, text))
    }
}
