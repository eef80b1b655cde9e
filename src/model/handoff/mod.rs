//! A handoff: the file with which preparation hands an item over to the lead.

mod acknowledgment;
mod package;
pub mod revision;

use std::fmt;

pub use acknowledgment::{Acknowledgment, Gap};
pub use package::Package;
use serde::{Deserialize, Serialize};

use super::config::Appetite;
use super::id::{ItemId, RequirementId, TaskId};
use super::path::RepoPath;
use super::plan::TaskKeys;
use super::string_enum::string_enum;

string_enum! {
    /// The 13 required fields of a handoff.
    Field {
        ItemId = "item_id",
        Workspace = "workspace_path",
        Shape = "shape_source",
        Spec = "spec_source",
        Research = "research_sources",
        ApiDesign = "api_design_sources",
        TestSpec = "test_spec_source",
        Plan = "plan_source",
        MustHave = "must_have_scope",
        NiceToHave = "nice_to_have_scope",
        Decisions = "unresolved_decisions",
        Risks = "accepted_risks",
        Traceability = "evidence_traceability",
    }
}

/// A handoff as it was read, with whatever gaps it has. Each entry keeps its line in `file`, so
/// that a message can point there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handoff {
    /// The handoff's own path, as it is shown in messages.
    pub file: String,
    pub item_id: ItemId,
    /// The folder of the repository that the item's project lies in.
    pub workspace: RepoPath,
    /// The documents that its fields name.
    pub sources: Vec<Source>,
    /// The must-haves and the nice-to-haves.
    pub requirements: Vec<Requirement>,
    pub decisions: Vec<OpenDecision>,
    /// The risks that preparation has accepted.
    pub risks: Vec<String>,
    /// Principles that every brief repeats.
    pub convictions: Vec<String>,
    pub appetite: Appetite,
    /// The handoff's changes to single tasks of the plan, from its key `tasks`.
    pub overrides: Vec<TaskOverride>,
    /// The names of the tasks to run. If there are none, every open task runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub select: Vec<Selected>,
    /// The sections of a Markdown plan that hold its tasks. If there are none, the lead finds them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plan_sections: Vec<String>,
    /// Tasks with different files need not keep to the order in which the plan lists them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub side_by_side: bool,
    /// Requirements that no task is linked to. The validator goes through them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checklist: Vec<ChecklistEntry>,
    /// The address of the issue that the item's pull request closes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub issue: Option<String>,
    /// The values that still say `TODO`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marked: Vec<MarkedGap>,
    /// The required fields that the file has.
    pub fields: Vec<FieldUse>,
}

impl Handoff {
    pub fn plan_source(&self) -> Option<&Source> {
        self.sources.iter().find(|source| source.field == Field::Plan)
    }

    /// The line of `field`, or 1 if the file lacks it.
    pub fn line_of(&self, field: Field) -> usize {
        self.fields.iter().find(|used| used.field == field).map_or(1, |used| used.line)
    }

    /// The handoff's own file, if it is in the repository, and every document that it names.
    pub fn documents(&self) -> Vec<RepoPath> {
        let named = self.sources.iter().map(|source| source.path.clone());
        let mut paths: Vec<_> = named.chain(self.file.parse().ok()).collect();
        paths.sort();
        paths.dedup();
        paths
    }
}

/// Where a required field stands in the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldUse {
    pub field: Field,
    pub line: usize,
    /// The key is there, and has no value.
    pub blank: bool,
}

/// One name under the handoff's `select`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selected {
    pub name: String,
    pub line: usize,
}

/// One entry of the checklist that the validator goes through.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChecklistEntry {
    pub id: RequirementId,
    pub text: String,
}

/// A value that is still `TODO`, under the field `key`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkedGap {
    pub key: String,
    pub line: usize,
}

/// A document that a field names, or one heading in such a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub field: Field,
    /// Under `evidence_traceability`, the requirement that this is the source of.
    pub requirement: Option<RequirementId>,
    pub path: RepoPath,
    pub heading: Option<String>,
    pub line: usize,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.heading {
            Some(heading) => write!(f, "{}#{heading}", self.path),
            None => self.path.fmt(f),
        }
    }
}

string_enum! {
    /// Whether an item can be complete without a requirement.
    Scope {
        MustHave = "must-have",
        NiceToHave = "nice-to-have",
    }
}

string_enum! {
    /// How well a requirement is proved, from the weakest to the strongest.
    Grade {
        /// Its tasks were ticked in the plan at the base. The lead proved nothing.
        Claimed = "claimed",
        /// The work landed without a test of its own, and broke no existing test.
        NoNewTest = "no-new-test",
        /// A person vouches for the work.
        Attested = "attested",
        /// The work has new tests, which passed at once.
        Characterized = "characterized",
        /// The work has tests that failed before it, and pass with it.
        RedToGreen = "red-to-green",
    }
}

/// Something that the item must or should deliver.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub id: RequirementId,
    pub text: String,
    pub scope: Scope,
    /// The lowest grade at which it counts as covered, if the handoff sets one.
    pub grade: Option<Grade>,
    /// No source states it. It was made from the title of the task that covers it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub derived: bool,
    pub line: usize,
}

/// One of the handoff's `unresolved_decisions`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenDecision {
    pub id: String,
    pub text: String,
    /// Work cannot start until it is decided.
    pub blocking: bool,
    pub status: Option<String>,
    pub line: usize,
}

/// The keys of one task that the handoff sets, in place of those in the plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskOverride {
    pub task: TaskId,
    pub keys: TaskKeys,
    pub line: usize,
}
