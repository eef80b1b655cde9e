//! Finds the plan in a folder.

use super::claude;
use crate::error::{Error, Result};
use crate::model::failure::first_few;
use crate::model::files::Files;
use crate::model::path::RepoPath;

/// Where the tools keep their plans, from a spec folder or from a project's root.
const USUAL: [&str; 10] = [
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

/// The file that `path` stands for, or `path` itself if it is a folder of Claude Code tasks.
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

/// The plans in `folder`, by the first way of looking that finds any.
pub fn candidates(files: &dyn Files, folder: &RepoPath) -> Vec<RepoPath> {
    let matching = |fits: &dyn Fn(&RepoPath, &str) -> bool| {
        let inside = files.paths().iter().filter_map(|file| Some((file, file.below(folder)?)));
        let found: Vec<_> =
            inside.filter(|(file, name)| fits(file, name)).map(|(file, _)| file.clone()).collect();
        Some(found).filter(|found| !found.is_empty())
    };
    let is_plan = |file: &RepoPath, name: &str| {
        let is_text = [".md", ".json", ".yaml", ".yml"].iter().any(|kind| name.contains(kind));
        // A specification's own checklists are no plan.
        let is_spec = matches!(
            name,
            "spec.md"
                | "requirements.md"
                | "proposal.md"
                | "design.md"
                | "research.md"
                | "quickstart.md"
        );
        is_text && !is_spec && !name.contains('/') && super::read(files, file).is_ok()
    };
    let has_spec = matching(&|_, name| name == "spec.md").is_some();
    matching(&|_, name| USUAL.iter().any(|usual| usual.eq_ignore_ascii_case(name)))
        .or_else(|| claude::is_folder(files, folder).then(|| vec![folder.clone()]))
        // Spec Kit's `plan.md` is a design, whose phases are those of the planning itself.
        .or_else(|| {
            matching(&|file, name| {
                !(has_spec && name == "plan.md" && is_design(files, file)) && is_plan(file, name)
            })
        })
        .or_else(|| matching(&|file, _| file.file_name() == "tasks.md"))
        .unwrap_or_default()
}

fn is_design(files: &dyn Files, file: &RepoPath) -> bool {
    files.text(file).is_some_and(|text| text.contains("Constitution Check"))
}
