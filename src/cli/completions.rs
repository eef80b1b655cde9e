//! `completions`.

use clap_complete::Shell;
use serde_json::json;

use super::help;
use super::output::Reply;
use crate::error::Result;

/// Print the script with which a shell completes commands and flags
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut help::command(), "git-exec-lead", &mut script);
        let mut script = String::from_utf8_lossy(&script).into_owned();
        // The others find the completion of `git exec-lead` by the program's name.
        if self.shell == Shell::Bash {
            script += include_str!("../../templates/completions.bash");
        }
        Ok(Reply::new(&json!({"shell": self.shell.to_string(), "script": script}), script))
    }
}
