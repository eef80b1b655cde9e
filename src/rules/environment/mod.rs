//! Decides what a worktree needs in order to work as the user's checkout does, and recognises the
//! failures that come from a difference between the two.
//!
//! - [`included_files`]: the ignored files that `.worktreeinclude` brings.
//! - [`missing_files`]: the ignored files that failing tests seem to miss.
//! - [`hidden_work`]: the files that a member made, and that `.gitignore` keeps out of its commit.
//! - [`outside_paths`]: dependencies on folders outside the repository.
//! - [`task_runners`]: programs such as tox, which filter the environment or replay old results.
//! - [`warm`]: what a new worktree may take over from the first one.
//! - [`symptoms`]: what a command's output says of a missing program, a port or a dot in a path.

pub mod hidden_work;
pub mod included_files;
pub mod missing_files;
pub mod outside_paths;
pub mod symptoms;
pub mod task_runners;
pub mod warm;
