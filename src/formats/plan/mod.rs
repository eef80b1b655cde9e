//! Reads a plan, whichever tool wrote it.
//!
//! `locate` finds the plan in a folder, and `file` parses it and offers it to the `readers`, one
//! for each format. A reader puts what it finds into a `builder`, with the help of `tasks` and
//! `prose`. `outline` finds the tasks of any other Markdown plan. The module comment of `readers` says how to add a format.

mod builder;
mod errors;
mod file;
mod front_matter;
mod json;
mod locate;
mod markers;
pub mod normalized_text;
mod notes;
mod outline;
mod plan_sections;
mod prose;
mod readers;
pub mod recorded;
mod tasks;
#[cfg(test)]
mod tests;
mod words;

pub use self::locate::{candidates, locate};
use crate::error::Result;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::Plan;

/// Reads the plan at `path` among `files`: a file, or a folder that holds one plan.
pub fn read(files: &dyn Files, path: &RepoPath) -> Result<Plan> {
    read_sections(files, path, &[])
}

/// As [`read`], with the tasks taken from the Markdown `sections` of these names, if there are any.
pub fn read_sections(files: &dyn Files, path: &RepoPath, sections: &[String]) -> Result<Plan> {
    if let Some(text) = files.text(path) {
        return file::read(files, path, &text, sections);
    }
    let found = locate(files, path)?;
    if found != *path {
        read_sections(files, &found, sections)
    } else if !sections.is_empty() {
        Err(errors::no_sections(path.as_str()))
    } else if readers::claude_tasks::is_folder(files, path) {
        readers::claude_tasks::read_folder(files, path)?.finish()
    } else {
        readers::backlog::read_folder(files, path)?.finish()
    }
}
