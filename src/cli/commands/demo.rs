//! `demo`: creates a small project, and runs its item.

use super::run;
use crate::cli::ui::output::{Reply, message};
use crate::engine::commands::demo;
use crate::error::Result;

/// Watch a small sample project run from start to finish
///
/// The members are scripts, so it needs no API key and no network.
#[derive(clap::Args)]
pub struct Args {}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let language = demo::Language::for_this_machine();
        let git = demo::create(language)?;
        message(&format!(
            "This is a demo in {}.\n\
             Its members are scripts, not agents. Git, the test runner ({}) and the lead are real.\n\
             Watch the task `punctuation`: its implementer bends a test, is caught, and has to try again.\n",
            git.root.display(),
            language.test_command()
        ));
        let reply = run::from_file(&git, &git.root.join(demo::HANDOFF), run::Limits::default())?;
        message(&format!(
            "\nTo look around: cd {} && git exec-lead report slugs\n",
            git.root.display()
        ));
        Ok(reply.with("folder", git.root.to_string_lossy()))
    }
}
