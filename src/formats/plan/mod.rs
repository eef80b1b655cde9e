//! Reads a plan, whichever tool wrote it.

mod beads;
mod boxes;
mod checklist;
mod claude;
mod commands;
mod dispatch;
mod draft;
mod humanlayer;
mod json;
mod kiro;
mod locate;
mod mentions;
mod native;
mod numbered;
mod openspec;
mod order;
mod outline;
mod paths;
mod prp;
mod ralph;
mod sections;
mod speckit;
mod superpowers;
mod taskmaster;
#[cfg(test)]
mod tests;
pub mod wording;

pub use locate::{candidates, locate};

use serde_json::Value;

use super::markdown::Document;
use super::pattern::pattern;
use super::yaml::MAX_DEPTH;
use crate::error::{Error, Place, Result};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::{Format, Plan};
use draft::Draft;

const MAX_TASKS: usize = 10_000;
/// Of a Markdown plan, whose tasks are only counted once it is parsed.
const MAX_LINES: usize = 200_000;

/// Reads the plan at `path` among `files`: a file, or a folder that holds one plan.
pub fn read(files: &dyn Files, path: &RepoPath) -> Result<Plan> {
    let Some(text) = files.text(path) else {
        let found = locate(files, path)?;
        let is_own = found == *path;
        return if is_own {
            claude::read_folder(files, path)?.finish()
        } else {
            read(files, &found)
        };
    };
    let file = path.as_str();
    if text.contains('\0') {
        return Err(Error::input(format!("{file} is not UTF-8 text")).hint("save it as UTF-8"));
    }
    let extension = file.rsplit('.').next().unwrap_or_default().to_lowercase();
    let is_json = match extension.as_str() {
        "yaml" | "yml" => return native::read(file, &text),
        "json" | "jsonl" => true,
        "md" | "markdown" => false,
        _ if pattern!(r"(?m)^tasks:\s*(?:\[|\n\s*- [^\[])").is_match(&text) => {
            return native::read(file, &text);
        }
        _ => text.trim_start().starts_with('{'),
    };
    if is_json { read_json(file, &text) } else { read_markdown(files, path, &text) }
}

fn read_json(file: &str, text: &str) -> Result<Plan> {
    let mut values = json::parse(file, text)?;
    // A tool's own listing is one array, where its file has a record on each line.
    if let [Value::Array(records)] = &mut values[..] {
        values = std::mem::take(records);
    }
    let readers = [beads::read, ralph::read, taskmaster::read, claude::read];
    match readers.into_iter().find_map(|read| read(file, &values)) {
        Some(draft) => draft.finish(),
        None if values.iter().any(|value| value["tasks"].is_array()) => native::read(file, text),
        None => Err(no_plan(file)),
    }
}

fn read_markdown(files: &dyn Files, path: &RepoPath, text: &str) -> Result<Plan> {
    if text.lines().count() > MAX_LINES {
        return Err(too_large(path.as_str(), format!("{MAX_LINES} lines")));
    }
    let document = Document::parse(text);
    if let Some(line) = document.too_deep {
        return Err(Error::input(format!("lists nest here past the limit of {MAX_DEPTH} levels"))
            .at(Place::new(path.as_str(), line + 1))
            .hint("flatten them"));
    }
    // Most particular first: any of them may hold what looks like a plain checklist.
    let readers = [
        dispatch::read,
        speckit::read,
        kiro::read,
        prp::read,
        humanlayer::read,
        superpowers::read,
        outline::read,
        openspec::read,
        checklist::read,
    ];
    let has_tasks = |draft: &Draft| !draft.entries.is_empty();
    let mut draft = readers
        .into_iter()
        .find_map(|read| read(path.as_str(), &document).filter(has_tasks))
        .ok_or_else(|| no_plan(path.as_str()))?;
    sections::keep(&document, &mut draft);
    if matches!(draft.plan.format, Format::SpecKit | Format::Kiro | Format::OpenSpec) {
        sections::keep_from_siblings(files, path, &mut draft.plan);
    }
    draft.finish()
}

fn no_plan(file: &str) -> Error {
    Error::input("this is no plan: no task was found in it").at(Place::new(file, 1)).hint(
        "name a Markdown checklist (`- [ ] task`), a plan with a numbered list under `## Steps`, a YAML file with `tasks:`, or the task file of a planning tool",
    )
}

fn too_large(file: &str, limit: String) -> Error {
    Error::input(format!("{file} is past a plan's limit of {limit}"))
        .hint("split it into several plans, one for each item")
}
