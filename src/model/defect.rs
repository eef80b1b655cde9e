//! Something wrong, with whoever must act on it.

use serde::{Deserialize, Serialize};

use super::failure::FailureKind;
use super::id::TaskId;
use super::words::words;

words! {
    /// Whose problem it is.
    Class {
        Prep = "prep",
        Execution = "execution",
        Decision = "decision",
    }
}

words! {
    Severity {
        Low = "low",
        Medium = "medium",
        High = "high",
        Critical = "critical",
    }
}

words! {
    DefectStatus {
        Open = "open",
        InProgress = "in-progress",
        Blocked = "blocked",
        Resolved = "resolved",
        Deferred = "deferred",
    }
}

words! {
    #[derive(Default)]
    DefectType {
        #[default]
        Bug = "bug",
        Blocker = "blocker",
        TechDebt = "tech-debt",
        Risk = "risk",
        Dependency = "dependency",
    }
}

words! {
    /// What raised a defect, which decides what closes it.
    Origin {
        /// A gap in a handoff. The next round closes it.
        Intake = "intake",
        /// A member left its role. The task's landing closes it.
        Breach = "breach",
        /// A task or the review is out of attempts or requeues. A retry or a new round closes it.
        Exhausted = "exhausted",
        /// The implementer thinks that a test is wrong. The task's landing closes it.
        Dispute = "dispute",
        /// A member changed files outside its territory.
        Territory = "territory",
        /// A person has parked a task. A retry closes it.
        Parked = "parked",
        Member = "member",
        Validator = "validator",
        Lead = "lead",
        Person = "person",
    }
}

words! {
    /// What a defect asks a person to approve.
    Proposal {
        Untestable = "untestable",
        AlreadyDone = "already-done",
        Unplanned = "unplanned",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Defect {
    pub id: String,
    pub class: Class,
    pub owner: String,
    pub action: String,
    pub summary: String,
    pub severity: Severity,
    pub status: DefectStatus,
    #[serde(rename = "type")]
    pub kind: DefectType,
    pub origin: Origin,
    pub task: Option<TaskId>,
    pub failure: Option<FailureKind>,
    pub evidence: Vec<String>,
    pub tags: Vec<String>,
    /// Who last changed its status, and why.
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
    /// Its id in an outside tracker.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tracker: Option<String>,
}

impl Defect {
    pub fn is_unresolved(&self) -> bool {
        self.status != DefectStatus::Resolved
    }

    /// Neither resolved nor put off.
    pub fn is_live(&self) -> bool {
        !matches!(self.status, DefectStatus::Resolved | DefectStatus::Deferred)
    }
}
