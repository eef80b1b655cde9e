//! Reads a list item with a checkbox as a task.

use std::borrow::Cow;

use crate::formats::markdown::{Document, Item, Lines};
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::{Entry, PlanBuilder};
use crate::formats::plan::prose::{attributes, dependencies, file_paths};
use crate::model::plan::Mark;

/// `text` with a dash before each checkbox that was typed without one, and so is no item of a list.
///
/// One of them must follow a heading or a real checkbox. Otherwise they may be a legend, or the sketch of
/// a form.
pub fn with_dashes(text: &str) -> Cow<'_, str> {
    if !pattern!(r"(?:^|[\r\n])\[[\sxX~]\]\s").is_match(text) {
        return text.into();
    }
    let document = Document::parse(text);
    let is_bare = |at: usize| {
        pattern!(r"^\[[\sxX~]\]\s").is_match(document.lines[at]) && !document.is_quoted(at)
    };
    let opens_a_list = |at: usize| {
        let before = (0..at).rfind(|&before| !document.lines[before].trim().is_empty());
        before.is_none_or(|it| {
            document.lines[it].starts_with('#') || on_line(&document, it).is_some()
        })
    };
    if !document.all_lines().any(|at| is_bare(at) && opens_a_list(at)) {
        return text.into();
    }
    let line = |at| format!("{}{}\n", if is_bare(at) { "- " } else { "" }, document.lines[at]);
    document.all_lines().map(line).collect::<String>().into()
}

pub fn all<'a>(document: &'a Document) -> impl Iterator<Item = &'a Item> {
    document.items.iter().filter(|item| item.checkbox.is_some())
}

/// The checkboxes that are not nested in another checkbox.
pub fn outermost<'a>(document: &'a Document) -> impl Iterator<Item = &'a Item> {
    outermost_in(document, document.all_lines())
}

/// As [`outermost`], for those that start on `lines`.
pub fn outermost_in<'a>(document: &'a Document, lines: Lines) -> impl Iterator<Item = &'a Item> {
    let mut end = 0;
    document.items_in(lines).iter().filter(|item| item.checkbox.is_some()).filter(move |item| {
        let is_outer = item.lines.start >= end;
        end = end.max(item.lines.end);
        is_outer
    })
}

pub fn any_in(document: &Document, lines: Lines) -> bool {
    outermost_in(document, lines).next().is_some()
}

pub fn on_line<'a>(document: &'a Document, line: usize) -> Option<&'a Item> {
    document.items_in(line..line + 1).iter().find(|item| item.checkbox.is_some())
}

pub fn is_ticked(item: &Item) -> bool {
    matches!(item.checkbox, Some('x' | 'X' | '+' | '✓' | '✔' | '✅'))
}

/// The number that opens `text`, as in `2.10 Title` or `**3.** Title`, and the words after it.
pub fn split_number(text: &str) -> Option<(&str, &str)> {
    let number = pattern!(
        r"^(?:\\?\*\s+)?(?:\*\*)?(?:Task )?(\d+(?:\.\d+)+[a-z]?|\d+[a-z]?[.):])[.):]?(?:\\?\*)*(?:\s+|$)"
    );
    // A version that stands alone, such as `1.2.0`, is a title.
    if pattern!(r"^\d+(?:\.\d+)+$").is_match(text.trim()) {
        return None;
    }
    let found = number.captures(text)?;
    Some((found.get(1)?.as_str().trim_end_matches(['.', ')', ':']), &text[found[0].len()..]))
}

/// The key that opens `text`, as in `**AUTH-12**: Title`, and the words after it.
fn split_key(text: &str) -> Option<(&str, &str)> {
    let key = pattern!(r"^[*\[`]*([A-Z][A-Z0-9]*-\d+)[*\]`:.]*\s+(?:[-–—:]\s+)?");
    let found = key.captures(text)?;
    Some((found.get(1)?.as_str(), &text[found[0].len()..]))
}

/// `item` as a task called `id`, with everything that its own lines say.
pub fn entry(
    builder: &PlanBuilder,
    document: &Document,
    item: &Item,
    id: &str,
    title: &str,
) -> Entry {
    // Taking a bold id off the title may have left the closing `**` behind.
    let unpaired = title.matches("**").count() % 2 == 1 && !title.contains("/**");
    let title = if unpaired { title.replacen("**", "", 1) } else { title.to_owned() };
    let mut entry = builder.new_entry(id, &title, item.lines.clone());
    let task = &mut entry.task;
    task.description = document.text(item.rest.clone());
    task.mark = mark(item);
    let text = format!("{title}\n{}", task.description);
    task.files = file_paths::named(text.lines());
    task.priority = attributes::stated_priority(&text).unwrap_or_default();
    task.estimate = attributes::stated_estimate(&text);
    entry
}

/// The nearest heading over `item`, unless that is the document's title.
fn heading_over(document: &Document, item: &Item) -> Option<String> {
    let nearest = document.headings_in(0..item.lines.start).last()?;
    (nearest.lines.len() < document.lines.len() || nearest.level > 1).then(|| nearest.text.clone())
}

/// Reads `items`, numbered or not, as tasks under their headings.
pub fn read(mut builder: PlanBuilder, document: &Document, items: &[&Item]) -> PlanBuilder {
    let any_numbered = items.iter().any(|item| split_number(&item.text).is_some());
    // Most titles must start with a key. In a single one, it may be a word such as "UTF-8".
    let has_keys = items.iter().filter(|item| split_key(&item.text).is_some()).count() * 2
        > items.len().max(2);
    for (at, item) in items.iter().enumerate() {
        let position = format!("{}{}", if any_numbered { "item-" } else { "" }, at + 1);
        let key = || if has_keys { split_key(&item.text) } else { None };
        let own = split_number(&item.text).or_else(key);
        let (id, title) = own.unwrap_or((&position, &item.text));
        if title.trim().is_empty() {
            builder.warn(item.lines.start, "this checkbox has no text, and is dropped".to_owned());
            continue;
        }
        let mut entry = entry(&builder, document, item, id, title);
        entry.task.phase = heading_over(document, item);
        let text = format!("{title}\n{}", entry.task.description);
        let named = if has_keys { dependencies::keys } else { dependencies::task_numbers };
        entry.declared = dependencies::after_depends_on(&text).flat_map(named).collect();
        builder.add(entry);
    }
    if items.iter().all(|item| split_number(&item.text).is_some()) {
        builder.check_numbering();
    }
    builder
}

/// Warns of the open checkboxes that are neither a task nor inside one, once for each heading.
/// `is_used` says whether the reader took a checkbox for a task.
pub fn warn_of_unused(
    builder: &mut PlanBuilder,
    document: &Document,
    is_used: impl Fn(&Item) -> bool,
) {
    let mut last_heading = None;
    for item in outermost(document).filter(|item| !is_ticked(item) && !is_used(item)) {
        let heading = document.headings_in(0..item.lines.start).len();
        if last_heading.replace(heading) != Some(heading) {
            let message = "this open checkbox is no task, nor is any like it under its heading";
            builder.warn(item.lines.start, message.to_owned());
        }
    }
}

pub fn mark(item: &Item) -> Mark {
    // A star after the box means that the task is optional. Formatters escape the star.
    let optional_or_struck_out = pattern!(r"^(?:\\?\*\s|~~.*~~)");
    if is_ticked(item) {
        Mark::Done
    } else if item.checkbox == Some('~') || optional_or_struck_out.is_match(&item.text) {
        Mark::Skipped
    } else {
        Mark::Open
    }
}
