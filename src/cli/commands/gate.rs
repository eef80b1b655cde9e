//! `gate`: answers the three gates of an item, or overrides one.

use serde_json::json;

use crate::cli::flags::non_blank;
use crate::cli::steering::record;
use crate::cli::ui::output::Reply;
use crate::error::Result;
use crate::formats::one_line::one_line;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::model::oversight::Gate;
use crate::ops::item_status;
use crate::ops::query;
use crate::rules::oversight::gates;

/// Ask if an item can continue, is complete, or can be reviewed
///
/// Answers all three gates, and lists the conditions that are not met.
#[derive(clap::Args)]
pub struct Args {
    /// The item's id
    item: ItemId,
    /// The gate that sets the exit code: can-continue, is-complete or ready-for-review
    #[arg(default_value_t = Gate::IsComplete)]
    gate: Gate,
    /// Waive the conditions that this gate fails; missing evidence cannot be waived
    #[arg(long = "override", requires_all = ["by", "reason"])]
    overrule: bool,
    /// Who approves the override
    #[arg(long, value_name = "WHO", value_parser = non_blank, requires = "overrule")]
    by: Option<String>,
    /// Why, for the record
    #[arg(long, value_name = "TEXT", value_parser = non_blank, requires = "overrule")]
    reason: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        if let Some((by, reason)) = self.by.zip(self.reason) {
            return record(&git, &self.item, |item| {
                gates::override_failures(item, self.gate, by, reason)
            });
        }
        let item = query::item(&git, &self.item)?;
        let mut json = json!({"item_id": self.item, "status": item_status::status(&git, &item)});
        let mut text = String::new();
        for gate in [Gate::CanContinue, Gate::IsComplete, Gate::ReadyForReview] {
            let answer = gates::ask(&item, gate);
            text += &format!("{gate}: {}\n", if answer.ok { "yes" } else { "no" });
            for condition in &answer.failed {
                text += &format!("  - {}\n", one_line(condition));
            }
            for condition in &answer.overridden {
                text += &format!("  - overridden: {}\n", one_line(condition));
            }
            json[gate.as_str().replace('-', "_")] = json!(answer);
        }
        Ok(Reply::new(&json, text).exit(gates::ask(&item, self.gate).ok))
    }
}
