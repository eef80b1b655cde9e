//! Takes a revised plan in while an item runs.
//!
//! The safe point for that is when no step is running. So once a revision is seen, no more members
//! start, and the run begins again when those at work have finished.

use crate::error::Result;
use crate::git::Git;
use crate::model::id::{ItemId, Oid};
use crate::model::item::Item;
use crate::ops::item_status;
use crate::ops::revised_plan::{self, RevisedPlan};
use crate::ops::{Listener, intake, query};
use crate::sys::lock::Lock;

/// Looks at each commit of the target once.
#[derive(Default)]
pub struct Watcher {
    seen: Option<Oid>,
    is_due: bool,
}

impl Watcher {
    /// Whether a revision waits to be taken in.
    pub fn sees_one(&mut self, git: &Git, item: &Item, listener: &dyn Listener) -> Result<bool> {
        let tip = revised_plan::target_tip(git, item);
        if tip != self.seen {
            let was_due = self.is_due;
            self.seen = tip;
            self.is_due = is_due(git, item)?;
            if self.is_due && !was_due {
                listener.note("the plan has changed; it is taken in once no member is at work");
            }
        }
        Ok(self.is_due)
    }
}

pub fn is_due(git: &Git, item: &Item) -> Result<bool> {
    Ok(item_status::revised_plan(git, item)?.as_ref().is_some_and(RevisedPlan::is_sound))
}

/// Takes in the revision on the target if there is one, and says what it changes. One that intake
/// would reject is only reported, since a slip in the plan should not end a run.
pub fn take_in(git: &Git, id: &ItemId, running: &Lock, listener: &dyn Listener) -> Result<()> {
    let Some(revised) = item_status::revised_plan(git, &*query::item(git, id)?)? else {
        return Ok(());
    };
    for fault in &revised.faults {
        listener.note(&format!("warning: the changed plan is not taken in: {fault}"));
    }
    if revised.is_sound() {
        let answered = intake::follow_target(git, id, running)?;
        let answer = answered.item.acknowledgment();
        listener.note(&format!("the changed plan is taken in, as round {}", answer.round));
        for change in &answer.changes {
            listener.note(&format!("revised: {change}"));
        }
    }
    Ok(())
}
