//! The project's test suites: how to run them, read their reports and tell tests from code.

mod cargo;
pub mod command;
mod detect;
mod go;
mod javascript;
mod junit;
mod layout;
mod manifest;
mod probes;
mod pytest;
mod rewrites;
mod run;
mod runner;
mod selection;
mod syntax;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use parking_lot::Mutex;

pub use self::detect::detect;
pub use self::layout::{Layout, Owner, named_by_member};
pub use self::pytest::Documented;
use self::rewrites::Contents;
use self::run::Run;
use self::runner::{Conventions, Runner};
pub use self::runner::{Defined, Parts};
pub use self::syntax::is_garbled;
use crate::error::Result;
use crate::model::cases::Catalogue;
use crate::model::config::{self, Config, RunnerKind};
use crate::model::files::Files;
use crate::model::path::{PathSet, Pattern, RepoPath};
use crate::model::results::{Exit, Results};
use crate::model::scope::Selection;
use crate::model::time::Span;

pub struct Ran {
    pub exit: Exit,
    /// Standard output and standard error, interleaved.
    pub output: String,
}

/// A judge's worktree, clean and set up, at the commit under test.
pub trait Shell {
    /// The worktree, absolute.
    fn root(&self) -> &Path;

    /// A new, empty folder outside the worktree, for this run's reports.
    fn scratch(&self) -> &Path;

    /// Runs `sh -c script`. Fails only when interrupted, or when the system does.
    fn run(
        &self,
        dir: &RepoPath,
        script: &str,
        env: &[(String, String)],
        timeout: Option<Span>,
    ) -> Result<Ran>;
}

/// One configured suite, with its runner's defaults filled in.
pub struct Suite {
    pub name: String,
    runner: &'static dyn Runner,
    /// Where its commands start.
    dir: RepoPath,
    /// Where its project is: `dir`, or the folder that the command changes to.
    home: RepoPath,
    command: String,
    setup: Option<String>,
    timeout: Option<Span>,
    /// It can run some of its units without the others.
    selects: bool,
    paths: Option<(Vec<Pattern>, PathSet)>,
    tests: PathSet,
    fixtures: PathSet,
    protected: PathSet,
    locks: PathSet,
    manifests: PathSet,
    /// The cases of its first whole run, with which later runs share theirs.
    catalogue: Mutex<Catalogue>,
    /// The files in which its runner has found tests, if the runner keeps track of that.
    seen_units: Mutex<BTreeSet<RepoPath>>,
}

impl Suite {
    fn new(name: &str, config: &config::Suite, workspace: &RepoPath) -> Self {
        let runner = runner::of(config.runner);
        let conventions = runner.conventions();
        let dir = workspace.join(config.dir.as_str()).unwrap_or_else(|_| workspace.clone());
        let given = config.command.as_deref().map(str::trim).filter(|line| !line.is_empty());
        let command = given.unwrap_or(conventions.command).to_owned();
        Self {
            name: name.to_owned(),
            runner,
            home: command::home(&command, &dir),
            dir,
            command,
            setup: config.setup.clone(),
            timeout: config.timeout,
            selects: config.runner != RunnerKind::Junit && config.select != Some(false),
            paths: config.paths.clone().map(|paths| (paths.clone(), PathSet::of(&paths))),
            tests: at_any_depth(conventions.tests),
            fixtures: at_any_depth(conventions.fixtures),
            protected: at_any_depth(conventions.protected),
            locks: at_any_depth(conventions.locks),
            manifests: at_any_depth(conventions.manifests),
            catalogue: Mutex::default(),
            seen_units: Mutex::default(),
        }
    }

    /// The tests that the source of `unit` defines. `None` where the language is unknown.
    pub fn defined(&self, unit: &str, files: &dyn Files) -> Option<Vec<Defined>> {
        self.runner.defined(&RepoPath::from_git(unit), files)
    }

    /// The unit that `file` is the source of, if its name and place say so.
    pub fn unit_of(&self, file: &RepoPath) -> Option<RepoPath> {
        file.below(&self.home).and_then(|_| self.runner.unit_of(file))
    }

    pub fn is_source(&self, path: &RepoPath) -> bool {
        let extension = path.file_name().rsplit_once('.').map(|(_, extension)| extension);
        extension.is_some_and(|it| self.runner.conventions().sources.contains(&it))
    }
}

/// Gives `text` to each reader of a runner's output.
#[cfg(any(test, fuzzing))]
pub fn read_as_output(text: &str) -> crate::model::results::Report {
    let mut report = crate::model::results::Report::new("test");
    let naming = junit::xml::Naming { modules: &["tests.test_a".to_owned()].into(), root: "/a/" };
    junit::xml::add(text.as_bytes(), &naming, &mut report);
    cargo::output::unbuilt(text).iter().for_each(|target| drop(target.emptied(text)));
    drop((cargo::output::examples(text), cargo::output::logged(Some(text), Some(text), true)));
    drop(go::logged(text));
    report
}

fn at_any_depth(globs: &[&str]) -> PathSet {
    let globs: Vec<_> = globs.iter().map(|glob| format!("**/{glob}")).collect();
    PathSet::new(globs.iter().map(String::as_str))
}

pub struct Suites {
    all: Vec<Suite>,
    checks: BTreeMap<String, String>,
    workspace: RepoPath,
    contents: Contents,
}

impl Suites {
    pub fn new(config: &Config, workspace: &RepoPath) -> Self {
        let all = config.all_suites().map(|(name, suite)| Suite::new(name, suite, workspace));
        Self {
            all: all.collect(),
            checks: config.checks.clone(),
            workspace: workspace.clone(),
            contents: Contents::default(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Suite> {
        self.all.iter()
    }

    /// `files` is the tree of the commit under test.
    pub fn run(&self, wanted: &Selection, files: &dyn Files, shell: &dyn Shell) -> Result<Results> {
        let due = self.all.iter().filter(|suite| wanted.scope.runs(&suite.name));
        // Before the first suite runs, since a later one or a check may read what it reports.
        for suite in due.clone() {
            suite.runner.clear_leftovers(shell.root(), suite, files)?;
        }
        let reports = due.map(|suite| Run::once(self, suite, wanted, files, shell));
        let results = Results { reports: reports.collect::<Result<_>>()?, ..Results::default() };
        Ok(results.within(&wanted.scope))
    }

    /// Makes the results of a whole run share their memory with those of the others.
    pub fn share_cases(&self, results: &mut Results) {
        for report in results.reports.iter_mut().filter(|report| !report.cases.is_empty()) {
            if let Some(suite) = self.all.iter().find(|suite| suite.name == report.suite) {
                report.cases.share(&mut suite.catalogue.lock());
            }
        }
    }

    /// Runs the extra checks in the workspace, and says of each whether it succeeded.
    pub fn check(&self, shell: &dyn Shell) -> Result<BTreeMap<String, bool>> {
        let run = |(name, line): (&String, &String)| {
            Ok((name.clone(), shell.run(&self.workspace, line, &[], None)?.exit == Exit::Code(0)))
        };
        self.checks.iter().map(run).collect()
    }

    /// Each suite's folder and its command.
    pub fn commands(&self) -> Vec<(RepoPath, String)> {
        self.all.iter().map(|suite| (suite.dir.clone(), suite.command.clone())).collect()
    }

    /// Every command that has a say in a verdict, with the folder that it starts in.
    pub fn command_lines(&self) -> impl Iterator<Item = (&RepoPath, &String)> {
        let of_suites = self.all.iter().flat_map(|suite| {
            suite.setup.iter().chain([&suite.command]).map(|line| (&suite.dir, line))
        });
        of_suites.chain(self.checks.values().map(|line| (&self.workspace, line)))
    }

    /// The folder that the first Cargo suite builds in.
    pub fn cargo_target(&self) -> Option<RepoPath> {
        let is_cargo = |suite: &&Suite| suite.runner.conventions().manifests == ["Cargo.toml"];
        self.all.iter().find(is_cargo)?.home.join("target").ok()
    }

    /// The test paths, as a brief shows them.
    pub fn test_paths(&self) -> Vec<String> {
        let of = |suite: &Suite| -> Vec<String> {
            let conventions = suite.runner.conventions();
            let anywhere = |glob: &&str| format!("**/{glob}");
            let tests: Vec<_> = match &suite.paths {
                Some((paths, _)) => paths.iter().map(Pattern::to_string).collect(),
                None => conventions.tests.iter().map(anywhere).collect(),
            };
            tests.into_iter().chain(conventions.fixtures.iter().map(anywhere)).collect()
        };
        self.all.iter().flat_map(of).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Gitignore patterns of untracked litter that is never committed.
    pub fn scratch(&self) -> Vec<String> {
        [self.ignore_patterns(|it| it.litter), self.caches()].concat()
    }

    /// Gitignore patterns of what a judge keeps between runs.
    pub fn caches(&self) -> Vec<String> {
        self.ignore_patterns(|it| it.caches)
    }

    fn ignore_patterns(&self, list: fn(&Conventions) -> &'static [&'static str]) -> Vec<String> {
        let mut patterns = BTreeSet::new();
        for suite in &self.all {
            for &pattern in list(suite.runner.conventions()) {
                if pattern.starts_with('/') && !suite.home.is_root() {
                    patterns.insert(format!("/{}{pattern}", suite.home));
                }
                patterns.insert(pattern.to_owned());
            }
        }
        patterns.into_iter().collect()
    }

    /// A manifest or a lock file.
    pub fn is_dependency_file(&self, path: &RepoPath) -> bool {
        let path = path.as_str();
        self.all.iter().any(|suite| suite.manifests.matches(path) || suite.locks.matches(path))
    }

    /// Whose each path is in the tree `files`.
    pub fn layout<'a>(&'a self, files: &'a dyn Files) -> Layout<'a> {
        Layout::new(self, files)
    }

    /// Splits a file that holds the work of both roles; an absent one has empty parts.
    pub fn parts(&self, path: &RepoPath, files: &dyn Files) -> Option<Parts> {
        let mut parts = self.all.iter().find_map(|suite| suite.runner.parts(path, files))?;
        // A manifest also holds the settings of the tools, and the scripts, that a command names.
        let words = self.command_lines().flat_map(|(_, line)| line.split_whitespace());
        let keys =
            |word| [format!("tool.{word}."), format!("lints.{word}."), format!("scripts.{word} =")];
        let keys: Vec<_> = words
            .flat_map(keys)
            .filter(|key| {
                !["tool.uv.", "tool.poetry.", "tool.hatch.", "tool.pdm."].contains(&key.as_str())
            })
            .collect();
        let is_named = |entry: &mut String| keys.iter().any(|key| entry.starts_with(key));
        parts.settings.extend(parts.code.extract_if(.., is_named));
        Some(parts)
    }

    /// The ways in which this product code looks for the runner or the lead.
    pub fn probes(&self, path: &RepoPath, files: &dyn Files) -> BTreeSet<String> {
        let suites = self.all.iter().filter(|suite| suite.is_source(path));
        let signs: Vec<_> = suites.flat_map(|it| it.runner.conventions().probes).copied().collect();
        if signs.is_empty() {
            return BTreeSet::new();
        }
        probes::found(path, &files.text(path).unwrap_or_default(), &signs)
    }
}
