//! The use cases that run no configured command. Most of them change the state, and some only read
//! it.

pub mod activity;
pub mod carry;
pub mod defects;
pub mod delivery;
pub mod discarded;
mod drafted_base;
pub mod foreign_commits;
pub mod guard;
pub mod handoff_file;
pub mod init;
pub mod intake;
pub mod issue;
pub mod item_status;
pub mod keep_refs;
pub mod landing;
pub mod locate;
pub mod lookup;
pub mod manual_change;
pub mod new;
pub mod next;
pub mod persons_commits;
pub mod plan;
pub mod pull_request;
pub mod query;
pub mod regroup;
pub mod revised_plan;
pub mod takeover;
pub mod tasks;
pub mod team;
#[cfg(test)]
mod tests;

use crate::model::event::Event;
use crate::model::item::Item;
pub use defects::defect_factory;

/// Is told of things as they happen, since only the `cli` layer may print.
pub trait Listener: Sync {
    /// `event` has been stored, and `item` is the state after it.
    fn recorded(&self, item: &Item, event: &Event);

    /// Something that the user should know now, and that is not stored in the state.
    fn note(&self, text: &str);
}
