//! What judging a proof's work can come to: red, green, a person's attestation or a setback.

use serde::{Deserialize, Serialize};

use crate::model::evidence::Evidence;
use crate::model::failure::Failure;
use crate::model::id::Oid;
use crate::model::path::RepoPath;
use crate::model::results::MovedTest;
use crate::model::results::{Proven, Red};

/// The record that a proof's tests were run before its code existed. It is made once, on the tip
/// where the tests were written, and is not repeated when the queue replays them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RedProof {
    /// The commit under the test commit.
    pub base: Oid,
    /// Which tests were red, and what else the test commit did to the suite.
    pub set: Red,
    /// The suite's result on the test commit.
    pub evidence: Evidence,
}

/// The record that a proof's code passed on the tip where it was written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GreenProof {
    pub proven: Proven,
    /// The suite's result on the code commit.
    pub evidence: Evidence,
    #[serde(default, skip_serializing_if = "SideEffects::is_empty")]
    pub side_effects: SideEffects,
    /// The code has something to break, and so the proof lands only after its breaks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_breaks: bool,
}

/// What a code commit does to the tests without crossing the implementer's boundary.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SideEffects {
    /// The files in which it changes how the tests are run, without a grant. The proof must hold both
    /// with the old settings and with the new.
    pub settings: Vec<RepoPath>,
    /// The tests that it moves together with their code, and that have other names since.
    pub moved_tests: Vec<MovedTest>,
}

impl SideEffects {
    pub fn is_empty(&self) -> bool {
        self.settings.is_empty() && self.moved_tests.is_empty()
    }
}

/// A person's word that a manual task is done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attestation {
    pub by: String,
    pub note: Option<String>,
    /// The item's tip at the time.
    pub commit: Oid,
}

/// Why work went back to a role. The role's next brief explains it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Setback {
    pub failure: Failure,
    /// The work that was refused, if there was any.
    pub commit: Option<Oid>,
    /// The tree on which the suite showed the failure. It names that run's output in the local logs.
    pub tree: Option<Oid>,
}
