//! What the lead needs to know of a test runner.

use std::path::Path;

use super::probes::Probe;
use super::run::Run;
use super::{Suite, cargo, go, javascript, junit, pytest};
use crate::error::Result;
use crate::model::config::RunnerKind;
use crate::model::files::Files;
use crate::model::path::RepoPath;
use crate::model::results::{Expect, Report};

pub trait Runner: Sync {
    fn conventions(&self) -> &Conventions;

    /// Runs the suite's command, going on past errors. Tests are selected by leaving out the others
    /// from within the runner, so a run never takes in a test that the command would not.
    fn run(&self, run: &Run) -> Result<Report>;

    /// Deletes from the worktree at `root` what could pass for the results of the next run.
    fn clear_leftovers(&self, _root: &Path, _suite: &Suite, _files: &dyn Files) -> Result<()> {
        Ok(())
    }

    /// The tests that the source of `unit` defines. `None` where the language is unknown.
    fn defined(&self, unit: &RepoPath, files: &dyn Files) -> Option<Vec<Defined>>;

    /// The unit that `file` is the source of, if its name says so.
    fn unit_of(&self, file: &RepoPath) -> Option<RepoPath>;

    /// The unit, or the folder of units, whose tests are the only ones that `file` is part of.
    fn selected_by(&self, file: &RepoPath, _files: &dyn Files) -> Option<RepoPath> {
        self.unit_of(file)
    }

    /// Whether `reader`, which holds `text`, seems to load `file` from another unit.
    fn loads(&self, _reader: &RepoPath, _text: &str, _file: &RepoPath) -> bool {
        false
    }

    /// Splits a file that holds the work of both roles. `None` for any other file.
    fn parts(&self, _path: &RepoPath, _files: &dyn Files) -> Option<Parts> {
        None
    }

    /// Further test paths that the project's own settings name, from the repository's root.
    fn configured_tests(&self, _home: &RepoPath, _files: &dyn Files) -> Vec<String> {
        Vec::new()
    }

    /// Names that the runner imports, so that a module of that name would replace a part of it.
    fn is_own_module(&self, _file_or_folder: &str) -> bool {
        false
    }
}

pub fn of(kind: RunnerKind) -> &'static dyn Runner {
    match kind {
        RunnerKind::Pytest => &pytest::Pytest,
        RunnerKind::Cargo => &cargo::CARGO,
        RunnerKind::Nextest => &cargo::NEXTEST,
        RunnerKind::Vitest => &javascript::JavaScript(RunnerKind::Vitest),
        RunnerKind::Jest => &javascript::JavaScript(RunnerKind::Jest),
        RunnerKind::Node => &javascript::JavaScript(RunnerKind::Node),
        RunnerKind::Go => &go::Go,
        RunnerKind::Junit => &junit::Junit,
    }
}

/// Where a runner's projects keep things. Globs match at any depth.
pub struct Conventions {
    pub command: &'static str,
    /// The test paths, unless the configuration gives others.
    pub tests: &'static [&'static str],
    /// Fixtures and snapshots: the test author's, whatever the configuration says.
    pub fixtures: &'static [&'static str],
    /// The runner's configuration and start-up hooks, in lower case.
    pub protected: &'static [&'static str],
    pub manifests: &'static [&'static str],
    /// Lock files and plain lists of dependencies, which either role may change.
    pub locks: &'static [&'static str],
    /// Gitignore patterns. One that starts with `/` counts from the suite's folder.
    pub litter: &'static [&'static str],
    pub caches: &'static [&'static str],
    /// The extensions of source files.
    pub sources: &'static [&'static str],
    /// Text by which product code would find the runner, or learn that it is under test.
    pub probes: &'static [Probe],
}

/// A test as its source shows it.
#[derive(Clone, Debug, PartialEq)]
pub struct Defined {
    /// Its name within the unit. One that ends in `*` is known only up to there.
    pub name: String,
    /// Its tokens, so that a new layout or comment is no change.
    pub source: String,
    pub expect: Expect,
}

/// A file's content by owner. What either role may change is left out.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parts {
    pub tests: Vec<String>,
    /// How the tests are run.
    pub settings: Vec<String>,
    pub code: Vec<String>,
    /// Code that bends the tests around it. It may go, and no more may come.
    pub tricks: Vec<String>,
    /// The name of a documented item, once for each of its examples that runs.
    pub examples: Vec<String>,
    /// The names of the items that the code defines.
    pub items: Vec<String>,
    /// The file has a syntax error, so the split is a guess.
    pub garbled: bool,
}
