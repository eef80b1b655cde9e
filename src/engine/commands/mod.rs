//! The commands other than `run` and `verify` that need worktrees or run configured commands.

pub mod archive;
pub mod claim;
pub mod clean;
pub mod convert;
pub mod demo;
pub mod discard;
pub mod doctor;
pub mod land;
pub mod pr;
pub mod refresh;
mod repair;
pub mod rollback;
pub mod submit;
