//! What has happened in git that an item's state does not know of yet.

use serde::Serialize;

use crate::error::Result;
use crate::git::Git;
use crate::model::item::{Item, Status};
use crate::model::proof::PersonsCommit;
use crate::ops::delivery::{self, Delivery};
use crate::ops::persons_commits;
use crate::ops::revised_plan::{self, RevisedPlan};
use crate::rules::hint;
use crate::rules::oversight::{question, status};

#[derive(Default, Serialize)]
pub struct Outside {
    /// Where the target has the item's work.
    pub delivery: Option<Delivery>,
    pub revised_plan: Option<RevisedPlan>,
    /// The commits of people's on the item's branch that no run has seen.
    pub new_commits: Vec<PersonsCommit>,
    /// The files in which a complete item is in conflict with its target.
    pub conflicts: Vec<String>,
    /// A person has added commits to the branch, or taken some away.
    #[serde(skip)]
    has_branch_changed: bool,
}

impl Outside {
    /// Whatever git cannot answer is left out, since the commands that act on it report the fault.
    pub(super) fn of(git: &Git, item: &Item, status: Status) -> Self {
        let joined = persons_commits::news(git, item).unwrap_or_default();
        let mut outside = Self {
            revised_plan: revised_plan(git, item).unwrap_or_default(),
            has_branch_changed: !joined.is_empty(),
            new_commits: joined.commits,
            ..Self::default()
        };
        if matches!(status, Status::Complete | Status::Delivered) {
            outside.delivery = delivery::find(git, item).unwrap_or_default();
        }
        let base = item.package.pinned();
        if status == Status::Complete
            && outside.delivery.is_none()
            && let Some(target) = revised_plan::target_tip(git, item).filter(|tip| tip != base)
        {
            outside.conflicts = git.conflicts(base, &item.tip, &target).unwrap_or_default();
        }
        outside
    }

    /// The one command that moves the item on.
    pub(super) fn next_command(&self, item: &Item, status: Status) -> String {
        let has_news = self.has_branch_changed
            || self.revised_plan.as_ref().is_some_and(RevisedPlan::is_sound);
        let can_run = !matches!(status, Status::Running | Status::Stopped | Status::ByHand)
            && question::pending(item).is_none();
        if has_news && can_run {
            return hint::command(item, "run", &[]);
        }
        if self.delivery.as_ref().is_some_and(|it| it.is_reverted) {
            return hint::command(
                item,
                if item.oversight.archived { "report" } else { "archive" },
                &[],
            );
        }
        status::next_command(item, status)
    }
}

/// The revision on the target that the item has yet to take in. Once an item is delivered, people
/// tick or delete its plan, so then only a revision that brings work counts.
pub fn revised_plan(git: &Git, item: &Item) -> Result<Option<RevisedPlan>> {
    match revised_plan::find(git, item)? {
        Some(revised) if revised.brings_work || delivery::find(git, item)?.is_none() => {
            Ok(Some(revised))
        }
        _ => Ok(None),
    }
}
