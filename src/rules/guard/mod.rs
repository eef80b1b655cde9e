//! Judges commits for the git hooks, `check` and `verify`, from the commits and their base alone.
//!
//! - [`trailers`]: what a commit says that it is.
//! - [`commit_order`]: whether tests come before code, as the plan demands.
//! - [`task_lookup`]: which tasks of the plan a commit is for.
//! - [`stray_commits`]: whether a commit without trailers has any business in the range.
//! - [`item_documents`]: the files that such a commit, or the lead's own, may change.
//! - [`policy`]: whether a change of the configuration could weaken it.
//! - [`finding`]: what all of these report.
//!
//! What a role's commit may change is decided in [`super::roles::allowed_changes`].

pub mod breaks;
pub mod commit_order;
pub mod finding;
pub mod item_documents;
pub mod policy;
pub mod stray_commits;
pub mod task_lookup;
pub mod trailers;

#[cfg(test)]
mod tests;
