//! Parses one file as YAML, JSON or Markdown, and offers it to the readers of that syntax.

use serde_json::Value;

use super::builder::PlanBuilder;
use super::errors::{MAX_LINES, no_plan, too_large};
use super::readers::{self, native};
use super::{json, plan_sections};
use crate::error::{Error, Place, Result};
use crate::formats::markdown::Document;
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
pub fn read(files: &dyn Files, path: &RepoPath, text: &str) -> Result<Plan> {
    let file = path.as_str();
    if text.contains('\0') {
        return Err(Error::input(format!("{file} is not UTF-8 text")).hint("save it as UTF-8"));
    }
    match syntax_of(file, text) {
        Syntax::Yaml => native::read(file, text),
        Syntax::Json => read_json(file, text),
        Syntax::Markdown => read_markdown(files, path, text),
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

fn read_json(file: &str, text: &str) -> Result<Plan> {
    let mut values = json::parse(file, text)?;
    // A tool whose file has one record on each line may list the same records as one array.
    if let [Value::Array(records)] = &mut values[..] {
        values = std::mem::take(records);
    }
    match readers::JSON.iter().find_map(|read| read(file, &values)) {
        Some(mut builder) => {
            plan_sections::read_json(&values, &mut builder.plan);
            builder.finish()
        }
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
    let has_tasks = |builder: &PlanBuilder| !builder.entries.is_empty();
    let mut builder = readers::MARKDOWN
        .iter()
        .find_map(|read| read(path.as_str(), &document).filter(has_tasks))
        .ok_or_else(|| no_plan(path.as_str()))?;
    plan_sections::read(&document, &mut builder);
    if matches!(builder.plan.format, Format::SpecKit | Format::Kiro | Format::OpenSpec) {
        plan_sections::read_siblings(files, path, &mut builder.plan);
    }
    builder.finish()
}
