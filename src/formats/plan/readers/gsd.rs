//! Reads a GSD plan, whose tasks are its `<task>` elements. GSD ticks nothing in a plan: it writes a
//! summary beside one that it has carried out.

use crate::formats::markdown::{Document, Lines};
use crate::formats::pattern::pattern;
use crate::formats::plan::builder::PlanBuilder;
use crate::formats::plan::front_matter;
use crate::formats::plan::prose::{commands, file_paths};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::{Format, Mark, TestsKind};
use crate::model::reading::LeftOut;

/// `None` if the file has no such element.
pub fn read(files: &dyn Files, path: &RepoPath, document: &Document) -> Option<PlanBuilder> {
    let all = elements(document);
    let mut builder = PlanBuilder::new(Format::Gsd, path.as_str());
    for (name, lines) in &all {
        let text = document.text(lines.clone());
        match name.as_str() {
            // A plan of the type `tdd` has one feature in place of tasks.
            "task" | "feature" => add_task(&mut builder, &text, lines.clone()),
            "objective" => builder.plan.goal = inner(&text, name).to_owned(),
            "verification" | "success_criteria" => {
                let items = document.items_in(lines.clone());
                builder.plan.criteria.extend(items.iter().map(|item| item.text.clone()));
            }
            _ => {}
        }
        if !matches!(name.as_str(), "task" | "feature") {
            let items = document.items_in(lines.clone()).len();
            let left_out = LeftOut { line: lines.start + 1, what: format!("<{name}>"), items };
            builder.plan.reading.left_out.push(left_out);
        }
    }
    if builder.entries.is_empty() {
        return None;
    }
    builder.plan.reading.found = "the `<task>` elements".to_owned();
    read_summaries(files, path, document, &mut builder);
    Some(builder)
}

/// The name and the lines of each element that starts a line, outside code and other elements.
/// `<tasks>` is looked into.
fn elements(document: &Document) -> Vec<(String, Lines)> {
    let mut found: Vec<(String, Lines)> = Vec::new();
    let mut open: Option<(&str, usize)> = None;
    for (at, line) in document.lines.iter().enumerate() {
        let is_code = document.fences_in(0..at).last().is_some_and(|it| it.lines.contains(&at));
        let tag = pattern!(r"^\s*<([a-z_]+)(?:\s[^>]*)?>").captures(line);
        let name = tag.map(|tag| tag.extract::<1>().1[0]).filter(|name| *name != "tasks");
        // An element that is never closed ends where a task begins.
        if let Some(name) = name.filter(|name| !is_code && (open.is_none() || *name == "task")) {
            found.extend(open.map(|(name, start)| (name.to_owned(), start..at)));
            open = Some((name, at));
        }
        if let Some((name, start)) = open.take_if(|(name, _)| line.contains(&format!("</{name}>")))
        {
            found.push((name.to_owned(), start..at + 1));
        }
    }
    found.extend(open.map(|(name, start)| (name.to_owned(), start..document.lines.len())));
    found
}

/// The text in the first element of `text` that is called `name`.
fn inner<'a>(text: &'a str, name: &str) -> &'a str {
    let after = text.split_once(&format!("<{name}>")).map_or("", |(_, after)| after);
    after.split(&format!("</{name}>")).next().unwrap_or_default().trim()
}

fn add_task(builder: &mut PlanBuilder, text: &str, lines: Lines) {
    let is_checkpoint = pattern!(r#"^<task\s[^>]*type=["']checkpoint"#).is_match(text);
    // The options of a decision have names too.
    let head = text.split("<options>").next().unwrap_or_default();
    let names = ["name", "title", "decision", "what-built", "action"].map(|name| inner(head, name));
    let name = names.iter().find_map(|name| name.lines().next()).unwrap_or_default();
    let title = pattern!(r"^Task \d+\w?\s*[:.–—-]\s*").replace(name, "");
    let id = (builder.entries.len() + 1).to_string();
    let mut entry = builder.new_entry(&id, &title, lines.clone());
    let task = &mut entry.task;
    let body = text.split_once('>').map_or("", |(_, body)| body);
    body.trim_end_matches("</task>")
        .trim_end_matches("</feature>")
        .trim()
        .clone_into(&mut task.description);
    let listed = inner(text, "files").split([',', '\n']).map(|it| it.trim_matches(['-', '`', ' ']));
    let listed: Vec<String> = listed.map(|file| format!("Modify: `{file}`")).collect();
    task.files = file_paths::named(listed.iter().map(String::as_str));
    let criteria =
        ["acceptance_criteria", "done"].into_iter().flat_map(|it| inner(text, it).lines());
    let criteria = criteria.map(|line| line.trim_start_matches(['-', ' ']).to_owned());
    task.criteria = criteria.filter(|line| !line.is_empty()).collect();
    for line in pattern!("</?automated>").replace_all(inner(text, "verify"), "").lines() {
        task.verify.extend(builder.verifications_in(lines.start, line, Mark::Open));
        if commands::is_command(line.trim()) {
            task.verify.push(builder.verification(lines.start, line.trim(), "", Mark::Open));
        }
    }
    if is_checkpoint {
        task.tests = TestsKind::Manual;
        task.pause = true;
    }
    builder.add(entry);
}

/// Marks the tasks done if the plan has a summary, and warns of each plan that it depends on and
/// that has none.
fn read_summaries(
    files: &dyn Files,
    path: &RepoPath,
    document: &Document,
    builder: &mut PlanBuilder,
) {
    let beside = |name: String| {
        path.join(&format!("../{name}")).ok().filter(|it| files.paths().binary_search(it).is_ok())
    };
    let Some(stem) = path.file_name().strip_suffix("PLAN.md") else { return };
    if let Some(summary) = beside(format!("{stem}SUMMARY.md")) {
        for entry in &mut builder.entries {
            entry.task.mark = Mark::Done;
        }
        builder.warn(
            0,
            format!("{} says that this plan is done, so no task will run", summary.file_name()),
        );
        builder.plan.reading.other_files.push(summary);
    } else if let Ok(fields) = front_matter::parse(path.as_str(), document) {
        for plan in front_matter::texts(&fields, "depends_on") {
            if beside(format!("{plan}-PLAN.md")).is_some()
                && beside(format!("{plan}-SUMMARY.md")).is_none()
            {
                builder.warn(
                    0,
                    format!("this plan depends on the plan {plan}, which has no summary yet"),
                );
            }
        }
    }
}
