//! Chooses the tests that must run after a change. When in doubt it chooses all of them.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::Owner;
use super::suite::{Suite, Suites};
use crate::model::files::{Change, Diff, Mode};
use crate::model::path::RepoPath;
use crate::model::results::{Results, TestId, WHOLE_SUITE};
use crate::model::scope::{Scope, Selection};

impl Suites {
    /// The units that a test commit changed. If the commit changed any other file that a suite may
    /// depend on, that whole suite runs.
    pub fn concerned(&self, diff: Diff) -> Scope {
        let mut units = Vec::new();
        for change in diff.changes {
            let has_a_unit =
                self.all.iter().any(|suite| suite.unit_to_select(change, diff).is_some());
            for suite in &self.all {
                let belongs_to_another_suite = has_a_unit
                    && (change.path.below(&suite.command.home).is_none()
                        || (suite.can_select && !suite.is_source(&change.path)));
                if let Some(unit) = suite.unit_to_select(change, diff) {
                    units.push((suite, unit.to_string()));
                } else if !belongs_to_another_suite {
                    units.push((suite, WHOLE_SUITE.to_owned()));
                }
            }
        }
        for suite in self.all.iter().filter(|suite| self.changes_a_helper(suite, diff)) {
            units.push((suite, WHOLE_SUITE.to_owned()));
        }
        self.scope(units.iter().map(|(suite, unit)| (suite.name.as_str(), unit.as_str())))
    }

    /// Whether the commit changed a test file that another, unchanged test file loads.
    fn changes_a_helper(&self, suite: &Suite, diff: Diff) -> bool {
        let own = diff.changes.iter().filter(|change| suite.unit_to_select(change, diff).is_some());
        let changed: BTreeSet<_> = own.map(|change| &change.path).collect();
        if changed.is_empty() {
            return false;
        }
        let layout = self.layout(diff.after);
        let loads = |path: &RepoPath| {
            let text = diff.after.text(path).unwrap_or_default();
            changed.iter().any(|file| suite.runner.loads(path, &text, file))
        };
        let others = diff.after.paths().iter().filter(|path| !changed.contains(path));
        others.filter(|path| suite.is_source(path) && layout.owner(path) == Owner::Tests).any(loads)
    }

    /// The smallest scope that includes `units`, each of which is a suite's name and a unit of it.
    pub fn scope<'a>(&self, units: impl IntoIterator<Item = (&'a str, &'a str)>) -> Scope {
        let mut suites: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (suite, unit) in units {
            let selects = self.all.iter().any(|it| it.name == suite && it.can_select);
            let unit = if selects { unit } else { WHOLE_SUITE };
            suites.entry(suite.to_owned()).or_default().insert(unit.to_owned());
        }
        let scope = Scope::Selected(suites);
        let is_whole =
            |suite: &Suite| scope.runs(&suite.name) && scope.part_of(&suite.name).is_none();
        if self.all.iter().all(is_whole) { Scope::Whole } else { scope }
    }

    /// The smallest selection that runs again those tests of `results` for which `is_wanted` is
    /// true.
    pub fn select_again(
        &self,
        results: &Results,
        is_wanted: impl Fn(&TestId) -> bool,
    ) -> Selection {
        let mut units = Vec::new();
        let mut names = BTreeSet::new();
        for report in &results.reports {
            for (_, case) in report.cases.iter().filter(|(id, _)| is_wanted(id)) {
                units.push((&*report.suite, if case.example { WHOLE_SUITE } else { &case.unit }));
                // A case of a table, or a subtest, runs with the test that makes it.
                names.extend(case.name.split(['[', '/']).next().map(str::to_owned));
            }
        }
        Selection { scope: self.scope(units), names, ..Selection::default() }
    }
}

impl Suite {
    /// The unit that is enough to run for `change`. `None` if this suite has no such unit.
    fn unit_to_select(&self, change: &Change, diff: Diff) -> Option<RepoPath> {
        let is_plain = |mode| !matches!(mode, Some(Mode::Symlink | Mode::Submodule));
        change.path.below(&self.command.home)?;
        if !(self.can_select && is_plain(change.old) && is_plain(change.new)) {
            return None;
        }
        self.runner.unit_to_select(&change.path, diff.after)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::files::MemoryFiles;

    type Listing<'a> = &'a [(&'a str, &'a str)];

    /// What runs after a change to the first of `files`.
    fn concerned(config: &str, files: Listing) -> String {
        let suites = Suites::new(&toml::from_str(config).unwrap(), &RepoPath::root());
        let path = RepoPath::from_git(files[0].0);
        let mode = Some(Mode::File);
        let files = MemoryFiles::from_iter(files.to_vec());
        let changes = [Change { path, old: mode, new: mode }];
        match suites.concerned(Diff { before: &files, after: &files, changes: &changes }) {
            Scope::Whole => "all".to_owned(),
            scope => Vec::from_iter(scope.units().map(|it| format!("{}:{}", it.0, it.1))).join(" "),
        }
    }

    #[test]
    fn only_a_file_that_no_other_test_can_depend_on_is_selected() {
        let package = ("Cargo.toml", "");
        let table: [(&str, Listing, &str); 15] = [
            ("pytest", &[("test_a.py", ""), ("test_b.py", "import test_ab")], "test:test_a.py"),
            (
                "pytest",
                &[("tests/test_a.py", ""), ("test_b.py", "from tests.test_a import X")],
                "all",
            ),
            ("pytest", &[("tests/conftest.py", "")], "all"),
            ("pytest", &[("tests/cases.txt", "")], "all"),
            ("node", &[("test/a.js", ""), ("test/b.js", "require('../a')")], "test:test/a.js"),
            ("jest", &[("a.test.ts", ""), ("x/b.test.ts", "import '../a.test.js'")], "all"),
            ("go", &[("a/x_test.go", "")], "test:a/*_test.go"),
            ("go", &[("a/testdata/x_test.go", "")], "all"),
            ("cargo", &[("tests/a.rs", ""), package], "test:tests/a.rs"),
            (
                "cargo",
                &[("tests/a/b.rs", ""), ("tests/a/main.rs", "mod b;"), package],
                "test:tests/a",
            ),
            ("cargo", &[("tests/a.rs", ""), ("tests/b.rs", "mod a;"), package], "all"),
            ("cargo", &[("tests/common/mod.rs", ""), package], "all"),
            ("cargo", &[("x/src/a/b.rs", ""), ("x/Cargo.toml", ""), package], "test:x/src"),
            (
                "cargo",
                &[("src/a.rs", ""), ("tests/b.rs", "#[path = \"../src/a.rs\"] mod c;"), package],
                "all",
            ),
            ("junit", &[("tests/test_a.py", "")], "all"),
        ];
        for (runner, files, expected) in table {
            assert_eq!(
                concerned(&format!("test.runner = '{runner}'"), files),
                expected,
                "{files:?}"
            );
        }
    }

    #[test]
    fn a_suite_is_left_out_only_if_the_file_cannot_be_its_own() {
        let with =
            |other| concerned(&format!("test.runner = 'pytest'\n{other}"), &[("test_a.py", "")]);
        assert_eq!(with("suites.web.runner = 'jest'"), "test:test_a.py");
        assert_eq!(with("suites.e2e = {runner = 'junit', dir = 'e2e'}"), "test:test_a.py");
        assert_eq!(with("suites.e2e.runner = 'junit'"), "e2e:. test:test_a.py");
        assert_eq!(with("test.select = false"), "all");
    }
}
