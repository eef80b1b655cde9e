//! Picks facts out of the free text of a task, in any format.

pub mod attributes;
pub mod commands;
pub mod dependencies;
pub mod file_paths;
pub mod progress;
pub mod step_reports;
