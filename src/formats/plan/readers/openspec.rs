//! Reads OpenSpec's `tasks.md`, whose tasks are the unindented checkboxes under numbered headings.

use crate::formats::markdown::{Document, Item};
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::markers;
use crate::formats::plan::tasks::checkboxes;
use crate::model::plan::Format;

pub fn read(file: &str, document: &Document) -> Option<PlanBuilder> {
    let items: Vec<_> = checkboxes::all(document).filter(|item| item.parent.is_none()).collect();
    let is_under_number = |item: &&Item| {
        let mut over = document.headings_over(item.lines.start);
        over.any(|over| checkboxes::split_number(&over.text).is_some())
    };
    // Other documents number their chapters too, and one of those may hold a checklist.
    let has_number = |item: &&Item| checkboxes::split_number(&item.text).is_some();
    let is_typical = is_under_number(items.first()?)
        && (file.ends_with("tasks.md") || items.iter().all(has_number))
        && !markers::is_prp(file, document);
    if !markers::is_openspec_path(file) && !is_typical {
        return None;
    }
    let mut builder = checkboxes::read(PlanBuilder::new(Format::OpenSpec, file), document, &items);
    checkboxes::warn_of_unused(&mut builder, document, |item| item.parent.is_none());
    Some(builder)
}
