//! What the time of an item's runs was spent on.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::string_enum::string_enum;
use super::time::Span;

string_enum! {
    /// What a run can be busy with. A moment in which several go on counts for the first of them.
    Occupation {
        /// A member is at work, or members of other items have all the slots.
        Members = "members",
        /// Suites or checks run on a commit.
        Suites = "suites",
        /// Tests run on broken code.
        Breaks = "breaks",
        /// A worktree is being checked out and set up.
        Setup = "setup",
        /// All the work that is left needs a provider that is out.
        Provider = "provider",
        /// None of the above.
        Lead = "lead",
    }
}

/// A stretch of one run, or the sum of many.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TimeSpent {
    /// These add up to the length of the stretch.
    pub on: BTreeMap<Occupation, Span>,
    /// How much shorter it would have been if no suite had waited for `max_suites`.
    #[serde(skip_serializing_if = "is_zero")]
    pub lost_to_max_suites: Span,
    /// The most proofs that were allowed in flight. It is 0 if no member could be started.
    pub jobs: usize,
}

fn is_zero(span: &Span) -> bool {
    span.0.is_zero()
}

impl TimeSpent {
    pub fn of(&self, occupation: Occupation) -> Duration {
        self.on.get(&occupation).map_or(Duration::ZERO, |span| span.0)
    }

    pub fn total(&self) -> Duration {
        self.on.values().fold(Duration::ZERO, |sum, span| sum.saturating_add(span.0))
    }

    pub fn charge(&mut self, occupation: Occupation, time: Duration) {
        if !time.is_zero() {
            self.on.insert(occupation, Span(self.of(occupation).saturating_add(time)));
        }
    }

    pub fn add(&mut self, more: &Self) {
        for (occupation, time) in &more.on {
            self.charge(*occupation, time.0);
        }
        self.lost_to_max_suites.0 =
            self.lost_to_max_suites.0.saturating_add(more.lost_to_max_suites.0);
        self.jobs = self.jobs.max(more.jobs);
    }
}
