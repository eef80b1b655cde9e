//! The challenge: a proof's test author sees the code, and adds tests that the implementer has not seen.

use serde::{Deserialize, Serialize};

use super::chain::Chain;
use super::outcome::{GreenProof, RedProof, Setback};
use crate::model::breaks::Breaks;

/// How far a proof's one challenge has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Challenge {
    #[default]
    NotHeld,
    /// It is the test author's turn, or the tests that it has added have yet to be proved red.
    Open(Box<OpenChallenge>),
    /// The test author has added no test.
    Unanswered,
    /// The test author's further tests are part of the test commit.
    Answered,
}

/// The proof as it was when it was challenged. It goes on from here if no test is added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenChallenge {
    pub chain: Chain,
    pub red: Option<Box<RedProof>>,
    pub green: Option<Box<GreenProof>>,
    pub breaks: Box<Breaks>,
    /// How many tries at it have failed. They are not attempts of the test author's.
    pub failures: u32,
}

/// One thing that happens in a challenge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ChallengeStep {
    Opened,
    /// The test author has added tests. In `chain` they are part of the test commit, and the same
    /// code lies on top.
    TestsAdded {
        chain: Chain,
    },
    /// The test author's work was refused, and it gets another try.
    Refused {
        setback: Setback,
    },
    /// The challenge is over, and has changed nothing.
    Closed,
}
