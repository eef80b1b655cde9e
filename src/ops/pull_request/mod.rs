//! An item's pull request: pushing its branch, describing it, reading its review and answering that.

pub mod branch;
mod link;
pub mod publish;
pub mod review;

pub use link::{Link, RemoteChoice, remote_of_target};
