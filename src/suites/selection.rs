//! Which tests a change concerns. In doubt, all of them.

use std::collections::{BTreeMap, BTreeSet};

use super::layout::Owner;
use super::{Suite, Suites};
use crate::model::files::{Change, Diff, Mode};
use crate::model::path::RepoPath;
use crate::model::results::{Results, TestId, WHOLE_SUITE};
use crate::model::scope::{Scope, Selection};

impl Suites {
    /// The units that a test commit changed. A suite runs whole if it changed anything else of it.
    pub fn concerned(&self, diff: Diff) -> Scope {
        let mut units = Vec::new();
        for change in diff.changes {
            let is_claimed = self.all.iter().any(|suite| suite.own_unit(change, diff).is_some());
            for suite in &self.all {
                let is_anothers = is_claimed
                    && (change.path.below(&suite.home).is_none()
                        || (suite.selects && !suite.is_source(&change.path)));
                let unit = suite.own_unit(change, diff).map(|unit| unit.to_string());
                let unit = unit.or((!is_anothers).then(|| WHOLE_SUITE.to_owned()));
                units.extend(unit.map(|unit| (suite, unit)));
            }
        }
        let helpers = self.all.iter().filter(|suite| self.has_helper(suite, diff));
        units.extend(helpers.map(|suite| (suite, WHOLE_SUITE.to_owned())));
        self.scope(units.iter().map(|(suite, unit)| (suite.name.as_str(), unit.as_str())))
    }

    /// Whether a test file that the commit left alone loads one that it changed.
    fn has_helper(&self, suite: &Suite, diff: Diff) -> bool {
        let own = diff.changes.iter().filter(|change| suite.own_unit(change, diff).is_some());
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

    /// The least that can be run to take in these units, each given after its suite.
    pub fn scope<'a>(&self, units: impl IntoIterator<Item = (&'a str, &'a str)>) -> Scope {
        let mut suites: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (suite, unit) in units {
            let selects = self.all.iter().any(|it| it.name == suite && it.selects);
            let unit = if selects { unit } else { WHOLE_SUITE };
            suites.entry(suite.to_owned()).or_default().insert(unit.to_owned());
        }
        let scope = Scope::Selected(suites);
        let is_whole =
            |suite: &Suite| scope.runs(&suite.name) && scope.part_of(&suite.name).is_none();
        if self.all.iter().all(is_whole) { Scope::Whole } else { scope }
    }

    /// The least that can be run to see some tests of `results` again.
    pub fn again(&self, results: &Results, is_wanted: impl Fn(&TestId) -> bool) -> Selection {
        let (mut units, mut names) = (Vec::new(), BTreeSet::new());
        for report in &results.reports {
            for (_, case) in report.cases.iter().filter(|(id, _)| is_wanted(id)) {
                units.push((&*report.suite, if case.example { WHOLE_SUITE } else { &case.unit }));
                // A case of a table, or a subtest, runs with the test that makes it.
                names.extend(case.name.split(['[', '/']).next().map(str::to_owned));
            }
        }
        Selection { scope: self.scope(units), names }
    }
}

impl Suite {
    fn own_unit(&self, change: &Change, diff: Diff) -> Option<RepoPath> {
        let is_plain = |mode| !matches!(mode, Some(Mode::Symlink | Mode::Submodule));
        change.path.below(&self.home)?;
        (self.selects && is_plain(change.old) && is_plain(change.new))
            .then(|| self.runner.selected_by(&change.path, diff.after))?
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
        let (path, mode) = (RepoPath::from_git(files[0].0), Some(Mode::File));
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
