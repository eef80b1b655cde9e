//! The parts of the policy that tune the lead's judgment. Each has a default.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::failure::FailureKind;
use super::time::Span;

/// Other numbers than `max_attempts`. The kind of failure comes first, then a tag, then the size.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Attempts {
    pub by_kind: BTreeMap<FailureKind, NonZeroU32>,
    pub by_tag: BTreeMap<String, NonZeroU32>,
    pub by_size: Vec<SizeRule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SizeRule {
    /// For tasks of at least this many points.
    pub points: u32,
    pub attempts: NonZeroU32,
}

/// Mass failure: at least `failed_tasks` tasks are out of attempts, and they are more than
/// `failed_percent` of those tried.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Breaker {
    pub failed_tasks: u32,
    pub failed_percent: u32,
}

impl Default for Breaker {
    fn default() -> Self {
        Self { failed_tasks: 3, failed_percent: 50 }
    }
}

/// What "ready for review" takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewGate {
    pub min_complete_percent: u32,
    pub max_blocked_percent: u32,
    pub max_critical: u32,
}

impl Default for ReviewGate {
    fn default() -> Self {
        Self { min_complete_percent: 80, max_blocked_percent: 20, max_critical: 0 }
    }
}

/// How long a member, or a claim by hand, may show no sign of life.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Health {
    pub flag_after: Span,
    pub alert_after: Span,
    pub end_after: Span,
    pub claim_flag_after: Span,
    pub claim_alert_after: Span,
    pub claim_end_after: Span,
    /// After this, what a tracker said is shown as stale.
    pub mirror_stale_after: Span,
}

impl Default for Health {
    fn default() -> Self {
        let hours = |count: u64| Span::minutes(count * 60);
        Self {
            flag_after: Span::minutes(5),
            alert_after: Span::minutes(15),
            end_after: Span::minutes(30),
            claim_flag_after: hours(8),
            claim_alert_after: hours(24),
            claim_end_after: hours(96),
            mirror_stale_after: hours(24),
        }
    }
}

/// How the lead makes a role's commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Committing {
    /// A formatter, run in the member's worktree first. Only the member's own files keep its changes.
    pub format: Option<String>,
    /// `conventional`, or a template over `item`, `task`, `title`, `role` and `tests`.
    pub subject: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Notify {
    /// Gets each event that needs a person, as JSON on standard input.
    pub command: Option<String>,
}
