//! Keeps a Markdown plan's goal, constraints, out-of-scope sections and success criteria.

use regex::Regex;

use super::commands;
use super::draft::Draft;
use crate::formats::markdown::{self, Document, Lines};
use crate::formats::pattern::pattern;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::{Mark, Plan};

/// Takes them from the parts of `document` that belong to no task.
pub fn keep(document: &Document, draft: &mut Draft) {
    let mut tasks: Vec<Lines> = draft.entries.iter().map(|entry| entry.lines.clone()).collect();
    tasks.sort_by_key(|lines| lines.start);
    let plan_wide = |part: Lines| {
        let next = tasks.partition_point(|task| task.end <= part.start);
        // Tasks often follow a section with no heading of their own, and so lie under its one.
        let end = tasks.get(next).map_or(part.end, |task| task.start.min(part.end));
        let over = document.headings_over(end.min(document.lines.len() - 1));
        let over = over.map(|heading| heading.lines.start).filter(|at| *at > part.start);
        let end = over.min().filter(|_| end < part.end).unwrap_or(end);
        // The "Goal" of one phase is not the plan's.
        let phase = pattern!(r"(?i)^[^a-z]*(?:phase|chunk|wave)\s*\d");
        let is_closing = next > 0 && document.lines[part.start].ends_with("Summary");
        let is_own = document.headings_over(part.start).any(|over| phase.is_match(&over.text));
        (part.start < end && !is_closing && !is_own).then_some(part.start..end)
    };
    keep_words(document, &plan_wide, &mut draft.plan);
    let parts = |name| document.parts(document.all(), name).into_iter().filter_map(plan_wide);
    let success = pattern!(
        r"(?i)^[^a-z]*(?:(?:success|acceptance) (?:criteria|definition)|definition of done|verification:?$)"
    );
    let validation = pattern!(r"(?i)^[^a-z]*validation (?:loop|gates|commands)");
    for part in parts(success).chain(parts(validation)) {
        if !validation.is_match(document.lines[part.start]) {
            draft.plan.criteria.extend(criteria(document, part.clone()));
        }
        let quoted = document.prose(part.clone()).flat_map(|(at, line)| {
            commands::quoted(line).map(move |command| (at, command.to_owned()))
        });
        for (at, command) in quoted.chain(commands::fenced(document, part)) {
            if !draft.plan.verify.iter().take(100).any(|known| known.command == command) {
                let verification = draft.command(at, &command, "", Mark::Open);
                draft.plan.verify.push(verification);
            }
        }
    }
}

/// Tools that write a spec folder keep these sections beside the task list.
pub fn keep_from_siblings(files: &dyn Files, path: &RepoPath, plan: &mut Plan) {
    for name in ["spec.md", "requirements.md", "proposal.md", "plan.md", "design.md"] {
        let sibling = path.join(&format!("../{name}")).ok().filter(|sibling| sibling != path);
        if let Some(text) = sibling.and_then(|sibling| files.text(&sibling)) {
            keep_words(&Document::parse(&text), &Some, plan);
        }
    }
}

fn keep_words(document: &Document, wanted: &dyn Fn(Lines) -> Option<Lines>, plan: &mut Plan) {
    let words = |name: &Regex| -> Vec<String> {
        let parts = document.parts(document.all(), name).into_iter().filter_map(wanted);
        parts.map(|part| body(document, part)).filter(|text| !text.is_empty()).collect()
    };
    if plan.goal.is_empty() {
        let goal = words(pattern!(
            r"(?i)^[^a-z]*(?:(?:sprint )?goals?|mission|objectives?|desired end state):?$"
        ));
        let opening = || words(pattern!(r"(?i)^[^a-z]*(?:overview|introduction|summary|why):?$"));
        let goal = if goal.is_empty() { opening().into_iter().take(1).collect() } else { goal };
        plan.goal = goal.join("\n\n");
    }
    let constraints = pattern!(
        r"(?i)^[^a-z]*(?:(?:global |technical |key )?constraints|(?:known )?(?:implementation )?gotchas|anti-patterns|territory$|merge order$)"
    );
    for (kept, name) in
        [(&mut plan.constraints, constraints), (&mut plan.out_of_scope, out_of_scope())]
    {
        for text in words(name) {
            kept.push_str(if kept.is_empty() { "" } else { "\n\n" });
            kept.push_str(&text);
        }
    }
}

/// The headings of what is not to be done.
pub fn out_of_scope() -> &'static Regex {
    pattern!(
        r"(?i)^[^a-z]*(?:out[ -]of[ -]scope|non-?goals|not (?:in scope|building)|what we.{1,4}re not doing)"
    )
}

/// A part's text without the heading or label that opens it.
pub fn body(document: &Document, part: Lines) -> String {
    let value = markdown::label(document.lines[part.start]).map_or("", |(_, value)| value);
    format!("{value}\n{}", document.text(part.start + 1..part.end)).trim().to_owned()
}

/// A part's list items, or its whole text if it has none.
pub fn criteria(document: &Document, part: Lines) -> Vec<String> {
    let items = document.items_in(part.start + 1..part.end);
    let mut found: Vec<String> = items.iter().map(|item| item.text.clone()).collect();
    if found.is_empty() {
        found.push(body(document, part));
    }
    found.retain(|text| !text.is_empty());
    found
}
