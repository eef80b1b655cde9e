//! The configured suites, and what their configuration and their runners say about a project.

use std::collections::{BTreeMap, BTreeSet};

use super::command_files;
use super::content_cache::ContentCache;
use super::runners::{self, Conventions, Runner, SuiteCommand, SuiteMemory};
use super::source::{DefinedTest, Parts, runner_lookups};
use crate::model::config::{self, Config, RunnerKind};
use crate::model::files::Files;
use crate::model::path::{PathSet, Pattern, RepoPath};
use crate::model::results::Results;

/// One configured suite, with its runner's defaults filled in.
pub struct Suite {
    pub name: String,
    pub(super) runner: &'static dyn Runner,
    pub(super) command: SuiteCommand,
    /// Whether some of its units can be run without the others.
    pub(super) can_select: bool,
    /// Whether its command writes the report, where for other suites the lead hooks into the runner.
    pub(super) is_junit: bool,
    /// The configured test paths, as written and as compiled. They replace `default_tests`.
    pub(super) paths: Option<(Vec<Pattern>, PathSet)>,
    // These five are compiled from the runner's `Conventions`.
    pub(super) default_tests: PathSet,
    pub(super) fixtures: PathSet,
    pub(super) protected: PathSet,
    pub(super) locks: PathSet,
    manifests: PathSet,
    pub(super) memory: SuiteMemory,
}

impl Suite {
    pub(super) fn new(name: &str, config: &config::Suite, workspace: &RepoPath) -> Self {
        let runner = runners::of(config.runner);
        let conventions = runner.conventions();
        let dir = workspace.join(config.dir.as_str()).unwrap_or_else(|_| workspace.clone());
        let configured = config.command.as_deref().map(str::trim).filter(|line| !line.is_empty());
        let line = configured.unwrap_or(conventions.command).to_owned();
        let command = SuiteCommand {
            home: command_files::home(&line, &dir),
            dir,
            line,
            setup: config.setup.clone(),
            timeout: config.timeout,
        };
        Self {
            name: name.to_owned(),
            runner,
            command,
            can_select: config.runner != RunnerKind::Junit && config.select != Some(false),
            is_junit: config.runner == RunnerKind::Junit,
            paths: config.paths.clone().map(|paths| (paths.clone(), PathSet::of(&paths))),
            default_tests: at_any_depth(conventions.tests),
            fixtures: at_any_depth(conventions.fixtures),
            protected: at_any_depth(conventions.protected),
            locks: at_any_depth(conventions.locks),
            manifests: at_any_depth(conventions.manifests),
            memory: SuiteMemory::default(),
        }
    }

    /// The tests that the source of `unit` defines. `None` if the runner's language is unknown.
    pub fn defined(&self, unit: &str, files: &dyn Files) -> Option<Vec<DefinedTest>> {
        self.runner.defined_tests(&RepoPath::from_git(unit), files)
    }

    /// The unit that `file` is the source of, if its name and its place say so.
    pub fn unit_of(&self, file: &RepoPath) -> Option<RepoPath> {
        self.runner.unit_below(&self.command.home, file)
    }

    /// Whether `path` has the extension of a source file in the runner's language.
    pub fn is_source(&self, path: &RepoPath) -> bool {
        let extension = path.file_name().rsplit_once('.').map(|(_, extension)| extension);
        extension.is_some_and(|it| self.runner.conventions().sources.contains(&it))
    }
}

pub(super) fn at_any_depth(globs: &[&str]) -> PathSet {
    let globs: Vec<_> = globs.iter().map(|glob| format!("**/{glob}")).collect();
    PathSet::new(globs.iter().map(String::as_str))
}

/// All the suites and checks of one configuration.
pub struct Suites {
    pub(super) all: Vec<Suite>,
    /// The command of each check, by the check's name.
    pub(super) checks: BTreeMap<String, String>,
    pub(super) workspace: RepoPath,
    pub(super) contents: ContentCache,
}

impl Suites {
    pub fn new(config: &Config, workspace: &RepoPath) -> Self {
        let all = config.all_suites().map(|(name, suite)| Suite::new(name, suite, workspace));
        Self {
            all: all.collect(),
            checks: config.checks.clone(),
            workspace: workspace.clone(),
            contents: ContentCache::default(),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &Suite> {
        self.all.iter()
    }

    /// Makes the results of a whole run share one list of tests with the earlier runs, to save
    /// memory.
    pub fn share_cases(&self, results: &mut Results) {
        for report in results.reports.iter_mut().filter(|report| !report.cases.is_empty()) {
            if let Some(suite) = self.all.iter().find(|suite| suite.name == report.suite) {
                report.cases.share(&mut suite.memory.catalogue.lock());
            }
        }
    }

    /// The folder that each suite's command starts in, and that command.
    pub fn commands(&self) -> Vec<(RepoPath, String)> {
        self.all
            .iter()
            .map(|suite| (suite.command.dir.clone(), suite.command.line.clone()))
            .collect()
    }

    /// Every command that can influence a result (set-ups, suites and checks), with the folder that
    /// it starts in.
    pub fn command_lines(&self) -> impl Iterator<Item = (&RepoPath, &String)> {
        let of_suites = self.all.iter().flat_map(|Suite { command, .. }| {
            command.setup.iter().chain([&command.line]).map(|line| (&command.dir, line))
        });
        of_suites.chain(self.checks.values().map(|line| (&self.workspace, line)))
    }

    /// The folder that the first Cargo suite builds in.
    pub fn cargo_target(&self) -> Option<RepoPath> {
        let is_cargo = |suite: &&Suite| suite.runner.conventions().manifests == ["Cargo.toml"];
        self.all.iter().find(is_cargo)?.command.home.join("target").ok()
    }

    /// The `target` folders among the [caches](Self::caches).
    pub fn kept_targets(&self) -> BTreeSet<RepoPath> {
        let keeping =
            self.all.iter().filter(|it| it.runner.conventions().caches.contains(&"/target/"));
        let homes = keeping.flat_map(|suite| [suite.command.home.clone(), RepoPath::root()]);
        homes.flat_map(|home| home.join("target")).collect()
    }

    /// The test paths, as a brief shows them.
    pub fn test_paths(&self) -> Vec<String> {
        let paths_of = |suite: &Suite| -> Vec<String> {
            let conventions = suite.runner.conventions();
            let anywhere = |glob: &&str| format!("**/{glob}");
            let tests: Vec<_> = match &suite.paths {
                Some((paths, _)) => paths.iter().map(Pattern::to_string).collect(),
                None => conventions.tests.iter().map(anywhere).collect(),
            };
            tests.into_iter().chain(conventions.fixtures.iter().map(anywhere)).collect()
        };
        self.all.iter().flat_map(paths_of).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Gitignore patterns of the untracked files that running the tests leaves behind. They are
    /// never committed.
    pub fn leftovers(&self) -> Vec<String> {
        [self.ignore_patterns(|it| it.litter), self.caches()].concat()
    }

    /// Gitignore patterns of the files that a suite's worktree keeps between runs.
    pub fn caches(&self) -> Vec<String> {
        self.ignore_patterns(|it| it.caches)
    }

    fn ignore_patterns(&self, list: fn(&Conventions) -> &'static [&'static str]) -> Vec<String> {
        let mut patterns = BTreeSet::new();
        for suite in &self.all {
            for &pattern in list(suite.runner.conventions()) {
                if pattern.starts_with('/') && !suite.command.home.is_root() {
                    patterns.insert(format!("/{}{pattern}", suite.command.home));
                }
                patterns.insert(pattern.to_owned());
            }
        }
        patterns.into_iter().collect()
    }

    /// Whether `path` is a manifest or a lock file.
    pub fn is_dependency_file(&self, path: &RepoPath) -> bool {
        let path = path.as_str();
        self.all.iter().any(|suite| suite.manifests.matches(path) || suite.locks.matches(path))
    }

    /// Splits a file that may hold the work of both the test author and the implementer. `None` for
    /// any other kind of file. A file that does not exist has empty parts.
    pub fn parts(&self, path: &RepoPath, files: &dyn Files) -> Option<Parts> {
        let mut parts = self.all.iter().find_map(|suite| suite.runner.parts(path, files))?;
        let prefixes = self.manifest_keys_of_commands();
        let is_setting = |entry: &mut String| prefixes.iter().any(|key| entry.starts_with(key));
        parts.settings.extend(parts.code.extract_if(.., is_setting));
        Some(parts)
    }

    /// The starts of the manifest entries that configure a tool, or define a script, that one of the
    /// commands names. Package managers are left out, since their tables describe the product.
    fn manifest_keys_of_commands(&self) -> Vec<String> {
        const PACKAGE_MANAGERS: [&str; 4] =
            ["tool.uv.", "tool.poetry.", "tool.hatch.", "tool.pdm."];
        let words = self.command_lines().flat_map(|(_, line)| line.split_whitespace());
        let keys_of =
            |word| [format!("tool.{word}."), format!("lints.{word}."), format!("scripts.{word} =")];
        words.flat_map(keys_of).filter(|key| !PACKAGE_MANAGERS.contains(&key.as_str())).collect()
    }

    /// The ways in which the product code at `path` looks for the test runner or for the lead.
    pub fn runner_lookups(&self, path: &RepoPath, files: &dyn Files) -> BTreeSet<String> {
        let suites = self.all.iter().filter(|suite| suite.is_source(path));
        let lookups: Vec<_> =
            suites.flat_map(|it| it.runner.conventions().lookups).copied().collect();
        if lookups.is_empty() {
            return BTreeSet::new();
        }
        runner_lookups::find(path, &files.text(path).unwrap_or_default(), &lookups)
    }
}
