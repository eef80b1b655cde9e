//! `defect`.

use serde_json::json;

use super::output::Reply;
use super::task::change;
use crate::error::Result;
use crate::formats::template::one_line;
use crate::git::Git;
use crate::model::defect::{Defect, DefectStatus};
use crate::model::failure::first_few;
use crate::model::id::ItemId;
use crate::ops::{look, steer};

/// List an item's defects, or close one
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the unresolved defects
    List {
        item: ItemId,
        /// The resolved ones too
        #[arg(long)]
        all: bool,
    },
    /// Say that a defect is mended or decided; what it held goes on
    Resolve(Closing),
    /// Put a defect off; it stays in the report, and what it held goes on
    Defer(Closing),
}

#[derive(clap::Args)]
struct Closing {
    item: ItemId,
    defect: String,
    /// What was done or decided; the task's next brief has it
    #[arg(long, default_value = "no reason given")]
    reason: String,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let close = |closing: Closing, status| {
            change(&closing.item, |item| {
                steer::set_status(item, &closing.defect, status, &closing.reason)
            })
        };
        match self.action {
            Action::List { item, all } => list(&item, all),
            Action::Resolve(closing) => close(closing, DefectStatus::Resolved),
            Action::Defer(closing) => close(closing, DefectStatus::Deferred),
        }
    }
}

fn list(id: &ItemId, all: bool) -> Result<Reply> {
    let item = look::item(&Git::discover()?, id)?;
    let defects: Vec<_> =
        item.defects.values().filter(|defect| all || defect.is_unresolved()).collect();
    let text: String = defects.iter().map(|defect| describe(defect)).collect();
    Ok(Reply::new(
        &json!({"item_id": id, "defects": defects}),
        if text.is_empty() { "There are none." } else { &text },
    ))
}

pub fn describe(defect: &Defect) -> String {
    let Defect { id, status, class, severity, owner, .. } = defect;
    let unnamed: Vec<_> =
        defect.evidence.iter().filter(|entry| !defect.summary.contains(*entry)).collect();
    let evidence = if unnamed.is_empty() {
        String::new()
    } else {
        format!("  see: {}\n", one_line(&first_few(&unnamed)))
    };
    let action = defect.note.as_ref().filter(|_| !defect.is_live()).unwrap_or(&defect.action);
    format!(
        "defect {id} ({status}, {class}, {severity}): {}\n{evidence}  {}: {}\n",
        one_line(&defect.summary),
        one_line(owner),
        one_line(action)
    )
}
