//! Presents an item's state to people and programs. Views are pure, and decide nothing.
//!
//! - [`report`], [`pull_request`] and [`charts`]: the report, in full, for a pull request, and its
//!   pictures.
//! - [`breaks`]: what the breaks of each proof's code have shown.
//! - [`progress`] and [`counts`]: what `status` shows.
//! - [`narration`]: each fact as one line of text.
//! - [`metrics`], [`timeline`] and [`run_time`]: how well the work went, and where the time went.
//! - [`plan_summary`]: what `plan` shows before anything has run.
//! - [`escalation`]: what a person needs in order to `decide`.
//! - [`state_outline`]: the text that `diff` compares.

pub mod breaks;
pub mod charts;
pub mod counts;
pub mod escalation;
pub mod metrics;
pub mod narration;
pub mod plan_summary;
pub mod progress;
pub mod pull_request;
pub mod report;
pub mod run_time;
pub mod state_outline;
pub mod timeline;
pub mod waiting_time;

#[cfg(test)]
mod tests;
