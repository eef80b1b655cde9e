//! `init`.

use serde_json::json;

use super::output::Reply;
use crate::error::Result;
use crate::git::Git;
use crate::model::config::{CONFIG_PATH, RunnerKind};
use crate::ops::init;

/// Detect the project's test runner, and write a commented configuration
#[derive(clap::Args)]
pub struct Args {
    /// Use this runner, whatever the project seems to use
    #[arg(long)]
    runner: Option<RunnerKind>,
    /// Print the configuration, and write nothing
    #[arg(long)]
    print: bool,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let draft = init::draft(&git, self.runner)?;
        if self.print {
            return Ok(Reply::new(&draft, &draft.text));
        }
        let created = init::write(&git, &draft)?;
        let done = match draft.runner {
            _ if !created => format!("{CONFIG_PATH} exists already, and was left as it is."),
            Some(runner) => format!(
                "Wrote {CONFIG_PATH} for {runner}. Name a member for each of its three roles, and commit it."
            ),
            None => format!(
                "Wrote {CONFIG_PATH}. Name your test runner and a member for each role there, and commit it."
            ),
        };
        let json = json!({"path": CONFIG_PATH, "created": created, "runner": draft.runner});
        Ok(Reply::new(&json, format!("{done}\nnext: git exec-lead doctor")))
    }
}
