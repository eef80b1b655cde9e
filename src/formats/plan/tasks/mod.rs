//! The shapes in which plans write a task, which several formats share.

pub mod checkboxes;
pub mod json_objects;
pub mod numbered_sections;
pub mod run_lines;
pub mod table_rows;
