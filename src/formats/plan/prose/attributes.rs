//! Finds what a task says about its priority and its estimate.

use std::time::Duration;

use crate::formats::pattern::pattern;
use crate::model::plan::Priority;
use crate::model::time::Span;

/// A priority as tools spell it: `P1`, `1`, `high`.
pub fn priority(word: &str) -> Option<Priority> {
    Some(match word.to_lowercase().trim_start_matches('p') {
        "0" | "critical" | "urgent" => Priority::P0,
        "1" | "high" => Priority::P1,
        "2" | "medium" | "normal" => Priority::P2,
        "3" | "4" | "5" | "low" => Priority::P3,
        _ => return None,
    })
}

/// The priority that `text` states, as in `(P1)` or `Priority: high`.
pub fn stated_priority(text: &str) -> Option<Priority> {
    let stated = pattern!(r"(?i:priority)\**:\**\s*([A-Za-z0-9]+)|[(\[](P\d)(?:[)\]]| [-—])");
    priority(stated.captures(text)?.extract::<1>().1[0])
}

/// The time that `text` states, as in `Estimate: 2-3 hours` (the upper end) or `(~30 min)`.
pub fn stated_estimate(text: &str) -> Option<Span> {
    let stated = pattern!(
        r"(?i)(?:\b(?:est\.?|estimated?(?: time| effort)?|effort)\**:\**\s*~?|\(~)(?:[\d.]+\s*[-–]\s*)?(\d+(?:\.\d+)?)\s*(m|mins?|minutes?|h|hrs?|hours?)\b"
    );
    let (_, [count, unit]) = stated.captures(text)?.extract();
    minutes(count.parse::<f64>().ok()? * if unit.starts_with(['h', 'H']) { 60.0 } else { 1.0 })
}

/// `count` minutes, if that is a believable estimate.
pub fn minutes(count: f64) -> Option<Span> {
    (count > 0.0 && count < 1e6).then(|| Span(Duration::from_secs((count * 60.0) as u64)))
}
