//! Finds the source file of each test class, so that a result can be recorded under its unit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{defined_tests, sources};
use crate::formats::pattern::pattern;
use crate::model::path::RepoPath;
use crate::model::results::{Outcome, Report, TestId, WHOLE_SUITE};
use crate::suites::runners::suite_run::SuiteRun;

/// The names under which the tools report that a class could not be set up or torn down.
const CLASS_FAILURES: [&str; 4] = ["", "initializationError", "executionError", "classMethod"];

const BUILD_FILES: [&str; 3] = ["pom.xml", "build.gradle", "build.gradle.kts"];

/// The test classes of the commit under test.
pub struct Classes<'a> {
    run: &'a SuiteRun<'a>,
    /// By a class's full name, the files that may declare it. Two modules can use the same name.
    files: BTreeMap<String, Vec<&'a RepoPath>>,
}

impl<'a> Classes<'a> {
    pub fn of(run: &'a SuiteRun<'a>) -> Self {
        let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for file in run.files.paths().iter().filter(|file| sources::is_test(file)) {
            for class in sources::classes(file, &run.files.text(file).unwrap_or_default()) {
                files.entry(class).or_default().push(file);
            }
        }
        Self { run, files }
    }

    fn is_wanted(&self, file: &RepoPath) -> bool {
        let Some(selected) = &self.run.selected else { return true };
        let path = self.run.path(file);
        selected.iter().any(|unit| path.starts_with(unit))
    }

    /// The test files that this run is for.
    pub fn wanted(&self) -> impl Iterator<Item = &'a RepoPath> {
        let all: BTreeSet<_> = self.files.values().flatten().copied().collect();
        all.into_iter().filter(|file| self.is_wanted(file))
    }

    /// The classes that this run leaves out, each as the path of its class file without the extension.
    pub fn unwanted(&self) -> impl Iterator<Item = String> {
        let unwanted =
            self.files.iter().filter(|(_, it)| !it.iter().any(|file| self.is_wanted(file)));
        unwanted.map(|(class, _)| class.replace('.', "/"))
    }

    pub fn has(&self, class: &str) -> bool {
        self.files.contains_key(outermost(class))
    }

    /// The source of `class`. Of several, it is the one that is closest to the path `near`.
    fn file_of(&self, class: &str, near: &Path) -> Option<&'a RepoPath> {
        let class = outermost(class);
        let closeness = |file: &&RepoPath| {
            let path = self.run.path(file);
            let shared = path.iter().zip(near).take_while(|(one, other)| one == other).count();
            let is_named_for_it = class.rsplit('.').next() == Some(sources::stem(file));
            // The sources of a module are less deep than those of the modules inside it.
            (shared, is_named_for_it, std::cmp::Reverse(path.iter().count()))
        };
        self.files.get(class)?.iter().copied().max_by_key(closeness)
    }

    /// Records the result that a tool has reported for `name` of `class`, in the module that holds the
    /// path `near`. Returns the test's id, or `None` if the result is not that of a test.
    pub fn record(
        &self,
        class: &str,
        name: &str,
        outcome: Outcome,
        near: &Path,
        report: &mut Report,
    ) -> Option<TestId> {
        let Some(file) = self.file_of(class, near) else {
            // It has no source here, as a scenario of Cucumber has none.
            return Some(report.record(WHOLE_SUITE, &format!("{class}::{name}"), outcome));
        };
        let is_of_class = name == class || CLASS_FAILURES.contains(&name);
        let name = name_in_file(file, class, name);
        let has_failed = outcome == Outcome::Failed;
        // Once its cases can be made, such a test has only their names.
        let makes_cases = || {
            let text = self.run.files.text(file).unwrap_or_default();
            !name.contains('[') && defined_tests::makes_cases(file, &text, &name)
        };
        if has_failed && (is_of_class || makes_cases()) {
            report.broken.insert(file.to_string());
            return None;
        }
        (!is_of_class).then(|| report.record(file.as_str(), &name, outcome))
    }

    /// Marks as broken the test files of each module that has neither results nor a build file. The
    /// test author may write a new module's tests, but only the implementer can add the module.
    pub fn note_missing_modules(&self, report: &mut Report) {
        let mut modules: BTreeMap<&str, Vec<&RepoPath>> = BTreeMap::new();
        for file in self.wanted().filter(|file| file.below(&self.run.command.home).is_some()) {
            if let Some((module, _)) = file.as_str().split_once("/src/test/") {
                modules.entry(module).or_default().push(file);
            }
        }
        for (module, files) in modules {
            let inside = format!("{module}/");
            let has_results = report.cases.values().any(|case| case.unit.starts_with(&inside));
            // A Gradle module may be defined by the build file above it, and then has only its code.
            let is_part_of_it = |path: &RepoPath| {
                let rest = path.as_str().strip_prefix(&inside).unwrap_or_default();
                BUILD_FILES.contains(&rest) || rest.starts_with("src/main/")
            };
            if !has_results && !self.run.files.paths().iter().any(is_part_of_it) {
                report.broken.extend(files.iter().map(ToString::to_string));
            }
        }
    }
}

fn outermost(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}

/// A test's name within its file: the classes that the file's name does not give, the method without
/// its parameters, and the number of the case.
fn name_in_file(file: &RepoPath, class: &str, name: &str) -> String {
    let method = pattern!(r"^([^(\[{]+)(?:\([\w$., \[\]]*\)|\{[\w$., \[\]]*\})(\[.*)?$");
    let method = method.replace(name, "$1$2");
    let mut parts: Vec<_> = class.rsplit('.').next().unwrap_or(class).split('$').collect();
    if parts.first() == Some(&sources::stem(file)) {
        parts.remove(0);
    }
    parts.push(&method);
    parts.join("::")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_tools_give_a_test_the_name_that_its_source_has() {
        for (class, reported, expected) in [
            ("a.SlugTest", "lowers", "lowers"),
            ("a.SlugTest", "lowers()", "lowers"),
            ("a.SlugTest", "each{String}[1]", "each[1]"),
            ("a.SlugTest", "each(String, int[])[1]", "each[1]"),
            ("a.SlugTest", "made()[1][2]", "made[1][2]"),
            ("a.SlugTest", "fib[0: fib(0)=0]", "fib[0: fib(0)=0]"),
            ("a.SlugTest", "joins two words()", "joins two words"),
            ("a.SlugTest$Inner", "deep()", "Inner::deep"),
            ("a.OtherTest", "lowers", "OtherTest::lowers"),
        ] {
            assert_eq!(
                name_in_file(&RepoPath::from_git("SlugTest.java"), class, reported),
                expected
            );
        }
    }
}
