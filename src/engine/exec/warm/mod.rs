//! Warm worktrees: the lead installs and builds once, at an item's base, and new worktrees start from a
//! copy of that. `rules::environment::warm` decides what may be copied.
//!
//! `saving` makes the copy, `shelf` keeps it between runs, `conditions` says when its installs still
//! hold, and `filling` puts it into a new worktree. No member's code has run in anything that it holds.

mod conditions;
mod filling;
mod saving;
pub mod shelf;

pub use filling::{create_worktree, is_half_filled};
pub use saving::save;

use super::executor::Executor;
use super::pool::{self, Pool};
use crate::error::Result;
use crate::model::results::Results;

/// Throws the warm copy away if it may be to blame for the `results` of a whole run, and returns
/// whether it did. The run must then be repeated in a new worktree.
pub fn discard_if_in_doubt(executor: &Executor, results: &Results) -> Result<bool> {
    let is_in_doubt = executor.warm_copy_on_trial.lock().ends_in_doubt(results);
    if is_in_doubt {
        shelf::remove_of_workspace(executor)?;
    }
    Ok(is_in_doubt)
}

/// Throws the warm copy away if no whole run has borne it out yet, and returns whether it did.
pub fn discard_if_untried(executor: &Executor) -> Result<bool> {
    let is_untried = executor.warm_copy_on_trial.lock().ends_early();
    if is_untried {
        shelf::remove_of_workspace(executor)?;
        remove_suites_worktrees(executor)?;
    }
    Ok(is_untried)
}

/// For an item whose base has not been found in order yet. An earlier run may have left a worktree that
/// was installed under other conditions, or from a copy that never had its trial.
pub fn start_afresh(executor: &Executor) -> Result<()> {
    if executor.starts_warm && (executor.config.has_setup() || shelf::find(executor).is_some()) {
        remove_suites_worktrees(executor)?;
    }
    Ok(())
}

fn remove_suites_worktrees(executor: &Executor) -> Result<()> {
    let all = pool::all_in(executor.git, &executor.folder).into_iter();
    let mut of_suites = all.filter(|(pool, _)| *pool == Pool::Suites);
    of_suites.try_for_each(|(pool, number)| pool::remove(executor, pool, number))
}
