//! How to run one of a project's test suites.

use serde::{Deserialize, Serialize};

use crate::model::path::{Pattern, RepoPath};
use crate::model::string_enum::string_enum;
use crate::model::time::Span;

string_enum! {
    /// A test runner whose reports the lead can read. `junit` is any that writes JUnit XML.
    RunnerKind {
        Pytest = "pytest",
        Unittest = "unittest",
        Cargo = "cargo",
        Nextest = "nextest",
        Vitest = "vitest",
        Jest = "jest",
        Mocha = "mocha",
        Node = "node",
        Go = "go",
        Maven = "maven",
        Gradle = "gradle",
        Junit = "junit",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    pub runner: RunnerKind,
    /// The folder in which the suite runs, relative to the item's workspace.
    #[serde(default = "RepoPath::root")]
    pub dir: RepoPath,
    /// The shell line that starts the runner, in place of the runner's usual one.
    pub command: Option<String>,
    /// A shell line that prepares a worktree, for instance by installing dependencies.
    pub setup: Option<String>,
    /// Files that git ignores, to be copied from your checkout into each worktree.
    #[serde(default)]
    pub copy: Vec<RepoPath>,
    /// Which files are tests, in place of the runner's usual paths.
    pub paths: Option<Vec<Pattern>>,
    /// How long one run of the suite may take.
    pub timeout: Option<Span>,
    /// With `false`, red and green run the whole suite and not a selection. Use it for tests that
    /// cannot run apart.
    pub select: Option<bool>,
}
