//! OpenSpec's `tasks.md`: unindented checkboxes under numbered headings.

use super::boxes;
use super::draft::Draft;
use crate::formats::markdown::Document;
use crate::formats::pattern::pattern;
use crate::model::plan::Format;

pub fn is_at(file: &str) -> bool {
    pattern!(r"(?:^|/)changes/(?:archive/)?[^/]+/tasks\.md$").is_match(file)
}

pub fn read(file: &str, document: &Document) -> Option<Draft> {
    let items: Vec<_> = boxes::all(document).filter(|item| item.parent.is_none()).collect();
    let first = items.first()?;
    let is_under_number =
        document.headings_over(first.lines.start).any(|over| boxes::numbered(&over.text).is_some());
    if !is_at(file) && (!is_under_number || super::prp::is_marked(file, document)) {
        return None;
    }
    let mut draft = boxes::read(Draft::new(Format::OpenSpec, file), document, &items);
    boxes::warn_of_the_rest(&mut draft, document, |item| item.parent.is_none());
    Some(draft)
}
