//! Says which role may change each path, as far as the suites can tell.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::command_files;
use super::runners::{ANY_LANGUAGE, Doctests};
use super::suite::{Suite, Suites, at_any_depth};
use crate::model::files::Files;
use crate::model::path::{PathSet, RepoPath};

/// Who may change a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// The test author.
    Tests,
    /// Neither role, because the file decides how the tests are run.
    Protected,
    Either,
    /// The implementer, except for the share that [`Suites::parts`] gives to the tests.
    Code,
}

/// The owners of the paths of one tree.
pub struct Layout<'a> {
    suites: &'a Suites,
    files: &'a dyn Files,
    /// The test paths that the project's own settings name.
    configured_tests: PathSet,
    /// The files that the suites' commands name, each with whether it is run as a program.
    named: BTreeMap<RepoPath, bool>,
    /// The files that the commands give to a runner, to find tests in.
    searched: BTreeSet<RepoPath>,
    /// The folder of each suite that may run Python, and where that suite looks for doctests.
    doctests: OnceCell<Vec<(&'a RepoPath, Doctests)>>,
}

impl Suites {
    /// Who may change each path of the tree `files`.
    pub fn layout<'a>(&'a self, files: &'a dyn Files) -> Layout<'a> {
        Layout::new(self, files)
    }
}

impl<'a> Layout<'a> {
    fn new(suites: &'a Suites, files: &'a dyn Files) -> Self {
        let mut named = BTreeMap::new();
        let mut searched = BTreeSet::new();
        for (dir, line) in suites.command_lines() {
            for file in command_files::reached(line, dir, files) {
                if file.searched {
                    searched.insert(file.path);
                } else {
                    *named.entry(file.path).or_default() |= file.executed;
                }
            }
        }
        let with_default_paths = suites.all.iter().filter(|suite| suite.paths.is_none());
        let configured: Vec<_> = with_default_paths
            .flat_map(|suite| suite.runner.configured_tests(&suite.command, files))
            .collect();
        let configured_tests = PathSet::new(configured.iter().map(String::as_str));
        Self { suites, files, configured_tests, named, searched, doctests: OnceCell::new() }
    }

    pub fn owner(&self, path: &RepoPath) -> Owner {
        let all = || self.suites.all.iter();
        let is_test = self.is_test(path);
        // A sample project among the tests' data has runner settings of its own, which are only
        // data.
        let is_data = || path.join("../..").is_ok_and(|above| self.is_test(&above));
        let lower = path.as_str().to_lowercase();
        if all().any(|suite| suite.protected.matches(&lower)) && !is_data() {
            return Owner::Protected;
        }
        if let Some(&executed) = self.named.get(path)
            && !self.suites.is_dependency_file(path)
        {
            let is_module = !executed && all().any(|suite| suite.is_source(path));
            let is_plain_test = is_test && (is_module || has_test_name(path));
            return if is_plain_test { Owner::Tests } else { Owner::Protected };
        }
        if all().any(|suite| self.replaces_runner(suite, path)) {
            Owner::Protected
        } else if is_test || (self.searched.contains(path) && !self.has_doctests(path)) {
            Owner::Tests
        } else if path.file_name() == ".gitignore"
            || all().any(|it| it.locks.matches(path.as_str()))
        {
            Owner::Either
        } else {
            Owner::Code
        }
    }

    /// Whether `path` is a script, a `Makefile` or a file of settings that only serves to start runners
    /// which the lead hooks into. What a `junit` suite, a `setup` or a check runs is believed as it is,
    /// and a file that is protected for another reason could take the runner's place.
    pub fn only_starts_runners(&self, path: &RepoPath) -> bool {
        let suites = self.suites;
        let is_hooked = |line: &String| {
            suites.all.iter().any(|suite| !suite.is_junit && suite.command.line == *line)
        };
        let mut believed = suites.command_lines().filter(|(_, line)| !is_hooked(line));
        let reaches = |(dir, line): (&RepoPath, &String)| {
            command_files::reached(line, dir, self.files).iter().any(|file| file.path == *path)
        };
        let lower = path.as_str().to_lowercase();
        let is_protected_otherwise =
            |suite: &Suite| suite.protected.matches(&lower) || self.replaces_runner(suite, path);
        self.named.contains_key(path)
            && !self.is_test(path)
            && !suites.all.iter().any(is_protected_otherwise)
            && !believed.any(reaches)
    }

    /// Whether a runner would take the examples in this file for tests.
    pub fn has_doctests(&self, path: &RepoPath) -> bool {
        let doctests_of = |suite: &'a Suite| {
            let scripts =
                command_files::reached(&suite.command.line, &suite.command.dir, self.files)
                    .into_iter();
            let scripts =
                scripts.filter(|it| it.executed).filter_map(|it| self.files.text(&it.path));
            let commands: Vec<_> = scripts.chain([suite.command.line.clone()]).collect();
            let home = &suite.command.home;
            Some((home, suite.runner.doctests(home, &commands, self.files)?))
        };
        let doctests =
            self.doctests.get_or_init(|| self.suites.all.iter().filter_map(doctests_of).collect());
        doctests.iter().any(|(home, doctests)| {
            path.below(home).is_some() && doctests.are_run_in(path, self.searched.contains(path))
        })
    }

    fn is_test(&self, path: &RepoPath) -> bool {
        let all = || self.suites.all.iter();
        // A path in no suite's folder may belong to a neighbouring project, whose tests are tests
        // too.
        let is_outside_all_suites = all().all(|suite| path.below(&suite.command.home).is_none());
        let is_test_of = |suite: &Suite| {
            let inner =
                path.below(&suite.command.home).or(is_outside_all_suites.then_some(path.as_str()));
            let matches_configured = |paths: &PathSet| {
                paths.matches_in(path, &self.suites.workspace)
                    || paths.matches_in(path, &suite.command.home)
            };
            suite.fixtures.matches(&path.as_str().to_lowercase())
                || match &suite.paths {
                    Some((_, paths)) => matches_configured(paths),
                    None => inner.is_some_and(|inner| suite.default_tests.matches(inner)),
                }
        };
        all().any(is_test_of) || self.configured_tests.matches(path.as_str())
    }

    /// Whether `path` is a new module that would be imported in place of one that the runner needs,
    /// because it has the same name and lies in a folder on the import path.
    fn replaces_runner(&self, suite: &Suite, path: &RepoPath) -> bool {
        let in_command = command_files::named(&suite.command.line, &suite.command.dir)
            .into_iter()
            .map(|it| it.path);
        let usual =
            [".", "src", "tests"].into_iter().filter_map(|dir| suite.command.home.join(dir).ok());
        let is_package = |root: &RepoPath| {
            root != &suite.command.home
                && root.join("__init__.py").is_ok_and(|file| self.exists(&file))
        };
        let replaces = |root: RepoPath| {
            let Some(inner) = path.below(&root) else { return false };
            // A folder without `__init__` replaces nothing: Python prefers any real module of its
            // name.
            let module = inner.rsplit_once("/__init__.").map_or(inner, |(package, _)| package);
            (module != inner || !inner.contains('/'))
                && suite.runner.is_runner_module(module)
                && !is_package(&root)
        };
        let may_replace = path.as_str().split('/').any(|part| suite.runner.is_runner_module(part));
        may_replace && !self.exists(path) && usual.chain(in_command).any(replaces)
    }

    fn exists(&self, path: &RepoPath) -> bool {
        self.files.paths().binary_search(path).is_ok()
    }
}

/// The files that a member's command names, except for the tests and dependency files that it only
/// takes as input.
pub fn named_by_member(line: &str, workspace: &RepoPath) -> Vec<RepoPath> {
    static DEPENDENCIES: LazyLock<PathSet> =
        LazyLock::new(|| at_any_depth(&[ANY_LANGUAGE.manifests, ANY_LANGUAGE.locks].concat()));
    let is_input = |path: &RepoPath| has_test_name(path) || DEPENDENCIES.matches(path.as_str());
    let named = command_files::named(line, workspace).into_iter();
    let own = named.filter(|file| file.executed || !(file.searched || is_input(&file.path)));
    own.map(|file| file.path).collect()
}

fn has_test_name(path: &RepoPath) -> bool {
    let stem = path.file_name().rsplit_once('.').map_or(path.file_name(), |(stem, _)| stem);
    let endings = ["_test", ".test", ".spec", "_spec", "Test", "Tests"];
    !stem.starts_with("run")
        && (stem.starts_with("test_") || endings.iter().any(|it| stem.ends_with(it)))
}
