//! The time of day, and random ids.

use std::sync::OnceLock;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use parking_lot::Mutex;

use crate::model::time::{Moment, Span};

/// Counts only the time in which this process could run.
///
/// The monotonic clock stands still while a laptop sleeps, but not in a virtual machine whose host
/// sleeps, nor while a process is stopped. So a long gap between two readings is left out too.
pub struct AwakeClock {
    last_reading: Instant,
    total: Duration,
}

impl AwakeClock {
    /// The clock must be read at least this often.
    pub const TICK: Duration = Duration::from_millis(500);
    const LONGEST_GAP: Duration = Duration::from_secs(3);

    pub fn start() -> Self {
        Self { last_reading: Instant::now(), total: Duration::ZERO }
    }

    pub fn read(&mut self) -> Duration {
        let gap = self.last_reading.elapsed();
        self.last_reading += gap;
        self.total += if gap > Self::LONGEST_GAP { Self::TICK } else { gap };
        self.total
    }
}

/// The time of day when [`steady`] was called, and the time since.
static STEADY: OnceLock<(SystemTime, Mutex<AwakeClock>)> = OnceLock::new();

/// Makes this process count time by an [`AwakeClock`] from here on. Then neither setting the
/// system's clock nor suspending the machine spends appetite or makes a member look silent.
pub fn steady() {
    if STEADY.set((SystemTime::now(), Mutex::new(AwakeClock::start()))).is_ok() {
        thread::spawn(|| {
            loop {
                thread::sleep(AwakeClock::TICK);
                time_of_day();
            }
        });
    }
}

/// The moment by the system's clock, which goes on during sleep, as a provider's does.
pub fn wall() -> Moment {
    Moment(SystemTime::now() + test_offset())
}

/// As [`wall`], in the user's time zone.
pub fn local() -> ZonedDateTime {
    Timestamp::try_from(wall().0).unwrap_or_default().to_zoned_datetime(TimeZone::system())
}

fn time_of_day() -> SystemTime {
    if let Some(moment) = frozen() {
        return moment.0;
    }
    STEADY.get().map_or_else(SystemTime::now, |(then, since)| *then + since.lock().read())
}

/// The present moment, to the millisecond, which is the precision of the state.
pub fn now() -> Moment {
    let elapsed = time_of_day().duration_since(SystemTime::UNIX_EPOCH).unwrap_or(Duration::ZERO);
    Moment(SystemTime::UNIX_EPOCH + Span::measured(elapsed + test_offset()).0)
}

/// The time since `started`, for a figure that is shown or stored. Time limits do not use this,
/// because they must also pass while a test has frozen the clock.
pub fn elapsed(started: Instant) -> Duration {
    if frozen().is_some() { Duration::ZERO } else { started.elapsed() }
}

/// Converts a file's modification time to this process's clock.
pub fn of_file(changed: SystemTime) -> Option<Moment> {
    time_of_day().checked_sub(changed.elapsed().unwrap_or_default()).map(Moment)
}

/// In a debug build, tests freeze the clock at the moment that `EXEC_LEAD_TEST_NOW` gives.
fn frozen() -> Option<Moment> {
    if !cfg!(debug_assertions) {
        return None;
    }
    std::env::var("EXEC_LEAD_TEST_NOW").ok()?.parse().ok()
}

/// In a debug build, tests move the clock by writing a length of time to the file that
/// `EXEC_LEAD_TEST_CLOCK` names.
fn test_offset() -> Duration {
    if !cfg!(debug_assertions) {
        return Duration::ZERO;
    }
    let Some(file) = std::env::var_os("EXEC_LEAD_TEST_CLOCK") else { return Duration::ZERO };
    let offset = std::fs::read_to_string(file).ok().and_then(|text| text.parse::<Span>().ok());
    offset.unwrap_or_default().0
}

/// An id that no other process or clone will generate.
pub fn random_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_gap_between_readings_is_not_counted() {
        let last_reading = Instant::now().checked_sub(Duration::from_secs(10)).unwrap();
        let mut clock = AwakeClock { last_reading, total: Duration::ZERO };
        assert_eq!(clock.read(), AwakeClock::TICK);
    }
}
