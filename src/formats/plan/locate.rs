//! Finds the plan in a folder.

use super::errors::UNCLEAR;
use super::readers::{backlog, claude_tasks};
use crate::error::{Error, Result};
use crate::model::failure::first_few;
use crate::model::files::Files;
use crate::model::path::RepoPath;

/// Where the tools keep their plans, from a specification's folder or from a project's root.
const USUAL_PATHS: [&str; 10] = [
    "tasks.md",
    "plan.yaml",
    "plan.yml",
    "tasks.json",
    "prd.json",
    "issues.jsonl",
    "DISPATCH.md",
    "tasks/tasks.json",
    ".taskmaster/tasks/tasks.json",
    ".beads/issues.jsonl",
];

/// The plan's file: `path` itself, or the one plan in the folder `path`. For a folder with a file
/// for each task, the plan is that folder.
pub fn locate(files: &dyn Files, path: &RepoPath) -> Result<RepoPath> {
    if files.paths().binary_search(path).is_ok() {
        return Ok(path.clone());
    }
    match &candidates(files, path)[..] {
        [only] => Ok(only.clone()),
        [] => Err(Error::input(format!("{path} holds no plan")).hint("name the plan's file")),
        found => Err(Error::input(format!("{path} holds {} plans", found.len()))
            .hint(format!("name one of them: {}", first_few(found)))),
    }
}

/// The plans in `folder`, by the first of these searches that finds any: the usual paths, a folder of
/// task files, any file that reads as a plan, and a `tasks.md` at any depth.
pub fn candidates(files: &dyn Files, folder: &RepoPath) -> Vec<RepoPath> {
    let matching = |fits: &dyn Fn(&RepoPath, &str) -> bool| {
        let inside = files.paths().iter().filter_map(|file| Some((file, file.below(folder)?)));
        let found: Vec<_> =
            inside.filter(|(file, name)| fits(file, name)).map(|(file, _)| file.clone()).collect();
        Some(found).filter(|found| !found.is_empty())
    };

    let has_spec = matching(&|_, name| name == "spec.md").is_some();
    matching(&|_, name| USUAL_PATHS.iter().any(|usual| usual.eq_ignore_ascii_case(name)))
        .or_else(|| claude_tasks::is_folder(files, folder).then(|| vec![folder.clone()]))
        .or_else(|| {
            let mut usual = [".", "tasks", "backlog/tasks"].iter().flat_map(|it| folder.join(it));
            usual.find(|tasks| backlog::is_folder(files, tasks)).map(|tasks| vec![tasks])
        })
        .or_else(|| {
            matching(&|file, name| {
                !(has_spec && name == "plan.md" && is_design(files, file))
                    && is_plan(files, file, name)
            })
        })
        .or_else(|| matching(&|file, _| file.file_name() == "tasks.md"))
        .unwrap_or_default()
}

/// Whether `file` lies directly in the folder and reads as a plan. `name` is its path in the
/// folder.
fn is_plan(files: &dyn Files, file: &RepoPath, name: &str) -> bool {
    // These belong to a specification, whose checklists are not plans.
    const SPEC_FILES: [&str; 6] =
        ["spec.md", "requirements.md", "proposal.md", "design.md", "research.md", "quickstart.md"];
    let is_text = [".md", ".json", ".yaml", ".yml"].iter().any(|kind| name.contains(kind));
    let has_tasks = |text: String| match super::file::read(files, file, &text, &[]) {
        Ok(_) => true,
        Err(fault) => fault.message.starts_with(UNCLEAR),
    };
    is_text
        && !SPEC_FILES.contains(&name)
        && !name.contains('/')
        && files.text(file).is_some_and(has_tasks)
}

/// Whether `file` is Spec Kit's `plan.md`, a design whose phases are those of the planning itself.
fn is_design(files: &dyn Files, file: &RepoPath) -> bool {
    files.text(file).is_some_and(|text| text.contains("Constitution Check"))
}
