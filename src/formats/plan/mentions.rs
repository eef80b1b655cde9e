//! Reads what prose says of a task: ids and their ranges, priority, estimate.

use std::time::Duration;

use super::MAX_TASKS;
use crate::formats::pattern::pattern;
use crate::model::plan::Priority;
use crate::model::time::Span;

/// The ids in `text`, such as `T004a` or `2.10`, with ranges like `T001-T003` spelled out.
pub fn ids(text: &str) -> Vec<String> {
    let id = pattern!(
        r"\b(T?\d+(?:\.\d+)*[a-z]?)(?:\s*(?:[-–—~]|\.\.|to|through)\s*(?:[Tt]ask )?(T?\d+(?:\.\d+)*))?\b"
    );
    let spelled = id.captures_iter(text).flat_map(|found| match found.get(2) {
        Some(last) => range(&found[1], last.as_str()),
        None => vec![found[1].to_owned()],
    });
    spelled.take(MAX_TASKS).collect()
}

fn range(first: &str, last: &str) -> Vec<String> {
    const LONGEST: usize = 200;
    let split = |id| {
        let stem = str::trim_end_matches(id, |c: char| c.is_ascii_digit());
        (stem, id[stem.len()..].parse::<usize>().ok())
    };
    match (split(first), split(last)) {
        ((stem, Some(low)), (other, Some(high)))
            if (stem == other || other.is_empty()) && low <= high && high - low <= LONGEST =>
        {
            let width = first.len() - stem.len();
            (low..=high).map(|number| format!("{stem}{number:0width$}")).collect()
        }
        _ => vec![first.to_owned(), last.to_owned()],
    }
}

/// The value of a line such as `**Depends on:** Task 1` or `_Depends: 1.2_`.
pub fn dependency_line(line: &str) -> Option<&str> {
    let label =
        pattern!(r"(?i)^[\s*_>-]*(?:depends(?: on)?|dependenc(?:y|ies)|blocked by)[*_]*:[*_\s]*");
    Some(line[label.find(line)?.end()..].trim_end_matches(['_', ' ']))
}

pub fn is_none(value: &str) -> bool {
    pattern!(r"(?i)^(?:none|nothing|n/a|no\b|[-—]\s*$)").is_match(value)
}

/// The tasks that a dependency line's value names: a bare list, or numbers after the word "task".
pub fn task_numbers(value: &str) -> Vec<String> {
    let list = pattern!(
        r"(?i)(?:^|\b(?:task|phase|step)s?\s*#?)\d[\d.]*[a-z]?\b(?:\s*(?:[-–,&+]|and|to|through|, and)\s*(?:task )?\d[\d.]*[a-z]?\b)*"
    );
    let value = pattern!("(?i)parallel").split(value).next().filter(|value| !is_none(value));
    list.find_iter(value.unwrap_or_default()).flat_map(|list| ids(list.as_str())).collect()
}

/// The keys in `text` that a tracker would give, such as `AUTH-12`.
pub fn keys(text: &str) -> Vec<String> {
    pattern!(r"\b[A-Z][A-Z0-9]*-\d+\b").find_iter(text).map(|key| key.as_str().to_owned()).collect()
}

/// Whether a title or a line says that its task is finished, as in `Parser ✅` or `Status: done`.
pub fn says_done(text: &str) -> bool {
    pattern!(
        r"^[✅✔✓]|[✅✔✓]\W*$|(?i:[(\[](?:done|completed?)[)\]]|^\W*status\W+(?:done|completed?)\b)|\b(?:DONE|COMPLETED?)\W*$"
    )
    .is_match(text)
}

/// The ids after each "depends on" in running text, up to the end of its clause.
pub fn after_depends_on(text: &str) -> impl Iterator<Item = &str> {
    let clause = pattern!(r"(?i)\b(?:depends(?: on|:)|blocked by):?\s*((?:[^);.\n]|\.\d|\.\.)*)");
    clause.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
}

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

pub fn minutes(count: f64) -> Option<Span> {
    (count > 0.0 && count < 1e6).then(|| Span(Duration::from_secs((count * 60.0) as u64)))
}
