//! `intake`: accepts a handoff, or rejects it with its gaps.

use std::path::PathBuf;

use crate::cli::ui::intake::describe;
use crate::cli::ui::output::Reply;
use crate::error::Result;
use crate::git::Git;
use crate::ops::handoff_file::HandoffFile;
use crate::ops::intake::{self};
use crate::ops::item_status;

/// Accept a handoff, or reject it and list its gaps
#[derive(clap::Args)]
pub struct Args {
    /// The handoff, such as .exec-lead/handoffs/slugs.yaml
    file: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let git = Git::discover()?;
        let answered = intake::hand_over(&git, HandoffFile::read(&git, &self.file)?, None)?;
        let item = &answered.item;
        let answer = item.acknowledgment();
        let text =
            format!("{}next: {}", describe(&answered), item_status::next_command(&git, item));
        Ok(Reply::new(answer, text).exit(answer.accepted()))
    }
}
