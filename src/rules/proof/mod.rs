//! Decides whether a task is proved: first red, then green.
//!
//! A proof is two commits on top of the tip: the test commit, and then the code commit.
//!
//! - [`red`](mod@red): whether the test commit is a valid red, and which tests are the red tests.
//! - [`green`](mod@green): whether the red tests pass with the code, and nothing else is broken.
//! - [`breaks`]: whether the tests notice faults that are put into the code.
//! - [`branch_tests`]: which tests a branch without a test commit has brought.
//! - [`auto`]: what a proof of the kind `auto` must show, and what it has come to.
//! - [`batch`]: whether the proofs that wait in the queue may land together.
//! - [`definitions`]: which tests a test commit adds, edits or deletes, going by their source.
//! - [`flakiness`]: when a run must be repeated, and what two runs show together.
//! - [`renamed_tests`]: which missing tests merely run under another name.
//! - [`selected_runs`]: when a run of a few selected tests is not enough.
//! - [`coverage`]: which requirements the landed proofs cover, and with what grade.
//! - [`commit_map`]: which commits landed for each task.

pub mod auto;
pub mod batch;
pub mod branch_tests;
pub mod breaks;
pub mod commit_map;
pub mod coverage;
mod definitions;
pub mod flakiness;
mod green;
mod red;
mod renamed_tests;
pub mod selected_runs;
#[cfg(test)]
mod tests;

pub use self::green::{green, passes};
pub use self::red::red;
pub use self::renamed_tests::{Alias, KnownTests, under_known_names};
