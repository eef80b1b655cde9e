//! What a proof's two commits showed about its tests.

use serde::{Deserialize, Serialize};

use super::test_id::TestId;
use crate::model::string_enum::string_enum;

string_enum! {
    /// What can be expected of a test on the code commit, to judge by its source. The strictest
    /// comes first.
    Expect {
        Passes = "passes",
        /// It has a mark or a condition by which the runner may leave it out.
        PassesIfRun = "passes-if-run",
        /// It may skip itself.
        DoesNotFail = "does-not-fail",
    }
}

/// A test that gave no result on the test commit, for instance because it does not compile yet. It
/// is known only from its source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Awaited {
    pub test: TestId,
    pub expect: Expect,
}

/// What the test commit did to the suite. The default is for a proof without a test commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Red {
    /// The tests that ran and failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failing: Vec<TestId>,
    /// The old tests among `failing` for whose failure the commit shows no cause. They may have
    /// failed by chance, so they are credited only to a proof that has no other red test.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unchanged: Vec<TestId>,
    /// The tests that could not run yet. They count as red too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub awaited: Vec<Awaited>,
    /// The tests that the commit added or changed, and that passed at once.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub characterized: Vec<TestId>,
    /// The tests that the commit deleted or switched off.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<TestId>,
    /// Generated tests that gave no result, where the commit changed what generates them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub maybe_removed: Vec<TestId>,
    /// The tests that the commit added, and that are skipped.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped: Vec<TestId>,
    /// The tests that failed and then passed on the same tree, and so are not red.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flaky: Vec<TestId>,
}

impl Red {
    /// The red tests, in words for people.
    pub fn names(&self) -> Vec<String> {
        let awaited = self.awaited.iter().map(|awaited| &awaited.test);
        let name = |test: &TestId| {
            let name = test.to_string();
            if test.is_unnamed() { name.replace('*', "the new tests") } else { name }
        };
        self.failing.iter().chain(awaited).map(name).collect()
    }

    /// Whether at least one test is red.
    pub fn is_red(&self) -> bool {
        !self.failing.is_empty() || !self.awaited.is_empty()
    }
}

/// What a proof's tests showed on a tree that passed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Proven {
    /// The tests that were red on the test commit, and pass now.
    pub red_to_green: Vec<TestId>,
    /// The tests that the test commit or a bootstrap added or changed, and that passed at once.
    pub characterized: Vec<TestId>,
    /// The tests that the proof deleted or switched off.
    pub removed: Vec<TestId>,
    /// The tests that both failed and passed on one tree. They prove nothing, so they are in
    /// neither of the first two lists.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub flaky: Vec<TestId>,
}

impl Proven {
    /// Tests that passed before the code claim nothing about it, so they cannot be hollow.
    pub fn claims_red_to_green(&self) -> bool {
        !self.red_to_green.is_empty()
    }

    /// The tests that the proof has brought.
    pub fn own_tests(&self) -> impl Iterator<Item = &TestId> {
        self.red_to_green.iter().chain(&self.characterized)
    }
}
