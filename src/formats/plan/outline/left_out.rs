//! Lists the sections and lists of a document that lie in no task.

use super::Outline;
use crate::formats::markdown::Lines;
use crate::formats::one_line::clipped;
use crate::model::reading::LeftOut;

/// `tasks` are the lines of the tasks. A section is listed as a whole if no task touches it.
pub fn of(outline: &Outline, tasks: impl IntoIterator<Item = Lines>) -> Vec<LeftOut> {
    let document = outline.document;
    let mut is_taken = vec![false; document.lines.len()];
    for lines in tasks {
        is_taken.iter_mut().take(lines.end).skip(lines.start).for_each(|line| *line = true);
    }
    let items_in = |lines: Lines| {
        let all = document.items_in(lines).iter();
        all.filter(|item| item.parent.is_none() && !is_taken[item.lines.clone()].contains(&true))
    };
    let mut left_out: Vec<LeftOut> = Vec::new();
    let mut add = |start: usize, what, lines| {
        left_out.push(LeftOut { line: start + 1, what, items: items_in(lines).count() });
    };
    let mut end = 0;
    for (at, part) in outline.parts.iter().enumerate() {
        if part.lines.start < end {
            continue;
        }
        let name = clipped(&part.text, 60);
        if !part.is_title && !is_taken[part.lines.clone()].contains(&true) {
            add(part.lines.start, format!("\"{name}\""), part.lines.clone());
            end = part.lines.end;
        } else if let Some(first) = items_in(outline.own_lines(at)).next() {
            add(first.lines.start, format!("a list under \"{name}\""), outline.own_lines(at));
        }
    }
    left_out
}
