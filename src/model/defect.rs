//! A defect: something that is wrong, and who must act on it.

use serde::{Deserialize, Serialize};

use super::failure::FailureKind;
use super::id::TaskId;
use super::string_enum::string_enum;

string_enum! {
    /// Whose problem it is: that of whoever prepared the handoff, that of whoever does the work, or
    /// a question for a person to decide.
    Class {
        Prep = "prep",
        Execution = "execution",
        Decision = "decision",
    }
}

string_enum! {
    /// How serious a defect is. A critical one stops the whole item.
    Severity {
        Low = "low",
        Medium = "medium",
        High = "high",
        Critical = "critical",
    }
}

string_enum! {
    DefectStatus {
        Open = "open",
        InProgress = "in-progress",
        Blocked = "blocked",
        Resolved = "resolved",
        /// A person has put it off. It stays in the report, and blocks nothing.
        Deferred = "deferred",
    }
}

string_enum! {
    /// What sort of problem it is.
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

string_enum! {
    /// What raised a defect, which decides what closes it.
    Origin {
        /// A gap in a handoff. The next round closes it.
        Intake = "intake",
        /// A member changed what its role may not. The task's landing closes it.
        Breach = "breach",
        /// A task or the review is out of attempts or requeues. A retry or a new round closes it.
        Exhausted = "exhausted",
        /// The implementer thinks that a test is wrong. The task's landing closes it.
        Dispute = "dispute",
        /// A proof's tests check nothing of its code. A retry closes it.
        Hollow = "hollow",
        /// A member changed files outside its territory.
        Territory = "territory",
        /// A person has parked a task. A retry closes it.
        Parked = "parked",
        /// A test author or an implementer reported it.
        Member = "member",
        /// The review found it.
        Validator = "validator",
        /// The lead itself noticed something, such as a branch that someone else had moved.
        Lead = "lead",
        /// A person added it with `defect add`.
        Person = "person",
        /// A reviewer or a failing job asked for it on the pull request.
        Forge = "forge",
    }
}

string_enum! {
    /// What a defect asks a person to approve.
    Proposal {
        /// That a task is done without a new test, because none could show it.
        Untestable = "untestable",
        /// That a task needs no work.
        AlreadyDone = "already-done",
        /// That a task which the plan lacks is done too.
        Unplanned = "unplanned",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Defect {
    pub id: String,
    pub class: Class,
    /// Who must act on it.
    pub owner: String,
    /// What the owner should do.
    pub action: String,
    pub summary: String,
    pub severity: Severity,
    pub status: DefectStatus,
    #[serde(rename = "type")]
    pub kind: DefectType,
    pub origin: Origin,
    /// The task that it is about. `None` if it is about the whole item.
    pub task: Option<TaskId>,
    /// The kind of failure that led to it, if one did.
    pub failure: Option<FailureKind>,
    /// The paths, tests or other facts that show it.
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
    /// Whether it is not mended. That includes a defect that is deferred.
    pub fn is_unresolved(&self) -> bool {
        self.status != DefectStatus::Resolved
    }

    /// Whether someone still has to act on it: it is neither resolved nor deferred.
    pub fn is_live(&self) -> bool {
        !matches!(self.status, DefectStatus::Resolved | DefectStatus::Deferred)
    }
}
