//! Reads the row of a table as a task.

use crate::formats::markdown::Row;
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::{Entry, PlanBuilder};
use crate::formats::plan::prose::{attributes, dependencies, file_paths, progress};
use crate::formats::plan::words;
use crate::model::plan::Mark;

/// The cell of `row` in the first column that has one of `names`, a list as in [`words`].
fn cell<'a>(row: &'a Row, head: &Row, names: &str) -> Option<&'a str> {
    let column = head.cells.iter().position(|name| words::is_one_of(name, names))?;
    row.cells.get(column).map(|cell| cell.trim_matches('*'))
}

/// Whether the table with this `head` has a column of tasks.
pub fn has_tasks(head: &Row) -> bool {
    cell(head, head, words::TASK).or(cell(head, head, "work item")).is_some()
}

/// The cell that says how far `row` has come, if its table has a column for that.
pub fn status<'a>(row: &'a Row, head: &Row) -> Option<&'a str> {
    cell(row, head, words::STATUS).or(cell(row, head, words::PROGRESS))
}

/// Whether `row` is done. Unless its status is known to say otherwise, any cell may say so.
pub fn is_done(row: &Row, head: &Row) -> bool {
    let status = status(row, head).map(verdict).unwrap_or_default();
    progress::is_done(status)
        || row.cells.first().is_some_and(|id| progress::title_says_done(id))
        || (!words::has_one_of(status, words::OPEN)
            && row.cells.iter().any(|cell| progress::is_done(cell)))
}

/// A status without the remark that may follow it.
fn verdict(status: &str) -> &str {
    status.split([':', '：', '(', '（', '—', '–', ',']).next().unwrap_or_default()
}

/// The cell in the column of tasks, or else the longest. A task's column may hold only its id.
pub fn title<'a>(row: &'a Row, head: &Row) -> &'a str {
    let named =
        cell(row, head, words::TASK).or(cell(row, head, "work item|title|scope|scope files"));
    let cells = row.cells.iter().map(|cell| cell.trim_matches('*'));
    let status = status(row, head);
    let longest = cells.filter(|cell| Some(*cell) != status).max_by_key(|cell| cell.len());
    let is_id = |text: &&str| text.len() < 8 && text.ends_with(|c: char| c.is_ascii_digit());
    named.filter(|text| !is_id(text)).or(longest).unwrap_or_default()
}

/// `position` is its id if the table has no column for that.
pub fn entry(builder: &PlanBuilder, row: &Row, head: &Row, position: &str) -> Entry {
    // A name without letters, such as `#`, is the empty one here.
    let id = cell(row, head, "id|no|nr|").filter(|id| id.contains(|c: char| c.is_ascii_digit()));
    let mut entry =
        builder.new_entry(id.unwrap_or(position), title(row, head), row.line..row.line + 1);
    let needs = cell(row, head, "depends on|depends|dependencies|deps|blocked by|after");
    if let Some(needs) = needs.filter(|needs| !dependencies::is_none(needs)) {
        let keys = dependencies::keys(needs);
        entry.declared = if keys.is_empty() { dependencies::ids(needs) } else { keys };
    }
    let task = &mut entry.task;
    let columns = head.cells.iter().zip(&row.cells).filter(|(_, cell)| !cell.is_empty());
    let line =
        |(name, cell): (&String, _)| format!("- {}: {cell}", name.trim_matches('*').to_lowercase());
    task.description = columns.map(line).collect::<Vec<_>>().join("\n");
    task.files = file_paths::named(row.cells.iter().map(String::as_str));
    task.priority = attributes::stated_priority(&task.description).unwrap_or_default();
    task.estimate = attributes::stated_estimate(&task.description);
    // A sign beside the id is about the whole row, and one in the title may be about a part of it.
    let has_a_sign =
        row.cells.first().is_some_and(|id| pattern!(r"\p{Extended_Pictographic}").is_match(id));
    if is_done(row, head) || (!has_a_sign && progress::title_says_done(&task.title)) {
        task.mark = Mark::Done;
    } else if status(row, head)
        .is_some_and(|status| words::is_one_of(verdict(status), words::DROPPED))
    {
        task.mark = Mark::Skipped;
    }
    entry
}
