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
