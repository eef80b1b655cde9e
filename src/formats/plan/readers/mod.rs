//! One reader for each plan format, and the order in which they are tried.
//!
//! `general` reads any Markdown plan by its shape, so a format needs a reader only if it defines
//! more than that shows, such as an order or a status. To add one:
//!
//! 1. Add a variant to `Format` in `model/plan.rs`. If the format's ids stay the same when tasks
//!    are inserted, add it to `Format::names_its_tasks` too.
//! 2. Add a file here with a function `read` that fills a [`PlanBuilder`]. `openspec.rs` is the
//!    shortest example for Markdown, and `ralph.rs` for JSON.
//! 3. List that function in [`MARKDOWN`] or [`JSON`].
//! 4. If the tool keeps its plan under a fixed name, add that to `USUAL_PATHS` in `../locate.rs`.
//! 5. Put a sample in `tests/plans/`, and list it in `SAMPLES` in `../tests.rs`.

mod agent_dispatch;
pub mod backlog;
mod beads;
pub mod claude_tasks;
pub mod cursor;
pub mod general;
pub mod gsd;
mod kiro;
pub mod native;
mod openspec;
mod prp;
mod ralph;
mod speckit;
pub mod taskmaster;

use serde_json::Value;

use super::builder::PlanBuilder;
use crate::formats::markdown::Document;

/// Takes the file's path and its content. Returns `None`, or no entries, for another format.
type MarkdownReader = fn(&str, &Document) -> Option<PlanBuilder>;

/// Takes the file's path and the values in it. Returns `None` for another format.
type JsonReader = fn(&str, &[Value]) -> Option<PlanBuilder>;

/// The first reader that finds tasks wins. A file that none of them takes goes to [`general`].
pub const MARKDOWN: &[MarkdownReader] =
    &[agent_dispatch::read, speckit::read, kiro::read, prp::read, openspec::read];

/// The first reader that accepts the file wins.
pub const JSON: &[JsonReader] = &[beads::read, ralph::read, taskmaster::read, claude_tasks::read];
