//! The policy: `.exec-lead/config.toml` as committed at an item's base.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use super::confinement::Confine;
use super::member::Member;
use super::path::{Pattern, RepoPath};
use super::profile::Pace;
use super::role::Role;
use super::thresholds::{Attempts, Breaker, Committing, Health, Notify, ReviewGate};
use super::time::Span;
use super::words::words;

pub const CONFIG_PATH: &str = ".exec-lead/config.toml";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub test: Option<Suite>,
    /// Further suites by name, for a repository that has several.
    pub suites: BTreeMap<String, Suite>,
    /// Commands by name, such as a build or a linter, that must succeed on a tree that passes.
    pub checks: BTreeMap<String, String>,
    pub roles: BTreeMap<Role, Member>,
    /// Members with a name, who take the tasks that fit them in place of their role's own.
    pub members: BTreeMap<String, Member>,
    pub sync: super::team::Sharing,
    pub report: super::team::Reporting,
    pub shadow: super::takeover::Caution,
    pub run: Limits,
    pub launcher: Option<super::launcher::Launcher>,
    pub appetite: Appetite,
    pub attempts: Attempts,
    pub breaker: Breaker,
    pub ready_for_review: ReviewGate,
    pub health: Health,
    /// By the name of a role or of a layer.
    pub pace: BTreeMap<String, Pace>,
    pub commit: Committing,
    pub notify: Notify,
    #[serde(skip_serializing_if = "Confine::is_default")]
    pub confine: Confine,
}

impl Config {
    /// Every suite with its name. The one under `[test]` is called `test`.
    pub fn all_suites(&self) -> impl Iterator<Item = (&str, &Suite)> {
        let named = self.suites.iter().map(|(name, suite)| (name.as_str(), suite));
        self.test.iter().map(|suite| ("test", suite)).chain(named)
    }

    /// Whoever may fill `role`: its own member, and the named ones.
    pub fn members_of(&self, role: Role) -> impl Iterator<Item = &Member> {
        let named = self.members.values().filter(move |member| member.role == Some(role));
        self.roles.get(&role).into_iter().chain(named).filter(|member| member.is_somebody())
    }
}

words! {
    RunnerKind {
        Pytest = "pytest",
        Cargo = "cargo",
        Nextest = "nextest",
        Vitest = "vitest",
        Jest = "jest",
        Node = "node",
        Go = "go",
        Junit = "junit",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Suite {
    pub runner: RunnerKind,
    /// Where the suite runs, from the item's workspace.
    #[serde(default = "RepoPath::root")]
    pub dir: RepoPath,
    pub command: Option<String>,
    pub setup: Option<String>,
    /// Ignored files to bring from the user's checkout.
    #[serde(default)]
    pub copy: Vec<RepoPath>,
    /// Replaces the runner's own test paths.
    pub paths: Option<Vec<Pattern>>,
    pub timeout: Option<Span>,
    /// With `false`, red and green run the whole suite: for tests that cannot run apart.
    pub select: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub max_parallel: NonZeroU32,
    /// Suite runs at once on this machine. With none, each proof in flight may have one.
    pub max_suites: Option<NonZeroU32>,
    /// Where the suite takes this long, tasks start on work that still waits in the queue.
    pub build_ahead: Span,
    /// Per role and task.
    pub max_attempts: NonZeroU32,
    pub max_requeues: u32,
    /// Further runs of a tree on which tests fail that may be flaky.
    pub flaky_reruns: u32,
    pub attempt_timeout: Span,
    pub response_sla: Span,
    /// The order in which the queue lands proofs that wait together.
    pub layers: Vec<String>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_parallel: const { NonZeroU32::new(5).unwrap() },
            max_suites: None,
            build_ahead: Span(std::time::Duration::from_secs(1)),
            max_attempts: const { NonZeroU32::new(3).unwrap() },
            max_requeues: 3,
            flaky_reruns: 2,
            attempt_timeout: Span::minutes(60),
            response_sla: Span::minutes(24 * 60),
            layers: ["data", "design", "backend", "services", "frontend", "infra", "qa", "lead"]
                .map(str::to_owned)
                .into(),
        }
    }
}

/// The budget that is bet on an item. A limit that is left out does not apply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Appetite {
    pub time: Option<Span>,
    pub attempts: Option<u64>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Appetite {
    /// These limits, and those of `fallback` where these say nothing.
    pub fn or(&self, fallback: &Self) -> Self {
        Self {
            time: self.time.or(fallback.time),
            attempts: self.attempts.or(fallback.attempts),
            tokens: self.tokens.or(fallback.tokens),
            cost: self.cost.or(fallback.cost),
        }
    }
}

impl std::fmt::Display for Appetite {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let limits = [
            self.time.map(|time| time.to_string()),
            self.attempts.map(|count| format!("{count} attempts")),
            self.tokens.map(|count| format!("{count} tokens")),
            self.cost.map(|cost| format!("a cost of {cost}")),
        ];
        f.write_str(&limits.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}
