//! Reads a plan, whichever tool wrote it.
//!
//! `locate` finds the plan in a folder, and `file` parses it and offers it to the `readers`, one
//! for each format. A reader puts what it finds into a `builder`, with the help of `tasks` and
//! `prose`. The module comment of `readers` says how to add a format.

mod builder;
mod errors;
mod file;
mod json;
mod locate;
pub mod normalized_text;
mod notes;
mod plan_sections;
mod prose;
mod readers;
mod tasks;
#[cfg(test)]
mod tests;

pub use self::locate::{candidates, locate};
use crate::error::Result;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::Plan;

/// Reads the plan at `path` among `files`: a file, or a folder that holds one plan.
pub fn read(files: &dyn Files, path: &RepoPath) -> Result<Plan> {
    if let Some(text) = files.text(path) {
        return file::read(files, path, &text);
    }
    let found = locate(files, path)?;
    if found == *path {
        return readers::claude_tasks::read_folder(files, path)?.finish();
    }
    read(files, &found)
}
