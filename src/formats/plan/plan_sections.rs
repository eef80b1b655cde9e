//! Reads what a Markdown plan says about the whole of the work: its goal, constraints, success
//! criteria and what is out of scope. What is left over becomes its `notes`.

use regex::Regex;
use serde_json::Value;

use super::builder::PlanBuilder;
use super::notes;
use super::prose::commands;
use crate::formats::markdown::{self, Document, Lines, without_colours};
use crate::formats::pattern::pattern;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::{Mark, Plan};

/// Reads the sections of `document` that belong to no task into `builder.plan`.
pub fn read(document: &Document, builder: &mut PlanBuilder) {
    let mut tasks: Vec<Lines> = builder.entries.iter().map(|entry| entry.lines.clone()).collect();
    tasks.sort_by_key(|lines| lines.start);
    let plan_wide = |part: Lines| outside_tasks(document, &tasks, part);
    let mut taken = read_texts(document, &plan_wide, &mut builder.plan);
    let parts = |name| {
        document.sections_named(document.all_lines(), name).into_iter().filter_map(plan_wide)
    };
    let success = pattern!(
        r"(?i)^[^a-z]*(?:(?:success|acceptance) (?:criteria|definition)|definition of done|verification:?$)"
    );
    let validation = pattern!(r"(?i)^[^a-z]*validation (?:loop|gates|commands)");
    for part in parts(success).chain(parts(validation)) {
        taken.push(part.clone());
        if !validation.is_match(document.lines[part.start]) {
            builder.plan.criteria.extend(criteria(document, part.clone()));
        }
        let quoted = document.prose(part.clone()).flat_map(|(at, line)| {
            commands::quoted(line).map(move |command| (at, command.to_owned()))
        });
        for (at, command) in quoted.chain(commands::fenced(document, part)) {
            if !builder.plan.verify.iter().take(100).any(|known| known.command == command) {
                let verification = builder.verification(at, &command, "", Mark::Open);
                builder.plan.verify.push(verification);
            }
        }
    }
    builder.plan.notes = notes::in_markdown(document, &tasks, &taken);
}

/// Reads what a JSON plan of one object says beside its tasks, and that its reader has not taken.
pub fn read_json(values: &[Value], plan: &mut Plan) {
    if let [root] = values
        && root.get("id").is_none()
    {
        let known = [&*plan.goal, &plan.constraints, &plan.out_of_scope].join("\n");
        plan.notes = notes::in_json(root, &known);
    }
}

/// The start of `part`, up to the first task in it. `None` if `part` is about one task or phase.
/// `tasks` are the lines of all tasks, in order.
fn outside_tasks(document: &Document, tasks: &[Lines], part: Lines) -> Option<Lines> {
    let next = tasks.partition_point(|task| task.end <= part.start);
    // Tasks often follow a section without a heading of their own level, and so lie inside it.
    let mut end = tasks.get(next).map_or(part.end, |task| task.start.min(part.end));
    if end < part.end {
        // A heading that groups those tasks is not part of the section either.
        let over = document.headings_over(end.min(document.lines.len() - 1));
        end = over
            .map(|heading| heading.lines.start)
            .filter(|at| *at > part.start)
            .min()
            .unwrap_or(end);
    }
    let is_closing_summary = next > 0 && document.lines[part.start].ends_with("Summary");
    let phase = pattern!(r"(?i)^[^a-z]*(?:phase|chunk|wave)\s*\d");
    let is_in_phase = document.headings_over(part.start).any(|over| phase.is_match(&over.text));
    (part.start < end && !is_closing_summary && !is_in_phase).then_some(part.start..end)
}

/// Reads the files beside the task list at `path`, where some tools keep these sections.
pub fn read_siblings(files: &dyn Files, path: &RepoPath, plan: &mut Plan) {
    for name in ["spec.md", "requirements.md", "proposal.md", "plan.md", "design.md"] {
        let sibling = path.join(&format!("../{name}")).ok().filter(|sibling| sibling != path);
        if let Some(text) = sibling.and_then(|sibling| files.text(&sibling)) {
            read_texts(&Document::parse(&without_colours(&text)), &Some, plan);
        }
    }
}

/// Reads the goal, the constraints and what is out of scope. `wanted` narrows a section to the
/// lines that count, or rejects it. Returns the lines that were read.
fn read_texts(
    document: &Document,
    wanted: &dyn Fn(Lines) -> Option<Lines>,
    plan: &mut Plan,
) -> Vec<Lines> {
    let mut taken = Vec::new();
    let mut words = |name: &Regex, most: usize| -> Vec<String> {
        let parts =
            document.sections_named(document.all_lines(), name).into_iter().filter_map(wanted);
        let texts = parts.map(|part| (body(document, part.clone()), part));
        let (texts, parts): (_, Vec<_>) = texts.filter(|it| !it.0.is_empty()).take(most).unzip();
        taken.extend(parts);
        texts
    };
    if plan.goal.is_empty() {
        let goal = pattern!(
            r"(?i)^[^a-z]*(?:(?:sprint )?goals?|mission|objectives?|desired end state):?$"
        );
        plan.goal = words(goal, usize::MAX).join("\n\n");
    }
    if plan.goal.is_empty() {
        let opening = pattern!(r"(?i)^[^a-z]*(?:overview|introduction|summary|why):?$");
        plan.goal = words(opening, 1).concat();
    }
    let constraints = pattern!(
        r"(?i)^[^a-z]*(?:(?:global |technical |key )?constraints|(?:known )?(?:implementation )?gotchas|anti-patterns|territory$|merge order$)"
    );
    for (kept, name) in
        [(&mut plan.constraints, constraints), (&mut plan.out_of_scope, out_of_scope())]
    {
        for text in words(name, usize::MAX) {
            kept.push_str(if kept.is_empty() { "" } else { "\n\n" });
            kept.push_str(&text);
        }
    }
    taken
}

/// Matches the heading of a section about what is not to be done.
pub fn out_of_scope() -> &'static Regex {
    pattern!(
        r"(?i)^[^a-z]*(?:out[ -]of[ -]scope|non-?goals|not (?:in scope|building)|what we.{1,4}re not doing)"
    )
}

/// The text of the section at `part`, without the heading or label that opens it.
fn body(document: &Document, part: Lines) -> String {
    let value = markdown::label(document.lines[part.start]).map_or("", |(_, value)| value);
    format!("{value}\n{}", document.text(part.start + 1..part.end)).trim().to_owned()
}

/// The list items of the section at `part`, or its whole text if it has none.
pub fn criteria(document: &Document, part: Lines) -> Vec<String> {
    let items = document.items_in(part.start + 1..part.end);
    let mut found: Vec<String> = items.iter().map(|item| item.text.clone()).collect();
    if found.is_empty() {
        found.push(body(document, part));
    }
    found.retain(|text| !text.is_empty());
    found
}
