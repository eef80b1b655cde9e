//! Decides whether a test commit is a valid red, and finds its red tests.
//!
//! The suites are compared at two commits: the base, which here means the commit under the test
//! commit, and the test commit itself. A *unit* is what loads or fails to load as a whole, such as
//! a test file. A unit that does not load is *broken*.

use std::collections::{BTreeMap, BTreeSet};

use super::definitions::{self, Definitions};
use crate::model::failure::{Failure, FailureKind};
use crate::model::files::{Diff, Files};
use crate::model::path::RepoPath;
use crate::model::plan::TestsKind;
use crate::model::results::{
    Awaited, Case, Expect, Outcome, Red, Report, Results, TestId, WHOLE_SUITE, holds, qualified,
};
use crate::suites::{DefinedTest, Suite, Suites, is_garbled};

/// Judges a test commit. `diff` is its change, and `at_base` and `at_red` are the results before
/// and after that change.
pub fn red(
    suites: &Suites,
    kind: TestsKind,
    diff: Diff,
    at_base: &Results,
    at_red: &Results,
) -> Result<Red, Failure> {
    if let Some(halted) = &at_red.halted {
        return Err(halted.clone());
    }
    let mut found = Findings::default();
    for suite in suites.iter() {
        let nothing = Report::new(&suite.name);
        let base = at_base.report(&suite.name).unwrap_or(&nothing);
        let mut now = at_red.report(&suite.name).unwrap_or(&nothing);
        let all_broken = Report { broken: [WHOLE_SUITE.to_owned()].into(), ..nothing.clone() };
        if now.fault.is_some() || now.broken != base.broken {
            refuse_syntax_errors(diff, base, now)?;
        }
        if let Some(fault) = &now.fault {
            let worked_at_base = at_base.halted.is_none() && base.fault.is_none();
            if !worked_at_base {
                found.old_fault = Some(fault.clone());
                continue;
            }
            if !now.unbuilt {
                return Err(fault.clone());
            }
            // The build fails because the new tests call code that is not written yet.
            now = &all_broken;
        }
        Comparison { suite, diff, base, now }.add_to(&mut found);
    }
    found.red.characterized.retain(|id| !at_red.is_flaky(id));
    found.red.flaky.extend(at_red.flaky().cloned());
    verdict(found, kind, at_red)
}

/// Accepts the red, or gives the most useful reason why there is none.
fn verdict(found: Findings, kind: TestsKind, at_red: &Results) -> Result<Red, Failure> {
    let Findings { red, lost, failed_before, empty, old_fault } = found;
    let not_red = |why: &str, names: Vec<String>| {
        Err(Failure::naming(FailureKind::TestFailure, &format!("no test is red: {why}"), names))
    };
    if !lost.is_empty() {
        let why = "tests whose source is unchanged no longer run; to remove a test, delete it";
        Err(Failure::naming(FailureKind::Regression, why, lost))
    } else if red.is_red() {
        Ok(red)
    } else if let Some(fault) = old_fault
        && red.characterized.is_empty()
    {
        Err(fault)
    } else if !empty.is_empty() {
        not_red("these files do not load, and define no test", empty)
    } else if kind != TestsKind::New {
        // Only `tests: new` demands a test that fails.
        Ok(red)
    } else if !red.flaky.is_empty() {
        let names = red.flaky.iter().map(TestId::to_string).collect();
        not_red("a flaky test proves nothing, and these failed once and then passed", names)
    } else if !red.characterized.is_empty() {
        let names = red.characterized.iter().map(TestId::to_string).collect();
        not_red("the new tests pass already, without any change to the code", names)
    } else if !red.skipped.is_empty() {
        not_red("the new tests are skipped", red.skipped.iter().map(TestId::to_string).collect())
    } else if !failed_before.is_empty() {
        not_red("what fails now already failed before the change", failed_before)
    } else {
        let why = match at_red.with(Outcome::Passed).next() {
            Some(_) => "the change adds no test that the runner finds, and makes none fail",
            None => "the suite is empty; the runner found no tests",
        };
        Err(Failure::new(FailureKind::TestFailure, format!("no test is red: {why}")))
    }
}

/// A test that cannot be parsed fails whatever the code does, so its failure proves nothing.
fn refuse_syntax_errors(diff: Diff, base: &Report, now: &Report) -> Result<(), Failure> {
    let garbled = |files: &dyn Files, path| files.text(path).is_some_and(|it| is_garbled(path, it));
    let mut files: BTreeSet<_> = now.unparsed.difference(&base.unparsed).cloned().collect();
    for path in diff.changes.iter().map(|change| &change.path) {
        // Test data may be garbled on purpose, and a unit that ran was parsed by its runner.
        let is_data = path
            .as_str()
            .split('/')
            .any(|part| part.contains("data") || part == "fixtures" || part == "ui");
        let ran = now.cases.values().any(|case| case.unit == path.as_str());
        if !is_data && !ran && garbled(diff.after, path) && !garbled(diff.before, path) {
            files.insert(path.to_string());
        }
    }
    if files.is_empty() {
        return Ok(());
    }
    let why = "a test with a syntax error is not red; these cannot be parsed";
    Err(Failure::naming(FailureKind::Syntax, why, files.into_iter().collect()))
}

/// What the comparisons of all suites have found.
#[derive(Default)]
struct Findings {
    red: Red,
    /// Tests that passed at the base and no longer run, although their source is unchanged.
    lost: Vec<String>,
    /// Tests and units that fail, and already failed at the base.
    failed_before: Vec<String>,
    /// Units that the test commit broke, and in which no test can be found.
    empty: Vec<String>,
    /// The fault of a suite that did not work at the base either.
    old_fault: Option<Failure>,
}

/// One suite at the base, and at the test commit (`now`).
struct Comparison<'a> {
    suite: &'a Suite,
    diff: Diff<'a>,
    base: &'a Report,
    now: &'a Report,
}

impl Comparison<'_> {
    fn changed(&self) -> impl Iterator<Item = &RepoPath> {
        self.diff.changes.iter().map(|change| &change.path)
    }

    fn add_to(&self, found: &mut Findings) {
        let units = self.units();
        // A file that is no unit, such as a helper or a fixture, may define the tests of any unit.
        let is_shared = |path: &RepoPath| {
            !units.contains_key(path.as_str()) && self.suite.unit_of(path).is_none()
        };
        let shared_changed = self.changed().any(is_shared);
        let shared_edited =
            self.diff.changes.iter().any(|it| it.old.is_some() && is_shared(&it.path));
        let mut broken_units = Vec::new();
        for (unit, cases) in &units {
            let own_changed = self.changed().any(|path| {
                path.as_str() == unit
                    || self.suite.unit_of(path).is_some_and(|it| it.as_str() == unit)
            });
            let state = UnitState {
                own_changed,
                may_be_affected: own_changed || shared_changed,
                shared_edited,
                is_broken: self.now.is_broken(unit),
                is_failing: cases.keys().any(|id| self.now.outcome(id) == Some(Outcome::Failed)),
            };
            let defined = if state.may_be_affected || state.is_broken {
                self.parse(unit).unwrap_or_else(|| definitions::guess(self.diff, self.now, cases))
            } else {
                Definitions::default()
            };
            for id in cases.keys() {
                self.classify(id, unit, &defined, &state, found);
            }
            if state.is_broken {
                broken_units.push((unit, defined));
            }
        }
        for broken in &self.now.broken {
            let inside = broken_units.iter().filter(|(unit, _)| holds(broken, unit));
            let inside: Vec<_> = inside.map(|(_, defined)| defined).collect();
            self.add_awaited(broken, &inside, found);
        }
    }

    /// Every unit that ran, was changed or is broken, with its tests at either commit.
    fn units(&self) -> BTreeMap<String, BTreeMap<&TestId, &Case>> {
        let mut units: BTreeMap<String, BTreeMap<&TestId, &Case>> = BTreeMap::new();
        for (id, case) in self.base.cases.iter().chain(self.now.cases.iter()) {
            if !case.example {
                units.entry(case.unit.clone()).or_default().insert(id, case);
            }
        }
        let written = self.changed().filter_map(|path| self.suite.unit_of(path));
        for unit in written.map(|it| it.to_string()).chain(self.now.broken.iter().cloned()) {
            units.entry(unit).or_default();
        }
        units
    }

    /// The tests in the source of `unit`, or `None` if the lead cannot parse that source.
    fn parse(&self, unit: &str) -> Option<Definitions> {
        let by_id = |files| -> Option<_> {
            let tests = self.suite.defined(unit, files)?.into_iter();
            Some(tests.map(|test| (self.now.id(unit, &test.name), test)).collect())
        };
        Some(Definitions { old: by_id(self.diff.before)?, new: by_id(self.diff.after)? })
    }

    /// Adds one test to the list that it belongs in, by its outcomes at the two commits.
    fn classify(
        &self,
        id: &TestId,
        unit: &str,
        defined: &Definitions,
        state: &UnitState,
        found: &mut Findings,
    ) {
        use Outcome::{Failed, Passed, Skipped};
        let old = definition(&defined.old, id);
        let new = definition(&defined.new, id);
        let is_edited = old.map(|(_, source)| source) != new.map(|(_, source)| source);
        // A case of a table, or a test that no parser sees, may come from any changed file.
        let is_generated = old.is_none_or(|(name_in_source, _)| name_in_source != id);
        let generator_changed = is_generated && state.may_be_affected;
        let before = self.base.outcome(id);
        let was_unloaded = before.is_none() && self.base.is_broken(unit);
        let is_new = before.is_none() && (!was_unloaded || is_edited);
        let red = &mut found.red;
        match (before, self.now.outcome(id)) {
            (Some(Failed), Some(Failed)) => found.failed_before.push(id.to_string()),
            (None, Some(Failed)) if !is_new => found.failed_before.push(id.to_string()),
            // An old test fails, and no edit of its own source can be seen.
            (Some(Passed), Some(Failed)) if !is_edited || old.is_none() => {
                if self.base.cases.get(id).is_some_and(|case| case.flaky) {
                    red.flaky.push(id.clone());
                } else {
                    red.failing.push(id.clone());
                    if !state.shared_edited {
                        red.unchanged.push(id.clone());
                    }
                }
            }
            (_, Some(Failed)) => red.failing.push(id.clone()),
            (_, Some(Passed)) => {
                if is_new || is_edited || before == Some(Skipped) {
                    red.characterized.push(id.clone());
                }
            }
            (None, _) => red.skipped.push(id.clone()),
            // The test was deleted from its source.
            (Some(_), None) if old.is_some() && new.is_none() => red.removed.push(id.clone()),
            // The test could not run, so only the code commit will show whether it is still there.
            (Some(_), None) if state.is_broken || state.is_failing => {
                let may_be_switched_off =
                    is_edited && new.is_some_and(|(_, it)| it.expect != Expect::Passes);
                if may_be_switched_off || generator_changed {
                    red.maybe_removed.push(id.clone());
                }
            }
            // A test that passed is skipped or gone. The change must show that this was meant.
            (Some(Passed), now) => {
                if state.own_changed || is_edited || (generator_changed && now.is_none()) {
                    red.removed.push(id.clone());
                } else {
                    found.lost.push(id.to_string());
                }
            }
            (Some(_), None) => red.removed.push(id.clone()),
            (Some(_), Some(Skipped)) => {}
        }
    }

    /// Finds the red tests among `units`, which lie in `broken` and so gave no results.
    ///
    /// They are read from the test commit's source. Taking them from the results of the code commit
    /// would let the implementer choose them.
    fn add_awaited(&self, broken: &str, units: &[&Definitions], found: &mut Findings) {
        let was_broken = self.base.is_broken(broken);
        let has_result =
            |id: &TestId| !id.is_open() && self.now.cases.covered_by(id).next().is_some();
        let failed_at_base = |id: &TestId| {
            !id.is_open()
                && self.base.cases.covered_by(id).any(|(_, case)| case.outcome == Outcome::Failed)
        };
        let pending = || {
            let all = units.iter().flat_map(|unit| unit.new.iter().map(move |test| (*unit, test)));
            all.filter(|(_, (id, _))| !has_result(id) && !failed_at_base(id))
        };
        let is_written = |unit: &Definitions, id: &TestId| {
            if was_broken { !unit.old.contains_key(id) } else { unit.is_changed(id) }
        };
        let mut tests: Vec<_> = pending().filter(|(unit, (id, _))| is_written(unit, id)).collect();
        let fails_inside =
            |case: &Case| case.outcome == Outcome::Failed && holds(broken, &case.unit);
        let has_failure = self.now.cases.values().any(fails_inside);
        if tests.is_empty() && !was_broken && !has_failure {
            // Only an import or a helper changed, and every test waits for it.
            tests = pending().collect();
        }
        if tests.is_empty() && !has_failure {
            let list = if was_broken { &mut found.failed_before } else { &mut found.empty };
            list.push(qualified(&self.now.suite, broken));
        }
        for (_, (id, test)) in tests {
            found.red.awaited.push(Awaited { test: id.clone(), expect: test.expect });
        }
    }
}

/// What the test commit did to one unit.
struct UnitState {
    /// It changed one of the unit's own files.
    own_changed: bool,
    /// It changed one of the unit's own files, or a file that belongs to no unit.
    may_be_affected: bool,
    /// It edited or deleted an existing file that belongs to no unit.
    shared_edited: bool,
    is_broken: bool,
    /// One of the unit's tests fails, and may have ended before it started its subtests.
    is_failing: bool,
}

/// The definition of `test`, or of the test that it is a case of. A name that is known in full
/// comes before one that is known only in part.
fn definition<'a>(
    defined: &'a BTreeMap<TestId, DefinedTest>,
    test: &TestId,
) -> Option<(&'a TestId, &'a DefinedTest)> {
    let named = defined.range(..=test).rev().find(|(id, _)| !id.is_open() && id.covers(test));
    named.or_else(|| defined.iter().find(|(id, _)| id.is_open() && id.covers(test)))
}
