//! Reads a plan.

mod native;

use crate::error::{Error, Result};
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::plan::Plan;

/// Reads the plan at `path` among `files`.
pub fn read(files: &dyn Files, path: &RepoPath) -> Result<Plan> {
    let text = files.text(path).ok_or_else(|| {
        Error::input(format!("{path} is not a file")).hint("name the plan's file")
    })?;
    native::read(path.as_str(), &text)
}
