//! What a member writes to its result file. It is only the member's word, and never evidence.
//!
//! The comments on these types are also the descriptions in `schemas/result.schema.json`.

use serde::{Deserialize, Serialize};

use super::defect::{Class, DefectType, Severity};
use super::id::TaskId;
use super::plan::TaskKeys;
use super::string_enum::string_enum;

string_enum! {
    /// How the member says that it went. From the validator, this is the review's verdict.
    AnswerStatus {
        Pass = "PASS",
        Partial = "PARTIAL",
        Fail = "FAIL",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub status: AnswerStatus,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// The tokens that the attempt used. The count of the agent's own program takes precedence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    /// What the attempt cost. The figure of the agent's own program takes precedence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub learnings: Option<Learnings>,
    /// Problems that the member found.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub defects: Vec<Finding>,
    /// Work that is needed, and that the plan lacks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub discovered: Vec<TaskKeys>,
    /// Questions about the task that are still open.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unknowns: Vec<String>,
    /// From the implementer: why a test is wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dispute: Option<String>,
    /// From the test author: why no test can show that the task is done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub untestable: Option<String>,
    /// Why there is nothing to do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub already_done: Option<String>,
    /// The ids of earlier tasks that the brief lists as missing, and without which this one cannot
    /// be done. The task then waits for them, and the attempt does not count.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<TaskId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<Stage>,
    /// From the validator: a verdict on each requirement and success criterion.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub verdicts: Vec<Judgment>,
}

string_enum! {
    /// Where a member says that its work stands.
    Stage {
        Queued = "queued",
        Tracing = "tracing",
        Diagnosing = "diagnosing",
        Fixing = "fixing",
        Verifying = "verifying",
        Documenting = "documenting",
        Complete = "complete",
        Parked = "parked",
    }
}

/// What the member found out that later members should know.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Learnings {
    pub conventions: Vec<String>,
    pub decisions: Vec<String>,
    pub file_patterns: Vec<String>,
    pub dependencies: Vec<String>,
    pub issues: Vec<String>,
}

/// The validator's verdict on one requirement or success criterion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Judgment {
    pub id: String,
    pub status: AnswerStatus,
    pub summary: Option<String>,
    #[serde(default)]
    pub evidence: Vec<String>,
}

/// A defect as a member or a person reports it. The lead fills in what is left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Finding {
    pub class: Class,
    pub summary: String,
    pub severity: Option<Severity>,
    #[serde(rename = "type")]
    pub kind: Option<DefectType>,
    /// What would mend it.
    pub action: Option<String>,
    /// The task that caused it, if that is not the member's own.
    pub task: Option<TaskId>,
    #[serde(default)]
    pub evidence: Vec<String>,
    #[serde(default)]
    pub tags: Vec<String>,
}

impl Finding {
    pub fn new(class: Class, summary: impl Into<String>) -> Self {
        Self {
            class,
            summary: summary.into(),
            severity: None,
            kind: None,
            action: None,
            task: None,
            evidence: Vec::new(),
            tags: Vec::new(),
        }
    }
}
