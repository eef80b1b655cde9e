//! Reads when a limit ends from an agent's message, for programs that say so only in words.

use jiff::civil::{Date, Time};
use jiff::{ToSpan, ZonedDateTime};

use crate::formats::pattern::pattern;
use crate::model::time::{Moment, Span};

/// The moment that `message` names. A time of day is in the zone of `now` unless it names another.
pub fn stated_reset(message: &str, now: &ZonedDateTime) -> Option<Moment> {
    let reset = after_a_while(message, now).or_else(|| at_a_time(message, now))?;
    reset.timestamp().try_into().ok().map(Moment)
}

/// As in `try again in 2 hours 5 minutes`, or `reset after 5h3m2s`.
fn after_a_while(message: &str, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let words =
        pattern!(r"(?i)(?:again|retry|resets?) (?:in|after) ((?:[\d.]+ ?(?:ms|[dhms][a-z]*) ?)+)");
    let length: Span = words.captures(message)?[1].parse().ok()?;
    now.checked_add(length.0).ok()
}

/// As in `try again at Dec 29th, 2027 10:15 PM`, or `resets 2pm (UTC)`.
fn at_a_time(message: &str, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let words = pattern!(
        r"(?i)(?:again|resets?)(?: at)? (?:([a-z]{3}) (\d\d?)[a-z]*,?(?: (\d{4}))?(?: at)? )?(\d\d?)(?::(\d\d))? ?([ap]m)(?: \(([\w/+-]+)\))?"
    );
    let found = words.captures(message)?;
    let part = |number| found.get(number).map(|it| it.as_str());
    let now = part(7).and_then(|zone| now.in_tz(zone).ok()).unwrap_or_else(|| now.clone());
    let clock = format!("{}:{} {}", &found[4], part(5).unwrap_or("00"), &found[6]);
    let time = Time::strptime("%I:%M %p", clock).ok()?;
    let date = match part(1) {
        Some(month) => {
            let year = part(3).map_or(now.year().to_string(), str::to_owned);
            Date::strptime("%b %d %Y", format!("{month} {} {year}", &found[2])).ok()?
        }
        // A time that passed within the hour is a reset that is late, and not tomorrow's.
        None if now.time().duration_since(time).as_hours() > 0 => now.date().tomorrow().ok()?,
        None => now.date(),
    };
    // The programs cut the seconds off.
    let stated = date.to_datetime(time).to_zoned_datetime(now.time_zone().clone()).ok()?;
    stated.checked_add(1.minute()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reset_is_read_as_a_length_or_as_a_local_time() {
        let now: ZonedDateTime = "2027-03-01T22:00+02:00[+02:00]".parse().unwrap();
        for (message, expected) in [
            ("or try again at 11:54 PM.", Some("2027-03-01T21:55:00")),
            ("or try again at 3:54 AM.", Some("2027-03-02T01:55:00")),
            ("Try again at 9:58 PM.", Some("2027-03-01T19:59:00")),
            ("Try again at Mar 3rd, 2027 10:15 PM.", Some("2027-03-03T20:16:00")),
            ("You've hit your limit · resets 2am (UTC)", Some("2027-03-02T02:01:00")),
            ("Your quota will reset after 1h2m3s.", Some("2027-03-01T21:02:03")),
            ("try again in 2 hours 5 minutes.", Some("2027-03-01T22:05:00")),
            ("try again at 13:99 PM", None),
            ("try again later", None),
        ] {
            let reset = stated_reset(message, &now).map(|it| it.to_string());
            assert_eq!(reset, expected.map(|it| format!("{it}.000Z")), "{message}");
        }
    }
}
