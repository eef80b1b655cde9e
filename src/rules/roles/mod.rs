//! Decides what a member is told, what it may change and run, and how its attempt ended.
//!
//! - [`allowed_changes`]: what the test author, the implementer and the validator may change.
//! - [`protected_files`]: the files that no role may change without a grant.
//! - [`allowed_commands`]: which shell commands a member may run.
//! - [`excluded_files`]: new files, such as keys, that are left out of a member's commit.
//! - [`brief_context`] and [`brief_excerpts`]: what a brief says of earlier work and of the sources.
//! - [`brief_files`] and [`brief_output`]: what it says of the role's files, and of failed tests.
//! - [`outcome`]: whether an attempt delivered or failed, before any suite has run.
//! - [`commit_message`]: the messages and trailers of the commits that the lead makes.

pub mod allowed_changes;
pub mod allowed_commands;
pub mod brief_context;
pub mod brief_excerpts;
pub mod brief_files;
pub mod brief_output;
pub mod commit_message;
pub mod excluded_files;
mod moved_tests;
pub mod outcome;
pub mod protected_files;
