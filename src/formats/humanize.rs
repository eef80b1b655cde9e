//! Formats times, counts, costs and shares for people, the same in every locale.

use std::time::Duration;

use jiff::{Timestamp, ZonedDateTime};

use crate::model::time::{Moment, Span};

/// A length of time in at most two units: `0.4s`, `42s`, `3m 12s`, `25m`, `1h 5m`.
pub fn length(time: Duration) -> String {
    if time.is_zero() {
        return "0s".to_owned();
    }
    if time.as_millis() < 95 {
        return format!("{}ms", time.as_millis());
    }
    let seconds = time.as_secs_f64().round() as u64;
    let (large, small) = match seconds {
        0..10 if time.subsec_millis() > 0 => return format!("{:.1}s", time.as_secs_f64()),
        0..60 => return format!("{seconds}s"),
        60..600 => ((seconds / 60, "m"), (seconds % 60, "s")),
        600..3570 => return format!("{}m", (seconds + 30) / 60),
        3570..172_800 => (((seconds + 30) / 3600, "h"), ((seconds + 30) / 60 % 60, "m")),
        _ => ((seconds / 86_400, "d"), (seconds / 3600 % 24, "h")),
    };
    match small {
        (0, _) => format!("{}{}", large.0, large.1),
        _ => format!("{}{} {}{}", large.0, large.1, small.0, small.1),
    }
}

/// As [`length`], for a number of seconds.
pub fn seconds(count: f64) -> String {
    length(Duration::try_from_secs_f64(count).unwrap_or_default())
}

/// `moment` in the zone of `now`, such as `03:54 CET`. It has its date too, unless it is less than a
/// day away.
pub fn time_of_day(moment: Moment, now: &ZonedDateTime) -> String {
    let Ok(instant) = Timestamp::try_from(moment.0) else { return moment.to_string() };
    let is_near = instant.duration_since(now.timestamp()).abs().as_hours() < 24;
    let form = if is_near { "%H:%M %Z" } else { "%Y-%m-%d %H:%M %Z" };
    instant.to_zoned_datetime(now.time_zone().clone()).strftime(form).to_string()
}

/// `3:07`, in minutes and seconds.
pub fn stopwatch(time: Duration) -> String {
    format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60)
}

/// A count in few digits: `950`, `41k`, `1.2M`.
pub fn roughly(count: u64) -> String {
    let (scaled, unit) = match count {
        0..1000 => return count.to_string(),
        1000..999_950 => (count as f64 / 1e3, "k"),
        _ => (count as f64 / 1e6, "M"),
    };
    format!("{}{unit}", format!("{scaled:.1}").trim_end_matches(".0"))
}

/// A size on disk: `950 B`, `41 kB`, `1.2 GB`.
pub fn bytes(count: u64) -> String {
    let (scaled, unit) = match count {
        0..1000 => return format!("{count} B"),
        1000..999_950 => (count as f64 / 1e3, "kB"),
        999_950..999_950_000 => (count as f64 / 1e6, "MB"),
        _ => (count as f64 / 1e9, "GB"),
    };
    format!("{} {unit}", format!("{scaled:.1}").trim_end_matches(".0"))
}

/// A count with its noun: `1 test`, `2 tests`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A count with its thousands set apart: `41,000`.
pub fn exactly(count: u64) -> String {
    let digits = count.to_string();
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// A cost without a currency sign, since the lead does not know what the members count in.
pub fn cost(amount: f64) -> String {
    if amount > 0.0 && amount < 0.01 { format!("{amount:.4}") } else { format!("{amount:.2}") }
}

/// A share between 0 and 1 as a percentage. Only 0 gives `0%`, and only 1 gives `100%`.
pub fn percent(share: f64) -> String {
    let whole = (share * 100.0).round();
    format!("{}%", if share > 0.0 && share < 1.0 { whole.clamp(1.0, 99.0) } else { whole })
}

/// Makes these functions available to templates.
pub fn add_filters(templates: &mut minijinja::Environment) {
    templates.add_filter("seconds", seconds);
    templates
        .add_filter("length_of", |span: &str| span.parse().map(|Span(time)| length(time)).ok());
    templates.add_filter("exactly", exactly);
    templates.add_filter("roughly", roughly);
    templates.add_filter("cost", cost);
    templates.add_filter("percent", percent);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_round_into_the_next_unit() {
        let times = [0.0, 0.02, 0.44, 3.0, 59.7, 192.0, 1490.0, 3590.0, 3900.0, 200_000.0];
        assert_eq!(
            times.map(seconds),
            ["0s", "20ms", "0.4s", "3s", "1m", "3m 12s", "25m", "1h", "1h 5m", "2d 7h"]
        );
        assert_eq!([950, 41_000, 999_999, 1_240_000].map(roughly), ["950", "41k", "1M", "1.2M"]);
        assert_eq!([0, 999, 1_041_000].map(exactly), ["0", "999", "1,041,000"]);
        assert_eq!([0.0, 0.001, 0.999, 1.0].map(percent), ["0%", "1%", "99%", "100%"]);
    }
}
