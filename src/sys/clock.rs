//! The time of day, and ids that no other clone will draw.

use std::time::{Duration, SystemTime};

use crate::model::time::{Moment, Span};

/// Now, to the millisecond, which is what the state keeps.
pub fn now() -> Moment {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or(Duration::ZERO);
    Moment(SystemTime::UNIX_EPOCH + Span::measured(elapsed + ahead()).0)
}

/// In a debug build, tests move the clock by writing a length of time to the file that
/// `EXEC_LEAD_TEST_CLOCK` names.
fn ahead() -> Duration {
    let file = std::env::var_os("EXEC_LEAD_TEST_CLOCK").filter(|_| cfg!(debug_assertions));
    file.and_then(|file| std::fs::read_to_string(file).ok()?.parse::<Span>().ok())
        .unwrap_or_default()
        .0
}

pub fn random_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
