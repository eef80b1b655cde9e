//! Reads Backlog.md's tasks: a folder with one Markdown file for each.

use std::collections::HashMap;

use crate::error::Result;
use crate::formats::markdown::{Document, without_colours};
use crate::formats::node::yaml;
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::errors::{MAX_TASKS, too_large};
use crate::formats::plan::front_matter::{self, text, texts};
use crate::formats::plan::plan_sections;
use crate::formats::plan::prose::{attributes, file_paths, progress};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::{Format, Mark};

/// The numbers in an id or at the start of a file's name. Backlog.md compares ids by them, so that
/// `task-07` is `TASK-7`.
fn numbers(id: &str) -> Vec<u64> {
    let digits = pattern!(r"\d+(?:\.\d+)*").find(id).map_or("", |found| found.as_str());
    digits.split('.').filter_map(|part| part.parse().ok()).collect()
}

/// The files in `folder` that are named like `task-12 - Title.md`.
fn task_files<'a>(files: &'a dyn Files, folder: &RepoPath) -> Vec<&'a RepoPath> {
    let is_task = |name: &str| pattern!(r"^[A-Za-z]+-\d[\d.]* - [^/]*\.md$").is_match(name);
    files.paths().iter().filter(|path| path.below(folder).is_some_and(is_task)).collect()
}

pub fn is_task(document: &Document) -> bool {
    ["id", "title", "status", "created_date"].iter().all(|key| front_matter::has(document, key))
}

/// Whether `folder` holds at least one task file.
pub fn is_folder(files: &dyn Files, folder: &RepoPath) -> bool {
    let mut texts = task_files(files, folder).into_iter().filter_map(|path| files.text(path));
    texts.any(|text| front_matter::has(&Document::parse(&without_colours(&text)), "status"))
}

pub fn read_folder(files: &dyn Files, folder: &RepoPath) -> Result<PlanBuilder> {
    let mut paths = task_files(files, folder);
    if paths.len() > MAX_TASKS {
        return Err(too_large(folder.as_str(), format!("{MAX_TASKS} tasks")));
    }
    paths.sort_by_cached_key(|path| numbers(path.file_name()));
    let mut builder = read(files, folder, &paths)?;
    builder.file = folder.to_string();
    Ok(builder)
}

/// Reads the task files at `paths`, which lie in `folder`.
pub fn read(files: &dyn Files, folder: &RepoPath, paths: &[&RepoPath]) -> Result<PlanBuilder> {
    let mut builder = PlanBuilder::new(Format::Backlog, "");
    builder.plan.reading.found = "one in each task file".to_owned();
    // A project names its own statuses, of which the last is the finished one.
    let mut last_status = None;
    if let Ok(config) = folder.join("../config.yml")
        && let Some(text) = files.text(&config)
    {
        builder.file = config.to_string();
        match yaml::parse(config.as_str(), &text) {
            Ok(fields) => last_status = texts(&fields, "statuses").pop(),
            Err(_) => builder.warn(0, "this is not YAML, so its `statuses` are ignored".to_owned()),
        }
        builder.plan.reading.other_files.push(config);
    }
    let mut parents = Vec::new();
    for &path in paths {
        let content = files.text(path).unwrap_or_default();
        parents.push(add_task(
            &mut builder,
            path,
            &Document::parse(&without_colours(&content)),
            last_status.as_deref(),
        )?);
        builder.plan.reading.other_files.push(path.clone());
    }

    let index: HashMap<Vec<u64>, (usize, String)> = (builder.entries.iter().enumerate())
        .map(|(at, entry)| (numbers(entry.task.id.as_str()), (at, entry.task.id.to_string())))
        .collect();
    let completed =
        folder.join("../completed").map(|it| task_files(files, &it)).unwrap_or_default();
    let completed: Vec<_> = completed.iter().map(|path| numbers(path.file_name())).collect();
    for (at, parent) in parents.iter().enumerate() {
        let entry = &mut builder.entries[at];
        entry
            .declared
            .retain(|id| index.contains_key(&numbers(id)) || !completed.contains(&numbers(id)));
        for id in &mut entry.declared {
            if let Some((_, spelled)) = index.get(&numbers(id)) {
                id.clone_from(spelled);
            }
        }
        // A parent is what is left to do once its subtasks are done, unless they wait for it.
        if let Some((parent, parent_id)) = index.get(&numbers(parent))
            && !entry.declared.contains(parent_id)
        {
            let id = entry.task.id.to_string();
            builder.entries[*parent].inherited.push(id);
        }
    }
    Ok(builder)
}

/// Returns the id of the task's parent, which is empty if it has none.
fn add_task(
    builder: &mut PlanBuilder,
    path: &RepoPath,
    document: &Document,
    last_status: Option<&str>,
) -> Result<String> {
    builder.file = path.to_string();
    let fields = front_matter::parse(path.as_str(), document)?;
    let named = path.file_name().split(" - ").next().unwrap_or_default();
    let id = texts(&fields, "id").pop().unwrap_or_else(|| named.to_owned());
    let mut entry = builder.new_entry(&id, &text(&fields, "title"), document.all_lines());
    entry.follows_previous_step = false;
    entry.declared = texts(&fields, "dependencies");
    let task = &mut entry.task;
    let body = front_matter::length(document)..document.lines.len();
    let markers = pattern!(r"(?m)^<!-- [A-Z_:]+ -->\n?");
    task.description = markers.replace_all(&document.text(body.clone()), "").trim().to_owned();
    for part in document.sections_named(body, pattern!("(?i)^acceptance criteria")) {
        task.criteria.extend(plan_sections::criteria(document, part));
    }
    let listed = texts(&fields, "modified_files").join(" ");
    task.files = file_paths::named(
        [listed.as_str(), &task.title].into_iter().chain(task.description.lines()),
    );
    task.tags = texts(&fields, "labels");
    task.phase = texts(&fields, "milestone").pop();
    task.priority = attributes::priority(&text(&fields, "priority")).unwrap_or_default();
    let status = text(&fields, "status").to_lowercase();
    if pattern!("^(?:draft|cancel|won.?t|archived|rejected)").is_match(&status) {
        task.mark = Mark::Skipped;
    } else if progress::is_done(&status)
        || last_status.is_some_and(|last| last.to_lowercase() == status)
    {
        task.mark = Mark::Done;
    }
    builder.add(entry);
    Ok(text(&fields, "parent_task_id"))
}
