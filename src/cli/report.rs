//! `report`.

use clap::ValueEnum;

use super::output::Reply;
use crate::error::Result;
use crate::formats::template;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::ops::look;
use crate::rules::report;
use crate::store::to_yaml;

/// Give an item's status, coverage map, commit map, unresolved defects and decisions
#[derive(clap::Args)]
pub struct Args {
    item: ItemId,
    #[arg(long, value_enum, default_value_t = Format::Markdown)]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(alias = "md")]
    Markdown,
    Yaml,
    Json,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let item = look::item(&Git::discover()?, &self.item)?;
        let report = serde_json::json!(report::of(&item));
        let text = match self.format {
            Format::Markdown => template::render("report.md", &report)?,
            Format::Yaml => to_yaml(&report)?,
            Format::Json => format!("{report:#}"),
        };
        Ok(Reply::new(&report, text))
    }
}
