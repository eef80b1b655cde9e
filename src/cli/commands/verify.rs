//! `verify`: checks an item's recorded proofs by running their tests again, or any branch by its breaks.

use serde_json::json;

use crate::cli::ui::findings::{self, Format};
use crate::cli::ui::output::Reply;
use crate::cli::ui::progress::Progress;
use crate::engine::verify::{self, any_branch};
use crate::error::Result;
use crate::formats::humanize::counted;
use crate::git::Git;
use crate::model::id::ItemId;
use crate::sys::stop::Stop;
use crate::views::breaks;

/// Check an item's proofs by running their tests again
///
/// Trusts no result in the state. It runs red, green and the breaks again for each proof, and the
/// whole suite on the tip. With --base in place of an item, it tries the breaks on any branch.
#[derive(clap::Args)]
pub struct Args {
    /// The item's id
    #[arg(required_unless_present = "base")]
    item: Option<ItemId>,
    /// Break the lines that HEAD has changed since it left REV, and see whether its tests notice
    #[arg(long, value_name = "REV", conflicts_with = "item")]
    base: Option<String>,
    /// Use this commit as the tip of the branch, as in CI jobs that run on a detached HEAD
    #[arg(long, value_name = "REV")]
    commit: Option<String>,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let stop = Stop::on_signal()?;
        let commit = self.commit.as_deref();
        let Some(item) = &self.item else {
            let base = self.base.as_deref().unwrap_or_default();
            let inspected = any_branch::run(&git, base, commit, &Progress::start(), &stop)?;
            let shown = breaks::shown(&inspected.breaks);
            let subject = format!(
                "{} since {}: {}",
                inspected.evidence.commit.short(),
                inspected.base.short(),
                shown.summary
            );
            let mut document = json!(inspected);
            document["breaks"] = json!(shown);
            return Ok(findings::reply(self.format, &document, &inspected.findings, &subject));
        };
        let verified = verify::run(&git, item, commit, &Progress::start(), &stop)?;
        let subject = format!(
            "{} of {} ({}), and its tip {}: {}",
            counted(verified.proofs.len(), "proof"),
            item,
            verified.status,
            verified.evidence.commit.short(),
            verified.evidence
        );
        Ok(findings::reply(self.format, &verified, &verified.findings, &subject))
    }
}
