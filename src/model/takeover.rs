//! Taking over from another orchestrator: the parity matrix, and the log of the takeover.
//!
//! The log is stored, so whatever a release has written to it must stay readable.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::id::{ItemId, Oid};
use super::time::{Moment, Span};
use super::words::words;

pub const MATRIX_PATH: &str = ".exec-lead/parity.yaml";

/// `[shadow]` in the configuration.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Caution {
    /// How many of the other orchestrator's items must agree with the lead before the cutover.
    pub agreeing_items: u32,
    /// How long the other is advisory, with no critical regression, before it can be retired.
    pub stable_period: Span,
}

impl Default for Caution {
    fn default() -> Self {
        Self { agreeing_items: 3, stable_period: Span::minutes(14 * 24 * 60) }
    }
}

/// What the other orchestrator does, and what becomes of each part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Matrix {
    pub responsibilities: Vec<Responsibility>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Responsibility {
    pub id: String,
    /// How the other orchestrator does it.
    pub today: Option<String>,
    /// What does it after the move.
    pub after: Option<String>,
    pub decision: Fate,
    #[serde(skip)]
    pub line: usize,
}

words! {
    Fate {
        MoveNow = "move-now",
        /// It stays with the other orchestrator after the cutover, and must go before that is advisory.
        MoveLater = "move-later",
        Retire = "retire",
        Undecided = "TODO",
    }
}

words! {
    Side {
        Lead = "lead",
        Other = "other",
    }
}

words! {
    #[derive(Default)]
    Stage {
        /// No takeover is under way, and new items are the lead's.
        #[default]
        None = "none",
        /// New items are the other's, and the lead only watches.
        Shadow = "shadow",
        /// New items are the lead's, and the other stands by.
        CutOver = "cut-over",
        /// As `shadow`, after a critical regression. It follows from the items, and is never stored.
        RolledBack = "rolled-back",
        /// The other gets no item, and its decisions are advice.
        Advisory = "advisory",
        /// Nothing goes back to the other.
        Retired = "retired",
    }
}

/// One immutable file of the log. Entries are folded by `seq`, then by `id`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub format: u32,
    pub id: String,
    /// One more than that of any entry that its writer had seen.
    pub seq: u64,
    pub at: Moment,
    pub by: String,
    pub step: Step,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Step {
    Staged(Staging),
    /// It counts only for an item that the log has not yet given to either side.
    Claimed {
        item: ItemId,
        other: String,
    },
    Passed {
        item: ItemId,
        to: Side,
        other: String,
        reason: String,
    },
    Observed(Box<Observation>),
    /// A person has read these divergences, and finds the lead's decisions right.
    Accepted {
        item: ItemId,
        divergences: Vec<Divergence>,
        reason: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Staging {
    pub stage: Stage,
    /// The other orchestrator's name.
    pub other: String,
    pub reason: Option<String>,
    /// The conditions that were not met.
    pub overridden: Vec<String>,
    /// For a cutover, the critical defects that there were. They roll nothing back.
    pub weighed: Vec<String>,
}

impl Step {
    pub fn item(&self) -> Option<&ItemId> {
        match self {
            Self::Staged(_) => None,
            Self::Observed(seen) => Some(&seen.item_id),
            Self::Claimed { item, .. }
            | Self::Passed { item, .. }
            | Self::Accepted { item, .. } => Some(item),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Staged(Staging { stage, other, reason, overridden, .. }) => {
                write!(f, "the stage is {stage}, with {other}")?;
                if !overridden.is_empty() {
                    write!(f, ", by an override ({})", overridden.join("; "))?;
                }
                reason.iter().try_for_each(|reason| write!(f, ": {reason}"))
            }
            Self::Claimed { item, other } => write!(f, "{item} goes to {other}"),
            Self::Passed { item, to: Side::Other, other, reason } => {
                write!(f, "{item} is given back to {other}: {reason}")
            }
            Self::Passed { item, to: Side::Lead, other, reason } => {
                write!(f, "{item} is taken from {other}: {reason}")
            }
            Self::Observed(seen) => {
                write!(f, "{} is observed on {} at {}", seen.item_id, seen.branch, seen.tip.short())
            }
            Self::Accepted { item, reason, .. } => {
                write!(f, "the divergences of {item} are accepted: {reason}")
            }
        }
    }
}

words! {
    /// What the lead decides, and so can be compared.
    Topic {
        Intake = "intake",
        Order = "order",
        Roles = "roles",
        Routing = "routing",
        Breaker = "breaker",
        Completion = "completion",
    }
}

/// What the lead would have decided on a branch that it did not make.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub item_id: ItemId,
    pub branch: String,
    pub base: Oid,
    pub tip: Oid,
    pub commits: usize,
    /// It is of the lead's own item, so it does not count towards a cutover.
    pub is_advice: bool,
    /// The other has ended its work. With no log, the branch is taken to be its delivery.
    pub is_finished: bool,
    pub divergences: Vec<Divergence>,
    /// The topics on which there was nothing to go by, each with what was lacking.
    pub unjudged: BTreeMap<Topic, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Divergence {
    pub topic: Topic,
    /// What the other did.
    pub other: String,
    /// What the lead would have done.
    pub lead: String,
}
