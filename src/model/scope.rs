//! Which tests a run of the suites includes, and how many runs of each sort there were.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::results::{Report, Results, WHOLE_SUITE, holds};

/// The units that a run of the suites includes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    #[default]
    Whole,
    /// For each suite's name, its units or folders of units. A suite that is not named does not
    /// run.
    Selected(BTreeMap<String, BTreeSet<String>>),
}

impl Scope {
    pub fn nothing() -> Self {
        Self::Selected(BTreeMap::new())
    }

    pub fn is_whole(&self) -> bool {
        *self == Self::Whole
    }

    pub fn is_nothing(&self) -> bool {
        *self == Self::nothing()
    }

    /// Whether any part of `suite` runs.
    pub fn runs(&self, suite: &str) -> bool {
        match self {
            Self::Whole => true,
            Self::Selected(suites) => suites.contains_key(suite),
        }
    }

    /// The selected units of `suite`. `None` if all of it runs, and also if none of it does.
    pub fn part_of(&self, suite: &str) -> Option<&BTreeSet<String>> {
        let Self::Selected(suites) = self else { return None };
        suites.get(suite).filter(|units| !units.contains(WHOLE_SUITE))
    }

    /// Whether `unit` of `suite` runs.
    pub fn holds(&self, suite: &str, unit: &str) -> bool {
        let is_among = |units: &BTreeSet<String>| units.iter().any(|it| holds(it, unit));
        self.runs(suite) && self.part_of(suite).is_none_or(is_among)
    }

    /// Each selected unit, as a pair of suite and unit. A whole scope lists none.
    pub fn units(&self) -> impl Iterator<Item = (&str, &str)> {
        let selected = match self {
            Self::Whole => None,
            Self::Selected(suites) => Some(suites),
        };
        let suites = selected.into_iter().flatten();
        suites.flat_map(|(suite, units)| units.iter().map(|unit| (suite.as_str(), unit.as_str())))
    }
}

impl Results {
    /// What a run of `scope` alone would have reported. Some runners load every unit even then, so
    /// the units that did not load are kept.
    pub fn within(&self, scope: &Scope) -> Self {
        let mut results = self.clone();
        results.reports.retain(|report| scope.runs(&report.suite));
        for Report { suite, cases, .. } in &mut results.reports {
            cases.retain(|case| scope.holds(suite, &case.unit));
        }
        results
    }
}

/// The tests that a run is asked for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    pub scope: Scope,
    /// If this is not empty, a runner may leave out the tests that have other names.
    pub names: BTreeSet<String>,
    /// The run is of broken code. Only its tests' outcomes count, and not the command's exit code,
    /// which may be that of a threshold for coverage.
    #[serde(default)]
    pub is_trial: bool,
    /// A runner may stop at the first of these tests that fails.
    #[serde(default)]
    pub stops_at_failure: bool,
}

impl From<Scope> for Selection {
    fn from(scope: Scope) -> Self {
        Self { scope, ..Self::default() }
    }
}

/// How many times the suites ran, whatever the outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Runs {
    /// The whole runs with which `run` measured the tip before it started any work.
    pub baseline: u32,
    /// The other runs of every test.
    pub whole: u32,
    /// The runs of only some tests.
    pub selected: u32,
    /// The runs that the breaks took.
    #[serde(skip_serializing_if = "is_zero")]
    pub of_breaks: u32,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

impl std::ops::AddAssign for Runs {
    fn add_assign(&mut self, more: Self) {
        self.baseline = self.baseline.saturating_add(more.baseline);
        self.whole = self.whole.saturating_add(more.whole);
        self.selected = self.selected.saturating_add(more.selected);
        self.of_breaks = self.of_breaks.saturating_add(more.of_breaks);
    }
}
