//! The package that preparation hands over, and the lead's answer to it.

pub mod revision;

use std::fmt;

use serde::{Deserialize, Serialize};

use super::config::{Appetite, Config};
use super::defect::Class;
use super::files::Files;
use super::id::{ItemId, Oid, RequirementId, TaskId, digest};
use super::path::RepoPath;
use super::plan::{Plan, TaskKeys, Warning};
use super::time::{Moment, Span};
use super::words::words;
use revision::Revision;

words! {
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

/// A handoff as it was read, gaps and all. Each entry keeps its line in `file`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handoff {
    pub file: String,
    pub item_id: ItemId,
    pub workspace: RepoPath,
    pub sources: Vec<Source>,
    pub requirements: Vec<Requirement>,
    pub decisions: Vec<OpenDecision>,
    pub risks: Vec<String>,
    pub convictions: Vec<String>,
    pub appetite: Appetite,
    pub overrides: Vec<Override>,
    /// Names of the tasks to run. If there are none, every open task runs.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub select: Vec<Selected>,
    /// Requirements that no task links, for the validator to go through.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub checklist: Vec<Check>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marked: Vec<MarkedGap>,
    /// The fields that are there, with their lines.
    pub fields: Vec<FieldUse>,
}

impl Handoff {
    pub fn plan_source(&self) -> Option<&Source> {
        self.sources.iter().find(|source| source.field == Field::Plan)
    }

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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldUse {
    pub field: Field,
    pub line: usize,
    pub blank: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Selected {
    pub name: String,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub id: RequirementId,
    pub text: String,
}

/// A value that is still `TODO`, under the field `key`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MarkedGap {
    pub key: String,
    pub line: usize,
}

/// A document that a field names, or one heading in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub field: Field,
    /// For traceability, the requirement that this is the evidence of.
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

words! {
    Scope {
        MustHave = "must-have",
        NiceToHave = "nice-to-have",
    }
}

words! {
    /// How well a requirement is proved, from the weakest to the strongest.
    Grade {
        /// Its tasks were ticked in the plan at the base. The lead proved nothing.
        Claimed = "claimed",
        NoNewTest = "no-new-test",
        Attested = "attested",
        Characterized = "characterized",
        RedToGreen = "red-to-green",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Requirement {
    pub id: RequirementId,
    pub text: String,
    pub scope: Scope,
    /// The least grade at which it counts as covered.
    pub grade: Option<Grade>,
    /// No source states it: it is the title of a task, which covers it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub derived: bool,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenDecision {
    pub id: String,
    pub text: String,
    pub blocking: bool,
    pub status: Option<String>,
    pub line: usize,
}

/// Keys that the handoff lays over one task of the plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Override {
    pub task: TaskId,
    pub keys: TaskKeys,
    pub line: usize,
}

/// Everything that an item is run by, as it stood at the base.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Package {
    pub base: Oid,
    /// The target's commit under `base`, if that is the lead's own commit of drafted files.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fork: Option<Oid>,
    /// The branch that the item is meant for. There is none if `HEAD` was detached.
    pub target: Option<String>,
    /// Of the handoff, the plan and the other sources.
    pub scope_digest: String,
    /// Of the configuration.
    pub policy_digest: String,
    /// The handoff as written, so that it can be read again on another base.
    pub text: String,
    pub handoff: Handoff,
    /// With the handoff's overrides applied.
    pub plan: Plan,
    pub config: Config,
}

impl Package {
    /// Where the target stood.
    pub fn pinned(&self) -> &Oid {
        self.fork.as_ref().unwrap_or(&self.base)
    }

    /// Whether `files` hold the handoff as it was handed over.
    pub fn is_handoff_in(&self, files: &dyn Files) -> bool {
        let committed = self.handoff.file.parse().ok().and_then(|path| files.text(&path));
        committed.is_some_and(|text| text.replace("\r\n", "\n").trim() == self.text.trim())
    }

    /// Tells one round's content from another's. Where `HEAD` stood is no part of it.
    pub fn digest(&self, gaps: &[Gap]) -> String {
        let gaps = gaps.iter().map(|gap| &gap.summary);
        digest([&self.scope_digest, &self.policy_digest].into_iter().chain(gaps))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub file: String,
    pub line: usize,
    pub owner: Class,
    pub summary: String,
    /// What would mend it.
    pub action: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Acknowledgment {
    pub item_id: ItemId,
    pub round: usize,
    pub receipt_confirmed: bool,
    pub sufficiency_for_execution: bool,
    pub blocking_gaps: Vec<Gap>,
    pub owner_of_each_gap: Vec<Class>,
    pub first_execution_step: String,
    pub response_sla: Span,
    pub next_update_due: Moment,
    pub base: Oid,
    pub target: Option<String>,
    pub warnings: Vec<Warning>,
    /// The base lacks the handoff, or holds another version of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub handoff_uncommitted: bool,
    /// How this package differs from the one that was accepted before.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<String>,
    /// What those differences make of the item's tasks. Rounds of format 1 have none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revision: Option<Revision>,
}

impl Acknowledgment {
    /// The item's id for the task that this round's plan calls `planned`.
    pub fn id_of<'a>(&'a self, planned: &'a TaskId) -> &'a TaskId {
        self.revision.as_ref().map_or(planned, |revision| revision.id_of(planned))
    }

    /// Whether ownership passed to the lead.
    pub fn accepted(&self) -> bool {
        self.receipt_confirmed && self.sufficiency_for_execution
    }
}
