//! What another orchestrator writes of its own decisions. It is that orchestrator's word.

use serde::Deserialize;

use super::defect::Class;
use super::failure::FailureKind;
use super::id::TaskId;
use super::role::Role;
use super::time::Span;
use super::words::words;

#[derive(Clone, Debug, PartialEq)]
pub enum Decided {
    Intake(Admission),
    Attempt(Tried),
    Route(Routed),
    /// It stopped, since too much was spent or had failed.
    Breaker,
    Complete,
    /// It gave the item up.
    Stop,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Admission {
    pub accepted: bool,
}

words! {
    Outcome {
        Pass = "pass",
        Fail = "fail",
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Tried {
    /// The review of the whole item has none.
    pub task: Option<TaskId>,
    pub role: Role,
    pub result: Outcome,
    pub failure: Option<FailureKind>,
    /// The id of the commit that it made, or the start of it.
    pub commit: Option<String>,
    pub took: Option<Span>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

/// A problem that it passed on.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Routed {
    pub class: Class,
    pub to: String,
    pub task: Option<TaskId>,
}
