//! Sharing items with other clones, through a git remote.

mod branches;
pub mod changes;
pub mod config;
mod needless_refs;
mod outgoing;
pub mod owner;
pub mod remote_choice;
pub mod report;
mod sharing;
pub mod sync;
pub mod trust;

pub use config::own_config;
pub use sharing::{Sharing, hint_at_sync, is_offline, or_offline, set_offline};
pub use sync::catch_up;
