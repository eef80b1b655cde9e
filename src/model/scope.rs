//! How much of the suites one run takes in.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::results::{WHOLE_SUITE, holds};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    #[default]
    Whole,
    /// By suite, its units or folders of them. A suite that is not named does not run.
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

    pub fn runs(&self, suite: &str) -> bool {
        match self {
            Self::Whole => true,
            Self::Selected(suites) => suites.contains_key(suite),
        }
    }

    /// The units of a suite of which only some run.
    pub fn part_of(&self, suite: &str) -> Option<&BTreeSet<String>> {
        let Self::Selected(suites) = self else { return None };
        suites.get(suite).filter(|units| !units.contains(WHOLE_SUITE))
    }

    pub fn holds(&self, suite: &str, unit: &str) -> bool {
        let is_among = |units: &BTreeSet<String>| units.iter().any(|it| holds(it, unit));
        self.runs(suite) && self.part_of(suite).is_none_or(is_among)
    }

    /// Each selected unit, after its suite.
    pub fn units(&self) -> impl Iterator<Item = (&str, &str)> {
        let suites = if let Self::Selected(suites) = self { Some(suites) } else { None };
        let suites = suites.into_iter().flatten();
        suites.flat_map(|(suite, units)| units.iter().map(|unit| (suite.as_str(), unit.as_str())))
    }
}

/// The tests that a run is after.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    pub scope: Scope,
    /// If there are any, a runner may leave out the tests of the scope that have other names.
    pub names: BTreeSet<String>,
}

impl From<Scope> for Selection {
    fn from(scope: Scope) -> Self {
        Self { scope, names: BTreeSet::new() }
    }
}

/// How many times the suites ran, whatever came of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Runs {
    /// Whole runs by which `run` took the measure of the tip, before any work.
    pub baseline: u32,
    pub whole: u32,
    pub selected: u32,
}

impl std::ops::AddAssign for Runs {
    fn add_assign(&mut self, more: Self) {
        self.baseline = self.baseline.saturating_add(more.baseline);
        self.whole = self.whole.saturating_add(more.whole);
        self.selected = self.selected.saturating_add(more.selected);
    }
}
