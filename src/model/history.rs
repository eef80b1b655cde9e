//! When things happened to an item, and how often. Views show this, and no rule decides by it.

use std::collections::BTreeSet;
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::failure::FailureKind;
use super::id::ProofId;
use super::proof::Phase;
use super::run_time::TimeSpent;
use super::scope::Runs;
use super::time::{Moment, Span};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The periods that were charged to the appetite, each from its start to its end, oldest first.
    pub charged_periods: Vec<(Moment, Moment)>,
    /// The total length of `charged_periods`.
    pub charged: Duration,
    /// The periods in which a run had nothing to do but wait for a provider.
    pub provider_waits: Vec<(Moment, Moment)>,
    /// Each proof's changes of phase, oldest first.
    pub phase_changes: IndexMap<ProofId, Vec<PhaseChange>>,
    /// Why the queue sent a proof back, each time that it did.
    pub requeues: Vec<FailureKind>,
    /// How many times the suites have run.
    pub suite_runs: Runs,
    /// What the runs have spent their time on, from `metered_since` on.
    pub time_spent: TimeSpent,
    /// The start of the first run that recorded this. Those of format 1 did not.
    pub metered_since: Option<Moment>,
    /// Each reason why commands ran unconfined. It is empty if none did.
    #[serde(default)]
    pub unconfined: BTreeSet<String>,
    /// The time of the latest event.
    pub last: Option<Moment>,
}

/// The moment at which a proof entered a phase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PhaseChange {
    pub phase: Phase,
    pub at: Moment,
    /// If proving red or green caused the change, how long that run of the suite took.
    pub suite: Option<Span>,
}

impl History {
    pub fn phase_changes_of(&self, proof: &ProofId) -> &[PhaseChange] {
        self.phase_changes.get(proof).map_or(&[], Vec::as_slice)
    }

    /// When the proof last landed.
    pub fn landed_at(&self, proof: &ProofId) -> Option<Moment> {
        self.phase_changes_of(proof)
            .iter()
            .rfind(|change| change.phase == Phase::Landed)
            .map(|change| change.at)
    }
}
