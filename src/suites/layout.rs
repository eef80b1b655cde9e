//! Whose each path is, as far as the suites can tell.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::pytest::Doctests;
use super::{Suite, Suites, at_any_depth, command, junit};
use crate::model::files::Files;
use crate::model::path::{PathSet, RepoPath};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    Tests,
    /// It decides how the tests are run, so neither role may change it.
    Protected,
    Either,
    /// The implementer's, except for what [`Suites::parts`] gives to the tests.
    Code,
}

pub struct Layout<'a> {
    suites: &'a Suites,
    files: &'a dyn Files,
    configured_tests: PathSet,
    /// What the suites' commands name, and whether they run it as a program.
    named: BTreeMap<RepoPath, bool>,
    /// What they name only for a runner to find tests in.
    searched: BTreeSet<RepoPath>,
    doctests: OnceCell<Vec<(&'a RepoPath, Doctests)>>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(suites: &'a Suites, files: &'a dyn Files) -> Self {
        let (mut named, mut searched) = (BTreeMap::new(), BTreeSet::new());
        for (dir, line) in suites.command_lines() {
            for file in command::reached(line, dir, files) {
                if file.searched {
                    searched.insert(file.path);
                } else {
                    *named.entry(file.path).or_default() |= file.executed;
                }
            }
        }
        let by_default = suites.all.iter().filter(|suite| suite.paths.is_none());
        let configured: Vec<_> = by_default
            .flat_map(|suite| suite.runner.configured_tests(&suite.home, files))
            .collect();
        let configured_tests = PathSet::new(configured.iter().map(String::as_str));
        Self { suites, files, configured_tests, named, searched, doctests: OnceCell::new() }
    }

    pub fn owner(&self, path: &RepoPath) -> Owner {
        let all = || self.suites.all.iter();
        let is_test = self.is_test(path);
        // Sample projects among the tests' data have runner settings of their own.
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

    /// Whether a runner would take the examples in this file for tests.
    pub fn has_doctests(&self, path: &RepoPath) -> bool {
        let of = |suite: &'a Suite| {
            let scripts = command::reached(&suite.command, &suite.dir, self.files).into_iter();
            let scripts =
                scripts.filter(|it| it.executed).filter_map(|it| self.files.text(&it.path));
            let commands: Vec<_> = scripts.chain([suite.command.clone()]).collect();
            (&suite.home, Doctests::of(&suite.home, &commands, self.files))
        };
        let python =
            self.suites.all.iter().filter(|it| it.runner.conventions().sources.contains(&"py"));
        self.doctests.get_or_init(|| python.map(of).collect()).iter().any(|(home, doctests)| {
            path.below(home).is_some() && doctests.holds(path, self.searched.contains(path))
        })
    }

    fn is_test(&self, path: &RepoPath) -> bool {
        let all = || self.suites.all.iter();
        // The tests of a project beside this one are tests too.
        let is_foreign = all().all(|suite| path.below(&suite.home).is_none());
        let claims = |suite: &Suite| {
            let inner = path.below(&suite.home).or(is_foreign.then_some(path.as_str()));
            let given = |paths: &PathSet| {
                paths.matches_in(path, &self.suites.workspace)
                    || paths.matches_in(path, &suite.home)
            };
            suite.fixtures.matches(&path.as_str().to_lowercase())
                || match &suite.paths {
                    Some((_, paths)) => given(paths),
                    None => inner.is_some_and(|inner| suite.tests.matches(inner)),
                }
        };
        all().any(claims) || self.configured_tests.matches(path.as_str())
    }

    /// A new module, in a folder on the import path, with the name of one that the runner loads.
    fn replaces_runner(&self, suite: &Suite, path: &RepoPath) -> bool {
        let in_command = command::named(&suite.command, &suite.dir).into_iter().map(|it| it.path);
        let usual = [".", "src", "tests"].into_iter().filter_map(|dir| suite.home.join(dir).ok());
        let is_package = |root: &RepoPath| {
            root != &suite.home && root.join("__init__.py").is_ok_and(|file| self.exists(&file))
        };
        let replaces = |root: RepoPath| {
            let Some(inner) = path.below(&root) else { return false };
            // A folder without `__init__` loses to every real module of its name.
            let module = inner.rsplit_once("/__init__.").map_or(inner, |(package, _)| package);
            (module != inner || !inner.contains('/'))
                && suite.runner.is_own_module(module)
                && !is_package(&root)
        };
        let may_replace = path.as_str().split('/').any(|part| suite.runner.is_own_module(part));
        may_replace && !self.exists(path) && usual.chain(in_command).any(replaces)
    }

    fn exists(&self, path: &RepoPath) -> bool {
        self.files.paths().binary_search(path).is_ok()
    }
}

/// The files that a member's command names, but for the tests and dependency files that it is handed.
pub fn named_by_member(line: &str, workspace: &RepoPath) -> Vec<RepoPath> {
    static DEPENDENCIES: LazyLock<PathSet> = LazyLock::new(|| {
        at_any_depth(&[junit::CONVENTIONS.manifests, junit::CONVENTIONS.locks].concat())
    });
    let is_work = |path: &RepoPath| has_test_name(path) || DEPENDENCIES.matches(path.as_str());
    let named = command::named(line, workspace).into_iter();
    let own = named.filter(|file| file.executed || !(file.searched || is_work(&file.path)));
    own.map(|file| file.path).collect()
}

fn has_test_name(path: &RepoPath) -> bool {
    let stem = path.file_name().rsplit_once('.').map_or(path.file_name(), |(stem, _)| stem);
    let endings = ["_test", ".test", ".spec", "_spec", "Test", "Tests"];
    !stem.starts_with("run")
        && (stem.starts_with("test_") || endings.iter().any(|it| stem.ends_with(it)))
}
