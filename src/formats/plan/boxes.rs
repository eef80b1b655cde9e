//! What the checkbox formats share: a list item read as a task.

use super::draft::{Draft, Entry};
use super::{mentions, paths};
use crate::formats::markdown::{Document, Item};
use crate::formats::pattern::pattern;
use crate::model::plan::Mark;

pub fn all<'a>(document: &'a Document) -> impl Iterator<Item = &'a Item> {
    document.items.iter().filter(|item| item.tick.is_some())
}

/// The checkboxes that are not a step of another.
pub fn outermost<'a>(document: &'a Document) -> impl Iterator<Item = &'a Item> {
    let mut end = 0;
    all(document).filter(move |item| {
        let is_outer = item.lines.start >= end;
        end = end.max(item.lines.end);
        is_outer
    })
}

pub fn is_ticked(item: &Item) -> bool {
    matches!(item.tick, Some('x' | 'X' | '✓' | '✔' | '✅'))
}

/// The number that opens `text`, as in `2.10 Title` or `**3.** Title`, and the words after it.
pub fn numbered(text: &str) -> Option<(&str, &str)> {
    let number = pattern!(
        r"^(?:\\?\*\s+)?(?:\*\*)?(?:Task )?(\d+(?:\.\d+)+[a-z]?|\d+[a-z]?[.):])[.):]?(?:\\?\*)*(?:\s+|$)"
    );
    let found = number.captures(text)?;
    Some((found.get(1)?.as_str().trim_end_matches(['.', ')', ':']), &text[found[0].len()..]))
}

/// The key that opens `text`, as in `**AUTH-12**: Title`, and the words after it.
pub fn keyed(text: &str) -> Option<(&str, &str)> {
    let key = pattern!(r"^[*\[`]*([A-Z][A-Z0-9]*-\d+)[*\]`:.]*\s+(?:[-–—:]\s+)?");
    let found = key.captures(text)?;
    Some((found.get(1)?.as_str(), &text[found[0].len()..]))
}

/// `item` as a task called `id`, with everything that its own lines say.
pub fn entry(draft: &Draft, document: &Document, item: &Item, id: &str, title: &str) -> Entry {
    let unpaired = title.matches("**").count() % 2 == 1 && !title.contains("/**");
    let title = if unpaired { title.replacen("**", "", 1) } else { title.to_owned() };
    let mut entry = draft.entry(id, &title, item.lines.clone());
    let task = &mut entry.task;
    task.description = document.text(item.rest.clone());
    task.mark = match item.tick {
        _ if is_ticked(item) => Mark::Done,
        Some('~') => Mark::Skipped,
        // A star after the box means optional, and formatters escape it.
        _ if pattern!(r"^(?:\\?\*\s|~~.*~~)").is_match(&item.text) => Mark::Skipped,
        _ => Mark::Open,
    };
    let text = format!("{title}\n{}", task.description);
    task.files = paths::named(text.lines());
    task.priority = mentions::stated_priority(&text).unwrap_or_default();
    task.estimate = mentions::stated_estimate(&text);
    entry
}

/// The nearest heading over `item`, unless that is the document's title.
pub fn heading_over(document: &Document, item: &Item) -> Option<String> {
    let nearest = document.headings_in(0..item.lines.start).last()?;
    (nearest.lines.len() < document.lines.len() || nearest.level > 1).then(|| nearest.text.clone())
}

/// Reads `items`, numbered or not, as tasks under their headings.
pub fn read(mut draft: Draft, document: &Document, items: &[&Item]) -> Draft {
    let is_mixed = items.iter().any(|item| numbered(&item.text).is_some());
    // One title that starts with "UTF-8" has no key.
    let has_keys =
        items.iter().filter(|item| keyed(&item.text).is_some()).count() * 2 > items.len().max(2);
    for (at, item) in items.iter().enumerate() {
        let position = format!("{}{}", if is_mixed { "item-" } else { "" }, at + 1);
        let own = numbered(&item.text).or_else(|| keyed(&item.text).filter(|_| has_keys));
        let (id, title) = own.unwrap_or((&position, &item.text));
        if title.trim().is_empty() {
            draft.warn(item.lines.start, "this checkbox has no text, and is dropped".to_owned());
            continue;
        }
        let mut entry = entry(&draft, document, item, id, title);
        entry.task.phase = heading_over(document, item);
        let text = format!("{title}\n{}", entry.task.description);
        let named = if has_keys { mentions::keys } else { mentions::task_numbers };
        entry.declared = mentions::after_depends_on(&text).flat_map(named).collect();
        draft.add(entry);
    }
    if items.iter().all(|item| numbered(&item.text).is_some()) {
        draft.check_numbering();
    }
    draft
}

/// Warns of open checkboxes that are neither a task nor inside one, once for each heading.
pub fn warn_of_the_rest(draft: &mut Draft, document: &Document, is_used: impl Fn(&Item) -> bool) {
    let mut last_heading = None;
    for item in outermost(document).filter(|item| !is_ticked(item) && !is_used(item)) {
        let heading = document.headings_in(0..item.lines.start).len();
        if last_heading.replace(heading) != Some(heading) {
            let format = draft.plan.format;
            let message = format!(
                "this checkbox is no task in the {format} format, and is dropped with any like it under its heading"
            );
            draft.warn(item.lines.start, message);
        }
    }
}
