//! Finds the tests that a branch has brought, where no test commit sets them apart.

use std::collections::HashMap;

use crate::model::files::Diff;
use crate::model::results::{Outcome, Results, TestId};
use crate::model::scope::Scope;
use crate::suites::Suites;

/// The passing tests that `diff` adds or edits, and a scope that holds them. If it has none, they
/// are all the tests that pass.
pub fn of(suites: &Suites, diff: Diff, before: &Results, after: &Results) -> (Scope, Vec<TestId>) {
    let scope = suites.concerned_by_tests_of(diff);
    let mut own = Vec::new();
    for suite in suites.iter() {
        let Some(report) = after.report(&suite.name) else { continue };
        let mut edited_by_unit: HashMap<&str, Vec<TestId>> = HashMap::new();
        for (id, case) in report.cases.iter() {
            if case.outcome != Outcome::Passed
                || case.flaky
                || !scope.holds(&suite.name, &case.unit)
            {
                continue;
            }
            let edited = edited_by_unit.entry(&case.unit).or_insert_with(|| {
                let old = suite.defined(&case.unit, diff.before).unwrap_or_default();
                let new = suite.defined(&case.unit, diff.after).unwrap_or_default();
                new.iter()
                    .filter(|test| !old.contains(test))
                    .map(|test| report.id(&case.unit, &test.name))
                    .collect()
            });
            if before.outcome(id) != Some(Outcome::Passed)
                || edited.iter().any(|test| test.covers(id))
            {
                own.push(id.clone());
            }
        }
    }
    if own.is_empty() {
        let passing = after.with(Outcome::Passed).filter(|id| !after.is_flaky(id));
        return (Scope::Whole, passing.cloned().collect());
    }
    (scope, own)
}
