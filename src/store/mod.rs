//! The state on `refs/exec-lead/state`, and what this clone keeps beside it.
//!
//! The state is a history of commits whose trees hold each item's events. [`Journal`] reads and
//! records the events of one item.

mod commit;
mod compatibility;
mod derived_files;
pub mod events;
mod journal;
pub mod lease;
pub mod local;
pub mod merge;
mod new_objects;
pub mod notes;
mod queries;
pub mod snapshot;
pub mod state_ref;
pub mod takeover;
mod takeover_entries;
pub mod this_clone;
mod tree;
pub mod versions;
mod yaml;

pub use journal::Journal;
pub use queries::{is_sound, item_at, items, names};
#[cfg(any(test, fuzzing))]
pub use yaml::parse;
pub use yaml::to_yaml;
