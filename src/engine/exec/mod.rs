//! Runs configured commands on this machine, each in one of the lead's worktrees.
//!
//! [`Command::run`] is the one place that starts them. A command's [`Purpose`] decides which files
//! it may reach (`access`) and which variables it gets (`environment`). `pool` lends the worktrees,
//! `setup` makes one ready for use, with what `copies` and `siblings` bring from the user's checkout
//! and what `warm` has kept of the first worktree, and `suite_run` runs the suites in one.

mod access;
pub mod agent_folders;
mod command;
pub mod copies;
pub mod environment;
mod executor;
mod folders;
mod included;
mod interpreters;
mod logins;
pub mod logs;
mod paths;
pub mod pool;
pub mod ports;
pub mod programs;
mod purpose;
mod python;
mod renewed_login;
mod settings;
pub mod setup;
mod setup_record;
pub mod siblings;
mod stale_builds;
pub mod suite_run;
mod timesheet;
pub mod unconfined;
pub mod warm;

pub use command::Command;
pub use executor::Executor;
pub use folders::Folder;
pub use purpose::Purpose;
