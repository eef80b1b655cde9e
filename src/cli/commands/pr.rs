//! `pr`: opens or updates an item's pull request, and deals with its review.

use serde_json::json;

use crate::cli::ui::output::{Exit, Reply};
use crate::cli::ui::progress::{self, Progress};
use crate::cli::ui::status;
use crate::engine::commands::pr;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::forge::PullState;
use crate::model::id::ItemId;
use crate::ops::pull_request::branch::Standing;
use crate::ops::pull_request::publish::{self, Publication};
use crate::ops::pull_request::{Link, RemoteChoice};
use crate::ops::{item_status, team};
use crate::rules::hint;
use crate::sys::stop::Stop;

/// Open or update an item's pull request, and see to its review
///
/// Pushes the item's branch to GitHub, GitLab, Gitea or Forgejo, with the report as the pull
/// request's description. It never merges, and never overwrites what a person wrote or pushed.
#[derive(clap::Args)]
pub struct Args {
    /// The item's id
    item: ItemId,
    /// Also have the members mend what reviewers and failing jobs ask for, and answer them
    #[arg(long)]
    review: bool,
    /// As --review, again and again, until the pull request is merged or closed
    #[arg(long)]
    watch: bool,
    /// The remote that the pull request goes to [default: the one that the target tracks]
    #[arg(long, value_name = "REMOTE")]
    into: Option<String>,
    /// The remote that gets the branch, such as your fork [default: git's pushDefault, else origin]
    #[arg(long, value_name = "REMOTE")]
    push_to: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<Reply> {
        if team::is_offline() {
            return Err(Error::input("`pr` cannot be done --offline"));
        }
        let git = Git::discover()?;
        let stop = Stop::on_signal()?;
        let choice = RemoteChoice { push_to: self.push_to.clone(), into: self.into.clone() };
        if !self.review && !self.watch {
            let progress = Progress::start();
            let link = Link::new(&git, &self.item, &choice, &progress, &stop)?;
            return self.reply(&link, pr::publish(&link)?);
        }
        progress::show(&git, std::slice::from_ref(&self.item), None, |shown| {
            let link = Link::new(&git, &self.item, &choice, &shown[0], &stop)?;
            let deal_with = if self.watch { pr::watch } else { pr::review };
            self.reply(&link, deal_with(&link, &stop)?)
        })
    }

    fn reply(&self, link: &Link, Publication { pull, pushed }: Publication) -> Result<Reply> {
        let item = link.item()?;
        let mut report = item_status::status_report(link.git, &item);
        let standing = pushed.map(|pushed| pushed.standing);
        let mut text = String::new();
        let mut exit = Exit::from(pull.state != PullState::Closed);
        match standing {
            Some(Standing::Diverged) => return Err(publish::diverged(link, &item)),
            Some(Standing::HasCommits) => {
                text += "the remote's branch has a person's commits that have not landed, so it was left as it is\n";
                exit = Exit::No;
            }
            Some(Standing::OnNewerTarget) => {
                text += "someone has brought the remote's branch up to a newer target, so it was left as it is\n";
                report.next = hint::command(&item, "pr", &["--review"]);
                exit = Exit::No;
            }
            Some(Standing::Current) if self.review => exit = report.status.into(),
            None if pull.state == PullState::Closed => {
                text += "the pull request is closed, so nothing was pushed; to go on with it, reopen it\n";
            }
            Some(Standing::Current) | None => {}
        }
        let json = json!({
            "item_id": self.item, "status": report.status, "url": pull.url, "number": pull.number,
            "state": pull.state, "is_draft": pull.is_draft, "branch": standing,
            "answers": item.forge.answers, "next": report.next,
        });
        Ok(Reply::new(&json, text + &status::describe(&report)).exit(exit))
    }
}
