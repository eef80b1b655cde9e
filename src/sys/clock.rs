//! The time of day, and ids that no other clone will draw.

use std::time::{Duration, SystemTime};

use crate::model::time::{Moment, Span};

/// Now, to the millisecond, which is what the state keeps.
pub fn now() -> Moment {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or(Duration::ZERO);
    Moment(SystemTime::UNIX_EPOCH + Span::measured(elapsed).0)
}

pub fn random_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
