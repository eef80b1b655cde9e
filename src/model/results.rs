//! What a run of the suites showed, test by test, and what a proof keeps of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cases::Cases;
use super::failure::Failure;
use super::scope::Scope;
use super::words::words;

/// The unit that stands for everything in a suite.
pub const WHOLE_SUITE: &str = ".";

/// The suite under `[test]`, whose name is left out of ids.
const MAIN_SUITE: &str = "test";

/// `unit::name`, after `[suite] ` where the suite has a name of its own.
///
/// A unit is what gives results or fails to load as a whole: a test file, the root file of a
/// Cargo target, the test files of a Go package. It is written from the repository's root,
/// and left out for a plain JUnit report, which does not tell it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TestId(Arc<str>);

impl TestId {
    pub fn new(suite: &str, unit: &str, name: &str) -> Self {
        match unit {
            WHOLE_SUITE => Self(qualified(suite, name).into()),
            _ => Self(format!("{}::{name}", qualified(suite, unit)).into()),
        }
    }

    /// Whether `test` is this test as the source spells it, or one of its cases or subtests.
    /// A name that ends in `*` is known only up to there.
    pub fn covers(&self, test: &Self) -> bool {
        const CASE_MARKS: [&str; 5] = ["[", "::", "/", " > ", " #"];
        let Some(rest) = test.0.strip_prefix(self.stem()) else { return false };
        if self.stem().is_empty() {
            return !rest.starts_with('[');
        }
        self.is_open() || rest.is_empty() || CASE_MARKS.iter().any(|mark| rest.starts_with(mark))
    }

    pub fn is_open(&self) -> bool {
        self.0.ends_with('*')
    }

    /// It stands for the new tests of a suite whose language the lead cannot parse.
    pub fn is_unnamed(&self) -> bool {
        &*self.0 == "*" || self.0.ends_with("] *")
    }

    /// The id without what may differ from run to run: a case's own name, and words with a digit.
    pub fn shape(&self) -> String {
        let (unit, name) = self.0.split_once("::").unwrap_or(("", &self.0));
        let has_digit = |word: &&str| word.contains(|c: char| c.is_ascii_digit());
        let title = name.split(['[', '/']).next().unwrap_or(name);
        let steady: String = if name.contains(' ') {
            title.split(' ').take_while(|word| !has_digit(word)).collect::<Vec<_>>().join(" ")
        } else if title == name {
            let (class, function) = name.split_at(name.rfind("::").map_or(0, |at| at + 2));
            let words = function.split_inclusive(['_', '-', '(']);
            [class].into_iter().chain(words.take_while(|word| !has_digit(word))).collect()
        } else {
            title.to_owned()
        };
        format!("{unit}::{steady}")
    }

    /// The last part of the name of one of pytest's doctests, which stays when its module changes.
    pub fn documented_item(&self) -> Option<&str> {
        let (_, name) = self.0.split_once(".py::")?;
        name.rsplit_once('.').map(|(_, item)| item).filter(|_| !name.contains('['))
    }

    /// Whether both are of one unit.
    pub fn is_beside(&self, other: &Self) -> bool {
        self.0.split("::").next() == other.0.split("::").next()
    }

    fn stem(&self) -> &str {
        self.0.strip_suffix('*').unwrap_or(&self.0)
    }

    /// No id that this one covers sorts before it.
    pub(super) fn first_covered(&self) -> Self {
        Self(self.stem().into())
    }

    pub(super) fn is_start_of(&self, test: &Self) -> bool {
        test.0.starts_with(self.stem())
    }
}

impl fmt::Display for TestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// A unit's name among those of all suites.
pub fn qualified(suite: &str, unit: &str) -> String {
    if suite == MAIN_SUITE { unit.to_owned() } else { format!("[{suite}] {unit}") }
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Skipped,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub unit: String,
    pub name: String,
    pub outcome: Outcome,
    /// An example in the code's documentation. It moves with the code, so it only may not fail.
    pub example: bool,
    /// It both failed and passed on this tree. It counts as passed, and proves nothing.
    pub flaky: bool,
}

impl Case {
    pub fn new(unit: &str, name: &str, outcome: Outcome) -> Self {
        Self { unit: unit.into(), name: name.into(), outcome, example: false, flaky: false }
    }

    pub fn pass_as_flaky(&mut self) {
        self.outcome = Outcome::Passed;
        self.flaky = true;
    }
}

/// One run of one suite.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub suite: String,
    pub cases: Cases,
    /// Units, or folders of them, that gave no result or only part of one.
    pub broken: BTreeSet<String>,
    /// Files that the runner itself could not parse.
    pub unparsed: BTreeSet<String>,
    /// Tests and settings that were not, throughout the run, what the commit holds.
    pub rewritten: BTreeSet<String>,
    /// Why the report cannot be believed. A report with a fault has no cases.
    pub fault: Option<Failure>,
    /// The fault is that the command failed and wrote nothing, as it does when a build fails.
    pub unbuilt: bool,
    /// The fault is not one that comes by chance, so another run would not help.
    pub conclusive: bool,
    /// The command or one of its test programs was killed, as happens when memory runs out.
    pub killed: bool,
}

impl Report {
    pub fn new(suite: &str) -> Self {
        Self { suite: suite.to_owned(), ..Self::default() }
    }

    pub fn id(&self, unit: &str, name: &str) -> TestId {
        TestId::new(&self.suite, unit, name)
    }

    /// Records a test. One that is reported several times keeps its worst outcome.
    pub fn record(&mut self, unit: &str, name: &str, outcome: Outcome) -> TestId {
        let id = self.id(unit, name);
        if self.cases.get(&id).is_some() {
            self.cases.update(&id, |case| case.outcome = case.outcome.max(outcome));
        } else {
            self.cases.insert(id.clone(), Case::new(unit, name, outcome));
        }
        id
    }

    /// Records a test of a runner that lets several have one name; later ones are numbered.
    pub fn record_another(&mut self, unit: &str, name: &str, outcome: Outcome) -> TestId {
        let id = self.id(unit, name);
        if self.cases.get(&id).is_none() {
            return self.record(unit, name, outcome);
        }
        let taken = self.cases.covered_by(&TestId(format!("{id} #*").into())).count();
        self.record(unit, &format!("{name} #{}", taken + 2), outcome)
    }

    /// Notes that the runner itself tried a test again after it had failed.
    pub fn mark_retried(&mut self, test: &TestId) {
        self.cases.update(test, |case| case.flaky = true);
    }

    pub fn outcome(&self, test: &TestId) -> Option<Outcome> {
        self.cases.get(test).map(|case| case.outcome)
    }

    pub fn any_failed(&self) -> bool {
        !self.broken.is_empty() || self.cases.values().any(|case| case.outcome == Outcome::Failed)
    }

    pub fn is_broken(&self, unit: &str) -> bool {
        self.broken.iter().any(|broken| holds(broken, unit))
    }
}

/// Whether `unit` is `folder` or lies below it.
pub fn holds(folder: &str, unit: &str) -> bool {
    folder == WHOLE_SUITE
        || unit.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// One run on one tree.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Results {
    pub reports: Vec<Report>,
    /// Why nothing could run.
    pub halted: Option<Failure>,
    /// The failure of a `setup` that builds the code. The suites ran all the same, since at a test
    /// commit the build may only lack what the new tests ask for. Such a tree never passes.
    pub unbuilt: Option<Failure>,
    /// Whether each of the extra checks succeeded. They are not run on a red tree.
    pub checks: BTreeMap<String, bool>,
}

impl Results {
    /// The results of a tree on which nothing could run.
    pub fn failed(failure: Failure) -> Self {
        Self { halted: Some(failure), ..Self::default() }
    }

    pub fn with(&self, outcome: Outcome) -> impl Iterator<Item = &TestId> {
        self.cases().filter(move |(_, case)| case.outcome == outcome).map(|(id, _)| id)
    }

    pub fn cases(&self) -> impl Iterator<Item = (&TestId, &Case)> {
        self.reports.iter().flat_map(|report| report.cases.iter())
    }

    pub fn flaky(&self) -> impl Iterator<Item = &TestId> {
        let is_flaky = |case: &Case| case.flaky && case.outcome == Outcome::Passed;
        self.cases().filter(move |(_, case)| is_flaky(case)).map(|(id, _)| id)
    }

    pub fn is_flaky(&self, test: &TestId) -> bool {
        self.reports.iter().any(|report| report.cases.get(test).is_some_and(|case| case.flaky))
    }

    pub fn failed_checks(&self) -> impl Iterator<Item = &String> {
        self.checks.iter().filter(|(_, passed)| !**passed).map(|(name, _)| name)
    }

    pub fn outcome(&self, test: &TestId) -> Option<Outcome> {
        self.reports.iter().find_map(|report| report.outcome(test))
    }

    /// Files or targets that gave no result, because they did not compile or collect.
    pub fn broken(&self) -> Vec<String> {
        let of = |report: &Report| -> Vec<_> {
            report.broken.iter().map(|unit| qualified(&report.suite, unit)).collect()
        };
        self.reports.iter().flat_map(of).collect()
    }

    /// Why some suite gave no believable report. Having no tests is no fault.
    pub fn fault(&self) -> Option<&Failure> {
        self.halted.as_ref().or_else(|| self.reports.iter().find_map(|it| it.fault.as_ref()))
    }

    /// These results, had the failed tests for which `passes` holds passed in another run.
    pub fn with_flaky(&self, passes: impl Fn(&TestId) -> bool) -> Self {
        let mut results = self.clone();
        for id in self.with(Outcome::Failed).filter(|id| passes(id)) {
            for report in &mut results.reports {
                report.cases.update(id, Case::pass_as_flaky);
            }
        }
        results
    }

    /// What a run of `scope` alone would have reported. Some runners load every unit even then, so
    /// those that did not load stay.
    pub fn within(&self, scope: &Scope) -> Self {
        let mut results = self.clone();
        results.reports.retain(|report| scope.runs(&report.suite));
        for Report { suite, cases, .. } in &mut results.reports {
            cases.retain(|case| scope.holds(suite, &case.unit));
        }
        results
    }

    pub fn report(&self, suite: &str) -> Option<&Report> {
        self.reports.iter().find(|report| report.suite == suite)
    }
}

words! {
    /// What a test's source lets one expect of it, from most to least.
    Expect {
        Passes = "passes",
        /// It has a mark or a condition by which the runner may leave it out.
        PassesIfRun = "passes-if-run",
        /// It may skip itself.
        DoesNotFail = "does-not-fail",
    }
}

/// A test that gave no result at R and is known only from its source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Awaited {
    pub test: TestId,
    pub expect: Expect,
}

/// What R proved. The default stands for a task with no test phase.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Red {
    /// They ran at R and failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<TestId>,
    /// Old tests among `failing` for whose failure R shows no cause. They may have failed by
    /// chance, so they are credited only to a proof that has no other red test.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unchanged: Vec<TestId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub awaited: Vec<Awaited>,
    /// R added or changed them, and they passed at once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub characterized: Vec<TestId>,
    /// R deleted them or switched them off.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<TestId>,
    /// Generated tests that gave no result at R, which changed what generates them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub maybe_removed: Vec<TestId>,
    /// They failed at R and then passed on the same tree, so they are not red.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flaky: Vec<TestId>,
}

impl Red {
    /// The red tests.
    pub fn names(&self) -> Vec<String> {
        let awaited = self.awaited.iter().map(|awaited| &awaited.test);
        let name = |test: &TestId| {
            if test.is_unnamed() { test.0.replace('*', "the new tests") } else { test.to_string() }
        };
        self.failing.iter().chain(awaited).map(name).collect()
    }

    pub fn is_red(&self) -> bool {
        !(self.failing.is_empty() && self.awaited.is_empty())
    }
}

/// What a proof showed on a tree that passed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proven {
    pub red_to_green: Vec<TestId>,
    /// Added or changed by R, or by a bootstrap, and passing at once.
    pub characterized: Vec<TestId>,
    pub removed: Vec<TestId>,
    /// They both failed and passed on one tree, and are in neither list of proofs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flaky: Vec<TestId>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_covers_its_cases_and_not_its_namesakes() {
        let id = |name| TestId::new("test", "t.py", name);
        for case in ["test_a", "test_a[1]", "test_a/sub", "test_a::case_1"] {
            assert!(id("test_a").covers(&id(case)), "{case}");
        }
        assert!(!id("test_a").covers(&id("test_ab")));
        assert!(id("test_a*").covers(&id("test_ab")));
        assert!(!id("test_a").covers(&TestId::new("web", "t.py", "test_a")));
    }

    #[test]
    fn names_that_differ_only_in_a_generated_part_have_one_shape() {
        let shape = |name| TestId::new("test", "t.py", name).shape();
        for (one, other) in
            [("a[x]", "a[y]"), ("saves 12 rows", "saves 7 rows"), ("V2::at_1699", "V2::at_17f0")]
        {
            assert_eq!(shape(one), shape(other));
        }
        for (one, other) in [("v1[x]", "v2[x]"), ("V1::at", "V2::at"), ("at_1", "to_1")] {
            assert_ne!(shape(one), shape(other));
        }
    }

    #[test]
    fn tests_that_share_a_name_stay_apart() {
        let mut report = Report::new("web");
        for outcome in [Outcome::Passed, Outcome::Failed, Outcome::Passed] {
            report.record_another("a.js", "adds", outcome);
        }
        let ids: Vec<_> = report.cases.iter().map(|(id, _)| id.to_string()).collect();
        assert_eq!(ids, ["[web] a.js::adds", "[web] a.js::adds #2", "[web] a.js::adds #3"]);
    }
}
