//! The limits of a plan, and the errors for a file that holds no plan or too large a one.

use crate::error::{Error, Place};

pub const MAX_TASKS: usize = 10_000;
/// The most lines of a Markdown plan. Its tasks can be counted only after it is parsed.
pub const MAX_LINES: usize = 200_000;

/// How the error for a plan with several readings begins.
pub const UNCLEAR: &str = "it is not clear which are the tasks";

pub fn no_plan(file: &str) -> Error {
    Error::input("this is no plan: no task was found in it")
        .at(Place::new(file, 1))
        .hint("name a Markdown file with checkboxes or numbered steps, a YAML file with `tasks:`, or the task file of a planning tool")
        .hint("if one of its sections holds the tasks, name that with --section")
        .hint("or have an agent write the plan: git exec-lead new ITEM --from PATH --convert")
}

pub fn no_sections(plan: &str) -> Error {
    Error::input(format!("{plan} is no Markdown file, so it has no sections"))
        .hint("leave out --section and `plan_sections`; --only and `select` choose among the tasks")
}

pub fn too_large(file: &str, limit: String) -> Error {
    Error::input(format!("{file} is past a plan's limit of {limit}"))
        .hint("split it into several plans, one for each item")
}
