//! The policy: `.exec-lead/config.toml` as committed at an item's base.
//!
//! The comments on these types are also the descriptions in `schemas/config.schema.json`.

mod appetite;
mod breaks;
mod confine;
mod suite;
mod thresholds;

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::time::Duration;

pub use appetite::Appetite;
pub use breaks::BreakBounds;
pub use confine::Confine;
use serde::{Deserialize, Serialize};
pub use suite::{RunnerKind, Suite};
use thresholds::{Attempts, Breaker, Health, ReviewGate};

use super::forge::ForgePolicy;
use super::launcher::Launcher;
use super::member::Member;
use super::role::Role;
use super::string_enum::string_enum;
use super::takeover::TakeoverPolicy;
use super::team::{ReportPolicy, SyncPolicy};
use super::time::Span;

pub const CONFIG_PATH: &str = ".exec-lead/config.toml";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The main suite.
    pub test: Option<Suite>,
    /// Further suites by name, for a repository that has several.
    pub suites: BTreeMap<String, Suite>,
    /// Commands by name, such as a build or a linter. Work lands only if they succeed.
    pub checks: BTreeMap<String, String>,
    /// Each role's own member.
    pub roles: BTreeMap<Role, Member>,
    /// Further members by name. Each takes the tasks that fit it, in place of its role's own
    /// member.
    pub members: BTreeMap<String, Member>,
    pub sync: SyncPolicy,
    pub report: ReportPolicy,
    pub shadow: TakeoverPolicy,
    pub run: Limits,
    pub launcher: Option<Launcher>,
    pub appetite: Appetite,
    pub attempts: Attempts,
    pub breaker: Breaker,
    pub ready_for_review: ReviewGate,
    pub health: Health,
    /// The pace that briefs ask for, by the name of a role or of a layer.
    pub pace: BTreeMap<String, Pace>,
    pub commit: CommitPolicy,
    pub notify: Notify,
    #[serde(skip_serializing_if = "Confine::is_default")]
    pub confine: Confine,
    #[serde(skip_serializing_if = "BreakBounds::is_default")]
    pub breaks: BreakBounds,
    #[serde(skip_serializing_if = "ForgePolicy::is_default")]
    pub forge: ForgePolicy,
}

impl Config {
    /// Every suite with its name. The one under `[test]` is called `test`.
    pub fn all_suites(&self) -> impl Iterator<Item = (&str, &Suite)> {
        let named = self.suites.iter().map(|(name, suite)| (name.as_str(), suite));
        self.test.iter().map(|suite| ("test", suite)).chain(named)
    }

    pub fn has_setup(&self) -> bool {
        self.all_suites().any(|(_, suite)| suite.setup.is_some())
    }

    /// Every member that may fill `role`: the role's own, the named ones, and their fallbacks.
    pub fn members_of(&self, role: Role) -> impl Iterator<Item = &Member> {
        let named = self.members.values().filter(move |member| member.role == Some(role));
        let usual = self.roles.get(&role).into_iter().chain(named);
        let fallbacks = usual.clone().filter_map(|it| self.members.get(it.fallback.as_ref()?));
        usual.chain(fallbacks).filter(|member| member.is_filled())
    }
}

/// How much a run does at once, and how often it tries again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// How many proofs may be in flight at once.
    pub max_parallel: NonZeroU32,
    /// How many suites may run at once on this machine. If it is left out, each proof in flight may
    /// run one.
    pub max_suites: Option<NonZeroU32>,
    /// How many gigabytes the repository's warm copies of dependencies and builds may take. With 0,
    /// each worktree installs and builds for itself.
    #[serde(skip_serializing_if = "Limits::is_usual_warm_gb")]
    pub max_warm_gb: u32,
    /// If the suite takes at least this long, tasks may start on top of work that still waits in
    /// the queue.
    pub build_ahead: Span,
    /// How many attempts each role has at each task.
    pub max_attempts: NonZeroU32,
    /// How often the queue may send a task back.
    pub max_requeues: u32,
    /// How often failed tests are run again on the same tree, to see whether they are flaky.
    pub flaky_reruns: u32,
    /// How long one attempt may take.
    pub attempt_timeout: Span,
    /// An unfinished item that has had no event for this long is shown as overdue.
    pub response_sla: Span,
    /// The layers, in the order in which the queue lands proofs that wait together.
    pub layers: Vec<String>,
}

impl Limits {
    const USUAL_WARM_GB: u32 = 10;

    fn is_usual_warm_gb(gigabytes: &u32) -> bool {
        *gigabytes == Self::USUAL_WARM_GB
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_parallel: const { NonZeroU32::new(5).unwrap() },
            max_suites: None,
            max_warm_gb: Self::USUAL_WARM_GB,
            build_ahead: Span(Duration::from_secs(1)),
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

string_enum! {
    /// Whether a brief tells its member to be careful or to be fast.
    Pace {
        Careful = "careful",
        Fast = "fast",
    }
}

/// How the lead makes a role's commit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CommitPolicy {
    /// A formatter to run in the member's worktree before the commit. Its changes are kept only in
    /// the files that the member changed.
    pub format: Option<String>,
    /// The commit's subject: `conventional`, or a template that may use `item`, `task`, `title`,
    /// `role` and `tests`.
    pub subject: Option<String>,
}

/// How the lead calls for a person.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Notify {
    /// A command that gets each event that needs a person, as JSON on standard input.
    pub command: Option<String>,
}
