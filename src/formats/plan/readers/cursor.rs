//! Reads a Cursor plan, whose tasks are the `todos` of its front matter. The text below describes
//! the same work, and has no marks.

use indexmap::IndexMap;

use crate::error::Result;
use crate::formats::markdown::Document;
use crate::formats::node::Node;
use crate::formats::plan::builder::{Entry, PlanBuilder};
use crate::formats::plan::front_matter::{self, text, texts};
use crate::formats::plan::prose::file_paths;
use crate::model::plan::{Format, Mark};

/// `None` if the file has no todos.
pub fn read(file: &str, document: &Document) -> Result<Option<PlanBuilder>> {
    if !front_matter::has(document, "todos") && !front_matter::has(document, "isProject") {
        return Ok(None);
    }
    let root = front_matter::parse(file, document)?;
    let mut builder = PlanBuilder::new(Format::Cursor, file);
    builder.plan.goal = text(&root, "overview");
    builder.plan.reading.found = "the `todos` of the front matter".to_owned();
    // A plan with phases may list a todo twice: at the top, and in its phase.
    let mut todos = IndexMap::new();
    add_todos(&mut builder, &mut todos, &root, None);
    for phase in root.get("phases").map_or(&[][..], Node::items) {
        add_todos(&mut builder, &mut todos, phase, Some(&text(phase, "name")));
    }
    for (step, entry) in todos.into_values().enumerate() {
        builder.add(Entry { step, ..entry });
    }
    Ok(Some(builder).filter(|builder| !builder.entries.is_empty()))
}

/// `todos` are by their ids, and by their lines where an id is used twice for different todos.
fn add_todos(
    builder: &mut PlanBuilder,
    todos: &mut IndexMap<String, Entry>,
    holder: &Node,
    phase: Option<&str>,
) {
    for todo in holder.get("todos").map_or(&[][..], Node::items) {
        let line = todo.line.saturating_sub(1);
        let content =
            todo.decode::<String>(&builder.file).unwrap_or_else(|_| text(todo, "content"));
        if content.is_empty() {
            builder.warn(line, "this todo has no `content`, and is dropped".to_owned());
            continue;
        }
        let id = texts(todo, "id").pop().unwrap_or_else(|| format!("item-{}", todos.len() + 1));
        let mut entry = builder.new_entry(&id, &content, line..line + 1);
        entry.declared = [texts(todo, "dependencies"), texts(todo, "depends_on")].concat();
        entry.task.files = file_paths::named(content.lines());
        entry.task.phase = phase.map(str::to_owned);
        entry.task.mark = match text(todo, "status").to_lowercase().as_str() {
            "completed" | "complete" | "done" => Mark::Done,
            "cancelled" | "canceled" => Mark::Skipped,
            _ => Mark::Open,
        };
        match todos.get_mut(&id) {
            Some(listed) if listed.task.phase.is_none() && phase.is_some() => {
                listed.task.phase = entry.task.phase;
                listed.declared.extend(entry.declared);
                if listed.task.is_open() {
                    listed.task.mark = entry.task.mark;
                }
            }
            Some(_) => todos.extend([(format!("{id} {line}"), entry)]),
            None => todos.extend([(id, entry)]),
        }
    }
}
