//! `archive`: takes a finished item off the list of items, and removes its worktrees.

use crate::engine::attempt::finish;
use crate::engine::cleanup;
use crate::engine::session::Session;
use crate::error::{Error, Result};
use crate::git::Git;
use crate::model::id::ItemId;
use crate::model::item::Status;
use crate::model::oversight::Act;
use crate::ops::{Listener, delivery};
use crate::rules::oversight::{completion, status};
use crate::store::{Journal, local};

pub fn run(git: &Git, id: &ItemId, listener: &dyn Listener) -> Result<()> {
    let session = Session::open(git, id, listener)?.without_commands();
    let _running = local::take_run_lock(git, id)?;
    let item = session.item()?;
    let status = status::status_at_rest(&item);
    let is_finished = matches!(status, Status::Complete | Status::Stopped | Status::Rejected);
    if !is_finished && !completion::is_delivered(&item) {
        return Err(Error::refused(format!(
            "{id} is {status}, and only a finished item is archived"
        ))
        .hint(format!("to give it up: git exec-lead decide {id} stop --by WHO --reason TEXT"))
        .hint(format!("to throw it away: git exec-lead discard {id}")));
    }
    for open in item.open_attempts() {
        finish::interrupt(&session, &open.start)?;
    }
    session.record_if(|item| !item.oversight.archived, Act::Archived.into())?;
    cleanup::remove_worktrees(&session)?;
    delivery::wind_up(git, &mut Journal::open(git, id)?)?;
    Ok(())
}
