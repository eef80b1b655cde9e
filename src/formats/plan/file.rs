//! Parses one file as YAML, JSON or Markdown, and offers it to the readers of that syntax.

use serde_json::Value;

use super::builder::PlanBuilder;
use super::errors::{MAX_LINES, no_plan, no_sections, too_large};
use super::outline::{Outline, left_out};
use super::readers::{self, backlog, cursor, general, gsd, native, taskmaster};
use super::tasks::checkboxes;
use super::{json, plan_sections};
use crate::error::{Error, Place, Result};
use crate::formats::markdown::{Document, without_colours};
use crate::formats::node::MAX_DEPTH;
use crate::formats::pattern::pattern;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::{Format, Plan};

enum Syntax {
    Yaml,
    Json,
    Markdown,
}

/// Reads the file at `path`, which holds `text`.
pub fn read(files: &dyn Files, path: &RepoPath, text: &str, sections: &[String]) -> Result<Plan> {
    let file = path.as_str();
    if text.contains('\0') {
        return Err(Error::input(format!("{file} is not UTF-8 text")).hint("save it as UTF-8"));
    }
    match syntax_of(file, text) {
        Syntax::Markdown => read_markdown(files, path, text, sections),
        _ if !sections.is_empty() => Err(no_sections(file)),
        Syntax::Yaml => native::read(file, text),
        Syntax::Json => read_json(files, path, text),
    }
}

/// Goes by the file's extension, and by its text if the extension is unknown.
fn syntax_of(file: &str, text: &str) -> Syntax {
    match file.rsplit('.').next().unwrap_or_default().to_lowercase().as_str() {
        "yaml" | "yml" => return Syntax::Yaml,
        "json" | "jsonl" => return Syntax::Json,
        "md" | "markdown" => return Syntax::Markdown,
        _ => {}
    }
    if pattern!(r"(?m)^tasks:\s*(?:\[|\n\s*- [^\[])").is_match(text) {
        Syntax::Yaml
    } else if text.trim_start().starts_with('{') {
        Syntax::Json
    } else {
        Syntax::Markdown
    }
}

fn read_json(files: &dyn Files, path: &RepoPath, text: &str) -> Result<Plan> {
    let file = path.as_str();
    let mut values = json::parse(file, text)?;
    // A tool whose file has one record on each line may list the same records as one array.
    if let [Value::Array(records)] = &mut values[..] {
        values = std::mem::take(records);
    }
    match readers::JSON.iter().find_map(|read| read(file, &values)) {
        Some(mut builder) => {
            if builder.plan.format == Format::TaskMaster {
                taskmaster::select_current_tag(files, path, &mut builder);
            }
            plan_sections::read_json(&values, &mut builder.plan);
            builder.finish()
        }
        None if values.iter().any(|value| value["tasks"].is_array()) => native::read(file, text),
        None => Err(no_plan(file)),
    }
}

fn read_markdown(
    files: &dyn Files,
    path: &RepoPath,
    text: &str,
    sections: &[String],
) -> Result<Plan> {
    if text.lines().count() > MAX_LINES {
        return Err(too_large(path.as_str(), format!("{MAX_LINES} lines")));
    }
    let text = without_colours(text);
    let text = checkboxes::with_dashes(&text);
    let document = Document::parse(&text);
    if let Some(line) = document.too_deep {
        return Err(Error::input(format!("lists nest here past the limit of {MAX_DEPTH} levels"))
            .at(Place::new(path.as_str(), line + 1))
            .hint("flatten them"));
    }
    if sections.is_empty() && backlog::is_task(&document) {
        let folder = path.join("..").map_err(Error::input)?;
        return backlog::read(files, &folder, &[path])?.finish();
    }
    let outline = Outline::of(path.as_str(), &document);
    let defined = if sections.is_empty() { read_defined(files, path, &document)? } else { None };
    let mut builder = match defined {
        Some(builder) => builder,
        None => general::read(path.as_str(), &outline, sections)?,
    };
    // GSD's parts are elements, which its reader has listed.
    if builder.plan.format != Format::Gsd {
        let tasks = builder.entries.iter().map(|entry| entry.lines.clone());
        builder.plan.reading.left_out = left_out::of(&outline, tasks);
    }
    plan_sections::read(&document, &mut builder);
    if matches!(builder.plan.format, Format::SpecKit | Format::Kiro | Format::OpenSpec) {
        plan_sections::read_siblings(files, path, &mut builder.plan);
    }
    builder.finish()
}

/// Reads `document` if it is in a format that defines its tasks.
fn read_defined(
    files: &dyn Files,
    path: &RepoPath,
    document: &Document,
) -> Result<Option<PlanBuilder>> {
    let has_tasks = |builder: &PlanBuilder| !builder.entries.is_empty();
    let mut others = readers::MARKDOWN.iter().filter_map(|read| read(path.as_str(), document));
    Ok(cursor::read(path.as_str(), document)?
        .or_else(|| gsd::read(files, path, document))
        .or_else(|| others.find(has_tasks)))
}
