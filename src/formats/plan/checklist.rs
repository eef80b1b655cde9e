//! Any Markdown checklist: each checkbox that is not a step of another, or a success criterion.

use super::draft::Draft;
use super::{boxes, prp};
use crate::formats::markdown::{Document, Item};
use crate::formats::pattern::pattern;
use crate::model::plan::Format;

pub fn read(file: &str, document: &Document) -> Option<Draft> {
    let criteria = pattern!("(?i)^[^a-z]*(?:(?:success|acceptance) criteria|definition of done)");
    let gates = pattern!("(?i)validation|checklist|success");
    let is_prp = prp::is_marked(file, document);
    let is_task = |item: &&Item| {
        let mut over = document.headings_over(item.lines.start).map(|heading| &heading.text);
        !over.any(|text| criteria.is_match(text) || (is_prp && gates.is_match(text)))
    };
    let items: Vec<_> = boxes::outermost(document).filter(is_task).collect();
    Some(boxes::read(Draft::new(Format::Checklist, file), document, &items))
}
