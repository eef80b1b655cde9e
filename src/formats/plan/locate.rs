//! Finds the plan in a folder.

use super::claude;
use crate::error::{Error, Result};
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
    let inside: Vec<(&RepoPath, &str)> =
        files.paths().iter().filter_map(|file| Some((file, file.below(path)?))).collect();
    if inside.is_empty() {
        return Err(Error::input(format!("there is no file at {path}"))
            .hint("name the plan's file, or the folder that holds it"));
    }
    let matching = |fits: &dyn Fn(&RepoPath, &str) -> bool| -> Vec<&RepoPath> {
        inside.iter().filter(|(file, name)| fits(file, name)).map(|(file, _)| *file).collect()
    };
    let mut found = matching(&|_, name| USUAL.iter().any(|usual| usual.eq_ignore_ascii_case(name)));
    if found.is_empty() && claude::is_folder(files, path) {
        return Ok(path.clone());
    }
    if found.is_empty() {
        found = matching(&|file, name| {
            let is_text = [".md", ".json", ".yaml", ".yml"].iter().any(|kind| name.contains(kind));
            is_text && !name.contains('/') && super::read(files, file).is_ok()
        });
    }
    if found.is_empty() {
        found = matching(&|file, _| file.file_name() == "tasks.md");
    }
    match found[..] {
        [only] => Ok(only.clone()),
        [] => Err(Error::input(format!("{path} holds no plan")).hint("name the plan's file")),
        _ => {
            let names: Vec<_> = found.iter().take(10).map(|file| file.as_str()).collect();
            Err(Error::input(format!("{path} holds {} plans", found.len()))
                .hint(format!("name one of them: {}", names.join(", "))))
        }
    }
}
