//! The result of a suite that the lead ran itself, in the form that the state keeps.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::id::Oid;
use super::results::{Outcome, Results, TestId};
use super::time::Span;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub commit: Oid,
    pub tree: Oid,
    pub passed: usize,
    pub skipped: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<TestId>,
    /// Files that gave no result.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub broken: Vec<String>,
    /// Why there was no report at all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    pub took: Span,
}

impl Evidence {
    pub fn new(commit: Oid, tree: Oid, results: &Results, took: Span) -> Self {
        Self {
            commit,
            tree,
            passed: results.with(Outcome::Passed).count(),
            skipped: results.with(Outcome::Skipped).count(),
            failed: results.with(Outcome::Failed).cloned().collect(),
            broken: results.broken(),
            fault: results.fault().map(|fault| fault.summary.clone()),
            took,
        }
    }

    pub fn total(&self) -> usize {
        self.passed + self.skipped + self.failed.len()
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(fault) = &self.fault {
            return write!(f, "no test report ({fault})");
        }
        write!(f, "{} passed", self.passed)?;
        let others = [
            (self.failed.len(), "failed"),
            (self.skipped, "skipped"),
            (self.broken.len(), "not loaded"),
        ];
        others
            .iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, what)| write!(f, ", {count} {what}"))
    }
}
